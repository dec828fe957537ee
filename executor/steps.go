package executor

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
)

func (e *executor) handle(ctx context.Context, encoded []byte, progress func(float64)) ([]byte, error) {
	var t job.Task
	if err := json.Unmarshal(encoded, &t); err != nil {
		return nil, err
	}
	stage, err := e.step(ctx, t, progress)
	if err != nil || stage.Done {
		// The job is over, and its memory belongs to queries again.
		go debug.FreeOSMemory()
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(stage)
}

func (e *executor) step(ctx context.Context, t job.Task, progress func(float64)) (none job.Stage, err error) {
	p, known := phases[t.Stage.Phase]
	switch {
	case t.Step == job.Abandon:
		return Abandon(ctx, e.store, t.Stage)
	case t.Step == job.Tidy:
		return none, Tidy(ctx, e.store, t.Stage)
	case t.Step == job.Close && t.Stage.Phase == committing:
		return commit(ctx, e.store, t.Stage)
	case t.Step == job.Run && p.run != nil:
		_, err = once[json.RawMessage](ctx, e, t, progress, p.run)
		return none, err
	case t.Step == job.Close && known:
		return once[job.Stage](ctx, e, t, progress, func(a *attempt, ctx context.Context) (any, error) {
			n, err := p.close(a, ctx)
			if err != nil {
				return nil, err
			}
			a.Kept = append(a.Kept, a.name)
			return a.begin(ctx, a.store, following(t.Stage), n)
		})
	}
	return none, errs.New(errs.FeatureNotSupported, "this executor cannot %s a stage of the phase %q", t.Step, t.Stage.Phase)
}

// once returns the result of a step's first attempt to finish, and makes an attempt if none has.
func once[T any](ctx context.Context, e *executor, t job.Task, progress func(float64), do func(*attempt, context.Context) (any, error)) (result T, err error) {
	first, err := readOutcome[T](ctx, e.store, t)
	if first == nil && err == nil {
		err = e.attempt(ctx, t, progress, do)
		if err == nil && t.Step == job.Run || err != nil && !errors.Is(err, errLost) {
			return result, err
		}
		// Even a winner reads the stage back. If it has gone, the job ended meanwhile and there is no stage to go on to.
		if first, err = readOutcome[T](ctx, e.store, t); first == nil && err == nil {
			err = errEnded
		}
	}
	if err != nil {
		return result, err
	}
	return first.Result, nil
}

var errLost = errors.New("another attempt was first")

func (e *executor) attempt(ctx context.Context, t job.Task, progress func(float64), do func(*attempt, context.Context) (any, error)) (err error) {
	a := &attempt{executor: e, task: t, name: newAttemptName(t.Number), report: progress}
	if a.plan, err = e.planFor(ctx, t); err != nil {
		return err
	}
	if err := os.MkdirAll(e.TempDir, 0o700); err != nil {
		return err
	}
	result, err := do(a, ctx)
	if err == nil {
		if err = a.offer(ctx, result); errors.Is(err, fs.ErrExist) {
			err = errLost
		}
	}
	// What is written after the job has tidied up is the writer's to remove. If that fails, it only takes room.
	_ = Tidy(ctx, e.store, t.Stage)
	return err
}

// planFor shares a plan among a stage's tasks, but gives the closing step a copy to change.
func (e *executor) planFor(ctx context.Context, t job.Task) (p *plan, err error) {
	e.latestMu.Lock()
	defer e.latestMu.Unlock()
	if p = e.latest; t.Step == job.Run && e.latestKey == t.Stage.Plan.Key {
		return p, nil
	}
	e.latestKey, e.latest = "", nil
	if p, err = loadPlan(ctx, e.store, t.Stage.Plan); err == nil && t.Step == job.Run {
		e.latestKey, e.latest = t.Stage.Plan.Key, p
	}
	return p, err
}
