// Package executor runs the tasks that structure a dataset, and the workflow that orders them.
package executor

import (
	"context"
	"encoding/json"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/weftdb/weft/internal/errs"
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
}

// Encode makes the bytes that start an executor.
func (s Setup) Encode() []byte {
	encoded, _ := json.Marshal(s)
	return encoded
}

// ServeIfChild turns a process that a server started into an executor, and never returns there.
// Call it first in main.
func ServeIfChild() {
	procpool.ServeIfChild(func(encoded []byte) (procpool.Handler, error) {
		var setup Setup
		if err := json.Unmarshal(encoded, &setup); err != nil {
			return nil, err
		}
		runtime.GOMAXPROCS(setup.Limits.Threads)
		// The rest is for DuckDB, whose memory Go does not see.
		debug.SetMemoryLimit(max(setup.Limits.MemoryBytes*85/100, 64<<20))
		// The heap is a few large arrays with no pointers, so collecting is cheap and fresh pages are not.
		debug.SetGCPercent(25)
		e, err := newExecutor(setup)
		if err != nil {
			return nil, err
		}
		return e.handle, nil
	})
}

type executor struct {
	Setup
	store store.Store
}

func newExecutor(setup Setup) (*executor, error) {
	opened, err := store.OpenLocal(setup.Store)
	return &executor{setup, opened}, err
}

func (e *executor) handle(ctx context.Context, encoded []byte, progress func(float64)) ([]byte, error) {
	var t task
	if err := json.Unmarshal(encoded, &t); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(e.TempDir, 0o700); err != nil {
		return nil, err
	}
	a, err := e.begin(ctx, t, progress)
	if err != nil {
		return nil, err
	}
	var r result
	switch t.Kind {
	case chooseBins:
		r, err = a.chooseBins(ctx)
	case scatter:
		r, err = a.scatter(ctx)
	case gather:
		r, err = a.gather(ctx)
	case merge:
		r, err = a.merge(ctx)
	case commit:
		err = a.commit(ctx)
	default:
		err = errs.New(errs.FeatureNotSupported, "this executor does not know the task %q", t.Kind)
	}
	if err != nil || t.Kind == commit {
		// The job is over, and its memory belongs to queries again.
		go debug.FreeOSMemory()
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(r)
}
