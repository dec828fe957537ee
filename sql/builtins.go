package sql

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// unqualified drops a leading pg_catalog.
func unqualified(name []*pg.Node) []*pg.Node {
	if len(name) == 2 && name[0].GetString_().GetSval() == "pg_catalog" {
		return name[1:]
	}
	return name
}

// unqualifyBuiltins drops pg_catalog from functions and operators, since DuckDB keeps its own
// elsewhere. The deparser needs it to print forms such as EXTRACT(... FROM ...).
func unqualifyBuiltins(n *pg.Node) error {
	if call := n.GetFuncCall(); call != nil && call.Funcformat != pg.CoercionForm_COERCE_SQL_SYNTAX {
		call.Funcname = unqualified(call.Funcname)
		if len(call.Funcname) == 1 && pgtree.FuncName(call) == "btrim" {
			call.Funcname = pgtree.Names("trim")
		}
	}
	if expr := n.GetAExpr(); expr != nil {
		expr.Name = unqualified(expr.Name)
	}
	return nil
}

var likeFunctions = map[string]string{
	"~~": "like_escape", "!~~": "not_like_escape", "~~*": "ilike_escape", "!~~*": "not_ilike_escape",
}

// callLikeEscape mends LIKE ... ESCAPE, which the parser turns into a call that DuckDB lacks.
func callLikeEscape(n *pg.Node) error {
	expr := n.GetAExpr()
	escape := expr.GetRexpr().GetFuncCall()
	if escape == nil || pgtree.FuncName(escape) != "like_escape" || len(escape.Args) != 2 || expr.Lexpr == nil {
		return nil
	}
	if function, ok := likeFunctions[pgtree.LastName(expr.Name)]; ok {
		n.Node = pgtree.Call(function, expr.Lexpr, escape.Args[0], escape.Args[1]).Node
	}
	return nil
}

// dropInheritance drops ONLY, which means nothing where tables have no children.
func dropInheritance(n *pg.Node) error {
	if table := n.GetRangeVar(); table != nil {
		table.Inh = true
	}
	return nil
}

// refuseExpressionsInFrom stops forms such as FROM NULLIF(1, 2), some of which the deparser would leave out.
func refuseExpressionsInFrom(n *pg.Node) error {
	for _, entry := range n.GetRangeFunction().GetFunctions() {
		if items := entry.GetList().GetItems(); len(items) > 0 && items[0].GetFuncCall() == nil {
			return errs.New(errs.FeatureNotSupported, "only a table function can be called in FROM").
				WithHint("Put the expression in a select list.")
		}
	}
	return nil
}
