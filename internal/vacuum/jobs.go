package vacuum

import (
	"context"
	"errors"
	"io/fs"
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
	claimed map[job.Tag]int64
	// unended are the jobs under Temporal.
	unended map[job.Identity]bool
}

// findActivity looks at the claims before the ledger, since a job is entered there before its claim ends.
func (v *vacuum) findActivity(ctx context.Context) error {
	names := v.Claimed()
	v.inUse, v.claimed, v.unended = v.Catalog.InUse(), map[job.Tag]int64{}, map[job.Identity]bool{}
	for _, name := range names {
		var base *manifest.Manifest
		if base, v.claimed[job.TagOf(name)] = v.Catalog.Base(name); base != nil {
			v.inUse = append(v.inUse, base)
		}
	}
	targets, err := cluster.Unended(ctx, v.Store)
	for _, t := range targets {
		v.unended[job.Of(t.Draft())] = true
		if err == nil {
			err = v.keepBase(ctx, t)
		}
	}
	v.borrowed = v.borrowedBy(v.inUse)
	return err
}

// keepBase keeps the version that a job under Temporal follows, even if it is no longer the latest.
func (v *vacuum) keepBase(ctx context.Context, t job.Target) error {
	for _, base := range v.lineage(t.ID).versions {
		if base.Name == t.Name && base.Number == t.Version-1 && !v.isRetained(base.Version) {
			m, err := v.Catalog.Read(ctx, base.Version)
			if m != nil {
				v.inUse = append(v.inUse, m)
			}
			return err
		}
	}
	return nil
}

func (v *vacuum) isRunning(j job.Identity) bool {
	base, claimed := v.claimed[j.Tag]
	return v.unended[j] || claimed && j.Version > base && v.Catalog.Signed(j)
}

// isOver reports whether a job's version was taken when the survey was made. It has then committed, or never will.
func (v *vacuum) isOver(j job.Identity) bool { return j.Version <= v.histories[j.Tag].latest }

// mayBeAlive reports whether a job that is not over, and is not known to be running, could be running on another server.
func (v *vacuum) mayBeAlive(j job.Identity, t *traces) bool {
	if v.Catalog.Signed(j) {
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
func (v *vacuum) fence(ctx context.Context, l *lineage, j job.Identity) (bool, error) {
	d, err := job.ReadDecision(ctx, v.Store, j)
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
	case errs.IsUnreadable(err):
		v.giveUp(&obstacle{err: errs.From(err).WithHint("The job's files are freed once its dataset has another version.")})
		return false, nil
	case err != nil || d.Commit == nil:
		return err == nil, err
	}
	return v.takeVersion(ctx, j, d.Commit.Target)
}

func (v *vacuum) abandon(ctx context.Context, j job.Identity) (job.Decision, error) {
	d, err := job.Decide(ctx, v.Store, j, job.Decision{})
	if !errs.Has(err, errs.DiskFull) {
		return d, err
	}
	// No version names a scratch file, so those can go ahead of the fence, and make room for it.
	if err := v.Store.DeleteFolder(ctx, j.ScratchFolder()); err != nil {
		return d, err
	}
	return job.Decide(ctx, v.Store, j, job.Decision{})
}

// takeVersion fences a job that died after its decision to commit, by committing the dataset as it is under the job's number.
func (v *vacuum) takeVersion(ctx context.Context, dead job.Identity, t job.Target) (bool, error) {
	for _, l := range v.lineages {
		for j, traces := range l.jobs {
			// It would lose its version too.
			if j != dead && j.Tag == dead.Tag && j.Version == dead.Version && !traces.hasDecision && (v.isRunning(j) || v.mayBeAlive(j, traces)) {
				return false, nil
			}
		}
	}
	err := v.UseUp(ctx, t)
	if err != nil && !errs.Has(err, errs.ObjectInUse) && !errs.Has(err, errs.SerializationFailure) {
		return false, err
	}
	return errs.Has(catalog.Outcome(ctx, v.Store, t.Draft()), errs.SerializationFailure), nil
}
