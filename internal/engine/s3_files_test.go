package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// lakeside is a server that may use a folder and the prefix "lake" of a bucket, in which its store lies too.
type lakeside struct {
	*testing.T
	*testenv.Bucket
	dir    string
	config engine.Config
	server *server
	conn   *pgconn.PgConn
}

func newLakeside(t *testing.T) *lakeside {
	l := &lakeside{T: t, Bucket: testenv.S3(t), dir: newFolder(t)}
	l.config = configIn(l.dir)
	l.config.Allow, l.config.Store = append(l.config.Allow, l.URL+"/lake"), l.URL+"/lake/store"
	l.start()
	l.expect("", "CREATE TABLE t AS SELECT i AS id, i % 3 AS k, 'é, ' || i AS note FROM generate_series(1, 5000) i")
	return l
}

func (l *lakeside) start() {
	l.server = startServer(l.T, l.config)
	l.conn = l.server.as(l.T, "weft", "")
}

func (l *lakeside) expand(text string) string {
	return strings.NewReplacer("$LAKE", l.URL+"/lake", "$BUCKET", l.URL, "$DIR", l.dir).Replace(text)
}

func (l *lakeside) expect(want, statement string) {
	l.Helper()
	if rows, err := l.conn.Exec(l.Context(), l.expand(statement)).ReadAll(); err != nil && codeOf(err) != want {
		l.Errorf("%s\ngave %v, want %q", statement, err, want)
	} else if err == nil {
		var values []string
		for _, row := range rows[len(rows)-1].Rows {
			for _, value := range row {
				values = append(values, string(value))
			}
		}
		if got := strings.Join(values, " "); got != l.expand(want) {
			l.Errorf("%s\ngave %q, want %q", statement, got, want)
		}
	}
}

// refuse looks for a phrase in the message and the hint, where no stand-in for a URL may show.
func (l *lakeside) refuse(code, phrase, statement string) {
	l.Helper()
	_, err := l.conn.Exec(l.Context(), l.expand(statement)).ReadAll()
	failure, _ := err.(*pgconn.PgError) //nolint:errorlint // It is never wrapped.
	if failure == nil || failure.Code != code || !strings.Contains(failure.Message+failure.Hint, l.expand(phrase)) || strings.Contains(failure.Message, "spill") {
		l.Errorf("%s\ngave %#v, want %s with %q", statement, err, code, phrase)
	}
}

// wantKeys also checks that nothing was left behind, there or here.
func (l *lakeside) wantKeys(folder, want string) {
	l.Helper()
	var keys []string
	for _, file := range must.Checked(files.List(l.Context(), l.expand(folder)))(l.T) {
		keys = append(keys, strings.TrimPrefix(file.Path, l.expand(folder)))
	}
	staged := must.Checked(filepath.Glob(l.dir + "/data/tmp/spill/copy-*"))(l.T)
	if got := strings.Join(keys, " "); got != want || l.Unfinished() > 0 || len(staged) > 0 {
		l.Errorf("%s has %q, want %q; %d uploads are unfinished, and %q are staged", folder, got, want, l.Unfinished(), staged)
	}
}

const (
	totals     = "SELECT count(*), sum(id), sum(k), max(note) FROM "
	wantTotals = "5000 12502500 5001 é, 999"
)

func TestAnExportToS3IsTheLocalOneAndLoadsAgain(t *testing.T) {
	l := newLakeside(t)
	l.expect("", "CREATE TABLE back AS SELECT * FROM t LIMIT 0")
	for dialect, targets := range map[string][][2]string{
		"postgres": {
			{"a b+%織.txt", ""}, {"a.csv", "(FORMAT csv, HEADER)"}, {"a.bin", "(FORMAT binary)"}, {"a.parquet", ""}, {"a.json", "(FORMAT 'json')"},
			{"bare", "(FORMAT parquet)"},
		},
		"duckdb": {{"b.csv.gz", ""}, {"b.json.zst", ""}, {"b.parquet", ""}, {"b.parquet.csv", "(COMPRESSION gzip)"}},
	} {
		l.expect("", "SET weft.dialect = "+dialect)
		for _, target := range targets {
			l.expect("", fmt.Sprintf("COPY t TO '$DIR/%s' %s; COPY (SELECT 1) TO '$LAKE/%[1]s' %s; COPY t TO '$LAKE/%[1]s' %s", target[0], target[1]))
			sent := must.Checked(files.Get(t.Context(), l.expand("$LAKE/"+target[0])))(t)
			if string(sent) != string(must.Checked(os.ReadFile(filepath.Join(l.dir, target[0])))(t)) {
				t.Errorf("%s differs from the local file", target)
			}
			l.expect(wantTotals, fmt.Sprintf("DELETE FROM back; COPY back FROM '$LAKE/%s' %s; %s back", target[0], target[1], totals))
		}
		l.refuse(errs.UndefinedFile, "CREATE DATASET", "COPY back FROM '$LAKE/*.parquet'")
		l.refuse(errs.WrongObjectType, "names a folder", "COPY t TO '$LAKE/folder/'")
	}
	l.Put("lake/bad.parquet", []byte("this is no Parquet file"))
	l.refuse(errs.InvalidParameter, "$LAKE/bad.parquet", "COPY back FROM '$LAKE/bad.parquet'")

	l.expect("", "COPY t TO '$LAKE/one/a.parquet' (USE_TMP_FILE true); COPY (SELECT * FROM t LIMIT 0) TO '$LAKE/one/b.parquet' (WRITE_EMPTY_FILE false)")
	l.wantKeys("$LAKE/one/", "a.parquet")
	l.expect(wantTotals, "CREATE DATASET one FROM '$LAKE/one'; "+totals+"one")
}

