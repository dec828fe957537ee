package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const ownMounts = "TEST_HAS_ITS_OWN_MOUNTS"

// hasOwnMounts is true in a process whose mounts no other sees. In any other, it runs the test again in such a one.
func hasOwnMounts(t *testing.T, environment ...string) bool {
	if os.Getenv(ownMounts) != "" {
		return true
	}
	self, err := os.Executable()
	must.Check(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env, cmd.SysProcAttr = append(append(os.Environ(), environment...), ownMounts+"=1"), &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	switch output, err := cmd.CombinedOutput(); {
	case cmd.ProcessState == nil:
		t.Skip("this system gives a test no mounts of its own: ", err)
	case err != nil:
		t.Errorf("%v\n%s", err, output)
	case strings.Contains(string(output), "--- SKIP"):
		t.Skip(string(output))
	}
	return false
}

// smallDisk returns a folder, and what fills it but for some bytes.
func smallDisk(t *testing.T, size string) (dir string, leave func(bytes int64)) {
	dir = t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size="+size); err != nil {
		t.Skip("this system lets a test mount nothing: ", err)
	}
	t.Cleanup(func() { must.Check(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	filling, err := os.Create(filepath.Join(dir, "filling"))
	must.Check(t, err)
	t.Cleanup(func() { must.Check(t, filling.Close()) })
	var filled int64
	return dir, func(bytes int64) {
		eventually(t, "the disk is filled, between the server's own writes", func() bool {
			var disk syscall.Statfs_t
			must.Check(t, syscall.Statfs(dir, &disk))
			size := filled + int64(disk.Bavail)*disk.Bsize - bytes
			if syscall.Fallocate(int(filling.Fd()), 0, 0, size) != nil {
				return false
			}
			filled = size
			return filling.Truncate(size) == nil
		})
	}
}

const manyWords = "SELECT i AS id, md5(i::text) AS word FROM generate_series(1, 200000) AS i"

// refusesForRoom runs statements that each need some megabytes, or any room at all.
func (l *ledger) refusesForRoom(statements ...string) {
	l.t.Helper()
	for _, sql := range statements {
		if _, err := l.conn.Exec(l.t.Context(), sql); codeOf(err) != errs.DiskFull {
			l.t.Errorf("%s gave %v", sql, err)
		}
	}
	if !l.holds(l.state) {
		l.t.Fatalf("after %q, the state is not %v", statements, l.state)
	}
}

func (l *ledger) refusesToGrow() {
	l.t.Helper()
	l.refusesForRoom("CREATE TABLE wide AS "+manyWords, "INSERT INTO notes SELECT i FROM generate_series(1000, 100000) AS i",
		"CREATE DATASET words AS "+manyWords, "STRUCTURE DATASET words AS ("+manyWords+") PARTITION BY word")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	if !hasOwnMounts(t) {
		return
	}
	dir := withReadings(t, 100)
	disk, leave := smallDisk(t, "256m")
	start := func() *server {
		return serve(t, dir, "--threads", "1", "--memory-limit", "100MB", "--data", disk+"/data")
	}
	l := newLedger(t, dir, start)
	execute(t, l.conn, "CREATE DATASET spare AS "+manyWords)
	execute(t, l.conn, "CREATE TABLE unwanted (n int)")

	leave(200 << 10)
	l.refusesToGrow()
	const spilling = "SELECT count(DISTINCT word) FROM (SELECT repeat(md5(i::text), 8) AS word FROM generate_series(1, 400000) AS i) AS words"
	l.refusesForRoom(spilling)
	leave(200 << 20)
	equal(t, value[int](t, l.conn, spilling), 400000)
	leave(0)
	for _, kind := range []string{"user", "insert", "index", "structure"} {
		sql, _ := l.next(kind)
		l.refusesForRoom(sql)
	}

	l.s.stop(os.Kill)
	leave(0)
	l.s = start()
	l.conn = l.s.connect()
	l.refusesForRoom()
	for _, sql := range []string{"DROP TABLE unwanted", "DROP DATASET spare", "VACUUM DATASET spare RETAIN '0 seconds'"} {
		leave(0)
		execute(t, l.conn, sql)
	}
	for _, kind := range ledgerKinds {
		l.run(kind)
	}
	l.s.stop(syscall.SIGTERM)
	l.conn = start().connect()
	l.refusesForRoom()
}

func TestTheCacheGivesWayOnAFullDisk(t *testing.T) {
	t.Parallel()
	const bucketVariable = "TEST_BUCKET"
	if os.Getenv(ownMounts) == "" {
		hasOwnMounts(t, bucketVariable+"="+testenv.S3(t).URL)
		return
	}
	disk, leave := smallDisk(t, "64m")
	conn := serve(t, t.TempDir(), "--threads", "1", "--data", disk+"/data", "--store", os.Getenv(bucketVariable)+"/store").connect()
	execute(t, conn, "STRUCTURE DATASET words AS (SELECT *, md5(word) AS other FROM ("+manyWords+") AS w) PARTITION BY id")
	leave(0)
	_, err := conn.Exec(t.Context(), "SELECT count(DISTINCT word) FROM words")
	equal(t, codeOf(err), errs.DiskFull)
	// There is room for a column's work files, but not for keeping them and its ranges.
	leave(6 << 20)
	for _, column := range []string{"word", "other", "word"} {
		equal(t, value[int](t, conn, "SELECT count(DISTINCT "+column+") FROM words"), 200000)
	}
}

// A limit on the size of files stands in where no disk can be mounted.
func TestFilesThatCannotGrowLoseNothing(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, 100)
	l := newLedger(t, dir, func() *server { return serve(t, dir, "--threads", "1") })
	limit := func(bytes uint64) {
		var now unix.Rlimit
		must.Check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &now))
		now.Cur = min(bytes, now.Max)
		for _, id := range []int{l.s.process.Pid, l.executorID()} {
			must.Check(t, unix.Prlimit(id, unix.RLIMIT_FSIZE, &now, nil))
		}
	}
	limit(200 << 10)
	l.refusesToGrow()
	limit(unix.RLIM_INFINITY)
	l.run("table")
	l.run("insert")
	l.refusesForRoom()
}
