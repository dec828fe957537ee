package executor

import (
	"cmp"
	"context"
	"hash/crc32"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// soundLayout lists the first of a segment's layouts whose rows are as they were written, so that no damage is copied under a good checksum.
func soundLayout(ctx context.Context, s store.Store, m *manifest.Manifest, segment manifest.Segment) (manifest.Layout, []manifest.SourceFile, error) {
	var damage error
	for _, layout := range segment.Layouts {
		files, err := listPartitions(ctx, s, layout, layout.Bytes <= mostVerifiedBytes)
		if intact, unknown := verdict(err); intact || unknown != nil {
			return layout, files, unknown
		}
		damage = cmp.Or(damage, err)
	}
	// If it was only the layout's index that failed, the rows can still be found.
	if _, err := partitionsOf(ctx, s, segment.Layouts[0]); err != nil && m.Source.Owned() {
		files, err := listOwnFiles(ctx, s, segment.Files)
		if intact, unknown := verdict(err); intact || unknown != nil {
			return segment.Layouts[0], files, unknown
		}
	}
	failure := errs.New(errs.DataCorrupted, "the stored files of dataset %q are damaged: %v", m.Name.Name, damage)
	if m.Source.Owned() {
		return manifest.Layout{}, nil, failure.WithHint("It has no other source. Run its query again: weft_datasets has the statement.")
	}
	return manifest.Layout{}, nil, failure.WithHint("Run STRUCTURE DATASET to build it again from its source, once any kept rows are given up " +
		"with REFRESH DATASET … WITH (missing = 'drop').")
}

func partitionsOf(ctx context.Context, s store.Store, layout manifest.Layout) (all []tree.Partition, err error) {
	groups, err := tree.NewCache(s, 0).Groups(ctx, layout.Index)
	if err != nil {
		return nil, err
	}
	err = inOrder(ctx, len(groups), func(ctx context.Context, i int) ([]tree.Partition, error) { return groups[i].Partitions(ctx) },
		func(_ int, partitions []tree.Partition) error {
			all = append(all, partitions...)
			return nil
		})
	return all, err
}

// listPartitions describes the files of a layout as a source's. It needs none of their summaries.
func listPartitions(ctx context.Context, s store.Store, layout manifest.Layout, verify bool) (files []manifest.SourceFile, err error) {
	all, err := partitionsOf(ctx, s, layout)
	if err != nil {
		return nil, err
	}
	err = inOrder(ctx, len(all), func(ctx context.Context, i int) (manifest.SourceFile, error) {
		if verify {
			if err := store.Verify(ctx, s, all[i].Data); err != nil {
				return manifest.SourceFile{}, err
			}
		}
		return describePartition(ctx, s, all[i])
	}, func(_ int, file manifest.SourceFile) error {
		files = append(files, file)
		return nil
	})
	return files, err
}

// listOwnFiles is listPartitions for the first layout of a dataset that was made from a query, whose manifest names the files too.
// Their chunks are verified as they are read.
func listOwnFiles(ctx context.Context, s store.Store, own []manifest.SourceFile) (files []manifest.SourceFile, err error) {
	err = inOrder(ctx, len(own), func(ctx context.Context, i int) (manifest.SourceFile, error) {
		key := strings.TrimPrefix(own[i].Path, strings.TrimSuffix(s.Locate(""), "/")+"/")
		return describePartition(ctx, s, tree.Partition{Data: store.Ref{Key: key, Size: own[i].Size, Footer: own[i].Footer, FooterChecksum: own[i].FooterChecksum}})
	}, func(_ int, file manifest.SourceFile) error {
		files = append(files, file)
		return nil
	})
	return files, err
}

func describePartition(ctx context.Context, s store.Store, p tree.Partition) (manifest.SourceFile, error) {
	const trailerBytes = 8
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
	footer, err := parquet.ParseFooter(end[:len(end)-trailerBytes])
	if err != nil {
		return file, err
	}
	for _, group := range footer.Groups {
		file.RowGroups = append(file.RowGroups, group.Rows)
	}
	return file, nil
}
