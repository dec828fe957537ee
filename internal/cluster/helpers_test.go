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

	"go.temporal.io/sdk/worker"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
)

// patience only keeps a broken test from hanging.
const patience = 5 * time.Minute

// These are as long as a real job's.
var (
	target = job.Target{Name: manifest.Name{Schema: "public", Name: "trips"}, Version: 2, ID: "r4mwt5zhd2qkx7ne", Commit: "c3vyb6jgs7plu2fa"}
	plan   = store.Ref{Key: "data/r4mwt5zhd2qkx7ne/c3vyb6jgs7plu2fa/scratch/plan-2-k5dqw3xa.json", Size: 81_234_567, Checksum: 4_012_345_678}

	patientWorker = worker.Options{DeadlockDetectionTimeout: patience}
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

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
	c := must(Open(t.Context(), config, must(store.Open(t.Context(), t.TempDir())), slog.New(slog.DiscardHandler)))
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
			check(json.Unmarshal(encoded, &task))
			next, err := run(ctx, task)
			return must(json.Marshal(next)), err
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
	r := Record{ID: int64(len(must(f.Ledger(f.t.Context()))) + 1), Statement: "STRUCTURE DATASET trips PARTITION BY secret_key", First: first}
	check(f.Enter(f.t.Context(), &r))
	check(f.Submit(f.t.Context(), r, localFile))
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
