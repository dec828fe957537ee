package executor

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

type kind string

// The kinds of task, in the order that they run. They double as the names of a job's phases.
const (
	chooseBins kind = "sample"
	scatter    kind = "scatter"
	gather     kind = "gather"
	merge      kind = "merge"
	commit     kind = "commit"
)

// task is plain data. It may run twice: each attempt writes files of its own.
type task struct {
	Kind kind `json:"kind"`
	// Number is unique in the job and orders the task's files among the others.
	Number int       `json:"number"`
	Plan   store.Ref `json:"plan"`
	// Parts are what a scatter reads. A gather with no Inputs reads the whole source.
	Parts []planner.Part `json:"parts,omitempty"`
	// A gather takes one Macro-partition of one Partitioning from the scatter's Inputs.
	Partitioning int         `json:"partitioning,omitempty"`
	Macro        int32       `json:"macro,omitempty"`
	Inputs       []store.Ref `json:"inputs,omitempty"`
	// Indexes are the gathers' results, by layout, for the merge.
	Indexes [][]store.Ref `json:"indexes,omitempty"`
	// Slices are the gathers' shares of the root's slices.
	Slices []sliceShare `json:"slices,omitempty"`
}

type result struct {
	// Plan is the plan with what the task added to it.
	Plan store.Ref `json:"plan,omitzero"`
	// Scattered is a scatter's files, by partitioning.
	Scattered [][]scatterFile `json:"scattered,omitempty"`
	// Indexes has, for each layout that a gather wrote, a file with a node for each of its partitions.
	Indexes map[int]store.Ref `json:"indexes,omitempty"`
	Slices  []sliceShare      `json:"slices,omitempty"`
	// Overflow says that the source did not fit one task after all, and that nothing was written.
	Overflow bool `json:"overflow,omitempty"`
}

// plan is what the tasks of a job share, through the store.
type plan struct {
	Draft   *manifest.Manifest `json:"draft"`
	Sizes   planner.Sizes      `json:"sizes"`
	Slicing planner.Slicing    `json:"slicing"`
	// Macros gives, for each partitioning, each bin's macro-partition.
	Macros [][]int32 `json:"macros,omitempty"`
}

func (p *plan) save(ctx context.Context, to store.Store) (store.Ref, error) {
	out, err := to.CreateScratch(ctx, catalog.ScratchFolder(p.Draft)+"/plan-"+uniqueName()+".json")
	if err != nil {
		return store.Ref{}, err
	}
	defer out.Abort()
	if err := json.NewEncoder(out).Encode(p); err != nil {
		return store.Ref{}, err
	}
	return out.Commit()
}

func loadPlan(ctx context.Context, from store.Store, ref store.Ref) (*plan, error) {
	encoded, err := from.Get(ctx, ref.Key)
	if err != nil {
		return nil, err
	}
	p := new(plan)
	return p, json.Unmarshal(encoded, p)
}

func uniqueName() string { return strings.ToLower(rand.Text()[:8]) }

// attempt is one run of a task.
type attempt struct {
	*executor
	*plan
	task task
	// name is in the name of every file that the attempt writes.
	name string

	report      func(float64)
	done, total atomic.Int64
}

func (e *executor) begin(ctx context.Context, t task, progress func(float64)) (*attempt, error) {
	p, err := loadPlan(ctx, e.store, t.Plan)
	return &attempt{executor: e, plan: p, task: t, name: fmt.Sprintf("%05d-%s", t.Number, uniqueName()), report: progress}, err
}

// advance reports that some of the total, in any unit, is done.
func (a *attempt) advance(units int) {
	a.report(min(1, float64(a.done.Add(int64(units)))/float64(max(1, a.total.Load()))))
}

// layoutFolder holds a layout's partitions and nothing else, so that other tools can read it whole.
func layoutFolder(draft *manifest.Manifest, layout int) string {
	return fmt.Sprintf("%s/layout-%d", catalog.JobFolder(draft), layout)
}

func summaryFolder(draft *manifest.Manifest, layout int) string {
	return fmt.Sprintf("%s/summaries-%d", catalog.JobFolder(draft), layout)
}
