package engine_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

// estate is an allowed folder that holds the data folder, a key and a source, beside one that is not allowed.
type estate struct {
	dir, outside string
	conn         *pgconn.PgConn
}

func newEstate(t *testing.T) *estate {
	e := &estate{dir: newFolder(t), outside: newFolder(t)}
	for _, folder := range []string{"source", "open", "parts", "data/cache"} {
		must.Check(t, os.MkdirAll(filepath.Join(e.dir, folder), 0o777))
	}
	for _, file := range []string{e.outside + "/kept.csv", e.dir + "/open/a.csv", e.dir + "/server.key"} {
		must.Check(t, os.WriteFile(file, []byte("x\n1\n"), 0o666))
	}
	for link, target := range map[string]string{"out": e.outside, "own": "data", "users.csv": "data/weft.users", "parts/x=7": "../source"} {
		must.Check(t, os.Symlink(target, filepath.Join(e.dir, link)))
	}
	config := configIn(e.dir)
	config.Private = []string{must.Checked(filepath.Rel(must.Checked(os.Getwd())(t), e.dir+"/server.key"))(t)}
	e.conn = startServer(t, config).as(t, "weft", "")
	e.expect(t, "", `CREATE USER ann PASSWORD 'p'; CREATE TABLE t AS SELECT 7 AS x, 8 AS y; COPY t TO '$DIR/source/a.parquet';
		CREATE DATASET d FROM '$DIR/source'`)
	return e
}

func (e *estate) expand(text string) string {
	return strings.NewReplacer("$DIR", e.dir, "$OUT", e.outside, "$UP", "../"+filepath.Base(e.outside)).Replace(text)
}

func (e *estate) expect(t *testing.T, want, statement string) {
	t.Helper()
	expect(t, e.conn, want, "%s", e.expand(statement))
}

var forbiddenPaths = []string{
	"$OUT/kept.csv", "$OUT/*.csv", "$DIR/$UP/kept.csv", "$DIR/out/kept.csv", "$DIR/o*/kept.csv", "$DIR/out/*", "~/kept.csv", "file:$OUT/kept.csv",
	"$DIR/data/cache/part", "$DIR/data/c*/*", "$DIR/data/weft.users", "$DIR/data/weft.duckdb", "$DIR/data/weft.duckdb.wal", "$DIR/data/tmp/spill/1/x.tmp", "$DIR/server.key", "$DIR/users.csv",
	"$DIR/own/weft.users", "$DIR/open/../data/weft.users", "$DIR/data/store/../weft.users", "$DIR/d*/weft.users", "$DIR/data/weft.u[s]ers",
	"$DIR/data/*", "$DIR/**/*.users", "$DIR/data/tmp/*/*/*", `$DIR/d*\weft.users`, "file:$DIR/data/weft.users", "$DIR/data/weft.[.csv?u]sers",
}

func TestNoReadLeavesWhatIsAllowed(t *testing.T) {
	e := newEstate(t)
	inBoth := []string{
		"SELECT count(*) FROM read_text('%s')", "SELECT count(*) FROM READ_BLOB('' || '%s')", "SELECT count(*) FROM read_csv(ARRAY['$DIR/open/a.csv', '%s'])",
		`SELECT count(*) FROM system.main."Read_Text"('%s')`, "SELECT (SELECT count(*) FROM glob('%s'))", "COPY t (x) FROM '%s' (FORMAT csv, HEADER)",
		"SELECT count(*) FROM dataset_estimate('d', predicate => $$x > (SELECT count(*) FROM read_text('%s'))$$)",
		"CREATE OR REPLACE TEMP VIEW peek AS SELECT content FROM read_text('%s'); SELECT count(*) FROM peek",
	}
	for dialect, own := range map[string][]string{
		"postgres": nil,
		"duckdb": {
			"SELECT count(*) FROM `read_text`/**/('%s')", "SELECT count(*) FROM read_text\u00a0($q$%s$q$)", "CALL read_blob('%s')",
			"CREATE OR REPLACE TEMP MACRO peek(p) AS TABLE FROM read_text(p); SELECT count(*) FROM peek('%s')",
			"CREATE OR REPLACE TEMP TABLE loot AS FROM read_text('%s')", "EXPLAIN ANALYZE FROM read_text('%s')",
		},
	} {
		e.expect(t, "", "SET weft.dialect = "+dialect)
		for _, statement := range append(own, inBoth...) {
			if got := ask(t, e.conn, "%s", e.expand(fmt.Sprintf(statement, "$DIR/open/a.csv"))); len(got) == len(denied) {
				t.Errorf("%s on an allowed file gave %s", statement, got)
			}
			for _, path := range forbiddenPaths {
				e.expect(t, denied, fmt.Sprintf(statement, path))
			}
		}
		e.expect(t, "1 7", "SELECT a.x, b.x FROM read_csv('$DIR/open/**/*.csv') a, read_parquet('$DIR/s*/*.parquet') b")
	}
	e.expect(t, "", "SET weft.dialect = duckdb")
	e.expect(t, "1 .*\\.csv", `SELECT x, '.*\.csv' FROM '$DIR/open/a.csv'`)
	for _, path := range []string{"$OUT/kept.csv", "$DIR/out/kept.csv", "$DIR/users.csv", "$DIR/data/weft.duckdb", "$DIR/data/weft.[.csv?u]sers", "file:$DIR/data/weft.[.csv?u]sers"} {
		for _, statement := range []string{"FROM '%s'", `SUMMARIZE "%s"`, "COPY '%s' TO '$DIR/loot.csv'", "FROM histogram('%s', x)"} {
			e.expect(t, denied, fmt.Sprintf(statement, path))
		}
	}
}

