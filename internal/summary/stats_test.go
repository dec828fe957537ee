package summary

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

var (
	bigint  = types.Of(types.BigInt)
	double  = types.Of(types.Double)
	varchar = types.Of(types.Varchar)
)

func tallyOf(t types.Type, values []any) *rows.Tally {
	var v rows.Vector
	v.Reset(t)
	for _, value := range values {
		if encoded := ordinal.Encode(t, value); v.Narrow {
			v.Numbers, v.Len = append(v.Numbers, encoded.N), v.Len+1
		} else {
			v.AppendBytes([]byte(encoded.S))
		}
	}
	tally := new(rows.Tally)
	tally.Count(&v)
	return tally
}

// inCells summarizes values some at a time, each time with one NULL, and merges the results.
func inCells(t types.Type, values []any, size int) *Summary {
	merger := Merger{Type: t, Wanted: AllParts, Limits: DatasetLimits}
	merger.Add(Of(t, tallyOf(t, nil), 0, CellLimits))
	for cell := range slices.Chunk(values, size) {
		merger.Add(Of(t, tallyOf(t, cell), 1, CellLimits))
	}
	return merger.Result()
}

func generate(n int, value func(i int) any) []any {
	values := make([]any, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func power(exponent uint, plus int) *big.Int {
	n := new(big.Int).Lsh(big.NewInt(1), exponent)
	return n.Add(n, big.NewInt(int64(plus)))
}

func TestSumsAndSpreadsOfLargeCloseValues(t *testing.T) {
	for _, c := range []struct {
		typ   types.Type
		value func(offset int) any
	}{
		{bigint, func(n int) any { return math.MaxInt64 - int64(n) }},
		{bigint, func(n int) any { return math.MinInt64 + int64(n) }},
		{types.Of(types.UBigInt), func(n int) any { return math.MaxUint64 - uint64(n) }},
		{types.Of(types.HugeInt), func(n int) any { return power(127, -1-n) }},
		{types.Of(types.HugeInt), func(n int) any { return new(big.Int).Neg(power(127, -n)) }},
		{types.Of(types.UHugeInt), func(n int) any { return power(128, -1-n) }},
		{types.DecimalOf(38, 3), func(n int) any { return power(64, n-5) }},
		{double, func(n int) any { return 1e15 + float64(n) }},
	} {
		// Offsets from 0 to 10, 91 times each, have squared distances of 91 × 110 from their mean.
		values := generate(1001, func(i int) any { return c.value(i / 91) })
		for _, size := range []int{1, 37, len(values)} {
			s := inCells(c.typ, values, size)
			if got, want := s.Spread(c.typ), 91*110/math.Pow10(2*c.typ.Scale); !(math.Abs(got-want) < 1e-12*want) || s.Count() != 1001 {
				t.Errorf("%s from %v in cells of %d: the spread of %d values is %v, want %v", c.typ, values[0], size, s.Count(), got, want)
			}
			if c.typ.IsFloat() {
				continue
			}
			want := ordinal.Integer(c.typ, ordinal.Encode(c.typ, c.value(5)))
			if got := s.Sum.Integer(); got.Cmp(want.Mul(want, big.NewInt(1001))) != 0 {
				t.Errorf("%s from %v in cells of %d: the sum is %v, want %v", c.typ, values[0], size, got, want)
			}
		}
	}
}

func TestSumsOfFloats(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, c := range []struct {
		values []any
		want   float64
	}{
		{[]any{1e100, 1.0, -1e100, 2.0}, 3}, {[]any{1.0, inf}, inf}, {[]any{-inf, 1.0, -inf}, -inf}, {[]any{inf, -inf}, nan}, {[]any{nan, 1.0}, nan},
	} {
		for _, size := range []int{1, 4} {
			if got := inCells(double, c.values, size).Sum.Real(); got != c.want && (!math.IsNaN(got) || !math.IsNaN(c.want)) {
				t.Errorf("%v in cells of %d add up to %v, want %v", c.values, size, got, c.want)
			}
		}
	}
}

func TestQuantilesHoldThroughThreeLevelsOfMerging(t *testing.T) {
	const n = 300_000
	r := rand.New(rand.NewPCG(1, 0))
	for name, order := range map[string][]int{"shuffled": r.Perm(n), "sorted": slices.Sorted(slices.Values(r.Perm(n)))} {
		values := generate(n, func(i int) any { return int64(order[i]) })
		root := Merger{Type: bigint, Wanted: AllParts, Limits: DatasetLimits}
		for partition := range slices.Chunk(values, 4000) {
			cells := []*Summary{Of(bigint, tallyOf(bigint, partition[:1500]), 0, CellLimits), Of(bigint, tallyOf(bigint, partition[1500:]), 0, CellLimits)}
			root.Add(Merge(bigint, cells, AllParts, PartitionLimits))
		}
		s := root.Result()
		for percent := 1; percent < 100; percent++ {
			if got := ordinal.ToInt(s.Ranks().Quantile(float64(percent) / 100).N); math.Abs(float64(got)/n*100-float64(percent)) > 1 {
				t.Errorf("%s: percentile %d of %d values is at rank %d", name, percent, n, got)
			}
		}
		if got := s.DistinctCount(bigint); math.Abs(float64(got)/n-1) > 0.05 {
			t.Errorf("%s: %d values are counted as %d", name, n, got)
		}
	}
}

func TestFrequenciesBoundEveryCount(t *testing.T) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 0)), 1.05, 20, 1e6)
	values := generate(60_000, func(i int) any { return []float64{1, -1}[i%2] * float64(zipf.Uint64()) / 3 })
	actual := map[any]int64{}
	for _, value := range values {
		actual[value]++
	}
	f := inCells(double, values, 3500).Values
	if f.Complete() || f.Len() < 32 {
		t.Fatalf("%d values are listed, with a slack of %d", f.Len(), f.Slack)
	}
	for i, count := range f.Counts {
		value := ordinal.Decode(double, f.At(i))
		if actual[value] < count || actual[value] > count+f.Error(i) {
			t.Errorf("%v occurs %d times, not %d to %d", value, actual[value], count, count+f.Error(i))
		}
		delete(actual, value)
	}
	for value, count := range actual {
		if count > f.Slack {
			t.Errorf("%v is not listed and occurs %d times, over the slack of %d", value, count, f.Slack)
		}
	}
}

func TestBloomFiltersErrOneWayAndSeldom(t *testing.T) {
	for _, c := range []struct {
		typ   types.Type
		value func(i int) any
	}{
		{bigint, func(i int) any { return int64(i) }},
		{double, func(i int) any { return -float64(i) / 8 }},
		{varchar, func(i int) any { return big.NewInt(int64(i)).String() }},
	} {
		for _, n := range []int{1, 300, 2048, 50_000} {
			const others = 50_000
			filter, passed := BloomOf(c.typ, tallyOf(c.typ, generate(n, c.value))), 0
			for i := range n + others {
				switch held := filter.MayHold(Hash(c.typ, ordinal.Canonical(c.typ, ordinal.Encode(c.typ, c.value(i))))); {
				case i < n && !held:
					t.Fatalf("a filter of %d values lacks %v", n, c.value(i))
				case i >= n && held:
					passed++
				}
			}
			if passed > others/20 {
				t.Errorf("a filter of %d values of %s passes %d of %d others", n, c.typ, passed, others)
			}
		}
	}
}
