package executor

import (
	"context"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// mostVerifiedBytes bounds the reading that a STRUCTURE with nothing to do may cost.
const mostVerifiedBytes = 8 << 30

// Intact reports whether all of a version's stored files are as they were written: by their
// checksums, or by their sizes alone if there is too much to read.
func Intact(ctx context.Context, s store.Store, m *manifest.Manifest) bool {
	thorough := m.StoredBytes() <= mostVerifiedBytes
	intact := func(refs ...store.Ref) bool {
		for _, ref := range refs {
			if ref.Key == "" {
				continue
			}
			size, err := s.Size(ctx, ref.Key)
			if err != nil || size != ref.Size || thorough && store.Verify(ctx, s, ref) != nil {
				return false
			}
		}
		return true
	}
	for _, segment := range m.Segments {
		if !intact(segment.Summary, segment.Slices) {
			return false
		}
		for _, layout := range segment.Layouts {
			groups, err := tree.NewCache(s, 0).Groups(ctx, layout.Index)
			if err != nil || !intact(layout.Index) {
				return false
			}
			for _, group := range groups {
				partitions, err := group.Partitions(ctx)
				if err != nil {
					return false
				}
				for _, p := range partitions {
					if !intact(p.Data, p.Summaries, p.Blooms, p.Slices) {
						return false
					}
				}
			}
		}
	}
	return true
}
