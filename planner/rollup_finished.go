package planner

import (
	"context"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
)

// ofOneRow turns a merger into what it gives for a single row of states.
var ofOneRow = strings.NewReplacer(mergers["count"].sql, "{count}", squaresSQL, "{squares}", countSQL, "{count}", "sum({sum})#", "{sum}", "min({min})#", "{min}", "max({max})#", "{max}")

// isFinished reports whether each partial is a whole group of the result already. DuckDB then need
// not aggregate, and setting an aggregate up is most of the time that such a query takes.
func (a *aggregation) isFinished(merged *partials, plans []*Plan) bool {
	s, r := a.query, a.rollup
	plain := !a.guarded && !a.regrouped && len(a.composite) == 0 && len(s.DistinctClause) == 0 && !slices.ContainsFunc(plans, (*Plan).Scans)
	if !plain || len(merged.list) == 0 || len(r.keys) != len(r.keyFields) || len(s.GroupClause) != len(r.keys) {
		return false
	}
	others := false
	pgtree.Within(&pg.SelectStmt{TargetList: s.TargetList, GroupClause: s.GroupClause, HavingClause: s.HavingClause, SortClause: s.SortClause}, func(n *pg.Node) {
		others = others || pgtree.Contains[*pg.Node_GroupingSet](n) || pgtree.Contains[*pg.Node_GroupingFunc](n) || pgtree.Contains[*pg.Node_SubLink](n) || pgtree.Contains[*pg.Node_RowExpr](n)
	})
	// HAVING becomes WHERE, which may resolve a name otherwise.
	if others || s.HavingClause != nil && a.namesOutput(s.HavingClause) {
		return false
	}
	for _, key := range r.keys {
		if len(key.term.fields) != 1 || !slices.ContainsFunc(a.grouped, func(g groupedKey) bool { return g.name == key.name }) || !merged.differ(key) {
			return false
		}
	}
	return true
}

func (a *aggregation) namesOutput(expr *pg.Node) bool {
	return pgtree.Any(expr, func(n *pg.Node) bool {
		return n.GetColumnRef() != nil && !a.in.mentions(n)
	})
}

// differ reports whether partials of different classes are sure to have different values of a key,
// which is the only one of its field. They have if it is the field itself or its one witness, but
// for the values that SQL holds equal and classes do not: zeros and NaNs, NULLs of two origins, and two stretches.
func (p *partials) differ(key rollupKey) bool {
	field := key.term.fields[0]
	if p.fieldOf(key.term.expr) == field {
		return !p.Dataset.fields[field].Type.IsFloat()
	}
	if p.probes[field] == nil && p.truncations[field] == nil || p.monotonic(key.term.expr) == nil {
		return false
	}
	k := slices.Index(p.keyFields, field)
	return !slices.ContainsFunc(p.list, func(each *partial) bool {
		class := each.keys[k].class
		return !strings.HasPrefix(class, "~") || strings.Contains(class, "<nil>") || strings.Contains(class, longStretch) || class == "~-0,"
	})
}

// ungroup makes the query select from finished groups. The aggregates' own edits have been made.
func (a *aggregation) ungroup(ctx context.Context) error {
	s := a.query
	s.WhereClause, s.HavingClause, s.GroupClause = s.HavingClause, nil, nil
	if s != a.in.statement || s.WithClause != nil {
		return nil
	}
	// What the connection's own state cannot affect may run with no optimizer, which has nothing to do here.
	free := true
	var err error
	pgtree.Walk(pgtree.Query(s), func(n *pg.Node) bool {
		if call := n.GetFuncCall(); call != nil && err == nil {
			var level stability.Level
			level, err = stability.OfCall(ctx, a.in.Conn, call)
			free = free && level == stability.Immutable
		}
		free = free && n.GetSqlvalueFunction() == nil && n.GetSubLink() == nil
		return free && n != a.in.node
	})
	if free && err == nil {
		a.in.runOn, err = a.in.aside(ctx)
	}
	return err
}
