package executor

import (
	"github.com/weftdb/weft/internal/bins"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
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
