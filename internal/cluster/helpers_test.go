package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// patience only keeps a broken test from hanging.
const patience = 5 * time.Minute

// These are as long as a real job's.
var (
	target = job.Target{Name: manifest.Name{Schema: "public", Name: "trips"}, Version: 2, ID: "r4mwt5zhd2qkx7ne", Commit: "c3vyb6jgs7plu2fa"}
	plan   = store.Ref{Key: "data/r4mwt5zhd2qkx7ne/c3vyb6jgs7plu2fa/scratch/plan-2-k5dqw3xa.json", Size: 81_234_567, Checksum: 4_012_345_678}

	patientWorker = worker.Options{DeadlockDetectionTimeout: patience}
)

// fixture is a cluster on a real Temporal, with a store of its own and executors that are functions.
type fixture struct {
	*Cluster
	t         *testing.T
	executors int
}

func newFixture(t *testing.T) *fixture { return open(t, configFor(testenv.Temporal(t))) }

func configFor(temporal *services.Temporal) Config {
	return Config{Address: temporal.Address, Namespace: temporal.Namespace, HeartbeatTimeout: 10 * time.Second}
}

func open(t *testing.T, config Config) *fixture {
	c := must.Value(Open(t.Context(), config, must.Value(store.Open(t.Context(), t.TempDir())), slog.New(slog.DiscardHandler)))
	t.Cleanup(c.Close)
	return &fixture{Cluster: c, t: t}
}

// addExecutor returns the function that makes it leave.
func (f *fixture) addExecutor(run func(context.Context, job.Task) (job.Stage, error)) (leave func()) {
	return f.addExecutorWith(0, run)
}

func (f *fixture) addExecutorWith(gpus int, run func(context.Context, job.Task) (job.Stage, error)) (leave func()) {
	f.executors++
	self := Executor{Name: fmt.Sprint("e", f.executors), Threads: 1, GPUs: gpus}
	ctx, cancel := context.WithCancel(context.Background())
	var working sync.WaitGroup
	working.Go(func() {
		err := f.Work(ctx, self, func(ctx context.Context, encoded []byte, _ func(float64)) ([]byte, error) {
			var task job.Task
			must.Succeed(json.Unmarshal(encoded, &task))
			next, err := run(ctx, task)
			return must.Value(json.Marshal(next)), err
		})
		if err != nil && ctx.Err() == nil {
			f.t.Error(err)
		}
	})
	leave = func() { cancel(); working.Wait() }
	f.t.Cleanup(leave)
	return leave
}

func (f *fixture) submit(first job.Stage) Record { return f.submitWith(first, "") }

func (f *fixture) submitWith(first job.Stage, localFile string) Record {
	first.Target.Commit = strings.ToLower(rand.Text()[:16])
	r := Record{ID: int64(len(must.Value(f.Ledger(f.t.Context()))) + 1), Statement: "STRUCTURE DATASET trips PARTITION BY secret_key", First: first}
	must.Succeed(f.Enter(f.t.Context(), &r))
	must.Succeed(f.Submit(f.t.Context(), r, localFile))
	return r
}

func (f *fixture) follow(stop context.Context, r Record) Record {
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	if r = f.Follow(ctx, stop, r, Watcher{Notice: func(string) {}, Progress: func(job.Progress) {}}); !r.Ended() {
		f.t.Fatalf("the job is stuck at %+v", r.Progress)
	}
	return r
}

func wantError(t *testing.T, err error, code string, phrases ...string) {
	t.Helper()
	if known, ok := err.(*errs.Error); err == nil || ok && known == nil { //nolint:errorlint // It looks for a nil pointer.
		t.Fatalf("got no error, want %s", code)
	}
	for _, phrase := range phrases {
		if !errs.Has(err, code) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %s %q, want %s with %q", errs.From(err).Code, err, code, phrase)
		}
	}
}

// script is a job whose stages have so many tasks, which do nothing.
type script []int

func (s script) stage(number int) job.Stage {
	stage := job.Stage{Target: target, Number: number, Phase: "work", Done: number == len(s), Plan: plan}
	for i, tasks := range s {
		stage.Before.TasksTotal += tasks + 1
		if i < number {
			stage.Before.TasksDone += tasks + 1
		} else if i == number {
			stage.Tasks, stage.Share = tasks, 1/float64(len(s))
		}
	}
	stage.Before.Fraction = float64(number) / float64(len(s))
	return stage
}

// tally counts how often each task of a script has run.
type tally struct {
	script
	mu   sync.Mutex
	runs map[[2]int]int
}

func (c *tally) take(t *testing.T, task job.Task) job.Stage {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.runs == nil {
		c.runs = map[[2]int]int{}
	}
	switch task.Step {
	case job.Run:
		c.runs[[2]int{task.Stage.Number, task.Number}]++
	case job.Close:
		for number := range task.Stage.Tasks {
			if runs := c.runs[[2]int{task.Stage.Number, number}]; runs != 1 {
				t.Errorf("task %d of stage %d had run %d times when that closed", number, task.Stage.Number, runs)
				break
			}
		}
		return c.stage(task.Stage.Number + 1)
	}
	return job.Stage{}
}

func register(env *testsuite.TestWorkflowEnvironment, step func(context.Context, assignment) (answer, error)) {
	registerWorkflows(env)
	env.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: stepActivity})
}

func newEnvironment() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	env.SetTestTimeout(patience)
	env.SetWorkerOptions(patientWorker)
	return env
}
