package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const clientReadings = 300_000

// TestClients runs each client's checks, from testdata/clients, on one server that has a password and TLS.
func TestClients(t *testing.T) {
	t.Parallel()
	const password = "open-sesame"
	dir, checks := withReadings(t, clientReadings), filepath.Join(testenv.Root(t), "cmd/weft/testdata/clients")
	writeCertificate(t, dir)
	cmd := weft(t, dir, "serve", "--listen", "127.0.0.1:0", "--tls-cert", "server.crt", "--tls-key", "server.key")
	cmd.Env = append(cmd.Env, "WEFT_PASSWORD="+password)
	s := startServer(t, cmd)

	pool, err := pgxpool.New(t.Context(), s.url()+"?sslmode=require&password="+password)
	must.Check(t, err)
	defer pool.Close()
	setup, err := os.ReadFile(filepath.Join(checks, "setup.sql"))
	must.Check(t, err)
	for _, sql := range []string{"STRUCTURE DATASET readings FROM 'readings.parquet' PARTITION BY ts, sensor", string(setup)} {
		_, err := pool.Exec(t.Context(), sql)
		must.Check(t, err)
	}

	host, port, _ := net.SplitHostPort(s.address)
	check := func(t *testing.T, sslMode string, cmd *exec.Cmd) string {
		certificate := filepath.Join(dir, "server.crt")
		cmd.Env = append(cmd.Env, "PGHOST="+host, "PGPORT="+port, "PGDATABASE=weft", "PGUSER=weft", "PGPASSWORD="+password,
			"PGSSLMODE="+sslMode, "PGSSLROOTCERT="+certificate, "NODE_EXTRA_CA_CERTS="+certificate, "PGCLIENTENCODING=UTF8")
		return succeed(t, cmd)
	}
	python := func(t *testing.T, script string, modules ...string) *exec.Cmd {
		return command(t, dir, testenv.Python(t, modules...), "-B", filepath.Join(checks, script))
	}

	t.Run("psql", func(t *testing.T) {
		psql := s.psql(t, "-f", filepath.Join(checks, "psql.sql"))
		psql.Env = append(psql.Env, "LC_ALL=C")
		equalsFile(t, check(t, "verify-full", psql), filepath.Join(checks, "psql.out"))
	})
	t.Run("pgx", func(t *testing.T) { checkPgx(t, pool) })
	t.Run("psycopg2", func(t *testing.T) { check(t, "disable", python(t, "psycopg2_checks.py", "psycopg2")) })
	t.Run("psycopg", func(t *testing.T) { check(t, "verify-full", python(t, "psycopg_checks.py", "psycopg")) })
	t.Run("asyncpg", func(t *testing.T) { check(t, "verify-full", python(t, "asyncpg_checks.py", "asyncpg")) })
	t.Run("sqlalchemy", func(t *testing.T) {
		check(t, "disable", python(t, "sqlalchemy_checks.py", "sqlalchemy", "pandas", "psycopg", "psycopg2"))
	})
	t.Run("adbc", func(t *testing.T) {
		check(t, "disable", python(t, "adbc_checks.py", "adbc_driver_postgresql", "pyarrow"))
	})
	t.Run("odbc", func(t *testing.T) {
		cmd := python(t, "odbc_checks.py", "pyodbc")
		cmd.Env = append(cmd.Env, "ODBC_DRIVER="+testenv.ODBCDriver(t))
		check(t, "require", cmd)
	})
	t.Run("jdbc", func(t *testing.T) { check(t, "verify-full", java(t, dir, filepath.Join(checks, "JdbcChecks.java"))) })
	t.Run("node-postgres", func(t *testing.T) {
		check(t, "verify-ca", command(t, dir, testenv.Node(t, "pg", "pg-cursor"), filepath.Join(checks, "node_checks.js")))
	})
}

// java runs a source file, which takes a compiler, with the JDBC driver. The options suit a short run.
func java(t *testing.T, dir string, args ...string) *exec.Cmd {
	testenv.Program(t, "javac")
	return command(t, dir, testenv.Program(t, "java"), append([]string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", testenv.JDBCDriver(t)}, args...)...)
}

func checkPgx(t *testing.T, pool *pgxpool.Pool) {
	ctx := t.Context()
	must.Check(t, pool.Ping(ctx))
	var batch pgx.Batch
	expect := func(want, sql string, args ...any) {
		batch.Queue(sql, args...).QueryRow(func(row pgx.Row) error {
			var got string
			err := row.Scan(&got)
			equal(t, got, want)
			return err
		})
	}
	expect("kinds r, readings r, remarks r, totals v", `SELECT string_agg(relname || ' ' || relkind::text, ', ' ORDER BY relname)
		FROM pg_class WHERE relnamespace = $1::text::regnamespace AND relkind IN ('r', 'v')`, "public")
	for relation, want := range map[string]string{
		"readings": "bigint, timestamp without time zone, text, numeric(6,2)", "remarks": "integer, integer, text", "totals": "text, bigint, numeric",
	} {
		expect(want, `SELECT string_agg(format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
			FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0`, relation)
	}
	expect("28 616.00", "SELECT count(*) || ' ' || sum(level) FROM readings WHERE sensor = ANY($1) AND ts < $2 AND level > $3",
		[]string{"s3"}, time.Date(2025, 1, 2, 0, 0, 0, 0, time.UTC), 20.5)
	must.Check(t, pool.SendBatch(ctx, &batch).Close())

	// One connection of the pool streams the dataset while another loads it into a table.
	_, err := pool.Exec(ctx, "CREATE TABLE scratch.pgx (LIKE readings)")
	must.Check(t, err)
	rows, err := pool.Query(ctx, "SELECT * FROM readings")
	must.Check(t, err)
	defer rows.Close()
	copied, err := pool.CopyFrom(ctx, pgx.Identifier{"scratch", "pgx"}, []string{"id", "ts", "sensor", "level"}, rows)
	must.Check(t, err)
	equal(t, copied, clientReadings)
	var sums string
	must.Check(t, pool.QueryRow(ctx, "SELECT concat_ws(' ', count(*), sum(id), sum(level), max(ts)) FROM scratch.pgx").Scan(&sums))
	equal(t, sums, "300000 44999850000 3712500.00 2025-07-28 07:59:00")
}
