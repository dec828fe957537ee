package engine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/lower"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

var serialTypes = map[string]string{
	"smallserial": "int2", "serial2": "int2", "serial": "int4", "serial4": "int4", "bigserial": "int8", "serial8": "int8",
}

// declaredType is the type of a column's definition, in the session's dialect.
func (x *execution) declaredType(c *pg.ColumnDef) (t types.Type, err error) {
	if name := pgtree.LastName(c.CollClause.GetCollname()); !slices.Contains([]string{"", "default", "C", "POSIX", "ucs_basic"}, name) {
		return t, errs.New(errs.FeatureNotSupported, "a column cannot have the collation %q", name).WithHint("Text is compared as in the collation C.")
	}
	if x.speaksDuckDB() {
		cast, err := sql.ToDuck(pgtree.CastTo(pgtree.Null(), c.TypeName))
		if err != nil {
			return t, err
		}
		return x.typeInDuck(cast)
	}
	if t, err = lower.TypeOf(c.TypeName); err != nil {
		return t, err
	}
	if name := pgtypes.Name(t); name == "unknown" || name == "void" || name == "record" && len(t.Fields) == 0 {
		return t, errs.New(errs.InvalidTableDefinition, "column %q has pseudo-type %s", c.Colname, name)
	}
	return t, nil
}

func (t *draft) appendColumn(c pgcatalog.Column) error {
	for _, other := range t.Columns {
		if other.Name == c.Name {
			return columnRepeated(c.Name)
		}
		if differInCase(other.Name, c.Name) {
			return onlyCase(other.Name, c.Name)
		}
	}
	t.Columns = append(t.Columns, c)
	return nil
}

// addColumn returns the column's constraints that belong to the table, each with its columns filled in.
func (t *draft) addColumn(written *pg.ColumnDef) (constraints []*pg.Constraint, err error) {
	c := pgcatalog.Column{Name: written.Colname}
	serial := serialTypes[pgtree.LastName(written.TypeName.GetNames())]
	if serial != "" {
		written.TypeName.Names = pgtree.Names(serial)
	}
	if c.Type, err = t.declaredType(written); err != nil {
		return nil, err
	}
	sources := 0
	if serial != "" {
		sources, err = 1, t.ownSequence(&c, nil)
		c.Default = nextValueText(t.beside(c.Sequence))
	}
	for _, n := range written.Constraints {
		if err != nil {
			break
		}
		switch k := n.GetConstraint(); k.Contype {
		case pg.ConstrType_CONSTR_NULL, pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, pg.ConstrType_CONSTR_ATTR_IMMEDIATE:
		case pg.ConstrType_CONSTR_NOTNULL:
			c.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_GENERATED:
			sources, c.Generated = sources+1, k.Contype == pg.ConstrType_CONSTR_GENERATED
			err = t.setDefault(&c, k.RawExpr)
		case pg.ConstrType_CONSTR_IDENTITY:
			sources, c.Identity, err = sources+1, k.GeneratedWhen, t.ownSequence(&c, k.Options)
		default:
			k.Keys, k.FkAttrs = pgtree.Names(c.Name), pgtree.Names(c.Name)
			constraints = append(constraints, k)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case sources > 1:
		return nil, errs.New(errs.Syntax, "multiple default values specified for column %q of table %q", c.Name, t.table.name.Name)
	}
	return constraints, t.appendColumn(c)
}

// setDefault shows a string with its type, as PostgreSQL does. No expression, or NULL, is no default.
func (t *draft) setDefault(c *pgcatalog.Column, expr *pg.Node) (err error) {
	if c.Default = ""; expr == nil || expr.GetAConst().GetIsnull() && !c.Generated {
		return nil
	}
	c.Default, err = t.textOf(expr)
	switch {
	case expr.GetAConst().GetSval() != nil && !c.Type.IsNested() && !t.speaksDuckDB():
		shown := pgtypes.Shown(c.Type)
		if name := pgtypes.Name(c.Type); name == "bpchar" || name == "bit" {
			// With no length, the usual spelling would mean a length of 1.
			shown = pgcatalog.Quote(name)
		}
		c.Default += "::" + shown
	case expr.GetAExpr() != nil || expr.GetBoolExpr() != nil:
		c.Default = "(" + c.Default + ")"
	}
	return err
}

// duckDefault is "" for a column that has none.
func (t *draft) duckDefault(c *pgcatalog.Column) (string, error) {
	owned := t.beside(c.Sequence)
	switch {
	case c.Identity != "" || c.Sequence != "" && c.Default == nextValueText(owned):
		return "nextval(" + types.QuoteText(placed(owned, kindSequence).duckName()) + ")", nil
	case c.Default == "":
		return "", nil
	}
	return t.lowerKept(c.Default, c.Generated, c)
}

// duckColumn spells a column's definition. DuckDB computes a generated one as it is read, which gives the same values.
func (t *draft) duckColumn(c *pgcatalog.Column) (string, error) {
	text := types.QuoteName(c.Name) + " " + c.Type.String()
	value, err := t.duckDefault(c)
	switch {
	case c.Generated:
		text += " GENERATED ALWAYS AS " + value
	case value != "":
		text += " DEFAULT " + value
	}
	if c.NotNull {
		text += " NOT NULL"
	}
	return text, err
}
