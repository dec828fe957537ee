package datasets

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"reflect"
	"strings"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// marks are the files that some versions need.
type marks struct {
	keys map[string]bool
	// wholeJobs are those of which every file is needed.
	wholeJobs map[catalog.Job]bool
	// opened are the indexes, of partitions or of keys, whose files are marked.
	opened map[string]bool
}

func newMarks() *marks { return &marks{map[string]bool{}, map[catalog.Job]bool{}, map[string]bool{}} }

// markSources marks a version's source files. They are in the store if it came from a query, or was registered from there.
func (v *vacuum) markSources(needed *marks, m *manifest.Manifest) {
	folder := v.store.Locate(catalog.DataFolder)
	for i := range m.Segments {
		for _, file := range v.storedFiles(&m.Segments[i]) {
			needed.keys[catalog.DataFolder+strings.TrimPrefix(file.Path, folder)] = true
		}
	}
}

// borrowedBy returns the keys of the stored files that some versions were registered from, by whatever path.
func (v *vacuum) borrowedBy(versions []*manifest.Manifest) map[string]bool {
	keys, folder := map[string]bool{}, source.Canonical(v.store.Locate(catalog.DataFolder))+"/"
	for _, m := range versions {
		if m.Source.Owned() {
			continue
		}
		for _, file := range sourceFiles(m) {
			if below, isStored := strings.CutPrefix(source.Canonical(file.Path), folder); isStored {
				keys[catalog.DataFolder+"/"+below] = true
			}
		}
	}
	return keys
}

// mark marks all of a version's files, and fails if it cannot tell them.
func (v *vacuum) mark(ctx context.Context, needed *marks, m *manifest.Manifest, isLatest bool) error {
	v.markSources(needed, m)
	needed.addRefs(reflect.ValueOf(m))
	open := func(index store.Ref, markFiles func(*tree.Cache) error) error {
		if needed.opened[index.Key] {
			return nil
		}
		err := markFiles(tree.NewCache(v.store, 0))
		if j, ok := catalog.JobAt(index.Key); ok && !isLatest && v.isGone(ctx, index, err) {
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
			if err := open(layout.Index, func(from *tree.Cache) error { return needed.addPartitions(ctx, from, layout) }); err != nil {
				return err
			}
		}
		for j := range m.Indexes {
			if built := segment.Built(&m.Indexes[j]); built != nil {
				if err := open(built.Top, func(from *tree.Cache) error { return needed.addEntries(ctx, from, m, &m.Indexes[j], built) }); err != nil {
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
	_, err := v.store.Size(ctx, file.Key)
	return errors.Is(err, fs.ErrNotExist)
}

// isDamage tells a file that is not as it was written from a store that is out of reach.
func isDamage(err error) bool {
	return isUnreadable(err) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.ErrUnexpectedEOF)
}

func (needed *marks) addPartitions(ctx context.Context, from *tree.Cache, layout manifest.Layout) error {
	groups, err := from.Groups(ctx, layout.Index)
	for i := 0; i < len(groups) && err == nil; i++ {
		var partitions []tree.Partition
		partitions, err = groups[i].Partitions(ctx)
		needed.addRefs(reflect.ValueOf(partitions))
	}
	return err
}

func (needed *marks) addEntries(ctx context.Context, from *tree.Cache, m *manifest.Manifest, index *manifest.Index, built *manifest.BuiltIndex) error {
	shape, err := keyindex.NewShape(m.Columns, index)
	if err != nil {
		return err
	}
	files, err := keyindex.NewReader(from, shape, built).Files(ctx)
	needed.addRefs(reflect.ValueOf(files))
	return err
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
