package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

// failCheckpoint has DuckDB write its file while no file may grow, as on a full disk, which is fatal to it.
func failCheckpoint(t *testing.T, e *engine.Engine) {
	var usual syscall.Rlimit
	must.Check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200 << 10, Max: usual.Max}))
	err := e.Administer("FORCE CHECKPOINT weft")
	must.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	if err == nil {
		t.Fatal("the checkpoint did not fail")
	}
}

func TestTheDatabaseIsReopenedAfterAFatalError(t *testing.T) {
	dir := newFolder(t)
	s := startServer(t, configIn(dir))
	var warnings []string
	temporary := must.Checked(s.connect(t, "&TimeZone=Asia/Tokyo", func(n *pgconn.Notice) { warnings = append(warnings, n.Message) }))(t)
	idle, committer, continuer, runner := s.as(t, "weft", ""), s.as(t, "weft", ""), s.as(t, "weft", ""), s.as(t, "weft", "")
	expect(t, idle, "", "CREATE TABLE t AS SELECT 7 AS x; COPY t TO '%[1]s/t.parquet'; CREATE DATASET d FROM '%[1]s/t.parquet'", dir)
	expect(t, temporary, "", "CREATE TEMP TABLE mine (x int)")
	expect(t, committer, "", "BEGIN; CREATE TEMP TABLE lost (x int)")
	expect(t, continuer, "", "BEGIN; SAVEPOINT s")
	running := runner.Exec(t.Context(), "SELECT * FROM range(1000000000000)")
	if !running.NextResult() || !running.ResultReader().NextRow() {
		t.Fatal(running.Close())
	}
	expect(t, idle, "", "STRUCTURE DATASET d PARTITION BY x WITH (wait = false); SELECT 1 WHERE false")

	failCheckpoint(t, s.engine)
	expect(t, idle, "7 8", "INSERT INTO t VALUES (8); SELECT x FROM t ORDER BY x")
	if err := running.Close(); codeOf(err) != errs.SystemError {
		t.Errorf("the running query gave %v", err)
	}
	expect(t, runner, "7", "TABLE d")
	expect(t, temporary, "1970-01-01 09:00:00+09", "SELECT to_timestamp(0)::text")
	expect(t, temporary, errs.UndefinedTable, "TABLE mine")
	if len(warnings) != 1 || !strings.Contains(warnings[0], "temporary tables") {
		t.Errorf("got %q", warnings)
	}
	expect(t, committer, errs.SerializationFailure, "COMMIT")
	expect(t, committer, errs.UndefinedTable, "TABLE lost")
	expect(t, continuer, errs.SerializationFailure, "INSERT INTO t VALUES (9)")
	expect(t, continuer, errs.FailedTransaction, "SELECT 1")
	expect(t, continuer, "2", "ROLLBACK; SELECT count(*) FROM t")
	expect(t, s.as(t, "weft", ""), denied, "SELECT * FROM read_text('%s/kept')", newFolder(t))
	state := "running"
	for state == "running" {
		state = ask(t, idle, "SELECT state FROM weft_jobs")
	}
	if state != "succeeded" {
		t.Errorf("the job is %s", state)
	}

	s.stop()
	expect(t, startServer(t, configIn(dir)).as(t, "weft", ""), "7 8", "SELECT x FROM t ORDER BY x")
}

func TestWeftsOwnFunctionsAndTypesComeBackFromTheLog(t *testing.T) {
	config, killed := configIn(newFolder(t)), configIn(newFolder(t))
	// DuckDB must be able to write its own files where SQL cannot.
	killed.Allow = config.Allow
	conn := startServer(t, config).as(t, "weft", "")
	expect(t, conn, "", `CREATE TABLE t (id int PRIMARY KEY, n numeric DEFAULT 1 / 3.0 CHECK (n * n < 4), s text DEFAULT to_char(random() * 0, 'FM0.0'));
		INSERT INTO t (id) VALUES (1), (2); UPDATE t SET n = 1.50 WHERE id = 2; ALTER TABLE t ADD COLUMN r text DEFAULT initcap('ab cd')`)
	const query = "SELECT * FROM t ORDER BY id"
	want := "1 0.33333333333333333333 0.0 Ab Cd 2 1.50 0.0 Ab Cd"
	expect(t, conn, want, query)
	// A copy of the files as they are now is what a kill would leave.
	must.Check(t, os.CopyFS(killed.Data, os.DirFS(config.Data)))
	if must.Checked(os.Stat(filepath.Join(killed.Data, "weft.duckdb.wal")))(t).Size() == 0 {
		t.Fatal("the log is empty")
	}
	for range 2 {
		s := startServer(t, killed)
		conn = s.as(t, "weft", "")
		expect(t, conn, want, query)
		expect(t, conn, errs.CheckViolation, "INSERT INTO t (id, n) VALUES (3, 2)")
		expect(t, conn, "", "INSERT INTO t (id) VALUES (4); DELETE FROM t WHERE id = 4")
		s.stop()
		if _, err := os.Stat(filepath.Join(killed.Data, "weft.duckdb.wal")); err == nil {
			t.Error("the log was not folded into the file")
		}
	}
}

func TestAQueryPastTheMemoryLimitFailsAlone(t *testing.T) {
	config := configIn(newFolder(t))
	config.MemoryBytes = 100e6
	s := startServer(t, config)
	greedy, other := s.as(t, "weft", ""), s.as(t, "weft", "")
	expect(t, other, "", "BEGIN; CREATE TABLE t AS SELECT 7 AS x")
	expect(t, greedy, errs.OutOfMemory, "SELECT len(list(range)) FROM range(100000000)")
	expect(t, other, "", "COMMIT")
	expect(t, greedy, "7", "TABLE t")
}
