package cluster

import (
	"context"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/testenv/must"
)

// Temporal warns at these, and ends a workflow at five times as much.
const (
	warnedEvents  = 10_240
	warnedBytes   = 10 << 20
	mostPending   = 2000
	bytesPerEvent = 400
)

// usage is what one workflow run asked of Temporal. The test environment keeps no history, so that is worked out from these.
type usage struct{ activities, children, stages int }

// events is a bound, which TestTheCountOfEventsBoundsARealHistory checks. A workflow task is three events, and may follow each
// outcome. An activity is scheduled, started and completed; a child too, and its start is an outcome of its own. A stage starts with a memo.
func (u usage) events() int { return 8 + 6*u.activities + 9*u.children + u.stages }

// runEmptyTasks runs a job in the test environment. It calls started for each step, and completed once the workflow has its result.
func runEmptyTasks(t *testing.T, env *testsuite.TestWorkflowEnvironment, work *tally, started func(job.Task, string), completed func(string)) {
	// The environment locks up if it is handed a thousand results at once.
	results := make(chan struct{}, 100)
	register(env, func(ctx context.Context, a assignment) (answer, error) {
		started(a.Task, activity.GetInfo(ctx).WorkflowExecution.ID)
		results <- struct{}{}
		return answer{Stage: work.take(t, a.Task)}, nil
	})
	env.SetOnActivityCompletedListener(func(info *activity.Info, _ converter.EncodedValue, _ error) {
		completed(info.WorkflowExecution.ID)
		<-results
	})
	env.ExecuteWorkflow(jobWorkflow, order{terms: terms{Job: 1, HeartbeatTimeout: time.Hour}, Shape: defaultShape, Stage: work.stage(0)})
	must.Succeed(env.GetWorkflowError())
}

func TestAHundredThousandTasksStayInsideTemporalsLimits(t *testing.T) {
	t.Parallel()
	// Collecting the stacks of thousands of goroutines would take a third of the time.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	work, env := &tally{script: script{1, 100_000, 0}}, newEnvironment()
	var mu sync.Mutex
	used, pending, allPending, peak := map[string]*usage{}, map[string]int{}, 0, 0
	count := func(id string, activities, children, pendingToo int) {
		mu.Lock()
		defer mu.Unlock()
		if used[id] == nil {
			used[id] = &usage{}
		}
		used[id].activities += activities
		used[id].children += children
		pending[id], allPending = pending[id]+pendingToo, allPending+pendingToo
		if peak = max(peak, allPending); pending[id] > mostPending {
			t.Errorf("%s has %d pending activities", id, pending[id])
		}
	}
	env.SetOnChildWorkflowStartedListener(func(info *workflow.Info, _ workflow.Context, _ converter.EncodedValues) {
		count(info.ParentWorkflowExecution.ID, 0, 1, 0)
	})
	runEmptyTasks(t, env, work, func(_ job.Task, id string) { count(id, 1, 0, 1) }, func(id string) { count(id, 0, 0, -1) })

	longest := 0
	for id, u := range used {
		u.stages = len(work.script)
		if longest = max(longest, u.events()); u.events() > warnedEvents || u.events()*bytesPerEvent > warnedBytes || u.children > mostPending {
			t.Errorf("%s has %+v, and so up to %d events", id, *u, u.events())
		}
	}
	if len(work.runs) != 100_001 || peak > defaultShape.Window {
		t.Errorf("%d tasks ran, up to %d at once", len(work.runs), peak)
	}
	t.Logf("%d workflows of at most %d events, and up to %d tasks at once", len(used), longest, peak)
}

// Thousands of executors hold the first tasks, which lie in every lane, until all the others have started.
func TestSlowTasksHoldUpNoOthers(t *testing.T) {
	const tasks, slow = 10_000, 5000
	var all sync.WaitGroup
	all.Add(tasks)
	work := &tally{script: script{tasks}}
	runEmptyTasks(t, newEnvironment(), work, func(task job.Task, _ string) {
		if task.Step != job.Run {
			return
		}
		if all.Done(); task.Number < slow {
			all.Wait()
		}
	}, func(string) {})
	if len(work.runs) != tasks {
		t.Errorf("%d tasks ran", len(work.runs))
	}
}

// The job has lanes within lanes, and enough stages for a fresh history.
func TestTheCountOfEventsBoundsARealHistory(t *testing.T) {
	t.Parallel()
	f, work := newFixture(t), &tally{script: script{20, 0, 20, 2, 70}}
	f.shape = shape{Tasks: 20, Lanes: 2, Window: 20, RenewAfter: 100}
	for range 2 {
		f.addExecutor(func(_ context.Context, task job.Task) (job.Stage, error) { return work.take(t, task), nil })
	}
	r := f.submit(work.stage(0))
	ended := f.Follow(t.Context(), t.Context(), r, Watcher{Notice: func(string) {}, Progress: func(p job.Progress) {
		work.mu.Lock()
		defer work.mu.Unlock()
		if p.TasksDone > len(work.runs)+len(work.script) {
			t.Errorf("the progress is %+v after %d tasks", p, len(work.runs))
		}
	}})
	if p := ended.Progress; ended.Error != nil || p.TasksDone != p.TasksTotal {
		t.Fatalf("the job ended with %v and %+v", ended.Error, p)
	}

	runs := 0
	var inspect func(id, run string)
	inspect = func(id, run string) {
		u := usage{stages: len(work.script)}
		events, bytes := 0, 0
		for history := f.client.GetWorkflowHistory(t.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
			event := must.Value(history.Next())
			events, bytes = events+1, bytes+proto.Size(event)
			if event.GetActivityTaskScheduledEventAttributes() != nil {
				u.activities++
			}
			if child := event.GetChildWorkflowExecutionStartedEventAttributes().GetWorkflowExecution(); child != nil {
				u.children++
				inspect(child.GetWorkflowId(), child.GetRunId())
			}
			if earlier := event.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId(); earlier != "" {
				inspect(id, earlier)
			}
		}
		runs++
		t.Logf("%s: %+v, %d events of at most %d, %d bytes", id, u, events, u.events(), bytes)
		if events > u.events() || bytes > u.events()*bytesPerEvent {
			t.Errorf("the history of %s is longer than its bound", id)
		}
	}
	if inspect(r.workflowID(), ""); runs < 8 {
		t.Errorf("there were %d runs, want at least two of the job, and six lanes", runs)
	}
}
