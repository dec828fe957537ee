package cluster

import (
	"cmp"
	"strconv"

	enums "go.temporal.io/api/enums/v1"
	failurepb "go.temporal.io/api/failure/v1"
	workflowpb "go.temporal.io/api/workflow/v1"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/metrics"
)

// attempt is a step's current one, which is running or queued.
type attempt struct {
	task    job.Task
	number  int32
	running bool
	// executor is the one that runs it or, while it is queued, the one that ran the attempt before.
	executor string
	// setback is what ended the attempt before, if there was one.
	setback *failurepb.Failure
}

// stepID tells a job's steps apart.
type stepID struct {
	stage, number int
	step          job.Step
}

func attemptOf(pending *workflowpb.PendingActivityInfo, l lane) attempt {
	task := job.Task{Stage: l.Stage, Step: job.Step(pending.GetActivityId())}
	if place, err := strconv.Atoi(pending.GetActivityId()); err == nil {
		task = l.task(place)
	}
	return attempt{
		task: task, number: pending.GetAttempt(), running: pending.GetState() != enums.PENDING_ACTIVITY_STATE_SCHEDULED,
		executor: pending.GetLastWorkerIdentity(), setback: pending.GetLastFailure(),
	}
}

// reportRetries tells of each attempt that has ended badly since the last look.
func (f *follower) reportRetries(attempts []attempt) {
	earlier := f.attempts
	f.attempts = make(map[stepID]attempt, len(attempts))
	for _, a := range attempts {
		id := stepID{a.task.Stage.Number, a.task.Number, a.task.Step}
		f.attempts[id] = a
		before := earlier[id]
		if a.setback == nil || a.number == before.number {
			continue
		}
		// Temporal forgets who had an attempt once the next has started.
		var executor string
		if !a.running {
			executor = a.executor
		} else if before.running && before.number == a.number-1 {
			executor = before.executor
		}
		f.reportRetry(a, cmp.Or(executor, unknownExecutor))
	}
}

const unknownExecutor = "(unknown)"

func (f *follower) reportRetry(next attempt, executor string) {
	cause := next.setback.GetMessage()
	if next.setback.GetTimeoutFailureInfo() != nil {
		cause = "executor " + executor + " stopped answering"
	}
	metrics.OfCluster().TaskRetries.Inc()
	attemptLogger(f.logger, f.record.ID, next.task, next.number-1).Warn("task will be retried", "executor", executor, "cause", cause)
	if !f.setbacks[cause] && len(f.setbacks) < mostNotices {
		f.setbacks[cause] = true
		f.Notice(cause + "; the task will be tried again")
	}
}
