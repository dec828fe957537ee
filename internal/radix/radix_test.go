package radix

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortIsStable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var s Sorter
	for name, draw := range map[string]func(i int) uint64{
		"random":     func(int) uint64 { return r.Uint64() },
		"two values": func(int) uint64 { return r.Uint64N(2) },
		"extremes":   func(int) uint64 { return r.Uint64N(5) - 2 },
		"any width":  func(int) uint64 { return r.Uint64() >> r.UintN(64) },
		"clusters":   func(int) uint64 { return r.Uint64N(3)<<60 | r.Uint64N(3)<<30 | r.Uint64N(50) },
		"descending": func(i int) uint64 { return math.MaxUint64 - uint64(i/3) },
	} {
		for _, n := range []int{0, 1, fewKeys, fewKeys + 1, 1000, 40_000, 100} {
			original, items := make([]uint64, n), make([]int32, n)
			for i := range original {
				original[i], items[i] = draw(i), int32(i)
			}
			keys, want := slices.Clone(original), slices.Clone(items)
			slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(original[a], original[b]) })
			s.Sort(keys, items)
			if !slices.Equal(items, want) || !slices.EqualFunc(keys, want, func(key uint64, item int32) bool { return key == original[item] }) {
				t.Errorf("%d keys (%s) are out of order", n, name)
			}
		}
	}
}
