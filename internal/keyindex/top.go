package keyindex

import (
	"context"
	"hash/crc32"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// rootFanouts is how much wider the root may be than another node. Any lookup loads it, so it is always in the cache.
const rootFanouts = 8

// WriteTop stores, under a key, the nodes above an index's files, which are in the order of their keys and must
// have an entry for each of so many rows. It leaves the result's ID to the caller.
func WriteTop(ctx context.Context, to store.Store, key string, shape *Shape, sizes Sizes, files []File, rows int64) (built manifest.BuiltIndex, err error) {
	var level []branch
	var all totals
	for i := range files {
		described, err := decodeNode(files[i].Branch, shape.Keys, &files[i].Ref)
		if err != nil {
			return built, err
		}
		level = append(level, described[0])
		all.entries += described[0].entries
		all.pages += described[0].pages
		built.Bytes += files[i].Ref.Size
	}
	if all.entries != rows {
		return built, errs.New(errs.Internal, "the index has %d entries, but the dataset has %d rows", all.entries, rows)
	}
	if all.pages <= int64(rootFanouts*sizes.Fanout) {
		if level, err = pagesBelow(ctx, to, shape, level); err != nil {
			return built, err
		}
	}

	var data []byte
	add := func(node []branch) parquet.Place {
		start := len(data)
		data = append(data, encodeNode(node)...)
		return parquet.Place{Offset: int64(start), Size: int64(len(data) - start), Checksum: crc32.ChecksumIEEE(data[start:])}
	}
	for len(level) > rootFanouts*sizes.Fanout {
		var parents []branch
		for node := range slices.Chunk(level, sizes.Fanout) {
			parents = append(parents, above(node, add(node)))
		}
		level = parents
	}
	root := add(level)

	built.Top, err = store.Put(ctx, to.Create, key, data)
	built.Top.Footer, built.Top.FooterChecksum = root.Offset, root.Checksum
	built.Bytes += built.Top.Size
	return built, err
}

// pagesBelow lets the root of a small index name the pages themselves.
func pagesBelow(ctx context.Context, from store.Store, shape *Shape, files []branch) ([]branch, error) {
	wanted := make([]*branch, len(files))
	for i := range files {
		wanted[i] = &files[i]
	}
	nodes, err := (&Reader{Shape: shape, cache: tree.NewCache(from, 0)}).nodes(ctx, wanted)
	return slices.Concat(nodes...), err
}
