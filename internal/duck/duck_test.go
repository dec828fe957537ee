package duck_test

import (
	"context"
	"reflect"
	"testing"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

func connect(t *testing.T) *duck.Conn {
	db, err := duck.Open("", nil)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := db.Connect()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(); db.Close() })
	return conn
}

func all(t *testing.T, conn *duck.Conn, sql string) [][]any {
	t.Helper()
	rows, err := conn.All(t.Context(), sql)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestLentRowsComeBackTheSame(t *testing.T) {
	conn := connect(t)
	const query = `SELECT true a, -5::TINYINT b, 65535::USMALLINT c, 18446744073709551615::UBIGINT d,
		-170141183460469231731687303715884105727::HUGEINT e, -1.5::DECIMAL(4,1) f, -1.25::DECIMAL(30,2) g, 1.5::FLOAT h,
		DATE '1960-01-02' i, TIMESTAMPTZ '2020-01-01 00:00:00+00' j, INTERVAL '1 month -2 days 3 seconds' k, 'short' l,
		'longer than twelve bytes' m, '\x00\xFF'::BLOB n, 'f0000000-0000-0000-0000-000000000001'::UUID o,
		TIMETZ '01:02:03+05:30' p, '{"a":1}'::JSON q, CASE WHEN range % 3 = 0 THEN range END r FROM range(5000)`
	described, err := conn.Describe(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	from, release := conn.Lend(described.Columns, all(t, conn, query))
	if got := all(t, conn, "SELECT count(*) FROM (FROM "+from+" EXCEPT ALL "+query+")"); got[0][0] != int64(0) {
		t.Errorf("%v rows differ", got[0][0])
	}
	if got := all(t, conn, "SELECT count(*) FROM "+from); got[0][0] != int64(5000) {
		t.Errorf("counted %v rows", got[0][0])
	}
	release()
	if _, err := conn.All(t.Context(), "FROM "+from); err == nil {
		t.Error("released rows can still be read")
	}
}

func TestNestedValues(t *testing.T) {
	got := all(t, connect(t), `SELECT [[1, NULL], []], {'a': 'x', 'b': NULL}, MAP {'k': 2}, [1, 2]::INT[2], '101'::BIT, NULL`)[0]
	want := []any{[]any{[]any{int64(1), nil}, []any{}}, []any{"x", nil}, []any{[]any{"k", int64(2)}}, []any{int64(1), int64(2)}, "101", nil}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestALateErrorIsNotTheEnd(t *testing.T) {
	r, err := connect(t).Query(t.Context(), `SELECT CASE WHEN range = 3000000 THEN error('late') ELSE range END FROM range(4000000)`)
	for chunk := new(duck.Chunk); err == nil && chunk != nil; {
		chunk, err = r.Next(t.Context())
	}
	if r != nil {
		r.Close()
	}
	if err == nil || err.Error() != "late" {
		t.Errorf("got %v", err)
	}
}

func TestCancelStopsAQuery(t *testing.T) {
	conn := connect(t)
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := conn.All(ctx, "SELECT sum(hash(range)) FROM range(1000000000000)"); !errs.Has(err, errs.QueryCanceled) {
		t.Errorf("got %v", err)
	}
	all(t, conn, "SELECT 1")
}

func TestErrorsHaveSQLStates(t *testing.T) {
	conn := connect(t)
	for sql, code := range map[string]string{
		"SELEC 1":                      errs.Syntax,
		"FROM nowhere":                 errs.UndefinedTable,
		"SELECT nothing FROM range(1)": errs.UndefinedColumn,
		"SELECT nothing()":             errs.UndefinedFunction,
		"SELECT 'x'::INT":              errs.InvalidText,
		"SELECT 2147483647 + 1":        errs.NumericOutOfRange,
	} {
		if _, err := conn.All(t.Context(), sql); !errs.Has(err, code) {
			t.Errorf("%s: got %#v, want %s", sql, err, code)
		}
	}
}

func TestDescribeAndCounts(t *testing.T) {
	conn := connect(t)
	if n, err := conn.Exec(t.Context(), "CREATE TABLE t AS SELECT range AS n FROM range(7)"); n != 7 || err != nil {
		t.Errorf("created %d rows: %v", n, err)
	}
	if n, err := conn.Exec(t.Context(), "DELETE FROM t WHERE n < 3"); n != 3 || err != nil {
		t.Errorf("deleted %d rows: %v", n, err)
	}
	d, err := conn.Describe(t.Context(), "SELECT n FROM t WHERE n > $2 AND $1::DATE IS NULL")
	if err != nil || !reflect.DeepEqual(d.Params, []types.Type{types.Of(types.Date), types.Of(types.BigInt)}) {
		t.Errorf("described %+v: %v", d, err)
	}
}
