package executor

import (
	"context"
	"errors"
	"slices"

	"github.com/DataDog/zstd"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

// Measure sizes the rows of a draft that has some, as its job would, but in this process. It reads a few megabytes and stores nothing.
// It also returns the draft as the job would plan for it, with the files that would be read.
func Measure(ctx context.Context, s store.Store, draft *manifest.Manifest, setup Setup) (read *manifest.Manifest, row planner.RowSize, err error) {
	if read, err = inHand(ctx, s, draft, 0); err != nil {
		return nil, row, err
	}
	a := &attempt{executor: &executor{Setup: setup}, plan: &plan{Draft: read}}
	row, err = a.measureRows(ctx, sampledFields(draft.Structure))
	return read, row, err
}

// measureRows loads and encodes the start of a few row groups.
func (a *attempt) measureRows(ctx context.Context, keys []int) (size planner.RowSize, err error) {
	const places, placeBytes = planner.MeasuredPlaces, 2 << 20
	schema, err := parquet.NewSchema(a.Draft.Columns)
	if err != nil {
		return size, err
	}
	fields := upTo(len(a.Draft.Fields()))
	reader, err := a.openReader(ctx, fields, a.typesOf(fields), 1)
	if err != nil {
		return size, err
	}
	defer reader.close()
	reader.maxBytes = placeBytes

	enough := errors.New("one batch is enough")
	parts, workers := planner.SpreadParts(a.Draft, places), newWorkers(min(places, a.Limits.Threads))
	sizes := make([]planner.RowSize, len(parts))
	measure := func(ctx context.Context, lane, part int) error {
		err := reader.readPart(ctx, lane, parts[part], rows.NewBatch(reader.schema), func(b *rows.Batch) (err error) {
			if sizes[part], err = a.measureBatch(workers[lane], schema, keys, b); err != nil {
				return err
			}
			return enough
		})
		if errors.Is(err, enough) {
			return nil
		}
		return err
	}
	// The first place tells how many may be read at once.
	if err = parallel.Each(ctx, 1, 1, measure); err == nil {
		err = parallel.Each(ctx, a.readLanes(sizes[0].InMemory), len(parts)-1, func(ctx context.Context, lane, part int) error { return measure(ctx, lane, part+1) })
	}
	for part, s := range sizes {
		size.Add(s, parts[part].Take/places)
	}
	for _, p := range a.Draft.Structure.Partitionings {
		if len(p.Fields) > 1 {
			size.InMemory, size.Scattered = size.InMemory+8, size.Scattered+8
		}
	}
	return size, err
}

// measureBatch takes a batch for a cell.
func (a *attempt) measureBatch(w *worker, schema *parquet.Schema, keys []int, b *rows.Batch) (size planner.RowSize, err error) {
	count := float64(b.Len)
	size.InMemory, size.Keys = float64(b.All().Bytes())/count, float64(b.Project(keys).All().Bytes())/count
	size.Scattered = float64(len(new(framer).frame(rows.Runs{b.All()}).data)) / count

	var node []byte
	w.order = rows.Identity(w.order, b.Len)
	for field, f := range a.Draft.Fields() {
		w.column.Load(rows.Runs{b.All()}, field)
		w.takeCell(w.order)
		s := summary.Of(f.Type, &w.tally, int64(b.Len-w.values.Len), summary.CellLimits)
		for part := summary.PartStats; part&summary.AllParts != 0; part <<= 1 {
			node = s.Append(node, f.Type, part)
		}
		if hasBlooms(a.Draft, field, f.Type) && !s.Values.Complete() {
			size.Bloom += float64(len(summary.BloomOf(f.Type, &w.tally))) / count
		}
		if field >= len(a.Draft.Columns) {
			continue
		}
		chunks, err := w.encoder.Encode(schema, field, &w.values, &w.tally, w.present)
		if err != nil {
			return size, err
		}
		for _, chunk := range chunks {
			if size.Encoded += float64(chunk.Size()) / count; slices.Contains(keys, field) {
				size.KeysEncoded += float64(chunk.Size()) / count
			}
		}
	}
	if node, err = zstd.CompressLevel(nil, node, 1); err != nil {
		return size, err
	}
	size.Node = float64(len(node))
	size.Slice, err = w.sliceSize(a.typesOf(upTo(len(b.Columns))), b)
	return size, err
}

// sliceSize measures a stored slice, on slices of a batch's rows.
func (w *worker) sliceSize(schema []types.Type, b *rows.Batch) (float64, error) {
	const keyBytes = 12
	count := min(256, (b.Len+15)/16)
	sizes := make([]int64, count)
	w.ids = rows.Sized(w.ids, b.Len)
	for row := range w.ids {
		w.ids[row] = int32(row * count / b.Len)
		sizes[w.ids[row]]++
	}
	bytes := 0
	for field, t := range schema {
		w.column.Load(rows.Runs{b.All()}, field)
		encoded := slicing.AppendStats(nil, t, w.grouper.Stats(t, &w.column, rows.ByGroup(w.ids, sizes)))
		compressed, err := zstd.CompressLevel(nil, encoded, 1)
		if err != nil {
			return 0, err
		}
		bytes += min(len(encoded), len(compressed))
	}
	return keyBytes + float64(bytes)/float64(count), nil
}
