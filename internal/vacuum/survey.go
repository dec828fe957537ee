package vacuum

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/store"
)

// survey is what the store held when a VACUUM looked.
type survey struct {
	// lineages are keyed by id, and chosen are those to vacuum.
	lineages, chosen map[string]*lineage
	names            map[job.Tag]catalog.Name
	histories        map[job.Tag]*history
}

// lineage is one dataset under all the names that it has had.
type lineage struct {
	id       string
	jobs     map[job.Identity]*traces
	versions []version
	// tags are those of the names that its jobs, versions and renames point to.
	tags map[job.Tag]bool
}

// traces are what a job has in the store.
type traces struct {
	hasFolder, hasDecision bool
	unfinished             []store.Unfinished
	objects                []store.Object
}

// version has a manifest without the files of the user's. If it is not retained, that has no segments at all.
type version struct {
	catalog.Version
	*manifest.Manifest
}

// history is what matters of a name.
type history struct {
	latest int64
	// vacuumed are the versions that have only stubs.
	vacuumed map[int64]bool
	obstacle *obstacle
}

func (s *survey) lineage(id string) *lineage {
	if s.lineages[id] == nil {
		s.lineages[id] = &lineage{id: id, jobs: map[job.Identity]*traces{}, tags: map[job.Tag]bool{}}
	}
	return s.lineages[id]
}

// tracesAt returns those of the job that a key belongs to. For any other key, they are nobody's.
func (s *survey) tracesAt(key string) *traces {
	j, ok := job.At(key)
	if !ok {
		return new(traces)
	}
	l := s.lineage(j.ID)
	if l.tags[j.Tag] = true; l.jobs[j] == nil {
		l.jobs[j] = new(traces)
	}
	return l.jobs[j]
}

// others returns the ids of the datasets that go by another name than the statement's. They are for a VACUUM of that name.
func (v *vacuum) others() map[string]bool {
	ids := map[string]bool{}
	for _, m := range v.Catalog.List() {
		ids[m.ID] = v.name != nil && m.Name != *v.name
	}
	return ids
}

func (v *vacuum) findJobs(ctx context.Context) error {
	v.lineages = map[string]*lineage{}
	folders, err := v.Store.ListFolders(ctx, job.DataFolder)
	if err != nil {
		return err
	}
	others := v.others()
	folders = slices.DeleteFunc(folders, func(folder string) bool { return others[path.Base(folder)] })
	jobFolders, err := parallel.Map(ctx, store.RequestsAtOnce, len(folders), func(ctx context.Context, i int) ([]string, error) {
		return v.Store.ListFolders(ctx, folders[i])
	})
	if err != nil {
		return err
	}
	for _, folder := range slices.Concat(jobFolders...) {
		v.tracesAt(folder).hasFolder = true
	}
	unfinished, err := v.Store.ListUnfinished(ctx, job.DataFolder)
	if err != nil {
		return err
	}
	for _, object := range unfinished {
		t := v.tracesAt(object.Key)
		t.unfinished = append(t.unfinished, object)
	}
	decisions, err := v.Store.List(ctx, job.DecisionFolder)
	for _, object := range decisions {
		v.tracesAt(object.Key).hasDecision = true
	}
	return err
}

// findVersions chooses the lineages, and reads the history of every name that they have had.
func (v *vacuum) findVersions(ctx context.Context) (err error) {
	v.histories, v.chosen = map[job.Tag]*history{}, map[string]*lineage{}
	if v.names, err = v.Catalog.Names(ctx); err != nil {
		return err
	}
	unread := slices.Collect(maps.Keys(v.names))
	if v.name != nil {
		unread = []job.Tag{job.TagOf(*v.name)}
	}
	for first := true; first || len(unread) > 0; first = false {
		for _, tag := range unread {
			if err := v.readHistory(ctx, tag); err != nil {
				return err
			}
		}
		if first {
			if err := v.choose(); err != nil {
				return err
			}
		}
		unread = nil
		for _, l := range v.chosen {
			unread = slices.AppendSeq(unread, maps.Keys(l.tags))
		}
		unread = slices.DeleteFunc(unread, func(tag job.Tag) bool { return v.histories[tag] != nil })
	}
	return nil
}

func (v *vacuum) choose() error {
	others, known := v.others(), v.name == nil || v.histories[job.TagOf(*v.name)].latest > 0
	for id, l := range v.lineages {
		if v.name == nil || l.tags[job.TagOf(*v.name)] && !others[id] {
			v.chosen[id], known = l, true
		}
	}
	if !known {
		return ErrNeverUsed
	}
	return nil
}

func (v *vacuum) readHistory(ctx context.Context, tag job.Tag) error {
	if v.histories[tag] != nil {
		return nil
	}
	h := &history{vacuumed: map[int64]bool{}}
	v.histories[tag] = h
	name, used := v.names[tag]
	if !used {
		return nil
	}
	listed, err := v.Catalog.History(ctx, name)
	if err != nil || len(listed) == 0 {
		return err
	}
	h.latest = listed[0].Number
	for _, entry := range listed {
		h.vacuumed[entry.Number] = entry.Vacuumed
	}
	listed = slices.DeleteFunc(listed, func(entry catalog.Version) bool { return entry.Vacuumed && !v.isRetained(entry) })
	manifests, failures := make([]*manifest.Manifest, len(listed)), make([]error, len(listed))
	err = parallel.Each(ctx, store.RequestsAtOnce, len(listed), func(ctx context.Context, _, i int) error {
		m, err := v.Catalog.Read(ctx, listed[i])
		if errs.IsUnreadable(err) {
			failures[i], err = err, nil
		} else if m != nil {
			manifests[i] = v.trimmed(m, listed[i])
		}
		return err
	})
	for i, m := range slices.Backward(manifests) {
		// What a newer Weft has written may name files in ways that are not known here.
		if newer := errs.Has(failures[i], errs.FeatureNotSupported); newer || failures[i] != nil && v.isRetained(listed[i]) {
			h.obstacle = &obstacle{failures[i], i > 0 && !newer && (h.obstacle == nil || h.obstacle.passing)}
		}
		if m != nil {
			l := v.lineage(m.ID)
			if l.versions, l.tags[tag] = append(l.versions, version{listed[i], m}), true; m.Renames.Version > 0 {
				l.tags[job.TagOf(m.Renames.Name)] = true
			}
		}
	}
	if h.obstacle != nil && !h.obstacle.passing && (v.name == nil || tag == job.TagOf(*v.name)) {
		v.giveUp(h.obstacle)
	}
	return err
}

// trimmed lets thousands of versions, each of thousands of source files, fit in memory.
func (v *vacuum) trimmed(m *manifest.Manifest, entry catalog.Version) *manifest.Manifest {
	if !v.isRetained(entry) {
		return &manifest.Manifest{ID: m.ID, Name: m.Name, Version: m.Version, Commit: m.Commit, Dropped: m.Dropped, Renames: m.Renames}
	}
	for i := range m.Segments {
		segment := &m.Segments[i]
		segment.Bins, segment.Files = nil, v.storedFiles(segment)
	}
	return m
}

// storedFiles returns those of a segment's source files that lie in the store.
func (v *vacuum) storedFiles(segment *manifest.Segment) (stored []manifest.SourceFile) {
	folder := v.Store.Locate(job.DataFolder) + "/"
	for _, file := range segment.Files {
		if strings.HasPrefix(file.Path, folder) {
			stored = append(stored, file)
		}
	}
	return stored
}
