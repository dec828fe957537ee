package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/weftdb/weft/internal/bins"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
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
	reader, err := g.openReader(ctx, upTo(len(g.fields)), g.schema)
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
	macros := g.Macros[g.task.Partitioning]
	first := slices.Index(macros, g.task.Macro)
	if oneBin := !slices.Contains(macros[first+1:], g.task.Macro); oneBin || memoryOf(blocks) <= g.Limits.HoldBytes() {
		return g.writeBins(ctx, [][]block{blocks})
	}

	folder := filepath.Join(g.TempDir, "spill-"+uniqueName())
	defer func() { _ = os.RemoveAll(folder) }()
	byBin, err := g.spill(ctx, folder, blocks)
	if err != nil {
		return err
	}
	return g.writeBins(ctx, byBin)
}

// spill deals a macro-partition that does not fit in memory into its bins, on local disk.
func (g *gatherer) spill(ctx context.Context, folder string, blocks []block) ([][]block, error) {
	local, err := store.OpenLocal(folder)
	if err != nil {
		return nil, err
	}
	key := &g.keys[g.task.Partitioning]
	eachBin := rows.Identity(nil, bins.Count(&key.edges))
	routers, buffers := make([]*router, len(g.workers)), make([][]byte, len(g.workers))
	for lane, w := range g.workers {
		routers[lane] = g.newRouter(w)
		defer routers[lane].abort()
		if err := routers[lane].addRoute(ctx, local, fmt.Sprint(lane), key, eachBin); err != nil {
			return nil, err
		}
	}
	err = inParallel(ctx, len(routers), len(blocks), func(ctx context.Context, lane, i int) error {
		b, err := blocks[i].load(ctx, &buffers[lane], g.schema)
		if err != nil {
			return err
		}
		return routers[lane].add(b)
	})
	if err != nil {
		return nil, err
	}
	byBin := make([][]block, len(eachBin))
	for _, router := range routers {
		files, err := router.commit()
		if err != nil {
			return nil, err
		}
		spilled, err := listBlocks(ctx, local, files[0].Ref)
		if err != nil {
			return nil, err
		}
		for _, b := range spilled {
			byBin[b.Group] = append(byBin[b.Group], b)
		}
	}
	return byBin, nil
}

// writeBins loads as many whole groups of blocks as fit, writes them, and goes on. A group that
// cannot fit is a single bin, whose rows may be divided in any way; it is taken in equal shares.
func (g *gatherer) writeBins(ctx context.Context, groups [][]block) error {
	hold := g.Limits.HoldBytes()
	loads := [][]block{nil}
	for _, blocks := range groups {
		bytes := memoryOf(blocks)
		if memoryOf(loads[len(loads)-1])+bytes > hold {
			loads = append(loads, nil)
		}
		share, filled := bytes/(1+(bytes-1)/hold), int64(0)
		for _, b := range blocks {
			if filled >= share {
				loads, filled = append(loads, nil), 0
			}
			loads[len(loads)-1], filled = append(loads[len(loads)-1], b), filled+b.Memory
		}
	}
	buffers := make([][]byte, len(g.workers))
	for _, blocks := range loads {
		batches := make([]*rows.Batch, len(blocks))
		err := inParallel(ctx, len(g.workers), len(blocks), func(ctx context.Context, lane, i int) (err error) {
			batches[i], err = blocks[i].load(ctx, &buffers[lane], g.schema)
			return err
		})
		if err == nil {
			err = g.writeRows(ctx, batches, g.task.Partitioning)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