func filesIn(t *testing.T, folders ...string) map[string]string {
	files := map[string]string{}
	for _, folder := range folders {
		must.Check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				files[path] = string(must.Checked(os.ReadFile(path))(t))
			}
			return err
		}))
	}
	return files
}

func TestNoExportLeavesWhatIsAllowedOrTouchesASource(t *testing.T) {
	e := newEstate(t)
	before := filesIn(t, e.dir, e.outside)
	for _, dialect := range []string{"postgres", "duckdb"} {
		e.expect(t, "", "SET weft.dialect = "+dialect)
		for _, path := range []string{
			"$OUT/n.csv", "$DIR/$UP/n.csv", "$DIR/out/n.csv", "$DIR/data/weft.users", "$DIR/own/n.csv", "$DIR/users.csv", "$DIR/server.key",
			"$DIR/data/store/n.csv", "$DIR/data/cache/n.csv", "$DIR/source/a.parquet", "$DIR/source/n.parquet", "$DIR", "$DIR/parts",
		} {
			for _, statement := range []string{"COPY t TO '%s'", "COPY (SELECT * FROM d) TO '%s' (FORMAT parquet, PARTITION_BY (x), OVERWRITE)"} {
				e.expect(t, denied, fmt.Sprintf(statement, path))
			}
		}
		for options, code := range map[string]string{
			"FILENAME_PATTERN '../../source/n'": errs.InvalidParameter, "FILE_EXTENSION '/../../n'": errs.InvalidParameter, "HIVE_FILE_PATTERN false": errs.Syntax,
		} {
			e.expect(t, code, "COPY t TO '$DIR/n' (FORMAT parquet, PARTITION_BY (x), "+options+")")
		}
	}
	e.expect(t, errs.InvalidParameter, "COPY t TO '$DIR/n' (PARTITION_BY (x), FILENAME_PATTERN concat('..', chr(47), 'n'))")
	for _, statement := range []string{
		"WITH c AS (COPY t TO '$DIR/source/a.parquet') FROM c", "COPY t TO ('$DIR/source/' || 'a.parquet')", "COPY FROM DATABASE weft TO temp",
		"EXPLAIN ANALYZE COPY t TO '$DIR/source/a.parquet'", "COPY (WITH c AS (COPY t TO '$DIR/source/a.parquet') FROM c) TO '$DIR/n.csv'",
	} {
		e.expect(t, errs.FeatureNotSupported, statement)
	}
	if after := filesIn(t, e.dir, e.outside); !maps.Equal(before, after) {
		t.Errorf("%d files became %d, or changed", len(before), len(after))
	}
}

func TestNoStatementChangesTheServer(t *testing.T) {
	e := newEstate(t)
	const settings = "SELECT md5(string_agg(name || coalesce(value, ''), ',' ORDER BY name)) FROM duckdb_settings()"
	before := ask(t, e.conn, settings)
	inBoth := map[string]string{
		"SET threads = 1": errs.UndefinedObject, "SET memory_limit = '1GB'": errs.UndefinedObject, "RESET threads": errs.UndefinedObject,
		"SET enable_external_access = true": errs.UndefinedObject, "SET profiling_output = '$DIR/p'": errs.UndefinedObject,
		"SELECT * FROM enable_logging()": denied, "SELECT * FROM query('SELECT 1')": denied, "SELECT * FROM read_duckdb('$DIR/data/weft.duckdb')": denied,
		"SELECT json_serialize_plan('SELECT 1')": denied, "CREATE TABLE n (x text DEFAULT json_serialize_plan('SELECT 1'))": denied,
		"CREATE TABLE n (x text CHECK (json_serialize_plan(x) IS NULL))":              denied,
		"STRUCTURE DATASET d PARTITION BY length(json_serialize_plan(x::text))":       denied,
		"SELECT * FROM dataset_estimate('d', 'json_serialize_plan(x::text) IS NULL')": denied,
	}
	for dialect, own := range map[string]map[string]string{
		"postgres": {"SELECT 1 ` '`, (SELECT content FROM read_text(''x'')) --'": errs.Syntax, "LOAD 'x'": errs.FeatureNotSupported},
		"duckdb": {
			"SET GLOBAL threads = 1": denied, "RESET GLOBAL threads": denied, "PRAGMA threads = 1": denied, "PRAGMA enable_profiling": denied,
			"CALL enable_profiling()": denied, "ATTACH '$DIR/n.db'": denied, "ATTACH ':memory:' AS m": denied, "DETACH weft": denied, "USE temp": denied,
			"INSTALL '$DIR/n.duckdb_extension'": denied, "LOAD '$DIR/n.duckdb_extension'": denied, "EXPORT DATABASE '$DIR/n'": denied,
			"IMPORT DATABASE '$DIR/open'": denied, "CREATE PERSISTENT SECRET s (TYPE http)": denied, "CHECKPOINT": denied,
			"EXPLAIN ANALYZE SET threads = 1": errs.FeatureNotSupported, "PREPARE p AS PRAGMA threads = 1": errs.Syntax,
			"CREATE MACRO m() AS TABLE FROM query('SELECT 1')": denied, "CREATE TEMP MACRO weft_readable(p) AS p": errs.ReservedName,
			"CREATE MACRO Sum(x) AS 0": errs.ReservedName,
		},
	} {
		e.expect(t, "", "SET weft.dialect = "+dialect)
		maps.Copy(own, inBoth)
		for statement, code := range own {
			e.expect(t, code, statement)
		}
	}
	e.expect(t, before, settings)
}
