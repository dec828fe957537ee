// Package executor runs the tasks that build a version of a dataset, and says in what order.
//
// A server calls [Start], and then has a scheduler take the job from stage to stage: [Local], or a workflow under Temporal.
// The tasks run in a child process, which [ServeIfChild] makes. There, steps.go runs each once, and phases.go says what it does.
package executor

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

// Limits is what one executor may use.
type Limits = planner.Limits

// Setup is all that an executor is told before its first task.
type Setup struct {
	// Store is the store's location, and TempDir a local folder for what does not fit in memory.
	Store, TempDir string
	// Limits are this executor's own, which may be less than a job was planned for.
	Limits Limits
	// Addons compute keys, and may supply kernels.
	Addons addon.Set
}

// Encode makes the bytes that start an executor.
func (s Setup) Encode() []byte {
	encoded, _ := json.Marshal(s)
	return encoded
}

type executor struct {
	Setup
	store store.Store
	// fellBack logs that a plugin's kernels cannot run.
	fellBack sync.Once

	// latest is the plan of the stage whose tasks are being run, which is large if the source is.
	latestMu  sync.Mutex
	latestKey string
	latest    *plan
}

func newExecutor(ctx context.Context, setup Setup) (*executor, error) {
	opened, err := store.Open(ctx, setup.Store)
	return &executor{Setup: setup, store: opened}, err
}
