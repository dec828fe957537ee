package executor

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// mostVerifiedBytes bounds the reading that a STRUCTURE with nothing to do may cost.
const mostVerifiedBytes = 8 << 30

// Intact reports whether all of a version's layouts, summaries and indexes are as they were written. It fails if the store cannot tell.
// A large version is judged by the sizes of its files, unless the check is thorough.
func Intact(ctx context.Context, s store.Store, m *manifest.Manifest, thorough bool) (bool, error) {
	layouts, err := layoutFiles(ctx, s, m)
	if err != nil {
		return verdict(err)
	}
	indexes, err := indexFiles(ctx, s, m)
	if err != nil {
		return verdict(err)
	}
	return verdict(checkFiles(ctx, s, append(layouts, indexes...), thorough || m.StoredBytes() <= mostVerifiedBytes))
}

func layoutFiles(ctx context.Context, s store.Store, m *manifest.Manifest) (refs []store.Ref, _ error) {
	for _, segment := range m.Segments {
		refs = append(refs, segment.Summary, segment.Slices)
		for _, layout := range segment.Layouts {
			partitions, err := partitionsOf(ctx, s, layout)
			if err != nil {
				return nil, err
			}
			refs = append(refs, layout.Index)
			for _, p := range partitions {
				refs = append(refs, p.Data, p.Summaries, p.Blooms, p.Slices)
			}
		}
	}
	return refs, nil
}

func indexFiles(ctx context.Context, s store.Store, m *manifest.Manifest) (refs []store.Ref, _ error) {
	for i := range m.Indexes {
		shape, err := keyindex.NewShape(m.Columns, &m.Indexes[i])
		for j := 0; j < len(m.Segments) && err == nil; j++ {
			var files []store.Ref
			files, err = keyindex.NewReader(tree.NewCache(s, 0), shape, m.Segments[j].Built(&m.Indexes[i])).Files(ctx)
			refs = append(refs, files...)
		}
		if err != nil {
			return nil, err
		}
	}
	return refs, nil
}

// verdict tells damage from a store that is out of reach, which is no reason to build a dataset again or to give it up.
func verdict(err error) (intact bool, _ error) {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.ErrUnexpectedEOF) || errs.Has(err, errs.DataCorrupted) {
		return false, nil
	}
	return err == nil, err
}

// checkFiles reads them through, or else goes by the sizes in a listing.
func checkFiles(ctx context.Context, s store.Store, refs []store.Ref, read bool) error {
	refs = slices.DeleteFunc(refs, func(ref store.Ref) bool { return ref.Key == "" })
	if read {
		return parallel.Each(ctx, requestsAtOnce, len(refs), func(ctx context.Context, _, i int) error { return store.Verify(ctx, s, refs[i]) })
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

// jobFolderOf returns the catalog.JobFolder that a stored file lies in.
func jobFolderOf(key string) string {
	const depth = 3
	return strings.Join(strings.SplitN(key, "/", depth+1)[:depth], "/")
}
