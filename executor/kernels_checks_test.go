package executor

import (
	"math"
	"testing"

	"github.com/weftdb/weft/functions/plugin"
	"github.com/weftdb/weft/internal/ordinal"
)

func TestAnOrderMustBeTheStableOne(t *testing.T) {
	keys := []uint64{5, 0, 5, 0}
	if !isStableOrder([]int32{1, 3, 0, 2}, keys) {
		t.Error("the right order is refused")
	}
	for _, order := range [][]int32{{3, 1, 0, 2}, {1, 1, 0, 2}, {1, 0, 3, 2}, {1, 3, 0, 4}, {-1, 3, 0, 2}, {0, 0, 0, 0}} {
		if isStableOrder(order, keys) {
			t.Errorf("%v is accepted", order)
		}
	}
}

func TestImplausibleStatisticsAreRefused(t *testing.T) {
	double := func(x float64) uint64 { return ordinal.FromDouble(math.Float64bits(x)) }
	// These are of 10, 12, 14 and 20.
	for kind, right := range map[plugin.Kind]plugin.Statistics{
		plugin.Integer: {Count: 4, Min: 10, Max: 20, SumLow: 56, Excess: 4, Squares: 56},
		plugin.Double:  {Count: 4, Min: double(10), Max: double(20), Sum: 56, Excess: 4, Squares: 56},
	} {
		if !isPlausible(kind, &right) {
			t.Errorf("%+v is refused", right)
		}
		for i, spoil := range []func(*plugin.Statistics){
			func(s *plugin.Statistics) { s.SumLow, s.Sum = 57, 57 },
			func(s *plugin.Statistics) { s.SumLow, s.Sum, s.Excess = 44, 44, 1 },
			func(s *plugin.Statistics) { s.SumLow, s.Sum, s.Excess = 36, 36, -1 },
			func(s *plugin.Statistics) { s.SumHigh, s.Lost = 1, math.NaN() },
			func(s *plugin.Statistics) { s.Excess = math.NaN() },
			func(s *plugin.Statistics) { s.Squares = 51 },
			func(s *plugin.Statistics) { s.Squares = 97 },
			func(s *plugin.Statistics) { s.Squares = math.NaN() },
		} {
			wrong := right
			if spoil(&wrong); isPlausible(kind, &wrong) {
				t.Errorf("%s, case %d: %+v is accepted", kind, i, wrong)
			}
		}
	}
}
