package executor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

// Job is one STRUCTURE.
type Job struct {
	// Draft is the version to make, with its structure and one segment of source files.
	Draft  *manifest.Manifest
	Store  store.Store
	Limits Limits
	// Run runs one task on some executor, again if that executor dies.
	Run    func(ctx context.Context, task []byte, progress func(float64)) ([]byte, error)
	Notice func(string)
	Report func(Progress)
}

// Progress is how far a job has come. TasksTotal grows as the job learns its size.
type Progress struct {
	Phase                 string
	TasksDone, TasksTotal int
	// Fraction is of the whole job.
	Fraction float64
}

// These are the shares of a job's time that the phases usually take; the gathers have the rest.
const (
	sampleShare  = 0.05
	scatterShare = 0.35
	mergeShare   = 0.02
)

// Structure runs a job's tasks and commits its version. If it fails, it removes what it wrote.
func Structure(ctx context.Context, job Job) (*manifest.Manifest, error) {
	w := &workflow{Job: job, plan: &plan{Draft: job.Draft}, indexes: make([][]store.Ref, len(planner.Layouts(job.Draft.Structure)))}
	err := w.build(ctx)
	settled := context.WithoutCancel(ctx)
	if err == nil {
		// A commit may fail or be cancelled and yet take effect, so the store has the last word.
		if _, err = w.run(ctx, task{Kind: commit}, 0); err != nil {
			committed, unknown := catalog.Committed(settled, job.Store, job.Draft)
			if unknown != nil {
				return nil, errors.Join(err, unknown)
			}
			if committed {
				err = nil
			}
		}
	}
	folder := catalog.ScratchFolder(job.Draft)
	if err != nil {
		folder = catalog.JobFolder(job.Draft)
	}
	if left := job.Store.DeleteFolder(settled, folder); left != nil {
		job.Notice(fmt.Sprintf("the job's temporary files were not all removed: %v", left))
	}
	if err != nil {
		return nil, err
	}
	return w.plan.Draft, nil
}

type workflow struct {
	Job
	plan     *plan
	planRef  store.Ref
	progress Progress
	indexes  [][]store.Ref
	slices   []sliceShare
}

func (w *workflow) build(ctx context.Context) (err error) {
	if w.planRef, err = w.plan.save(ctx, w.Store); err != nil {
		return err
	}
	w.progress.TasksTotal = 2
	if w.Draft.Rows() > 0 {
		w.progress.TasksTotal += 2
		if _, err := w.run(ctx, task{Kind: chooseBins}, sampleShare); err != nil {
			return err
		}
		if err := w.writeLayouts(ctx); err != nil {
			return err
		}
	}
	_, err = w.run(ctx, task{Kind: merge, Indexes: w.indexes, Slices: w.slices}, 1-w.progress.Fraction)
	if err == nil {
		for _, notice := range planner.CoarsenedSlices(w.plan.Draft, w.plan.Slicing) {
			w.Notice(notice)
		}
	}
	return err
}

func (w *workflow) writeLayouts(ctx context.Context) error {
	sizes, rows := w.plan.Sizes, float64(w.Draft.Rows())
	if sizes.MemoryBound {
		w.Notice(fmt.Sprintf("partitions will be about %s, since each must fit in memory; raise --memory-limit for larger ones",
			humanize.IBytes(uint64(sizes.PartitionRows*sizes.Row.Encoded))))
	}
	needed := rows * sizes.Row.Encoded * float64(len(w.indexes))
	if rows*sizes.Row.InMemory <= 0.9*float64(w.Limits.HoldBytes()) {
		if err := w.checkRoom(ctx, needed); err != nil {
			return err
		}
		if r, err := w.run(ctx, task{Kind: gather}, 1-sampleShare-mergeShare); err != nil || !r.Overflow {
			return err
		}
		w.progress.TasksTotal++
		w.progress.Fraction = sampleShare
	}
	// The scatter's blocks are about twice a layout, and each partitioning's go as its layouts come.
	if err := w.checkRoom(ctx, needed+rows*sizes.Row.Encoded*float64(1+len(w.plan.Macros))); err != nil {
		return err
	}
	files, err := w.scatter(ctx)
	if err != nil {
		return err
	}
	return w.gather(ctx, files)
}

