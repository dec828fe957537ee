package executor

import (
	"context"
	"errors"

	"github.com/weftdb/weft/internal/bins"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

// indexer works on one index of one segment. Its Draft has as its source just the files that the index points into.
type indexer struct {
	*attempt
	shape   *keyindex.Shape
	key     key
	workers []*worker
}

func (a *attempt) newIndexer() (x *indexer, err error) {
	p, indexed := *a.plan, *a.Draft
	indexed.Structure = &manifest.Structure{}
	if segment := indexed.Segments[0]; len(segment.Layouts) > 0 {
		making := &manifest.Making{From: []manifest.Segment{segment}, FromFiles: len(a.Indexing.Partitions)}
		indexed.Segments = []manifest.Segment{{Files: a.Indexing.Partitions, Making: making}}
	}
	p.Draft = &indexed
	x = &indexer{attempt: &attempt{executor: a.executor, plan: &p, task: a.task, name: a.name, report: a.report}, workers: newWorkers(a.Limits.Threads)}
	if x.shape, err = keyindex.NewShape(indexed.Columns, &indexed.Indexes[a.Indexing.Index]); err != nil {
		return nil, err
	}
	if x.key.spelled = x.shape; a.Indexing.Edges != nil {
		x.key.edges, _, err = ordinal.ReadList(a.Indexing.Edges)
	}
	return x, err
}

// openEntries reads entries, which take about so many bytes.
func (x *indexer) openEntries(ctx context.Context, entryBytes float64) (*reader, error) {
	fields := make([]int, x.shape.Values)
	for i := range fields {
		fields[i] = types.Find(x.Draft.Columns, x.shape.Columns[i].Name)
	}
	r, err := x.openReader(ctx, fields, x.shape.Types(), entryBytes)
	if err == nil {
		r.addPositions(x.shape.Columns[x.shape.Values:])
	}
	return r, err
}

// read adds the parts to the attempt's work, and calls use with each batch of their entries.
func (x *indexer) read(ctx context.Context, parts []planner.Part, use func(lane, part int, b *rows.Batch) error) error {
	r, err := x.openEntries(ctx, x.Indexing.Entry.InMemory)
	if err != nil {
		return err
	}
	defer r.close()
	for _, part := range parts {
		x.total.Add(part.Rows)
	}
	return r.read(ctx, parts, func(lane, part int, b *rows.Batch) error {
		x.advance(b.Len)
		return use(lane, part, b)
	})
}

// measure loads the first entries of a few row groups. Sorting makes them no larger than the scatter does.
func (x *indexer) measure(ctx context.Context) (size planner.RowSize, err error) {
	const places, placeBytes = 6, 256 << 10
	r, err := x.openEntries(ctx, float64(x.Limits.HoldBytes()))
	if err != nil {
		return size, err
	}
	defer r.close()
	r.maxBytes = placeBytes
	enough := errors.New("one batch is enough")
	for _, part := range planner.SpreadParts(x.Draft, places) {
		err := r.readPart(ctx, 0, part, rows.NewBatch(r.schema), func(b *rows.Batch) error {
			weight := part.Take / places / float64(b.Len)
			size.InMemory += weight * float64(b.All().Bytes())
			size.Scattered += weight * float64(len(new(framer).frame(rows.Runs{b.All()}).data))
			return enough
		})
		if !errors.Is(err, enough) {
			return size, err
		}
	}
	size.Encoded = size.Scattered
	return size, nil
}

// chooseEdges samples the keys, and cuts them into macro-partitions.
func (x *indexer) chooseEdges(ctx context.Context) (edges ordinal.List, err error) {
	// Macro-partitions are put together from finer bins.
	const binsInMacro, binsForExecutor, mostBins = 8, 64, 1 << 16
	count, entry := float64(x.Draft.Rows()), x.Indexing.Entry
	wanted := min(max(binsInMacro*count*entry.InMemory/float64(x.Fleet.HoldBytes()), float64(binsForExecutor*x.Fleet.Executors)), mostBins)
	x.Sizes = planner.Sizes{PartitionRows: count / wanted}
	fields := make([]int, x.shape.Keys)
	for i := range fields {
		fields[i] = types.Find(x.Draft.Columns, x.shape.Columns[i].Name)
	}
	sample, err := x.sampleKeys(ctx, fields, x.sampleParts(entry.InMemory), 0, entry.InMemory)
	if err != nil {
		return edges, err
	}
	w := x.workers[0]
	w.loadKey(&x.key, rows.Runs{sample.All()})
	fine := keyindex.Edges(&w.column, max(1, sample.Len/int(wanted)))
	sizes := make([]float64, fine.Len()+1)
	for _, bin := range bins.Assign(nil, &fine, &w.column) {
		sizes[bin] += count * entry.InMemory / float64(sample.Len)
	}
	macros := planner.Macros(sizes, x.Fleet, 1)
	for i, edge := range fine.Texts {
		if macros[i] != macros[i+1] {
			edges.Texts = append(edges.Texts, edge)
		}
	}
	return edges, nil
}

func (x *indexer) loadEntries(ctx context.Context) ([]*rows.Batch, error) {
	r, err := x.openEntries(ctx, x.Indexing.Entry.InMemory)
	if err != nil {
		return nil, err
	}
	defer r.close()
	return x.loadAll(ctx, r)
}
