package datasets

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/metrics"
	"github.com/weftdb/weft/planner"
)

// startRemotely hands a job to Temporal. From then on it is the ledger, and not the claim, that keeps others off the dataset.
func (s *Service) startRemotely(c *claim, draft *manifest.Manifest, caller Caller, wait bool) (int64, error) {
	release := sync.OnceFunc(func() { s.claims.release(c) })
	defer release()
	row := newRow(c.name, caller, draft)
	r := cluster.Record{Dataset: row.Dataset, Statement: row.Statement, Server: s.remote.server, Owner: row.Owner, Location: row.Location}
	var w *watch
	var err error
	if draft != nil {
		r.First, err = s.firstStage(c.ctx, draft)
	}
	if err == nil {
		w, err = s.enter(c.ctx, r)
	}
	if err != nil && draft != nil {
		err = s.discard(c.ctx, draft, err)
	}
	if err != nil {
		return 0, c.explain(err)
	}
	count := metrics.Job(w.record.StartedAt)
	s.logStart(w.record.ID, c.name)
	r, w.draft, w.onEnd = w.record, draft, func(err error) { count(err); release() }
	c.passTo(r.ID)

	if draft != nil {
		// A request that is cut off may still take effect.
		err = s.remote.Submit(w.ctx, r, localFile(draft))
	}
	switch {
	case draft == nil || err != nil:
		if r.FinishedAt = time.Now().UTC(); err != nil {
			r.Error = errs.From(err)
		}
		err = s.settle(w, r)
	case wait:
		defer context.AfterFunc(c.ctx, func() { w.job.cancel(context.Cause(c.ctx)) })()
		err = s.follow(w, caller)
	default:
		s.remote.followers.Go(func() { _ = s.follow(w, Caller{}) })
	}
	return r.ID, err
}

// checkExecutors is for a statement with a query, since the lack of an executor must not wait for that to run.
func (s *Service) checkExecutors(ctx context.Context, hasQuery bool) (err error) {
	if s.remote != nil && hasQuery {
		_, err = s.remote.Fleet(ctx)
	}
	return err
}

func (s *Service) firstStage(ctx context.Context, draft *manifest.Manifest) (job.Stage, error) {
	executors, err := s.remote.Fleet(ctx)
	if err != nil {
		return job.Stage{}, err
	}
	return executor.Start(ctx, s.config.Store, draft, s.fleetOf(executors))
}

// fleetOf has the limits of the smallest executor, since any of them may be given any task.
func (s *Service) fleetOf(executors []cluster.Executor) planner.Fleet {
	fleet := planner.Fleet{Limits: s.limits(), Executors: len(executors)}
	fleet.Threads, fleet.MemoryBytes = executors[0].Threads, executors[0].MemoryBytes
	for _, e := range executors {
		fleet.Threads, fleet.MemoryBytes = min(fleet.Threads, e.Threads), min(fleet.MemoryBytes, e.MemoryBytes)
	}
	return fleet
}

// localFile returns one of a draft's source files, if they are on this machine's disk.
func localFile(draft *manifest.Manifest) string {
	if files := usersFiles(draft); len(files) > 0 {
		if _, err := os.Stat(files[0].Path); err == nil {
			return files[0].Path
		}
	}
	return ""
}

// enter gives a job the next id, unless an earlier job has its dataset.
func (s *Service) enter(ctx context.Context, r cluster.Record) (*watch, error) {
	for {
		entries, err := s.checkLedger(ctx, r.Dataset)
		if err != nil {
			return nil, err
		}
		if r.ID = 1; len(entries) > 0 {
			r.ID += entries[len(entries)-1].ID
		}
		var w *watch
		err = s.remote.exclusively(ctx, func() error {
			// A record that was written for a cancelled statement would hold the dataset until it was found to be lost.
			err := s.remote.Enter(s.remote.life, &r)
			if err == nil {
				w = s.track(r)
				w.markSeen()
			}
			return err
		})
		if err == nil {
			s.forgetOldJobs(ctx, entries)
		}
		if !errors.Is(err, fs.ErrExist) {
			return w, err
		}
	}
}

func (s *Service) forgetOldJobs(ctx context.Context, entries []cluster.Entry) {
	for _, entry := range entries[:max(0, len(entries)+1-maxJobs)] {
		if entry.Ended {
			// The next job tries again.
			_ = s.remote.Forget(ctx, entry.ID)
		}
	}
}

// follow keeps a job's row current until the job ends, and returns its error.
func (s *Service) follow(w *watch, caller Caller) error {
	r := s.remote.Follow(w.ctx, w.stop, w.record, cluster.Watcher{
		Notice: func(message string) {
			s.config.Logger.Info("job notice", "job", w.record.ID, "notice", message)
			caller.notify(message)
		},
		Progress: func(p job.Progress) {
			s.report(w.job, caller, p)
			w.markSeen()
		},
	})
	if !r.Ended() && errors.Is(context.Cause(w.ctx), errEndedElsewhere) {
		r = w.elsewhere
	}
	if !r.Ended() {
		w.close()
		return errs.ErrShuttingDown
	}
	return s.settle(w, r)
}

// seeVersion takes in what a job has committed. Whoever learns that it succeeded must find its version.
func (s *Service) seeVersion(ctx context.Context, r cluster.Record) error {
	if known, _ := s.catalog.Get(r.Dataset); r.First.Target.Version == 0 || known != nil && known.Version >= r.First.Target.Version {
		return nil
	}
	return s.catalog.Load(ctx, r.Dataset)
}

// settle makes a job's end known here, and then in the ledger. Any server may do it, and the first one's record stands.
func (s *Service) settle(w *watch, r cluster.Record) error {
	defer w.close()
	ctx := s.remote.life
	var unsettled, doubt error
	if r.Error != nil && !errors.Is(context.Cause(w.ctx), errEndedElsewhere) {
		// The store has the last word, since a job can be cancelled just after its commit.
		var last job.Stage
		switch last, unsettled = executor.Abandon(ctx, s.config.Store, r.First); {
		case last.Done:
			r.Error, r.Cancelled, r.Progress = nil, false, last.Before
		case unsettled != nil:
			r.Error = errs.New(r.Error.Code, "%w; the store did not confirm the job's end, so it may yet commit", r.Error).
				WithDetail("%v", unsettled).WithHint("weft_jobs has the outcome once the store can be written.")
			doubt = r.Error
		case !r.Cancelled && w.draft != nil:
			r.Error = errs.From(s.blame(ctx, w.draft, r.Error))
		}
	}
	if unsettled == nil {
		r, unsettled = s.remote.End(ctx, r)
	}
	if unsettled != nil {
		s.config.Logger.Warn("the end of a job could not be recorded", "job", r.ID, "error", unsettled)
	}
	var failure, unseen error
	switch {
	case r.Error == nil:
		unseen = committedUnseen(r.ID, s.seeVersion(ctx, r))
	case r.Cancelled && doubt == nil && w.stop.Err() != nil:
		// The record may be that of another server, which does not know the reason.
		failure = context.Cause(w.stop)
	default:
		failure = r.Error
	}
	s.jobs.change(func() {
		if w.job.row, w.job.doubt = s.rowOf(r), doubt; unsettled == nil {
			w.job.watch = nil
		}
		s.logEnd(w.job.row)
		if w.onEnd != nil {
			// Whoever sees that the job has ended finds its dataset free.
			w.onEnd(failure)
		}
	})
	return cmp.Or(failure, unseen)
}
