package planner

import (
	"context"
	"errors"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
	"github.com/weftdb/weft/internal/types"
)

// keyFor returns the name of the key that an expression is, or "" if it is not wholly the input's.
// A key is computed for every row, so one that the query guards from some rows must be unable to fail.
func (a *aggregation) keyFor(ctx context.Context, n *pg.Node, guarded bool) (string, error) {
	if !isExpression(n) || !pgtree.Contains[*pg.Node_ColumnRef](n) {
		return "", nil
	}
	expr, err := a.in.translate(ctx, n)
	if expr == nil {
		return "", err
	}
	if guarded {
		t, err := a.in.analyze(ctx, expr)
		if t == nil {
			return "", err
		}
		if safe, err := a.in.neverFails(ctx, t); !safe {
			return "", err
		}
	}
	return a.rollup.addKey(ctx, expr)
}

// groupBy rewrites an expression of GROUP BY.
func (a *aggregation) groupBy(ctx context.Context, n *pg.Node) error {
	name, err := a.keyFor(ctx, n, a.guarded)
	if err != nil {
		return err
	}
	if name == "" {
		a.composite = append(a.composite, n)
		return a.perRow(ctx, n)
	}
	key := groupedKey{a.in.spelled(n), name}
	twin := func(other groupedKey) bool { return other.name == name && !pgtree.Equal(other.written, key.written) }
	if slices.ContainsFunc(a.grouped, twin) && slices.ContainsFunc(a.query.GroupClause, pgtree.Contains[*pg.Node_GroupingSet]) {
		return obstacleIn("Grouping sets have %s under two names.", n)
	}
	a.grouped = append(a.grouped, key)
	a.replace(n, pgtree.Column(a.in.alias, name))
	return nil
}

// isExpression is false for the parts of an expression that have no value of their own.
func isExpression(n *pg.Node) bool {
	switch n.Node.(type) {
	case *pg.Node_List, *pg.Node_CaseWhen, *pg.Node_SortBy, *pg.Node_NamedArgExpr, *pg.Node_AIndices, *pg.Node_WindowDef, *pg.Node_RowExpr:
		return false
	}
	return true
}

// perRow turns the largest parts of an expression that are the input's alone into keys.
func (a *aggregation) perRow(ctx context.Context, root *pg.Node) (err error) {
	pgtree.Walk(root, func(n *pg.Node) bool {
		var key string
		if err == nil {
			key, err = a.keyFor(ctx, n, a.guarded || n != root)
		}
		if key != "" {
			a.replace(n, pgtree.Column(a.in.alias, key))
			return false
		}
		if err == nil {
			err = a.check(ctx, n)
		}
		return err == nil && n.GetSelectStmt() == nil
	})
	return err
}

// check refuses a node that needs the input's rows, or their number, and that no key stands for.
func (a *aggregation) check(ctx context.Context, n *pg.Node) error {
	switch x := n.Node.(type) {
	case *pg.Node_ColumnRef:
		if isStar(n) || a.in.mentions(n) {
			return obstacleIn("The query needs %s in each row.", n)
		}
	case *pg.Node_SelectStmt:
		level, _, err := stability.Of(ctx, a.in.Conn, n)
		if err == nil && (level == stability.Volatile || a.refersOutside(x.SelectStmt, a.in.mentions)) {
			return obstacle("A subquery is volatile, or may refer to the dataset's rows.")
		}
		return err
	case *pg.Node_FuncCall:
		level, err := stability.OfCall(ctx, a.in.Conn, x.FuncCall)
		if err == nil && level > stability.Stable {
			return notFromSummaries(n)
		}
		return err
	}
	return nil
}

// refersOutside is false only if a subquery has no suspect name, or reads a single dataset that has those names itself.
func (a *aggregation) refersOutside(s *pg.SelectStmt, suspect func(ref *pg.Node) bool) (found bool) {
	var inner *input
	if len(s.FromClause) == 1 && a.in.bound[s.FromClause[0]] != nil {
		inner, _ = a.in.inputOf(context.Background(), itemsOf(s, nil)[0])
	}
	pgtree.Walk(pgtree.Query(s), func(n *pg.Node) bool {
		if ref := n.GetColumnRef(); ref != nil && (inner == nil || len(inner.ownName(ref, inner.has)) != 1) {
			found = found || suspect(n)
		}
		return !found
	})
	return found
}

// exposeUsing adds the keys that USING needs under their own names, and returns the select list that gives them.
func (a *aggregation) exposeUsing(ctx context.Context) (list string, err error) {
	var exposed []int
	for _, name := range a.in.using {
		i := a.in.index(name)
		if i < 0 || slices.Contains(exposed, i) {
			continue
		}
		var key string
		if exposed = append(exposed, i); a.in.exprs[i] != nil {
			key, err = a.rollup.addKey(ctx, a.in.exprs[i])
		}
		if key == "" {
			return "", errors.Join(err, obstacle("A column of USING is not one that summaries can be split by."))
		}
		list += ", " + types.QuoteName(key) + " AS " + types.QuoteName(a.in.names[i])
	}
	return list, nil
}
