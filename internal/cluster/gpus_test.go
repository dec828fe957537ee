package cluster

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// gathering runs a script whose stages are all gathers. It calls gather for each of their tasks.
func gathering(t *testing.T, work *tally, gather func(context.Context, job.Task) error) func(context.Context, job.Task) (job.Stage, error) {
	return func(ctx context.Context, task job.Task) (job.Stage, error) {
		if task.Step == job.Run {
			if err := gather(ctx, task); err != nil {
				return job.Stage{}, err
			}
		}
		next := work.take(t, task)
		if task.Step == job.Close {
			next.Phase = job.Gathering
		}
		return next, nil
	}
}

func atOnce(context.Context, job.Task) error { return nil }

// patientFixture's reservations outlast any pause of a busy machine.
func patientFixture(t *testing.T) *fixture {
	config := configFor(testenv.Temporal(t))
	config.HeartbeatTimeout = patience
	return open(t, config)
}

// offers is what became of a job's activities.
type offers struct{ all, reserved, missed int }

// finish runs a job to its end, once so many executors are listed.
func (f *fixture) finish(executors int, work *tally) (o offers) {
	f.t.Helper()
	for len(must.Value(f.Executors(f.t.Context()))) < executors {
		time.Sleep(20 * time.Millisecond)
	}
	first := work.stage(0)
	first.Phase = job.Gathering
	r := f.follow(f.t.Context(), f.submit(first))
	if r.Error != nil {
		f.t.Fatal(r.Error)
	}
	for history := f.client.GetWorkflowHistory(f.t.Context(), r.workflowID(), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		switch event := must.Value(history.Next()); event.GetEventType() {
		case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
			if o.all++; strings.HasSuffix(event.GetActivityTaskScheduledEventAttributes().GetTaskQueue().GetName(), gpuSuffix) {
				o.reserved++
			}
		case enums.EVENT_TYPE_ACTIVITY_TASK_TIMED_OUT:
			o.missed++
		}
	}
	return o
}

func TestGathersGoToAnExecutorWithGPUsFirst(t *testing.T) {
	t.Parallel()
	f, work := patientFixture(t), &tally{script: script{1, 1, 1, 1, 1}}
	f.addExecutorWith(2, gathering(t, work, atOnce))
	for range 3 {
		f.addExecutor(gathering(t, work, func(_ context.Context, task job.Task) error {
			t.Errorf("stage %d was gathered without a GPU", task.Stage.Number)
			return nil
		}))
	}
	if got, want := f.finish(4, work), (offers{all: 10, reserved: 5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestNothingIsReservedAmongEquals(t *testing.T) {
	t.Parallel()
	for gpus := range 2 {
		f, work := patientFixture(t), &tally{script: script{0, 3}}
		f.addExecutorWith(gpus, gathering(t, work, atOnce))
		f.addExecutorWith(gpus, gathering(t, work, atOnce))
		if got, want := f.finish(2, work), (offers{all: 5}); got != want {
			t.Errorf("with %d GPUs each: got %+v, want %+v", gpus, got, want)
		}
	}
}

// The executor with a GPU keeps its first task until the others have done all the rest, none of which may therefore wait for it.
func TestOthersDoNotWaitForABusyExecutorWithGPUs(t *testing.T) {
	t.Parallel()
	const tasks = 20
	f, work := patientFixture(t), &tally{script: script{0, tasks}}
	busy, done := make(chan struct{}), make(chan struct{}, tasks)
	var taken atomic.Int32
	f.addExecutorWith(1, gathering(t, work, func(context.Context, job.Task) error {
		if taken.Add(1) > 1 {
			t.Error("the executor took a second task")
			return nil
		}
		close(busy)
		for range tasks - 1 {
			<-done
		}
		return nil
	}))
	for range 2 {
		f.addExecutor(gathering(t, work, func(context.Context, job.Task) error {
			<-busy
			done <- struct{}{}
			return nil
		}))
	}
	// It is offered one more task while it is busy, and after handing that back no further one.
	if got := f.finish(3, work); got.reserved != 1 || got.missed != 0 || got.all > tasks+3 {
		t.Errorf("got %+v", got)
	}
}

func TestAReservationLapsesWhenItsExecutorHasDied(t *testing.T) {
	t.Parallel()
	f, work := newFixture(t), &tally{script: script{0, 3}}
	dead := &member{Cluster: f.Cluster, self: Executor{Name: "dead", GPUs: 1}}
	must.Succeed(f.announce(t.Context(), "dead", dead.card(patience)))
	f.addExecutor(gathering(t, work, atOnce))
	if got, want := f.finish(2, work), (offers{all: 6, reserved: 1, missed: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAReservedTaskOutlivesItsExecutor(t *testing.T) {
	t.Parallel()
	for name, failure := range map[string]error{"handed back": nil, "to be retried": errs.New(errs.IOError, "the store is out")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, work, taken := newFixture(t), &tally{script: script{0, 1}}, make(chan struct{}, mostAttempts)
			leave := f.addExecutorWith(1, gathering(t, work, func(ctx context.Context, _ job.Task) error {
				if failure != nil && activity.GetInfo(ctx).Attempt == 1 {
					// The executor rests after a failure, and so is gone before the retry.
					time.AfterFunc(500*time.Millisecond, func() { taken <- struct{}{} })
					return failure
				}
				taken <- struct{}{}
				<-ctx.Done()
				return ctx.Err()
			}))
			go func() {
				select {
				case <-taken:
					leave()
				case <-t.Context().Done():
				}
			}()
			f.addExecutor(gathering(t, work, atOnce))
			if got := f.finish(2, work); got.all != 4 || got.reserved != 1 {
				t.Errorf("got %+v", got)
			}
		})
	}
}