func (w *workflow) checkRoom(ctx context.Context, needed float64) error {
	free, err := w.Store.FreeBytes(ctx)
	if err == nil && float64(free) < needed {
		return errs.New(errs.DiskFull, "the job needs about %s in %q, which has %s free", humanize.IBytes(uint64(needed)), w.Store.Locate(""), humanize.IBytes(uint64(free))).
			WithHint("Free some disk space, give --store a larger disk, or use fewer partitionings.")
	}
	return err
}

// scatter returns the files of each partitioning.
func (w *workflow) scatter(ctx context.Context) ([][]scatterFile, error) {
	tasks, files := planner.ScatterTasks(w.Draft, w.plan.Sizes, w.Limits), make([][]scatterFile, len(w.plan.Macros))
	w.progress.TasksTotal += len(tasks) - 1
	for _, macros := range w.plan.Macros {
		w.progress.TasksTotal += int(macros[len(macros)-1]) + 1
	}
	for _, parts := range tasks {
		var rows int64
		for _, part := range parts {
			rows += part.Rows
		}
		r, err := w.run(ctx, task{Kind: scatter, Parts: parts}, scatterShare*float64(rows)/float64(w.Draft.Rows()))
		if err != nil {
			return nil, err
		}
		for p := range files {
			files[p] = append(files[p], r.Scattered[p]...)
		}
	}
	return files, nil
}

func (w *workflow) gather(ctx context.Context, files [][]scatterFile) error {
	gathers, bytes := make([][]planner.Gather, len(files)), int64(0)
	for p, macros := range w.plan.Macros {
		var memory [][]int64
		for _, file := range files[p] {
			memory = append(memory, file.Memory)
		}
		gathers[p] = planner.GatherTasks(macros, memory, w.Limits)
		w.progress.TasksTotal += len(gathers[p]) - int(macros[len(macros)-1]) - 1
		for _, g := range gathers[p] {
			bytes += g.Bytes
		}
	}
	share := (1 - mergeShare - w.progress.Fraction) / float64(bytes)
	for p := range gathers {
		for _, g := range gathers[p] {
			t := task{Kind: gather, Partitioning: p, Macro: g.Macro}
			for _, f := range g.Files {
				t.Inputs = append(t.Inputs, files[p][f].Ref)
			}
			if _, err := w.run(ctx, t, share*float64(g.Bytes)); err != nil {
				return err
			}
		}
		if err := w.Store.DeleteFolder(ctx, scatterFolder(w.plan, p)); err != nil {
			return err
		}
	}
	return nil
}

// run runs a task that is a share of the job, and takes in what it adds to the plan and the layouts.
func (w *workflow) run(ctx context.Context, t task, share float64) (r result, err error) {
	t.Number, t.Plan, w.progress.Phase = w.progress.TasksDone, w.planRef, string(t.Kind)
	encoded, err := json.Marshal(t)
	if err != nil {
		return r, err
	}
	w.Report(w.progress)
	encoded, err = w.Run(ctx, encoded, func(fraction float64) {
		now := w.progress
		now.Fraction += share * fraction
		w.Report(now)
	})
	if err == nil {
		err = json.Unmarshal(encoded, &r)
	}
	if err != nil {
		return r, err
	}
	w.progress.TasksDone++
	w.progress.Fraction = min(1, w.progress.Fraction+share)
	w.Report(w.progress)
	for layout, index := range r.Indexes {
		w.indexes[layout] = append(w.indexes[layout], index)
	}
	w.slices = append(w.slices, r.Slices...)
	if r.Plan.Key != "" {
		w.planRef = r.Plan
		w.plan, err = loadPlan(ctx, w.Store, r.Plan)
	}
	return r, err
}
