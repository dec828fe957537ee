package sql

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

// leftmost is the arm of a set operation that names its columns.
func leftmost(query *pg.SelectStmt) *pg.SelectStmt {
	for query.GetLarg() != nil {
		query = query.Larg
	}
	return query
}

// ColumnName is the name that PostgreSQL gives an expression in a select list.
func ColumnName(expr *pg.Node) string {
	name, _ := figureName(expr)
	return name
}

// figureName follows FigureColname in PostgreSQL's parse_target.c. A name that is not firm yields
// to that of a cast around it.
func figureName(expr *pg.Node) (name string, firm bool) {
	switch n := expr.GetNode().(type) {
	case *pg.Node_ColumnRef:
		if name := pgtree.LastName(n.ColumnRef.Fields); name != "" {
			return name, true
		}
	case *pg.Node_AIndirection:
		for steps := n.AIndirection.Indirection; len(steps) > 0; steps = steps[:len(steps)-1] {
			if name := pgtree.LastName(steps); name != "" {
				return name, true
			}
		}
		return figureName(n.AIndirection.Arg)
	case *pg.Node_FuncCall:
		return pgtree.LastName(n.FuncCall.Funcname), true
	case *pg.Node_TypeCast:
		if name, firm := figureName(n.TypeCast.Arg); firm {
			return name, true
		}
		return pgtree.LastName(n.TypeCast.TypeName.Names), false
	case *pg.Node_CollateClause:
		return figureName(n.CollateClause.Arg)
	case *pg.Node_CaseExpr:
		if name, firm := figureName(n.CaseExpr.Defresult); firm {
			return name, true
		}
		return "case", false
	case *pg.Node_SubLink:
		return figureSubquery(n.SubLink)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *pg.Node_MinMaxExpr:
		return strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_")), true
	case *pg.Node_SqlvalueFunction:
		return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.SqlvalueFunction.Op.String(), "SVFOP_"), "_N")), true
	case *pg.Node_AArrayExpr:
		return "array", true
	case *pg.Node_RowExpr:
		return "row", true
	case *pg.Node_CoalesceExpr:
		return "coalesce", true
	case *pg.Node_GroupingFunc:
		return "grouping", true
	}
	return "?column?", false
}

func figureSubquery(link *pg.SubLink) (name string, firm bool) {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "exists", true
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "array", true
	case pg.SubLinkType_EXPR_SUBLINK:
		if targets := leftmost(link.Subselect.GetSelectStmt()).GetTargetList(); len(targets) > 0 {
			target := targets[0].GetResTarget()
			return cmp.Or(target.Name, ColumnName(target.Val)), true
		}
	}
	return "?column?", false
}
