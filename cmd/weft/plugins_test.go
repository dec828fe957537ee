package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const (
	byBucket = "STRUCTURE DATASET readings FROM 'readings*.parquet' PARTITION BY bucket(id) SUMMARIZE BY bucket(id / 7) WITH (row_group_size = 1000)"
	hangs    = "SELECT sum(obey(i, 'hang')) FROM generate_series(1, 10000) i"
)

func scanned(t *testing.T, conn *pgx.Conn) int {
	return value[int](t, conn, "SELECT rows_scanned FROM weft_last_query")
}

func inEachDialect(t *testing.T, conn *pgx.Conn, check func()) {
	for _, dialect := range []string{"duckdb", "postgres"} {
		execute(t, conn, "SET weft.dialect = "+dialect)
		must.Check(t, conn.DeallocateAll(t.Context()))
		check()
	}
}

func refusesToStart(t *testing.T, dir, want string, flags ...string) {
	t.Helper()
	o := run(t, weft(t, dir, append([]string{"sql", "-c", "SELECT 1"}, flags...)...))
	if contains(t, o.stderr, want); o.status != 1 || strings.Count(o.stderr, "\n") != 1 {
		t.Errorf("exited with %d, and not with one line:\n%s", o.status, o.stderr)
	}
}

func TestPluginFunctionsInQueries(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 10_000)
	conn := serve(t, dir, "--plugin", trialPlugin(t, dir, "trial", 1, "")).connect()
	for name, values := range map[string]string{
		"bool": "t,f", "int2": "-32768,7", "int4": "-2147483648,7", "int8": "9223372036854775807,7", "float4": "NaN,1.5", "float8": "-Infinity,0.1",
		"text": `"",longer than twelve bytes: é`, "bytea": `"",abc`, "date": "infinity,2025-02-28", "time": "24:00,01:02:03.000004",
		"timestamp": "-infinity,2025-02-28 01:02:03.000004", "timestamptz": "infinity,2025-02-28 01:02:03+05",
	} {
		equal(t, value[bool](t, conn, fmt.Sprintf(`SELECT bool_and(same_%[1]s(v) IS NOT DISTINCT FROM v AND pg_typeof(same_%[1]s(v)) = pg_typeof(v))
			FROM unnest('{NULL,%[2]s,NULL,NULL,%[2]s}'::%[1]s[]) v`, name, values)), true)
	}
	equal(t, value[string](t, conn, "SELECT concat_ws(' ', bucket('123'), bucket(45::int2), obey(6), same_float8(1 / 4.0), same_float8(2), bucket(NULL))"), "3 5 6 0.25 2")
	described, err := conn.Prepare(t.Context(), "", "SELECT bucket($1), same_date($2), same_text(NULL)")
	must.Check(t, err)
	equal(t, fmt.Sprint(described.ParamOIDs, described.Fields[0].DataTypeOID, described.Fields[2].DataTypeOID, " ", described.Fields[0].Name),
		fmt.Sprint([]int{pgtype.Int8OID, pgtype.DateOID}, pgtype.Int8OID, pgtype.TextOID, " bucket"))
	refused(t, conn, "SELECT bucket(now())", "42883", "bucket(timestamp with time zone) does not exist")
	equal(t, value[int](t, conn, "SELECT count(*) FROM pg_proc WHERE proname = 'obey'"), 2)

	execute(t, conn, byBucket+"; CREATE VIEW buckets AS SELECT bucket(id) AS b, id FROM readings")
	inEachDialect(t, conn, func() {
		equal(t, value[int](t, conn, "SELECT bucket($1)", 17), 7)
		equal(t, value[int](t, conn, "SELECT sum(bucket(nullif(id, id - id % 3)))::int FROM readings"), 29_997)
		equal(t, value[int](t, conn, "SELECT count(DISTINCT id + level) FROM readings WHERE bucket(id) = 3"), 802)
		equal(t, scanned(t, conn), 1000)
		equal(t, value[int](t, conn, "SELECT max(id) FROM buckets WHERE b = $1", 4), 9994)
		equal(t, scanned(t, conn), 0)
		equal(t, value[int](t, conn, "SELECT max(row_count) FROM dataset_summary('readings', predicate => 'bucket(id) < 2')"), 2000)
		equal(t, scanned(t, conn), 0)
	})
	equal(t, value[int](t, conn, "SELECT count(*) FROM readings GROUP BY bucket(id / 7) ORDER BY bucket(id / 7) DESC LIMIT 1"), 994)
	equal(t, scanned(t, conn), 0)
}

