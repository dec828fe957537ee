package planner

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// asAggregation returns an obstacle if the query cannot be one.
func (r *reading) asAggregation(ctx context.Context) (*aggregation, error) {
	a := &aggregation{in: r.in, rollup: r.in.newRollup(), query: r.query, scope: r.scope, done: map[*pg.Node]bool{}}
	err := a.analyze(ctx, r.items, r.matches.taken)
	if err == nil {
		a.exposed, err = a.exposeUsing(ctx)
	}
	if r.in.Manifest.Structure == nil && err == nil {
		err = errNotAggregate
	}
	return a, err
}

// rewrite puts the partial aggregates of some plans in the input's place, and has the query merge them.
func (a *aggregation) rewrite(ctx context.Context, items []*fromItem, filter Filter, plans []*Plan) error {
	in, r := a.in, a.rollup
	if len(plans) == 1 && len(plans[0].answers) == 0 {
		in.useScan(in.leaf, plans[0], nil)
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
	if a.exposed != "" {
		query = "SELECT *" + a.exposed + " FROM (" + query + ")"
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
	read := jointRead(plans)
	read.cause.filter = filter
	in.Record(read)
	delete(in.bound, in.leaf)
	in.replace(in.node, &pg.Alias{Aliasname: in.alias}, query)
	return nil
}

// checkAmbiguity reports an unqualified name that two items have, which would pass once the input's columns are gone.
func (a *aggregation) checkAmbiguity(ctx context.Context, items []*fromItem) error {
	var bare []string
	pgtree.Walk(pgtree.Query(a.query), func(n *pg.Node) bool {
		isOutput := n.GetSortBy() != nil && a.outputNamed(n.GetSortBy().Node) != nil || slices.Contains(a.query.DistinctClause, n) && a.outputNamed(n) != nil
		if fields := n.GetColumnRef().GetFields(); !isOutput && len(fields) == 1 && a.in.mentions(n) && !hasName(a.in.using, pgtree.LastName(fields)) {
			bare = append(bare, pgtree.LastName(fields))
		}
		return !isOutput && n.GetRangeSubselect() == nil && n.GetSubLink() == nil && n.GetCommonTableExpr() == nil && n.GetJoinExpr() == nil
	})
	for _, item := range items {
		if item == a.in.fromItem || item.tangled || !slices.ContainsFunc(bare, item.mayHave) {
			continue
		}
		columns, err := a.in.columnsOf(ctx, pgtree.SelectAll(item.node), a.scope)
		for _, name := range bare {
			if types.Find(columns, name) >= 0 {
				return errs.New(errs.AmbiguousColumn, "column reference %q is ambiguous", name).WithHint("Write %s.%s or %s.%[2]s.", a.in.alias, name, item.alias)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// jointRead accounts for plans that share the rows between them.
func jointRead(plans []*Plan) Read {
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
	return read
}
