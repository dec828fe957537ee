package datasets

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
)

// leastSilence is how long another server's job must have written nothing to be taken for dead.
const leastSilence = 24 * time.Hour

// activity is what was going on once a VACUUM had made its survey.
type activity struct {
	// inUse are the latest versions, and those that queries and jobs are reading.
	inUse []*manifest.Manifest
	// borrowed are the keys that any of those has as source files of the user's.
	borrowed map[string]bool
	// claimed has, for each name that a statement of this server is changing, the version that it follows.
	claimed map[catalog.Tag]int64
	// unended are the jobs under Temporal.
	unended map[catalog.Job]bool
}

// findActivity looks at the claims before the ledger, since a job is entered there before its claim ends.
func (v *vacuum) findActivity(ctx context.Context) error {
	v.claims.mu.Lock()
	names := slices.Collect(maps.Keys(v.claims.held))
	v.claims.mu.Unlock()
	v.inUse, v.claimed, v.unended = v.catalog.InUse(), map[catalog.Tag]int64{}, map[catalog.Job]bool{}
	for _, name := range names {
		var base *manifest.Manifest
		if base, v.claimed[catalog.TagOf(name)] = v.catalog.Base(name); base != nil {
			v.inUse = append(v.inUse, base)
		}
	}
	targets, err := cluster.Unended(ctx, v.store)
	for _, t := range targets {
		v.unended[catalog.JobOf(versionOf(t))] = true
		if err == nil {
			err = v.keepBase(ctx, t)
		}
	}
	v.borrowed = v.borrowedBy(v.inUse)
	return err
}

func versionOf(t job.Target) *manifest.Manifest {
	return &manifest.Manifest{ID: t.ID, Name: t.Name, Version: t.Version, Commit: t.Commit}
}

// keepBase keeps the version that a job under Temporal follows, even if it is no longer the latest.
func (v *vacuum) keepBase(ctx context.Context, t job.Target) error {
	for _, base := range v.lineage(t.ID).versions {
		if base.Name == t.Name && base.Number == t.Version-1 && !v.isRetained(base.Version) {
			m, err := v.catalog.Read(ctx, base.Version)
			if m != nil {
				v.inUse = append(v.inUse, m)
			}
			return err
		}
	}
	return nil
}

func (v *vacuum) isRunning(j catalog.Job) bool {
	base, claimed := v.claimed[j.Tag]
	return v.unended[j] || claimed && j.Version > base && v.catalog.Signed(j)
}

// isOver reports whether a job's version was taken when the survey was made. It has then committed, or never will.
func (v *vacuum) isOver(j catalog.Job) bool { return j.Version <= v.histories[j.Tag].latest }

// mayBeAlive reports whether a job that is not over, and is not known to be running, could be running on another server.
func (v *vacuum) mayBeAlive(j catalog.Job, t *traces) bool {
	if v.catalog.Signed(j) {
		return false
	}
	var last time.Time
	objects := slices.Clone(t.objects)
	for _, unfinished := range t.unfinished {
		objects = append(objects, unfinished.Object)
	}
	for _, object := range objects {
		if object.Modified.After(last) {
			last = object.Modified
		}
	}
	return last.IsZero() || v.now.Sub(last) < max(v.retain, leastSilence)
}

// fence makes sure that a job which is not over never commits, unless it may be running. It reports whether that is now sure.
func (v *vacuum) fence(ctx context.Context, l *lineage, j catalog.Job) (bool, error) {
	d, err := catalog.ReadDecision(ctx, v.store, j)
	undecided := errors.Is(err, fs.ErrNotExist)
	if (undecided || err == nil && d.Commit != nil) && v.mayBeAlive(j, l.jobs[j]) {
		if t := l.jobs[j]; len(t.objects)+len(t.unfinished) > 0 {
			v.foreign++
		}
		return false, nil
	}
	if undecided {
		d, err = v.abandon(ctx, j)
	}
	switch {
	case isUnreadable(err):
		v.giveUp(&obstacle{err: errs.From(err).WithHint("The job's files are freed once its dataset has another version.")})
		return false, nil
	case err != nil || d.Commit == nil:
		return err == nil, err
	}
	return v.takeVersion(ctx, j, d.Commit.Target)
}

func (v *vacuum) abandon(ctx context.Context, j catalog.Job) (catalog.Decision, error) {
	d, err := catalog.Decide(ctx, v.store, j, catalog.Decision{})
	if !errs.Has(err, errs.DiskFull) {
		return d, err
	}
	// No version names a scratch file, so those can go ahead of the fence, and make room for it.
	if err := v.store.DeleteFolder(ctx, j.ScratchFolder()); err != nil {
		return d, err
	}
	return catalog.Decide(ctx, v.store, j, catalog.Decision{})
}

// takeVersion fences a job that died after its decision to commit, by committing the dataset as it is under the job's number.
func (v *vacuum) takeVersion(ctx context.Context, dead catalog.Job, t job.Target) (bool, error) {
	for _, l := range v.lineages {
		for j, traces := range l.jobs {
			// It would lose its version too.
			if j != dead && j.Tag == dead.Tag && j.Version == dead.Version && !traces.hasDecision && (v.isRunning(j) || v.mayBeAlive(j, traces)) {
				return false, nil
			}
		}
	}
	err := v.change(ctx, t.Name, func(ctx context.Context) error {
		switch base, number := v.catalog.Base(t.Name); {
		case number != t.Version-1:
			return nil
		case base != nil:
			same, err := v.revision(t.Name)
			if err != nil {
				return err
			}
			return v.catalog.Commit(ctx, same)
		}
		if _, damage := v.catalog.Get(t.Name); damage != nil {
			return nil
		}
		return v.catalog.Drop(ctx, t.Name)
	})
	if err != nil && !errs.Has(err, errs.ObjectInUse) && !errs.Has(err, errs.SerializationFailure) {
		return false, err
	}
	return errs.Has(catalog.Outcome(ctx, v.store, versionOf(t)), errs.SerializationFailure), nil
}

// blame is blameSource, but first for a job that has lost its version. Another server's VACUUM may then have removed its files.
func (s *Service) blame(ctx context.Context, draft *manifest.Manifest, err error) error {
	if outcome := catalog.Outcome(ctx, s.config.Store, draft); errs.Has(outcome, errs.SerializationFailure) {
		return outcome
	}
	return blameSource(ctx, draft, err)
}
