package device

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weftdb/weft/functions/plugin"
)

// fake is a device that says it has more than it may have, or whose sort needs more than is expected.
type fake struct {
	claimed, real, rowBytes int64
	refusal, fault          error

	mu          sync.Mutex
	taken, peak int64
	sorts       atomic.Int64
}

func kernelsOn(limit int64, fakes ...*fake) *Kernels {
	return NewKernels(func() (devices []Device, _ error) {
		for _, f := range fakes {
			devices = append(devices, Device{Free: f.claimed, Open: f.open})
		}
		return devices, nil
	}, true, limit)
}

func (f *fake) open(bytes int64) (Lane, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.refusal != nil || f.taken+bytes > f.real {
		return nil, cmp.Or(f.refusal, ErrNoMemory)
	}
	f.taken += bytes
	f.peak = max(f.peak, f.taken)
	return &fakeLane{fake: f, bytes: bytes}, nil
}

type fakeLane struct {
	Lane
	*fake
	bytes int64
	busy  atomic.Bool
}

func (l *fakeLane) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.taken -= l.bytes
}

func (l *fakeLane) Sort(keys []uint64, first int32, order []int32) error {
	if l.busy.Swap(true) {
		return errors.New("the lane has two callers")
	}
	defer l.busy.Store(false)
	if l.fault != nil || int64(len(keys))*l.rowBytes > l.bytes {
		return cmp.Or(l.fault, ErrNoMemory)
	}
	l.sorts.Add(1)
	for i := range order {
		order[i] = first + int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(keys[a-first], keys[b-first]) })
	return nil
}

// sortOnce fails if the order is wrong too.
func sortOnce(ctx context.Context, k *Kernels, seed uint64) error {
	const count = 40_000
	random, builder := rand.New(rand.NewPCG(seed, 0)), array.NewUint64Builder(memory.DefaultAllocator)
	for range count {
		builder.Append(random.Uint64N(500))
	}
	keys, order := builder.NewUint64Array(), make([]int32, count)
	if err := k.Sort(ctx, keys, order); err != nil {
		return err
	}
	for i := 1; i < count; i++ {
		if cmp.Or(cmp.Compare(keys.Value(int(order[i-1])), keys.Value(int(order[i]))), cmp.Compare(order[i-1], order[i])) >= 0 {
			return errors.New("the order is wrong")
		}
	}
	return nil
}

func sortAtOnce(t *testing.T, k *Kernels) {
	var callers sync.WaitGroup
	for seed := range uint64(12) {
		callers.Go(func() {
			if err := sortOnce(t.Context(), k, seed); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
}

func TestCallersShareEveryDeviceWithinTheLimit(t *testing.T) {
	const limit = 2 << 20
	fakes := []*fake{{claimed: 1 << 30, real: 1 << 30}, {claimed: 300 << 10, real: 1 << 30}}
	k := kernelsOn(limit, fakes...)
	sortAtOnce(t, k)
	k.release()
	for i, f := range fakes {
		if f.sorts.Load() == 0 || f.peak > min(limit, f.claimed) || f.taken != 0 {
			t.Errorf("device %d did %d sorts in %d bytes, and is left with %d taken", i, f.sorts.Load(), f.peak, f.taken)
		}
	}
	sortAtOnce(t, k)
}

func TestWorkGoesOnInWhatThereIs(t *testing.T) {
	for name, fakes := range map[string][]*fake{
		"memory that was free has gone": {{claimed: 1 << 30, real: 600 << 10}},
		"the sort needs more":           {{claimed: 1 << 20, real: 1 << 20, rowBytes: 5 * sortRowBytes}},
		"one device cannot be used":     {{claimed: 1 << 30, refusal: errors.New("too old")}, {claimed: 1 << 20, real: 1 << 20}},
	} {
		t.Run(name, func(t *testing.T) { sortAtOnce(t, kernelsOn(0, fakes...)) })
	}
}

func TestWithNoRoomTheKernelsAreUnavailableUntilThereIs(t *testing.T) {
	for _, f := range []*fake{{claimed: 1000}, {claimed: 1 << 30}, {claimed: 1 << 30, refusal: errors.New("in use")}} {
		k := kernelsOn(0, f)
		if err := sortOnce(t.Context(), k, 0); !errors.Is(err, plugin.ErrUnavailable) || k.GPUs() != 1 {
			t.Errorf("got %v, with %d GPUs", err, k.GPUs())
		}
		f.claimed, f.real, f.refusal = 1<<30, 1<<30, nil
		sortAtOnce(t, k)
	}
}

func TestAKernelThatFailsIsAnErrorAndGivesUpItsLane(t *testing.T) {
	f := &fake{claimed: 1 << 30, real: 1 << 30, fault: errors.New("an illegal address")}
	if err := sortOnce(t.Context(), kernelsOn(0, f), 0); !errors.Is(err, f.fault) || f.taken != 0 {
		t.Errorf("got %v, with %d bytes taken", err, f.taken)
	}
}

func TestACancelledCallDoesNoWorkAndCostsNoLane(t *testing.T) {
	f := &fake{claimed: 1 << 30, real: 1 << 30}
	k := kernelsOn(0, f)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for seed := range uint64(10) {
		if err := sortOnce(ctx, k, seed); !errors.Is(err, context.Canceled) || f.sorts.Load() > 0 || k.current.live != lanesPerDevice {
			t.Fatalf("got %v, after %d sorts", err, f.sorts.Load())
		}
	}
}
