package planner

import (
	"context"
	"errors"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
)

// Bind says that a RangeVar, which has an alias, names a version of a dataset.
func (e *Env) Bind(relation *pg.Node, m *manifest.Manifest) {
	if e.bound == nil {
		e.bound = map[*pg.Node]*manifest.Manifest{}
	}
	e.bound[relation] = m
}

// replace puts a query, in DuckDB's SQL, in the place of an item of FROM.
func (e *Env) replace(item *pg.Node, alias *pg.Alias, query string) {
	item.Node = pgtree.Subquery(pgtree.RawQuery(query), alias).Node
	delete(e.bound, item)
}

// Shape replaces each dataset in a tree by its columns and no rows, and plans nothing.
func (e *Env) Shape(tree *pg.Node) {
	for _, n := range e.boundIn(tree) {
		e.replace(n, aliasOf(n), ShapeSQL(e.bound[n].Columns))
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
	e.FewRows = err == nil && e.givesFewRows(tree.GetSelectStmt())
	return err
}

// refersByPosition finds DuckDB's #2, which looks like a constant, and names another column once an item of FROM is rewritten.
func refersByPosition(tree *pg.Node) (found bool) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		op := n.GetAExpr()
		found = found || op != nil && op.Lexpr == nil && pgtree.LastName(op.Name) == "#"
		return !found
	})
	return found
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
	d.mayRead = d.ColumnsIn(pgtree.Star())
	return d.scanAs(ctx, leaf, Filter{}, d.ColumnsIn(tree))
}

// scanAs replaces a reference to the dataset by the cells that may hold a match. The query still filters them.
func (d *Dataset) scanAs(ctx context.Context, leaf *pg.Node, filter Filter, columns []int, notes ...string) error {
	p, err := d.Scan(ctx, filter, columns)
	if err == nil {
		d.useScan(leaf, p, notes)
	}
	return err
}

func (d *Dataset) useScan(leaf *pg.Node, p *Plan, notes []string) {
	d.record(p.Read, p.filter, notes)
	d.replace(leaf, aliasOf(leaf), p.RowsSQL())
}

func (d *Dataset) record(read Read, filter Filter, notes []string) {
	if d.Manifest.Structure == nil {
		notes = nil
	}
	if read.CellsScanned > 0 && len(read.Indexes) == 0 {
		read.Notes = slices.Concat(read.Notes, notes, d.scanNotes(filter, &read))
	}
	d.Record(read)
}

// rewriteSelect plans one SELECT, in this order: its CTEs, its subqueries in FROM, its lesser
// datasets, the small tables that they are joined to, its largest dataset, and all other subqueries.
func (e *Env) rewriteSelect(ctx context.Context, s *pg.SelectStmt, sc scope) (err error) {
	whole := pgtree.Query(s)
	if len(e.boundIn(whole)) == 0 {
		return nil
	}
	if s.WithClause != nil {
		if sc, err = e.rewriteWith(ctx, s, sc); err != nil {
			return err
		}
	}
	shareSubqueries(s)
	inner := scope{with: sc.with, dependent: sc.dependent}
	if s.Larg != nil {
		err = errors.Join(e.rewriteSelect(ctx, s.Larg, inner), e.rewriteSelect(ctx, s.Rarg, inner))
	} else {
		err = e.rewriteFrom(ctx, s, sc)
	}
	pgtree.Within(s, func(n *pg.Node) {
		if err == nil {
			err = e.rewriteBelow(ctx, whole, n, scope{with: sc.with, dependent: true})
		}
	})
	return err
}

func (e *Env) rewriteFrom(ctx context.Context, s *pg.SelectStmt, sc scope) error {
	items := itemsOf(s, append(conjunctsOf(s.WhereClause), sc.inherited...))
	var inputs []*input
	for _, item := range items {
		in, err := e.inputOf(ctx, item)
		if in != nil {
			if inputs = append(inputs, in); len(in.indexes) > 0 {
				in.mayRead = in.columnsFor(s)
			}
		} else if err == nil {
			err = e.rewriteSubquery(ctx, item, sc)
		}
		if err != nil {
			return err
		}
	}
	if err := orderInputs(ctx, inputs); err != nil {
		return err
	}
	if len(inputs) > 0 && !sc.dependent && !e.NoPruning {
		if err := e.foldSubqueries(ctx, s.WhereClause, sc); err != nil {
			return err
		}
	}
	large := map[*pg.Node]bool{}
	for _, in := range inputs {
		large[in.node] = true
	}
	for i, in := range inputs {
		n, err := in.narrow(ctx)
		if err != nil {
			return err
		}
		if i == len(inputs)-1 && len(items) > 1 {
			// The other side need not be computed first if summaries answer for all of the dataset.
			if done, err := in.rewriteUnscanned(ctx, s, items, n, sc); done || err != nil {
				return err
			}
		}
		if !e.NoPruning {
			if n.Filter, err = in.narrowByJoins(ctx, s, n.Filter, items, large, sc); err != nil {
				return err
			}
		}
		if i == len(inputs)-1 {
			return in.rewriteMain(ctx, s, items, n, sc)
		}
		if err := in.scanAs(ctx, in.leaf, n.Filter, in.columnsFor(s), "Only the largest dataset of a join is answered from summaries."); err != nil {
			return err
		}
		large[in.node] = e.Reads[len(e.Reads)-1].RowsScanned > mostScannedForJoin
	}
	return nil
}

