package cluster

import (
	"context"
	"fmt"
	"strings"
	"testing"

	failurepb "go.temporal.io/api/failure/v1"
	"go.temporal.io/sdk/activity"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
)

func TestARetryIsBlamedOnTheExecutorBeforeIt(t *testing.T) {
	var log strings.Builder
	var notices []string
	f := &follower{Cluster: &Cluster{logger: logTo(&log)}, record: Record{ID: 3}, setbacks: map[string]bool{}}
	f.Notice = func(notice string) { notices = append(notices, notice) }
	task := job.Task{Stage: job.Stage{Phase: "gather"}, Step: job.Run, Number: 7}
	silence := &failurepb.Failure{FailureInfo: &failurepb.Failure_TimeoutFailureInfo{TimeoutFailureInfo: &failurepb.TimeoutFailureInfo{}}}
	for _, look := range []struct {
		attempt
		blamed string
	}{
		{attempt{task, 1, true, "a", nil}, ""},
		{attempt{task, 2, true, "b", silence}, "a"},
		{attempt{task, 2, true, "b", silence}, ""},
		{attempt{task, 3, false, "b", silence}, "b"},
		{attempt{task, 3, true, "a", silence}, ""},
		{attempt{task, 5, true, "c", silence}, unknownExecutor},
		{attempt{task, 7, false, "a", silence}, "a"},
	} {
		log.Reset()
		f.reportRetries([]attempt{look.attempt})
		var want string
		if look.blamed != "" {
			want = fmt.Sprintf(`level=WARN msg="task will be retried" job=3 phase=gather step=run task=7 attempt=%d executor=%s cause="executor %[2]s stopped answering"`+"\n",
				look.number-1, look.blamed)
		}
		if log.String() != want {
			t.Errorf("got %q, want %q", log.String(), want)
		}
	}
	if len(notices) != 3 || notices[0] != "executor a stopped answering; the task will be tried again" {
		t.Errorf("the notices are %q", notices)
	}
}

func TestARetryInALaneHasItsTasksNumber(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	f, work, seen := newFixture(t), &tally{script: script{7}}, make(chan struct{})
	f.shape.Tasks, f.shape.Lanes, f.shape.Window = 2, 2, 8
	f.addExecutor(func(ctx context.Context, task job.Task) (job.Stage, error) {
		if task.Step == job.Run && task.Number == 5 {
			if activity.GetInfo(ctx).Attempt == 1 {
				return job.Stage{}, errs.New(errs.DiskFull, "no space left on device")
			}
			<-seen
		}
		return work.take(t, task), nil
	})
	server := *f.Cluster
	server.logger = logTo(&log)
	r := server.Follow(t.Context(), t.Context(), f.submit(work.stage(0)), Watcher{Progress: func(job.Progress) {}, Notice: func(notice string) {
		if strings.Contains(notice, "53100") {
			close(seen)
		}
	}})
	if r.Error != nil || !strings.Contains(log.String(), `"task will be retried" job=1 phase=work step=run task=5 attempt=1 `) {
		t.Errorf("the job ended with %v and the log\n%s", r.Error, log.String())
	}
}
