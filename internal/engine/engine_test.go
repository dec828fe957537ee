package engine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

// ask returns the last result's values, joined by spaces, or the error's SQLSTATE.
func ask(t testing.TB, conn *pgconn.PgConn, format string, args ...any) string {
	t.Helper()
	results, err := conn.Exec(t.Context(), fmt.Sprintf(format, args...)).ReadAll()
	if err != nil {
		return codeOf(err)
	}
	var values []string
	for _, row := range results[len(results)-1].Rows {
		for _, value := range row {
			values = append(values, string(value))
		}
	}
	return strings.Join(values, " ")
}

func codeOf(err error) string {
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		return refusal.Code
	}
	return fmt.Sprint(err)
}

func expect(t testing.TB, conn *pgconn.PgConn, want, format string, args ...any) {
	t.Helper()
	if got := ask(t, conn, format, args...); got != want {
		t.Errorf("%s\ngave %q, want %q", fmt.Sprintf(format, args...), got, want)
	}
}

func TestADataFolderHasOneEngine(t *testing.T) {
	config := configIn(newFolder(t))
	first := must.Checked(engine.Open(config))(t)
	if _, err := engine.Open(config); !errs.Has(err, errs.ObjectInUse) || !strings.Contains(errs.From(err).Hint, "psql") {
		t.Errorf("a second engine got %v", err)
	}
	must.Check(t, first.Close())
	must.Check(t, must.Checked(engine.Open(config))(t).Close())
}

func TestOpenRefusesBadPlaces(t *testing.T) {
	dir := newFolder(t)
	file := filepath.Join(dir, "file")
	must.Check(t, os.WriteFile(file, nil, 0o666))
	for code, config := range map[string]engine.Config{
		errs.IOError:             {Data: file},
		errs.UndefinedFile:       {Data: dir, Allow: []string{filepath.Join(dir, "missing")}},
		errs.FeatureNotSupported: {Data: dir, Store: "gs://bucket/store"},
	} {
		if _, err := engine.Open(config); !errs.Has(err, code) {
			t.Errorf("%+v gave %v", config, err)
		}
	}
}

func TestFilesAreConfinedToWhatIsAllowed(t *testing.T) {
	dir, outside := newFolder(t), newFolder(t)
	for _, name := range []string{"kept.csv", "allowed.csv"} {
		must.Check(t, os.WriteFile(filepath.Join(outside, name), []byte("x\n1\n"), 0o666))
	}
	must.Check(t, os.Symlink(outside, filepath.Join(dir, "link")))
	config := configIn(dir)
	config.Allow = append(config.Allow, filepath.Join(outside, "allowed.csv"))
	s := startServer(t, config)
	conn := must.Checked(s.connect(t, "", nil))(t)
	expect(t, conn, "1", "CREATE TABLE t (x int); SELECT x FROM read_csv('%s/allowed.csv')", outside)
	for _, folder := range []string{outside, dir + "/link", dir + "/../" + filepath.Base(outside)} {
		for _, statement := range []string{
			"SELECT * FROM read_csv('%s/kept.csv')", "COPY t FROM '%s/kept.csv'", "COPY t TO '%s/new.csv'", "CREATE DATASET d FROM '%s'",
		} {
			expect(t, conn, errs.InsufficientPrivilege, statement, folder)
		}
	}

	s.stop()
	config.AllowAll = true
	conn = must.Checked(startServer(t, config).connect(t, "", nil))(t)
	expect(t, conn, "1", "COPY t TO '%[1]s/new.csv'; SELECT x FROM read_csv('%[1]s/kept.csv')", outside)
	expect(t, conn, errs.InsufficientPrivilege, "COPY t TO '%s/new.csv'", config.Data)
}

func TestStartUpParameters(t *testing.T) {
	s := startServer(t, configIn(newFolder(t)))
	conn := must.Checked(s.connect(t, "&TimeZone=asia/tokyo&options=-c%20search_path%3Da,b", nil))(t)
	expect(t, conn, "1970-01-01 09:00:00+09 a,b", "SELECT to_timestamp(0), current_setting('search_path')")
	for _, step := range [][2]string{{"SET TIME ZONE 'Europe/Paris'", "Europe/Paris"}, {"RESET TimeZone", "Asia/Tokyo"}} {
		if expect(t, conn, "", "%s", step[0]); conn.ParameterStatus("TimeZone") != step[1] {
			t.Errorf("after %s the client has %s", step[0], conn.ParameterStatus("TimeZone"))
		}
	}
	for query, code := range map[string]string{
		"&TimeZone=Nowhere": errs.InvalidParameter, "&threads=9": errs.UndefinedObject,
		"&dbname=other": errs.UndefinedDatabase, "&user=other": errs.InvalidAuthorization,
		"&application_name=pg_dump": errs.FeatureNotSupported, "&application_name=pg_dumpall": errs.FeatureNotSupported,
	} {
		if _, err := s.connect(t, query, nil); codeOf(err) != code {
			t.Errorf("%s gave %v", query, err)
		}
	}
}

