package vacuum

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"strings"

	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// marks are the files that some versions need.
type marks struct {
	keys map[string]bool
	// wholeJobs are those of which every file is needed.
	wholeJobs map[job.Identity]bool
	// opened are the indexes, of partitions or of keys, whose files are marked.
	opened map[string]bool
}

func newMarks() *marks { return &marks{map[string]bool{}, map[job.Identity]bool{}, map[string]bool{}} }

// markSources marks a version's source files. They are in the store if it came from a query, or was registered from there.
func (v *vacuum) markSources(needed *marks, m *manifest.Manifest) {
	folder := v.Store.Locate(job.DataFolder)
	for i := range m.Segments {
		for _, file := range v.storedFiles(&m.Segments[i]) {
			needed.keys[job.DataFolder+strings.TrimPrefix(file.Path, folder)] = true
		}
	}
}

// borrowedBy returns the keys of the stored files that some versions were registered from, by whatever path.
func (v *vacuum) borrowedBy(versions []*manifest.Manifest) map[string]bool {
	keys, folder := map[string]bool{}, locations.Canonical(v.Store.Locate(job.DataFolder))+"/"
	for _, m := range versions {
		if m.Source.Owned() {
			continue
		}
		for _, file := range manifest.FilesIn(m.Segments) {
			if below, isStored := strings.CutPrefix(locations.Canonical(file.Path), folder); isStored {
				keys[job.DataFolder+"/"+below] = true
			}
		}
	}
	return keys
}

// mark marks all of a version's files, and fails if it cannot tell them.
func (v *vacuum) mark(ctx context.Context, needed *marks, m *manifest.Manifest, isLatest bool) error {
	v.markSources(needed, m)
	needed.addRefs(reflect.ValueOf(m))
	open := func(index store.Ref, list func() (any, error)) error {
		if needed.opened[index.Key] {
			return nil
		}
		named, err := list()
		needed.addRefs(reflect.ValueOf(named))
		if j, ok := job.At(index.Key); ok && !isLatest && v.isGone(ctx, index, err) {
			// A VACUUM with a shorter retention has begun on it. An index lies with the files that it names.
			needed.wholeJobs[j] = true
			return nil
		}
		needed.opened[index.Key] = err == nil
		return err
	}
	for i := range m.Segments {
		segment := &m.Segments[i]
		for _, layout := range segment.Layouts {
			if err := open(layout.Index, func() (any, error) { return inventory.Partitions(ctx, v.Store, layout) }); err != nil {
				return err
			}
		}
		for j := range m.Indexes {
			if built := segment.Built(&m.Indexes[j]); built != nil {
				if err := open(built.Top, func() (any, error) { return inventory.IndexFiles(ctx, v.Store, m, &m.Indexes[j], built) }); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// isGone reports whether the reason for a failure to read a file is that it does not exist.
func (v *vacuum) isGone(ctx context.Context, file store.Ref, failure error) bool {
	if failure == nil {
		return false
	}
	_, err := v.Store.Size(ctx, file.Key)
	return errors.Is(err, fs.ErrNotExist)
}

// addRefs marks each store.Ref within a value, so that a new kind of file cannot be forgotten here.
func (needed *marks) addRefs(value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.Struct && value.Type() == reflect.TypeFor[store.Ref]():
		needed.keys[value.FieldByName("Key").String()] = true
	case kind == reflect.Struct:
		for i := range value.NumField() {
			if value.Type().Field(i).IsExported() {
				needed.addRefs(value.Field(i))
			}
		}
	case kind == reflect.Pointer:
		needed.addRefs(value.Elem())
	case kind == reflect.Map:
		for entries := value.MapRange(); entries.Next(); {
			needed.addRefs(entries.Value())
		}
	case (kind == reflect.Slice || kind == reflect.Array) && value.Type().Elem().Kind() != reflect.Uint8:
		for i := range value.Len() {
			needed.addRefs(value.Index(i))
		}
	}
}
