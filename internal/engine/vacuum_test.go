package engine_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const numbersUpTo = "STRUCTURE DATASET %s AS (SELECT i, i %% 7 AS k FROM generate_series(1, %d) i) PARTITION BY i, k SUMMARIZE BY k"

func succeed(t testing.TB, conn *pgconn.PgConn, format string, args ...any) {
	t.Helper()
	must.Checked(conn.Exec(t.Context(), fmt.Sprintf(format, args...)).ReadAll())(t)
}

func dataBytes(t *testing.T, location string) (bytes int64) {
	for _, object := range must.Checked(must.Checked(store.Open(t.Context(), location))(t).List(t.Context(), "data"))(t) {
		bytes += object.Size
	}
	return bytes
}

// wantOnlyLiveFiles is for a store whose datasets are all structured.
func wantOnlyLiveFiles(t *testing.T, conn *pgconn.PgConn, location string, want bool) {
	t.Helper()
	if live, all := ask(t, conn, "SELECT coalesce(sum(stored_bytes), 0) FROM weft_datasets"), fmt.Sprint(dataBytes(t, location)); (live == all) != want {
		t.Errorf("the datasets have %s bytes, and the store %s", live, all)
	}
}

func TestVacuumLeavesJustWhatIsLive(t *testing.T) {
	for name, place := range map[string]func(*testing.T) string{
		"local": func(t *testing.T) string { return newFolder(t) },
		"S3":    func(t *testing.T) string { return testenv.S3(t).URL + "/store" },
	} {
		t.Run(name, func(t *testing.T) {
			location := place(t)
			conn := joinStore(t, location, never)
			// dbt builds a model under one name, and drops the last under another.
			succeed(t, conn, numbersUpTo, "m", 10)
			for _, rows := range []int{20, 1000} {
				succeed(t, conn, numbersUpTo, "m_tmp", rows)
				succeed(t, conn, "ALTER TABLE m RENAME TO m_old; ALTER TABLE m_tmp RENAME TO m; DROP TABLE m_old")
			}
			succeed(t, conn, "CREATE INDEX kept ON m (i); CREATE INDEX gone ON m (k); DROP INDEX gone; INSERT INTO m VALUES (1001, 0)")
			before := dataBytes(t, location)
			if succeed(t, conn, "VACUUM DATASET m; VACUUM DATASET RETAIN '1 hour'"); dataBytes(t, location) != before {
				t.Error("files went before their time")
			}
			wantOnlyLiveFiles(t, conn, location, false)
			succeed(t, conn, "VACUUM DATASET m RETAIN '0'")
			wantOnlyLiveFiles(t, conn, location, true)

			other := joinStore(t, location, never)
			expect(t, other, "500", "SELECT i FROM m WHERE i = 500")
			expect(t, other, "501501", "SET weft.summaries = off; SELECT sum(i) FROM m")
			succeed(t, conn, "DROP DATASET m; VACUUM DATASET m RETAIN '0'")
			files := must.Checked(store.Open(t.Context(), location))(t)
			if left := append(must.Checked(files.List(t.Context(), "data"))(t), must.Checked(files.List(t.Context(), "decisions"))(t)...); len(left) > 0 {
				t.Errorf("%v is left", left)
			}
		})
	}
}

func TestRetentionCountsFromWhenAVersionWasSuperseded(t *testing.T) {
	location := newFolder(t)
	conn := joinStore(t, location, never)
	succeed(t, conn, numbersUpTo, "d", 10)
	succeed(t, conn, numbersUpTo, "d", 20)
	for i, path := range must.Checked(filepath.Glob(location + "/catalog/*/*.json"))(t) {
		must.Check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-25*time.Hour)))
		succeed(t, conn, "VACUUM DATASET d")
		wantOnlyLiveFiles(t, conn, location, i == 1)
	}
}

