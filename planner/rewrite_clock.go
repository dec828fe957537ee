package planner

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

// clockReadings maps the ways to read the clock to the type that each casts now() to.
var clockReadings = map[string]string{
	"now": "timestamptz", "transaction_timestamp": "timestamptz", "get_current_timestamp": "timestamptz",
	"today": "date", "current_date": "date", "current_localtimestamp": "timestamp",
}

var clockKeywords = map[pg.SQLValueFunctionOp]string{
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP: "timestamptz",
	pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE:      "date",
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:    "timestamp",
}

// FreezeClock writes the time into a tree, so that planning and scanning agree on it.
func (e *Env) FreezeClock(ctx context.Context, tree *pg.Node) (err error) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		as := clockKeywords[n.GetSqlvalueFunction().GetOp()]
		if call := n.GetFuncCall(); call != nil && len(call.Args) == 0 && call.Over == nil {
			as = clockReadings[pgtree.FuncName(call)]
		}
		if as != "" && e.now == "" && err == nil {
			var rows [][]any
			if rows, err = e.Conn.All(ctx, "SELECT (now() AT TIME ZONE 'UTC')::VARCHAR || '+00'"); err == nil {
				e.now = rows[0][0].(string)
			}
		}
		if as != "" && err == nil {
			if n.Node = castTo(pgtree.Text(e.now), "timestamptz").Node; as != "timestamptz" {
				n.Node = castTo(&pg.Node{Node: n.Node}, as).Node
			}
		}
		// A function in FROM must stay a call.
		return as == "" && n.GetRangeFunction() == nil
	})
	return err
}

func castTo(value *pg.Node, name string) *pg.Node {
	return pgtree.CastTo(value, &pg.TypeName{Names: pgtree.Names(name), Typemod: -1})
}
