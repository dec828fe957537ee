package slicing

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// Table merges sets.
type Table struct {
	Fields   []types.Column
	Calendar Calendar
	Grain    Grain

	set    Set
	units  map[int64]int32
	values map[Tuple]int32
	slices map[[2]int32]int32
}

// Len counts the slices.
func (t *Table) Len() int { return len(t.set.Slices) }

// ValueCount counts the combinations of values.
func (t *Table) ValueCount() int { return len(t.set.Values) }

// Add takes in a set whose grain is the table's, or finer.
func (t *Table) Add(other *Set) {
	if t.units == nil {
		t.units, t.values, t.slices = map[int64]int32{}, map[Tuple]int32{}, map[[2]int32]int32{}
		t.set = Set{Stats: make([][]summary.Stats, len(t.Fields))}
	}
	units, values := make([]int32, len(other.Units)), make([]int32, len(other.Values))
	for i, u := range other.Units {
		if t.Grain == "" {
			u = Unit{}
		} else if !u.IsNull() {
			u.Number, _ = t.Calendar.unit(t.Grain, u.Min)
		}
		units[i] = place(t.units, u.Number, &t.set.Units, u)
		merged := &t.set.Units[units[i]]
		merged.Min, merged.Max = min(merged.Min, u.Min), max(merged.Max, u.Max)
	}
	for i, v := range other.Values {
		values[i] = place(t.values, v, &t.set.Values, v)
	}
	targets := make([]int32, len(other.Slices))
	for i, s := range other.Slices {
		unit, value := units[s.Unit], values[s.Value]
		targets[i] = place(t.slices, [2]int32{unit, value}, &t.set.Slices, Slice{Unit: unit, Value: value})
		t.set.Slices[targets[i]].Rows += s.Rows
	}
	for field, f := range t.Fields {
		stats := append(t.set.Stats[field], make([]summary.Stats, t.Len()-len(t.set.Stats[field]))...)
		for i, target := range targets {
			stats[target].Add(f.Type, &other.Stats[field][i])
		}
		t.set.Stats[field] = stats
	}
}

func place[K comparable, V any](index map[K]int32, key K, list *[]V, entry V) int32 {
	at, found := index[key]
	if !found {
		at = int32(len(*list))
		index[key], *list = at, append(*list, entry)
	}
	return at
}

// Coarsen merges the units into those of a coarser grain.
func (t *Table) Coarsen(to Grain) {
	before := t.Set()
	t.Grain, t.units = to, nil
	t.Add(before)
}

// Set returns the slices in order of unit and value, so that the result does not depend on the order of adding.
func (t *Table) Set() *Set {
	if t.units == nil {
		return &Set{Stats: make([][]summary.Stats, len(t.Fields))}
	}
	out := &Set{Keys: Keys{Units: slices.Clone(t.set.Units), Values: slices.Sorted(slices.Values(t.set.Values))}}
	slices.SortFunc(out.Units, func(a, b Unit) int { return cmp.Compare(a.Number, b.Number) })
	moved := make([]Slice, t.Len())
	for i, s := range t.set.Slices {
		unit, _ := slices.BinarySearchFunc(out.Units, t.set.Units[s.Unit].Number, func(u Unit, number int64) int { return cmp.Compare(u.Number, number) })
		value, _ := slices.BinarySearch(out.Values, t.set.Values[s.Value])
		moved[i] = Slice{int32(unit), int32(value), s.Rows}
	}
	order := rows.Identity(nil, len(moved))
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(moved[a].Unit, moved[b].Unit), cmp.Compare(moved[a].Value, moved[b].Value))
	})
	out.Slices = pick(moved, order)
	for _, stats := range t.set.Stats {
		out.Stats = append(out.Stats, pick(stats, order))
	}
	return out
}

func pick[T any](all []T, order []int32) []T {
	picked := make([]T, len(order))
	for i, at := range order {
		picked[i] = all[at]
	}
	return picked
}
