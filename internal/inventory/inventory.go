// Package inventory lists the stored files of a version, which its manifest names only through indexes, and checks them.
package inventory

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// MostVerifiedBytes bounds the reading that a check may cost unless it is asked to be thorough.
const MostVerifiedBytes = 8 << 30

// Intact reports whether all of a version's layouts, summaries and indexes are as they were written. It fails if the store cannot tell.
// A large version is judged by the sizes of its files, unless the check is thorough.
func Intact(ctx context.Context, s store.Store, m *manifest.Manifest, thorough bool) (bool, error) {
	refs, err := builtFiles(ctx, s, m)
	if err == nil {
		err = checkFiles(ctx, s, refs, thorough || m.StoredBytes() <= MostVerifiedBytes)
	}
	if store.IsDamage(err) {
		return false, nil
	}
	// A store that is out of reach is no reason to build a dataset again.
	return err == nil, err
}

func builtFiles(ctx context.Context, s store.Store, m *manifest.Manifest) (refs []store.Ref, _ error) {
	for _, segment := range m.Segments {
		refs = append(refs, segment.Summary, segment.Slices)
		for _, layout := range segment.Layouts {
			partitions, err := Partitions(ctx, s, layout)
			if err != nil {
				return nil, err
			}
			refs = append(refs, layout.Index)
			for _, p := range partitions {
				refs = append(refs, p.Data, p.Summaries, p.Blooms, p.Slices)
			}
		}
		for i := range m.Indexes {
			files, err := IndexFiles(ctx, s, m, &m.Indexes[i], segment.Built(&m.Indexes[i]))
			if err != nil {
				return nil, err
			}
			refs = append(refs, files...)
		}
	}
	return refs, nil
}

// IndexFiles lists those of one index of one segment.
func IndexFiles(ctx context.Context, s store.Store, m *manifest.Manifest, index *manifest.Index, built *manifest.BuiltIndex) ([]store.Ref, error) {
	shape, err := keyindex.NewShape(m.Columns, index)
	if err != nil {
		return nil, err
	}
	return keyindex.NewReader(tree.NewCache(s, 0), shape, built).Files(ctx)
}

// checkFiles reads them through, or else goes by the sizes in a listing.
func checkFiles(ctx context.Context, s store.Store, refs []store.Ref, read bool) error {
	refs = slices.DeleteFunc(refs, func(ref store.Ref) bool { return ref.Key == "" })
	if read {
		return parallel.Each(ctx, store.RequestsAtOnce, len(refs), func(ctx context.Context, _, i int) error { return store.Verify(ctx, s, refs[i]) })
	}
	sizes, listed := map[string]int64{}, map[string]bool{}
	for _, ref := range refs {
		if folder := jobFolderOf(ref.Key); !listed[folder] {
			objects, err := s.List(ctx, folder)
			if err != nil {
				return err
			}
			for _, object := range objects {
				sizes[object.Key] = object.Size
			}
			listed[folder] = true
		}
		if size, found := sizes[ref.Key]; !found || size != ref.Size {
			return fs.ErrNotExist
		}
	}
	return nil
}

// jobFolderOf returns the job.Folder that a stored file lies in.
func jobFolderOf(key string) string {
	const depth = 3
	return strings.Join(strings.SplitN(key, "/", depth+1)[:depth], "/")
}
