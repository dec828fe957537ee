package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

func TestSQLPrintsTables(t *testing.T) {
	t.Parallel()
	got := succeed(t, weft(t, t.TempDir(), "sql",
		"-c", `CREATE TABLE t (n int, name text); INSERT INTO t VALUES (1, '東京'), (1000, E'two\nlines'), (NULL, E'\x1b')`,
		"-c", "SELECT name, n FROM t ORDER BY n"))
	equal(t, got, `CREATE TABLE
INSERT 0 3
 name  |  n
-------+------
 東京  |    1
 two  +| 1000
 lines |
 \x1b  |
(3 rows)

`)
}

func TestSQLPrintsALongTableOnce(t *testing.T) {
	t.Parallel()
	got := succeed(t, weft(t, t.TempDir(), "sql", "-c", "SELECT i FROM generate_series(1, 20000) AS numbers (i)"))
	equal(t, strings.Count(got, "\n"), 20004)
	contains(t, got, "\n 20000\n(20000 rows)\n")
}

func TestSQLPrintsCSV(t *testing.T) {
	t.Parallel()
	cmd := weft(t, t.TempDir(), "sql", "--csv")
	cmd.Stdin = strings.NewReader(`SET TimeZone = 'Asia/Kolkata';
		SELECT '' AS empty, NULL AS nothing, 'a,"b"' AS "c,d", '2025-01-01 00:00Z'::timestamptz AS ts`)
	equal(t, succeed(t, cmd), "empty,nothing,\"c,d\",ts\n\"\",,\"a,\"\"b\"\"\",2025-01-01 05:30:00+05:30\n")
}

func TestSQLRunsItsInputsInOrderUntilAnError(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must.Check(t, os.WriteFile(filepath.Join(dir, "fill.sql"), []byte("\uFEFFINSERT INTO t VALUES (1);\r\nSELECT 'x'::int;\r\nINSERT INTO t VALUES (2);\r\n"), 0o600))
	o := run(t, weft(t, dir, "sql", "-c", "CREATE TABLE t (n int)", "-f", "fill.sql", "-c", "DROP TABLE t"))
	equal(t, o.status, 1)
	contains(t, o.stderr, "ERROR:  fill.sql: ")
	equal(t, succeed(t, weft(t, dir, "sql", "--csv", "-c", "SELECT n FROM t")), "n\n1\n")
}

func TestSQLPointsAtAnError(t *testing.T) {
	t.Parallel()
	o := run(t, weft(t, t.TempDir(), "sql", "-c", "SELECT 1;\nSELECT 'é' FROM FROM t;\nSELECT 2"))
	equal(t, o, outcome{status: 1, stderr: `ERROR:  syntax error at or near "FROM"
LINE 2: SELECT 'é' FROM FROM t;
                        ^
`})
}

func TestSQLStructuresAnyPath(t *testing.T) {
	t.Parallel()
	source := filepath.Join(withReadings(t, 1000), "readings.parquet")
	o := run(t, weft(t, t.TempDir(), "sql", "--csv", "--gather-bytes", "1KB",
		"-c", "STRUCTURE DATASET readings FROM '"+source+"' PARTITION BY ts, sensor",
		"-c", "SELECT row_count, level_sum FROM dataset_rollup('readings', measures => 'level')"))
	equal(t, o.stdout, "row_count,level_sum\n1000,12375.00\n")
	contains(t, o.stderr, "NOTICE:  ")
}

func TestSQLSeesOutBackgroundJobs(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 1000)
	succeed(t, weft(t, dir, "sql", "-c", "STRUCTURE DATASET r FROM 'readings.parquet' PARTITION BY ts WITH (wait = false)"))
	equal(t, succeed(t, weft(t, dir, "sql", "--csv", "-c", "SELECT sum(row_count) FROM dataset_cells('r')")), "sum\n1000\n")

	o := run(t, weft(t, dir, "sql", "-c", "STRUCTURE DATASET r PARTITION BY sensor::int WITH (wait = false)"))
	equal(t, o.status, 1)
	contains(t, o.stderr, "ERROR:  job 1 failed: ")
}

func TestSQLStopsAtInterrupt(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 100_000)
	cmd := weft(t, dir, "sql", "-c", "CREATE DATASET readings FROM 'readings.parquet'", "-c", slowStructure)
	_, wait := startUntil(t, cmd, "NOTICE")
	must.Check(t, cmd.Process.Signal(os.Interrupt))
	o := wait()
	equal(t, o.status, 1)
	contains(t, o.stderr, "ERROR:  canceling statement")
	equal(t, succeed(t, weft(t, dir, "sql", "--csv", "-c", "SELECT version FROM weft_datasets")), "version\n1\n")
}

func TestFlagsOverrideVariables(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cmd := weft(t, dir, "sql", "--store", "store-flag", "-c", "SELECT 1")
	cmd.Env = append(cmd.Env, "WEFT_DATA=data-variable", "WEFT_STORE=store-variable")
	succeed(t, cmd)
	made, err := filepath.Glob(filepath.Join(dir, "*"))
	must.Check(t, err)
	equal(t, strings.ReplaceAll(strings.Join(made, " "), dir, ""), "/data-variable /store-flag")
}

func TestBadCommandLines(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ variable, args, want string }{
		{"", "serve --listen 0.0.0.0:0", "not a loopback address"},
		{"", "serve --listen :0", "not a loopback address"},
		{"", "serve --listen 5433", "HOST:PORT"},
		{"WEFT_LISTEN=0.0.0.0:0", "serve", "not a loopback address"},
		{"", "serve --tls-cert server.crt", "must be given together"},
		{"WEFT_TLS_KEY=server.key", "serve --tls-cert server.crt", "cannot load the TLS certificate"},
		{"WEFT_STALL_TIMEOUT=5", "serve", "a time such as 30s"},
		{"WEFT_THREADS=many", "sql", `"many" for WEFT_THREADS`},
		{"", "sql --threads 0", "from 1"},
		{"", "sql --memory-limit 1,5GB", "such as 512MB"},
		{"", "sql --memory-limit 512", "at least 64 MB"},
		{"", "sql --data=", "must not be empty"},
		{"", "sql -f missing.sql", "missing.sql"},
		{"", "sql -c BEGIN", "inside a transaction"},
		{"", "sql SELECT", "with -c"},
		{"", "server", "serve"},
	} {
		cmd := weft(t, t.TempDir(), strings.Fields(c.args)...)
		cmd.Env = append(cmd.Env, strings.Fields(c.variable)...)
		if o := run(t, cmd); o.status != 1 || !strings.Contains(o.stderr, c.want) {
			t.Errorf("%s weft %s: got %+v, want an error with %q", c.variable, c.args, o, c.want)
		}
	}
}
