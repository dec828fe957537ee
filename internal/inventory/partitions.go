package inventory

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// Partitions reads a layout's index for the references to its partitions' files.
func Partitions(ctx context.Context, s store.Store, layout manifest.Layout) ([]tree.Partition, error) {
	groups, err := tree.NewCache(s, 0).Groups(ctx, layout.Index)
	if err != nil {
		return nil, err
	}
	byGroup, err := parallel.Map(ctx, store.RequestsAtOnce, len(groups), func(ctx context.Context, i int) ([]tree.Partition, error) { return groups[i].Partitions(ctx) })
	return slices.Concat(byGroup...), err
}

// AsSource describes the partitions of a layout as a source's files. It needs none of their summaries.
func AsSource(ctx context.Context, s store.Store, layout manifest.Layout, verify bool) ([]manifest.SourceFile, error) {
	all, err := Partitions(ctx, s, layout)
	if err != nil {
		return nil, err
	}
	return parallel.Map(ctx, store.RequestsAtOnce, len(all), func(ctx context.Context, i int) (manifest.SourceFile, error) {
		if verify {
			if err := store.Verify(ctx, s, all[i].Data); err != nil {
				return manifest.SourceFile{}, err
			}
		}
		return describePartition(ctx, s, all[i])
	})
}

// ownAsSource is AsSource for the first layout of a dataset that was made from a query, whose manifest names the files too.
// Their chunks are verified as they are read.
func ownAsSource(ctx context.Context, s store.Store, own []manifest.SourceFile) ([]manifest.SourceFile, error) {
	return parallel.Map(ctx, store.RequestsAtOnce, len(own), func(ctx context.Context, i int) (manifest.SourceFile, error) {
		data := store.Ref{Key: store.KeyOf(s, own[i].Path), Size: own[i].Size, Footer: own[i].Footer, FooterChecksum: own[i].FooterChecksum}
		return describePartition(ctx, s, tree.Partition{Data: data})
	})
}

// SoundLayout lists the first of a segment's layouts whose rows are as they were written, so that no damage is copied under a good checksum.
func SoundLayout(ctx context.Context, s store.Store, m *manifest.Manifest, segment manifest.Segment) (manifest.Layout, []manifest.SourceFile, error) {
	var damage error
	for _, layout := range segment.Layouts {
		files, err := AsSource(ctx, s, layout, layout.Bytes <= MostVerifiedBytes)
		if !store.IsDamage(err) {
			return layout, files, err
		}
		damage = cmp.Or(damage, err)
	}
	// If it was only the layout's index that failed, the rows can still be found.
	if _, err := Partitions(ctx, s, segment.Layouts[0]); err != nil && m.Source.Owned() {
		files, err := ownAsSource(ctx, s, segment.Files)
		if !store.IsDamage(err) {
			return segment.Layouts[0], files, err
		}
	}
	failure := errs.New(errs.DataCorrupted, "the stored files of dataset %q are damaged: %v", m.Name.Name, damage)
	if m.Source.Owned() {
		return manifest.Layout{}, nil, failure.WithHint("It has no other source. Run its query again: weft_datasets has the statement.")
	}
	return manifest.Layout{}, nil, failure.WithHint("Run STRUCTURE DATASET to build it again from its source, once any kept rows are given up " +
		"with REFRESH DATASET … WITH (missing = 'drop').")
}

func describePartition(ctx context.Context, s store.Store, p tree.Partition) (manifest.SourceFile, error) {
	file := manifest.SourceFile{Path: s.Locate(p.Data.Key), Size: p.Data.Size, Footer: p.Data.Footer, FooterChecksum: p.Data.FooterChecksum}
	if p.Cells == 1 {
		file.RowGroups = []int64{p.Rows}
		return file, nil
	}
	end := make([]byte, p.Data.Size-p.Data.Footer)
	if err := s.ReadAt(ctx, p.Data.Key, end, p.Data.Footer); err != nil {
		return file, err
	}
	if crc32.ChecksumIEEE(end) != p.Data.FooterChecksum {
		return file, errs.New(errs.DataCorrupted, "file %q is damaged: its footer's checksum is wrong", file.Path).
			WithHint("Run STRUCTURE DATASET to build it again.")
	}
	footer, err := parquet.ParseFooter(end[:len(end)-parquet.TrailerBytes])
	if err != nil {
		return file, err
	}
	for _, group := range footer.Groups {
		file.RowGroups = append(file.RowGroups, group.Rows)
	}
	return file, nil
}
