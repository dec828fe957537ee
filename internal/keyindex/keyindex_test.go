package keyindex_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

// deep gives a few thousand entries three levels of nodes.
var deep = keyindex.Sizes{PageRows: 24, PageBytes: 1 << 20, Fanout: 3}

// randomRange takes its values from random rows, and says the same in SQL.
func (f *fixture) randomRange(random *rand.Rand) (r keyindex.Range, condition string) {
	conditions, row := []string{"true"}, random.IntN(f.columns[0].Len)
	compare := func(column int, operator string, row int) {
		conditions = append(conditions, fmt.Sprintf("%s %s (SELECT %[1]s FROM t WHERE i = %[3]d)", f.shape.Columns[column].Name, operator, row))
	}
	for column := range random.IntN(f.shape.Keys + 1) {
		if random.IntN(8) == 0 {
			row = random.IntN(f.columns[0].Len)
		}
		r.Equal = append(r.Equal, f.value(column, row))
		compare(column, "IS NOT DISTINCT FROM", row)
	}
	bound := func(operator string) *keyindex.Bound {
		row, open := random.IntN(f.columns[0].Len), random.IntN(2) == 0
		if len(r.Equal) == f.shape.Keys || random.IntN(4) == 0 || f.value(len(r.Equal), row).Null {
			return nil
		}
		if !open {
			operator += "="
		}
		compare(len(r.Equal), operator, row)
		return &keyindex.Bound{Value: f.value(len(r.Equal), row).Value, Open: open}
	}
	r.Low, r.High = bound(">"), bound("<")
	return r, strings.Join(conditions, " AND ")
}

func TestLookupsFindWhatSQLDoes(t *testing.T) {
	const (
		special = "['nan', '-nan', 'inf', '-inf', '0', '-0.0', NULL, '1.5', '-1e-30'][1 + h % 9]"
		texts   = "['', 'a', 'a' || chr(0), 'a' || chr(0) || 'b', 'a' || chr(1), 'ab', 'é', NULL][1 + h % 8]"
		spans   = "to_months((h % 3)::INT - 1) + to_days((h // 3 % 3 * 30)::INT - 30) + to_hours(h // 9 % 3 * 24) + to_milliseconds(h // 27 % 2)"
	)
	for _, c := range []struct {
		selected string
		keys     int
	}{
		{"h - 4000000000000000000 AS a, [i, NULL] AS n, nullif(h % 7, 3)::TINYINT AS b, {x: h} AS s, 'v' || i AS c", 1},
		{"CASE WHEN h % 10 > 0 THEN 7 ELSE h % 50 END::INT AS a, nullif(h // 50 % 40, 0)::SMALLINT AS b, NULL::TEXT AS c", 2},
		{special + "::DOUBLE AS a, h // 9 % 2 = 0 AS b, h / 7 AS c", 2},
		{special + "::FLOAT AS a, (h / 7)::FLOAT AS b", 1},
		{texts + " AS a, " + strings.ReplaceAll(texts, "h %", "h // 8 %") + " AS b, h % 5 AS c", 3},
		{"repeat('x', 1500) || h % 300 AS a, repeat('y', h % 90) AS b", 2},
		{"unhex(repeat('ff', 1 + h % 70) || lpad(hex(h % 3 * 127), 2, '0')) AS a, unhex(md5(i::TEXT)) AS b", 1},
		{spans + " AS a, h % 4 AS b", 2},
		{"((h % 900 - 450)::DECIMAL(38, 0) * 12345678901234567890123)::DECIMAL(38, 3) AS a, (h % 99 / 7)::DECIMAL(4, 2) AS b, (h % 999 - 500)::DECIMAL(15, 1) AS c", 1},
		{"md5((h % 700)::TEXT)::UUID AS a, hash(i) AS b, (h % 4294967296)::UINTEGER AS c, (h % 256)::UTINYINT AS d", 2},
		{"DATE '1969-12-20' + (h % 30)::INT AS a, make_timestamp(h % 1000 - 500) AS b, TIME '01:00:00' + to_seconds(i) AS c", 2},
		{"((TIME '01:00:00' + to_seconds(h % 99))::TEXT || '+00')::TIMETZ AS a, nullif(h % 3, 2)::BOOLEAN AS b", 1},
	} {
		f, random := newFixture(t, 2500, c.selected, c.keys, deep), rand.New(rand.NewPCG(1, 2))
		r, order := f.reader(), strings.Join([]string{"a", "b", "c"}[:c.keys], ", ")
		for range 25 {
			var ranges []keyindex.Range
			var conditions []string
			for range 1 + random.IntN(3) {
				one, condition := f.randomRange(random)
				ranges, conditions = append(ranges, one), append(conditions, condition)
			}
			where, selection := strings.Join(conditions, " OR "), f.shape.Select(ranges...)
			var want []int64
			for _, row := range f.query("SELECT i FROM t WHERE %s ORDER BY %s, i", where, order) {
				want = append(want, row[0].(int64))
			}
			got, err := f.lookup(r, selection)
			if must.Check(f, err); !slices.Equal(got, want) {
				t.Fatalf("of %s\nwhere %s\nthe index has %d rows and the table %d, or in another order", c.selected, where, len(got), len(want))
			}
			e, err := r.Estimate(t.Context(), selection)
			if must.Check(f, err); e.MaxEntries < int64(len(want)) {
				t.Fatalf("where %s, %d rows are estimated as %+v", where, len(want), e)
			}
		}
		differing := f.query("(FROM t EXCEPT ALL FROM '%s') UNION ALL (FROM '%[1]s' EXCEPT ALL FROM t)", f.store.Locate("*.parquet"))
		if len(differing) > 0 {
			t.Errorf("of %s, DuckDB reads other rows from the files, such as %v", c.selected, differing[0])
		}
	}
}

