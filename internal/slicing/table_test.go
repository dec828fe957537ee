package slicing

import (
	"reflect"
	"testing"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

func TestATableMergesAndCoarsensSets(t *testing.T) {
	date, day := types.Of(types.Date), ordinal.FromInt
	a, b := Tuple("").With(&ordinal.Value{S: "a"}), Tuple("").With(nil)
	one := func(u Unit, value Tuple, rows int64) *Set {
		return &Set{Keys{[]Unit{u}, []Tuple{value}, []Slice{{Rows: rows}}}, [][]summary.Stats{{{Rows: rows, Nulls: 1}}}}
	}
	table := &Table{Fields: []types.Column{{Type: date}}, Calendar: Calendar{Type: date}, Grain: "day"}
	for _, set := range []*Set{
		one(Unit{31, day(31), day(31)}, a, 1), one(Unit{30, day(30), day(30)}, a, 2), one(Unit{2, day(2), day(2)}, a, 4),
		one(Unit{2, day(2), day(2)}, a, 8), one(Unit{Number: nullUnit}, b, 16),
	} {
		table.Add(set)
	}
	if table.Len() != 4 || table.ValueCount() != 2 {
		t.Errorf("by day there are %d slices of %d values", table.Len(), table.ValueCount())
	}

	table.Coarsen("month")
	january := int64(1970 * 12)
	want := &Set{
		Keys{[]Unit{{Number: nullUnit}, {january, day(2), day(30)}, {january + 1, day(31), day(31)}}, []Tuple{b, a}, []Slice{{0, 0, 16}, {1, 1, 14}, {2, 1, 1}}},
		[][]summary.Stats{{{Rows: 16, Nulls: 1}, {Rows: 14, Nulls: 3}, {Rows: 1, Nulls: 1}}},
	}
	if got := table.Set(); !reflect.DeepEqual(got, want) {
		t.Errorf("by month it is %v, want %v", got, want)
	}
	table.Coarsen("")
	if got := table.Set().Slices; !reflect.DeepEqual(got, []Slice{{0, 0, 16}, {0, 1, 15}}) {
		t.Errorf("for all time it is %v", got)
	}
}
