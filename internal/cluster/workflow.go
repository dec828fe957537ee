package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/weftdb/weft/internal/job"
)

// A workflow is replayed by whichever executor takes it up, so a change to what one does needs a new job.Protocol.
const (
	jobWorkflow  = "weft.job"
	laneWorkflow = "weft.lane"
	stepActivity = "weft.step"
	// abandonSuffix names a second task queue, so that a job can end while every executor is busy with another.
	abandonSuffix = "-abandon"
	// boardMemo is the memo that holds a workflow's board.
	boardMemo = "board"
)

const (
	// mostNotices bounds what a job keeps for its user.
	mostNotices = 50

	// longestStep only satisfies Temporal: it is heartbeats that find a dead executor.
	longestStep = 7 * 24 * time.Hour
	// abandonAttempts is low, since the server that ends the job tries again.
	abandonAttempts = 3
	// urgent puts a step that a whole job waits for ahead of other jobs' tasks.
	urgent = 1
)

// terms are what every workflow and activity of a job is told.
type terms struct {
	Job              int64         `json:"job"`
	HeartbeatTimeout time.Duration `json:"heartbeat_timeout"`
	// LocalFile is one of the source's files, if those are on a disk that an executor may lack.
	LocalFile string `json:"local_file,omitempty"`
}

// order is the input of a job's workflow.
type order struct {
	terms
	Shape shape     `json:"shape"`
	Stage job.Stage `json:"stage"`
	// Reserved is how many of the stage's tasks, from the first, go to executors with GPUs.
	Reserved int `json:"reserved,omitempty"`
	// Notices are those of the earlier stages.
	Notices []string `json:"notices,omitempty"`
}

// assignment is the input of an activity.
type assignment struct {
	terms
	Task job.Task `json:"task"`
}

// answer is the result of an activity.
type answer struct {
	Stage job.Stage `json:"stage,omitzero"`
	// Reserved becomes that of the order.
	Reserved int `json:"reserved,omitempty"`
	// HandedBack means that the executor is leaving or busy. It is no failure, so it uses up no attempt.
	HandedBack bool `json:"handed_back,omitempty"`
}

// board is what a workflow shows of itself. A memo can be read while no executor runs, which a query cannot.
type board struct {
	// Stage and Notices are set only for a job's own workflow.
	Stage   job.Stage `json:"stage,omitzero"`
	Notices []string  `json:"notices,omitempty"`
	// Tasks is set only while some of so many are still to be queued.
	Tasks int `json:"tasks,omitempty"`
}

func (b board) memo() map[string]any { return map[string]any{boardMemo: b} }

// runJob takes a job through its stages.
func runJob(ctx workflow.Context, o order) error {
	for {
		o.Notices = append(o.Notices, o.Stage.Notices...)
		o.Notices, o.Stage.Notices = o.Notices[:min(len(o.Notices), mostNotices)], nil
		if err := workflow.UpsertMemo(ctx, board{Stage: o.Stage, Notices: o.Notices}.memo()); err != nil || o.Stage.Done {
			return err
		}
		next, err := o.runStage(ctx)
		if err != nil {
			settled, _ := workflow.NewDisconnectedContext(ctx)
			if next, _ = o.runStep(settled, job.Abandon); !next.Stage.Done {
				// A step that is cancelled ends with an error of its own.
				return cmp.Or(ctx.Err(), err)
			}
		}
		o.Stage, o.Reserved = next.Stage, next.Reserved
		// A request to cancel would not carry over to the fresh history.
		if info := workflow.GetInfo(ctx); !o.Stage.Done && ctx.Err() == nil && (info.GetCurrentHistoryLength() > o.Shape.RenewAfter || info.GetContinueAsNewSuggested()) {
			return workflow.NewContinueAsNewError(ctx, jobWorkflow, o)
		}
	}
}

func (o order) runStage(ctx workflow.Context) (answer, error) {
	all := lane{terms: o.terms, Stage: o.Stage, Stride: 1, Tasks: o.Stage.Tasks, Reserved: o.Reserved, Shape: o.Shape}
	if err := runLane(ctx, all); err != nil {
		return answer{}, err
	}
	return o.runStep(ctx, job.Close)
}

func (o order) runStep(ctx workflow.Context, step job.Step) (answer, error) {
	for ctx.Err() == nil {
		var a answer
		err := o.queue(ctx, job.Task{Stage: o.Stage, Step: step}, string(step)).Get(ctx, &a)
		if err != nil || !a.HandedBack {
			return a, verdict(err, o.Stage)
		}
	}
	return answer{}, ctx.Err()
}

// queue offers a step to all executors.
func (t terms) queue(ctx workflow.Context, task job.Task, id string) workflow.Future {
	options := t.options(id)
	switch task.Step {
	case job.Close:
		options.Priority.PriorityKey = urgent
	case job.Abandon:
		options.TaskQueue, options.RetryPolicy.MaximumAttempts = workflow.GetInfo(ctx).TaskQueueName+abandonSuffix, abandonAttempts
	}
	return t.execute(ctx, options, task)
}

func (t terms) options(id string) workflow.ActivityOptions {
	return workflow.ActivityOptions{
		ActivityID:          id,
		StartToCloseTimeout: longestStep,
		HeartbeatTimeout:    t.HeartbeatTimeout,
		// Files are removed only once those who write them have stopped.
		WaitForCancellation: true,
		RetryPolicy: &temporal.RetryPolicy{
			InitialInterval: t.HeartbeatTimeout / 20, MaximumInterval: 3 * t.HeartbeatTimeout, MaximumAttempts: mostAttempts,
		},
		Priority: temporal.Priority{FairnessKey: strconv.FormatInt(t.Job, 10)},
	}
}

func (t terms) execute(ctx workflow.Context, options workflow.ActivityOptions, task job.Task) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), stepActivity, assignment{t, task})
}

// verdict strips an activity's or a lane's error down to the failure or the cancellation in it.
func verdict(err error, stage job.Stage) error {
	if _, lost := errors.AsType[*temporal.TimeoutError](err); lost {
		return lostExecutors(stage).report(true)
	}
	if failed, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failed
	}
	if cancelled, ok := errors.AsType[*temporal.CanceledError](err); ok {
		return cancelled
	}
	if err != nil {
		return fmt.Errorf("phase %s: %w", stage.Phase, err)
	}
	return nil
}
