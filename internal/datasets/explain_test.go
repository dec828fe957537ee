package datasets_test

import (
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/sql"
)

func TestExplainStructureSaysThatIndexesAreBuiltAgain(t *testing.T) {
	f := newFixture(t)
	f.run("CREATE DATASET trips FROM 'lake'")
	explain := parse("EXPLAIN STRUCTURE DATASET trips PARTITION BY id").(*sql.ExplainStructure)
	explain.Name.Schema = "public"
	mentionsIndexes := func() bool {
		return strings.Contains(strings.Join(must.Value(f.ExplainStructure(t.Context(), explain, datasets.Caller{})), "\n"), "indexes again (1)")
	}
	if mentionsIndexes() {
		t.Error("a dataset with no index is said to have one")
	}
	must.Succeed(f.index("by_x", "x"))
	if !mentionsIndexes() {
		t.Error("the index is not mentioned")
	}
}
