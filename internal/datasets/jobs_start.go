package datasets

import (
	"cmp"
	"context"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/planner"
)

// startJob claims a dataset, loads its latest version, and runs a job that builds and commits the draft that prepare gives.
// With no draft, the job has nothing to do. It returns the job's id, once the job has ended if wait is set.
func (s *Service) startJob(ctx context.Context, name manifest.Name, caller Caller, wait bool,
	prepare func(context.Context) (*manifest.Manifest, error),
) (int64, error) {
	c, err := s.claim(ctx, name)
	if err != nil {
		return 0, err
	}
	var draft *manifest.Manifest
	if err := c.explain(recovering(func() (err error) {
		if err = s.catalog.Refresh(c.ctx, name); err == nil {
			draft, err = prepare(c.ctx)
		}
		return err
	})); err != nil {
		s.claims.release(c)
		return 0, err
	}
	if s.remote != nil {
		return s.startRemotely(c, draft, caller, wait)
	}
	return s.startLocally(c, draft, caller, wait)
}

// recovering keeps a bug from ending the server or leaving a dataset claimed.
func recovering(step func() error) (err error) {
	defer errs.Recover(&err, "the job")
	return step()
}

// fleet is the executors that a job would be planned for now.
func (s *Service) fleet(ctx context.Context) planner.Fleet {
	if s.remote != nil {
		if executors, _ := s.remote.Executors(ctx); len(executors) > 0 {
			return s.fleetOf(executors)
		}
	}
	return planner.Fleet{Limits: s.limits(), Executors: 1}
}

func (s *Service) report(j *tracked, caller Caller, p job.Progress) {
	s.jobs.change(func() { j.row.advance(p) })
	if caller.Progress != nil {
		caller.Progress(p.Phase, p.Fraction)
	}
}

// blame prefers a cause to whatever that broke: a lost version, whose files another server's VACUUM may have removed, or a source that changed.
func (s *Service) blame(ctx context.Context, draft *manifest.Manifest, err error) error {
	if outcome := catalog.Outcome(ctx, s.config.Store, draft); errs.Has(outcome, errs.SerializationFailure) {
		return outcome
	}
	return cmp.Or(source.Check(ctx, usersFiles(draft)), err)
}

// usersFiles are those that a draft's job reads, if they are not the dataset's own.
func usersFiles(draft *manifest.Manifest) []manifest.SourceFile {
	if draft.Source.Owned() {
		return nil
	}
	return draft.FilesToRead()
}
