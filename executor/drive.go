package executor

import (
	"context"
	"errors"
	"io/fs"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/store"
)

// Local schedules a job's tasks one after another.
type Local struct {
	// Store is the job's.
	Store store.Store
	// Run runs one task on an executor, again if that executor dies.
	Run func(ctx context.Context, task job.Task, progress func(float64)) (job.Stage, error)
	// Notice is told what the user should know.
	Notice func(string)
	// Report is told how far the job has come.
	Report func(job.Progress)
}

// Drive takes a job from a stage to its commit, or abandons it.
func (on Local) Drive(ctx context.Context, stage job.Stage) error {
	for {
		for _, notice := range stage.Notices {
			on.Notice(notice)
		}
		on.Report(stage.Before)
		if stage.Done {
			return nil
		}
		after, err := on.runStage(ctx, stage)
		if err != nil {
			var left error
			if after, left = on.abandon(context.WithoutCancel(ctx), stage); left != nil {
				on.Notice(leftBehind(left))
			}
			if !after.Done {
				return err
			}
		}
		stage = after
	}
}

// abandon knows that no attempt is running. It thus needs no decision, for which a full disk has no room, unless a commit may yet arrive.
func (on Local) abandon(ctx context.Context, stage job.Stage) (job.Stage, error) {
	draft := stage.Target.Draft()
	if stage.Phase == committing {
		after, err := Abandon(ctx, on.Store, stage)
		if !errs.Has(err, errs.DiskFull) || !errors.Is(catalog.Outcome(ctx, on.Store, draft), fs.ErrNotExist) {
			return after, err
		}
	}
	return job.Stage{}, on.Store.DeleteFolder(ctx, job.Folder(draft))
}

func (on Local) runStage(ctx context.Context, stage job.Stage) (after job.Stage, err error) {
	for number := range stage.Tasks {
		if _, err := on.runTask(ctx, job.Task{Stage: stage, Step: job.Run, Number: number}, number); err != nil {
			return after, err
		}
		on.Report(stage.After(float64(number + 1)))
	}
	return on.runTask(ctx, job.Task{Stage: stage, Step: job.Close}, stage.Tasks)
}

func (on Local) runTask(ctx context.Context, t job.Task, done int) (job.Stage, error) {
	return on.Run(ctx, t, func(fraction float64) { on.Report(t.Stage.After(float64(done) + min(fraction, 0.999))) })
}
