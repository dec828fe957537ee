package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
)

const (
	// lookInterval is the pause between looks at a job, and lanePause what each of its lanes adds to that.
	lookInterval = 400 * time.Millisecond
	lanePause    = 50 * time.Millisecond
	// startTimeouts is how many heartbeat timeouts a job may be in the ledger, and not yet in Temporal.
	startTimeouts = 3
	// cancelTimeouts is how many a job gets to wind itself down.
	cancelTimeouts = 3
)

// Watcher is told how a job goes, on the goroutine that follows it.
type Watcher struct {
	Notice   func(string)
	Progress func(job.Progress)
}

// follower is one server's view of a running job.
type follower struct {
	*Cluster
	Watcher
	record  Record
	notices int
	// attempts are as of the last look, and setbacks are those that the user has been told of.
	attempts map[stepID]attempt
	setbacks map[string]bool
	// foreign is set if the job was started on a store that this one is a copy of, or on this one under another path.
	// Its workflow is then only watched, and what it has done here is for the store to say.
	foreign bool
	// hindrance is the phase that the job has been stuck in since a time, and announced is set once the user has been told.
	hindrance string
	since     time.Time
	announced bool
	countedAt time.Time
}

// Follow watches a job to its end, and returns the record of that, which it does not write. Once stop ends, it cancels the job for
// that cause. If ctx ends first, the job goes on and the record is not Ended. After an Error, the job's files may remain.
func (c *Cluster) Follow(ctx, stop context.Context, r Record, w Watcher) Record {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	closed, stopping := make(chan struct{}, 1), stop.Done()
	go func() {
		_ = c.client.GetWorkflow(ctx, r.workflowID(), "").Get(ctx, nil)
		closed <- struct{}{}
	}()
	f := &follower{Cluster: c, Watcher: w, record: r, setbacks: map[string]bool{}, foreign: !c.ownsQueue(r.Queue)}
	defer f.unhinder()
	f.record.Progress = r.First.After(0)
	var stoppedAt time.Time
	for ctx.Err() == nil {
		stopped := stop.Err() != nil
		if stopped && f.foreign {
			f.end(time.Now(), f.cancelled())
			break
		}
		if stopped {
			stoppedAt = cmp.Or(stoppedAt, time.Now())
			f.requestCancel(ctx)
		}
		lanes := f.update(ctx)
		if stopped && !f.record.Ended() && (f.announced || time.Since(stoppedAt) > cancelTimeouts*c.config.HeartbeatTimeout) {
			f.terminate(ctx)
		}
		if f.record.Ended() {
			break
		}
		select {
		case <-time.After(lookInterval + time.Duration(lanes)*lanePause):
		case <-closed:
		case <-stopping:
			stopping = nil
		case <-ctx.Done():
		}
	}
	if f.record.Cancelled && stop.Err() != nil {
		f.record.Error = errs.From(context.Cause(stop))
	}
	return f.record
}

// requestCancel is repeated until the job ends, so one request may be lost.
func (f *follower) requestCancel(ctx context.Context) {
	_, _ = call(ctx, f.client.WorkflowService().RequestCancelWorkflowExecution, &workflowservice.RequestCancelWorkflowExecutionRequest{
		Namespace: f.config.Namespace, WorkflowExecution: f.execution(),
	})
}

// terminate ends a job that nobody winds down. If Temporal misses this too, the job fails for want of its files.
func (f *follower) terminate(ctx context.Context) {
	_, _ = call(ctx, f.client.WorkflowService().TerminateWorkflowExecution, &workflowservice.TerminateWorkflowExecutionRequest{
		Namespace: f.config.Namespace, WorkflowExecution: f.execution(), Reason: "cancelled",
	})
	f.end(time.Now(), f.cancelled())
}

func (f *follower) execution() *commonpb.WorkflowExecution {
	return &commonpb.WorkflowExecution{WorkflowId: f.record.workflowID()}
}

// update takes one look, and returns how many lanes that covered.
func (f *follower) update(ctx context.Context) (lanes int) {
	s, err := f.look(ctx, f.record.workflowID())
	if err == nil {
		f.advance(s)
		err = f.conclude(ctx, s)
	}
	switch {
	case ctx.Err() != nil || f.record.Ended():
		return 0
	case err == nil:
		f.countExecutors(ctx)
	case !isNotFound(err):
		f.hinder(awaitingTemporal, f.explain(err).Error()+"; the job goes on when it is back")
	case f.record.Temporal != f.config.place():
		// A server that was given the wrong namespace must not take others' jobs for lost, and remove their files.
		f.hinder(awaitingTemporal, fmt.Sprintf("job %d runs in namespace %s, and this server uses %s", f.record.ID, f.record.Temporal, f.config.place()))
	case time.Since(f.record.StartedAt) > startTimeouts*f.config.HeartbeatTimeout:
		f.end(time.Now(), f.forgotten(ctx, f.record.ID))
	}
	shown := f.record.Progress
	if f.announced {
		shown.Phase = f.hindrance
	}
	f.Progress(shown)
	return max(0, s.requests-1)
}

func (f *follower) advance(s sight) {
	for ; f.notices < len(s.Notices); f.notices++ {
		f.Notice(s.Notices[f.notices])
	}
	f.reportRetries(s.attempts)
	now, before := s.Stage.After(0), f.record.Progress
	// The tasks of a stage that is failing are no longer pending either.
	if !s.windingDown && (s.left > 0 || s.closing) {
		done := float64(max(0, s.Stage.Tasks-s.left))
		now = s.Stage.After(done)
		now.Fraction = s.Stage.After(done + s.underWay).Fraction
	}
	if s.status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		now.TasksDone, now.Fraction = max(now.TasksDone, before.TasksDone), max(now.Fraction, before.Fraction)
	}
	f.record.Progress = now
}

// conclude ends the record if the workflow has closed.
func (f *follower) conclude(ctx context.Context, s sight) error {
	switch s.status {
	case enums.WORKFLOW_EXECUTION_STATUS_RUNNING, enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW:
	case enums.WORKFLOW_EXECUTION_STATUS_COMPLETED:
		var failure *errs.Error
		if f.foreign {
			failure = errs.New(errs.WrongState, "job %d was running when this store was copied, and has committed only to the original", f.record.ID).
				WithHint("Run its statement again.")
		}
		f.end(s.closedAt, failure)
	case enums.WORKFLOW_EXECUTION_STATUS_CANCELED:
		f.end(s.closedAt, f.cancelled())
	case enums.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		f.end(s.closedAt, errs.New(errs.QueryCanceled, "job %d was terminated in Temporal", f.record.ID))
	default:
		asking, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		err := f.client.GetWorkflow(asking, f.record.workflowID(), "").Get(asking, nil)
		if _, failed := errors.AsType[*temporal.WorkflowExecutionError](err); !failed {
			return err
		}
		f.end(s.closedAt, f.loadFailure(ctx, err))
	}
	return nil
}

func (f *follower) cancelled() *errs.Error {
	return errs.New(errs.QueryCanceled, "job %d was cancelled", f.record.ID)
}

func (f *follower) end(at time.Time, failure *errs.Error) {
	f.record.FinishedAt, f.record.Error = at.UTC(), failure
	f.record.Cancelled = failure != nil && failure.Code == errs.QueryCanceled
}
