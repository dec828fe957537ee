package vacuum

import (
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/store"
)

// longestSmallWrite is far more than the write of a manifest or a record takes. One that is cut off fails, and harms nothing.
const longestSmallWrite = time.Hour

// sweep vacuums one dataset.
func (v *vacuum) sweep(ctx context.Context, l *lineage) error {
	needed, err := v.neededOf(ctx, l)
	if needed == nil {
		return err
	}
	objects, err := v.Store.List(ctx, job.DataFolder+"/"+l.id)
	if err != nil {
		return err
	}
	for _, object := range objects {
		// A job that is not in the survey has started since.
		if j, ok := job.At(object.Key); ok && l.jobs[j] != nil {
			l.jobs[j].objects = append(l.jobs[j].objects, object)
		}
	}
	var over, fenced []job.Identity
	for j := range l.jobs {
		if v.isOver(j) && !v.isRunning(j) && !needed.wholeJobs[j] {
			over = append(over, j)
		}
	}
	// These go first, since they need no write, for which a full disk has no room.
	if err := v.removeFiles(ctx, l, over, needed); err != nil {
		return err
	}
	for j := range l.jobs {
		if v.isOver(j) || v.isRunning(j) {
			continue
		}
		if sure, err := v.fence(ctx, l, j); err != nil {
			return err
		} else if sure {
			fenced = append(fenced, j)
		}
	}
	if err := v.removeFiles(ctx, l, fenced, needed); err != nil {
		return err
	}
	for _, t := range l.jobs {
		t.objects = nil
	}
	return v.retire(ctx, l)
}

// neededOf returns nil if it cannot be told what a dataset's versions need.
func (v *vacuum) neededOf(ctx context.Context, l *lineage) (*marks, error) {
	for tag := range l.tags {
		if h := v.histories[tag]; h != nil && h.obstacle != nil {
			v.giveUp(h.obstacle)
			return nil, nil
		}
	}
	needed := newMarks()
	var roots []*manifest.Manifest
	for _, m := range v.inUse {
		if m.ID == l.id {
			roots = append(roots, m)
		}
	}
	for _, version := range l.versions {
		if to := version.Renames; version.Dropped && to.Version > 0 && v.histories[job.TagOf(to.Name)].latest < to.Version {
			v.Notice("a dataset is left as it is, since it is being renamed")
			return nil, nil
		}
		if v.isRetained(version.Version) {
			roots = append(roots, version.Manifest)
		}
	}
	for _, m := range roots {
		latest, _ := v.Catalog.Get(m.Name)
		isLatest := latest != nil && latest.Version <= m.Version
		if err := v.mark(ctx, needed, m, isLatest); store.IsDamage(err) || errs.IsUnreadable(err) {
			v.giveUp(&obstacle{err, !isLatest})
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	return needed, nil
}

// removeFiles deletes what is not needed of some jobs that are settled.
func (v *vacuum) removeFiles(ctx context.Context, l *lineage, jobs []job.Identity, needed *marks) error {
	var garbage []store.Object
	var unfinished []store.Unfinished
	var decisions []string
	emptied, committed := map[string]bool{}, map[string]bool{}
	for _, version := range l.versions {
		committed[version.Commit] = true
	}
	for _, j := range jobs {
		t := l.jobs[j]
		unneeded := slices.DeleteFunc(slices.Clone(t.objects), func(o store.Object) bool { return needed.keys[o.Key] || v.borrowed[o.Key] })
		garbage, unfinished = append(garbage, unneeded...), append(unfinished, t.unfinished...)
		if len(unneeded) < len(t.objects) {
			continue
		}
		if emptied[j.Folder()] = true; len(unneeded)+len(t.unfinished) > 0 && !committed[j.Commit] && !v.histories[j.Tag].vacuumed[j.Version] {
			v.deadJobs++
		}
		// With its version taken and its folder gone, nothing that a late attempt could decide matters.
		if t.hasDecision && v.isOver(j) {
			decisions = append(decisions, j.DecisionKey())
		}
	}
	if err := v.remove(ctx, garbage, unfinished); err != nil || len(emptied) == 0 {
		return err
	}
	// A disk keeps folders that never had a file.
	folders, err := v.Store.ListFolders(ctx, job.DataFolder+"/"+l.id)
	for _, folder := range folders {
		if err == nil && emptied[folder] {
			err = v.Store.DeleteFolder(ctx, folder)
		}
	}
	if err != nil {
		return err
	}
	return v.Store.Delete(ctx, decisions...)
}

func (v *vacuum) remove(ctx context.Context, objects []store.Object, unfinished []store.Unfinished) error {
	keys := make([]string, len(objects))
	for i, object := range objects {
		keys[i], v.bytes = object.Key, v.bytes+object.Size
	}
	for _, object := range unfinished {
		v.bytes += object.Size
	}
	v.files += int64(len(objects) + len(unfinished))
	if err := parallel.Each(ctx, store.RequestsAtOnce, len(unfinished), func(ctx context.Context, _, i int) error { return unfinished[i].Discard(ctx) }); err != nil {
		return err
	}
	return v.Store.Delete(ctx, keys...)
}

// retire leaves only stubs of the manifests that are not needed.
func (v *vacuum) retire(ctx context.Context, l *lineage) error {
	var expired, renames []*manifest.Manifest
	lives := false
	for _, version := range l.versions {
		inUse := slices.ContainsFunc(v.inUse, func(m *manifest.Manifest) bool { return m.Name == version.Name && m.Version == version.Number })
		switch kept := inUse || v.isRetained(version.Version); {
		case kept && !version.Dropped:
			if lives = true; !version.Superseded.IsZero() {
				v.retained++
			}
		case kept:
		case version.Dropped && version.Renames.Version > 0:
			renames = append(renames, version.Manifest)
		default:
			if expired = append(expired, version.Manifest); !version.Dropped {
				v.retired++
			}
		}
	}
	// The tombstone of a rename decides it, and leads to the dataset's next name. It stays as long as the dataset has a version.
	if lives || slices.ContainsFunc(v.inUse, func(m *manifest.Manifest) bool { return m.ID == l.id }) {
		renames = nil
	}
	for _, batch := range [][]*manifest.Manifest{expired, renames} {
		if err := parallel.Each(ctx, store.RequestsAtOnce, len(batch), func(ctx context.Context, _, i int) error { return v.Catalog.Retire(ctx, batch[i]) }); err != nil {
			return err
		}
	}
	return nil
}

// sweepCatalog removes the small things that crashes leave outside the datasets' folders.
func (v *vacuum) sweepCatalog(ctx context.Context) error {
	isRecent := func(o store.Object) bool { return o.Modified.IsZero() || v.now.Sub(o.Modified) < longestSmallWrite }
	stale, err := v.Catalog.StaleNotices(ctx)
	if err != nil {
		return err
	}
	probes, err := cluster.Probes(ctx, v.Store)
	if err != nil {
		return err
	}
	var unfinished []store.Unfinished
	for _, folder := range append(catalog.Folders(), job.DecisionFolder, cluster.LedgerFolder) {
		found, err := v.Store.ListUnfinished(ctx, folder)
		if err != nil {
			return err
		}
		unfinished = append(unfinished, slices.DeleteFunc(found, func(u store.Unfinished) bool { return isRecent(u.Object) })...)
	}
	return v.remove(ctx, append(stale, slices.DeleteFunc(probes, isRecent)...), unfinished)
}