func TestAPartitionedExportKeepsToItsOptions(t *testing.T) {
	l := newLakeside(t)
	const export = "COPY (SELECT * FROM t WHERE %s) TO '$LAKE/out' (FORMAT parquet, PARTITION_BY (k)%s)"
	l.Put("lake/out2/kept", []byte("x"))
	l.expect("", fmt.Sprintf(export, "k < 2", ""))
	l.wantKeys("$LAKE/out/", "k=0/data_0.parquet k=1/data_0.parquet")
	for _, options := range []string{"", ", OVERWRITE false"} {
		l.refuse(errs.IOError, `"$LAKE/out" is not empty`, fmt.Sprintf(export, "k = 2", options))
	}
	l.expect("", fmt.Sprintf(export, "k = 1", ", OVERWRITE_OR_IGNORE, FILENAME_PATTERN 'more{i}'"))
	const before = "k=0/data_0.parquet k=1/data_0.parquet k=1/more0.parquet"
	l.wantKeys("$LAKE/out/", before)

	l.expect(errs.DivisionByZero, fmt.Sprintf(export, "1 / (id - 4000) < 9", ", OVERWRITE"))
	l.SetRule(func(r *http.Request) services.Fault {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "k=2") {
			return services.Deny
		}
		return services.Pass
	})
	l.refuse(denied, "access denied", fmt.Sprintf(export, "true", ", OVERWRITE, FILENAME_PATTERN 'new{i}'"))
	l.SetRule(nil)
	l.wantKeys("$LAKE/out/", before)

	l.expect("", fmt.Sprintf(export, "k > 0", ", OVERWRITE"))
	l.wantKeys("$LAKE/out", "/k=1/data_0.parquet /k=2/data_0.parquet 2/kept")
	l.expect("", fmt.Sprintf(export, "k = 0", ", APPEND"))
	l.expect(wantTotals, "CREATE DATASET d FROM '$LAKE/out'; "+totals+"d")
}

func TestAnExportThatFailsLeavesTheOldObject(t *testing.T) {
	l := newLakeside(t)
	url := l.Put("lake/out/a", []byte("old"))
	// The rows pass the size of a part long before the last.
	const export = "COPY (SELECT repeat(md5(i::text), 8), 1 / (%d - i) FROM generate_series(1, %d) i) TO '$LAKE/out/a' (FORMAT csv%s)"
	for _, writer := range []string{"", ", DATEFORMAT '%Y'"} {
		l.expect(errs.DivisionByZero, fmt.Sprintf(export, 150_000, 150_000, writer))

		l.SetRule(services.Always(services.Deny).On(http.MethodPut))
		l.refuse(denied, "access denied", fmt.Sprintf(export, 0, 1_000_000_000, writer))

		cancel := sync.OnceFunc(func() { _ = l.conn.CancelRequest(context.Background()) })
		l.SetRule(services.Rule(func(*http.Request) services.Fault { cancel(); return services.Pass }).On(http.MethodPut))
		l.expect(errs.QueryCanceled, fmt.Sprintf(export, 0, 1_000_000_000, writer))
		l.SetRule(nil)

		l.wantKeys("$LAKE/out/", "a")
		if got := string(must.Checked(files.Get(t.Context(), url))(t)); got != "old" {
			t.Errorf("the object has %d bytes", len(got))
		}
	}
}

