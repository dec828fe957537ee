package cluster

import (
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestFailuresAreRetriedByTheirKindAndKeptFromTemporal(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]int32{errs.DataCorrupted: 1, errs.InvalidText: 1, errs.OutOfMemory: attemptsElsewhere} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			f, cause := newFixture(t), errs.New(code, "could not read 'secret row'").WithHint("Mend it.").WithDetail("It is secret.")
			var attempts, abandons atomic.Int32
			f.addExecutor(func(ctx context.Context, task job.Task) (job.Stage, error) {
				if task.Step == job.Abandon {
					abandons.Add(1)
					return job.Stage{}, nil
				}
				attempts.Store(activity.GetInfo(ctx).Attempt)
				return job.Stage{}, cause
			})
			r := f.follow(t.Context(), f.submit(script{1}.stage(0)))
			if r.Error == nil || *r.Error != *cause || r.Cancelled || attempts.Load() != want || abandons.Load() != 1 {
				t.Errorf("the job ended with %#v after %d attempts and %d abandons", r.Error, attempts.Load(), abandons.Load())
			}
			for history := f.client.GetWorkflowHistory(t.Context(), r.workflowID(), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
				if event := must.Value(history.Next()); strings.Contains(string(must.Value(proto.Marshal(event))), "secret") {
					t.Errorf("Temporal holds a row or the statement: %v", event)
				}
			}
			if got := f.forgotten(t.Context(), r.ID); *got != *cause {
				t.Errorf("without Temporal, the error is %#v", got)
			}
		})
	}
}

// The test environment skips the pauses between attempts.
func TestAnOutageIsRetriedButNotForEver(t *testing.T) {
	for outage, wantFailure := range map[int]bool{mostAttempts - 1: false, mostAttempts: true} {
		env, attempts := newEnvironment(), 0
		m := &member{Cluster: open(t, Config{Address: services.ClosedAddress}).Cluster}
		register(env, func(ctx context.Context, a assignment) (answer, error) {
			if a.Task.Step != job.Run {
				return answer{Stage: job.Stage{Done: a.Task.Step == job.Close}}, nil
			}
			if attempts++; attempts > outage {
				return answer{}, nil
			}
			return answer{}, m.fail(ctx, a, errs.New(errs.IOError, "S3 is out"), int(activity.GetInfo(ctx).Attempt), m.logger)
		})
		env.ExecuteWorkflow(jobWorkflow, order{terms: terms{Job: 1, HeartbeatTimeout: time.Hour}, Shape: defaultShape, Stage: script{1}.stage(0)})
		if err := env.GetWorkflowError(); (err != nil) != wantFailure || attempts != mostAttempts {
			t.Errorf("an outage of %d attempts gave %v after %d", outage, err, attempts)
		} else if wantFailure {
			wantError(t, m.loadFailure(t.Context(), err), errs.IOError, "S3 is out")
		}
	}
}

func TestATaskThatLosesEveryExecutorFailsItsJob(t *testing.T) {
	lost := verdict(temporal.NewHeartbeatTimeoutError(), job.Stage{Phase: "gather"})
	wantError(t, (&Cluster{}).loadFailure(t.Context(), lost), errs.InsufficientResources, "phase gather", "stopped answering")
}

func TestOneFailureStopsEveryLaneBeforeTheFilesGo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.shape.Tasks, f.shape.Window = 10, 10
	var started, running, abandons atomic.Int32
	for range 3 {
		f.addExecutor(func(ctx context.Context, task job.Task) (job.Stage, error) {
			if task.Step == job.Abandon {
				if abandons.Add(1); running.Load() != 0 {
					t.Errorf("%d tasks still run", running.Load())
				}
				return job.Stage{}, nil
			}
			running.Add(1)
			defer running.Add(-1)
			if started.Add(1) == 3 {
				return job.Stage{}, errs.New(errs.DataCorrupted, "b.parquet is damaged")
			}
			<-ctx.Done()
			return job.Stage{}, ctx.Err()
		})
	}
	r := f.follow(t.Context(), f.submit(script{30}.stage(0)))
	wantError(t, r.Error, errs.DataCorrupted, "b.parquet")
	if abandons.Load() != 1 || r.Progress.TasksDone != 0 {
		t.Errorf("there were %d abandons, and the progress is %+v", abandons.Load(), r.Progress)
	}
}

func TestAnExecutorWithAFullDiskLeavesTheJobToOthers(t *testing.T) {
	t.Parallel()
	f, work := newFixture(t), &tally{script: script{20}}
	var failures atomic.Int32
	f.addExecutor(func(context.Context, job.Task) (job.Stage, error) {
		failures.Add(1)
		return job.Stage{}, errs.New(errs.DiskFull, "no space left on device")
	})
	var notices []string
	r := f.Follow(t.Context(), t.Context(), f.submit(work.stage(0)), Watcher{Progress: func(job.Progress) {}, Notice: func(notice string) {
		if notices = append(notices, notice); f.executors == 1 {
			f.addExecutor(func(_ context.Context, task job.Task) (job.Stage, error) { return work.take(t, task), nil })
		}
	}})
	if r.Error != nil || failures.Load() >= 20 || notices[0] != "a task failed on executor e1 with SQLSTATE 53100; the task will be tried again" {
		t.Errorf("the job ended with %v after %d failures and %q", r.Error, failures.Load(), notices)
	}
}

func TestASourceThatTheExecutorCannotSee(t *testing.T) {
	t.Parallel()
	f, path := newFixture(t), filepath.Join(t.TempDir(), "a.parquet")
	f.addExecutor(func(context.Context, job.Task) (job.Stage, error) {
		return job.Stage{}, errs.New(errs.IOError, "no files match")
	})
	wantError(t, f.follow(t.Context(), f.submitWith(script{1}.stage(0), path)).Error, errs.UndefinedFile, "executor e1 cannot see the source", path)
}
