package executor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/weftdb/weft/internal/bins"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/planner"
)

// deepestSpill bounds how often rows are dealt out again in search of pieces that fit.
const deepestSpill = 4

// writeBlocks writes the partitions of a range of the task's partitioning. If its rows do not fit in
// memory, it deals them out on local disk: by their bins at first, and then by finer ones.
func (g *gatherer) writeBlocks(ctx context.Context, blocks []block, depth int) (err error) {
	hold := g.Limits.HoldBytes()
	if memoryOf(blocks) <= hold {
		return g.load(ctx, blocks)
	}
	key, macros := g.keys[g.task.Partitioning], g.Macros[g.task.Partitioning]
	if oneBin := !slices.Contains(macros[slices.Index(macros, g.task.Macro)+1:], g.task.Macro); oneBin || depth > 0 {
		divisible := false
		if depth < deepestSpill {
			divisible, err = g.refine(ctx, &key, blocks)
		}
		if err != nil {
			return err
		}
		if !divisible {
			return g.writeInShares(ctx, blocks)
		}
	}
	folder := filepath.Join(g.TempDir, "spill-"+uniqueName())
	defer func() { _ = os.RemoveAll(folder) }()
	byBin, err := g.spill(ctx, folder, blocks, &key)
	var run []block
	for i := 0; i < len(byBin) && err == nil; i++ {
		if run = append(run, byBin[i]...); i+1 == len(byBin) || memoryOf(run)+memoryOf(byBin[i+1]) > hold {
			err, run = g.writeBlocks(ctx, run, depth+1), nil
		}
	}
	return err
}

// refine gives a key edges that cut some blocks into pieces that fit. It reports false if they seem to hold one value.
func (g *gatherer) refine(ctx context.Context, key *key, blocks []block) (bool, error) {
	const samplesPerPiece = 256
	stride := max(1, g.Limits.HoldBytes()/2/samplesPerPiece)
	w, sample := g.workers[0], rows.Vector{}
	sample.Reset(g.schema[key.column])
	var buffer []byte
	var passed, nulls int64
	for _, stored := range blocks {
		b, err := stored.load(ctx, &buffer, g.schema)
		if err != nil {
			return false, err
		}
		w.column.Load(rows.Runs{b.All()}, key.column)
		for row := range b.Len {
			for passed += (rows.Run{Batch: b, Start: row, End: row + 1}).Bytes(); passed >= stride; passed -= stride {
				if w.column.IsNull(row) {
					nulls++
				} else {
					sample.AppendFrom(&w.column, row)
				}
			}
		}
	}
	sorted := planner.SortedValues(&sample)
	key.edges = bins.Edges(sorted, bins.Cut(sorted, samplesPerPiece, key.grids), key.grids)
	return key.edges.Len() > 0 || nulls > 0 && sample.Len > 0, nil
}

// writeInShares takes rows that may be divided in any way, in equal shares that fit.
func (g *gatherer) writeInShares(ctx context.Context, blocks []block) error {
	bytes := memoryOf(blocks)
	share := bytes / (1 + (bytes-1)/g.Limits.HoldBytes())
	for len(blocks) > 0 {
		count, filled := 0, int64(0)
		for ; count < len(blocks) && filled < share; count++ {
			filled += blocks[count].Memory
		}
		if err := g.load(ctx, blocks[:count]); err != nil {
			return err
		}
		blocks = blocks[count:]
	}
	return nil
}

// load writes the partitions of blocks that fit in memory.
func (g *gatherer) load(ctx context.Context, blocks []block) error {
	batches, buffers := make([]*rows.Batch, len(blocks)), make([][]byte, len(g.workers))
	err := parallel.Each(ctx, len(g.workers), len(blocks), func(ctx context.Context, lane, i int) (err error) {
		batches[i], err = blocks[i].load(ctx, &buffers[lane], g.schema)
		return err
	})
	if err != nil {
		return err
	}
	return g.writeRows(ctx, batches, g.task.Partitioning)
}

// spill deals blocks into the bins of a key, on local disk.
func (g *gatherer) spill(ctx context.Context, folder string, blocks []block, key *key) ([][]block, error) {
	local, err := store.OpenLocal(folder)
	if err != nil {
		return nil, err
	}
	eachBin := rows.Identity(nil, bins.Count(&key.edges))
	routers, buffers := make([]*router, len(g.workers)), make([][]byte, len(g.workers))
	for lane, w := range g.workers {
		routers[lane] = g.newRouter(w)
		defer routers[lane].abort()
		if err := routers[lane].addRoute(ctx, local, fmt.Sprint(lane), key, eachBin); err != nil {
			return nil, err
		}
	}
	err = parallel.Each(ctx, len(routers), len(blocks), func(ctx context.Context, lane, i int) error {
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
