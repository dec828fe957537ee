package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/internal/testenv/must"
)

// facts each give a number that one kind of statement changes.
var facts = map[string]string{
	"table":     "SELECT count(*) FROM notes",
	"view":      "SELECT n FROM latest",
	"user":      "SELECT count(*) - 1 FROM pg_user",
	"refresh":   "SELECT count(*) / 100 FROM readings",
	"insert":    "SELECT count(*) / 100 FROM kept",
	"structure": "SELECT count(*) FROM weft_datasets WHERE name = 'readings' AND definition LIKE '%BY ts'",
	"index":     "SELECT count(*) FROM pg_indexes WHERE indexname = 'by_id'",
}

// A ledger runs one statement after another, and knows what each should do.
type ledger struct {
	t     *testing.T
	dir   string
	s     *server
	conn  *pgx.Conn
	state map[string]int
}

func newLedger(t *testing.T, dir string, start func() *server) *ledger {
	l := &ledger{t: t, dir: dir, s: start(), state: map[string]int{"refresh": 1, "insert": 1}}
	l.conn = l.s.connect()
	must.Check(t, os.Mkdir(filepath.Join(dir, "lake"), 0o777))
	l.arrive(1)
	for _, sql := range []string{
		"CREATE TABLE notes (n int PRIMARY KEY)", "CREATE VIEW latest AS SELECT 0 AS n",
		"STRUCTURE DATASET readings FROM 'lake' PARTITION BY id", "STRUCTURE DATASET kept AS (SELECT * FROM readings) PARTITION BY id",
	} {
		execute(t, l.conn, sql)
	}
	return l
}

// arrive puts a copy of the folder's hundred readings in the lake.
func (l *ledger) arrive(number int) {
	data, err := os.ReadFile(filepath.Join(l.dir, "readings.parquet"))
	must.Check(l.t, err)
	must.Check(l.t, os.WriteFile(filepath.Join(l.dir, "lake", fmt.Sprint(number, ".parquet")), data, 0o666))
}

var ledgerKinds = []string{"refresh", "table", "structure", "insert", "index", "view", "vacuum", "user"}

// next returns a statement of a kind, and the state after it.
func (l *ledger) next(kind string) (sql string, after map[string]int) {
	after = maps.Clone(l.state)
	after[kind]++
	switch n := after[kind]; kind {
	case "table":
		return fmt.Sprintf("INSERT INTO notes VALUES (%d)", n), after
	case "view":
		return fmt.Sprintf("CREATE OR REPLACE VIEW latest AS SELECT %d AS n", n), after
	case "user":
		return fmt.Sprint("CREATE USER u", n), after
	case "refresh":
		l.arrive(n)
		return "REFRESH DATASET readings", after
	case "insert":
		return "INSERT INTO kept SELECT * FROM read_parquet('readings.parquet')", after
	case "structure":
		after[kind] %= 2
		return "STRUCTURE DATASET readings PARTITION BY " + []string{"id", "ts"}[after[kind]], after
	case "index":
		after[kind] %= 2
		return []string{"DROP INDEX by_id", "CREATE INDEX by_id ON readings (id) INCLUDE (level)"}[after[kind]], after
	}
	return "VACUUM DATASET readings RETAIN '0 seconds'", l.state
}

func (l *ledger) run(kind string) {
	sql, after := l.next(kind)
	execute(l.t, l.conn, sql)
	l.state = after
}

// holds also requires each dataset to be whole, by a scan, by its summaries and by its index.
func (l *ledger) holds(state map[string]int) bool {
	l.t.Helper()
	for kind, sql := range facts {
		if value[int](l.t, l.conn, sql) != state[kind] {
			return false
		}
	}
	copies := map[string]int{"readings": state["refresh"], "kept": state["insert"], "dataset_index('by_id')": state["refresh"] * state["index"]}
	for _, summaries := range []string{"off", "on"} {
		execute(l.t, l.conn, "SET weft.summaries = "+summaries)
		for from, n := range copies {
			if n > 0 {
				equal(l.t, value[string](l.t, l.conn, "SELECT concat(sum(id), ' ', sum(level)::float8) FROM "+from), fmt.Sprint(4950*n, " ", 1237.5*float64(n)))
			}
		}
	}
	return true
}

func (l *ledger) executorID() int {
	id, err := strconv.Atoi(strings.TrimPrefix(value[string](l.t, l.conn, "SELECT name FROM weft_executors"), "local-"))
	must.Check(l.t, err)
	return id
}
