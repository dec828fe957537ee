package executor

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/store"
)

func TestUnequalExecutorsShareAJob(t *testing.T) {
	r := twoKeys(t, 400_000)
	fleet := []Limits{{Threads: 1, MemoryBytes: 1e9, GatherBytes: 60_000}, {Threads: 5, MemoryBytes: 64e6}, r.executor.Limits}
	r.before = func(job.Task) { r.executor.Limits, fleet = fleet[0], append(fleet[1:], fleet[0]) }
	if r.structure(); !r.spilled.Load() {
		t.Error("the smallest executor did not spill")
	}
}

func TestAnExecutorLoadsNoMoreBlocksAtOnceThanFit(t *testing.T) {
	const memory = 1 << 20
	s := &spiller{attempt: &attempt{executor: &executor{Setup: Setup{Limits: Limits{Threads: 64, MemoryBytes: 40 * memory}}}}}
	from := &countingStore{}
	_ = s.eachBatch(t.Context(), 64, slices.Repeat([]block{{from: from, memory: memory}}, 4096), nil)
	if most := from.most.Load(); most < 1 || most*memory > s.Limits.HoldBytes()/4 {
		t.Errorf("%d blocks were loaded at once", most)
	}
}

// countingStore notes the most reads that were under way at once.
type countingStore struct {
	store.Store
	now, most atomic.Int64
}

func (s *countingStore) ReadAt(context.Context, string, []byte, int64) error {
	if now := s.now.Add(1); now > s.most.Load() {
		s.most.Store(now)
	}
	runtime.Gosched()
	s.now.Add(-1)
	return nil
}
