package planner

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// A rollup computes keys and measures before joins, FILTER and CASE have set any row aside. These
// tell whether that could raise an error which the query as written would not.

// harmless are the operators and functions that take any value of their types.
var harmless = map[string]bool{
	"<": true, "<=": true, ">": true, ">=": true, "=": true, "<>": true, "BETWEEN": true, "NOT BETWEEN": true,
	"~~": true, "!~~": true, "~~*": true, "!~~*": true, "||": true,
	"lower": true, "upper": true, "btrim": true, "left": true, "right": true, "substr": true, "substring": true, "length": true,
	"concat": true, "starts_with": true, "floor": true, "ceil": true, "round": true,
	"strlen": true, "ltrim": true, "rtrim": true, "strpos": true, "concat_ws": true, "weft_upper_text": true, "weft_lower_text": true,
}

// neverFails is true for a term that only compares and chooses among fields, calendar units and parts of
// times, and monotonic numbers. Such a number fails for no value unless it does for the least or the greatest.
func (d *Dataset) neverFails(ctx context.Context, t *term) (safe bool, err error) {
	safe = true
	pgtree.Walk(t.expr, func(n *pg.Node) bool {
		if safe = safe && pgtree.FuncName(n.GetFuncCall()) != "error"; !safe || d.isOfCalendar(n) {
			return false
		}
		if d.isHarmless(n) || !pgtree.Contains[*pg.Node_ColumnRef](n) {
			return true
		}
		// NaN would hide a float's greatest number.
		m := d.monotonic(n)
		if safe = m != nil && !d.fields[m.field].Type.IsFloat(); safe {
			safe, err = d.neverOverflows(ctx, &term{n, []int{m.field}})
		}
		return false
	})
	return safe, err
}

// isOfCalendar reports whether an expression moves or truncates a field that is a time, or takes a part that starts over.
func (d *Dataset) isOfCalendar(n *pg.Node) bool {
	m := d.monotonic(n)
	if m == nil {
		_, m = d.cycleWitness(usualBranch(n).GetFuncCall())
	}
	return m != nil && m.family.isCalendar() && d.fields[m.field].Type.IsCalendar()
}

// isHarmless reports whether a node fails only if one of its operands does.
func (d *Dataset) isHarmless(n *pg.Node) bool {
	switch x := n.Node.(type) {
	case *pg.Node_ColumnRef, *pg.Node_BoolExpr, *pg.Node_NullTest, *pg.Node_BooleanTest, *pg.Node_CaseWhen, *pg.Node_CoalesceExpr, *pg.Node_List:
		return true
	case *pg.Node_CaseExpr:
		return usualBranch(n) == n
	case *pg.Node_AExpr:
		return harmless[pgtree.LastName(x.AExpr.Name)]
	case *pg.Node_FuncCall:
		return harmless[pgtree.FuncName(x.FuncCall)]
	case *pg.Node_TypeCast:
		to, field, counted := castName(x.TypeCast.TypeName), d.fieldOf(x.TypeCast.Arg), pgtree.FuncName(x.TypeCast.Arg.GetFuncCall())
		return castFamilies[to] == textFamily || field >= 0 && widens(d.fields[field].Type, x.TypeCast.TypeName) ||
			to == "int4" && (counted == "length" || counted == "strlen" || counted == "strpos")
	}
	return false
}

// mostCornerFields bounds the fields whose extremes are tried in every combination.
const mostCornerFields = 8

// neverOverflows tries a monotonic term, or a sum of multiples of fields, at the corners of their bounds, where each of its parts is greatest and least.
func (d *Dataset) neverOverflows(ctx context.Context, t *term) (bool, error) {
	if len(t.fields) == 0 || len(t.fields) > mostCornerFields {
		return len(t.fields) == 0, nil
	}
	var columns []types.Column
	corners := [][]any{{}}
	for _, field := range t.fields {
		whole, err := d.wholeStats(ctx, field)
		if whole == nil {
			return false, err
		}
		f, ends := d.fields[field], []any{nil}
		if whole.Count() > 0 {
			ends = []any{ordinal.Decode(f.Type, whole.Min), ordinal.Decode(f.Type, whole.Max)}
		}
		var longer [][]any
		for _, corner := range corners {
			for _, value := range ends {
				longer = append(longer, append(slices.Clone(corner), value))
			}
		}
		columns, corners = append(columns, f), longer
	}
	text, err := sql.ToDuck(t.expr)
	if err != nil {
		return false, err
	}
	from, release := d.Conn.Lend(columns, corners)
	defer release()
	_, rows, err := d.evaluate(ctx, "SELECT "+text+" FROM "+from)
	return len(rows) == len(corners), err
}

// wholeStats is nil if some of the dataset has no summaries.
func (d *Dataset) wholeStats(ctx context.Context, field int) (*summary.Stats, error) {
	if len(d.segments) > 0 && d.layouts() == nil {
		return nil, nil
	}
	roots, err := d.roots(ctx, d.segments)
	if err != nil {
		return nil, err
	}
	stats, err := d.statsOf(ctx, roots, field)
	if err != nil {
		return nil, err
	}
	whole := new(summary.Stats)
	for _, s := range stats {
		whole.Add(d.fields[field].Type, s)
	}
	return whole, nil
}
