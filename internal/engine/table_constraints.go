package engine

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// addConstraints takes foreign keys last, since one may reference a key of the same table.
func (t *draft) addConstraints(written []*pg.Constraint) error {
	for _, foreign := range []bool{false, true} {
		for _, k := range written {
			if (k.Contype == pg.ConstrType_CONSTR_FOREIGN) == foreign {
				if err := t.addConstraint(k); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (t *draft) addConstraint(written *pg.Constraint) (err error) {
	k := pgcatalog.Constraint{Name: written.Conname, Columns: pgtree.Strings(written.Keys)}
	switch kind := written.Contype; {
	case written.Deferrable || kind == pg.ConstrType_CONSTR_ATTR_DEFERRABLE || kind == pg.ConstrType_CONSTR_ATTR_DEFERRED:
		return notInTables("a deferrable constraint")
	case written.NullsNotDistinct || written.Indexname != "" || len(written.Including) > 0:
		return notInTables("a key with NULLS NOT DISTINCT, INCLUDE or USING INDEX")
	case kind == pg.ConstrType_CONSTR_PRIMARY:
		if k.Kind = pgcatalog.PrimaryKey; t.primaryKey() != nil {
			return errs.New(errs.InvalidTableDefinition, "multiple primary keys for table %q are not allowed", t.table.name.Name)
		}
	case kind == pg.ConstrType_CONSTR_UNIQUE:
		k.Kind = pgcatalog.Unique
	case kind == pg.ConstrType_CONSTR_CHECK:
		k.Kind, k.Columns = pgcatalog.Check, t.columnsIn(written.RawExpr)
		k.Check, err = t.textOf(written.RawExpr)
	case kind == pg.ConstrType_CONSTR_FOREIGN:
		k.Kind, k.Columns = pgcatalog.ForeignKey, pgtree.Strings(written.FkAttrs)
		err = t.reference(&k, written)
	default:
		return notInTables("an exclusion constraint")
	}
	if err != nil {
		return err
	}
	for _, name := range k.Columns {
		c := t.column(name)
		if c == nil {
			return errs.New(errs.UndefinedColumn, "column %q named in key does not exist", name)
		}
		if k.HasIndex() && (c.Type.IsNested() || c.Type.ID == types.Interval) {
			return notInTables("a key of type " + pgtypes.Shown(c.Type)).WithHint("Use CREATE UNIQUE INDEX.")
		}
		c.NotNull = c.NotNull || k.Kind == pgcatalog.PrimaryKey
	}
	if k.Name == "" {
		k.Name = t.nameFor(k)
	} else if err := t.checkConstraintName(k.Name, k.HasIndex()); err != nil {
		return err
	}
	t.Constraints = append(t.Constraints, k)
	return nil
}

func (t *draft) checkConstraintName(name string, hasIndex bool) error {
	switch {
	case hasIndex && t.isTaken(name):
		return errs.New(errs.DuplicateTable, "relation %q already exists", name)
	case t.constraint(name) != nil:
		return errs.New(errs.DuplicateObject, "constraint %q for relation %q already exists", name, t.table.name.Name)
	}
	return nil
}

func (t *draft) nameFor(k pgcatalog.Constraint) string {
	if k.Kind == pgcatalog.PrimaryKey || k.Kind == pgcatalog.Check && len(k.Columns) > 1 {
		k.Columns = nil
	}
	labels := map[pgcatalog.ConstraintKind]string{pgcatalog.PrimaryKey: "pkey", pgcatalog.Unique: "key", pgcatalog.Check: "check", pgcatalog.ForeignKey: "fkey"}
	return t.chooseName(k.Columns, labels[k.Kind])
}

func (d *definition) primaryKey() []string {
	for _, k := range d.Constraints {
		if k.Kind == pgcatalog.PrimaryKey {
			return k.Columns
		}
	}
	return nil
}

func (t *draft) duckConstraint(k pgcatalog.Constraint) (string, error) {
	switch k.Kind {
	case pgcatalog.PrimaryKey:
		return "PRIMARY KEY " + duckNames(k.Columns), nil
	case pgcatalog.Unique:
		return "UNIQUE " + duckNames(k.Columns), nil
	case pgcatalog.ForeignKey:
		// DuckDB takes no catalog here.
		other := types.QuoteName(t.table.duckSchema) + "." + types.QuoteName(k.References)
		return "FOREIGN KEY " + duckNames(k.Columns) + " REFERENCES " + other + " " + duckNames(k.ReferencedColumns), nil
	}
	condition, err := t.lowerKept(k.Check, true, &pgcatalog.Column{Type: types.Of(types.Boolean)})
	// DuckDB's own message would show the lowered condition, and no name.
	failure := types.QuoteText(fmt.Sprintf("[%s] new row violates check constraint %q", errs.CheckViolation, k.Name))
	return "CHECK (CASE WHEN NOT " + condition + " THEN error(" + failure + ") ELSE true END)", err
}

func duckNames(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = types.QuoteName(name)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}
