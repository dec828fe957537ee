package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

var (
	tracedCall = regexp.MustCompile(`^\d+ +(\w+)\((?:\d+<([^>]*)>)?(.*)`)
	tracedPath = regexp.MustCompile(`"(/[^"]*)"`)
	// expendable files are those that nothing needs after a power cut.
	expendable = regexp.MustCompile(`/(tmp|cache|scratch|latest|lock|executors\.lock|\.weft-reserve|\.tmp-\w+)(/|$)`)
)

// unsynced follows a trace of system calls, and knows what a power cut might lose below a folder.
type unsynced struct {
	root string
	// contents has files that were written, and names has entries of folders. known has all that exist.
	contents, names, known map[string]bool
}

func (u *unsynced) follow(call, file string, paths []string, arguments string) {
	switch call {
	case "write", "pwrite64":
		u.contents[file] = true
	case "fsync", "fdatasync":
		delete(u.contents, file)
		maps.DeleteFunc(u.names, func(path string, _ bool) bool { return filepath.Dir(path) == file })
	case "openat", "mkdir", "mkdirat":
		if len(paths) > 0 && !u.known[paths[0]] && (call != "openat" || strings.Contains(arguments, "O_CREAT")) {
			u.names[paths[0]], u.known[paths[0]] = true, true
		}
	case "rename", "renameat", "renameat2", "link", "linkat":
		if len(paths) == 2 {
			u.names[paths[1]], u.known[paths[1]], u.contents[paths[1]] = true, true, u.contents[paths[0]]
			if strings.HasPrefix(call, "rename") {
				u.forget(paths[0])
			}
		}
	case "unlink", "unlinkat", "rmdir":
		if len(paths) > 0 {
			u.forget(paths[0])
		} else if _, name, found := strings.Cut(arguments, `"`); found {
			u.forget(file + "/" + name[:strings.Index(name, `"`)])
		}
	}
}

func (u *unsynced) forget(path string) {
	delete(u.contents, path)
	delete(u.names, path)
	delete(u.known, path)
}

// atRisk lists the files below a folder whose contents, or a name on whose path, might be lost.
func (u *unsynced) atRisk(folder string) (paths []string) {
	for path := range u.known {
		if !strings.HasPrefix(path, folder) || filepath.Ext(path) == "" || expendable.MatchString(strings.TrimPrefix(path, u.root)) {
			continue
		}
		if u.contents[path] {
			paths = append(paths, "the contents of "+path)
		}
		for above := path; above != u.root; above = filepath.Dir(above) {
			if u.names[above] {
				paths = append(paths, "the name of "+above)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func TestWhatIsAcknowledgedWasSynced(t *testing.T) {
	t.Parallel()
	strace, trace := testenv.Program(t, "strace"), filepath.Join(t.TempDir(), "trace")
	dir, err := filepath.EvalSymlinks(withReadings(t, 100))
	must.Check(t, err)
	if o := run(t, command(t, dir, strace, "-o", trace, "true")); o.status != 0 {
		t.Skip("this system does not let a process be traced: ", o.stderr)
	}
	data := filepath.Join(dir, "new", "data")
	cmd := weft(t, dir, "serve", "--listen", "127.0.0.1:0", "--threads", "1", "--data", data)
	cmd.Path, cmd.Args = strace, append([]string{
		strace, "--follow-forks", "--seccomp-bpf", "--successful-only", "--decode-fds", "--string-limit=300", "--output", trace,
		"--trace=/^(p?write(64)?|f(data)?sync|openat|mkdir(at)?|rename(at2?)?|(un)?link(at)?|rmdir)$",
	}, cmd.Args...)
	var holder struct{ PID int }
	l := newLedger(t, dir, func() *server {
		s := startServer(t, cmd)
		lock, err := os.ReadFile(filepath.Join(data, "lock"))
		must.Check(t, err)
		must.Check(t, json.Unmarshal(lock, &holder))
		s.process, err = os.FindProcess(holder.PID)
		must.Check(t, err)
		return s
	})
	for _, kind := range ledgerKinds {
		l.run(kind)
	}
	// So many rows go to the database's own file, and start its log anew.
	execute(t, l.conn, "CREATE TABLE wide AS SELECT md5(i::text) AS word FROM generate_series(1, 150000) AS i")
	l.run("table")
	execute(t, l.conn, "DROP TABLE wide")
	execute(t, l.conn, "ALTER TABLE kept RENAME TO renamed")
	execute(t, l.conn, "DROP DATASET renamed")
	l.s.stop(syscall.SIGKILL)

	lines, err := os.ReadFile(trace)
	must.Check(t, err)
	u := &unsynced{root: dir, contents: map[string]bool{}, names: map[string]bool{}, known: map[string]bool{}}
	var answers, commits int
	for line := range strings.Lines(string(lines)) {
		call := tracedCall.FindStringSubmatch(line)
		if call == nil {
			continue
		}
		var paths, lost []string
		for _, quoted := range tracedPath.FindAllStringSubmatch(call[3], 2) {
			paths = append(paths, quoted[1])
		}
		switch {
		case call[1] == "write" && strings.Contains(call[3], `Z\0\0\0\5I`):
			answers, lost = answers+1, u.atRisk(data)
		case call[1] == "linkat" && strings.Contains(paths[1], "/catalog/"):
			if commits, lost = commits+1, u.atRisk(data+"/store/data"); u.contents[paths[0]] {
				lost = append(lost, "the manifest")
			}
		}
		if lost != nil {
			t.Fatalf("at %sa power cut might lose\n%s", line, strings.Join(lost, "\n"))
		}
		u.follow(call[1], call[2], paths, call[3])
	}
	if answers < 10 || commits < 8 {
		t.Errorf("the trace shows only %d answers and %d commits", answers, commits)
	}
}
