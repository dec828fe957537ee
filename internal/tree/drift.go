package tree

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
)

// drift numbers a dataset's fields, some of whose files were written before it gained its last columns.
type drift struct{ columns, derived int }

// absent stands for a field that a file lacks, and that is therefore NULL in all of its rows.
const absent = -1

// For returns a view of the cache whose groups take the numbers of a version's fields, whenever their files were written.
func (c *Cache) For(m *manifest.Manifest) *Cache {
	if m.Structure == nil || !slices.ContainsFunc(m.Segments, func(s manifest.Segment) bool { return s.Columns != nil }) {
		return c
	}
	view := *c
	view.drift = &drift{len(m.Columns), len(m.Structure.Derived)}
	return &view
}

// adapt leaves the groups as they are, since other versions share them.
func (d *drift) adapt(groups []*Group) []*Group {
	if d == nil {
		return groups
	}
	adapted := make([]*Group, len(groups))
	for i, g := range groups {
		adapted[i] = new(*g)
		adapted[i].drift = d
	}
	return adapted
}

// stored numbers a field as a file of so many does.
func (d *drift) stored(field, fields int) int {
	switch {
	case d == nil || field < fields-d.derived:
		return field
	case field < d.columns:
		return absent
	}
	return field - d.columns + fields - d.derived
}

// inNodes is a field's number in a file of nodes.
func (g *Group) inNodes(field int) int {
	return g.drift.stored(field, len(g.file.Names)/len(partNames))
}

// absentStats takes each node's number of rows from the first field's statistics, which start with it.
func (g *Group) absentStats(ctx context.Context) (*statsColumn, error) {
	return cached(ctx, g.file.cache, cacheKey{g.file.ref.Key, g.index, absentColumn}, func() (*statsColumn, int, error) {
		blobs, err := g.file.column(ctx, g.index, g.columnOf(0, summary.PartStats))
		c := &statsColumn{make([]summary.Stats, len(blobs)), slices.Repeat([]bool{true}, len(blobs))}
		for i, blob := range blobs {
			rows, width := binary.Uvarint(blob[min(1, len(blob)):])
			if width <= 0 {
				return nil, 0, g.file.damaged(ordinal.ErrMalformed)
			}
			c.stats[i].Rows, c.stats[i].Nulls = int64(rows), int64(rows)
		}
		return c, 120 * len(blobs), err
	})
}

// absentEntries has an empty entry for each node.
func absentEntries[T any](ctx context.Context, g *Group, bytesEach int) ([]T, error) {
	return cached(ctx, g.file.cache, cacheKey{g.file.ref.Key, g.index, absentEntriesColumn}, func() ([]T, int, error) {
		return make([]T, g.Len), bytesEach * g.Len, nil
	})
}
