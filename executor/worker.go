package executor

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/weftdb/weft/internal/bins"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/summary"
)

// worker is one thread's buffers.
type worker struct {
	sorter         rows.Sorter
	curve          bins.Curve
	tally          rows.Tally
	slicer         slicing.Slicer
	grouper        summary.Grouper
	speller        keyindex.Speller
	encoder        *parquet.Encoder
	column, values rows.Vector
	ids, order     []int32
	kept           []int32
	present        []byte
	// kernels is nil unless a plugin supplies them.
	kernels *kernelLane
}

func newWorkers(n int) []*worker {
	workers := make([]*worker, n)
	for i := range workers {
		workers[i] = &worker{encoder: parquet.NewEncoder()}
	}
	return workers
}

// placeOnCurves fills in the columns that the source does not give.
func (w *worker) placeOnCurves(k *keyed, b *rows.Batch) {
	for _, key := range k.keys {
		if len(key.axes) > 0 {
			b.SetNumbers(key.column, w.curve.Places(b.All(), key.fields, key.axes))
		}
	}
}

// loadKey fills the worker's column with what orders some rows.
func (w *worker) loadKey(key *key, runs rows.Runs) {
	if key.spelled != nil {
		w.speller.Spell(key.spelled, runs, &w.column)
	} else {
		w.column.Load(runs, key.column)
	}
}

// groupByBin reorders a batch so that each bin's rows are one run. If joined is not nil, bins with
// the same entry there make one group, of that number.
func (w *worker) groupByBin(key *key, joined []int32, b *rows.Batch, found func(id int, run rows.Run)) {
	w.loadKey(key, rows.Runs{b.All()})
	w.ids = bins.Assign(w.ids, &key.edges, &w.column)
	if joined != nil {
		for row, bin := range w.ids {
			w.ids[row] = joined[bin]
		}
	}
	w.sorter.Group(b.All(), w.ids, found)
}

// sortIntoBins reorders some batches, and returns the rows of each bin that has any, in the order of the batches.
func sortIntoBins(ctx context.Context, workers []*worker, by *key, batches []*rows.Batch) (map[int]rows.Runs, error) {
	type binRun struct {
		bin int
		run rows.Run
	}
	found := make([][]binRun, len(batches))
	err := parallel.Each(ctx, len(workers), len(batches), func(_ context.Context, lane, b int) error {
		workers[lane].groupByBin(by, nil, batches[b], func(bin int, run rows.Run) { found[b] = append(found[b], binRun{bin, run}) })
		return nil
	})
	byBin := map[int]rows.Runs{}
	for _, f := range slices.Concat(found...) {
		byBin[f.bin] = append(byBin[f.bin], f.run)
	}
	return byBin, err
}

// takeCell tallies some rows of the column that the worker has loaded.
func (w *worker) takeCell(cell []int32) {
	w.kept, w.present = w.column.Present(cell, w.kept, w.present)
	w.values.Take(&w.column, w.kept)
	w.tally.CountUncoded(&w.values)
}

// crew is the workers that write one partition at a time.
type crew struct {
	own []*worker
	// idle has those of the crews that have no partition left to start. Without their help, a task's last partition would have one thread.
	idle chan *worker
}

func (c crew) retire() {
	for _, w := range c.own {
		c.idle <- w
	}
}

// eachField shares a partition's fields among the crew, and any workers that are or become idle.
func (c crew) eachField(ctx context.Context, fields int, do func(w *worker, field int) error) error {
	var taken atomic.Int64
	allTaken, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	return parallel.Each(ctx, cap(c.idle), cap(c.idle), func(ctx context.Context, _, lane int) (err error) {
		defer stopWaiting()
		var w *worker
		if lane < len(c.own) {
			w = c.own[lane]
		} else {
			select {
			case w = <-c.idle:
				defer func() { c.idle <- w }()
				w.shareMeasures(c.own[0])
			case <-allTaken.Done():
				return nil
			}
		}
		for field := int(taken.Add(1) - 1); field < fields && err == nil; field = int(taken.Add(1) - 1) {
			if err = context.Cause(ctx); err == nil {
				err = do(w, field)
			}
		}
		return err
	})
}