func TestSQLKeepsToTheAllowedPrefixes(t *testing.T) {
	l := newLakeside(t)
	l.expect("", `COPY t TO '$LAKE/src/a.parquet'; COPY t TO '$LAKE/some/a1.parquet'; CREATE DATASET d FROM '$LAKE/src/';
		CREATE DATASET g FROM '$LAKE/some/a[!2].parquet'; STRUCTURE DATASET owned AS (SELECT * FROM t) PARTITION BY id`)
	l.expect("10000", "CREATE DATASET whole FROM '$LAKE'; SELECT row_count FROM weft_datasets WHERE name = 'whole'")
	l.expect("", "DROP DATASET whole; COPY t TO '$LAKE/some/a2.parquet'; COPY t TO '$LAKE/src2/a.parquet'; COPY t TO '$LAKE/store2/a.csv'")
	for _, dialect := range []string{"postgres", "duckdb"} {
		l.expect("", "SET weft.dialect = "+dialect)
		for code, urls := range map[string][]string{
			denied:                {"$BUCKET/a.csv", "$LAKE-2/a.csv", "$BUCKET/LAKE/a.csv", "$BUCKET//lake/a.csv", "$BUCKET-2/lake/a.csv"},
			errs.InvalidParameter: {"$LAKE/../a.csv", `$LAKE/..\a.csv`, "$LAKE/./store/a.csv"},
		} {
			for _, url := range urls {
				for _, statement := range []string{"COPY t TO '%s'", "COPY t FROM '%s'", "CREATE DATASET n FROM '%s'"} {
					l.expect(code, fmt.Sprintf(statement, url))
				}
			}
		}
		for _, key := range []string{"", "/store", "/store/n", "//store/n", `/store\n`, "/src", "/src/a.parquet", "/src//a.parquet", "/src/n", "/some", "/some/a3.parquet"} {
			for _, statement := range []string{"COPY t TO '$LAKE%s'", "COPY t TO '$LAKE%s' (FORMAT parquet, PARTITION_BY (k), OVERWRITE)"} {
				l.expect(denied, fmt.Sprintf(statement, key))
			}
		}
		for _, call := range []string{"read_parquet('$LAKE/src/a.parquet')", "read_csv(ARRAY['$LAKE/a.csv'])", "glob('$LAKE' || '/*')"} {
			l.refuse(errs.FeatureNotSupported, "CREATE DATASET", "SELECT * FROM "+call)
		}
	}
	l.refuse(errs.FeatureNotSupported, "CREATE DATASET", "FROM '$LAKE/src/a.parquet'")
	l.wantKeys("$LAKE/src/", "a.parquet")

	l.expect(wantTotals, totals+"d")
	l.server.stop()
	l.config.Allow = nil
	l.start()
	l.expect(denied, "CREATE DATASET n FROM '$LAKE/src'")
	l.expect(denied, totals+"d")
	l.expect(wantTotals, totals+"owned")
}

func TestRowsFromAQueryLiveInAStoreOnS3(t *testing.T) {
	l := newLakeside(t)
	l.expect(wantTotals, "CREATE DATASET d AS SELECT *, id::numeric / 7 AS share FROM t; "+totals+"d")
	for _, statement := range []string{"PARTITION BY id", "PARTITION BY k, note", "AS (SELECT * FROM d) PARTITION BY id"} {
		l.expect(wantTotals, "STRUCTURE DATASET d "+statement+"; "+totals+"(SELECT * FROM d OFFSET 0) AS scanned")
	}
	l.expect(errs.InvalidParameter, "STRUCTURE DATASET d PARTITION BY id WITH (format = 'avro')")
	l.expect("0", "STRUCTURE DATASET nothing AS (SELECT * FROM t LIMIT 0) PARTITION BY id; STRUCTURE DATASET nothing PARTITION BY k; SELECT count(*) FROM nothing")

	before := must.Checked(files.List(t.Context(), l.config.Store))(t)
	l.expect(errs.DivisionByZero, "CREATE OR REPLACE DATASET d AS SELECT 1 / (id - 4000) FROM t")
	if after := must.Checked(files.List(t.Context(), l.config.Store))(t); len(after) != len(before) {
		t.Errorf("a failed query made %d objects into %d", len(before), len(after))
	}
}

func TestASourceKeepsItsFormatAndItsState(t *testing.T) {
	l := newLakeside(t)
	l.expect("", "COPY t TO '$LAKE/src/y=1/a.arrow' (FORMAT arrow); COPY (SELECT 1 AS id) TO '$LAKE/src/y=1/b.parquet'")
	l.refuse(errs.DatatypeMismatch, "mixes formats", "CREATE DATASET d FROM '$LAKE/src'")
	l.refuse(errs.FeatureNotSupported, `"orc"`, "CREATE DATASET d FROM '$LAKE/src' WITH (format = 'ORC')")
	l.expect("arrow CREATE DATASET d FROM '$LAKE/src' WITH (format = 'arrow')",
		"CREATE DATASET d FROM '$LAKE/src' WITH (format = 'arrow'); SELECT format, definition FROM weft_datasets")
	l.expect(wantTotals, "STRUCTURE DATASET d PARTITION BY id; "+totals+"d WHERE y = 1")

	// The second reading is from the cache, as the third could be.
	l.expect("1", "CREATE DATASET p FROM '$LAKE/src/*/*.parquet'; SELECT sum(id) FROM p WHERE id > 0; SELECT sum(id) FROM p")
	l.expect("", "COPY (SELECT 2 AS id) TO '$DIR/b.parquet'")
	l.PutFile("lake/src/y=1/b.parquet", l.dir+"/b.parquet")
	l.refuse(errs.WrongState, `b.parquet" has changed`, "SELECT sum(id) FROM p")
	l.Delete("lake/src/y=1/b.parquet")
	l.refuse(errs.UndefinedFile, `b.parquet" has gone`, "SELECT sum(id) FROM p")
}
