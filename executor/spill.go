package executor

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/weftdb/weft/internal/bins"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

// deepestSpill bounds how often rows are dealt out again in search of pieces that fit.
const deepestSpill = 4

// spiller loads the blocks of a macro-partition in pieces that fit in memory, in the order of their key's bins.
type spiller struct {
	*attempt
	workers []*worker
	schema  []types.Type
	key     key
	// oneBin is set if the key's own bins cannot divide the blocks.
	oneBin bool
	use    func(context.Context, []*rows.Batch) error
}

// load deals rows that do not fit out on local disk: by their bins at first, and then by finer ones.
func (s *spiller) load(ctx context.Context, blocks []block, depth int) (err error) {
	hold, key := s.Limits.HoldBytes(), s.key
	if memoryOf(blocks) <= hold {
		return s.loadWhole(ctx, blocks)
	}
	if s.oneBin || depth > 0 {
		divisible := false
		// An index must be in order, and each round at least takes a key out of the rest.
		if depth < deepestSpill || key.spelled != nil {
			divisible, err = s.refine(ctx, &key, blocks)
		}
		if err != nil {
			return err
		}
		if !divisible {
			return s.loadInShares(ctx, blocks)
		}
	}
	folder := filepath.Join(s.TempDir, "spill-"+uniqueName())
	defer func() { _ = os.RemoveAll(folder) }()
	byBin, err := s.spill(ctx, folder, blocks, &key)
	var run []block
	for i := 0; i < len(byBin) && err == nil; i++ {
		if run = append(run, byBin[i]...); i+1 == len(byBin) || memoryOf(run)+memoryOf(byBin[i+1]) > hold {
			err, run = s.load(ctx, run, depth+1), nil
		}
	}
	return err
}

// refine gives a key edges that cut some blocks into pieces that fit. It reports false if they seem to hold one value,
// or for an index, only if they do.
func (s *spiller) refine(ctx context.Context, key *key, blocks []block) (bool, error) {
	const samplesPerPiece = 256
	stride := max(1, s.Limits.HoldBytes()/2/samplesPerPiece)
	w, sample := s.workers[0], rows.Vector{}
	if sample.Reset(s.schema[key.column]); key.spelled != nil {
		sample.Reset(types.Of(types.Blob))
	}
	var passed, nulls int64
	var first string
	varied := false
	err := s.eachBatch(ctx, 1, blocks, func(_, _ int, b *rows.Batch) error {
		w.loadKey(key, rows.Runs{b.All()})
		for row := range b.Len {
			if key.spelled != nil && !varied && w.column.Text(row) != first {
				first, varied = string(w.column.Bytes(row)), first != ""
			}
			for passed += (rows.Run{Batch: b, Start: row, End: row + 1}).Bytes(); passed >= stride; passed -= stride {
				if w.column.IsNull(row) {
					nulls++
				} else {
					sample.AppendFrom(&w.column, row)
				}
			}
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	if key.spelled != nil {
		key.edges = keyindex.Edges(&sample, samplesPerPiece)
		return varied, nil
	}
	sorted := sample.SortedValues()
	key.edges = bins.Edges(sorted, bins.Cut(sorted, samplesPerPiece, key.grids), key.grids)
	return key.edges.Len() > 0 || nulls > 0 && sample.Len > 0, nil
}

// loadInShares takes rows that may be divided in any way, in equal shares that fit.
func (s *spiller) loadInShares(ctx context.Context, blocks []block) error {
	bytes := memoryOf(blocks)
	share := bytes / (1 + (bytes-1)/s.Limits.HoldBytes())
	for len(blocks) > 0 {
		count, filled := 0, int64(0)
		for ; count < len(blocks) && filled < share; count++ {
			filled += blocks[count].memory
		}
		if err := s.loadWhole(ctx, blocks[:count]); err != nil {
			return err
		}
		blocks = blocks[count:]
	}
	return nil
}

// loadWhole takes blocks that fit in memory.
func (s *spiller) loadWhole(ctx context.Context, blocks []block) error {
	batches := make([][]*rows.Batch, len(blocks))
	// A lane holds one block besides, and waits for the store about as long as it works.
	err := s.eachBatch(ctx, 2*len(s.workers), blocks, func(_, block int, b *rows.Batch) error {
		batches[block] = append(batches[block], b)
		return nil
	})
	if err != nil {
		return err
	}
	return s.use(ctx, slices.Concat(batches...))
}

func (s *spiller) eachBatch(ctx context.Context, lanes int, blocks []block, use func(lane, block int, b *rows.Batch) error) error {
	var largest int64
	for _, b := range blocks {
		largest = max(largest, b.memory)
	}
	lanes = min(lanes, planner.BlocksAtOnce(s.Limits, largest))
	buffers := make([][]byte, lanes)
	return parallel.Each(ctx, lanes, len(blocks), func(ctx context.Context, lane, i int) error {
		batches, err := blocks[i].load(ctx, &buffers[lane], s.schema)
		for b := 0; b < len(batches) && err == nil; b++ {
			err = use(lane, i, batches[b])
		}
		return err
	})
}

// spill deals blocks into the bins of a key, on local disk.
func (s *spiller) spill(ctx context.Context, folder string, blocks []block, key *key) ([][]block, error) {
	local, err := store.OpenLocal(folder)
	if err != nil {
		return nil, err
	}
	eachBin := key.eachBin()
	router := s.newRouter(ctx, local, s.workers, route{key, eachBin, "blocks"})
	// This executor reads them, and it may be smaller than any that the job was planned for.
	router.out[0].blockMemory = planner.BlockMemory(s.Limits)
	if err := s.eachBatch(ctx, len(s.workers), blocks, func(lane, _ int, b *rows.Batch) error { return router.add(lane, b) }); err != nil {
		return nil, err
	}
	spilled, err := router.finish(ctx)
	if err != nil {
		return nil, err
	}
	byBin := make([][]block, len(eachBin))
	for _, b := range spilled[0] {
		byBin[b.group] = append(byBin[b.group], b)
	}
	return byBin, nil
}
