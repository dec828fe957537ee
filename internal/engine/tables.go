package engine

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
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

// claim points a new table's name at its place. It reports false if IF NOT EXISTS leaves nothing to do.
func (x *execution) claim(table *pg.RangeVar, ifNotExists bool) (bool, error) {
	name, existing, err := x.placeTable(table)
	switch {
	case err != nil:
		return false, err
	case existing != nil && ifNotExists:
		x.noticeExists(existing)
		return false, nil
	case existing != nil:
		return false, alreadyExists(existing)
	}
	point(table, placed(name, kindTable))
	if table.Relpersistence = "p"; name.Schema == tempSchema {
		table.Relpersistence = "t"
	}
	return true, nil
}

func (x *execution) noticeExists(r *relation) {
	x.notify(pgwire.Notice{Code: errs.DuplicateTable, Message: fmt.Sprintf("relation %q already exists, skipping", r.name.Name)})
}

func (x *execution) createTable(tree *pg.Node) (pgwire.Result, error) {
	tree = pgtree.Clone(tree)
	c := tree.GetCreateStmt()
	return x.changeCatalog("CREATE TABLE", func() error {
		if free, err := x.claim(c.Relation, c.IfNotExists); !free {
			return err
		}
		if err := x.pointForeignKeys(tree, c.Relation); err != nil {
			return err
		}
		_, err := x.exec(tree)
		return err
	})
}

func (x *execution) pointForeignKeys(tree *pg.Node, own *pg.RangeVar) (err error) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		other := n.GetConstraint().GetPktable()
		if other == nil || err != nil {
			return err == nil
		}
		if other.Relname == own.Relname && (other.Schemaname == "" || other.Schemaname == own.Schemaname) {
			other.Catalogname, other.Schemaname = "", own.Schemaname
		} else if err = x.pointAtTable(other); err == nil {
			// DuckDB takes no catalog here.
			other.Catalogname = ""
		}
		return false
	})
	return err
}

// pointAtTable resolves the name of a table that a statement is about to change.
func (x *execution) pointAtTable(table *pg.RangeVar) error {
	r, err := x.need(table)
	if err != nil {
		return err
	}
	point(table, r)
	return checkIsTable(r)
}

func (x *execution) createTableAs(tree *pg.Node) (pgwire.Result, error) {
	tree = pgtree.Clone(tree)
	c := tree.GetCreateTableAsStmt()
	if c.Objtype != pg.ObjectType_OBJECT_TABLE || c.Query.GetSelectStmt() == nil {
		return nil, x.unsupported()
	}
	tag := "CREATE TABLE AS"
	_, err := x.changeCatalog(tag, func() error {
		if free, err := x.claim(c.Into.Rel, c.IfNotExists); !free {
			return err
		}
		rows, err := x.exec(tree)
		if !c.Into.SkipData {
			tag = fmt.Sprint("SELECT ", rows)
		}
		return err
	})
	return done(tag), err
}

func (x *execution) createIndex(tree *pg.Node) (pgwire.Result, error) {
	tree = pgtree.Clone(tree)
	c := tree.GetIndexStmt()
	return x.changeCatalog("CREATE INDEX", func() error {
		table, err := x.need(c.Relation)
		if err != nil {
			return err
		}
		if table.kind == kindDataset {
			return errs.New(errs.FeatureNotSupported, "CREATE INDEX on a dataset is not supported").
				WithHint("STRUCTURE DATASET indexes every column.")
		}
		if c.Idxname == "" {
			return errs.New(errs.FeatureNotSupported, "an index needs a name").WithHint("Write CREATE INDEX name ON ...")
		}
		if free, err := x.claim(&pg.RangeVar{Schemaname: table.name.Schema, Relname: c.Idxname}, c.IfNotExists); !free {
			return err
		}
		if err := x.pointAtTable(c.Relation); err != nil {
			return err
		}
		if c.Concurrent = false; c.AccessMethod == "btree" {
			c.AccessMethod = "art"
		}
		_, err = x.exec(tree)
		return err
	})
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

func (x *execution) alterTable(tree *pg.Node) (pgwire.Result, error) {
	tree = pgtree.Clone(tree)
	a := tree.GetAlterTableStmt()
	if a.Objtype != pg.ObjectType_OBJECT_TABLE {
		return nil, x.unsupported()
	}
	return x.changeCatalog("ALTER TABLE", func() error {
		if x.skipMissing(a.Relation, a.MissingOk) {
			return nil
		}
		if err := x.pointAtTable(a.Relation); err != nil {
			return err
		}
		// DuckDB takes one action at a time.
		for _, action := range a.Cmds {
			a.Cmds = []*pg.Node{action}
			if _, err := x.exec(tree); err != nil {
				return err
			}
		}
		return nil
	})
}

func (x *execution) truncate(t *pg.TruncateStmt) (pgwire.Result, error) {
	return x.changeCatalog("TRUNCATE TABLE", func() error {
		for _, table := range t.Relations {
			if _, err := x.exec(&pg.Node{Node: &pg.Node_DeleteStmt{DeleteStmt: &pg.DeleteStmt{Relation: table.GetRangeVar()}}}); err != nil {
				return err
			}
		}
		return nil
	})
}
