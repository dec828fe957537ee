package summary

import (
	"math"
	"math/bits"
	"strings"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

// Grouper computes the statistics of many groups of rows. It holds buffers, so each goroutine has its own.
type Grouper struct {
	kept  []int32
	flags []byte
}

// HasGroupedBounds reports whether Stats gives more than the counts of a type.
func HasGroupedBounds(t types.Type) bool { return HasRanks(t) || t.ID == types.Boolean }

// Stats returns the statistics of each group of rows.
func (g *Grouper) Stats(t types.Type, v *rows.Vector, groups [][]int32) []Stats {
	stats, bounded, isNumber, isFloat := make([]Stats, len(groups)), HasGroupedBounds(t), t.IsNumber(), t.IsFloat()
	for i, group := range groups {
		s := &stats[i]
		if s.Rows = int64(len(group)); len(v.Nulls) > 0 {
			g.kept, g.flags = v.Present(group, g.kept, g.flags)
			s.Nulls, group = int64(len(group)-len(g.kept)), g.kept
		}
		switch {
		case !bounded || len(group) == 0:
		case !v.Narrow:
			s.measureWide(t, v, group)
		case isFloat:
			s.measureReals(t.ID, v.Numbers, group)
		case isNumber:
			s.measureIntegers(t, v.Numbers, group)
		default:
			low, high := uint64(math.MaxUint64), uint64(0)
			for _, row := range group {
				low, high = min(low, v.Numbers[row]), max(high, v.Numbers[row])
			}
			s.Min.N, s.Max.N = low, high
		}
	}
	return stats
}

// measureIntegers measures from the first value. That lies within the spread of the values, so the variance loses no more
// digits than the count has.
func (s *Stats) measureIntegers(t types.Type, numbers []uint64, group []int32) {
	origin, count := numbers[group[0]], int64(len(group))
	least, most := origin, origin
	var low, high, carry uint64
	var distance, squares float64
	for _, row := range group {
		n := numbers[row]
		low, carry = bits.Add64(low, n, 0)
		high, _ = bits.Add64(high, 0, carry)
		d := float64(int64(n - origin))
		least, most, distance, squares = min(least, n), max(most, n), distance+d, squares+d*d
	}
	// A distance of 2^63 or more has wrapped round.
	if most-least > math.MaxInt64 {
		distance, squares = 0, 0
		for _, row := range group {
			d := float64(numbers[row]) - float64(origin)
			distance, squares = distance+d, squares+d*d
		}
	}
	s.Min.N, s.Max.N, s.Sum, s.Squares = least, most, Sum{low, high}, max(0, squares-distance*(distance/float64(count)))
	if t.ID != types.UBigInt {
		s.Sum.addInteger(Sum{uint64(count) << 63, uint64(-count >> 1), uint64(-count >> 63)})
	}
	s.DeriveExcess(t)
}

// measureReals is measureIntegers for floats.
func (s *Stats) measureReals(id types.ID, numbers []uint64, group []int32) {
	least, most, origin := numbers[group[0]], numbers[group[0]], ordinal.Real(id, numbers[group[0]])
	var sum, distance, squares float64
	for _, row := range group {
		n := numbers[row]
		x := ordinal.Real(id, n)
		d := x - origin
		least, most, sum, distance, squares = min(least, n), max(most, n), sum+x, distance+d, squares+d*d
	}
	mean := distance / float64(len(group))
	s.Min.N, s.Max.N, s.Sum = least, most, Sum{math.Float64bits(sum)}
	s.Excess, s.Squares = origin-ordinal.Real(id, least)+mean, max(0, squares-distance*mean)
}

// DeriveExcess sets Excess from the sum of a narrow, exact number, so that it need not be stored.
func (s *Stats) DeriveExcess(t types.Type) {
	least := sumOrdinals(t, []uint64{s.Min.N}, []int64{s.Count()})
	low, borrow := bits.Sub64(s.Sum[0], least[0], 0)
	s.Excess = (float64(s.Sum[1]-least[1]-borrow)*0x1p64 + float64(low)) / float64(s.Count())
}

func (s *Stats) measureWide(t types.Type, v *rows.Vector, group []int32) {
	least, most := v.Text(int(group[0])), v.Text(int(group[0]))
	for _, row := range group {
		text := v.Text(int(row))
		least, most = min(least, text), max(most, text)
		s.Sum.addWide(t, text, 1)
	}
	s.Min.S, s.Max.S = strings.Clone(least), strings.Clone(most)
	for _, row := range group {
		s.Excess += wideDistance(least, v.Text(int(row))) / float64(len(group))
	}
	for _, row := range group {
		d := wideDistance(least, v.Text(int(row))) - s.Excess
		s.Squares += d * d
	}
}
