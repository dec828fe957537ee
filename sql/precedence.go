package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

// parenthesizeOperands keeps the tree's grouping. The deparser drops parentheses in places, as in
// (a OR b) IS NULL, and DuckDB ranks some operators otherwise than PostgreSQL.
func (p *printer) parenthesizeOperands(n *pg.Node) {
	switch n := n.Node.(type) {
	case *pg.Node_AExpr:
		p.enclose(n.AExpr.Lexpr)
		switch n.AExpr.Kind {
		case pg.A_Expr_Kind_AEXPR_IN, pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		case pg.A_Expr_Kind_AEXPR_SIMILAR:
			p.enclose(n.AExpr.Rexpr.GetFuncCall().GetArgs()...)
		default:
			p.enclose(n.AExpr.Rexpr)
			p.enclose(n.AExpr.Rexpr.GetList().GetItems()...)
		}
	case *pg.Node_BoolExpr:
		for _, term := range n.BoolExpr.Args {
			if term.GetBoolExpr() != nil {
				p.enclose(term)
			}
		}
	case *pg.Node_NullTest:
		p.enclose(n.NullTest.Arg)
	case *pg.Node_BooleanTest:
		p.enclose(n.BooleanTest.Arg)
	case *pg.Node_CollateClause:
		p.enclose(n.CollateClause.Arg)
	case *pg.Node_SubLink:
		p.enclose(n.SubLink.Testexpr)
	case *pg.Node_TypeCast:
		p.enclose(n.TypeCast.Arg)
	case *pg.Node_AIndirection:
		if arg := n.AIndirection.Arg; arg.GetColumnRef() == nil {
			arg.Node = p.parenthesized(arg).Node
		}
	case *pg.Node_FuncCall:
		if n.FuncCall.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX {
			p.enclose(n.FuncCall.Args...)
		}
	}
}

func (p *printer) enclose(operands ...*pg.Node) {
	for _, operand := range operands {
		if hasOperator(operand) {
			operand.Node = p.parenthesized(operand).Node
		}
	}
}

// parenthesized is a call of a function with no name, since the tree has no node for parentheses.
func (p *printer) parenthesized(n *pg.Node) *pg.Node {
	return pgtree.Call(p.mark(splice{}), &pg.Node{Node: n.Node})
}

func hasOperator(n *pg.Node) bool {
	switch n := n.GetNode().(type) {
	case *pg.Node_AExpr:
		return n.AExpr.Kind != pg.A_Expr_Kind_AEXPR_NULLIF
	case *pg.Node_BoolExpr, *pg.Node_NullTest, *pg.Node_BooleanTest, *pg.Node_CollateClause:
		return true
	case *pg.Node_SubLink:
		return n.SubLink.Testexpr != nil
	case *pg.Node_FuncCall:
		name := pgtree.FuncName(n.FuncCall)
		return n.FuncCall.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX && (name == "timezone" || name == "overlaps")
	case *pg.Node_AConst:
		return n.AConst.GetIval().GetIval() < 0 || strings.HasPrefix(n.AConst.GetFval().GetFval(), "-")
	}
	return false
}
