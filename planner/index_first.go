package planner

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
)

// firstRows says that a query needs only so many of the rows that match its filter: the first in some order, or any.
type firstRows struct {
	count int64
	// order has entries of ORDER BY, in the dataset's columns.
	order []*pg.Node
}

// firstRowsOf returns nil unless the query has a LIMIT that an index could apply.
func (in *input) firstRowsOf(ctx context.Context, s *pg.SelectStmt, n narrowed) (*firstRows, error) {
	count, limited, err := in.limitOf(ctx, s, n)
	if !limited || s.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		return nil, err
	}
	first := &firstRows{count: count}
	for _, entry := range s.SortClause {
		by := entry.GetSortBy()
		key, err := in.sortKey(ctx, s, by)
		if key == nil || !pgtree.Contains[*pg.Node_ColumnRef](key) {
			return nil, err
		}
		first.order = append(first.order, &pg.Node{Node: &pg.Node_SortBy{SortBy: &pg.SortBy{Node: key, SortbyDir: by.SortbyDir, SortbyNulls: by.SortbyNulls}}})
	}
	return first, nil
}

// lookUpFirstRows reads only the rows that LIMIT needs through an index.
func (r *reading) lookUpFirstRows(ctx context.Context) (bool, error) {
	in, s, n := r.in, r.query, r.matches
	if len(r.items) > 1 || r.NoPruning || len(in.indexes) == 0 {
		return false, nil
	}
	first, err := in.firstRowsOf(ctx, s, n)
	if first == nil {
		return false, err
	}
	named := in.columnsIn(append(n.exprs(), firstOf(first.order))...)
	if !slices.ContainsFunc(in.indexes, func(h heldColumns) bool { return slices.Contains(named, h.keys[0]) }) {
		return false, nil
	}
	p, err := in.plan(ctx, &request{filter: n.Filter, columns: in.columnsFor(s), first: first})
	if err != nil || len(p.Indexes) == 0 {
		return false, err
	}
	in.useScan(in.leaf, p, nil)
	return true, nil
}

// takesFirst reports whether the entries alone tell which rows come first.
func (l *lookup) takesFirst() bool {
	first := l.request.first
	return first != nil && l.isFlat(l.columnsIn(first.order...)) &&
		!slices.ContainsFunc(l.request.filter.conjuncts, func(c conjunct) bool { return !l.canApply(c) })
}

// isOrderOf reports whether the entries of some cases come in a query's order. Leading keys that have one value in all do not count.
func (l *lookup) isOrderOf(first *firstRows, cases []keyCase) bool {
	if !l.takesFirst() || len(cases) == 0 || len(first.order) == 0 && l.depth == 0 {
		return false
	}
	fixed := 0
	if len(cases) == 1 {
		fixed = cases[0].fixed()
	}
	rest := l.keys[fixed:]
	for _, entry := range first.order {
		switch by := entry.GetSortBy(); {
		case slices.Contains(l.keys[:fixed], l.fieldOf(by.Node)):
		case len(rest) == 0 || l.fieldOf(by.Node) != rest[0] || !ordinal.Ordered(l.fields[rest[0]].Type),
			by.SortbyDir == pg.SortByDir_SORTBY_DESC || by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST:
			return false
		default:
			rest = rest[1:]
		}
	}
	return true
}

// limitedSQL stops a SELECT of ordered entries once it has the first rows.
func (l *lookup) limitedSQL(entries string) *pg.Node {
	query := pgtree.SelectAll(pgtree.Subquery(pgtree.RawQuery(entries), &pg.Alias{Aliasname: l.freeName("entries")}))
	s := query.GetSelectStmt()
	if conditions := l.request.filter.exprs(); len(conditions) > 0 {
		s.WhereClause = pgtree.And(conditions...)
	}
	s.LimitCount, s.LimitOption = pgtree.Int(l.request.first.count), pg.LimitOption_LIMIT_OPTION_COUNT
	return query
}
