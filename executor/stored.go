package executor

import (
	"context"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// partitionsOf lists those of a segment's first layout.
func partitionsOf(ctx context.Context, s store.Store, segment *manifest.Segment) (all []tree.Partition, err error) {
	groups, err := tree.NewCache(s, 0).Groups(ctx, segment.Layouts[manifest.IndexedLayout].Index)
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

// listPartitions describes the files of a segment's first layout as a source's.
func listPartitions(ctx context.Context, s store.Store, m *manifest.Manifest, segment *manifest.Segment) (files []manifest.SourceFile, err error) {
	const cacheBytes = 32 << 20
	partitions, err := partitionsOf(ctx, s, segment)
	if err != nil {
		return nil, err
	}
	cache, columns := tree.NewCache(s, cacheBytes), m.Columns
	if segment.Columns != nil {
		columns = segment.Columns
	}
	err = inOrder(ctx, len(partitions), func(ctx context.Context, number int) (file manifest.SourceFile, err error) {
		p := partitions[number]
		file = manifest.SourceFile{Path: s.Locate(p.Data.Key), Size: p.Data.Size, Footer: p.Data.Footer, FooterChecksum: p.Data.FooterChecksum}
		if p.Cells == 1 {
			file.RowGroups = []int64{p.Rows}
			return file, nil
		}
		groups, err := cache.Groups(ctx, p.Summaries)
		if err != nil {
			return file, err
		}
		for _, group := range groups {
			cells, err := group.Stats(ctx, 0, columns[0].Type)
			if err != nil {
				return file, err
			}
			for _, cell := range cells {
				file.RowGroups = append(file.RowGroups, cell.Rows)
			}
		}
		return file, nil
	}, func(_ int, file manifest.SourceFile) error {
		files = append(files, file)
		return nil
	})
	return files, err
}
