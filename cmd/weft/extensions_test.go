package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const thisPlatform = runtime.GOOS + "_" + runtime.GOARCH

// compileTriple returns a shared library, with a function of its name, that is no extension yet.
func compileTriple(t *testing.T, name string) []byte {
	path := filepath.Join(t.TempDir(), "triple.so")
	succeed(t, command(t, ".", testenv.Program(t, "cc"), "-shared", "-fPIC", `-DNAME="`+name+`"`, "-DENTRY="+name+"_init_c_api", "-o", path, "testdata/triple.c"))
	library, err := os.ReadFile(path)
	must.Check(t, err)
	return library
}

// writeExtension adds the footer: eight fields of 32 bytes, and room for a signature.
func writeExtension(t *testing.T, dir, name string, library []byte, platform, version string) (path string) {
	content := string(library)
	for _, field := range []string{"", "", "", "C_STRUCT", version, "v1.2.0", platform, "4"} {
		content += field + strings.Repeat("\x00", 32-len(field))
	}
	path = filepath.Join(dir, name+".duckdb_extension")
	must.Check(t, os.WriteFile(path, append([]byte(content), make([]byte, 256)...), 0o600))
	return path
}

func TestAnExtensionWorksInQueriesAndKeys(t *testing.T) {
	t.Parallel()
	dir, library := withReadings(t, 10_000), compileTriple(t, "triple")
	s := serve(t, dir, "--extension", writeExtension(t, dir, "triple", library, thisPlatform, "1.0"))
	conn := s.connect()
	const (
		structure = "STRUCTURE DATASET readings FROM 'readings.parquet' PARTITION BY triple(id) WITH (row_group_size = 1000)"
		query     = "SELECT count(DISTINCT id) FROM readings WHERE triple(id) < 30"
	)
	execute(t, conn, structure)
	inEachDialect(t, conn, func() {
		equal(t, value[int](t, conn, "SELECT triple($1)", 14), 42)
		equal(t, value[int](t, conn, query), 10)
		if rows := scanned(t, conn); rows > 2000 {
			t.Errorf("%d rows were scanned", rows)
		}
		refused(t, conn, "CREATE TABLE t (n bigint DEFAULT triple(1))", "0A000", `extension "triple"`)
	})
	s.stop(syscall.SIGTERM)

	contains(t, run(t, weft(t, dir, "sql", "-c", query)).stderr, `version 1.0 of extension "triple", which is not loaded`, "--extension")
	newer := writeExtension(t, dir, "triple", library, thisPlatform, "1.1")
	contains(t, run(t, weft(t, dir, "sql", "--extension", newer, "-c", query)).stderr, "which is loaded in version 1.1")
	contains(t, succeed(t, weft(t, dir, "sql", "--extension", newer, "--csv", "-c", structure, "-c", query)), "count\n10\n")
}

func TestOnlyTheOperatorLoadsExtensions(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// The client's file is sound, and lies where SQL may read.
	clients := writeExtension(t, dir, "triple", compileTriple(t, "triple"), thisPlatform, "1")
	operators := writeExtension(t, dir, "other", compileTriple(t, "other"), thisPlatform, "1")

	attempts := []string{
		"LOAD '%s'", "INSTALL '%s'", "FORCE INSTALL '%s'", "EXPLAIN ANALYZE LOAD '%s'", "SELECT 1; LOAD '%s'", "SELECT * FROM query('LOAD ''%s''')",
		"PREPARE p AS LOAD '%s'", "UPDATE EXTENSIONS -- %s", "SET extension_directories = '%s'", "SET custom_extension_repository = '%s'",
		"SET allow_unsigned_extensions = true -- %s", "SET GLOBAL autoload_known_extensions = true -- %s", "PRAGMA allow_unsigned_extensions = true -- %s",
		"SELECT set_config('enable_external_access', 'true', false) -- %s", "RESET lock_configuration -- %s", "SET session_preload_libraries = '%s'",
		"CREATE EXTENSION triple -- %s",
	}
	conn := serve(t, dir, "--extension", operators).connect()
	inEachDialect(t, conn, func() {
		for _, attempt := range attempts {
			if _, err := conn.Exec(t.Context(), fmt.Sprintf(attempt, clients)); err == nil {
				t.Errorf("%s was accepted", attempt)
			}
		}
		refused(t, conn, "SELECT triple(1)", "42883")
		equal(t, value[int](t, conn, "SELECT other(1)"), 3)
		// DuckDB itself would refuse the file.
		equal(t, value[string](t, conn, "SELECT value FROM duckdb_settings() WHERE name = 'allow_unsigned_extensions'"), "false")
		refused(t, conn, "COPY (SELECT 1) TO '"+operators+"' (FORMAT csv)", "42501")
	})
	// With no server, there is no limit on paths.
	for _, dialect := range []string{"postgres", "duckdb"} {
		o := run(t, weft(t, t.TempDir(), "sql", "--extension", operators, "-c", "SET weft.dialect = "+dialect, "-c", "LOAD '"+clients+"'"))
		contains(t, o.stderr, "ERROR:", "LOAD")
	}
}

func TestABadExtensionIsRefusedInOneLine(t *testing.T) {
	t.Parallel()
	dir, library := t.TempDir(), compileTriple(t, "triple")
	bare := filepath.Join(dir, "bare.duckdb_extension")
	must.Check(t, os.WriteFile(bare, library, 0o600))
	for path, want := range map[string]string{
		"absent.duckdb_extension": "no such file", bare: "not a DuckDB extension", dir: "must end in .duckdb_extension",
		writeExtension(t, dir, "triple", library, "another_platform", "1"):  "another_platform",
		writeExtension(t, dir, "misnamed", library, thisPlatform, "1"):      "misnamed_init_c_api",
		writeExtension(t, dir, "json", library, thisPlatform, "1"):          "built in",
		writeExtension(t, dir, "junk", make([]byte, 99), thisPlatform, "1"): "could not be loaded",
	} {
		refusesToStart(t, dir, want, "--extension", path)
	}
	sound := writeExtension(t, dir, "triple", library, thisPlatform, "1")
	refusesToStart(t, dir, "loaded already", "--extension", sound, "--extension", sound)
	refusesToStart(t, dir, `extension "triple" has one of that name`, "--extension", sound, "--plugin", trialPlugin(t, dir, "trial", 1, "triple"))
}
