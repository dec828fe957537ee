package executor

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

// gathered is a gather task's result.
type gathered struct {
	// Nodes has, for each layout that the task wrote to, a file with a node for each of its partitions.
	Nodes  map[int]store.Ref `json:"nodes,omitempty"`
	Slices []sliceShare      `json:"slices,omitempty"`
	// Bins and Slicing are what a task that held the whole source chose.
	Bins    []manifest.Bins `json:"bins,omitempty"`
	Slicing planner.Slicing `json:"slicing,omitzero"`
	// Overflow says that the source did not fit one task after all, and that nothing was written.
	Overflow bool `json:"overflow,omitempty"`
}

// gather writes the partitions of one macro-partition, or of the whole source if that fits in memory.
func (a *attempt) gather(ctx context.Context) (any, error) {
	g, err := a.newGatherer(ctx)
	if err != nil {
		return nil, err
	}
	defer g.abort()
	defer a.useKernels(ctx, g.workers)()
	if a.Shuffle == nil {
		err = g.fromSource(ctx)
	} else {
		err = g.fromScatter(ctx, a.Shuffle.Gathers[a.task.Number])
	}
	if errors.Is(err, errOverflow) {
		return gathered{Overflow: true}, nil
	}
	var r gathered
	if a.Shuffle == nil {
		r.Bins, r.Slicing = a.Draft.Segments[0].Bins, a.Slicing
	}
	if err == nil {
		r.Nodes, err = g.commit(ctx)
	}
	if err == nil {
		r.Slices, err = g.saveRootShare(ctx)
	}
	return r, err
}

func (a *attempt) closeGather(ctx context.Context) (next, error) {
	a.Nodes = map[int][]store.Ref{}
	err := eachResult(ctx, a, func(_ string, r gathered) error {
		if r.Overflow {
			return errOverflow
		}
		if a.Shuffle == nil {
			a.Draft.Segments[0].Bins, a.Slicing = r.Bins, r.Slicing
		}
		for layout, nodes := range r.Nodes {
			a.Nodes[layout] = append(a.Nodes[layout], nodes)
		}
		a.Slices = append(a.Slices, r.Slices...)
		return nil
	})
	if a.Overflowed = errors.Is(err, errOverflow); a.Overflowed {
		return a.toSample(0), nil
	} else if err != nil {
		return next{}, err
	}
	if a.Shuffle == nil && a.Draft.Segments[0].IsAdded() {
		return a.mergeHere(ctx)
	}
	return a.toMerge(), a.dropShuffle(ctx)
}

var errOverflow = errors.New("the source does not fit in memory")

// fromSource decodes the source once, for the sample and for all layouts.
func (g *gatherer) fromSource(ctx context.Context) error {
	g.total.Store(g.Draft.Rows() * int64(1+len(g.layouts)))
	batches, err := g.loadSource(ctx)
	if err == nil {
		err = g.chooseBinsFrom(ctx, batches)
	}
	for p := 0; p < len(g.keys) && err == nil; p++ {
		err = g.writeRows(ctx, batches, p)
	}
	return err
}

func (g *gatherer) chooseBinsFrom(ctx context.Context, batches []*rows.Batch) error {
	// Other attempts share the plan.
	own, draft := *g.plan, *g.Draft
	draft.Segments = slices.Clone(draft.Segments)
	own.Draft, g.plan = &draft, &own
	if err := g.chooseBins(g.sampleLoaded(batches)); err != nil {
		return err
	}
	if err := g.setBins(draft.Segments[0].Bins); err != nil {
		return err
	}
	g.root = g.newRootSlices()
	return parallel.Each(ctx, len(g.workers), len(batches), func(_ context.Context, lane, b int) error {
		g.workers[lane].placeOnCurves(g.keyed, batches[b])
		return nil
	})
}

func (g *gatherer) loadSource(ctx context.Context) ([]*rows.Batch, error) {
	reader, err := g.openReader(ctx, upTo(len(g.fields)), g.schema, g.Sizes.Row.InMemory)
	if err != nil {
		return nil, err
	}
	defer reader.close()
	return g.loadAll(ctx, reader)
}

// loadAll reads all of the draft's rows, or fails with errOverflow.
func (a *attempt) loadAll(ctx context.Context, from *reader) ([]*rows.Batch, error) {
	parts := planner.ReadParts(a.Draft, planner.WholeSource(a.Draft), a.Limits)
	loaded := make([][]*rows.Batch, len(parts))
	var held atomic.Int64
	err := from.read(ctx, parts, func(_, part int, b *rows.Batch) error {
		if held.Add(b.All().Bytes()) > a.Limits.HoldBytes() {
			return errOverflow
		}
		loaded[part] = append(loaded[part], b.Clone())
		a.advance(b.Len)
		return nil
	})
	return slices.Concat(loaded...), err
}

func (g *gatherer) fromScatter(ctx context.Context, t gatherTask) error {
	blocks, err := g.blocksOf(ctx, t)
	if err != nil {
		return err
	}
	for _, b := range blocks {
		g.total.Add(b.rows * int64(len(g.layoutsOf(t.Route))))
	}
	s := &spiller{
		attempt: g.attempt, workers: g.workers, schema: g.schema, key: g.keys[t.Route],
		oneBin: g.isOneBin(t.Route, t.Macro),
		use:    func(ctx context.Context, batches []*rows.Batch) error { return g.writeRows(ctx, batches, t.Route) },
	}
	return s.load(ctx, blocks, 0)
}
