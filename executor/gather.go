package executor

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/planner"
)

// gather writes the partitions of one macro-partition, or of the whole source if that fits in memory.
func (a *attempt) gather(ctx context.Context) (r result, err error) {
	g, err := a.newGatherer()
	if err != nil {
		return r, err
	}
	defer g.abort()
	if len(a.task.Inputs) == 0 {
		err = g.fromSource(ctx)
	} else {
		err = g.fromScatter(ctx)
	}
	if errors.Is(err, errOverflow) {
		return result{Overflow: true}, nil
	}
	if err == nil {
		r.Indexes, err = g.commit()
	}
	if err == nil {
		r.Slices, err = g.saveRootShare(ctx)
	}
	return r, err
}

var errOverflow = errors.New("the source does not fit in memory")

// fromSource decodes the source once for all layouts.
func (g *gatherer) fromSource(ctx context.Context) error {
	g.total.Store(g.Draft.Rows() * int64(1+len(g.layouts)))
	batches, err := g.loadSource(ctx)
	for p := 0; p < len(g.keys) && err == nil; p++ {
		err = g.writeRows(ctx, batches, p)
	}
	return err
}

func (g *gatherer) loadSource(ctx context.Context) ([]*rows.Batch, error) {
	reader, err := g.openReader(ctx, upTo(len(g.fields)), g.schema, g.Sizes.Row.InMemory)
	if err != nil {
		return nil, err
	}
	defer reader.close()
	parts := planner.ReadParts(g.Draft, g.Limits)
	loaded := make([][]*rows.Batch, len(parts))
	var held atomic.Int64
	err = reader.read(ctx, parts, func(lane, part int, b *rows.Batch) error {
		g.workers[lane].placeOnCurves(g.keyed, b)
		if held.Add(b.All().Bytes()) > g.Limits.HoldBytes() {
			return errOverflow
		}
		loaded[part] = append(loaded[part], b.Clone())
		g.advance(b.Len)
		return nil
	})
	return slices.Concat(loaded...), err
}

func (g *gatherer) fromScatter(ctx context.Context) error {
	var blocks []block
	for _, input := range g.task.Inputs {
		all, err := listBlocks(ctx, g.store, input)
		if err != nil {
			return err
		}
		blocks = append(blocks, slices.DeleteFunc(all, func(b block) bool { return b.Group != g.task.Macro })...)
	}
	for _, b := range blocks {
		g.total.Add(int64(b.Rows * len(g.layoutsOf(g.task.Partitioning))))
	}
	return g.writeBlocks(ctx, blocks, 0)
}
