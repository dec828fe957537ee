package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv"
)

var (
	kills    = flag.Int("kills", 9, "how often to kill the server")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of the moments at which it is killed")
)

// facts each give a number that one kind of statement changes.
var facts = map[string]string{
	"table":     "SELECT count(*) FROM notes",
	"view":      "SELECT n FROM latest",
	"user":      "SELECT count(*) - 1 FROM pg_user",
	"refresh":   "SELECT count(*) / 100 FROM readings",
	"insert":    "SELECT count(*) / 100 FROM kept",
	"structure": "SELECT count(*) FROM weft_datasets WHERE name = 'readings' AND definition LIKE '%BY ts'",
	"index":     "SELECT count(*) FROM pg_indexes WHERE indexname = 'by_id'",
}

// A ledger runs one statement after another, and knows what each should do.
type ledger struct {
	t     *testing.T
	dir   string
	s     *server
	conn  *pgx.Conn
	state map[string]int
}

func newLedger(t *testing.T, dir string, start func() *server) *ledger {
	l := &ledger{t: t, dir: dir, s: start(), state: map[string]int{"refresh": 1, "insert": 1}}
	l.conn = l.s.connect()
	must(t, os.Mkdir(filepath.Join(dir, "lake"), 0o777))
	l.arrive(1)
	for _, sql := range []string{
		"CREATE TABLE notes (n int PRIMARY KEY)", "CREATE VIEW latest AS SELECT 0 AS n",
		"STRUCTURE DATASET readings FROM 'lake' PARTITION BY id", "STRUCTURE DATASET kept AS (SELECT * FROM readings) PARTITION BY id",
	} {
		execute(t, l.conn, sql)
	}
	return l
}

// arrive puts a copy of the folder's hundred readings in the lake.
func (l *ledger) arrive(number int) {
	data, err := os.ReadFile(filepath.Join(l.dir, "readings.parquet"))
	must(l.t, err)
	must(l.t, os.WriteFile(filepath.Join(l.dir, "lake", fmt.Sprint(number, ".parquet")), data, 0o666))
}

var ledgerKinds = []string{"refresh", "table", "structure", "insert", "index", "view", "vacuum", "user"}

// next returns a statement of a kind, and the state after it.
func (l *ledger) next(kind string) (sql string, after map[string]int) {
	after = maps.Clone(l.state)
	after[kind]++
	switch n := after[kind]; kind {
	case "table":
		return fmt.Sprintf("INSERT INTO notes VALUES (%d)", n), after
	case "view":
		return fmt.Sprintf("CREATE OR REPLACE VIEW latest AS SELECT %d AS n", n), after
	case "user":
		return fmt.Sprint("CREATE USER u", n), after
	case "refresh":
		l.arrive(n)
		return "REFRESH DATASET readings", after
	case "insert":
		return "INSERT INTO kept SELECT * FROM read_parquet('readings.parquet')", after
	case "structure":
		after[kind] %= 2
		return "STRUCTURE DATASET readings PARTITION BY " + []string{"id", "ts"}[after[kind]], after
	case "index":
		after[kind] %= 2
		return []string{"DROP INDEX by_id", "CREATE INDEX by_id ON readings (id) INCLUDE (level)"}[after[kind]], after
	}
	return "VACUUM DATASET readings RETAIN '0 seconds'", l.state
}

func (l *ledger) run(kind string) {
	sql, after := l.next(kind)
	execute(l.t, l.conn, sql)
	l.state = after
}

// holds also requires each dataset to be whole, by a scan, by its summaries and by its index.
func (l *ledger) holds(state map[string]int) bool {
	l.t.Helper()
	for kind, sql := range facts {
		if value[int](l.t, l.conn, sql) != state[kind] {
			return false
		}
	}
	copies := map[string]int{"readings": state["refresh"], "kept": state["insert"], "dataset_index('by_id')": state["refresh"] * state["index"]}
	for _, summaries := range []string{"off", "on"} {
		execute(l.t, l.conn, "SET weft.summaries = "+summaries)
		for from, n := range copies {
			if n > 0 {
				equal(l.t, value[string](l.t, l.conn, "SELECT concat(sum(id), ' ', sum(level)::float8) FROM "+from), fmt.Sprint(4950*n, " ", 1237.5*float64(n)))
			}
		}
	}
	return true
}

func (l *ledger) executorID() int {
	id, err := strconv.Atoi(strings.TrimPrefix(value[string](l.t, l.conn, "SELECT name FROM weft_executors"), "local-"))
	must(l.t, err)
	return id
}

func TestNothingAcknowledgedIsLostToSIGKILL(t *testing.T) {
	t.Run("on a disk", func(t *testing.T) {
		t.Parallel()
		killAtRandom(t, *kills)
	})
	t.Run("on S3", func(t *testing.T) {
		t.Parallel()
		killAtRandom(t, *kills/2, "--store", testenv.S3(t).URL+"/store")
	})
}

