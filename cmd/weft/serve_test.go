package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestShipsInSydney(t *testing.T) {
	t.Parallel()
	ships := testenv.Shared(t, "data/ships")
	s := serve(t, t.TempDir(), "--allow", ships)
	o := run(t, s.psql(t, "-qAt",
		"-c", "STRUCTURE DATASET ships FROM '"+ships+"' PARTITION BY ts, (lat, lon)",
		"-c", `SELECT DISTINCT row_count FROM dataset_summary('ships',
			predicate => 'lat BETWEEN -34.06 AND -33.68 AND lon BETWEEN 150.86 AND 151.34')`))
	equal(t, o.stdout, "98\n")
	contains(t, o.stderr, "NOTICE:  ")
}

func TestAllowBoundsLocations(t *testing.T) {
	t.Parallel()
	dir, other := withReadings(t, 10), withReadings(t, 10)
	create := func(conn *pgx.Conn, dir string) string {
		_, err := conn.Exec(t.Context(), "CREATE OR REPLACE DATASET r FROM '"+filepath.Join(dir, "readings.parquet")+"'")
		return codeOf(err)
	}
	s := serve(t, dir)
	equal(t, create(s.connect(), dir), "<nil>")
	equal(t, create(s.connect(), other), errs.InsufficientPrivilege)
	s.stop(os.Interrupt)

	s = serve(t, dir, "--allow", t.TempDir(), "--allow", other)
	equal(t, create(s.connect(), dir), errs.InsufficientPrivilege)
	equal(t, create(s.connect(), other), "<nil>")
}

func TestSecondServerIsRefused(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	o := run(t, weft(t, t.TempDir(), "serve", "--listen", s.address))
	equal(t, o.status, 1)
	contains(t, o.stderr, "another port")
	o = run(t, weft(t, s.dir, "sql", "-c", "SELECT 1"))
	equal(t, o.status, 1)
	contains(t, o.stderr, "weft-data", "connect to it")
}

func TestDatasetsSurviveARestart(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 1000)
	s := serve(t, dir)
	execute(t, s.connect(), "STRUCTURE DATASET readings FROM 'readings.parquet' PARTITION BY ts, sensor")
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Interrupt, os.Kill} {
		if o := s.stop(signal); signal != os.Kill {
			equal(t, o.status, 0)
		}
		s = serve(t, dir)
		conn := s.connect()
		equal(t, value[float64](t, conn, "SELECT sum FROM dataset_summary('readings') WHERE column_name = 'level'"), 12375)
		equal(t, value[int](t, conn, "SELECT cells_scanned FROM weft_last_query"), 0)
	}
}

// inBackground runs a statement, and returns once an executor works on it.
func inBackground(t *testing.T, conn, observer *pgx.Conn, sql string) (executorID int, finished <-chan error) {
	result := make(chan error, 1)
	go func() {
		_, err := conn.Exec(t.Context(), sql)
		result <- err
	}()
	var name string
	eventually(t, "a task runs", func() bool {
		if len(result) > 0 {
			t.Fatalf("the statement ended too soon: %v", <-result)
		}
		name = value[string](t, observer, "SELECT coalesce(min(name), '') FROM weft_executors WHERE tasks_running > 0")
		return name != ""
	})
	executorID, err := strconv.Atoi(regexp.MustCompile(`\d+$`).FindString(name))
	must.Check(t, err)
	return executorID, result
}

func serveReadings(t *testing.T, rows int) (s *server, conn, observer *pgx.Conn) {
	s = serve(t, withReadings(t, rows))
	conn = s.connect()
	execute(t, conn, "CREATE DATASET readings FROM 'readings.parquet'")
	return s, conn, s.connect()
}

func TestJobEndsWithItsStatement(t *testing.T) {
	t.Parallel()
	s, _, observer := serveReadings(t, 100_000)
	for name, end := range map[string]func(*pgx.Conn) error{
		"cancel request": func(conn *pgx.Conn) error { return conn.PgConn().CancelRequest(t.Context()) },
		"disconnect":     func(conn *pgx.Conn) error { return conn.PgConn().Conn().Close() },
	} {
		conn := s.connect()
		_, finished := inBackground(t, conn, observer, slowStructure)
		must.Check(t, end(conn))
		if err := <-finished; name == "cancel request" {
			equal(t, codeOf(err), errs.QueryCanceled)
			equal(t, value[int](t, conn, "SELECT count(*) FROM readings"), 100_000)
		}
		eventually(t, "the job is over after a "+name, func() bool {
			return value[int](t, observer, `SELECT (SELECT count(*) FROM weft_jobs WHERE finished_at IS NULL)
				+ (SELECT count(*) FROM weft_executors WHERE tasks_running > 0)`) == 0
		})
		equal(t, value[int](t, observer, "SELECT version FROM weft_datasets"), 1)
	}
}

func TestPsqlInterruptsAJob(t *testing.T) {
	t.Parallel()
	s, _, _ := serveReadings(t, 100_000)
	cmd := s.psql(t, "-c", slowStructure)
	_, wait := startUntil(t, cmd, "NOTICE")
	must.Check(t, cmd.Process.Signal(os.Interrupt))
	contains(t, wait().stderr, "ERROR:  canceling statement")
}

func TestKilledExecutorIsReplaced(t *testing.T) {
	t.Parallel()
	_, conn, observer := serveReadings(t, 500)
	executorID, finished := inBackground(t, conn, observer, slowStructure)
	must.Check(t, syscall.Kill(executorID, syscall.SIGKILL))
	must.Check(t, <-finished)
	equal(t, value[int](t, conn, "SELECT sum(row_count) FROM dataset_cells('readings')"), 500)
	equal(t, value[int](t, observer, "SELECT count(*) FROM weft_executors WHERE name LIKE $1", "%"+strconv.Itoa(executorID)), 0)
}

func TestExecutorsExitWithTheServer(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Kill} {
		s, conn, observer := serveReadings(t, 100_000)
		executorID, finished := inBackground(t, conn, observer, slowStructure)
		s.stop(signal)
		if err := <-finished; signal != os.Kill {
			equal(t, codeOf(err), errs.AdminShutdown)
		}
		eventually(t, "the executor is gone", func() bool { return hasExited(executorID) })
	}
}

// hasExited counts a zombie as gone, since a container may have no init that collects orphans.
func hasExited(processID int) bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(processID) + "/status")
	return syscall.Kill(processID, 0) != nil || strings.Contains(string(status), "(zombie)")
}
