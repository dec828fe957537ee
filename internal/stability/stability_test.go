package stability

import (
	"testing"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
)

// Lowering cannot ask DuckDB, so it goes by names, which must cover whatever gives a new value each time.
func TestLoweringKnowsTheVolatileFunctionsThatGiveValues(t *testing.T) {
	functions, err := loadFunctions(t.Context(), ducktest.Connect(t))
	must.Check(t, err)
	for _, name := range []string{"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "nextval"} {
		if functions[name] != Volatile || !def.IsVolatile(pgtree.Call(name)) {
			t.Errorf("%s is not volatile to both", name)
		}
	}
}

func TestAnExpressionIsAsUnstableAsItsWorstPart(t *testing.T) {
	conn := ducktest.Connect(t)
	for expr, want := range map[string]Level{
		"lower(x) || 'a'": Immutable, "age(x, y)": Immutable, "x < now()": Stable, "age(x)": Stable, "current_date": Stable,
		"sum(x)": Relational, "x IN (SELECT 1)": Relational, "unheard_of(x)": Relational, "other.lower(x)": Relational,
		"now() + random() * x": Volatile,
	} {
		if got, _, err := Of(t.Context(), conn, def.Parse(expr)); got != want || err != nil {
			t.Errorf("%s has level %d, %v", expr, got, err)
		}
	}
}
