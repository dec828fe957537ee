package device

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"time"

	"github.com/weftdb/weft/functions/plugin"
)

const (
	// lanesPerDevice lets one caller's copies overlap another's kernels.
	lanesPerDevice = 4
	leastLaneBytes = 256 << 10
	// idleAfter is how long unused lanes keep their memory from other programs.
	idleAfter = 10 * time.Second
)

// slot is the right to a share of a device's memory, which it takes only as it is needed. The shares add up to what was free, so
// callers cannot run each other out of memory.
type slot struct {
	open        func(bytes int64) (Lane, error)
	share, size int64
	lane        Lane
}

// fit makes the lane as large as is wanted, or else as large as it can be.
func (s *slot) fit(wanted int64) error {
	wanted = min(s.share, max(leastLaneBytes, int64(1)<<bits.Len64(uint64(wanted))))
	for s.size < wanted {
		s.close()
		lane, err := s.open(wanted)
		switch {
		case err == nil:
			s.lane, s.size = lane, wanted
		case errors.Is(err, ErrNoMemory) && wanted/2 >= leastLaneBytes:
			// Another program has taken what was free.
			wanted /= 2
			s.share = wanted
		default:
			return err
		}
	}
	return nil
}

func (s *slot) close() {
	if s.lane != nil {
		s.lane.Close()
	}
	s.lane, s.size = nil, 0
}

// survey is the slots that came of one look at the devices. The pool's lock guards all but idle.
type survey struct {
	// idle is closed when the last slot is lost, and cause then says why.
	idle        chan *slot
	cause       error
	live, users int
}

// pool looks at the devices when it is first used, and again after it has been idle or has lost them all.
type pool struct {
	find func() ([]Device, error)
	// limit, unless it is 0, bounds the memory taken on each device.
	limit int64

	mu      sync.Mutex
	current *survey
	tidy    *time.Timer
}

// use lends work a lane of the wanted size, or a smaller one. A lane in which work fails is given up.
func (p *pool) use(ctx context.Context, wanted int64, work func(lane Lane, size int64) error) error {
	s, err := p.join()
	if err != nil {
		return unavailable(err)
	}
	defer p.leave(s)
	for {
		var taken *slot
		select {
		case taken = <-s.idle:
		case <-ctx.Done():
			return ctx.Err()
		}
		if taken == nil {
			return unavailable(s.cause)
		}
		if err := taken.fit(wanted); err != nil {
			p.lose(s, taken, err)
			continue
		}
		return p.lend(ctx, s, taken, work)
	}
}

func (p *pool) lend(ctx context.Context, s *survey, taken *slot, work func(Lane, int64) error) error {
	// This stands if work panics.
	err := errors.New("a kernel has failed")
	defer func() {
		if err == nil || errors.Is(err, ctx.Err()) {
			s.idle <- taken
		} else {
			p.lose(s, taken, err)
		}
	}()
	if err = work(taken.lane, taken.size); errors.Is(err, ErrNoMemory) {
		return unavailable(err)
	}
	return err
}

func unavailable(cause error) error { return fmt.Errorf("%w: %v", plugin.ErrUnavailable, cause) }

func (p *pool) join() (s *survey, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		if p.current, err = p.look(); err != nil {
			return nil, err
		}
	}
	p.current.users++
	return p.current, nil
}

func (p *pool) look() (*survey, error) {
	devices, err := p.find()
	if err != nil {
		return nil, err
	}
	s := &survey{idle: make(chan *slot, lanesPerDevice*len(devices))}
	// In this order, each device gets a caller before any gets two.
	for lane := range int64(lanesPerDevice) {
		for _, d := range devices {
			if p.limit > 0 {
				d.Free = min(d.Free, p.limit)
			}
			if lanes := min(lanesPerDevice, d.Free/leastLaneBytes); lane < lanes {
				s.idle <- &slot{open: d.Open, share: d.Free / lanes}
			}
		}
	}
	if s.live = len(s.idle); s.live == 0 {
		return nil, ErrNoMemory
	}
	return s, nil
}

func (p *pool) lose(s *survey, lost *slot, cause error) {
	lost.close()
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.live--; s.live == 0 {
		s.cause, p.current = cause, nil
		close(s.idle)
	}
}

func (p *pool) leave(s *survey) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users--
	if p.tidy == nil {
		p.tidy = time.AfterFunc(idleAfter, p.release)
	}
	p.tidy.Reset(idleAfter)
}

func (p *pool) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.current; s != nil && s.users == 0 {
		for range s.live {
			(<-s.idle).close()
		}
		p.current = nil
	}
}
