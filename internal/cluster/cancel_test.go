package cluster

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestCancellingReachesARunningTask(t *testing.T) {
	t.Parallel()
	for _, tooLate := range []bool{false, true} {
		f, reason := newFixture(t), errs.New(errs.QueryCanceled, "the user said so")
		stop, cancel := context.WithCancelCause(t.Context())
		var steps []job.Step
		leave := f.addExecutor(func(ctx context.Context, task job.Task) (job.Stage, error) {
			if steps = append(steps, task.Step); task.Step == job.Abandon {
				return job.Stage{Done: tooLate}, nil
			}
			cancel(reason)
			<-ctx.Done()
			return job.Stage{}, ctx.Err()
		})
		r := f.follow(stop, f.submit(script{5}.stage(0)))
		if leave(); r.Cancelled == tooLate || !slices.Equal(steps, []job.Step{job.Run, job.Abandon}) || !tooLate && !errors.Is(r.Error, reason) {
			t.Errorf("the job ended with %v after %v", r.Error, steps)
		}
	}
}

func TestAJobEndsWhileEveryExecutorIsBusyWithAnother(t *testing.T) {
	t.Parallel()
	f, busy := newFixture(t), make(chan struct{})
	f.addExecutor(func(ctx context.Context, task job.Task) (job.Stage, error) {
		if task.Step == job.Run {
			close(busy)
			<-ctx.Done()
		}
		return job.Stage{}, ctx.Err()
	})
	f.submit(script{1}.stage(0))
	<-busy
	stop, cancel := context.WithCancel(t.Context())
	cancel()
	if r := f.follow(stop, f.submit(script{1}.stage(0))); !r.Cancelled {
		t.Errorf("the job ended with %v", r.Error)
	}
}

func TestCancellingDoesNotWaitForEverOnAnExecutorThatIsStuck(t *testing.T) {
	t.Parallel()
	config := configFor(testenv.Temporal(t))
	config.HeartbeatTimeout = time.Second
	f := open(t, config)
	must.Succeed(f.announce(t.Context(), f.key, (&member{Cluster: f.Cluster, self: Executor{Name: "stuck"}}).card(2*patience)))
	stop, cancel := context.WithCancel(t.Context())
	cancel()
	r := f.follow(stop, f.submit(script{1}.stage(0)))
	if status := must.Value(f.look(t.Context(), r.workflowID())).status; !r.Cancelled || status != enums.WORKFLOW_EXECUTION_STATUS_TERMINATED {
		t.Errorf("the job ended with %v, and its workflow is %s", r.Error, status)
	}
}

func TestAJobThatIsCancelledWhileAStageClosesIsCancelledInTemporal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	stop, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.addExecutor(func(ctx context.Context, task job.Task) (job.Stage, error) {
		if task.Step == job.Close {
			cancel()
			<-ctx.Done()
		}
		return job.Stage{}, ctx.Err()
	})
	r := f.submit(script{1}.stage(0))
	f.follow(stop, r)
	wantError(t, f.follow(t.Context(), r).Error, errs.QueryCanceled, "job 1 was cancelled")
}
