package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected output of psql's scripts")

func equalsFile(t *testing.T, got, path string) {
	t.Helper()
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	equal(t, got, string(want))
}

func TestDemoAndExamples(t *testing.T) {
	dir, examples := t.TempDir(), filepath.Join(testenv.Root(t), "examples")
	timings := regexp.MustCompile(`(?m)^-- [\d.]+ m?s.*$`)
	first, second := succeed(t, weft(t, dir, "demo")), succeed(t, weft(t, dir, "demo"))
	contains(t, first, "dataset_summary('demo_rides')", "ms on demo_source", " serve\n", "psql -h 127.0.0.1 -p 5433 -U weft weft\n")
	equal(t, timings.ReplaceAllString(second, ""), timings.ReplaceAllString(first, ""))

	s := serve(t, dir)
	conn := s.connect()
	t.Run("psql", func(t *testing.T) {
		got := succeed(t, s.psql(t, "-q", "-f", filepath.Join(examples, "psql", "tour.sql")))
		equalsFile(t, got, filepath.Join(examples, "psql", "tour.out"))
	})
	cargo := value[string](t, conn, `SELECT format('cargo: %s rides, %s on average', count(*), round(avg(fare), 2))
		FROM demo_source WHERE bike = 'cargo' AND started_at >= '2025-06-01'`)
	t.Run("pgx", func(t *testing.T) {
		contains(t, succeed(t, command(t, examples, testenv.Program(t, "go"), "run", "./pgx", s.url())), cargo)
	})
	t.Run("jdbc", func(t *testing.T) {
		contains(t, succeed(t, java(t, examples, "jdbc/Fares.java", "jdbc:postgresql://"+s.address+"/weft?user=weft")), cargo)
	})
	t.Run("node-postgres", func(t *testing.T) {
		contains(t, succeed(t, command(t, examples, testenv.Node(t, "pg"), "node-postgres/fares.js", s.url())), cargo)
	})

	inOslo := func(format string) string {
		return value[string](t, conn, "SELECT format("+format+") FROM demo_source WHERE city = 'Oslo'")
	}
	for _, c := range []struct {
		script        string
		modules, want []string
	}{
		{"psycopg/summary.py", []string{"psycopg"}, []string{
			inOslo("'fare: %s rows, from %s to %s', count(*), min(fare), max(fare)"), inOslo("'%s km on 2025-', round(max(km)::numeric, 1)"),
		}},
		{"sqlalchemy/months.py", []string{"sqlalchemy", "pandas", "psycopg2"}, []string{"2025-06-01", inOslo("'%s rides in all', count(*)")}},
		{"asyncpg/cities.py", []string{"asyncpg"}, []string{inOslo("'Oslo: %s rides, %s in fares', count(*), sum(fare)")}},
		{"adbc/rides.py", []string{"adbc_driver_postgresql", "pyarrow"}, []string{"fare: double", inOslo("'%s rides', count(*)")}},
	} {
		t.Run(filepath.Dir(c.script), func(t *testing.T) {
			contains(t, succeed(t, command(t, examples, testenv.Python(t, c.modules...), c.script, s.url())), c.want...)
		})
	}
}