func TestAPluginsFailureEndsOnlyItsStatement(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 10_000)
	path := trialPlugin(t, dir, "trial", 1, "")
	s := serve(t, dir, "--plugin", path, "--plugin-timeout", "1h")
	conn := s.connect()
	execute(t, conn, byBucket+"; CREATE TABLE kept (n bigint)")
	for order, want := range map[string][2]string{
		"fail": {"38000", "as it was told"}, "panic": {"38000", "panic: as it was told"}, "crash": {"39000", "crashed (exit status 3)"},
		"shorten": {"39000", "values for"}, "mistype": {"39000", "the type utf8 in place of int64"},
	} {
		for _, form := range []string{"SELECT obey(1, '%s')", "SELECT sum(obey(id, '%s')) FROM readings", "STRUCTURE DATASET readings PARTITION BY obey(id, '%s')"} {
			refused(t, conn, fmt.Sprintf(form, order), want[0], `plugin "trial"`, want[1])
			equal(t, value[int](t, conn, "SELECT bucket(12)"), 2)
		}
	}

	execute(t, conn, "SET weft.dialect = duckdb")
	equal(t, value[bool](t, conn, "SELECT try(obey(1, 'fail')) IS NULL"), true)
	for _, hidden := range []string{
		"SELECT try(obey(1, 'crash'))", "SELECT try(obey(id, 'crash')) FROM readings", "INSERT INTO kept SELECT try(obey(i, 'crash')) FROM range(3) t (i)",
		"INSERT INTO kept VALUES (try(obey(1, 'crash')))",
	} {
		refused(t, conn, hidden, "39000", "crashed")
	}
	equal(t, value[int](t, conn, "SELECT count(*) FROM kept"), 0)

	execute(t, conn, "RESET weft.dialect; SET statement_timeout = '300ms'")
	for _, hung := range []string{hangs, "SELECT obey(1, 'hang')", "SELECT count(*) FROM readings WHERE obey(id % 2, 'hang') = 1"} {
		refused(t, conn, hung, "57014", "timeout")
	}
	eventually(t, "the timeout is lifted", func() bool {
		_, err := conn.Exec(t.Context(), "RESET statement_timeout")
		return err == nil
	})
	ended := make(chan error, 1)
	go func() { _, err := conn.Exec(context.Background(), hangs); ended <- err }()
	eventually(t, "the cancel has worked", func() bool { return conn.PgConn().CancelRequest(t.Context()) == nil && len(ended) > 0 })
	wantFailure(t, <-ended, "57014", "user request")

	conn = s.connect()
	refused(t, conn, "SELECT obey(1, 'crash')", "39000")
	must.Check(t, os.Remove(path))
	refused(t, conn, "SELECT bucket(12)", "39000", `plugin "trial" cannot be started`)
	trialPlugin(t, dir, "trial", 2, "")
	refused(t, conn, "SELECT bucket(12)", "39000", `plugin "trial" has changed`)
	refused(t, conn, "STRUCTURE DATASET readings PARTITION BY obey(id, 'crash')", "39000")
	trialPlugin(t, dir, "trial", 1, "")
	execute(t, conn, "STRUCTURE DATASET readings PARTITION BY obey(id, 'work in an executor')")

	// Both the server's plugin and its executor's must go.
	own, executors := value[int](t, conn, "SELECT obey(1, 'work here')"), value[int](t, conn, "SELECT obey(id, 'work in an executor') FROM readings GROUP BY 1")
	if own == executors {
		t.Errorf("the server and its executor share the process %d", own)
	}
	contains(t, s.stop(syscall.SIGKILL).stderr, "told to work here", "told to work in an executor", "goroutine")
	eventually(t, "the plugins have exited", func() bool { return hasExited(own) && hasExited(executors) })
}

