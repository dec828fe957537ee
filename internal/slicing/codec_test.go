package slicing

import (
	"errors"
	"math"
	"math/big"
	"reflect"
	"testing"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// checkDamage expects every shorter encoding, and a longer one, to be refused.
func checkDamage(t *testing.T, encoded []byte, read func([]byte) error) {
	for length := range len(encoded) + 2 {
		if err := read(append(encoded, 0)[:length]); length != len(encoded) && !errors.Is(err, ordinal.ErrMalformed) {
			t.Errorf("%d bytes of %d give %v", length, len(encoded), err)
		}
	}
}

func TestKeysSurviveTheirEncoding(t *testing.T) {
	keys := Keys{
		Units:  []Unit{{Number: nullUnit}, {earliestUnit, 1, 1}, {-3, 50, 70}, {9, 60, 1 << 63}, {latestUnit, math.MaxUint64, math.MaxUint64}},
		Values: []Tuple{"", Tuple("").With(nil).With(&ordinal.Value{S: "é"})},
		Slices: []Slice{{0, 1, 1}, {4, 0, 1 << 40}, {2, 1, 7}},
	}
	if got, err := ReadKeys(keys.Append(nil)); err != nil || !reflect.DeepEqual(got, keys) {
		t.Errorf("got %v, %v", got, err)
	}
	checkDamage(t, keys.Append(nil), func(data []byte) error { _, err := ReadKeys(data); return err })
	for _, stray := range []Slice{{5, 0, 1}, {-1, 0, 1}, {0, 2, 1}} {
		keys.Slices[0] = stray
		if _, err := ReadKeys(keys.Append(nil)); !errors.Is(err, ordinal.ErrMalformed) {
			t.Errorf("the slice %v gives %v", stray, err)
		}
	}
}

func TestATupleGivesBackItsValues(t *testing.T) {
	values := []*ordinal.Value{{N: math.MaxUint64}, nil, {S: string(make([]byte, 200))}, {}, nil, {S: "\x01"}}
	var tuple Tuple
	for _, v := range values {
		tuple = tuple.With(v)
	}
	for i, want := range values {
		if got := tuple.At(i); !reflect.DeepEqual(got, want) {
			t.Errorf("value %d is %v, want %v", i, got, want)
		}
	}
}

// statsOf measures three slices: the first two values, a NULL, and the last value with a NULL.
func statsOf(t types.Type, values [3]any) (*Keys, []summary.Stats) {
	var v rows.Vector
	v.Reset(t)
	for _, i := range []int{0, 1, 0, 2, 0} {
		if encoded := ordinal.Encode(t, values[i]); v.Narrow {
			v.Numbers, v.Len = append(v.Numbers, encoded.N), v.Len+1
		} else {
			v.AppendBytes([]byte(encoded.S))
		}
	}
	v.Nulls = []byte{0, 0, 1, 0, 1}
	keys := &Keys{Slices: []Slice{{Rows: 2}, {Rows: 1}, {Rows: 2}}}
	return keys, new(summary.Grouper).Stats(t, &v, rows.ByGroup([]int32{0, 0, 1, 2, 2}, keys.sizes()))
}

func TestStatsSurviveTheirEncoding(t *testing.T) {
	wide := new(big.Int).Lsh(big.NewInt(-1), 100)
	for _, c := range []struct {
		id     types.ID
		values [3]any
		// sum and spread are those of the first slice.
		sum    string
		spread float64
	}{
		{types.BigInt, [3]any{int64(math.MaxInt64), int64(math.MaxInt64 - 2), int64(-5)}, "18446744073709551612", 2},
		{types.BigInt, [3]any{int64(math.MinInt64), int64(math.MaxInt64), int64(0)}, "-1", 0x1p127},
		{types.UBigInt, [3]any{uint64(math.MaxUint64), uint64(math.MaxUint64 - 4), uint64(0)}, "36893488147419103226", 8},
		{types.HugeInt, [3]any{wide, new(big.Int).Add(wide, big.NewInt(2)), big.NewInt(1)}, "-2535301200456458802993406410750", 2},
		{types.Double, [3]any{1e15, 1e15 + 1, -0.25}, "", 0.5},
		{types.Timestamp, [3]any{int64(9), int64(-9), int64(math.MaxInt64)}, "", 0},
		{types.Varchar, [3]any{"a", "b", "c"}, "", 0},
	} {
		typ := types.Of(c.id)
		keys, stats := statsOf(typ, c.values)
		encoded := AppendStats(nil, typ, stats)
		got, err := ReadStats(encoded, typ, keys)
		if err != nil || !reflect.DeepEqual(got, stats) {
			t.Fatalf("%s: got %v, %v, want %v", typ, got, err, stats)
		}
		if got[0].Count() != 2 || got[1].Count() != 0 || got[2].Count() != 1 || c.sum != "" && got[0].Sum.Integer().String() != c.sum || got[0].Squares != c.spread {
			t.Errorf("%s: the statistics are %v, with the sum %s", typ, got, got[0].Sum.Integer())
		}
		if last := ordinal.Encode(typ, c.values[2]); summary.HasGroupedBounds(typ) && (got[2].Min != last || got[2].Max != last) {
			t.Errorf("%s: the last slice is %v", typ, got[2])
		}
		checkDamage(t, encoded, func(data []byte) error { _, err := ReadStats(data, typ, keys); return err })
	}
}