func TestAStoreBringsItsSchemasToANewDataFolder(t *testing.T) {
	dir := newFolder(t)
	config := configIn(dir)
	config.Store = filepath.Join(dir, "store")
	s := startServer(t, config)
	expect(t, must.Checked(s.connect(t, "", nil))(t), "", "COPY (SELECT 7 AS x) TO '%[1]s/a.parquet'; CREATE SCHEMA s; CREATE DATASET s.d FROM '%[1]s/a.parquet'", dir)
	s.stop()
	config.Data = filepath.Join(dir, "new")
	expect(t, must.Checked(startServer(t, config).connect(t, "", nil))(t), "7", "CREATE VIEW s.v AS SELECT x FROM s.d; TABLE s.v")
}

func TestADamagedDatasetCanBeDropped(t *testing.T) {
	dir := newFolder(t)
	s := startServer(t, configIn(dir))
	expect(t, must.Checked(s.connect(t, "", nil))(t), "", "COPY (SELECT 7 AS x) TO '%[1]s/a.parquet'; CREATE DATASET d FROM '%[1]s/a.parquet'", dir)
	s.stop()
	must.Check(t, filepath.WalkDir(filepath.Join(dir, "data", "store"), func(path string, entry os.DirEntry, err error) error {
		// A store whose own marker is damaged does not open at all.
		if err != nil || entry.IsDir() || entry.Name() == ".weft-store" {
			return err
		}
		return os.Truncate(path, 10)
	}))
	conn := must.Checked(startServer(t, configIn(dir)).connect(t, "", nil))(t)
	expect(t, conn, errs.DataCorrupted, "TABLE d")
	expect(t, conn, errs.DuplicateTable, "CREATE TABLE d (x int)")
	expect(t, conn, errs.UndefinedTable, "DROP DATASET d; TABLE d")
}

func TestExplainShowsAPlanAndRunsNothing(t *testing.T) {
	conn := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	expect(t, conn, "", "CREATE TABLE needle (x int); CREATE VIEW v AS TABLE needle")
	for _, statement := range []string{"EXPLAIN TABLE v", "EXPLAIN (FORMAT json, ANALYZE off) INSERT INTO needle SELECT 1 FROM v UNION SELECT 2"} {
		if plan := ask(t, conn, "%s", statement); !strings.Contains(plan, "needle") {
			t.Errorf("%s gave %s", statement, plan)
		}
	}
	expect(t, conn, "0", "SELECT count(*) FROM v")
	expect(t, conn, "1", "EXPLAIN ANALYZE INSERT INTO needle VALUES (1); SELECT count(*) FROM v")
}

func TestViewsThatDoubleAreBounded(t *testing.T) {
	conn := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	// Each is defined over a small view, which is then replaced, so no definition is large.
	const levels = 15
	for i := range levels + 1 {
		expect(t, conn, "", "CREATE VIEW v%d AS SELECT 1 AS x", i)
	}
	for i := range levels {
		expect(t, conn, "", "CREATE OR REPLACE VIEW v%d AS SELECT x FROM v%[2]d UNION ALL SELECT x FROM v%[2]d", i, i+1)
	}
	expect(t, conn, errs.TooComplex, "TABLE v0")
}

func TestSessionsSeeEachOthersTablesAtOnce(t *testing.T) {
	s := startServer(t, configIn(newFolder(t)))
	var group sync.WaitGroup
	for pair := range 3 {
		writer, reader := must.Checked(s.connect(t, "", nil))(t), must.Checked(s.connect(t, "", nil))(t)
		group.Go(func() {
			for i := range 5 {
				expect(t, writer, "", "CREATE OR REPLACE VIEW v%d AS SELECT %d", pair, i)
				expect(t, reader, fmt.Sprint(i), "TABLE v%d", pair)
			}
		})
	}
	group.Wait()
}
