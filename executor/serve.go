package executor

import (
	"context"
	"encoding/json"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/weftdb/weft/internal/procpool"
	"github.com/weftdb/weft/internal/store"
)

// ServeIfChild turns a process that a server started into an executor, and never returns there.
// Call it first in main. Any wrappers stand between the executor and its store.
func ServeIfChild(wrappers ...func(store.Store) store.Store) {
	procpool.ServeIfChild(func(encoded []byte) (procpool.Handler, error) {
		var setup Setup
		if err := json.Unmarshal(encoded, &setup); err != nil {
			return nil, err
		}
		// With a thread to spare, the runtime does not wake up to take one from each call into C. That is allowed only if every core is.
		if runtime.GOMAXPROCS(setup.Limits.Threads); setup.Limits.Threads >= runtime.NumCPU() {
			runtime.GOMAXPROCS(setup.Limits.Threads + 1)
		}
		// The rest is for DuckDB, whose memory Go does not see.
		debug.SetMemoryLimit(max(setup.Limits.MemoryBytes*85/100, 64<<20))
		paceCollector(min(64<<20, setup.Limits.MemoryBytes/16))
		e, err := newExecutor(context.Background(), setup)
		if err != nil {
			return nil, err
		}
		for _, wrap := range wrappers {
			e.store = wrap(e.store)
		}
		return e.handle, nil
	})
}

// paceCollector collects when the heap has grown by a little: it is a few large arrays with no pointers, so marking is cheap and fresh
// pages are not. A small heap gets leastGarbage all the same, or the rest of the program would be marked many times a second.
func paceCollector(leastGarbage int64) {
	const leastPercent, smallestHeap = 15, 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(leastPercent, 100*leastGarbage/max(smallestHeap, int64(live[0].Value.Uint64())))))
	// This runs again after the next collection.
	runtime.AddCleanup(new(*byte), paceCollector, leastGarbage)
}
