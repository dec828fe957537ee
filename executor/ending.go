package executor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/store"
)

// commit closes the last stage.
func commit(ctx context.Context, s store.Store, stage job.Stage) (job.Stage, error) {
	draft := stage.Target.Draft()
	if err := publish(ctx, s, stage); err != nil {
		// A commit may fail and yet take effect, and an earlier attempt may have removed the plan.
		if outcome := catalog.Outcome(ctx, s, draft); errs.Has(outcome, errs.SerializationFailure) {
			return job.Stage{}, outcome
		} else if outcome != nil {
			return job.Stage{}, err
		}
	}
	done := following(stage)
	done.Done = true
	if left := s.DeleteFolder(ctx, job.ScratchFolder(draft)); left != nil {
		done.Notices = []string{leftBehind(left)}
	}
	return done, nil
}

func leftBehind(cause error) string {
	return fmt.Sprintf("the job's temporary files were not all removed: %v", cause)
}

func publish(ctx context.Context, s store.Store, stage job.Stage) error {
	p, err := loadPlan(ctx, s, stage.Plan)
	if err != nil {
		return err
	}
	d, err := job.Decide(ctx, s, job.Of(stage.Target.Draft()), job.Decision{Commit: &stage, Kept: p.Kept})
	if err == nil && d.Commit == nil {
		err = errEnded
	}
	if err == nil {
		err = removeStrays(ctx, s, p.Draft, d.Kept)
	}
	if err != nil {
		return err
	}
	p.Draft.UpdatedAt = time.Now().UTC()
	return catalog.Commit(ctx, s, p.Draft)
}

var errEnded = errs.New(errs.QueryCanceled, "the job has already ended")

// removeStrays deletes what other attempts wrote, so that a layout's folder holds each row once.
func removeStrays(ctx context.Context, s store.Store, draft *manifest.Manifest, attempts []string) error {
	// A file that no attempt wrote is kept too.
	kept, folder := map[string]bool{"": true}, job.Folder(draft)
	for _, name := range attempts {
		kept[name] = true
	}
	objects, err := s.List(ctx, folder)
	if err == nil {
		err = parallel.Each(ctx, store.RequestsAtOnce, len(objects), func(ctx context.Context, _, i int) error {
			key := objects[i].Key
			if strings.HasPrefix(key, job.ScratchFolder(draft)+"/") || kept[attemptName.FindString(key[len(folder):])] {
				return nil
			}
			return s.Delete(ctx, key)
		})
	}
	if err != nil {
		return err
	}
	return s.DeleteUnfinished(ctx, folder)
}

// Abandon is the step job.Abandon. It needs no executor, and is safe given any of the job's stages, whatever else is running.
// A job that is decided to commit is completed, and its files go only if another statement has won the version.
func Abandon(ctx context.Context, s store.Store, stage job.Stage) (job.Stage, error) {
	draft := stage.Target.Draft()
	d, err := job.Decide(ctx, s, job.Of(draft), job.Decision{})
	if err != nil {
		return job.Stage{}, err
	}
	if d.Commit == nil && catalog.Outcome(ctx, s, draft) == nil {
		// A store that was copied as the job ended may have its version, and not its decision.
		d.Commit = &stage
	}
	if d.Commit != nil {
		if done, err := commit(ctx, s, *d.Commit); !errs.Has(err, errs.SerializationFailure) {
			return done, err
		}
	}
	return job.Stage{}, s.DeleteFolder(ctx, job.Folder(draft))
}

// Tidy is the step job.Tidy. A job that is undecided will list its files later, and so needs nothing.
func Tidy(ctx context.Context, s store.Store, stage job.Stage) error {
	draft := stage.Target.Draft()
	d, err := job.ReadDecision(ctx, s, job.Of(draft))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case d.Commit == nil:
		return s.DeleteFolder(ctx, job.Folder(draft))
	}
	if err := removeStrays(ctx, s, draft, d.Kept); err != nil {
		return err
	}
	switch err := catalog.Outcome(ctx, s, draft); {
	case err == nil:
		return s.DeleteFolder(ctx, job.ScratchFolder(draft))
	case errs.Has(err, errs.SerializationFailure):
		return s.DeleteFolder(ctx, job.Folder(draft))
	case errors.Is(err, fs.ErrNotExist):
		return nil
	default:
		return err
	}
}