func TestAHungPluginRunsOutOfTime(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 100)
	cmd := weft(t, dir, "serve", "--listen", "127.0.0.1:0")
	cmd.Env = append(cmd.Env, "WEFT_PLUGIN="+trialPlugin(t, dir, "trial", 1, ""), "WEFT_PLUGIN_TIMEOUT=500ms")
	conn := startServer(t, cmd).connect()
	for _, hung := range []string{hangs, "STRUCTURE DATASET readings FROM 'readings.parquet' PARTITION BY obey(id, 'hang')"} {
		refused(t, conn, hung, "39000", `plugin "trial" did not answer within 500ms`)
	}
	eventually(t, "the plugin answers in time", func() bool {
		var bucket int
		return conn.QueryRow(t.Context(), "SELECT bucket(12)").Scan(&bucket) == nil && bucket == 2
	})
}

func TestADatasetKnowsItsPluginsVersion(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 10_000)
	s := serve(t, dir, "--plugin", trialPlugin(t, dir, "trial", 1, ""))
	conn := s.connect()
	execute(t, conn, byBucket+`; STRUCTURE DATASET owned AS (SELECT id FROM readings) PARTITION BY bucket(id); INSERT INTO owned VALUES (3);
		CREATE VIEW buckets AS SELECT bucket(id) AS b FROM readings; CREATE TABLE made AS SELECT bucket(13) AS n; ALTER TABLE made ALTER n TYPE int USING bucket(n);
		COPY (SELECT 10003::bigint AS id, 'new' AS added) TO 'late.parquet' (FORMAT parquet)`)
	must.Check(t, os.Rename(filepath.Join(dir, "late.parquet"), filepath.Join(dir, "readings2.parquet")))
	execute(t, conn, "REFRESH DATASET readings")
	const threes = "SELECT count(*) FROM readings WHERE bucket(id) = 3"
	equal(t, value[int](t, conn, threes), 1001)
	inEachDialect(t, conn, func() {
		for _, stored := range []string{
			"CREATE TABLE t (n bigint DEFAULT bucket(1))", "CREATE TABLE t (n bigint CHECK (bucket(n) > 0))", "CREATE INDEX ON made (bucket(n))",
			"CREATE TABLE t (n bigint, b bigint GENERATED ALWAYS AS (bucket(n)) STORED)", "ALTER TABLE made ADD b bigint DEFAULT bucket(1)",
			"ALTER TABLE made ALTER n SET DEFAULT bucket(1)",
		} {
			refused(t, conn, stored, "0A000", `plugin "trial"`)
		}
	})
	refused(t, conn, "SET weft.dialect = duckdb; CREATE MACRO wrapped(n) AS bucket(n)", "0A000", `plugin "trial"`)
	execute(t, conn, "SET weft.dialect = duckdb; CREATE TEMP MACRO wrapped(n) AS bucket(n)")
	refused(t, conn, "ALTER TABLE made ALTER n TYPE bigint USING wrapped(n)", "0A000", "temporary macro")
	inEachDialect(t, conn, func() { refused(t, conn, "CREATE TABLE t (n bigint DEFAULT wrapped(1))", "0A000", "temporary macro") })
	execute(t, conn, "ALTER TABLE made ALTER n TYPE bigint USING wrapped(n)")
	s.stop(syscall.SIGKILL)

	for _, other := range []struct {
		problem string
		flags   []string
	}{
		{"is not loaded", nil},
		{"is not loaded", []string{"--plugin", trialPlugin(t, dir, "rival", 1, "")}},
		{"is loaded in version 2", []string{"--plugin", trialPlugin(t, dir, "trial", 2, "")}},
	} {
		s.stop(syscall.SIGTERM)
		s = serve(t, dir, other.flags...)
		conn = s.connect()
		inEachDialect(t, conn, func() {
			equal(t, value[int](t, conn, "SELECT count(*) + (SELECT n FROM made) FROM readings WHERE id < 10"), 13)
			for _, needy := range []string{
				threes, "SELECT b, count(*) FROM buckets GROUP BY 1", "SELECT * FROM dataset_estimate('readings', predicate => 'bucket(id) = 3')",
				"SELECT * FROM dataset_rollup('readings', group_by => 'bucket(id)')", "REFRESH DATASET readings", "INSERT INTO owned VALUES (4)",
			} {
				refused(t, conn, needy, "55000", `version 1 of plugin "trial", which `+other.problem)
			}
		})
		execute(t, conn, "CREATE INDEX by_id ON readings (id); DROP INDEX by_id")
	}
	execute(t, conn, byBucket+"; STRUCTURE DATASET owned PARTITION BY bucket(id); INSERT INTO owned VALUES (13); REFRESH DATASET readings")
	equal(t, value[int](t, conn, threes), 501)
	equal(t, value[int](t, conn, "SELECT count(*) FROM owned WHERE bucket(id) = 13"), 501)
}

func TestPluginsThatClashAreRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"list_sum", "to_char", "coalesce", "dataset_summary", "format_type"} {
		refusesToStart(t, dir, fmt.Sprintf(`plugin "trial" cannot add the function %q: that name is built in`, name), "--plugin", trialPlugin(t, dir, "trial", 1, name))
	}
	for extra, want := range map[string]string{"Upper": "a name is a lower-case letter", "bucket": "two of that name", "f_unsigned": "the Arrow type uint8"} {
		refusesToStart(t, dir, want, "--plugin", trialPlugin(t, dir, "trial", 1, extra))
	}
	trial := trialPlugin(t, dir, "trial", 1, "")
	refusesToStart(t, dir, `plugin "trial" has one of that name`, "--plugin", trial, "--plugin", trialPlugin(t, dir, "rival", 1, ""))
	refusesToStart(t, dir, `cannot start the plugin "absent": no such file`, "--plugin", "absent")
	succeed(t, weft(t, dir, "sql", "-c", "SET weft.dialect = duckdb; CREATE MACRO Bucket(n) AS n"))
	refusesToStart(t, dir, "a stored macro has that name", "--plugin", trial)
}

func TestRemoteExecutorsNeedThePlugin(t *testing.T) {
	t.Parallel()
	c := newLocalCluster(t, testenv.Temporal(t))
	c.environment = []string{"WEFT_PLUGIN=" + trialPlugin(t, c.dir, "trial", 1, "")}
	_, conn := c.serve("data")
	c.environment = nil
	const structure = "STRUCTURE DATASET readings PARTITION BY bucket(id)"
	lacking := c.addExecutor()
	refused(t, conn, structure, "55000", "an executor", `version 1 of plugin "trial", which is not loaded`)
	lacking.Stop()
	c.addExecutor("--plugin", filepath.Join(c.dir, "trial"))
	execute(t, conn, structure)
	equal(t, value[int](t, conn, "SELECT count(*) FROM readings WHERE bucket(id) = 3"), clusterRows/10)
}

func TestGeohashExample(t *testing.T) {
	t.Parallel()
	dir := filepath.Dir(testenv.Build(t, "examples/geohash"))
	conn := serve(t, dir, "--plugin", "geohash").connect()
	equal(t, value[string](t, conn, "SELECT concat_ws(' ', geohash(57.64911, 10.40744, 11), geohash(91, 0, 3), geohash('NaN', 0, 3), geohash(42.6, -5.6, 5))"), "u4pruydqqvj ezs42")
	refused(t, conn, "SELECT geohash(0, 0, 13)", "38000", `plugin "geohash"`, "must be from 1 to 12")
	// A superuser could otherwise have the server run any program.
	refused(t, conn, "COPY (SELECT 1) TO 'geohash' (FORMAT csv)", "42501")

	execute(t, conn, `STRUCTURE DATASET places AS (SELECT lat + 0.5::float8 AS lat, lon + 0.5::float8 AS lon FROM generate_series(-90, 89) lat, generate_series(-180, 179) lon)
		PARTITION BY geohash(lat, lon, 2) SUMMARIZE BY geohash(lat, lon, 1) WITH (row_group_size = 1000)`)
	// A first letter is 45 degrees square.
	equal(t, value[string](t, conn, "SELECT concat_ws(' ', count(*), min(n), max(n)) FROM (SELECT count(*) AS n FROM places GROUP BY geohash(lat, lon, $1)) squares", 1), "32 2025 2025")
	equal(t, scanned(t, conn), 0)
	equal(t, value[int](t, conn, "SELECT count(DISTINCT (lat, lon)) FROM places WHERE geohash(lat, lon, 2) = $1", "u4"), 6*11)
	if rows := scanned(t, conn); rows > 2000 {
		t.Errorf("%d rows were scanned", rows)
	}
}
