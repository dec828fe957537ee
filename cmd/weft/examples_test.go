package main

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

var update = flag.Bool("update", false, "rewrite the expected output of psql's scripts")

func equalsFile(t *testing.T, got, path string) {
	t.Helper()
	if *update {
		must.Check(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	must.Check(t, err)
	equal(t, got, string(want))
}

// client is a program in examples/ that reads the demo's structured rides.
type client struct {
	path  string
	start func(t *testing.T, dir, path string, s *server) *exec.Cmd
	// lines are queries of the source, whose rows the program must print.
	lines []string
}

const (
	inOslo      = " FROM demo_source WHERE city = 'Oslo'"
	faresByBike = `SELECT format('%s: %s rides, %s on average', bike, count(*), round(avg(fare), 2))
		FROM demo_source WHERE started_at >= '2025-06-01' GROUP BY bike`
)

var exampleClients = []client{
	{"pgx/main.go", func(t *testing.T, dir, _ string, s *server) *exec.Cmd {
		return command(t, dir, testenv.Build(t, "examples/pgx"), s.url())
	}, []string{faresByBike}},
	{"jdbc/Fares.java", func(t *testing.T, dir, path string, s *server) *exec.Cmd {
		return java(t, dir, path, "jdbc:postgresql://"+s.address+"/weft?user=weft")
	}, []string{faresByBike}},
	{"node-postgres/fares.js", func(t *testing.T, dir, path string, s *server) *exec.Cmd {
		return command(t, dir, testenv.Node(t, "pg"), path, s.url())
	}, []string{faresByBike}},
	{"psycopg/summary.py", inPython("psycopg"), []string{
		"SELECT format('fare: %s rows, from %s to %s', count(*), min(fare), max(fare))" + inOslo,
		"SELECT format('%s km on %s', round(km::numeric, 1), started_at::date)" + inOslo + " ORDER BY km DESC, ride_id LIMIT 3",
	}},
	{"sqlalchemy/months.py", inPython("sqlalchemy", "pandas", "psycopg2"), []string{
		"SELECT format('%s %s %s', date_trunc('month', min(started_at))::date, count(*), sum(fare))" + inOslo + " GROUP BY date_trunc('month', started_at)",
		"SELECT format('%s rides in all', count(*))" + inOslo,
	}},
	{"asyncpg/cities.py", inPython("asyncpg"), []string{
		"SELECT format('%s: %s rides, %s in fares', city, count(*), sum(fare)) FROM demo_source GROUP BY city",
	}},
	{"adbc/rides.py", inPython("adbc_driver_postgresql", "pyarrow"), []string{"SELECT 'fare: double'", "SELECT format('%s rides', count(*))" + inOslo}},
}

func inPython(modules ...string) func(*testing.T, string, string, *server) *exec.Cmd {
	return func(t *testing.T, dir, path string, s *server) *exec.Cmd {
		return command(t, dir, testenv.Python(t, modules...), path, s.url())
	}
}

func TestDemoAndExamples(t *testing.T) {
	dir, examples := t.TempDir(), filepath.Join(testenv.Root(t), "examples")
	timings := regexp.MustCompile(`(?m)^-- [\d.]+ m?s.*$`)
	first, second := succeed(t, weft(t, dir, "demo")), succeed(t, weft(t, dir, "demo"))
	contains(t, first, "dataset_summary('demo_rides')", "ms on demo_source", " serve\n", "psql -h 127.0.0.1 -p 5433 -U weft weft\n")
	equal(t, timings.ReplaceAllString(second, ""), timings.ReplaceAllString(first, ""))

	s := serve(t, dir)
	for _, script := range psqlScripts(t) {
		t.Run(script, func(t *testing.T) {
			script := filepath.Join(examples, script)
			equalsFile(t, succeed(t, s.psql(t, "-q", "-f", script)), outputOf(script))
		})
	}
	conn := s.connect()
	for _, c := range exampleClients {
		t.Run(path.Dir(c.path), func(t *testing.T) {
			printed := strings.Join(strings.Fields(succeed(t, c.start(t, examples, c.path, s))), " ")
			for _, query := range c.lines {
				contains(t, printed, value[[]string](t, conn, "SELECT array_agg(line) FROM ("+query+") AS expected (line)")...)
			}
		})
	}
}

func psqlScripts(t *testing.T) []string {
	return must.Checked(fs.Glob(os.DirFS(filepath.Join(testenv.Root(t), "examples")), "psql/*.sql"))(t)
}

func outputOf(script string) string { return strings.TrimSuffix(script, ".sql") + ".out" }

func TestEveryExampleIsRun(t *testing.T) {
	// The dbt project needs dbt, so internal/engine/testdata/dbt*.test play its kinds of statement instead.
	const exempt = "dbt"
	withOwnTest := map[string]func(*testing.T){"cluster": TestClusterExample, "geohash": TestGeohashExample}
	var run []string
	for _, script := range psqlScripts(t) {
		run = append(run, script, outputOf(script))
	}
	for _, c := range exampleClients {
		run = append(run, c.path)
	}
	for _, name := range must.Checked(fs.Glob(os.DirFS(filepath.Join(testenv.Root(t), "examples")), "*/*"))(t) {
		folder, file := path.Dir(name), path.Base(name)
		if folder != exempt && withOwnTest[folder] == nil && file != "README.md" && !slices.Contains(run, name) {
			t.Errorf("no test runs examples/%s", name)
		}
	}
}
