package executor

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

// The phases of a job, in the order that they run. Committing needs no entry in phases.
const (
	sampling   = "sample"
	scattering = "scatter"
	gathering  = job.Gathering
	merging    = "merge"
	committing = "commit"
)

// phase is what the stages of one name do.
type phase struct {
	// run does the task numbered a.task.Number, and returns what close reads by eachResult.
	run func(a *attempt, ctx context.Context) (any, error)
	// close adds to the plan, and says what follows.
	close func(a *attempt, ctx context.Context) (next, error)
}

var phases = map[string]phase{
	sampling:   {(*attempt).sample, (*attempt).closeSample},
	scattering: {(*attempt).scatter, (*attempt).closeScatter},
	gathering:  {(*attempt).gather, (*attempt).closeGather},
	merging:    {(*attempt).merge, (*attempt).closeMerge},

	indexSampling:   {close: (*attempt).closeIndexSample},
	indexScattering: {(*attempt).scatterIndex, (*attempt).closeIndexScatter},
	indexGathering:  {(*attempt).gatherIndex, (*attempt).closeIndexGather},
}

// next is the stage that follows.
type next struct {
	phase string
	// later is how many tasks are expected after the stage has closed.
	tasks, later int
	// share is the stage's of the time that the job has left.
	share   float64
	notices []string
}

// Start saves the plan of the job that makes a version, and returns its first stage. The job builds the layouts and indexes that
// the draft's segments lack. The fleet may be zero, and is then taken to be the executor that samples.
func Start(ctx context.Context, s store.Store, draft *manifest.Manifest, fleet planner.Fleet) (job.Stage, error) {
	p := &plan{Fleet: fleet}
	first, err := p.takeUpNext(ctx, s, draft)
	if err != nil {
		return job.Stage{}, err
	}
	return p.begin(ctx, s, job.Stage{Target: job.TargetOf(draft)}, first)
}

// begin completes a stage that has its place in the job.
func (p *plan) begin(ctx context.Context, s store.Store, stage job.Stage, n next) (_ job.Stage, err error) {
	if n.phase == committing && p.Whole.Key != "" {
		notices := n.notices
		if n, err = p.putBack(ctx, s); err != nil {
			return stage, err
		}
		n.notices = notices
	}
	n = p.leaveRoomForIndexes(n)
	n.share *= 1 - p.Waiting
	stage.Phase, stage.Tasks, stage.Notices = n.phase, n.tasks, n.notices
	stage.Share = n.share * (1 - stage.Before.Fraction)
	stage.Before.Phase, stage.Before.TasksTotal = n.phase, stage.Before.TasksDone+n.tasks+1+n.later
	stage.Plan, err = p.save(ctx, s)
	return stage, err
}

// following is a stage that comes after another, with nothing to do yet.
func following(stage job.Stage) job.Stage {
	return job.Stage{Target: stage.Target, Number: stage.Number + 1, Before: stage.After(float64(stage.Tasks + 1))}
}

func (a *attempt) settleFleet() {
	if a.Fleet.Executors == 0 {
		a.Fleet = planner.Fleet{Limits: a.Limits, Executors: 1}
	}
}

func (p *plan) toSample(tasks int) next {
	return next{phase: sampling, tasks: tasks, later: 2 + p.toGather(1).later, share: 0.05}
}

func (p *plan) scatters() bool {
	return p.Overflowed || planner.NeedsScatter(p.Draft, p.Sizes, p.Fleet)
}

func (a *attempt) toLayouts(ctx context.Context) (n next, err error) {
	if a.scatters() {
		n, err = a.toScatter(ctx)
	} else {
		n, err = a.toGather(1), a.checkRoom(ctx, 0)
	}
	if a.Sizes.MemoryBound && !a.Overflowed {
		n.notices = append(n.notices, fmt.Sprintf("partitions will be about %s, since each must fit in memory; raise --memory-limit for larger ones",
			humanize.IBytes(uint64(a.Sizes.PartitionRows*a.Sizes.Row.Encoded))))
	}
	return n, err
}

func (a *attempt) toScatter(ctx context.Context) (next, error) {
	a.Spans = planner.ScatterTasks(a.Draft, a.Sizes.Row.InMemory, a.Fleet)
	gathers := 0
	for _, macros := range a.Macros {
		gathers += macroCount(macros)
	}
	if err := planner.CheckShuffle(a.Draft, a.Sizes, a.Fleet, gathers); err != nil {
		return next{}, err
	}
	n := next{phase: scattering, tasks: len(a.Spans), later: gathers + 1 + a.toGather(0).later, share: 0.37}
	return n, a.checkRoom(ctx, a.Sizes.Row.Scattered*float64(len(a.Macros)))
}

func (p *plan) toGather(tasks int) next {
	merge := p.toMerge()
	return next{phase: gathering, tasks: tasks, later: merge.tasks + 1 + merge.later, share: 0.97}
}

func (p *plan) toMerge() next {
	return next{phase: merging, tasks: len(p.Draft.Structure.Layouts()), later: 1, share: 0.9}
}

// afterReading goes on to any indexes and the commit, if the files that were read have not changed meanwhile.
func (a *attempt) afterReading(ctx context.Context, read []manifest.SourceFile) (next, error) {
	return a.toIndexes(), source.Check(ctx, read)
}

// checkRoom makes sure of room for the layouts, and for so many bytes a row besides.
func (a *attempt) checkRoom(ctx context.Context, scratch float64) error {
	return a.checkFree(ctx, float64(a.Draft.Rows())*(scratch+a.Sizes.Row.Encoded*float64(len(a.Draft.Structure.Layouts()))))
}

func (a *attempt) checkFree(ctx context.Context, needed float64) error {
	free, err := a.store.FreeBytes(ctx)
	if err == nil && float64(free) < needed {
		return errs.New(errs.DiskFull, "the job needs about %s in %q, which has %s free", humanize.IBytes(uint64(needed)), a.store.Locate(""), humanize.IBytes(uint64(free))).
			WithHint("Free some disk space, give --store a larger disk, or use fewer partitionings or indexes.")
	}
	return err
}
