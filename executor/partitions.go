package executor

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// A partition or cell may be this much over its target in rows, and this small a share of it.
const (
	oversize  = 1.5
	undersize = 0.125
)

// gatherer turns rows in memory into partitions.
type gatherer struct {
	*attempt
	*keyed
	layouts []manifest.Layout
	// schemas has one for each layout, since an encoder remembers by schema what compressed best.
	schemas []*parquet.Schema
	workers []*worker
	files   atomic.Int64

	// indexes has a file of partitions' nodes for each layout that was written to.
	indexes map[int]*tree.Writer
	outputs []store.Writer
	root    *rootSlices
	commits *commits
}

func (a *attempt) newGatherer(ctx context.Context) (g *gatherer, err error) {
	g = &gatherer{attempt: a, layouts: a.Draft.Structure.Layouts(), workers: newWorkers(a.Limits.Threads), indexes: map[int]*tree.Writer{}}
	if g.keyed, err = newKeyed(a.Draft); err != nil {
		return nil, err
	}
	g.root = a.newRootSlices()
	for range g.layouts {
		schema, err := parquet.NewSchema(a.Draft.Columns)
		if err != nil {
			return nil, err
		}
		g.schemas = append(g.schemas, schema)
	}
	g.commits = newCommits(ctx, a.store, a.Limits)
	return g, nil
}

func (g *gatherer) layoutsOf(first int) []int {
	return slices.DeleteFunc(upTo(len(g.layouts)), func(l int) bool { return g.layouts[l].First != first })
}

// writeRows writes all layouts that have a partitioning first. It reorders the batches.
func (g *gatherer) writeRows(ctx context.Context, batches []*rows.Batch, first int) error {
	partitions, err := g.cutPartitions(ctx, batches, first)
	if err != nil || len(partitions) == 0 {
		return err
	}
	// Partitions are written side by side as far as memory allows; threads that are left share their columns.
	largest := int64(1)
	for _, p := range partitions {
		largest = max(largest, p.Bytes())
	}
	lanes := min(len(g.workers), len(partitions), int(max(1, g.Limits.WritingBytes()/largest)))
	layouts, size, idle := g.layoutsOf(first), len(g.workers)/lanes, make(chan *worker, len(g.workers))
	crew{g.workers[lanes*size:], idle}.retire()
	var started atomic.Int64

	var mu sync.Mutex
	finished, next := map[int][][]tree.Node{}, 0
	return parallel.Each(ctx, lanes, len(partitions), func(ctx context.Context, lane, p int) (err error) {
		started.Add(1)
		nodes, crew := make([][]tree.Node, len(layouts)), crew{g.workers[lane*size:][:size], idle}
		for i, layout := range layouts {
			if nodes[i], err = g.writePartition(ctx, crew, partitions[p], layout); err != nil {
				return err
			}
			g.advance(partitions[p].Len())
		}
		if int(started.Load()) == len(partitions) {
			crew.retire()
		}
		mu.Lock()
		defer mu.Unlock()
		for finished[p] = nodes; finished[next] != nil; next++ {
			for i, layout := range layouts {
				if err := g.index(layout, finished[next][i]); err != nil {
					return err
				}
			}
			delete(finished, next)
		}
		return nil
	})
}

// cutPartitions makes a partition of each bin, but joins a tiny bin to its neighbour and splits a large one.
func (g *gatherer) cutPartitions(ctx context.Context, batches []*rows.Batch, first int) ([]rows.Runs, error) {
	byBin, err := sortIntoBins(ctx, g.workers, &g.keys[first], batches)
	if err != nil {
		return nil, err
	}
	var joined []rows.Runs
	for _, bin := range slices.Sorted(maps.Keys(byBin)) {
		if last := len(joined) - 1; last >= 0 && g.belongTogether(joined[last], byBin[bin]) {
			joined[last] = append(joined[last], byBin[bin]...)
		} else {
			joined = append(joined, byBin[bin])
		}
	}
	split := make([][]rows.Runs, len(joined))
	err = parallel.Each(ctx, len(g.workers), len(joined), func(_ context.Context, lane, i int) error {
		split[i] = g.splitLarge(g.workers[lane], joined[i], first)
		return nil
	})
	return slices.Concat(split...), err
}

// belongTogether is true if either is tiny, or if their rows are so narrow that both make one partition.
func (g *gatherer) belongTogether(a, b rows.Runs) bool {
	narrow := g.Sizes.SizeBound && float64(a.Bytes()+b.Bytes()) <= 1.2*g.Sizes.PartitionRows*g.Sizes.Row.InMemory
	return narrow || float64(min(a.Len(), b.Len())) < undersize*g.Sizes.PartitionRows
}

func (g *gatherer) splitLarge(w *worker, runs rows.Runs, first int) (partitions []rows.Runs) {
	excess := float64(runs.Len()) / g.Sizes.PartitionRows
	if g.Sizes.SizeBound {
		excess = min(excess, float64(runs.Bytes())/g.Sizes.Row.InMemory/g.Sizes.PartitionRows)
	}
	excess = max(excess, oversize*float64(runs.Bytes())/float64(g.Sizes.PartitionMemory))
	if excess <= oversize || runs.Len() == 1 {
		return []rows.Runs{runs}
	}
	for _, part := range g.split(w, runs, first, int(math.Round(excess))) {
		partitions = append(partitions, g.splitLarge(w, part, first)...)
	}
	return partitions
}

// split cuts rows into equal ranges of a partitioning. Rows of one heavy value are cut along the
// next partitioning, so that they can still be told apart.
func (g *gatherer) split(w *worker, runs rows.Runs, first, count int) []rows.Runs {
	w.order = rows.Identity(w.order, runs.Len())
	for _, p := range []int{(first + 1) % len(g.keys), first} {
		w.column.Load(runs, g.keys[p].column)
		w.sort(w.order, &w.column)
	}
	count = min(count, len(w.order))
	w.ids = rows.Sized(w.ids, len(w.order))
	for rank, row := range w.order {
		w.ids[row] = int32(rank * count / len(w.order))
	}
	parts, ids := make([]rows.Runs, count), w.ids
	for _, run := range runs {
		w.sorter.Group(run, ids[:run.Len()], func(part int, group rows.Run) { parts[part] = append(parts[part], group) })
		ids = ids[run.Len():]
	}
	return parts
}

func (g *gatherer) index(layout int, nodes []tree.Node) error {
	if g.indexes[layout] == nil {
		// The file outlives the group of goroutines that first writes to it.
		out, err := g.store.CreateScratch(context.Background(), fmt.Sprintf("%s/index-%d-%s.parquet", job.ScratchFolder(g.Draft), layout, g.name))
		if err != nil {
			return err
		}
		g.outputs, g.indexes[layout] = append(g.outputs, out), tree.NewWriter(out, parquet.NewEncoder(), g.fields)
	}
	for _, node := range nodes {
		if err := g.indexes[layout].Add(node); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) commit(ctx context.Context) (map[int]store.Ref, error) {
	var mu sync.Mutex
	layouts, refs := slices.Collect(maps.Keys(g.indexes)), map[int]store.Ref{}
	err := parallel.Each(ctx, len(g.workers), len(layouts), func(_ context.Context, _, i int) error {
		ref, err := g.indexes[layouts[i]].Commit()
		mu.Lock()
		defer mu.Unlock()
		refs[layouts[i]] = ref
		return err
	})
	if err != nil {
		return nil, err
	}
	return refs, g.commits.wait()
}

func (g *gatherer) abort() {
	g.commits.abort()
	for _, out := range g.outputs {
		out.Abort()
	}
}
