package engine

import (
	"cmp"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

func (t *draft) dropColumn(c pgcatalog.Column, cascade bool) error {
	inPlace := t.isPlain()
	if err := t.dropViewsUsing(c.Name, cascade); err != nil {
		return err
	}
	if err := t.setIndexesAside(); err != nil {
		return err
	}
	maps.DeleteFunc(t.indexes, func(_ *relation, d *definition) bool {
		used := slices.Contains(d.Index.Include, c.Name)
		for _, text := range expressionsOf(d.Index) {
			expr, _ := sql.ParseExpr(*text)
			used = used || slices.Contains(t.columnsIn(expr), c.Name)
		}
		return used || slices.ContainsFunc(d.Index.Keys, func(key pgcatalog.IndexKey) bool { return key.Column == c.Name })
	})
	if err := t.dropConstraints("column "+types.SpellName(c.Name), func(k pgcatalog.Constraint) bool { return slices.Contains(k.Columns, c.Name) }); err != nil {
		return err
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(other pgcatalog.Column) bool { return other.Name == c.Name })
	t.commentOnColumn(c.Name, "")
	if err := t.reshape(inPlace, "DROP COLUMN "+types.QuoteName(c.Name), change{}); err != nil {
		return err
	}
	return t.dropOwned(t.table, c)
}

func (t *draft) dropViewsUsing(column string, cascade bool) error {
	using, err := t.viewsNaming(t.table, column)
	if err != nil || len(using) == 0 {
		return err
	}
	if !cascade {
		return stillNeeded("column "+types.SpellName(column)+" of "+t.table.String(), using)
	}
	above, err := t.dependents(using...)
	if err != nil {
		return err
	}
	t.announceCascade(slices.Concat(using, above))
	return t.dropStored(append(above, using...))
}

func (t *draft) retype(c *pgcatalog.Column, written *pg.ColumnDef) (err error) {
	changed := *c
	if changed.Type, err = t.declaredType(written); err != nil {
		return err
	}
	if using, err := t.viewsNaming(t.table, c.Name); err != nil || len(using) > 0 {
		return cmp.Or(err, error(errs.New(errs.FeatureNotSupported, "cannot alter type of a column used by a view").
			WithDetail("Column %q is named by %s.", c.Name, listOf(using)).WithHint("Drop the views, and create them again afterwards.")))
	}
	if written.RawDefault == nil {
		written.RawDefault = pgtree.Column(c.Name)
	}
	value, err := t.lowerFor(written.RawDefault, &changed)
	if err != nil {
		return err
	}
	// DuckDB logs a change in place as its expression, which it must bind again after a crash.
	inPlace, rebuilt := t.isPlain() && t.isStorable(value), change{values: map[string]string{c.Name: value}}
	*c = changed
	if err := t.reshape(inPlace, alterColumn(c)+"TYPE "+c.Type.String()+" USING "+value, rebuilt); err != nil || !inPlace {
		return err
	}
	return t.applyDefault(c)
}

// hasForeignKeys reports whether the table is at either end of one. DuckDB keeps those by name, and does not follow a rename.
func (t *draft) hasForeignKeys() bool {
	isForeign := func(k pgcatalog.Constraint) bool { return k.Kind == pgcatalog.ForeignKey }
	return slices.ContainsFunc(t.Constraints, isForeign) || len(t.known.referrersOf(t.table)) > 0
}
