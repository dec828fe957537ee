package engine

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

var alterTags = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_TABLE: "ALTER TABLE", pg.ObjectType_OBJECT_VIEW: "ALTER VIEW",
	pg.ObjectType_OBJECT_INDEX: "ALTER INDEX", pg.ObjectType_OBJECT_SEQUENCE: "ALTER SEQUENCE",
}

func (x *execution) alterTable(tree *pg.Node) (pgwire.Result, error) {
	a := pgtree.Clone(tree).GetAlterTableStmt()
	if alterTags[a.Objtype] == "" {
		return nil, x.unsupported()
	}
	return x.changeCatalog(alterTags[a.Objtype], func() error {
		if x.skipMissing(a.Relation, a.MissingOk) {
			return nil
		}
		table, err := x.need(a.Relation)
		if err != nil {
			return err
		}
		if owner := a.Cmds[0].GetAlterTableCmd().Newowner; owner != nil && len(a.Cmds) == 1 {
			return x.checkOwner(owner)
		}
		if a.Objtype != pg.ObjectType_OBJECT_TABLE {
			return x.unsupported()
		}
		if growsDataset(table, a.Cmds) {
			return x.addDatasetColumns(table, a.Cmds)
		}
		t, err := x.redraft(table)
		if err != nil {
			return err
		}
		for _, action := range a.Cmds {
			if err := t.apply(action.GetAlterTableCmd()); err != nil {
				return err
			}
		}
		return t.store()
	})
}

func (t *draft) apply(action *pg.AlterTableCmd) error {
	switch action.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		return t.growColumn(action.Def.GetColumnDef(), action.MissingOk)
	case pg.AlterTableType_AT_AddConstraint:
		return t.growConstraints([]*pg.Constraint{action.Def.GetConstraint()})
	case pg.AlterTableType_AT_DropConstraint:
		return t.dropConstraint(action.Name, action.MissingOk)
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_AlterColumnType, pg.AlterTableType_AT_ColumnDefault,
		pg.AlterTableType_AT_SetNotNull, pg.AlterTableType_AT_DropNotNull, pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetStorage:
		return t.applyToColumn(action)
	case pg.AlterTableType_AT_ChangeOwner:
		return t.checkOwner(action.Newowner)
	case pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged:
		t.Unlogged = action.Subtype == pg.AlterTableType_AT_SetUnLogged
	case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions, pg.AlterTableType_AT_DisableRowSecurity:
	default:
		return t.unsupported()
	}
	return nil
}

func (t *draft) growColumn(written *pg.ColumnDef, ifNotExists bool) error {
	if t.column(written.Colname) != nil {
		message := fmt.Sprintf("column %q of relation %q already exists", written.Colname, t.table.name.Name)
		if !ifNotExists {
			return errs.New(errs.DuplicateColumn, "%s", message)
		}
		t.notify(pgwire.Notice{Code: errs.DuplicateColumn, Message: message + ", skipping"})
		return nil
	}
	constraints, err := t.addColumn(written)
	if err != nil {
		return err
	}
	added := t.column(written.Colname)
	if err := t.warnOfNewColumn(t.table, added.Name); err != nil {
		return err
	}
	text, err := t.duckColumn(added)
	if err != nil {
		return err
	}
	value, err := t.duckDefault(added)
	if err != nil {
		return err
	}
	inPlace := !added.Generated && (!added.NotNull || t.isPlain())
	values := map[string]string{added.Name: "CAST(" + cmp.Or(value, "NULL") + " AS " + added.Type.String() + ")"}
	if err := t.reshape(inPlace, "ADD COLUMN "+text, change{values: values}); err != nil {
		return err
	}
	return t.growConstraints(constraints)
}

func (t *draft) growConstraints(written []*pg.Constraint) error {
	before := len(t.Constraints)
	if err := t.addConstraints(written); err != nil {
		return err
	}
	added := t.Constraints[before:]
	if len(added) > 0 && t.hasForeignKeys() || slices.ContainsFunc(added, func(k pgcatalog.Constraint) bool { return !k.HasIndex() }) {
		return t.rebuild(change{})
	}
	for _, k := range added {
		text, err := t.duckConstraint(k)
		if err == nil {
			err = t.alterAlone("ADD " + text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// alterAlone is for a change that DuckDB refuses while the table has indexes.
func (t *draft) alterAlone(action string) error {
	if err := t.setIndexesAside(); err != nil {
		return err
	}
	return t.alter(action)
}

func (t *draft) alterOrRebuild(action string) error {
	if t.hasForeignKeys() {
		return t.rebuild(change{})
	}
	return t.alterAlone(action)
}

func noSuchConstraint(table *relation, name string) error {
	return errs.New(errs.UndefinedObject, "constraint %q of relation %q does not exist", name, table.name.Name)
}

func (t *draft) dropConstraint(name string, ifExists bool) error {
	if t.constraint(name) == nil {
		return t.skipIf(ifExists, noSuchConstraint(t.table, name))
	}
	if err := t.dropConstraints("constraint "+types.SpellName(name), func(k pgcatalog.Constraint) bool { return k.Name == name }); err != nil {
		return err
	}
	return t.rebuild(change{})
}

// skipIf makes a notice of an error.
func (x *execution) skipIf(ifExists bool, missing error) error {
	if !ifExists {
		return missing
	}
	x.notice(missing.Error() + ", skipping")
	return nil
}

func (t *draft) applyToColumn(action *pg.AlterTableCmd) error {
	c := t.column(action.Name)
	if c == nil {
		return t.skipIf(action.MissingOk, noSuchColumn(t.table, action.Name))
	}
	switch action.Subtype {
	case pg.AlterTableType_AT_DropColumn:
		return t.dropColumn(*c, action.Behavior == pg.DropBehavior_DROP_CASCADE)
	case pg.AlterTableType_AT_AlterColumnType:
		return t.retype(c, action.Def.GetColumnDef())
	case pg.AlterTableType_AT_ColumnDefault:
		if c.Generated || c.Identity != "" {
			return errs.New(errs.Syntax, "column %q of relation %q is a generated or identity column", c.Name, t.table.name.Name)
		}
		if err := t.setDefault(c, action.Def); err != nil {
			return err
		}
		return t.applyDefault(c)
	case pg.AlterTableType_AT_SetNotNull:
		c.NotNull = true
		return t.alterOrRebuild(alterColumn(c) + "SET NOT NULL")
	case pg.AlterTableType_AT_DropNotNull:
		if slices.Contains(t.primaryKey(), c.Name) {
			return errs.New(errs.InvalidTableDefinition, "column %q is in a primary key", c.Name)
		}
		c.NotNull = false
		return t.alterOrRebuild(alterColumn(c) + "DROP NOT NULL")
	}
	return nil
}

func alterColumn(c *pgcatalog.Column) string { return "ALTER COLUMN " + types.QuoteName(c.Name) + " " }

func (t *draft) applyDefault(c *pgcatalog.Column) error {
	switch value, err := t.duckDefault(c); {
	case err != nil:
		return err
	case value == "":
		return t.alter(alterColumn(c) + "DROP DEFAULT")
	default:
		return t.alter(alterColumn(c) + "SET DEFAULT " + value)
	}
}
