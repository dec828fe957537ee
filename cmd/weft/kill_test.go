package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

var (
	kills    = flag.Int("kills", 9, "how often to kill the server")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of the moments at which it is killed")
)

func TestNothingAcknowledgedIsLostToSIGKILL(t *testing.T) {
	t.Parallel()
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
			must.Check(t, err)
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
	must.Check(t, os.WriteFile(inUse, nil, 0o666))
	for _, args := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"sql", "-c", "SELECT 1"}, {"demo"}} {
		o := run(t, weft(t, s.dir, args...))
		equal(t, o.status, 1)
		contains(t, o.stderr, "weft-data", fmt.Sprint("process id is ", s.process.Pid), "psql -h "+strings.Replace(s.address, ":", " -p ", 1)+" -U weft weft")
	}
	entries, err := os.ReadDir(s.dir)
	must.Check(t, err)
	equal(t, len(entries), 1)
	must.Check(t, os.Remove(inUse))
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
	must.Check(t, err)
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
	backup, backedUp := filepath.Join(dir, "backup"), l.state
	manual := must.Checked(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "recovery.md")))(t)
	steps := regexp.MustCompile(`(?m)^(mkdir|cp) .*`).FindAllString(string(manual), -1)
	equal(t, len(steps), 4)
	take := func(step string) { succeed(t, command(t, dir, "sh", "-c", step)) }
	take(steps[0])
	take(steps[1])
	l.run("insert")
	l.run("refresh")
	take(steps[2])
	l.s.stop(syscall.SIGTERM)
	take(steps[3])
	must.Check(t, os.RemoveAll(filepath.Join(dir, "weft-data")))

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
	must.Check(t, err)
	const headerBytes = 3 * 4096
	data[headerBytes+100] ^= 1
	must.Check(t, os.WriteFile(path, data, 0o666))
	contains(t, run(t, weft(t, dir, "sql", "-c", "TABLE notes")).stderr, "weft.duckdb", "is damaged", "Restore")
	must.Check(t, os.Remove(path))
	equal(t, succeed(t, weft(t, dir, "sql", "--csv", "-c", "SELECT count(*) FROM readings")), "count\n100\n")
}
