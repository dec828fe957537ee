package scan

import (
	"context"
	"sync"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

const (
	// The bytes fetched ahead start small, for the sake of a LIMIT, and grow as pieces are used.
	firstWindow, widestWindow = 8 << 20, 128 << 20
	// leastWeight makes the window a bound on small pieces too.
	leastWeight = 256 << 10
	// filesAhead are opened at once, since each may take a request.
	filesAhead = 32
)

// flow is one reading of a table. It waits only for S3 and for its own lanes, never for another flow, so
// a client that stalls holds up no other, and a query can read a dataset twice.
type flow struct {
	*table
	ctx context.Context
	// wanted are the columns to read from the files, keys those from the paths, and positions index Request.Positions.
	wanted, keys []types.Column
	positions    []int

	work sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	// queue has the pieces that no lane has taken, and live all that are yet to be freed.
	queue []*piece
	live  map[*piece]bool
	// ahead is the weight of the queue, and window its bound.
	ahead, window int64
	// cutCount and taken count pieces. hungry counts the lanes that wait for one, and busy those that have one.
	cutCount, taken, hungry, busy int
	// allCut is set once there are no more pieces, and failure if that is for an error.
	allCut  bool
	failure error
}

func (t *table) start(ctx context.Context, columns []int) duck.Flow {
	f := &flow{table: t, ctx: ctx, live: map[*piece]bool{}, window: firstWindow}
	f.changed = sync.NewCond(&f.mu)
	for _, c := range columns {
		switch {
		case c < t.inFiles:
			f.wanted = append(f.wanted, t.columns[c])
		case c < t.inFiles+t.inPath:
			f.keys = append(f.keys, t.columns[c])
		default:
			f.positions = append(f.positions, c-t.inFiles-t.inPath)
		}
	}
	context.AfterFunc(ctx, func() { f.change(func() {}) })
	f.work.Go(func() {
		err := survive(f.cutAll)
		f.change(func() { f.allCut, f.failure = true, err })
	})
	return f
}

// survive keeps a panic from ending the process.
func survive(do func() error) (err error) {
	defer errs.Recover(&err, "a scan")
	return do()
}

func (f *flow) change(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
	f.changed.Broadcast()
}

// await is called with the lock held.
func (f *flow) await(ready func() bool) error {
	for f.ctx.Err() == nil && !ready() {
		f.changed.Wait()
	}
	return context.Cause(f.ctx)
}

// cutAll opens the files, some ahead, and starts their pieces in order.
func (f *flow) cutAll() error {
	type opening struct {
		pieces []*piece
		err    error
	}
	openings := make([]chan opening, 0, len(f.Files))
	// held is a piece that the next may be joined to.
	var held *piece
	for i := range f.Files {
		for len(openings) < min(len(f.Files), i+filesAhead) {
			file, opened := &f.Files[len(openings)], make(chan opening, 1)
			openings = append(openings, opened)
			f.work.Go(func() {
				var o opening
				o.err = survive(func() (err error) {
					o.pieces, err = f.cut(f.ctx, file)
					return err
				})
				opened <- o
			})
		}
		o := <-openings[i]
		if openings[i] = nil; o.err != nil {
			return f.blame(&f.Files[i], o.err)
		}
		for _, p := range o.pieces {
			if held == nil {
				held = p
			} else if both := f.join(held, p); both != nil {
				held = both
			} else if err := f.admit(held); err != nil {
				return err
			} else {
				held = p
			}
		}
	}
	if held != nil {
		if err := f.admit(held); err != nil {
			return err
		}
	}
	f.fetchThen()
	return nil
}

// admit starts a piece once a lane waits for it, or earlier if there is room.
func (f *flow) admit(p *piece) error {
	recipe := f.recipeOf(p)
	f.mu.Lock()
	defer f.mu.Unlock()
	weight := max(p.bytes, leastWeight)
	err := f.await(func() bool {
		needed := f.hungry > len(f.queue)
		early := f.ahead+weight <= f.window || f.ahead == 0 && (f.taken == 0 || f.taken > f.busy)
		return (needed || early) && p.reserve(f.cache, recipe, needed)
	})
	if err != nil {
		return err
	}
	p.number, p.relay = f.cutCount, newRelay(p)
	f.cutCount, f.queue, f.ahead, f.live[p] = f.cutCount+1, append(f.queue, p), f.ahead+weight, true
	f.changed.Broadcast()
	f.work.Go(func() {
		p.err = survive(func() error { return f.produce(p) })
		if p.work != nil {
			p.work.Release(p.err == nil && p.file.isRemote() && !f.config.Brief)
		}
		f.finish(p.relay)
	})
	return nil
}

// awaitTurn keeps the pieces that are being decoded, and so hold memory, to those that lanes have and one for each idle thread.
func (f *flow) awaitTurn(p *piece, atOnce int) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.await(func() bool { return p.number < f.taken+max(0, atOnce-f.busy) })
}

// take trades a lane's piece, if it has one, for the next. It returns nil at the end.
func (f *flow) take(done *piece) (*piece, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.changed.Broadcast()
	if done != nil {
		done.free()
		delete(f.live, done)
		f.busy, f.window = f.busy-1, min(widestWindow, f.window+2*max(done.bytes, leastWeight))
	}
	f.hungry++
	f.changed.Broadcast()
	err := f.await(func() bool { return len(f.queue) > 0 || f.allCut })
	if f.hungry--; err != nil {
		return nil, err
	}
	if len(f.queue) == 0 {
		return nil, f.failure
	}
	p := f.queue[0]
	f.queue, f.ahead, f.taken, f.busy = f.queue[1:], f.ahead-max(p.bytes, leastWeight), f.taken+1, f.busy+1
	return p, nil
}

// Lane gives a thread the rows of one piece after another.
func (f *flow) Lane() func(*duck.Outlet) error {
	var p *piece
	return func(out *duck.Outlet) (err error) {
		for {
			if p != nil {
				if b, more := p.relay.next(); more {
					f.pour(p, b, out)
					return nil
				}
				if p.err != nil {
					return p.err
				}
			}
			if p, err = f.take(p); p == nil {
				return err
			}
		}
	}
}

// Close comes after the end of the flow's context.
func (f *flow) Close() {
	f.work.Wait()
	for p := range f.live {
		p.free()
	}
}
