package cluster

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
)

func TestProgressCountsTheTasksOfEveryLane(t *testing.T) {
	t.Parallel()
	const tasks = 30
	f, work, seen := newFixture(t), &tally{script: script{tasks}}, make(chan struct{})
	f.shape.Tasks, f.shape.Window = 10, 10
	for range 2 {
		f.addExecutor(func(_ context.Context, task job.Task) (job.Stage, error) {
			if task.Step == job.Run && task.Number == 4 {
				<-seen
			}
			return work.take(t, task), nil
		})
	}
	see := sync.OnceFunc(func() { close(seen) })
	r := f.Follow(t.Context(), t.Context(), f.submit(work.stage(0)), Watcher{Notice: func(string) {}, Progress: func(p job.Progress) {
		if p.TasksDone == tasks-1 {
			see()
		}
	}})
	if want := (job.Progress{Phase: "work", TasksDone: tasks + 1, TasksTotal: tasks + 1, Fraction: 1}); r.Error != nil || r.Progress != want {
		t.Errorf("the job ended with %v and %+v", r.Error, r.Progress)
	}
}

func TestAJobThatTemporalDoesNotKnow(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	r := Record{ID: 7, First: script{1}.stage(0), StartedAt: time.Now().Add(-time.Hour)}
	r.Temporal = f.config.place()
	wantError(t, f.follow(t.Context(), r).Error, errs.SystemError, "no record of job 7")

	r.Temporal = "another at " + f.config.Address
	ctx, quit := context.WithCancel(t.Context())
	defer quit()
	var notice string
	r = f.Follow(ctx, t.Context(), r, Watcher{Progress: func(job.Progress) {}, Notice: func(n string) { notice = n; quit() }})
	if r.Ended() || !strings.Contains(notice, "job 7 runs in namespace another") {
		t.Errorf("a job of another namespace ended with %v after %q", r.Error, notice)
	}
}
