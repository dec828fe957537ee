package summary

import (
	"math"
	"math/big"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// Stats are a column's exact statistics. All but the counts are void if every row is NULL.
type Stats struct {
	Rows, Nulls int64
	// Bytes is the size of the column's chunks in the layout.
	Bytes    int64
	Min, Max ordinal.Value
	Sum      Sum
	// Excess is the mean less Min, and Squares the sum of squared distances from the mean. Measuring
	// from Min keeps the digits of large, close values. A decimal's are unscaled.
	Excess, Squares float64
}

// Count is the number of values that are not NULL.
func (s *Stats) Count() int64 { return s.Rows - s.Nulls }

// distance returns high - low, rounded once.
func distance(t types.Type, low, high ordinal.Value) float64 {
	switch {
	case t.IsFloat():
		return ordinal.Real(t.ID, high.N) - ordinal.Real(t.ID, low.N)
	case ordinal.Narrow(t):
		return float64(high.N - low.N)
	}
	d, _ := new(big.Int).Sub(ordinal.Integer(t, high), ordinal.Integer(t, low)).Float64()
	return d
}

// measure finds the sum and, in two passes, the spread of ascending values.
func (s *Stats) measure(t types.Type, all *Counted) {
	counts := all.Counts
	// The totals are in variables of their own, so that they stay in registers.
	var excess, squares float64
	switch {
	case t.IsFloat():
		var sum, lost float64
		low, counts := ordinal.Real(t.ID, s.Min.N), counts[:len(all.Numbers)]
		for i, n := range all.Numbers {
			x, count := ordinal.Real(t.ID, n), float64(counts[i])
			sum, lost = twoSum(sum, lost, x*count)
			excess += (x - low) * count
		}
		excess /= float64(s.Count())
		for i, n := range all.Numbers {
			d := ordinal.Real(t.ID, n) - low - excess
			squares += d * d * float64(counts[i])
		}
		s.Sum, s.Excess, s.Squares = Sum{math.Float64bits(sum), math.Float64bits(lost)}, excess, squares
	case ordinal.Narrow(t):
		low, counts := s.Min.N, counts[:len(all.Numbers)]
		s.Sum = sumOrdinals(t, all.Numbers, counts)
		s.DeriveExcess(t)
		excess = s.Excess
		for i, n := range all.Numbers {
			d := float64(n-low) - excess
			squares += d * d * float64(counts[i])
		}
		s.Squares = squares
	default:
		distances := make([]float64, len(counts))
		for i, text := range all.Texts {
			s.Sum.addWide(t, text, counts[i])
			distances[i] = wideDistance(s.Min.S, text)
			s.Excess += distances[i] * float64(counts[i])
		}
		s.Excess /= float64(s.Count())
		for i, d := range distances {
			s.Squares += (d - s.Excess) * (d - s.Excess) * float64(counts[i])
		}
	}
}

// Add includes other rows, by the pairwise update of Chan, Golub and LeVeque.
func (s *Stats) Add(t types.Type, other *Stats) {
	before := *s
	if before.Count() == 0 {
		*s = *other
	}
	s.Rows, s.Nulls, s.Bytes = before.Rows+other.Rows, before.Nulls+other.Nulls, before.Bytes+other.Bytes
	if before.Count() == 0 || other.Count() == 0 {
		return
	}
	if ordinal.Compare(other.Min, s.Min) < 0 {
		s.Min = other.Min
	}
	if ordinal.Compare(other.Max, s.Max) > 0 {
		s.Max = other.Max
	}
	if !t.IsNumber() {
		return
	}
	s.Sum.add(t.IsFloat(), other.Sum)
	mine, theirs := distance(t, s.Min, before.Min)+before.Excess, distance(t, s.Min, other.Min)+other.Excess
	share := float64(other.Count()) / float64(s.Count())
	s.Excess = mine + (theirs-mine)*share
	s.Squares += other.Squares + (theirs-mine)*(theirs-mine)*float64(before.Count())*share
}

// AddTotals is Add for the counts and the sum alone. The rest is void afterwards.
func (s *Stats) AddTotals(isFloat bool, other *Stats) {
	s.Rows, s.Nulls = s.Rows+other.Rows, s.Nulls+other.Nulls
	s.Sum.add(isFloat, other.Sum)
}

// Mean is the average of a number's values, of which there is at least one.
func (s *Stats) Mean(t types.Type) float64 {
	if t.IsFloat() {
		return s.Sum.Real() / float64(s.Count())
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil)
	mean, _ := new(big.Rat).SetFrac(s.Sum.Integer(), divisor.Mul(divisor, big.NewInt(s.Count()))).Float64()
	return mean
}

// Spread is the sum of squared distances from the mean, in the column's own unit. It is NaN if any value is not finite.
func (s *Stats) Spread(t types.Type) float64 {
	if !ordinal.Finite(t, s.Min) || !ordinal.Finite(t, s.Max) {
		return math.NaN()
	}
	if math.IsNaN(s.Squares) {
		return math.Inf(1)
	}
	return s.Squares / math.Pow10(2*t.Scale)
}