func killAtRandom(t *testing.T, times int, args ...string) {
	dir := withReadings(t, 100)
	start := func() *server { return serve(t, dir, append(args, "--threads", "1")...) }
	l, random, took := newLedger(t, dir, start), rand.New(rand.NewPCG(*killSeed, uint64(len(args)))), map[string]time.Duration{}
	for _, kind := range ledgerKinds {
		began := time.Now()
		l.run(kind)
		took[kind] = time.Since(began)
	}
	for i := range times {
		l.run([]string{"table", "view", "user"}[random.IntN(3)])
		kind, executorID := ledgerKinds[i%len(ledgerKinds)], l.executorID()
		victims := [][]int{{l.s.process.Pid}, {l.s.process.Pid, executorID}, {executorID}}[i%3]
		sql, after := l.next(kind)
		answered := make(chan error)
		go func() {
			_, err := l.conn.Exec(t.Context(), sql)
			answered <- err
		}()
		time.Sleep(time.Duration(1.2 * random.Float64() * float64(took[kind])))
		for _, id := range victims {
			// The executor may have followed its server already.
			_ = syscall.Kill(id, syscall.SIGKILL)
		}
		err := <-answered
		if victims[0] == executorID {
			must(t, err)
		} else {
			l.s = start()
			l.conn = l.s.connect()
		}
		if !l.holds(after) {
			if err == nil || !l.holds(l.state) {
				t.Fatalf("kill %d, during %s, which gave %v, left neither %v nor, if it failed, %v", i, sql, err, after, l.state)
			}
			execute(t, l.conn, sql)
		}
		l.state = after
	}
	if !l.holds(l.state) {
		t.Errorf("in the end, the state is not %v", l.state)
	}
}

func TestASecondProcessIsSentToTheServer(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	inUse := filepath.Join(s.dir, "weft-data", "tmp", "spill", "in use")
	must(t, os.WriteFile(inUse, nil, 0o666))
	for _, args := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"sql", "-c", "SELECT 1"}, {"demo"}} {
		o := run(t, weft(t, s.dir, args...))
		equal(t, o.status, 1)
		contains(t, o.stderr, "weft-data", fmt.Sprint("process id is ", s.process.Pid), "psql -h "+strings.Replace(s.address, ":", " -p ", 1)+" -U weft weft")
	}
	entries, err := os.ReadDir(s.dir)
	must(t, err)
	equal(t, len(entries), 1)
	must(t, os.Remove(inUse))
	s.stop(os.Kill)
	succeed(t, weft(t, s.dir, "sql", "-c", "SELECT 1"))
}

func TestAnExecutorKeepsTheNextServerWaiting(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	id := (&ledger{t: t, conn: s.connect()}).executorID()
	// While this holds the writing end of its lifeline, the executor does not learn that its server has died.
	lifeline, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/3", id), os.O_WRONLY, 0)
	if err != nil {
		t.Skip("the executor's files cannot be reached: ", err)
	}
	defer lifeline.Close()
	s.stop(os.Kill)
	lock, err := os.Open(filepath.Join(s.dir, "weft-data", "executors.lock"))
	must(t, err)
	defer lock.Close()
	equal(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), error(syscall.EWOULDBLOCK))
	released := time.AfterFunc(time.Second, func() { _ = lifeline.Close() })
	if serve(t, s.dir); released.Stop() {
		t.Error("a server started beside the last one's executor")
	}
}

// The steps are those of the manual.
func TestABackupRestoresElsewhere(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 100)
	l := newLedger(t, dir, func() *server { return serve(t, dir, "--threads", "1") })
	for _, kind := range []string{"table", "view", "user", "index"} {
		l.run(kind)
	}
	data, backup, backedUp := filepath.Join(dir, "weft-data"), t.TempDir(), l.state
	copyFolder := func(name string) {
		must(t, os.CopyFS(filepath.Join(backup, name), os.DirFS(filepath.Join(data, name))))
	}
	copyFolder("store/catalog")
	l.run("insert")
	l.run("refresh")
	copyFolder("store/data")
	l.s.stop(syscall.SIGTERM)
	local, _ := filepath.Glob(filepath.Join(data, "weft.*"))
	for _, path := range local {
		must(t, os.Rename(path, filepath.Join(backup, filepath.Base(path))))
	}
	must(t, os.RemoveAll(data))

	l.conn = serve(t, dir, "--data", backup).connect()
	if !l.holds(backedUp) {
		t.Errorf("the restored state is not %v", backedUp)
	}
	_, err := l.conn.Exec(t.Context(), "INSERT INTO notes VALUES (1)")
	equal(t, codeOf(err), errs.UniqueViolation)
	execute(t, l.conn, "REFRESH DATASET readings")
	equal(t, value[int](t, l.conn, facts["refresh"]), 2)
}

func TestADamagedDatabaseIsNamedAndCostsNoDataset(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 100)
	succeed(t, weft(t, dir, "sql", "-c", "CREATE TABLE notes AS SELECT 1 AS n", "-c", "CREATE DATASET readings FROM 'readings.parquet'"))
	path := filepath.Join(dir, "weft-data", "weft.duckdb")
	data, err := os.ReadFile(path)
	must(t, err)
	const headerBytes = 3 * 4096
	data[headerBytes+100] ^= 1
	must(t, os.WriteFile(path, data, 0o666))
	contains(t, run(t, weft(t, dir, "sql", "-c", "TABLE notes")).stderr, "weft.duckdb", "is damaged", "Restore")
	must(t, os.Remove(path))
	equal(t, succeed(t, weft(t, dir, "sql", "--csv", "-c", "SELECT count(*) FROM readings")), "count\n100\n")
}
