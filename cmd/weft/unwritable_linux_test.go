package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

// runUnprivileged holds root, too, to the permissions of files, by giving it a user namespace in which it is nobody special.
func runUnprivileged(t *testing.T, dir string, args ...string) outcome {
	t.Helper()
	cmd := weft(t, dir, args...)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER}
		trial := command(t, dir, "true")
		if trial.SysProcAttr = cmd.SysProcAttr; trial.Run() != nil {
			t.Skip("this system has no user namespaces, and root may write anywhere")
		}
	}
	return run(t, cmd)
}

func TestAnUnwritableFolderGetsOneLine(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"locked", "weft-demo"} {
		must.Check(t, os.Mkdir(filepath.Join(dir, name), 0o555))
	}
	for _, c := range []struct{ args, folder, flag string }{
		{"demo", "weft-demo", "--data"},
		{"demo --data locked/new", "locked/new", "--data"},
		{"serve --listen 127.0.0.1:0 --data locked", "locked", "--data"},
		{"serve --listen 127.0.0.1:0 --store locked", "locked", "--store"},
		{"sql -c COMMIT --store locked/new", "locked/new", "--store"},
	} {
		failsInOneLine(t, runUnprivileged(t, dir, strings.Fields(c.args)...), c.folder, "permission denied", c.flag)
	}
}
