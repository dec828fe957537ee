package bins

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

func TestCutMakesEvenPiecesAndKeepsEqualValuesTogether(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for name, draw := range map[string]func() uint64{
		"uniform": r.Uint64,
		"skewed":  func() uint64 { return r.Uint64() >> r.UintN(64) },
		"heavy":   func() uint64 { return []uint64{r.Uint64(), 1 << 40}[min(1, r.IntN(10))] },
		"few":     func() uint64 { return r.Uint64N(7) },
	} {
		for _, grids := range [][]Grid{nil, CurveGrids(), CalendarGrids(types.Of(types.TimestampNS), time.UTC)} {
			for _, target := range []float64{0.3, 2.5, 40, 700, 9000} {
				numbers := make([]uint64, 5000)
				for i := range numbers {
					numbers[i] = draw()
				}
				slices.Sort(numbers)
				sorted := &ordinal.List{Numbers: numbers}
				starts := Cut(sorted, target, grids)
				edges := Edges(sorted, starts, grids)
				ids, from := Assign(nil, &edges, &rows.Vector{Len: len(numbers), Narrow: true, Numbers: numbers}), 0
				for _, to := range append(starts, len(numbers)) {
					if to <= from || ids[from] != ids[to-1] || from > 0 && ids[from] <= ids[from-1] || numbers[from] != numbers[to-1] && float64(to-from) > 1.4*max(1, target) {
						t.Fatalf("%s, target %v: the piece from %d to %d is too large, or is not one bin", name, target, from, to)
					}
					from = to
				}
				if float64(len(starts)) > 1.7*float64(len(numbers))/target {
					t.Errorf("%s, target %v: there are %d pieces", name, target, len(starts)+1)
				}
			}
		}
	}
}

func TestAHeavyValueHasABinToItself(t *testing.T) {
	for _, c := range []struct{ sample, want ordinal.List }{
		{ordinal.List{Numbers: []uint64{1, 2, 50, 50, 50, 50, 90, 91}}, ordinal.List{Numbers: []uint64{50, 51, 90}}},
		{ordinal.List{Numbers: []uint64{7, 7, 7, 8, 8, 8}}, ordinal.List{Numbers: []uint64{7, 8, 9}}},
		{ordinal.List{Numbers: []uint64{math.MaxUint64, math.MaxUint64}}, ordinal.List{Numbers: []uint64{math.MaxUint64}}},
		{ordinal.List{Texts: []string{"m", "m", "m", "m", "x"}}, ordinal.List{Texts: []string{"m", "m\x00", "x"}}},
		{ordinal.List{}, ordinal.List{}},
	} {
		if got := Edges(&c.sample, Cut(&c.sample, 2, nil), nil); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%v has the edges %v, want %v", c.sample, got, c.want)
		}
	}
}

func TestAssignCountsTheEdgesAtOrBelow(t *testing.T) {
	keys := rows.Vector{Len: 1300, Narrow: true, Nulls: make([]byte, 1300)}
	for i := range keys.Len {
		keys.Numbers = append(keys.Numbers, uint64(i%100))
	}
	keys.Nulls[700] = 1
	var edges ordinal.List
	for count := range 40 {
		for row, got := range Assign(nil, &edges, &keys) {
			want := min(count, row%100/2)
			if keys.IsNull(row) {
				want = Count(&edges) - 1
			}
			if int(got) != want {
				t.Fatalf("with %d edges, row %d is in bin %d, want %d", count, row, got, want)
			}
		}
		edges.Numbers = append(edges.Numbers, uint64(2*count+2))
	}
}

func TestAssignOfManyKeysAgreesWithAPlainSearch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		base, width := r.Uint64(), r.IntN(64)
		draw := func() uint64 { return base + r.Uint64()>>width>>(r.IntN(30)*(round%2)) }
		var edges ordinal.List
		for range 1 + r.IntN(1<<(round%11)) {
			edges.Numbers = append(edges.Numbers, draw())
		}
		slices.Sort(edges.Numbers)
		keys := rows.Vector{Len: 2 * guideSlots, Narrow: true, Numbers: append([]uint64{0, 1<<64 - 1}, edges.Numbers...)}
		for len(keys.Numbers) < keys.Len {
			keys.Numbers = append(keys.Numbers, draw())
		}
		for row, got := range Assign(nil, &edges, &keys) {
			if want := sort.Search(edges.Len(), func(i int) bool { return edges.Numbers[i] > keys.Numbers[row] }); int(got) != want {
				t.Fatalf("round %d: row %d is in bin %d, want %d", round, row, got, want)
			}
		}
	}
}

func TestEdgesFallOnTheCalendarOfTheZone(t *testing.T) {
	for _, name := range []string{"UTC", "America/New_York", "Asia/Kathmandu"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct {
			start        string
			step         time.Duration
			target       float64
			layout, want string
		}{
			{"2023-02-11", 2 * time.Hour, 800, "02 15:04:05", "01 00:00:00"},
			{"1969-06-11", 2 * time.Hour, 800, "02 15:04:05", "01 00:00:00"},
			{"2024-03-01", 7 * time.Minute, 500, "15:04:05", "00:00:00"},
			{"2024-11-01", 61 * time.Second, 300, "04:05", "00:00"},
		} {
			start, _ := time.Parse(time.DateOnly, c.start)
			var sorted ordinal.List
			for i := range 10_000 {
				sorted.Numbers = append(sorted.Numbers, ordinal.FromInt(start.Add(time.Duration(i)*c.step+time.Millisecond).UnixMicro()))
			}
			grids := CalendarGrids(types.Of(types.TimestampTZ), zone)
			edges := Edges(&sorted, Cut(&sorted, c.target, grids), grids)
			for _, edge := range edges.Numbers {
				if at := time.UnixMicro(ordinal.ToInt(edge)).In(zone); at.Format(c.layout) != c.want || at.Nanosecond() != 0 {
					t.Errorf("rows %v apart have an edge at %v", c.step, at)
				}
			}
			if edges.Len() < 8 {
				t.Errorf("rows %v apart have %d edges", c.step, edges.Len())
			}
		}
	}
}
