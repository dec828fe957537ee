package engine

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// spellSelectInto turns SELECT ... INTO into the CREATE TABLE AS that it means.
func spellSelectInto(tree *pg.Node) {
	first := tree.GetSelectStmt()
	for first.GetLarg() != nil {
		first = first.Larg
	}
	if into := first.GetIntoClause(); into != nil {
		first.IntoClause = nil
		tree.Node = &pg.Node_CreateTableAsStmt{CreateTableAsStmt: &pg.CreateTableAsStmt{
			Query: &pg.Node{Node: tree.Node}, Into: into, Objtype: pg.ObjectType_OBJECT_TABLE,
		}}
	}
}

// newDraft returns nil if IF NOT EXISTS leaves nothing to do.
func (x *execution) newDraft(name *pg.RangeVar, ifNotExists bool, onCommit pg.OnCommitAction) (*draft, error) {
	table, err := x.claimAs(kindTable, name, ifNotExists)
	if table == nil {
		return nil, err
	}
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP && onCommit != pg.OnCommitAction_ON_COMMIT_ACTION_UNDEFINED && table.name.Schema != tempSchema {
		return nil, errs.New(errs.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	d := &definition{Unlogged: name.Relpersistence == "u", OnCommit: commitActions[onCommit]}
	x.catalog.usesOnCommit = x.catalog.usesOnCommit || d.OnCommit != ""
	return x.draftOf(table, d)
}

// creation is how DuckDB's statement to create a relation starts.
func creation(r *relation) string {
	if r.name.Schema == tempSchema {
		return "CREATE TEMPORARY " + string(r.kind) + " " + r.duckName()
	}
	return "CREATE " + string(r.kind) + " " + r.duckName()
}

// createTable ignores the options that only tune PostgreSQL's storage.
func (x *execution) createTable(tree *pg.Node) (pgwire.Result, error) {
	c := pgtree.Clone(tree).GetCreateStmt()
	if len(c.InhRelations) > 0 || c.Partspec != nil || c.OfTypename != nil {
		return nil, notInTables("a table with INHERITS, PARTITION or OF").WithHint("STRUCTURE DATASET partitions a dataset.")
	}
	return x.changeCatalog("CREATE TABLE", func() error {
		t, err := x.newDraft(c.Relation, c.IfNotExists, c.Oncommit)
		if t == nil {
			return err
		}
		var constraints []*pg.Constraint
		for _, element := range c.TableElts {
			var more []*pg.Constraint
			switch {
			case element.GetColumnDef() != nil:
				more, err = t.addColumn(element.GetColumnDef())
			case element.GetTableLikeClause() != nil:
				err = t.addLike(element.GetTableLikeClause())
			default:
				more = []*pg.Constraint{element.GetConstraint()}
			}
			if constraints = append(constraints, more...); err != nil {
				return err
			}
		}
		if err := t.addConstraints(constraints); err != nil {
			return err
		}
		return t.create()
	})
}

func (t *draft) create() error {
	if err := t.createEmpty(); err != nil {
		return err
	}
	return t.store()
}

func (t *draft) createEmpty() (err error) {
	if len(t.Columns) == 0 {
		return notInTables("a table with no columns")
	}
	parts := make([]string, len(t.Columns)+len(t.Constraints))
	for i := range parts {
		if i < len(t.Columns) {
			parts[i], err = t.duckColumn(&t.Columns[i])
		} else {
			parts[i], err = t.duckConstraint(t.Constraints[i-len(t.Columns)])
		}
		if err != nil {
			return err
		}
	}
	return t.define(creation(t.table) + " (" + strings.Join(parts, ", ") + ")")
}

func (x *execution) createTableAs(tree *pg.Node) (pgwire.Result, error) {
	c := tree.GetCreateTableAsStmt()
	if c.Objtype == pg.ObjectType_OBJECT_MATVIEW {
		return nil, notInTables("a materialized view").WithHint("Use CREATE TABLE ... AS, or CREATE DATASET ... AS.")
	}
	if c.Query.GetSelectStmt() == nil {
		return nil, x.unsupported()
	}
	tag := "CREATE TABLE AS"
	_, err := x.changeCatalog(tag, func() error {
		t, err := x.newDraft(c.Into.Rel, c.IfNotExists, c.Into.OnCommit)
		if t == nil {
			return err
		}
		rows, err := t.createFrom(c.Query, pgtree.Strings(c.Into.ColNames), !c.Into.SkipData)
		if !c.Into.SkipData {
			tag = fmt.Sprint("SELECT ", rows)
		}
		return err
	})
	return done(tag), err
}

func (t *draft) createFrom(query *pg.Node, names []string, withData bool) (rows int64, _ error) {
	found, err := t.shapeOf(query)
	if err != nil {
		return 0, err
	}
	if len(names) > len(found.columns) {
		return 0, errs.New(errs.Syntax, "too many column names were specified")
	}
	var targets []string
	for i, c := range t.storable(found.columns) {
		if i < len(names) {
			c.Name = names[i]
		}
		if err := t.appendColumn(c); err != nil {
			return 0, err
		}
		targets = append(targets, fmt.Sprintf("CAST(#%d AS %s) AS %s", i+1, c.Type, types.QuoteName(c.Name)))
	}
	if !withData {
		return 0, t.create()
	}
	text, err := t.translate(query)
	if err != nil {
		return 0, err
	}
	if rows, err = t.conn.Exec(t.ctx, creation(t.table)+" AS SELECT "+strings.Join(targets, ", ")+" FROM ("+text+")"); err != nil {
		return 0, err
	}
	return rows, t.store()
}

// skipMissing reports whether IF EXISTS leaves nothing to do, and tells the client if so.
func (x *execution) skipMissing(table *pg.RangeVar, ifExists bool) bool {
	r, err := x.findTable(table)
	skip := ifExists && r == nil && err == nil
	if skip {
		x.notice(fmt.Sprintf("relation %q does not exist, skipping", written(manifest.Name{Schema: table.Schemaname, Name: table.Relname})))
	}
	return skip
}