func TestVacuumWaitsForCursorsAndPortals(t *testing.T) {
	const rows = 300_000
	location := newFolder(t)
	config := configIn(newFolder(t))
	config.Store = location
	s := startServer(t, config)
	reader, writer := must.Checked(s.connect(t, "", nil))(t), must.Checked(s.connect(t, "", nil))(t)
	replace := func() {
		succeed(t, writer, "DROP DATASET d; "+numbersUpTo+"; VACUUM DATASET d RETAIN '0'", "d", rows)
		wantOnlyLiveFiles(t, writer, location, false)
	}
	succeed(t, writer, numbersUpTo, "d", rows)

	expect(t, reader, "1", "BEGIN; DECLARE c CURSOR FOR SELECT 1 FROM d WHERE i %% 2 = 0; FETCH 1 c")
	replace()
	if tag := must.Checked(reader.Exec(t.Context(), "MOVE ALL c; COMMIT").ReadAll())(t)[0].CommandTag; tag.RowsAffected() != rows/2-1 {
		t.Errorf("the cursor gave %s", tag)
	}

	// A function's dataset is first looked up for its columns alone.
	succeed(t, writer, "CREATE TABLE one AS SELECT 1 AS n; CREATE INDEX by_i ON d (i); VACUUM DATASET d RETAIN '0'")
	expect(t, reader, "1", "BEGIN; DECLARE c CURSOR FOR SELECT n FROM one, dataset_index('by_i') WHERE i %% 2 = 0; FETCH 1 c")
	replace()
	succeed(t, reader, "COMMIT")

	// A client that does not read leaves its query running.
	result := reader.ExecParams(t.Context(), "SELECT i, repeat('x', 200) FROM d", nil, nil, nil, nil)
	result.NextRow()
	replace()
	if tag := must.Checked(result.Close())(t); tag.RowsAffected() != rows {
		t.Errorf("the query gave %s", tag)
	}
	must.Checked(reader.CopyTo(t.Context(), io.Discard, "COPY (SELECT max(i) FROM d) TO STDOUT"))(t)
	succeed(t, writer, "DROP DATASET d; VACUUM DATASET d RETAIN '0'")
	wantOnlyLiveFiles(t, writer, location, true)
}

func TestAnotherServersReaderIsToldOfAVacuum(t *testing.T) {
	location := newFolder(t)
	a, b := joinStore(t, location, never), joinStore(t, location, never)
	for _, query := range []string{"SELECT sum(i) FROM d WHERE i % 2 = 0", "SELECT sum(k) FROM d", "BEGIN; DECLARE c CURSOR FOR SELECT i FROM d; FETCH ALL c"} {
		succeed(t, a, numbersUpTo, "d", 10)
		succeed(t, b, "VACUUM DATASET d")
		succeed(t, a, numbersUpTo+"; VACUUM DATASET d RETAIN '0'", "d", 20)
		expect(t, b, errs.SnapshotTooOld, "%s", query)
		expect(t, b, "210", "ROLLBACK; SELECT sum(i) FROM d")
	}
}

func TestOnlyASuperuserVacuums(t *testing.T) {
	s := startServer(t, configIn(newFolder(t)))
	succeed(t, must.Checked(s.connect(t, "", nil))(t), "CREATE USER ann PASSWORD 'secret'; CREATE DATASET d AS SELECT 1 AS i")
	for _, statement := range []string{"VACUUM DATASET d", "VACUUM DATASET"} {
		expect(t, s.as(t, "ann", "secret"), errs.InsufficientPrivilege, "%s", statement)
	}
}

func TestStructureMendsALostManifestFromItsReceipt(t *testing.T) {
	for name, spoil := range map[string]func(string) error{"missing": os.Remove, "damaged": func(path string) error { return os.Truncate(path, 50) }} {
		t.Run(name, func(t *testing.T) {
			dir := newFolder(t)
			s := startServer(t, configIn(dir))
			succeed(t, must.Checked(s.connect(t, "", nil))(t), `COPY (SELECT 1 AS i) TO '%[1]s/old.parquet'; COPY (SELECT '2' AS i) TO '%[1]s/new.parquet';
				CREATE DATASET d FROM '%[1]s/old.parquet'; CREATE INDEX by_i ON d (i); CREATE VIEW v AS SELECT i + 1 FROM d;
				CREATE OR REPLACE DATASET d FROM '%[1]s/new.parquet' WITH (types = 'i integer')`, dir)
			s.stop()
			path := must.Checked(filepath.Glob(dir + "/data/store/catalog/*/*3.json"))(t)[0]
			must.Check(t, spoil(path))

			conn := must.Checked(startServer(t, configIn(dir)).connect(t, "", nil))(t)
			before := dataBytes(t, dir+"/data/store")
			for _, statement := range []string{"SELECT * FROM v", "VACUUM DATASET d RETAIN '0'", "VACUUM DATASET RETAIN '0'"} {
				if _, err := conn.Exec(t.Context(), statement).ReadAll(); codeOf(err) != errs.DataCorrupted || !strings.Contains(err.Error(), path) {
					t.Errorf("%s gave %v", statement, err)
				}
			}
			if dataBytes(t, dir+"/data/store") != before {
				t.Error("VACUUM removed what the manifest may have named")
			}
			succeed(t, conn, "STRUCTURE DATASET d PARTITION BY i; VACUUM DATASET d; VACUUM DATASET d RETAIN '0'")
			expect(t, conn, "3", "SELECT * FROM v")
			expect(t, conn, "2", "SELECT i FROM dataset_index('by_i')")
			wantOnlyLiveFiles(t, conn, dir+"/data/store", true)
		})
	}
}
