package engine

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/sandbox"
	"github.com/weftdb/weft/pgwire"
)

func TestTheReadLogKeepsTheLatest(t *testing.T) {
	var log readLog
	for i := range 2*readsKept + 7 {
		log.add([]loggedRead{{duration: time.Duration(i)}})
	}
	reads := log.list()
	if len(reads) != readsKept {
		t.Fatalf("it has %d reads", len(reads))
	}
	for i, read := range reads {
		if int(read.duration) != readsKept+7+i {
			t.Fatalf("read %d is number %d", i, read.duration)
		}
	}
}

func TestProgressIsReportedByPhaseAndThenSparingly(t *testing.T) {
	var now time.Time
	var got []string
	report := progressNotices(func(message string) { got = append(got, message) }, func() time.Time { return now })
	for i, phase := range []string{"scatter", "scatter", "gather", "gather", "gather"} {
		now = now.Add(progressInterval / 2)
		report(phase, float64(i)/4)
	}
	if want := []string{"scatter: 0%", "gather: 50%", "gather: 100%"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAStalledJobIsReportedLessAndLessOften(t *testing.T) {
	var second int64
	var got []int64
	report := progressNotices(func(string) { got = append(got, second) }, func() time.Time { return time.Unix(second, 0) })
	for ; second < 2230; second++ {
		report("gather", float64(second/2225)/2)
	}
	if want := []int64{0, 4, 12, 28, 60, 124, 252, 508, 1020, 1620, 2220, 2225, 2229}; !slices.Equal(got, want) {
		t.Errorf("got notices at %d seconds", got)
	}
}

func TestQueriesMakeRoomForAJob(t *testing.T) {
	e, err := Open(Config{Data: t.TempDir(), Threads: 8, MemoryBytes: 1000 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	conn, err := e.db.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for busy, want := range map[bool]string{true: "2 250.0 MiB", false: "8 750.0 MiB"} {
		e.makeRoom(busy)
		rows, err := conn.All(t.Context(), "SELECT current_setting('threads') || ' ' || current_setting('memory_limit')")
		if err != nil || rows[0][0] != want {
			t.Errorf("with busy %v, got %v, %v", busy, rows, err)
		}
	}
}

// Administer runs DuckDB's SQL past every guard, so that a test can bring about what no client can.
func (e *Engine) Administer(statements ...string) error { return e.administer(statements...) }

func TestEveryTableFunctionOfDuckDBHasBeenJudged(t *testing.T) {
	harmless := strings.Fields(`generate_series range repeat repeat_row unnest json_each json_tree summary pg_timezone_names icu_calendar_names
		test_all_types tpch_queries tpch_answers tpcds_queries tpcds_answers duckdb_columns duckdb_constraints duckdb_databases
		duckdb_dependencies duckdb_extensions duckdb_functions duckdb_indexes duckdb_keywords duckdb_memory duckdb_optimizers
		duckdb_schemas duckdb_sequences duckdb_settings duckdb_tables duckdb_triggers duckdb_types duckdb_variables duckdb_views
		duckdb_dialects duckdb_approx_database_count duckdb_connection_count duckdb_coordinate_systems duckdb_grammar_extensions
		pragma_show pragma_user_agent pragma_collations pragma_database_size pragma_platform pragma_storage_info
		pragma_table_info pragma_version weft_fed_rows weft_lent_rows`)
	e, err := Open(Config{Data: t.TempDir(), MemoryBytes: 1e9})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	conn, err := e.db.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	rows, err := conn.All(t.Context(), "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type IN ('table', 'table_macro')")
	if err != nil || len(rows) < len(harmless) {
		t.Fatal(len(rows), err)
	}
	for _, row := range rows {
		if name := row[0].(string); !slices.Contains(harmless, name) && !sandbox.ReadsFiles(name) && !sandbox.Refuses(name, 2) {
			t.Errorf("%s is in no list", name)
		}
	}
}

func TestAPanicFailsOnlyItsStatement(t *testing.T) {
	e, err := Open(Config{Data: t.TempDir(), MemoryBytes: 1e9})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	s, err := e.Connect(t.Context(), pgwire.Client{Notify: func(pgwire.Notice) { panic("no notices") }})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, step := range [][2]string{{"DROP TABLE IF EXISTS t", errs.Internal}, {"CREATE TABLE t (x int)", ""}, {"CREATE TABLE t (x int)", errs.DuplicateTable}} {
		prepared, err := s.Prepare(t.Context(), step[0], nil)
		if err == nil {
			_, err = s.Execute(t.Context(), prepared.Statement, nil)
		}
		if (err != nil || step[1] != "") && !errs.Has(err, step[1]) {
			t.Errorf("%s gave %v", step[0], err)
		}
		if err != nil {
			s.Fail()
		}
	}
}
