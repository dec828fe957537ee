package cluster

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestExecutorsThatLeaveUseUpNoAttempts(t *testing.T) {
	t.Parallel()
	f, work := newFixture(t), &tally{script: script{1}}
	r := f.submit(work.stage(0))
	for range 2 {
		taken := make(chan int32, 1)
		leave := f.addExecutor(func(ctx context.Context, _ job.Task) (job.Stage, error) {
			taken <- activity.GetInfo(ctx).Attempt
			<-ctx.Done()
			return job.Stage{}, ctx.Err()
		})
		if attempt := <-taken; attempt != 1 {
			t.Errorf("this is attempt %d", attempt)
		}
		leave()
	}
	if left := must.Value(f.Executors(t.Context())); len(left) != 0 {
		t.Errorf("%v are still listed", left)
	}

	var notices []string
	r = f.Follow(t.Context(), t.Context(), r, Watcher{Notice: func(n string) { notices = append(notices, n) }, Progress: func(p job.Progress) {
		if p.Phase == awaitingExecutors && f.executors == 2 {
			f.addExecutor(func(_ context.Context, task job.Task) (job.Stage, error) {
				next := work.take(t, task)
				next.Notices = []string{"all is well"}
				return next, nil
			})
		}
	}})
	if r.Error != nil || !slices.Equal(notices, []string{"no executor is running; job 1 goes on when one starts", "all is well"}) {
		t.Errorf("the job ended with %v and %q", r.Error, notices)
	}
}

func TestAnExecutorTakesOnlyWhatItCanRunNow(t *testing.T) {
	t.Parallel()
	const tasks = 8
	f, work := newFixture(t), &tally{script: script{tasks}}
	busy, done := make(chan struct{}), make(chan struct{}, tasks)
	f.addExecutor(func(_ context.Context, task job.Task) (job.Stage, error) {
		if task.Step == job.Run {
			close(busy)
			for range tasks - 1 {
				<-done
			}
		}
		return work.take(t, task), nil
	})
	r := f.submit(work.stage(0))
	<-busy
	f.addExecutor(func(_ context.Context, task job.Task) (job.Stage, error) {
		defer func() { done <- struct{}{} }()
		return work.take(t, task), nil
	})
	if r = f.follow(t.Context(), r); r.Error != nil {
		t.Error(r.Error)
	}
}

func TestTheLackOfAnExecutorIsExplained(t *testing.T) {
	t.Parallel()
	config := configFor(testenv.OwnTemporal(t, false))
	config.HeartbeatTimeout = time.Second
	f, other := open(t, config), open(t, config)
	fleet := func() error {
		_, err := f.Fleet(t.Context())
		return err
	}
	dead := (&member{Cluster: f.Cluster, self: Executor{Name: "dead"}}).card(time.Nanosecond)
	must.Succeed(f.announce(t.Context(), "dead", dead))
	wantError(t, fleet(), errs.WrongState, "no executor is running")

	stray := (&member{Cluster: other.Cluster, self: Executor{Name: "stray"}}).card(patience)
	must.Succeed(f.announce(t.Context(), "stray", stray))
	wantError(t, fleet(), errs.WrongState, "executor stray has another store", stray.Store, dead.Store)

	newer := (&member{Cluster: f.Cluster, self: Executor{Name: "newer"}}).card(patience)
	newer.Protocol++
	must.Succeed(f.announce(t.Context(), "newer", newer))
	wantError(t, fleet(), errs.WrongState, "executor newer is of an incompatible version")

	good := (&member{Cluster: f.Cluster, self: Executor{Name: "good", Threads: 3, MemoryBytes: 1 << 40}}).card(patience)
	must.Succeed(f.announce(t.Context(), "good", good))
	if got := must.Value(f.Fleet(t.Context())); len(got) != 1 || got[0] != good.Executor {
		t.Errorf("the fleet is %+v, want %+v", got, good.Executor)
	}
}

// onLog is a log that only tells of each write.
type onLog func(line string)

func (f onLog) Write(line []byte) (int, error) {
	f(string(line))
	return len(line), nil
}

func TestAnExecutorThatSaysItTakesTasksOutlastsTemporal(t *testing.T) {
	t.Parallel()
	server := testenv.OwnTemporal(t, true)
	f, work, killed := open(t, configFor(server)), &tally{script: script{1}}, make(chan struct{})
	kill := sync.OnceFunc(func() { server.Kill(); close(killed) })
	f.logger = slog.New(slog.NewTextHandler(onLog(func(line string) {
		if strings.Contains(line, "taking tasks") {
			kill()
		}
	}), nil))
	f.addExecutor(func(_ context.Context, task job.Task) (job.Stage, error) { return work.take(t, task), nil })
	<-killed
	must.Succeed(server.Restart(t.Context()))
	if r := f.follow(t.Context(), f.submit(work.stage(0))); r.Error != nil {
		t.Error(r.Error)
	}
}