func (f *fixture) point(row int) keyindex.Selection {
	return f.shape.Select(keyindex.Range{Equal: []keyindex.Value{f.value(0, row)}})
}

type countedStore struct {
	store.Store
	requests, bytes atomic.Int64
}

func (s *countedStore) ReadAt(ctx context.Context, key string, into []byte, offset int64) error {
	s.requests.Add(1)
	s.bytes.Add(int64(len(into)))
	return s.Store.ReadAt(ctx, key, into, offset)
}

func TestOneKeyTakesOneRequestBelowEachCachedNode(t *testing.T) {
	for sizes, levels := range map[keyindex.Sizes]int64{keyindex.UsualSizes(): 1, {PageRows: 200, PageBytes: 1 << 20, Fanout: 6}: 3} {
		f := newFixture(t, 100_000, "i * 2654435761 % 1099511627689 AS a", 1, sizes)
		read := &countedStore{Store: f.store}
		f.store = read
		r := f.reader()
		e, err := r.Estimate(t.Context(), f.point(777))
		if must.Check(f, err); read.requests.Load() != levels || e.Pages != 1 || e.Entries > 1.01 || e.Blocks > 1.01 {
			t.Errorf("an estimate of %+v took %d requests", e, read.requests.Load())
		}
		before := read.bytes.Load()
		for range 2 {
			found, err := f.lookup(r, f.point(777))
			if must.Check(f, err); !slices.Equal(found, []int64{777}) || read.requests.Load() != levels+1 || read.bytes.Load()-before != e.Bytes {
				t.Errorf("found %v, after %d requests and %d bytes of pages", found, read.requests.Load(), read.bytes.Load()-before)
			}
		}
	}
}

func TestEstimatesTellClusteredKeysFromScatteredOnes(t *testing.T) {
	for key, blocks := range map[string]float64{"i": 21, "i * 7919 % 50000": 2000} {
		f := newFixture(t, 50_000, key+" AS a", 1, keyindex.UsualSizes())
		number := func(n int64) *keyindex.Bound { return &keyindex.Bound{Value: ordinal.Value{N: ordinal.FromInt(n)}} }
		e, err := f.reader().Estimate(t.Context(), f.shape.Select(keyindex.Range{Low: number(20_000), High: number(21_999)}))
		if must.Check(f, err); math.Abs(e.Entries/2000-1) > 0.1 || math.Abs(e.Blocks/blocks-1) > 0.1 {
			t.Errorf("2,000 entries of %s are estimated as %+v", key, e)
		}
	}
}

func TestDamageIsAnErrorThatNamesTheFile(t *testing.T) {
	f := newFixture(t, 700, "h % 500 AS a, 'text ' || i AS b", 1, deep)
	all := f.shape.Select(keyindex.Range{})
	readAll := func() error {
		r := f.reader()
		if _, err := f.lookup(r, all); err != nil {
			return err
		}
		parts, err := r.Parts(t.Context(), all)
		must.Check(f, err)
		return r.Verify(t.Context(), parts)
	}
	must.Check(f, readAll())
	files, err := f.reader().Files(t.Context())
	must.Check(f, err)
	stored, err := f.store.List(t.Context(), "")
	if must.Check(f, err); len(files) != len(stored) {
		t.Fatalf("the index lists %d of its %d files", len(files), len(stored))
	}
	for _, file := range []store.Ref{files[0], files[len(files)/2]} {
		path := f.store.Locate(file.Key)
		whole, err := os.ReadFile(path)
		must.Check(f, err)
		must.Check(f, os.Chmod(path, 0o600))
		wantDamage := func(how string) {
			if err := readAll(); !errs.Has(err, errs.DataCorrupted) || !strings.Contains(err.Error(), path) {
				t.Fatalf("with %s %s, the error is %v", file.Key, how, err)
			}
		}
		for at := len("PAR1"); at < len(whole); at += 7 {
			changed := slices.Clone(whole)
			changed[at] ^= 0x10
			must.Check(f, os.WriteFile(path, changed, 0o600))
			wantDamage(fmt.Sprint("changed at ", at))
		}
		must.Check(f, os.WriteFile(path, whole[:len(whole)-1], 0o600))
		wantDamage("cut short")
		must.Check(f, os.Remove(path))
		wantDamage("removed")
		must.Check(f, os.WriteFile(path, whole, 0o600))
	}
}
