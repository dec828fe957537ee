package datasets

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/metrics"
	"github.com/weftdb/weft/internal/procpool"
)

func (s *Service) startExecutor() (err error) {
	if s.spillDir, err = filepath.Abs(filepath.Join(s.config.TempDir, "executors")); err != nil {
		return err
	}
	if err := cmp.Or(os.RemoveAll(s.spillDir), os.MkdirAll(s.spillDir, 0o777)); err != nil {
		return err
	}
	setup := executor.Setup{Store: s.config.Store.Locate(""), TempDir: s.spillDir, Limits: s.limits(), Addons: s.config.Addons}
	s.pool, err = procpool.Start(procpool.Config{
		Threads: s.config.Threads, MemoryBytes: s.config.MemoryBytes, Setup: setup.Encode(), Lock: s.config.ExecutorLock, Logger: s.config.Logger,
	})
	return err
}

func (s *Service) limits() executor.Limits {
	return executor.Limits{Threads: s.config.Threads, MemoryBytes: s.config.MemoryBytes, GatherBytes: s.config.GatherBytes}
}

// startLocally runs a job on the server's own executor. The job holds the claim until it ends.
func (s *Service) startLocally(c *claim, draft *manifest.Manifest, caller Caller, wait bool) (id int64, err error) {
	j := &tracked{row: newRow(c.name, caller, draft), cancel: c.cancel, ended: c.released}
	s.jobs.add(j)
	c.passTo(j.row.ID)
	s.logStart(j.row.ID, c.name)
	switch {
	case draft == nil:
		s.finish(j, c, nil)
	case wait:
		err = s.run(j, c, draft, caller)
	default:
		c.detach()
		go s.run(j, c, draft, Caller{}) //nolint:errcheck // The job's row has the error.
	}
	return c.jobID, err
}

// run carries a job through to its end.
func (s *Service) run(j *tracked, c *claim, draft *manifest.Manifest, caller Caller) error {
	count := metrics.Job(j.row.StartedAt)
	err := recovering(func() error {
		defer s.beBusy()()
		return s.build(c.ctx, j, draft, caller)
	})
	// The store has the last word, since a job can be cancelled just after its commit.
	refreshErr := s.catalog.Refresh(context.WithoutCancel(c.ctx), draft.Name)
	latest, _ := s.catalog.Get(draft.Name)
	var unseen error
	switch {
	case latest != nil && latest.Commit == draft.Commit:
		err = nil
	case err == nil:
		unseen = committedUnseen(j.row.ID, refreshErr)
	case c.ctx.Err() != nil:
		err = context.Cause(c.ctx)
	default:
		err = s.blame(c.ctx, draft, err)
	}
	count(err)
	s.finish(j, c, err)
	return cmp.Or(err, unseen)
}

func (s *Service) build(ctx context.Context, j *tracked, draft *manifest.Manifest, caller Caller) error {
	stage, err := executor.Start(ctx, s.config.Store, draft, s.fleet(ctx))
	if err != nil {
		return s.discard(ctx, draft, err)
	}
	return executor.Local{
		Store: s.config.Store, Run: s.runTask, Notice: caller.notify,
		Report: func(p job.Progress) { s.report(j, caller, p) },
	}.Drive(ctx, stage)
}

func (s *Service) runTask(ctx context.Context, task job.Task, progress func(float64)) (answer job.Stage, err error) {
	count := metrics.Task(task.Stage.Phase)
	defer func() { count(err) }()
	encoded, err := json.Marshal(task)
	if err == nil {
		encoded, err = s.pool.Run(ctx, encoded, progress)
	}
	if err == nil {
		err = json.Unmarshal(encoded, &answer)
	}
	return answer, err
}

// finish releases the claim under the registry's lock, so whoever sees that a job has ended finds
// its dataset free.
func (s *Service) finish(j *tracked, c *claim, err error) {
	var failure *errs.Error
	if err != nil {
		failure = errs.From(err)
	}
	s.jobs.change(func() {
		j.row.end(time.Now(), failure, c.ctx.Err() != nil)
		s.logEnd(j.row)
		s.claims.release(c)
	})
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
