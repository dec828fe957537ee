package planner

import (
	"context"
	"errors"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// insensitive are the aggregates that give the same however often a value is repeated.
var insensitive = map[string]bool{"min": true, "max": true, "bool_and": true, "bool_or": true, "every": true, "bit_and": true, "bit_or": true}

// perGroup rewrites what is computed once for each group.
func (a *aggregation) perGroup(ctx context.Context, root *pg.Node) (err error) {
	pgtree.Walk(root, func(n *pg.Node) bool {
		if err != nil {
			return false
		}
		var handled bool
		if handled, err = a.asGrouped(ctx, n); handled || err != nil {
			return false
		}
		// An aggregate in a subquery belongs to this query if its columns do, and would count each partial row once.
		if s := n.GetSelectStmt(); s != nil && len(a.in.others) > 0 && a.refersOutside(s, func(ref *pg.Node) bool { return !isStar(ref) }) {
			err = obstacle("A subquery may refer to the joined rows.")
			return false
		}
		if call := n.GetFuncCall(); call != nil && call.Over != nil {
			return true
		} else if call != nil {
			if handled, err = a.aggregate(ctx, n, call); handled || err != nil {
				a.aggregates++
				return false
			}
		}
		if err = a.check(ctx, n); n.GetColumnRef() != nil && err != nil && len(a.query.GroupClause) == 0 {
			err = errNotAggregate
		}
		return err == nil && n.GetSelectStmt() == nil
	})
	return err
}

// asGrouped rewrites an expression that GROUP BY has too, as that was.
func (a *aggregation) asGrouped(ctx context.Context, n *pg.Node) (bool, error) {
	if slices.ContainsFunc(a.composite, func(other *pg.Node) bool { return pgtree.Equal(other, n) }) {
		return true, a.perRow(ctx, n)
	}
	if len(a.grouped) == 0 || !isExpression(n) {
		return false, nil
	}
	written := a.in.spelled(n)
	for _, key := range a.grouped {
		if written != nil && pgtree.Equal(key.written, written) {
			a.replace(n, pgtree.Column(a.in.alias, key.name))
			return true, nil
		}
	}
	return false, nil
}

// aggregate rewrites a call if it is an aggregate that partial aggregates can give.
func (a *aggregation) aggregate(ctx context.Context, n *pg.Node, call *pg.FuncCall) (handled bool, err error) {
	name := pgtree.FuncName(call)
	merger, mergeable := mergers[name]
	if len(call.Funcname) > 1 && pgtree.Strings(call.Funcname)[0] != "pg_catalog" || !mergeable && !call.AggDistinct && !insensitive[name] {
		return false, nil
	}
	// An aggregate of nothing but an outer query's columns is that query's, and leaves this one's rows as they are.
	if a.scope.dependent && pgtree.Contains[*pg.Node_ColumnRef](n) && !a.in.mentions(n) {
		return true, obstacleIn("%s may belong to the query around it.", n)
	}
	if mergeable && !call.AggDistinct && len(call.AggOrder) == 0 && len(call.Args) <= 1 {
		if handled, err := a.merge(ctx, n, call, merger); handled || err != nil {
			return true, err
		}
	}
	// min(x, n) lists repeats.
	if !call.AggDistinct && (!insensitive[name] || len(call.Args) != 1) {
		return true, obstacleIn("%s cannot be computed from summaries, which hold totals of columns and of their sums.", n)
	}
	a.regrouped = true
	pgtree.Children(n, func(child *pg.Node) { err = errors.Join(err, a.perRow(ctx, child)) })
	return true, err
}

// merge rewrites an aggregate to merge a measure's states, if there is a measure for it.
func (a *aggregation) merge(ctx context.Context, n *pg.Node, call *pg.FuncCall, merger merger) (handled bool, err error) {
	name, m, filter := pgtree.FuncName(call), &a.rollup.rowCount, call.AggFilter
	// zeroIf is when a sum that would be NULL is 0, which the query wrote as zero.
	zeroIf, zero := "", pgtree.Int(0)
	if len(call.Args) == 1 {
		arg := call.Args[0]
		// A CASE that repeats the FILTER only keeps its argument from the other rows.
		if c := arg.GetCaseExpr(); filter != nil && c.GetArg() == nil && len(c.GetArgs()) == 1 && c.Defresult == nil && pgtree.Equal(c.Args[0].GetCaseWhen().Expr, filter) {
			arg = c.Args[0].GetCaseWhen().Result
		}
		// sum(CASE WHEN c THEN x END) is sum(x) FILTER (WHERE c).
		if c := arg.GetCaseExpr(); c != nil && len(c.Args) == 1 && filter == nil {
			if orZero := name == "sum" && isZero(c.Defresult); orZero || c.Defresult == nil || c.Defresult.GetAConst().GetIsnull() {
				if arg, filter = c.Args[0].GetCaseWhen().Result, firstCondition(c); orZero {
					zeroIf, zero = "count(*) > count(*)#", c.Defresult
				}
			}
		} else if args := arg.GetCoalesceExpr().GetArgs(); name == "sum" && len(args) == 2 && isZero(args[1]) {
			arg, zeroIf, zero = args[0], "count(*)# > 0", args[1]
		}
		expr, err := a.in.translate(ctx, arg)
		if expr == nil {
			return false, err
		}
		if m, err = a.rollup.measureFor(ctx, name, expr, a.guarded || filter != nil); m == nil || !keepsType(m.typ, zero) {
			return false, err
		}
	} else if name != "count" {
		return false, nil
	}
	if filter != nil {
		// The condition becomes text, in which the query around this one would not see its own columns.
		outer := a.scope.dependent && pgtree.Contains[*pg.Node_ColumnRef](filter) && a.in.spelled(filter) == nil
		if outer || pgtree.Contains[*pg.Node_SubLink](filter) {
			return true, obstacleIn("%s has a subquery or an outer column in its condition.", n)
		}
		if err := a.perRow(ctx, filter); err != nil {
			return true, err
		}
	}
	if a.regrouped = a.regrouped || filter != nil || zeroIf != ""; zeroIf != "" {
		merger.sql = "coalesce(" + merger.sql + ", CASE WHEN " + zeroIf + " THEN 0 END)"
	}
	merger.spell(a.in.alias, m, "")
	a.edits = append(a.edits, func() {
		clause := ""
		if filter != nil {
			// The filter's own edits came first.
			text, _ := sql.ToDuck(filter)
			clause = " FILTER (WHERE " + text + ")"
		}
		if a.finished {
			merger.sql = ofOneRow.Replace(merger.sql)
		}
		n.Node = pgtree.RawExpr(merger.spell(a.in.alias, m, clause)).Node
	})
	return true, nil
}

func firstCondition(c *pg.CaseExpr) *pg.Node {
	when := c.Args[0].GetCaseWhen().Expr
	if c.Arg == nil {
		return when
	}
	return pgtree.Op("=", c.Arg, when)
}

func isZero(n *pg.Node) bool {
	number, known := numberLiteral(n)
	return known && number == 0
}

// keepsType reports whether values of a type have the same type of sum with a zero among them.
func keepsType(t types.Type, zero *pg.Node) bool {
	cast := zero.GetTypeCast()
	switch name := castName(cast.GetTypeName()); {
	case t.IsFloat():
		return name != "weft_numeric"
	case name == "numeric":
		return t.ID == types.Decimal && scaleOfCast(cast.TypeName) >= 0 && scaleOfCast(cast.TypeName) <= t.Scale
	case cast != nil:
		return integerWidths[name] > 0
	}
	digits := zero.GetAConst().GetFval().GetFval()
	_, fraction, _ := strings.Cut(digits, ".")
	return digits == "" || t.ID == types.Decimal && exactLiteral(zero) != nil && len(fraction) <= t.Scale
}
