package rows

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/types"
)

// The columns reach each way of storing, sorting and tallying. The last has its first NULL in a later chunk.
const columns = `(hash(i) % 200)::UTINYINT, nullif(hash(i) % 900, 1)::SMALLINT, hash(i % 300), hash(i)::FLOAT, hash(i % 4000), -hash(i)::HUGEINT,
	CASE WHEN i % 9 > 0 THEN md5(i::VARCHAR)[:i % 20] END, repeat('x', i % 90) || ['', chr(0), 'a'][1 + (hash(i) % 3)::INT], [i % 5, NULL],
	round(i / 7 - 300, 3), CASE i WHEN 4310 THEN -0.0::DOUBLE WHEN 2 THEN 'nan' WHEN 0 THEN 1e300 ELSE i % 9 * 1000 END, i / 7,
	timestamp '2025-01-01' + to_seconds(hash(i) % 99999), nullif(i, 4321)`

func load(t *testing.T) (b *Batch, schema []types.Type) {
	ducktest.EachChunk(t, "SELECT "+columns+" FROM range(5000) t(i)", func(of []types.Type, chunk *duck.Chunk) error {
		if b == nil {
			b, schema = NewBatch(of), of
		}
		return b.Append(chunk)
	})
	return b, schema
}

type cell struct {
	null  bool
	value ordinal.Value
}

func compareCells(a, b cell) int {
	return cmp.Or(cmp.Compare(fmt.Sprint(a.null), fmt.Sprint(b.null)), ordinal.Compare(a.value, b.value))
}

func cells(runs Runs, column int) []cell {
	var v Vector
	v.Load(runs, column)
	list, all := v.List(), make([]cell, v.Len)
	for row := range all {
		if all[row].null = v.IsNull(row); !all[row].null {
			all[row].value = list.At(row)
		}
	}
	return all
}

func TestSortIsStableWithNullsLast(t *testing.T) {
	b, schema := load(t)
	var s Sorter
	var v Vector
	for column := range schema {
		all, got, want := cells(Runs{b.All()}, column), Identity(nil, b.Len), Identity(nil, b.Len)
		slices.SortStableFunc(want, func(a, b int32) int { return compareCells(all[a], all[b]) })
		v.Load(Runs{b.All()}, column)
		present := s.Sort(got, &v)
		if !slices.Equal(got, want) || present != len(slices.DeleteFunc(all, func(c cell) bool { return c.null })) {
			t.Errorf("column %d is out of order, or does not have %d values", column, present)
		}
	}
}

func TestGroupMovesOnlyItsRun(t *testing.T) {
	b, schema := load(t)
	before, run, r := b.Clone(), Run{b, 1000, 4500}, rand.New(rand.NewPCG(1, 0))
	ids, byID := make([]int32, run.Len()), make([]Runs, 7)
	for i := range ids {
		ids[i] = r.Int32N(7)
		byID[ids[i]] = append(byID[ids[i]], Run{before, run.Start + i, run.Start + i + 1})
	}
	got, want := Runs{{b, 0, run.Start}}, Runs{{before, 0, run.Start}}
	new(Sorter).Group(run, ids, func(id int, group Run) {
		if id != len(got)-1 || group.Len() != len(byID[id]) {
			t.Errorf("group %d has the id %d and %d rows", len(got)-1, id, group.Len())
		}
		got, want = append(got, group), append(want, byID[id]...)
	})
	for column := range schema {
		if !slices.Equal(cells(append(got, Run{b, run.End, b.Len}), column), cells(append(want, Run{before, run.End, b.Len}), column)) {
			t.Errorf("column %d has other values after grouping", column)
		}
	}
}

func TestRowsAreCopiedAndPackedAsTheyAre(t *testing.T) {
	b, schema := load(t)
	noNulls := Runs{{b, 1, 4}}.Copy(schema)
	noNulls.Columns[len(schema)-1].nulls = nil
	var packer Packer
	for _, runs := range []Runs{
		{b.All()}, {b.All(), b.All(), b.All(), b.All()}, {{b, 9, 10}}, {{b, 7, 7}}, slices.Repeat(Runs{{b, 5, 6}}, 9),
		{{b, 4300, 4333}, noNulls.All(), {b, 7, 7}, {b, 0, 1}}, {noNulls.All(), {b, 4300, 4333}},
	} {
		unpacked, err := Unpack(slices.Clip(packer.Append(nil, runs)), schema)
		if err != nil {
			t.Fatal(err)
		}
		for column := range schema {
			for _, copied := range []*Batch{unpacked, runs.Copy(schema)} {
				if !slices.Equal(cells(Runs{copied.All()}, column), cells(runs, column)) {
					t.Errorf("column %d of %d rows comes back changed", column, runs.Len())
				}
			}
		}
	}
}

func TestNumbersOfEveryWidthAndShiftArePackedTightly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range 65 {
		for shift := range 65 - width {
			numbers, base := make([]uint64, 1+random.IntN(70)), random.Uint64()*uint64(shift%2)
			step := power(5, random.IntN(1+min(mostFives, max(0, 63-width-shift)/3)))
			for i := range numbers {
				numbers[i] = base + (random.Uint64()>>(64-width)<<shift)*step
			}
			packed := appendNumbers(nil, numbers, spreadOf(numbers))
			got := make([]uint64, len(numbers))
			if rest := readNumbers(got, append(packed, make([]byte, 8)...)); !slices.Equal(got, numbers) || len(rest) != 8 {
				t.Fatalf("%x came back as %x", numbers, got)
			}
			if base == 0 && width <= widestInWord && len(packed) > spreadBytes+(len(numbers)*width+7)/8 {
				t.Errorf("%d numbers of %d bits take %d bytes", len(numbers), width, len(packed))
			}
		}
	}
}

func TestTallyCountsAndCodesEachValue(t *testing.T) {
	b, schema := load(t)
	var tally Tally
	var loaded, v Vector
	for column := range schema {
		for _, n := range []int{b.Len, 0, 1, 700} {
			loaded.Load(Runs{b.All()}, column)
			kept, _ := loaded.Present(Identity(nil, n), nil, nil)
			v.Take(&loaded, kept)
			tally.Count(&v)
			list, got, want := v.List(), map[ordinal.Value]int64{}, map[ordinal.Value]int64{}
			for row, code := range tally.Codes {
				if want[list.At(row)]++; tally.Values.At(int(code)) != list.At(row) {
					t.Fatalf("column %d: row %d has the code of another value", column, row)
				}
			}
			for i, count := range tally.Counts {
				got[tally.Values.At(i)] = count
			}
			if !reflect.DeepEqual(got, want) || len(tally.Codes) != len(kept) || tally.Values.Len() != len(want) || !slices.IsSorted(tally.Values.Numbers) {
				t.Errorf("column %d: the tally of %d rows is wrong", column, n)
			}
			var uncoded Tally
			if uncoded.CountUncoded(&v); !slices.Equal(uncoded.Values.Numbers, tally.Values.Numbers) || !slices.Equal(uncoded.Counts, tally.Counts) {
				t.Errorf("column %d: the tally of %d rows is another without codes", column, n)
			}
		}
	}
}
