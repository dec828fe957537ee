package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/lower"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// guardPrefix starts the name of a guard. DuckDB's keys compare bytes, to which 1.5 and 1.50 differ. So a key
// with such a column has a guard: a unique index, which no client sees, on values with one spelling each.
const guardPrefix = "weft guard "

// uniqueKey spells a lowered value for a unique index. It gives "" if the value will do as it is.
func (t *draft) uniqueKey(value *pg.Node, of types.Type) (string, error) {
	if pgtypes.Name(of) == "bpchar" && len(of.Modifiers) > 0 {
		return "", nil
	}
	key, err := lower.Key(t.meaningEnv(), value, of)
	switch {
	case err != nil:
		return "", err
	case hasLambda(key) || of.ID == types.List && of.Innermost().ID == types.Interval:
		return "", notInTables("a unique key of type " + pgtypes.Shown(of))
	case of.ID == types.Interval:
		key = pgtree.Call("epoch_us", value)
	case key == value:
		return "", nil
	}
	text, err := sql.ToDuck(key)
	return "(" + text + ")", err
}

// buildGuards makes those that are missing. All are dropped when the indexes are set aside, as they are before a key goes.
func (t *draft) buildGuards() error {
	for i, k := range t.Constraints {
		if !k.HasIndex() {
			continue
		}
		keys, needed := make([]string, len(k.Columns)), false
		for j, name := range k.Columns {
			key, err := t.uniqueKey(pgtree.Column(name), t.column(name).Type)
			if err != nil {
				return err
			}
			keys[j], needed = cmp.Or(key, types.QuoteName(name)), needed || key != ""
		}
		if !needed {
			continue
		}
		name := types.QuoteName(fmt.Sprint(guardPrefix, t.ID, " ", i))
		if err := t.define("CREATE UNIQUE INDEX IF NOT EXISTS " + name + " ON " + t.table.duckName() + " (" + strings.Join(keys, ", ") + ")"); err != nil {
			return err
		}
	}
	return nil
}

func (known *relations) guardsOf(table *relation) []*relation {
	return slices.DeleteFunc(slices.Clone(known.guards), func(r *relation) bool { return !r.isIndexOf(table) })
}

func (t *draft) dropGuards() error {
	for _, guard := range t.known.guardsOf(t.table) {
		if err := t.define("DROP INDEX IF EXISTS " + guard.duckName()); err != nil {
			return err
		}
	}
	return nil
}
