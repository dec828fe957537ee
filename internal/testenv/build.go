package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

// Build compiles a program, named by its folder in the repository, and returns its path. It has the race detector if this binary does.
func Build(t testing.TB, folder string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), filepath.Base(folder))
	build := exec.CommandContext(t.Context(), Program(t, "go"), "build", "-o", path, "./"+folder)
	build.Dir, build.Env = Root(t), append(os.Environ(), goFlags(t))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", folder, err, output)
	}
	return path
}

// goFlags returns the variable for a build that a test starts. Linking is quicker with no symbols to write,
// and a checkout that belongs to another user has no revision to stamp.
func goFlags(t testing.TB) string {
	t.Helper()
	own := must.Checked(exec.CommandContext(t.Context(), Program(t, "go"), "env", "GOFLAGS").Output())(t)
	return fmt.Sprintf("GOFLAGS=-ldflags=-s %s -buildvcs=false -race=%t", bytes.TrimSpace(own), racing())
}
