package engine_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

func TestExplainAddsTimesAndDuckDBsPlanWhenAsked(t *testing.T) {
	dir := newFolder(t)
	conn := must.Checked(startServer(t, configIn(dir)).connect(t, "", nil))(t)
	expect(t, conn, "", "COPY (SELECT 1 AS n) TO '%s/one.parquet' (FORMAT parquet); CREATE DATASET one FROM '%[1]s/one.parquet'", dir)
	explain := func(statement string) (text string) {
		for _, row := range must.Checked(conn.Exec(t.Context(), statement).ReadAll())(t)[0].Rows {
			text += string(row[0]) + "\n"
		}
		return text
	}
	text := explain("EXPLAIN ANALYZE VERBOSE TABLE one")
	for _, phrase := range []string{"Rows returned: 1\n", "Planning time: ", "Execution time: ", "DuckDB's plan:\n"} {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
	for statement, members := range map[string][]string{
		"EXPLAIN (FORMAT json, ANALYZE, VERBOSE) TABLE one": {"reads", "rows_returned", "planning_ms", "execution_ms", "duckdb_plan"},
		"EXPLAIN (FORMAT json, ANALYZE) SELECT 1":           {"reads", "duckdb_plan"},
	} {
		var got map[string]any
		must.Check(t, json.Unmarshal([]byte(explain(statement)), &got))
		for _, member := range members {
			if got[member] == nil || len(got) != len(members) {
				t.Errorf("%s gave %v, want the members %q", statement, got, members)
			}
		}
	}
}
