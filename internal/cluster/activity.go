package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"sync/atomic"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/metrics"
	"github.com/weftdb/weft/internal/parallel"
)

var (
	errLeaving   = errs.New(errs.QueryCanceled, "the executor is stopping")
	errWithdrawn = errs.New(errs.QueryCanceled, "the task was cancelled, or given to another executor")
)

// step is the activity. An executor whose attempts fail would soon be idle again, and so be given every retry. It therefore reports
// such a failure and then rests, which leaves the retry to another.
func (m *member) step(ctx context.Context, a assignment) (answer, error) {
	result, err := m.perform(ctx, a)
	failed, _ := errors.AsType[*temporal.ApplicationError](err)
	if err == nil {
		m.streak.Store(0)
	}
	if failed == nil || failed.NonRetryable() || failed.Type() == errs.QueryCanceled {
		return result, err
	}
	if m.client.CompleteActivity(ctx, activity.GetInfo(ctx).TaskToken, nil, err) != nil {
		return result, err
	}
	rest := min(a.HeartbeatTimeout, a.HeartbeatTimeout/beatsPerTimeout<<min(m.streak.Add(1), beatsPerTimeout))
	select {
	case <-time.After(rest):
	case <-activity.GetWorkerStopChannel(ctx):
	}
	return result, activity.ErrResultPending
}

func (m *member) perform(ctx context.Context, a assignment) (answer, error) {
	m.running.Add(1)
	defer m.running.Add(-1)
	info, started := activity.GetInfo(ctx), time.Now()
	logger := attemptLogger(m.logger, a.Job, a.Task, info.Attempt)
	// This is the last word of an executor that is killed.
	logger.Info("task started")

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var fraction atomic.Uint64
	beat := func() {
		if m.withdrawn(ctx, info.TaskToken, math.Float64frombits(fraction.Load())) {
			stop(errWithdrawn)
		}
	}
	go func() {
		for parallel.Pause(ctx, info.HeartbeatTimeout/beatsPerTimeout) == nil {
			beat()
		}
	}()
	go func() {
		select {
		case <-activity.GetWorkerStopChannel(ctx):
			stop(errLeaving)
		case <-ctx.Done():
		}
	}()

	count := metrics.Task(a.Task.Stage.Phase)
	next, err := m.attempt(ctx, a.Task, func(now float64) { fraction.Store(math.Float64bits(now)) })
	if count(err); err == nil {
		logger.Info("task done", "took", time.Since(started).Round(time.Millisecond))
		return answer{Stage: next, Reserved: m.reservations(ctx, next)}, nil
	}
	// An attempt that has outlived its task fails for want of its files, which is no news.
	beat()
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errLeaving):
		logger.Info("task handed back")
		return answer{HandedBack: true}, nil
	case cause != nil:
		logger.Info("task withdrawn")
		return answer{}, codeOnly(errs.QueryCanceled, m.self.Name).report(false)
	}
	return answer{}, m.fail(ctx, a, m.blame(a, err), int(info.Attempt), logger)
}

// attemptLogger names an attempt alike in the logs of executors and servers.
func attemptLogger(logger *slog.Logger, id int64, task job.Task, attempt int32) *slog.Logger {
	return logger.With("job", id, "phase", task.Stage.Phase, "step", task.Step, "task", task.Number, "attempt", attempt)
}

func (m *member) attempt(ctx context.Context, task job.Task, progress func(float64)) (next job.Stage, err error) {
	encoded, err := json.Marshal(task)
	if err == nil {
		encoded, err = m.run(ctx, encoded, progress)
	}
	if err == nil && len(encoded) > 0 {
		err = json.Unmarshal(encoded, &next)
	}
	return next, err
}

// withdrawn sends a heartbeat. The SDK's own would give the task up whenever Temporal is out of reach for a moment.
func (m *member) withdrawn(ctx context.Context, token []byte, fraction float64) bool {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := m.client.RecordActivityHeartbeat(ctx, token, fraction)
	return temporal.IsCanceledError(err) || isNotFound(err)
}

func isNotFound(err error) bool {
	_, ok := errors.AsType[*serviceerror.NotFound](err)
	return ok
}

// blame prefers a source that this machine lacks to whatever that broke, and says whose credentials were refused.
func (m *member) blame(a assignment, err error) *errs.Error {
	if a.LocalFile != "" && a.Task.Step != job.Abandon {
		file, err := os.Open(a.LocalFile)
		if err != nil {
			return errs.New(errs.UndefinedFile, "executor %s cannot see the source: %w", m.self.Name, err).
				WithHint("Put the source on S3, or on a disk that every executor has at the same path.")
		}
		_ = file.Close()
	}
	cause := errs.From(err)
	if cause.Code == errs.InsufficientPrivilege {
		cause.Message = fmt.Sprintf("on executor %s: %s", m.self.Name, cause.Message)
	}
	return cause
}

func (m *member) fail(ctx context.Context, a assignment, cause *errs.Error, attempt int, logger *slog.Logger) error {
	final := attempt >= attemptsFor(cause.Code)
	logger.Warn("task failed", "code", cause.Code, "error", cause.Message, "final", final)
	if !final || a.Task.Step == job.Abandon {
		return codeOnly(cause.Code, m.self.Name).report(final)
	}
	return m.saveFailure(ctx, a.Job, cause, m.self.Name).report(true)
}
