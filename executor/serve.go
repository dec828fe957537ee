// Package executor runs the tasks that structure a dataset, and says in what order.
package executor

import (
	"context"
	"encoding/json"
	"runtime"
	"runtime/debug"

	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/procpool"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

// Limits is what one executor may use.
type Limits = planner.Limits

// Setup is all that an executor is told before its first task.
type Setup struct {
	// Store is the store's location, and TempDir a local folder for what does not fit in memory.
	Store   string
	TempDir string
	Limits  Limits
	Addons  addon.Set
}

// Encode makes the bytes that start an executor.
func (s Setup) Encode() []byte {
	encoded, _ := json.Marshal(s)
	return encoded
}

// ServeIfChild turns a process that a server started into an executor, and never returns there.
// Call it first in main.
func ServeIfChild() { ServeWrappedIfChild(func(s store.Store) store.Store { return s }) }

// ServeWrappedIfChild is ServeIfChild with something that stands between the executor and its store.
func ServeWrappedIfChild(wrap func(store.Store) store.Store) {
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
		e.store = wrap(e.store)
		return e.handle, nil
	})
}
