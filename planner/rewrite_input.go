package planner

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
	"github.com/weftdb/weft/internal/types"
)

// input is an item of FROM that is a dataset, or that only filters one and computes columns from
// it, row by row, as most views and the subqueries of BI tools do.
type input struct {
	*fromItem
	*Dataset
	// leaf is the reference to the dataset.
	leaf *pg.Node
	// The item's columns have names, and exprs in the dataset's columns. An expr is nil for a constant.
	names []string
	exprs []*pg.Node
	// filters are the item's own WHERE.
	filters []*pg.Node
}

// inputOf returns nil for an item that is not an input.
func (e *Env) inputOf(ctx context.Context, item *fromItem) (in *input, err error) {
	if m := e.bound[item.node]; m != nil {
		in = &input{Dataset: e.Open(m), leaf: item.node}
		for _, c := range m.Columns {
			in.names, in.exprs = append(in.names, c.Name), append(in.exprs, pgtree.Column(c.Name))
		}
	} else if sub := item.node.GetRangeSubselect(); sub != nil && !sub.Lateral {
		in, err = e.inputOfQuery(ctx, sub.Subquery.GetSelectStmt())
	}
	renamed := pgtree.Strings(aliasOf(item.node).GetColnames())
	if in == nil || len(renamed) > len(in.names) {
		return nil, err
	}
	copy(in.names, renamed)
	in.fromItem = item
	// DuckDB renames a repeated name in its own way.
	seen := map[string]bool{}
	for _, name := range in.names {
		if name == "" || seen[types.FoldName(name)] {
			return nil, nil
		}
		seen[types.FoldName(name)] = true
	}
	return in, nil
}

// onlyFilters reports whether a SELECT keeps or drops each row by itself, apart from what its select list does.
func onlyFilters(s *pg.SelectStmt) bool {
	return s != nil && s.Larg == nil && s.LimitCount == nil && s.LimitOffset == nil && s.HavingClause == nil && s.WithClause == nil &&
		len(s.GroupClause)+len(s.DistinctClause)+len(s.WindowClause)+len(s.SortClause) == 0
}

func (e *Env) inputOfQuery(ctx context.Context, s *pg.SelectStmt) (*input, error) {
	if !onlyFilters(s) || len(s.FromClause) != 1 || s.FromClause[0].GetJoinExpr() != nil {
		return nil, nil
	}
	inner, err := e.inputOf(ctx, itemsOf(s, nil)[0])
	if inner == nil {
		return nil, err
	}
	in := &input{Dataset: inner.Dataset, leaf: inner.leaf, filters: inner.filters}
	for _, condition := range conjunctsOf(s.WhereClause) {
		filter, err := inner.translate(ctx, condition)
		if filter == nil {
			return nil, err
		}
		in.filters = append(in.filters, filter)
	}
	for _, entry := range s.TargetList {
		target := entry.GetResTarget()
		if isStar(target.Val) {
			if parts := pgtree.Strings(target.Val.GetColumnRef().Fields); len(parts) > 2 || len(parts) == 2 && !hasName(parts[:1], inner.alias) {
				return nil, nil
			}
			in.names, in.exprs = append(in.names, inner.names...), append(in.exprs, inner.exprs...)
			continue
		}
		expr, err := inner.translate(ctx, target.Val)
		if expr == nil {
			return nil, err
		}
		// A literal's type depends on where it stands, so it cannot take a column's place.
		if !pgtree.Contains[*pg.Node_ColumnRef](expr) {
			expr = nil
		}
		in.names, in.exprs = append(in.names, inner.nameOf(target)), append(in.exprs, expr)
	}
	return in, nil
}

func (in *input) index(name string) int {
	name = types.FoldName(name)
	return slices.IndexFunc(in.names, func(other string) bool { return len(other) == len(name) && types.FoldName(other) == name })
}

func (in *input) has(name string) bool { return in.index(name) >= 0 }

// nameOf is the name that DuckDB gives an entry of a select list: a column keeps its own spelling.
func (in *input) nameOf(target *pg.ResTarget) string {
	if ref := target.Val.GetColumnRef(); ref != nil && target.Name == "" {
		if parts := in.ownName(ref, in.has); len(parts) == 1 {
			return in.names[in.index(parts[0])]
		}
	}
	return targetName(target)
}

// translate returns an expression of the query in the dataset's columns, or nil if it depends on
// anything but the item's row.
func (in *input) translate(ctx context.Context, expr *pg.Node) (*pg.Node, error) {
	translated := expr
	if pgtree.Contains[*pg.Node_ColumnRef](expr) {
		translated = in.substitute(expr, in.has, func(parts []string) *pg.Node {
			column := in.exprs[in.index(parts[0])]
			if len(parts) == 1 {
				return column
			}
			if field := in.fieldOf(column); field >= 0 && in.fields[field].Type.ID == types.Struct {
				return pgtree.Column(append([]string{in.fields[field].Name}, parts[1:]...)...)
			}
			return nil
		})
	}
	if translated == nil {
		return nil, nil
	}
	if level, _, err := stability.Of(ctx, in.Conn, translated); err != nil || level != stability.Immutable {
		return nil, err
	}
	if translated == expr {
		return pgtree.Clone(expr), nil
	}
	return translated, nil
}

// spelled copies an expression with each column under the item's own name for it, or returns nil if it has any other.
func (in *input) spelled(expr *pg.Node) *pg.Node {
	return in.substitute(expr, in.has, func(parts []string) *pg.Node {
		return pgtree.Column(append([]string{in.names[in.index(parts[0])]}, parts[1:]...)...)
	})
}

// mentions reports whether a tree may refer to the item.
func (in *input) mentions(tree *pg.Node) (found bool) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if ref := n.GetColumnRef(); ref != nil {
			found = found || in.ownName(ref, in.has) != nil || hasName(pgtree.Strings(ref.Fields)[:1], in.alias)
		}
		return !found
	})
	return found
}

// narrowed is what is known of the rows that matter.
type narrowed struct {
	Filter
	// taken are the item's conditions that the filter applies.
	taken []*pg.Node
}

func (in *input) narrow(ctx context.Context) (n narrowed, err error) {
	predicates := slices.Clone(in.filters)
	for _, condition := range in.conditions {
		predicate, err := in.translate(ctx, condition)
		if err != nil {
			return n, err
		}
		if predicate != nil {
			predicates, n.taken = append(predicates, predicate), append(n.taken, condition)
		}
	}
	n.Filter, err = in.Filter(ctx, predicates...)
	return n, err
}

// columnsFor lists the dataset's columns behind those of the item that a query may read.
func (in *input) columnsFor(s *pg.SelectStmt) []int {
	var used []*pg.Node
	for _, i := range in.readBy(s, in.names) {
		used = append(used, in.exprs[i])
	}
	return in.columnsIn(used...)
}
