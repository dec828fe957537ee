package summary

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

func TestMergedHistogramsAreExactAtAnyMagnitude(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	signed := func() float64 { return 2*r.Float64() - 1 }
	// Cells have 1500 values, so those that depend on i/1500 lie far apart.
	for name, c := range map[string]struct {
		typ   types.Type
		value func(i int) any
	}{
		"tenths":           {double, func(int) any { return float64(r.IntN(20_000)-10_000) / 10 }},
		"all of a double":  {double, func(int) any { return signed() * math.MaxFloat64 }},
		"subnormal":        {double, func(int) any { return signed() * 1e-310 }},
		"tiny beside huge": {double, func(i int) any { return signed() * math.Pow10(100*(i/1500)-300) }},
		"adjacent doubles": {double, func(i int) any { return math.Float64frombits(math.Float64bits(1e200) + uint64(i-4000)) }},
		"top of a double":  {double, func(i int) any { return math.Float64frombits(math.Float64bits(math.MaxFloat64) - uint64(i)) }},
		"floats":           {types.Of(types.Float), func(i int) any { return float32(signed() * math.Pow10(10*(i/1500)-30)) }},
		"all of a bigint":  {bigint, func(int) any { return int64(r.Uint64()) }},
		"ends of a bigint": {bigint, func(i int) any { return []int64{math.MinInt64 + int64(i), math.MaxInt64 - int64(i)}[i/1500%2] }},
		"top of a ubigint": {types.Of(types.UBigInt), func(i int) any { return math.MaxUint64 - uint64(i) }},
		"wide and close":   {types.DecimalOf(38, 2), func(i int) any { return power(120, i) }},
		"wide and apart":   {types.DecimalOf(38, 2), func(i int) any { return new(big.Int).Neg(power(uint(i/1500*20), i)) }},
		"times":            {types.Of(types.Timestamp), func(i int) any { return int64(signed() * math.Pow10(4+2*(i/1500))) }},
	} {
		values := generate(10_500, c.value)
		h := inCells(c.typ, values, 1500).Buckets(c.typ, DatasetLimits.Buckets)
		for _, limit := range []int{1, 20, 10_000} {
			bins := h.Bins(c.typ, limit)
			counts := make([]int64, len(bins))
			for _, value := range values {
				at := 0
				for high := len(bins); at < high; {
					if middle := (at + high) / 2; below(c.typ, value, bins[middle].Upper) {
						high = middle
					} else {
						at = middle + 1
					}
				}
				if at == len(bins) || below(c.typ, value, bins[at].Lower) {
					t.Fatalf("%s: none of %d bins holds %v", name, len(bins), value)
				}
				counts[at]++
			}
			for i, bin := range bins {
				if bin.Count != counts[i] || len(bins) > limit {
					t.Fatalf("%s: bin %d of %d is %v, and holds %d values", name, i, len(bins), bin, counts[i])
				}
			}
		}
	}
}

func below(t types.Type, value, edge any) bool {
	v := ordinal.Encode(t, value)
	if t.IsFloat() {
		return ordinal.Real(t.ID, v.N) < edge.(float64)
	}
	return ordinal.Integer(t, v).Cmp(edge.(*big.Int)) < 0
}

func TestHistogramsCountWhatIsNotFiniteApart(t *testing.T) {
	inf := math.Inf(1)
	values := generate(12_000, func(i int) any {
		return []float64{-inf, inf, inf, math.NaN(), -math.NaN(), math.NaN(), float64(i) / 3, -float64(i)}[i%8]
	})
	h := inCells(double, values, 6000).Buckets(double, 10)
	if finite := h.Bins(double, 1)[0].Count; h.NegativeInfinity != 1500 || h.Infinity != 3000 || h.NaN != 4500 || finite != 3000 {
		t.Errorf("counted %d, %d, %d and %d", h.NegativeInfinity, h.Infinity, h.NaN, finite)
	}
}
