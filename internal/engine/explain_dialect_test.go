package engine_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

func TestExplainSaysWhyAQueryInDuckDBsDialectIsScanned(t *testing.T) {
	conn := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	expect(t, conn, "", `STRUCTURE DATASET d AS (SELECT i FROM generate_series(1, 100) i) PARTITION BY i;
		SET weft.dialect = 'duckdb'`)
	expect(t, conn, "", "CREATE VIEW v AS SELECT i FROM d")
	for query, want := range map[string]string{
		"SELECT i FROM d":                        "The query returns rows",
		"SELECT i FROM v":                        "The query returns rows",
		"FROM d SELECT count(*)":                 "The query goes to DuckDB as written",
		"SELECT i, count(*) FROM v GROUP BY ALL": "The query goes to DuckDB as written",
	} {
		var plan struct{ Reads []explainedRead }
		must.Check(t, json.Unmarshal([]byte(ask(t, conn, "EXPLAIN (FORMAT json) %s", query)), &plan))
		if notes := strings.Join(plan.Reads[0].Notes, " "); !strings.HasPrefix(notes, want) {
			t.Errorf("%s has the notes %q, want %q", query, notes, want)
		}
	}
}
