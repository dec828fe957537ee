package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the examples' expected output")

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
		expected := filepath.Join(examples, "psql", "tour.out")
		if *update {
			must(t, os.WriteFile(expected, []byte(got), 0o644))
		}
		want, err := os.ReadFile(expected)
		must(t, err)
		equal(t, got, string(want))
	})
	t.Run("pgx", func(t *testing.T) {
		got := succeed(t, command(t, examples, testenv.Program(t, "go"), "run", "./pgx", s.url()))
		contains(t, got, value[string](t, conn, `SELECT printf('cargo: %d rides, %.2f on average', count(*), avg(fare))
			FROM demo_source WHERE bike = 'cargo' AND started_at >= '2025-06-01'`))
	})
	t.Run("psycopg", func(t *testing.T) {
		got := succeed(t, command(t, examples, testenv.Python(t, "psycopg"), filepath.Join("psycopg", "summary.py"), s.url()))
		contains(t, got,
			value[string](t, conn, "SELECT printf('fare: %d rows, from %s to %s', count(*), min(fare)::text, max(fare)::text) FROM demo_source WHERE city = 'Oslo'"),
			value[string](t, conn, "SELECT printf('%.1f km on 2025-', max(km)) FROM demo_source WHERE city = 'Oslo'"))
	})
}
