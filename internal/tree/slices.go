package tree

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// WriteSlices writes sets of slices, each as a row group of one row.
func WriteSlices(out store.Writer, encoder *parquet.Encoder, fields []types.Column, sets []*slicing.Set) (store.Ref, error) {
	names := []string{keysName}
	for i := range fields {
		names = append(names, fmt.Sprintf("stats_%d", i))
	}
	w := newBlobWriter(out, encoder, names)
	var buffer []byte
	for _, set := range sets {
		w.columns[0].AppendBytes(set.Append(buffer[:0]))
		for i, f := range fields {
			buffer = slicing.AppendStats(buffer[:0], f.Type, set.Stats[i])
			w.columns[1+i].AppendBytes(buffer)
		}
		if err := w.flush(); err != nil {
			return store.Ref{}, err
		}
	}
	return w.commit(true)
}

// SliceKeys reads the keys of a group that is a set of slices.
func (g *Group) SliceKeys(ctx context.Context) (*slicing.Keys, error) {
	all, err := decoded(ctx, g, 0, func(blob []byte, keys *slicing.Keys) (bytes int, err error) {
		*keys, err = slicing.ReadKeys(blob)
		return len(blob) + 24*len(keys.Units) + 16*len(keys.Values) + 16*len(keys.Slices), err
	})
	if err != nil {
		return nil, err
	}
	return &all[0], nil
}

// SliceStats reads one field's statistics in each slice.
func (g *Group) SliceStats(ctx context.Context, field int, t types.Type, keys *slicing.Keys) ([]summary.Stats, error) {
	if field = g.drift.stored(field, len(g.file.Names)-1); field == absent {
		stats := make([]summary.Stats, len(keys.Slices))
		for i, s := range keys.Slices {
			stats[i].Rows, stats[i].Nulls = s.Rows, s.Rows
		}
		return stats, nil
	}
	all, err := decoded(ctx, g, 1+field, func(blob []byte, stats *[]summary.Stats) (bytes int, err error) {
		*stats, err = slicing.ReadStats(blob, t, keys)
		return 120 * len(*stats), err
	})
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// SliceSet reads the whole set.
func (g *Group) SliceSet(ctx context.Context, fields []types.Column) (*slicing.Set, error) {
	keys, err := g.SliceKeys(ctx)
	if err != nil {
		return nil, err
	}
	set := &slicing.Set{Keys: *keys, Stats: make([][]summary.Stats, len(fields))}
	for i, f := range fields {
		if set.Stats[i], err = g.SliceStats(ctx, i, f.Type, keys); err != nil {
			return nil, err
		}
	}
	return set, nil
}
