package slicing

import (
	"slices"
	"sort"

	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

// Slicer finds each row's slice. It holds buffers, so each goroutine has its own.
type Slicer struct {
	column, present rows.Vector
	tally           rows.Tally
	order, kept     []int32
	flags           []byte
	pairs           rows.Vector
}

// Coded is a number for each row.
type Coded []int32

// code tallies a column. The code of NULL is the number of values.
func (s *Slicer) code(runs rows.Runs, column int) Coded {
	s.column.Load(runs, column)
	s.order = rows.Identity(s.order, s.column.Len)
	s.kept, s.flags = s.column.Present(s.order, s.kept, s.flags)
	s.present.Take(&s.column, s.kept)
	s.tally.Count(&s.present)
	if len(s.kept) == s.column.Len {
		return slices.Clone(s.tally.Codes)
	}
	codes := slices.Repeat(Coded{int32(s.tally.Values.Len())}, s.column.Len)
	for i, row := range s.kept {
		codes[row] = s.tally.Codes[i]
	}
	return codes
}

// Units returns the units of a time column, and each row's.
func (s *Slicer) Units(runs rows.Runs, column int, calendar Calendar, grain Grain) ([]Unit, Coded) {
	if grain == "" {
		return []Unit{{}}, make(Coded, runs.Len())
	}
	codes := s.code(runs, column)
	var units []Unit
	values := s.tally.Values.Numbers
	unitOf := make([]int32, len(values)+1)
	for start := 0; start < len(values); {
		number, until := calendar.unit(grain, values[start])
		if start == 0 || number != units[len(units)-1].Number {
			units = append(units, Unit{Number: number, Min: values[start]})
		}
		// The last value may be infinite, which has no second to compare.
		later := values[start+1 : max(start+1, len(values)-1)]
		end := start + 1 + sort.Search(len(later), func(i int) bool { return calendar.Seconds(later[i]) >= until })
		units[len(units)-1].Max = values[end-1]
		for ; start < end; start++ {
			unitOf[start] = int32(len(units) - 1)
		}
	}
	if unitOf[len(values)] = int32(len(units)); s.present.Len < s.column.Len {
		units = append(units, Unit{Number: nullUnit})
	}
	for row, code := range codes {
		codes[row] = unitOf[code]
	}
	return units, codes
}

// Values returns the combinations of some columns' values that occur, and each row's.
func (s *Slicer) Values(runs rows.Runs, columns []int) ([]Tuple, Coded) {
	tuples, codes := []Tuple{""}, make(Coded, runs.Len())
	for _, column := range columns {
		next := s.code(runs, column)
		values, before := s.tally.Values.Clone(), tuples
		tuples = nil
		s.cross(codes, next, values.Len()+1, func(tuple, value int32, _ int64) {
			if int(value) == values.Len() {
				tuples = append(tuples, before[tuple].With(nil))
			} else {
				tuples = append(tuples, before[tuple].With(new(values.At(int(value)))))
			}
		})
		copy(codes, s.tally.Codes)
	}
	return tuples, codes
}

// cross calls found with each pair that occurs, in order, and leaves each row's in the tally.
func (s *Slicer) cross(a, b Coded, bCount int, found func(a, b int32, rows int64)) {
	s.pairs.Reset(types.Of(types.UBigInt))
	s.pairs.Len, s.pairs.Numbers = len(a), rows.Sized(s.pairs.Numbers, len(a))
	for row := range a {
		s.pairs.Numbers[row] = uint64(a[row])*uint64(bCount) + uint64(b[row])
	}
	s.tally.Count(&s.pairs)
	for i, pair := range s.tally.Values.Numbers {
		found(int32(pair/uint64(bCount)), int32(pair%uint64(bCount)), s.tally.Counts[i])
	}
}

// Cross returns the slices that occur, and each row's.
func (s *Slicer) Cross(units []Unit, unitOf Coded, values []Tuple, valueOf Coded) (Keys, Coded) {
	keys := Keys{Units: units, Values: values}
	s.cross(unitOf, valueOf, len(values), func(unit, value int32, rows int64) { keys.Slices = append(keys.Slices, Slice{unit, value, rows}) })
	return keys, slices.Clone(s.tally.Codes)
}
