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

// mayFail is false for a term of times alone, and for one that only compares and chooses.
func (d *Dataset) mayFail(t *term) (found bool) {
	pgtree.Walk(t.expr, func(n *pg.Node) bool {
		if found || d.onlyTimesIn(n) {
			return false
		}
		switch x := n.Node.(type) {
		case *pg.Node_ColumnRef, *pg.Node_BoolExpr, *pg.Node_NullTest, *pg.Node_BooleanTest, *pg.Node_CaseExpr, *pg.Node_CaseWhen, *pg.Node_CoalesceExpr, *pg.Node_List:
		case *pg.Node_AExpr:
			found = !harmless[pgtree.LastName(x.AExpr.Name)]
		case *pg.Node_FuncCall:
			found = !harmless[pgtree.FuncName(x.FuncCall)]
		case *pg.Node_TypeCast:
			field, counted := d.fieldOf(x.TypeCast.Arg), pgtree.FuncName(x.TypeCast.Arg.GetFuncCall())
			found = castFamilies[pgtree.LastName(x.TypeCast.TypeName.Names)] != textFamily && (field < 0 || !widens(d.fields[field].Type, x.TypeCast.TypeName)) &&
				(pgtree.LastName(x.TypeCast.TypeName.Names) != "int4" || counted != "length" && counted != "strlen" && counted != "strpos")
		default:
			found = true
		}
		return !found
	})
	return found
}

func (d *Dataset) onlyTimesIn(expr *pg.Node) bool {
	only := true
	pgtree.Walk(expr, func(n *pg.Node) bool {
		if field := d.fieldOf(n); n.GetColumnRef() != nil && (field < 0 || !d.fields[field].Type.IsCalendar()) {
			only = false
		}
		return only
	})
	return only
}

// mostCornerFields bounds the fields whose extremes are tried in every combination.
const mostCornerFields = 8

// neverOverflows tries a sum of multiples of fields at the corners of their bounds, where each of its parts is greatest and least.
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
	whole := new(summary.Stats)
	for i := range d.Manifest.Segments {
		segment := &d.Manifest.Segments[i]
		if len(segment.Layouts) == 0 {
			return nil, nil
		}
		root, err := d.root(ctx, segment)
		if err != nil {
			return nil, err
		}
		stats, err := d.statsOf(ctx, []node{root}, field)
		if err != nil {
			return nil, err
		}
		whole.Add(d.fields[field].Type, stats[0])
	}
	return whole, nil
}
