package datasets

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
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
	// ID counts from 1 in the store under Temporal, and otherwise each time the server starts.
	ID        int64
	Dataset   manifest.Name
	Statement string
	// Owner is 0 if the job is another server's.
	Owner uint32
	// Location is that of the source, unless the job had nothing to do.
	Location              string
	State, Phase          string
	TasksDone, TasksTotal int
	// FinishedAt is zero while the job runs.
	StartedAt, FinishedAt time.Time
	// Error is empty unless the job failed or was cancelled.
	Error string
}

func (j *Job) advance(p job.Progress) {
	j.Phase, j.TasksDone, j.TasksTotal = p.Phase, p.TasksDone, p.TasksTotal
}

func (j *Job) end(at time.Time, failure *errs.Error, cancelled bool) {
	switch j.FinishedAt = at; {
	case failure == nil:
		j.State, j.Phase = Succeeded, "done"
	case cancelled:
		j.State, j.Error = Cancelled, failure.Message
	default:
		j.State, j.Error = Failed, failure.Message
	}
}

// jobs is the registry behind weft_jobs.
type jobs struct {
	mu sync.Mutex
	// all is ordered by id.
	all []*tracked
}

// tracked is a job in the registry, whose lock guards its row.
type tracked struct {
	row Job
	// cancel asks a running job to stop, and ended is closed once its row is final.
	cancel context.CancelCauseFunc
	ended  <-chan struct{}
	// watch is set for a job under Temporal, until its end is in the ledger.
	watch *watch
	// doubt is set, before ended is closed, if the job has stopped and the store has not confirmed that it will not commit.
	doubt error
}

// Jobs lists the running jobs and the latest finished ones, oldest first. It does no I/O: see RefreshJobs.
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
	if err := s.RefreshJobs(ctx); err != nil {
		return err
	}
	number, err := strconv.ParseInt(id, 10, 64)
	j := s.jobs.find(number)
	if j == nil || err != nil {
		return errs.New(errs.UndefinedObject, "job %q does not exist", id).WithHint("weft_jobs lists the jobs.")
	}
	state := s.jobs.state(j)
	if state == Running {
		j.cancel(errs.New(errs.QueryCanceled, "job %d was cancelled by CANCEL JOB", number))
		if err := await(ctx, j.ended); err != nil {
			return err
		}
		if state = s.jobs.state(j); state == Cancelled {
			return j.doubt
		}
	}
	if state == Running {
		return errs.ErrShuttingDown
	}
	return errs.New(errs.WrongState, "job %d has already ended: its state is %s", number, state)
}

func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// add puts a job in the place of any other with its id. One that has no id gets the next.
func (js *jobs) add(j *tracked) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if j.row.ID == 0 {
		if j.row.ID = 1; len(js.all) > 0 {
			j.row.ID += js.all[len(js.all)-1].row.ID
		}
	}
	if i, known := js.place(j.row.ID); known {
		js.all[i] = j
	} else {
		js.all = slices.Insert(js.all, i, j)
	}
	if len(js.all) > maxJobs {
		if i := slices.IndexFunc(js.all, func(j *tracked) bool { return j.row.State != Running }); i >= 0 {
			js.all = slices.Delete(js.all, i, i+1)
		}
	}
}

func (js *jobs) place(id int64) (int, bool) {
	return slices.BinarySearchFunc(js.all, id, func(j *tracked, id int64) int { return cmp.Compare(j.row.ID, id) })
}

func (js *jobs) find(id int64) *tracked {
	js.mu.Lock()
	defer js.mu.Unlock()
	if i, known := js.place(id); known {
		return js.all[i]
	}
	return nil
}

func (js *jobs) state(j *tracked) string {
	js.mu.Lock()
	defer js.mu.Unlock()
	return j.row.State
}

// change runs apply under the lock.
func (js *jobs) change(apply func()) {
	js.mu.Lock()
	defer js.mu.Unlock()
	apply()
}

func (s *Service) logStart(id int64, name manifest.Name) {
	s.config.Logger.Info("job started", "job", id, "dataset", name.String())
}

func (s *Service) logEnd(row Job) {
	logger := s.config.Logger.With("job", row.ID, "state", row.State, "dataset", row.Dataset.String(), "took", row.FinishedAt.Sub(row.StartedAt).Round(time.Millisecond))
	if row.Error != "" {
		logger = logger.With("error", row.Error)
	}
	logger.Info("job ended")
}

// committedUnseen keeps a failure to read a job's new version from passing for the job's own.
func committedUnseen(id int64, err error) error {
	if err == nil {
		return nil
	}
	return errs.New(errs.From(err).Code, "job %d has committed, but this server could not read the new version: %w", id, err).
		WithHint("Do not run the statement again. The version shows once the store can be read.")
}

// newRow is the row of a job that is starting, but for its id.
func newRow(name manifest.Name, caller Caller, draft *manifest.Manifest) Job {
	row := Job{Dataset: name, Statement: caller.Statement, Owner: caller.Owner, State: Running, Phase: "starting", StartedAt: time.Now()}
	if draft != nil {
		row.Location = draft.Source.Location
	}
	return row
}
