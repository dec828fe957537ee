package cluster

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/weftdb/weft/internal/job"
)

// A gather stage reserves one task for each executor with GPUs, on a task queue that only those serve, and queues the rest for all
// at once. So executors with GPUs are served first, and no other is idle while more than those few tasks wait.
const gpuSuffix = "-gpu"

// reservations says how many of a stage's tasks to keep for executors with GPUs. A wrong count costs only time.
func (c *Cluster) reservations(ctx context.Context, stage job.Stage) (count int) {
	if stage.Phase != job.Gathering {
		return 0
	}
	serving, _ := c.Executors(ctx)
	for _, e := range serving {
		count += min(1, e.GPUs)
	}
	if count == len(serving) {
		return 0
	}
	return count
}

// reserve offers a task to the executors with GPUs alone. If none takes it in time, it counts as handed back.
func (t terms) reserve(ctx workflow.Context, task job.Task, id string) workflow.Future {
	options := t.options(id)
	options.TaskQueue = workflow.GetInfo(ctx).TaskQueueName + gpuSuffix
	options.ScheduleToStartTimeout = settleBeats * t.HeartbeatTimeout / beatsPerTimeout
	offer := t.execute(ctx, options, task)
	outcome, settle := workflow.NewFuture(ctx)
	workflow.Go(ctx, func(ctx workflow.Context) {
		var a answer
		err := offer.Get(ctx, &a)
		if _, missed := errors.AsType[*temporal.TimeoutError](err); missed {
			a, err = answer{HandedBack: true}, nil
		}
		settle.Set(a, err)
	})
	return outcome
}

// stepInTurn keeps an executor that serves two queues to one task. It hands back a second, and then holds that queue's slot until the
// first is done, so that it is not given every waiting task in turn.
func (m *member) stepInTurn(ctx context.Context, a assignment) (answer, error) {
	select {
	case m.turn <- struct{}{}:
	default:
		if m.client.CompleteActivity(ctx, activity.GetInfo(ctx).TaskToken, answer{HandedBack: true}, nil) != nil {
			return answer{HandedBack: true}, nil
		}
		m.turn <- struct{}{}
		<-m.turn
		return answer{}, activity.ErrResultPending
	}
	defer func() { <-m.turn }()
	return m.step(ctx, a)
}
