// Package testenv finds what tests need beyond Go. A test is skipped when the thing is missing,
// unless WEFT_CI=1, where that is a failure.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// startDir is taken before any test can change folders.
var startDir, _ = os.Getwd()

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, "%s is not on PATH", name)
	}
	return path
}

// Python returns the path of the first python3 on PATH that has the modules.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	// Importing them would take seconds.
	const script = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path := filepath.Join(dir, "python3")
		if filepath.IsAbs(path) && exec.CommandContext(t.Context(), path, append([]string{"-c", script}, modules...)...).Run() == nil {
			return path
		}
	}
	missing(t, "no python3 on PATH has [%s]", strings.Join(modules, ", "))
	return ""
}

// Node returns the path of node, which must find the packages through NODE_PATH.
func Node(t testing.TB, packages ...string) string {
	t.Helper()
	const script = "process.argv.slice(1).forEach((name) => require.resolve(name))"
	path := Program(t, "node")
	if exec.CommandContext(t.Context(), path, append([]string{"-e", script}, packages...)...).Run() != nil {
		missing(t, "node cannot find [%s] through NODE_PATH", strings.Join(packages, ", "))
	}
	return path
}

// JDBCDriver returns the path of PostgreSQL's jar, from Debian's libpostgresql-jdbc-java.
func JDBCDriver(t testing.TB) string {
	t.Helper()
	return installed(t, "/usr/share/java/postgresql.jar")
}

// ODBCDriver returns the path of psqlODBC's Unicode library, from Debian's odbc-postgresql.
func ODBCDriver(t testing.TB) string {
	t.Helper()
	return installed(t, "/usr/lib/*/odbc/psqlodbcw.so")
}

func installed(t testing.TB, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		missing(t, "there is no %s", pattern)
	}
	return paths[0]
}

// Postgres returns the URL of a PostgreSQL 15 on which a test may create databases.
func Postgres(t testing.TB) string {
	t.Helper()
	url := os.Getenv("WEFT_TEST_POSTGRES")
	if url == "" {
		missing(t, "WEFT_TEST_POSTGRES does not name a PostgreSQL to compare with")
	}
	return url
}

// Shared returns the absolute path of an entry of the folder "shared" beside the repository.
func Shared(t testing.TB, relativePath string) string {
	t.Helper()
	path := filepath.Join(filepath.Dir(Root(t)), "shared", filepath.FromSlash(relativePath))
	if _, err := os.Stat(path); err != nil {
		missing(t, "the shared test data is not there: %v", err)
	}
	return path
}

// Root returns the repository's folder.
func Root(t testing.TB) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("there is no go.mod above %q", startDir)
	return ""
}

func missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("WEFT_CI") == "1" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
