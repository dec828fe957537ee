package datasets

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

// maxJobs bounds the jobs that are remembered. Running ones are never forgotten.
const maxJobs = 1000

// The states of a job.
const (
	Running   = "running"
	Succeeded = "succeeded"
	Failed    = "failed"
	Cancelled = "cancelled"
)

// Job is a row of weft_jobs.
type Job struct {
	// ID counts from 1 each time the server starts.
	ID        int64
	Dataset   manifest.Name
	Statement string
	Owner     uint32
	// Location is that of the source, unless the job had nothing to do.
	Location              string
	State, Phase          string
	TasksDone, TasksTotal int
	// FinishedAt is zero while the job runs.
	StartedAt, FinishedAt time.Time
	// Error is empty unless the job failed or was cancelled.
	Error string
}

// jobs is the registry behind weft_jobs.
type jobs struct {
	mu     sync.Mutex
	lastID int64
	all    []*job
}

// job's row is guarded by the registry's lock.
type job struct {
	row   Job
	claim *claim
}

// Jobs lists the running jobs and the latest finished ones, oldest first.
func (s *Service) Jobs() []Job {
	s.jobs.mu.Lock()
	defer s.jobs.mu.Unlock()
	rows := make([]Job, len(s.jobs.all))
	for i, j := range s.jobs.all {
		rows[i] = j.row
	}
	return rows
}

// CancelJob returns once the job has stopped and its files are gone. It is an error if the job had
// already ended, or committed before it could be stopped.
func (s *Service) CancelJob(ctx context.Context, id string) error {
	j := s.jobs.find(id)
	if j == nil {
		return errs.New(errs.UndefinedObject, "job %q does not exist", id).WithHint("weft_jobs lists the jobs.")
	}
	state := s.jobs.state(j)
	if state == Running {
		j.claim.cancel(errs.New(errs.QueryCanceled, "job %d was cancelled by CANCEL JOB", j.claim.jobID))
		select {
		case <-j.claim.released:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if state = s.jobs.state(j); state == Cancelled {
			return nil
		}
	}
	return errs.New(errs.WrongState, "job %d has already ended: its state is %s", j.claim.jobID, state)
}

func (js *jobs) start(c *claim, caller Caller, draft *manifest.Manifest) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	if len(js.all) >= maxJobs {
		if i := slices.IndexFunc(js.all, func(j *job) bool { return j.row.State != Running }); i >= 0 {
			js.all = slices.Delete(js.all, i, i+1)
		}
	}
	js.lastID++
	c.jobID = js.lastID
	close(c.jobStarted)
	j := &job{claim: c, row: Job{
		ID: c.jobID, Dataset: c.name, Statement: caller.Statement, Owner: caller.Owner, State: Running, Phase: "starting", StartedAt: time.Now(),
	}}
	if draft != nil {
		j.row.Location = draft.Source.Location
	}
	js.all = append(js.all, j)
	return j
}

func (js *jobs) find(id string) *job {
	number, err := strconv.ParseInt(id, 10, 64)
	js.mu.Lock()
	defer js.mu.Unlock()
	if i := slices.IndexFunc(js.all, func(j *job) bool { return j.row.ID == number }); err == nil && i >= 0 {
		return js.all[i]
	}
	return nil
}

func (js *jobs) state(j *job) string {
	js.mu.Lock()
	defer js.mu.Unlock()
	return j.row.State
}

func (js *jobs) advance(j *job, phase string, tasksDone, tasksTotal int) {
	js.mu.Lock()
	defer js.mu.Unlock()
	j.row.Phase, j.row.TasksDone, j.row.TasksTotal = phase, tasksDone, tasksTotal
}

// finish releases the claim under the registry's lock, so whoever sees that a job has ended finds
// its dataset free.
func (s *Service) finish(j *job, err error) {
	s.jobs.mu.Lock()
	defer s.jobs.mu.Unlock()
	j.row.FinishedAt = time.Now()
	switch {
	case err == nil:
		j.row.State, j.row.Phase = Succeeded, "done"
	case j.claim.ctx.Err() != nil:
		j.row.State, j.row.Error = Cancelled, errs.From(err).Message
	default:
		j.row.State, j.row.Error = Failed, errs.From(err).Message
	}
	s.config.Logger.Info(fmt.Sprintf("job %d %s", j.row.ID, j.row.State),
		"dataset", j.row.Dataset.String(), "took", j.row.FinishedAt.Sub(j.row.StartedAt).Round(time.Millisecond), "error", j.row.Error)
	s.claims.release(j.claim)
}

// beBusy counts a job that uses the executors, until the function that it returns is called.
func (s *Service) beBusy() (done func()) {
	s.busyMu.Lock()
	defer s.busyMu.Unlock()
	if s.busyJobs++; s.busyJobs == 1 && s.config.OnBusy != nil {
		s.config.OnBusy(true)
	}
	return func() {
		s.busyMu.Lock()
		defer s.busyMu.Unlock()
		if s.busyJobs--; s.busyJobs > 0 {
			return
		}
		s.removeSpills()
		if s.config.OnBusy != nil {
			s.config.OnBusy(false)
		}
	}
}

// removeSpills deletes what killed executors left. The folders stay, since a live one may use its own again.
func (s *Service) removeSpills() {
	err := filepath.WalkDir(s.spillDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.Remove(path)
	})
	if err != nil {
		s.config.Logger.Warn("could not remove temporary files", "error", err)
	}
}