// asAggregation returns an obstacle if the query cannot be one.
func (in *input) asAggregation(ctx context.Context, s *pg.SelectStmt, items []*fromItem, n narrowed, sc scope) (a *aggregation, exposed string, err error) {
	a = &aggregation{in: in, rollup: in.newRollup(), query: s, scope: sc, done: map[*pg.Node]bool{}}
	err = a.analyze(ctx, items, n.taken)
	if err == nil {
		exposed, err = a.exposeUsing(ctx)
	}
	if in.Manifest.Structure == nil && err == nil {
		err = errNotAggregate
	}
	return a, exposed, err
}

// rewriteUnscanned rolls a dataset up only if that takes no scan at all.
func (in *input) rewriteUnscanned(ctx context.Context, s *pg.SelectStmt, items []*fromItem, n narrowed, sc scope) (bool, error) {
	a, exposed, err := in.asAggregation(ctx, s, items, n, sc)
	if errors.As(err, new(obstacle)) {
		return false, nil
	}
	var plans []*Plan
	if err == nil {
		plans, err = a.rollup.plans(ctx, n.Filter)
	}
	if err != nil || slices.ContainsFunc(plans, (*Plan).Scans) {
		return false, err
	}
	return true, a.rewrite(ctx, items, n.Filter, plans, exposed)
}

// rewriteMain rolls a dataset up if the query allows, and otherwise scans as little of it as it can.
func (in *input) rewriteMain(ctx context.Context, s *pg.SelectStmt, items []*fromItem, n narrowed, sc scope) error {
	a, exposed, err := in.asAggregation(ctx, s, items, n, sc)
	var why obstacle
	if errors.As(err, &why) {
		if len(items) == 1 && !in.NoPruning {
			if first, err := in.rewriteFirst(ctx, s, n); first || err != nil {
				return err
			}
			if limited, err := in.rewriteLimited(ctx, s, n); limited || err != nil {
				return err
			}
		}
		return in.scanAs(ctx, in.leaf, n.Filter, in.columnsFor(s), string(why))
	}
	if err != nil {
		return err
	}
	plans, err := a.rollup.plans(ctx, n.Filter)
	if err != nil {
		return err
	}
	return a.rewrite(ctx, items, n.Filter, plans, exposed)
}

func (a *aggregation) rewrite(ctx context.Context, items []*fromItem, filter Filter, plans []*Plan, exposed string) error {
	in, r := a.in, a.rollup
	if len(plans) == 1 && len(plans[0].answers) == 0 {
		in.useScan(in.leaf, plans[0], r.notes(filter, &plans[0].Read))
		return nil
	}
	for _, plan := range plans {
		if err := plan.spareProved(ctx, r.columns()); err != nil {
			return err
		}
	}
	merged, err := r.merge(ctx, plans)
	if err != nil {
		return err
	}
	query, err := merged.sql(plans)
	if err != nil {
		return err
	}
	if query == "" {
		return in.scanAs(ctx, in.leaf, filter, in.columnsFor(a.query), "A sum is too large for its type, or its parts nearly cancel.")
	}
	if exposed != "" {
		query = "SELECT *" + exposed + " FROM (" + query + ")"
	}
	if len(items) > 1 && !a.scope.dependent {
		if err := a.checkAmbiguity(ctx, items); err != nil {
			return err
		}
	}
	a.finished = a.isFinished(merged, plans)
	for _, edit := range a.edits {
		edit()
	}
	if a.finished {
		if err := a.ungroup(ctx); err != nil {
			return err
		}
	}
	read := plans[0].Read
	for _, other := range plans[1:] {
		read.addScan(other.Read)
		if other.Scans() && !plans[0].Scans() {
			read.Layout = other.Layout
			read.CellsSummarized, read.CellsTotal = read.CellsSummarized*other.CellsTotal/max(1, read.CellsTotal), other.CellsTotal
		}
		read.CellsSummarized += other.CellsSummarized
	}
	// A cell may be partly summarized and partly scanned, or scanned in each of two layouts.
	read.CellsScanned = min(read.CellsScanned, read.CellsTotal)
	read.CellsSummarized = min(read.CellsSummarized, read.CellsTotal-read.CellsScanned)
	in.record(read, filter, r.notes(filter, &read))
	delete(in.bound, in.leaf)
	in.replace(in.node, &pg.Alias{Aliasname: in.alias}, query)
	return nil
}
