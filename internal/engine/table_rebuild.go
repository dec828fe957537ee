package engine

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/types"
)

// isPlain reports whether the table has nothing that keeps DuckDB from changing a column in place.
func (t *draft) isPlain() bool {
	generated := func(c pgcatalog.Column) bool { return c.Generated }
	return len(t.Constraints)+len(t.indexes)+len(t.known.indexesOf(t.table)) == 0 && !slices.ContainsFunc(t.Columns, generated)
}

// rebuild makes the table anew from its definition, under a name, for a change that DuckDB cannot make in place.
// A column keeps its values, unless values has DuckDB's SQL for others.
func (t *draft) rebuild(name string, values map[string]string) error {
	if referrers := t.known.referrersOf(t.table); len(referrers) > 0 {
		return errs.New(errs.FeatureNotSupported, "this change is not supported for a table that a foreign key references").
			WithHint("Drop the foreign key of %s first, and add it again afterwards.", listOf(referrers))
	}
	var columns, selected []string
	for _, c := range t.Columns {
		if !c.Generated {
			columns, selected = append(columns, c.Name), append(selected, cmp.Or(values[c.Name], types.QuoteName(c.Name)))
		}
	}
	if err := t.shutOutWriters(); err != nil {
		return err
	}
	rows := "temp.main." + types.QuoteName(rand.Text())
	if err := t.define("CREATE TEMPORARY TABLE " + rows + " AS SELECT " + strings.Join(selected, ", ") + " FROM " + t.table.duckName()); err != nil {
		return err
	}
	if err := t.define("DROP TABLE " + t.table.duckName()); err != nil {
		return err
	}
	for i, k := range t.Constraints {
		if k.References == t.table.name.Name {
			t.Constraints[i].References = name
		}
	}
	t.table = placed(t.beside(name), kindTable)
	if err := t.createEmpty(); err != nil {
		return err
	}
	if err := t.define("INSERT INTO " + t.table.duckName() + " " + duckNames(columns) + " SELECT * FROM " + rows); err != nil {
		return err
	}
	return t.define("DROP TABLE " + rows)
}

// shutOutWriters makes sure that a copy of the table lacks no row. Once a column has been added, DuckDB fails any other
// transaction that writes to the table. That leaves those which have committed since this one's snapshot.
func (t *draft) shutOutWriters() error {
	if err := t.alterAlone("ADD COLUMN " + types.QuoteName(rand.Text()) + " BOOLEAN"); err != nil {
		return err
	}
	changed := func(f footprint) bool { return f.changes(t.table.name.Name) }
	if t.table.name.Schema != tempSchema && t.engine.commits.anySince(t.txn.since, changed) {
		return errs.New(errs.SerializationFailure, "could not change %s, since another transaction may have written to it", t.table).
			WithHint("Run the transaction again.")
	}
	return nil
}

// reshape makes a change of columns that the definition already has: in place by DuckDB's action, if it can.
func (t *draft) reshape(inPlace bool, action string, values map[string]string) error {
	if inPlace {
		return t.alter(action)
	}
	return t.rebuild(t.table.name.Name, values)
}
