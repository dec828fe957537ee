package planner

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// replace puts a query, in DuckDB's SQL, in the place of an item of FROM.
func (e *Env) replace(item *pg.Node, alias *pg.Alias, query string) {
	item.Node = pgtree.Subquery(pgtree.RawQuery(query), alias).Node
	delete(e.bound, item)
}

// Shape replaces each dataset in a tree by its columns and no rows, and plans nothing.
func (e *Env) Shape(tree *pg.Node) {
	for _, n := range e.boundIn(tree) {
		e.replace(n, aliasOf(n), types.ShapeSQL(e.bound[n].Columns))
	}
}

func (e *Env) boundIn(tree *pg.Node) (relations []*pg.Node) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if e.bound[n] != nil {
			relations = append(relations, n)
		}
		return true
	})
	return relations
}

// scope is where a query stands.
type scope struct {
	// with has the enclosing WITH clauses, outermost first.
	with []*pg.WithClause
	// dependent is set where the query may refer to an outer row or to its own result, so that no part of it can be run by itself.
	dependent bool
	// inherited are conditions, in the query's own terms, that its result is filtered by.
	inherited []*pg.Node
}

// Rewrite replaces each dataset in a tree by what DuckDB is to read. A shape that no rule knows is scanned.
func (e *Env) Rewrite(ctx context.Context, tree *pg.Node) error {
	if len(e.bound) == 0 {
		return nil
	}
	if refersByPosition(tree) {
		for _, n := range e.boundIn(tree) {
			if err := e.scanWhole(ctx, n, pgtree.Star()); err != nil {
				return err
			}
		}
		return nil
	}
	e.statement, e.root, e.tablesRead = tree.GetSelectStmt(), tree, len(tablesIn(tree))-len(e.boundIn(tree))
	err := e.rewriteBelow(ctx, tree, tree, scope{dependent: tree.GetSelectStmt() == nil && !standsAlone(tree)})
	e.fewRows = err == nil && e.givesFewRows(tree.GetSelectStmt())
	return err
}

// refersByPosition finds DuckDB's #2, which looks like a constant, and names another column once an item of FROM is rewritten.
func refersByPosition(tree *pg.Node) bool {
	return pgtree.Any(tree, func(n *pg.Node) bool {
		op := n.GetAExpr()
		return op != nil && op.Lexpr == nil && pgtree.LastName(op.Name) == "#"
	})
}

// standsAlone reports whether a statement's query has nothing outside it to refer to.
func standsAlone(statement *pg.Node) bool {
	insert := statement.GetInsertStmt()
	return statement.GetCreateTableAsStmt() != nil || statement.GetCopyStmt() != nil || insert != nil && insert.WithClause == nil && insert.OnConflictClause == nil
}

// rewriteBelow finds the queries in a part of a statement.
func (e *Env) rewriteBelow(ctx context.Context, statement, root *pg.Node, sc scope) (err error) {
	pgtree.Walk(root, func(n *pg.Node) bool {
		if err != nil || len(e.bound) == 0 {
			return false
		}
		switch {
		case e.bound[n] != nil:
			err = e.scanWhole(ctx, n, statement)
		case n.GetSelectStmt() != nil:
			err = e.rewriteSelect(ctx, n.GetSelectStmt(), sc)
		case n != root && (n.GetSubLink() != nil || n.GetRangeSubselect().GetLateral()):
			err = e.rewriteBelow(ctx, statement, n, scope{with: sc.with, dependent: true})
		default:
			return true
		}
		return false
	})
	return err
}

// scanWhole replaces a reference to a dataset by all of its rows and columns, and accounts for those that a tree names.
func (e *Env) scanWhole(ctx context.Context, leaf, tree *pg.Node) error {
	d := e.Open(e.bound[leaf])
	d.mayRead = d.columnsIn(pgtree.Star())
	return d.scanAs(ctx, leaf, Filter{}, d.columnsIn(tree))
}

// scanAs replaces a reference to the dataset by the cells that may hold a match. The query still filters them.
func (d *Dataset) scanAs(ctx context.Context, leaf *pg.Node, filter Filter, columns []int, obstacles ...string) error {
	p, err := d.Scan(ctx, filter, columns)
	if err == nil {
		d.useScan(leaf, p, obstacles)
	}
	return err
}

func (d *Dataset) useScan(leaf *pg.Node, p *Plan, obstacles []string) {
	p.cause.obstacles = obstacles
	d.Record(p.Read)
	d.replace(leaf, aliasOf(leaf), p.rowsSQL())
}
