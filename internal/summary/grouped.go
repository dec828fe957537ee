package summary

import (
	"math"
	"math/bits"
	"strings"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

// Grouper computes the statistics of many groups of rows in one pass. It holds a buffer, so each goroutine has its own.
type Grouper struct {
	totals []total
}

// total measures from the first value that it sees. That lies within the spread of the values,
// so the variance loses no more digits than the count has.
type total struct {
	count             int64
	min, max, origin  uint64
	low, high         uint64
	distance, squares float64
}

// HasGroupedBounds reports whether Stats gives more than the counts of a type.
func HasGroupedBounds(t types.Type) bool { return HasRanks(t) || t.ID == types.Boolean }

// Stats returns the statistics of each group, given each row's group and each group's number of rows.
func (g *Grouper) Stats(t types.Type, v *rows.Vector, groups []int32, sizes []int64) []Stats {
	stats := make([]Stats, len(sizes))
	for i, size := range sizes {
		stats[i].Rows = size
	}
	for row, null := range v.Nulls {
		stats[groups[row]].Nulls += int64(null)
	}
	switch {
	case !HasGroupedBounds(t):
	case !v.Narrow:
		groupWide(t, v, groups, stats)
	default:
		g.totals = rows.Sized(g.totals, len(sizes))
		clear(g.totals)
		if t.IsFloat() {
			g.addReals(t.ID, v, groups)
		} else {
			g.addIntegers(v, groups)
		}
		for i := range stats {
			g.totals[i].finish(t, &stats[i])
		}
	}
	return stats
}

func (g *Grouper) addIntegers(v *rows.Vector, groups []int32) {
	totals, nulls := g.totals, v.Nulls
	for row, n := range v.Numbers[:len(groups)] {
		if row < len(nulls) && nulls[row] != 0 {
			continue
		}
		a := &totals[groups[row]]
		if a.count == 0 {
			a.min, a.origin = n, n
		}
		var carry uint64
		a.low, carry = bits.Add64(a.low, n, 0)
		d := float64(int64(n - a.origin))
		a.count, a.min, a.max, a.high = a.count+1, min(a.min, n), max(a.max, n), a.high+carry
		a.distance, a.squares = a.distance+d, a.squares+d*d
	}
	// A distance of 2^63 or more has wrapped round, so those groups are measured again.
	wide := false
	for i := range totals {
		if a := &totals[i]; a.max-a.min > math.MaxInt64 {
			a.distance, a.squares, wide = 0, 0, true
		}
	}
	for row := 0; wide && row < len(groups); row++ {
		if a, n := &totals[groups[row]], v.Numbers[row]; a.max-a.min > math.MaxInt64 && !v.IsNull(row) {
			d := float64(n) - float64(a.origin)
			a.distance, a.squares = a.distance+d, a.squares+d*d
		}
	}
}

// addReals keeps the origin's bits in origin and the sum's in low.
func (g *Grouper) addReals(id types.ID, v *rows.Vector, groups []int32) {
	totals, nulls := g.totals, v.Nulls
	for row, n := range v.Numbers[:len(groups)] {
		if row < len(nulls) && nulls[row] != 0 {
			continue
		}
		a, x := &totals[groups[row]], ordinal.Real(id, n)
		if a.count == 0 {
			a.min, a.origin = n, math.Float64bits(x)
		}
		d := x - math.Float64frombits(a.origin)
		a.count, a.min, a.max, a.low = a.count+1, min(a.min, n), max(a.max, n), math.Float64bits(math.Float64frombits(a.low)+x)
		a.distance, a.squares = a.distance+d, a.squares+d*d
	}
}

func (a *total) finish(t types.Type, s *Stats) {
	if a.count == 0 {
		return
	}
	s.Min.N, s.Max.N = a.min, a.max
	if !t.IsNumber() {
		return
	}
	mean := a.distance / float64(a.count)
	s.Sum, s.Squares = Sum{a.low, a.high}, max(0, a.squares-a.distance*mean)
	if t.IsFloat() {
		s.Excess = math.Float64frombits(a.origin) - ordinal.Real(t.ID, a.min) + mean
		return
	}
	if t.ID != types.UBigInt {
		s.Sum.addInteger(Sum{uint64(a.count) << 63, uint64(-a.count >> 1), uint64(-a.count >> 63)})
	}
	s.DeriveExcess(t)
}

// DeriveExcess sets Excess from the sum of a narrow, exact number, so that it need not be stored.
func (s *Stats) DeriveExcess(t types.Type) {
	least := sumOrdinals(t, []uint64{s.Min.N}, []int64{s.Count()})
	low, borrow := bits.Sub64(s.Sum[0], least[0], 0)
	s.Excess = (float64(s.Sum[1]-least[1]-borrow)*0x1p64 + float64(low)) / float64(s.Count())
}

func groupWide(t types.Type, v *rows.Vector, groups []int32, stats []Stats) {
	eachValue := func(use func(s *Stats, text string)) {
		for row, group := range groups {
			if !v.IsNull(row) {
				use(&stats[group], v.Text(row))
			}
		}
	}
	eachValue(func(s *Stats, text string) {
		if s.Min.S == "" || text < s.Min.S {
			s.Min.S = strings.Clone(text)
		}
		if text > s.Max.S {
			s.Max.S = strings.Clone(text)
		}
		s.Sum.addWide(t, text, 1)
	})
	eachValue(func(s *Stats, text string) { s.Excess += wideDistance(s.Min.S, text) / float64(s.Count()) })
	eachValue(func(s *Stats, text string) {
		d := wideDistance(s.Min.S, text) - s.Excess
		s.Squares += d * d
	})
}
