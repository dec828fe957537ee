package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestACursorOutlastsOtherStatementsOnDisk(t *testing.T) {
	conn := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	const rows = 100_000
	must.Checked(conn.Exec(t.Context(), fmt.Sprintf(`BEGIN; DECLARE c CURSOR FOR SELECT i, repeat('x', 100) || i FROM range(%d) AS r (i)`, rows)).ReadAll())(t)
	next := 0
	for _, count := range []string{"1", "50000", "ALL"} {
		for _, row := range must.Checked(conn.Exec(t.Context(), "FETCH "+count+" c; SELECT 1").ReadAll())(t)[0].Rows {
			if want := fmt.Sprint(next); string(row[0]) != want || string(row[1]) != strings.Repeat("x", 100)+want {
				t.Fatalf("row %d is %q", next, row)
			}
			next++
		}
	}
	if next != rows {
		t.Errorf("got %d rows", next)
	}
}

func TestAnEndlessCursorStreamsAndEndsWithItsTransaction(t *testing.T) {
	conn := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	must.Checked(conn.Exec(t.Context(), "CREATE TABLE t (a int)").ReadAll())(t)
	for _, end := range []string{"COMMIT", "ROLLBACK", "SELEC"} {
		results := must.Checked(conn.Exec(t.Context(), `BEGIN; INSERT INTO t VALUES (1);
			DECLARE c CURSOR FOR SELECT i FROM range(1000000000000000) AS r (i); MOVE 5000 c; FETCH c`).ReadAll())(t)
		if got := string(results[4].Rows[0][0]); got != "5000" {
			t.Errorf("got %s", got)
		}
		if err := conn.Exec(t.Context(), end).Close(); (err != nil) != (end == "SELEC") {
			t.Errorf("%s: %v", end, err)
		}
	}
	if got := string(must.Checked(conn.Exec(t.Context(), "ROLLBACK; SELECT count(*) FROM t").ReadAll())(t)[1].Rows[0][0]); got != "1" {
		t.Errorf("%s inserts were committed", got)
	}
}

func TestALoadOfManyBatchesIsAllOrNothing(t *testing.T) {
	conn := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	must.Checked(conn.Exec(t.Context(), "CREATE TABLE t (a int, b text)").ReadAll())(t)
	data := strings.Repeat("1\tx\n", 300_000)
	_, err := conn.CopyFrom(t.Context(), strings.NewReader(data+"oops\ty\n"+data[:400]), "COPY t FROM STDIN")
	if e := (*pgconn.PgError)(nil); !errors.As(err, &e) || e.Code != errs.InvalidText || e.Where != `COPY t, line 300001, column a: "oops"` {
		t.Fatalf("got %#v", err)
	}
	must.Checked(conn.CopyFrom(t.Context(), strings.NewReader(data), "COPY t FROM STDIN"))(t)
	if got := string(must.Checked(conn.Exec(t.Context(), "SELECT sum(a) FROM t").ReadAll())(t)[0].Rows[0][0]); got != "300000" {
		t.Errorf("the table has %s rows", got)
	}
}
