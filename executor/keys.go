package executor

import (
	"github.com/weftdb/weft/internal/bins"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

// keyed is the shape of a job's rows in memory: the fields, and then the place on each Hilbert curve.
type keyed struct {
	fields []types.Column
	schema []types.Type
	keys   []key
}

// key is one partitioning, or the key of an index.
type key struct {
	// spelled is set for an index, whose rows are ordered by their spelled keys and not by a column.
	spelled *keyindex.Shape
	// column orders the rows: the one field, or the place on the curve.
	column int
	fields []int
	axes   []ordinal.List
	edges  ordinal.List
	grids  []bins.Grid
}

func newKeyed(draft *manifest.Manifest) (k *keyed, err error) {
	k = &keyed{fields: draft.Fields()}
	for _, f := range k.fields {
		k.schema = append(k.schema, f.Type)
	}
	for p, partitioning := range draft.Structure.Partitionings {
		next := key{column: partitioning.Fields[0], fields: partitioning.Fields, grids: planner.Grids(draft, p)}
		if len(next.fields) > 1 {
			next.column, k.schema = len(k.schema), append(k.schema, types.Of(types.UBigInt))
		}
		k.keys = append(k.keys, next)
	}
	return k, k.setBins(draft.Segments[0].Bins)
}

// setBins takes those of each key, or none if they are yet to be chosen.
func (k *keyed) setBins(chosen []manifest.Bins) (err error) {
	for p, stored := range chosen {
		key := &k.keys[p]
		if key.edges, _, err = ordinal.ReadList(stored.Edges); err != nil {
			return err
		}
		key.axes = make([]ordinal.List, len(stored.Axes))
		for a, encoded := range stored.Axes {
			if key.axes[a], _, err = ordinal.ReadList(encoded); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachBin gives every bin a group of its own.
func (k *key) eachBin() []int32 { return rows.Identity(nil, bins.Count(&k.edges)) }

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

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
