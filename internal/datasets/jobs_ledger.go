package datasets

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/metrics"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/store"
)

var errEndedElsewhere = errors.New("another server has recorded the job's end")

// remote is a server's part in a cluster.
type remote struct {
	*cluster.Cluster
	// server tells this server's users from those of others.
	server string
	// life ends when the service closes.
	life      context.Context
	end       context.CancelFunc
	followers sync.WaitGroup
	// turn is held while the registry is brought into line with the ledger.
	turn chan struct{}
}

// watch is this server's hold on a job that runs under Temporal.
type watch struct {
	job    *tracked
	record cluster.Record
	// draft and onEnd are set only on the server that started the job.
	draft *manifest.Manifest
	onEnd func(error)
	// ctx ends the watch, and stop cancels the job.
	ctx, stop context.Context
	quit      context.CancelCauseFunc
	// elsewhere is set before the watch is told errEndedElsewhere.
	elsewhere cluster.Record
	// seen is closed once the job's row is as current as Temporal allows.
	seen            chan struct{}
	markSeen, close func()
}

// joinCluster takes up the store's running jobs, and does not wait for Temporal.
func (s *Service) joinCluster(server string) error {
	r := &remote{server: server, turn: make(chan struct{}, 1)}
	r.life, r.end = context.WithCancel(context.Background())
	var err error
	if r.Cluster, err = cluster.Open(r.life, s.config.Cluster, s.config.Store, s.config.Logger); err != nil {
		return err
	}
	s.remote = r
	r.followers.Go(func() { r.Monitor(r.life) })
	if _, _, err = s.readLedger(r.life, false); err != nil {
		r.leave()
	}
	return err
}

// leave stops watching the jobs, which go on.
func (r *remote) leave() {
	r.end()
	r.followers.Wait()
	r.Close()
}

func (r *remote) exclusively(ctx context.Context, do func() error) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
		return do()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// RefreshJobs takes in the jobs of the store's other servers, and of this one before it restarted.
func (s *Service) RefreshJobs(ctx context.Context) error {
	if s.remote == nil {
		return nil
	}
	_, err := s.refreshLedger(ctx, true)
	return err
}

// checkLedger refuses a dataset that a job has.
func (s *Service) checkLedger(ctx context.Context, name manifest.Name) ([]cluster.Entry, error) {
	entries, err := s.refreshLedger(ctx, false)
	if err != nil {
		return nil, err
	}
	for _, row := range s.Jobs() {
		if row.State == Running && row.Dataset == name {
			return nil, inUse(name, row.ID)
		}
	}
	return entries, nil
}

func (s *Service) refreshLedger(ctx context.Context, endedToo bool) ([]cluster.Entry, error) {
	entries, pending, err := s.readLedger(ctx, endedToo)
	for _, done := range pending {
		if err == nil {
			err = await(ctx, done)
		}
	}
	return entries, err
}

// readLedger starts to watch the running jobs that are new here. The rows are current once all that is pending is closed.
func (s *Service) readLedger(ctx context.Context, endedToo bool) (entries []cluster.Entry, pending []<-chan struct{}, err error) {
	err = s.remote.exclusively(ctx, func() (err error) {
		if entries, err = s.remote.Ledger(ctx); err != nil {
			return err
		}
		pending = make([]<-chan struct{}, len(entries))
		err = parallel.Each(ctx, store.RequestsAtOnce, len(entries), func(ctx context.Context, _, i int) (err error) {
			pending[i], err = s.takeIn(ctx, entries[i], endedToo && i >= len(entries)-maxJobs)
			return err
		})
		return err
	})
	return entries, slices.DeleteFunc(pending, func(done <-chan struct{}) bool { return done == nil }), err
}

// takeIn brings one job's row into line with its entry. A job that had ended before it was known here is read only if wanted.
func (s *Service) takeIn(ctx context.Context, entry cluster.Entry, wanted bool) (pending <-chan struct{}, err error) {
	j := s.jobs.find(entry.ID)
	var w *watch
	var running bool
	if j != nil {
		s.jobs.change(func() { w, running = j.watch, j.row.State == Running })
	}
	switch {
	case j == nil && entry.Ended && !wanted, j != nil && w == nil:
		return nil, nil
	case running && !entry.Ended:
		return w.seen, nil
	case running && w.ctx.Err() != nil:
		return j.ended, nil
	}
	r, err := s.remote.Read(ctx, entry)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Another server has just forgotten it.
	case errs.Has(err, errs.DataCorrupted), entry.Ended && errs.Has(err, errs.FeatureNotSupported):
		if !running {
			s.jobs.add(&tracked{row: Job{ID: entry.ID, State: Failed, Error: err.Error()}})
		}
	case err != nil:
		return nil, err
	case running:
		w.elsewhere = r
		w.quit(errEndedElsewhere)
		return j.ended, nil
	case r.Ended():
		if r.Error == nil {
			if err := s.seeVersion(ctx, r); err != nil {
				return nil, err
			}
		}
		s.jobs.add(&tracked{row: s.rowOf(r)})
	default:
		// The job is new here, or its end could not be recorded before.
		w := s.track(r)
		if j == nil && r.Server == s.remote.server {
			// This server started it before a restart, and no other counts it.
			w.onEnd = metrics.Job(r.StartedAt)
		}
		s.remote.followers.Go(func() { _ = s.follow(w, Caller{}) })
		return w.seen, nil
	}
	return nil, nil
}

// track adds a running job to the registry.
func (s *Service) track(r cluster.Record) *watch {
	ended := make(chan struct{})
	w := &watch{job: &tracked{row: s.rowOf(r), ended: ended}, record: r, seen: make(chan struct{})}
	w.job.watch = w
	w.ctx, w.quit = context.WithCancelCause(s.remote.life)
	w.stop, w.job.cancel = context.WithCancelCause(context.Background())
	w.markSeen = sync.OnceFunc(func() { close(w.seen) })
	w.close = func() {
		w.quit(nil)
		w.markSeen()
		close(ended)
	}
	s.jobs.add(w.job)
	return w
}

func (s *Service) rowOf(r cluster.Record) Job {
	row := Job{ID: r.ID, Dataset: r.Dataset, Statement: r.Statement, Location: r.Location, State: Running, Phase: "starting", StartedAt: r.StartedAt}
	if r.Server == s.remote.server {
		row.Owner = r.Owner
	}
	if r.Ended() {
		row.advance(r.Progress)
		row.end(r.FinishedAt, r.Error, r.Cancelled)
	}
	return row
}
