package executor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
)

const (
	// Entries in memory are cut by key into pieces that are sorted within the processor's cache. Many more would be too ragged.
	pieceBytes, mostPieces = 4 << 20, 1024
	samplesInPiece         = 64
	// leastFileMemory is the entries that are worth a file, and so a thread, of their own.
	leastFileMemory = 16 << 20
)

// gatheredIndex is the result of a task that gathers a range of an index's keys.
type gatheredIndex struct {
	Files []keyindex.File `json:"files,omitempty"`
	// Overflow says that the entries did not fit one task after all, and that nothing was written.
	Overflow bool `json:"overflow,omitempty"`
}

// gatherIndex writes the files of one macro-partition, or of the whole index if that fits in memory.
func (a *attempt) gatherIndex(ctx context.Context) (any, error) {
	x, err := a.newIndexer()
	if err != nil {
		return nil, err
	}
	var r gatheredIndex
	write := func(ctx context.Context, batches []*rows.Batch) error {
		files, err := x.writeEntries(ctx, batches, len(r.Files))
		r.Files = append(r.Files, files...)
		return err
	}
	if a.Shuffle == nil {
		// Each entry is read, and then written.
		x.total.Store(2 * x.Draft.Rows())
		batches, err := x.loadEntries(ctx)
		if r.Overflow = errors.Is(err, errOverflow); r.Overflow {
			return r, nil
		} else if err == nil {
			err = write(ctx, batches)
		}
		return r, err
	}
	blocks, err := x.blocksOf(ctx, a.Shuffle.Gathers[a.task.Number])
	if err != nil {
		return nil, err
	}
	for _, b := range blocks {
		x.total.Add(b.rows)
	}
	s := &spiller{attempt: x.attempt, workers: x.workers, schema: x.shape.Types(), key: x.key, oneBin: true, use: write}
	err = s.load(ctx, blocks, 0)
	return r, err
}

// writeEntries sorts entries into files, whose names follow those of so many earlier ones.
func (x *indexer) writeEntries(ctx context.Context, batches []*rows.Batch, earlier int) ([]keyindex.File, error) {
	var all rows.Runs
	for _, b := range batches {
		all = append(all, b.All())
	}
	if all.Len() == 0 {
		return nil, nil
	}
	pieces, err := x.cutPieces(ctx, batches, all)
	if err != nil {
		return nil, err
	}
	sizes := keyindex.UsualSizes()
	filled := max(all.Len()/sizes.PageRows, int(all.Bytes())/sizes.PageBytes)/sizes.Fanout + 1
	count := min(len(pieces), max(filled, min(len(x.workers), int(all.Bytes()/leastFileMemory))))
	files := make([][]keyindex.File, count)
	err = parallel.Each(ctx, len(x.workers), count, func(ctx context.Context, _, share int) (err error) {
		created := 0
		w := keyindex.NewWriter(x.shape, sizes, func() (store.Writer, error) {
			created++
			return x.store.Create(ctx, fmt.Sprintf("%s/index-%s/%s-%05d-%04d-%03d.parquet",
				job.Folder(x.Draft), x.Draft.Indexes[x.Indexing.Index].ID, x.name, earlier, share, created))
		})
		defer w.Abort()
		for _, piece := range pieces[share*len(pieces)/count : (share+1)*len(pieces)/count] {
			if err := errors.Join(ctx.Err(), w.Add(piece)); err != nil {
				return err
			}
			x.advance(piece.Len())
		}
		files[share], err = w.Finish()
		return err
	})
	return slices.Concat(files...), err
}

// cutPieces reorders some batches, and returns all their rows in pieces that follow each other in the order of the keys.
func (x *indexer) cutPieces(ctx context.Context, batches []*rows.Batch, all rows.Runs) (pieces []rows.Runs, err error) {
	size := max(min(pieceBytes, x.Limits.HoldBytes()/int64(8*len(x.workers))), all.Bytes()/mostPieces, 1)
	key := key{spelled: x.shape}
	x.workers[0].loadKey(&key, sampleByBytes(all, max(1, size/samplesInPiece)))
	key.edges = keyindex.Edges(&x.workers[0].column, samplesInPiece)

	byBin, err := sortIntoBins(ctx, x.workers, &key, batches)
	for _, bin := range slices.Sorted(maps.Keys(byBin)) {
		for runs := byBin[bin]; len(runs) > 0; {
			count := len(runs)
			if keyindex.OneKey(&key.edges, bin) {
				count = 0
				for bytes := int64(0); count < len(runs) && bytes < size; count++ {
					bytes += runs[count].Bytes()
				}
			}
			pieces, runs = append(pieces, runs[:count]), runs[count:]
		}
	}
	return pieces, err
}

// sampleByBytes takes a random row for about every so many bytes, and at least one. It is seeded, so the same rows make the same files.
func sampleByBytes(all rows.Runs, stride int64) (sample rows.Runs) {
	random, passed := rand.New(rand.NewPCG(0, 0)), stride
	for _, r := range all {
		for passed += r.Bytes(); passed >= stride && r.Len() > 0; passed -= stride {
			row := r.Start + random.IntN(r.Len())
			sample = append(sample, rows.Run{Batch: r.Batch, Start: row, End: row + 1})
		}
	}
	return sample
}
