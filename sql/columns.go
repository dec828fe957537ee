package sql

import (
	"cmp"
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

// NameColumns gives PostgreSQL's names to the result columns that have none, in every query of a
// tree, so that neither a rewrite nor DuckDB names them otherwise.
func NameColumns(tree *pg.Node) {
	if query := tree.GetSelectStmt(); len(query.GetValuesLists()) > 0 && len(query.SortClause) == 0 {
		values := pgtree.Subquery(pgtree.Query(query), &pg.Alias{Aliasname: "values"})
		tree.Node = pgtree.Select([]*pg.Node{pgtree.Target(pgtree.Star(), "")}, values).Node
	}
	// Nothing outside a subquery in an expression sees its columns' names, and DuckDB would let one
	// hide an outer column of that name. Only its own ORDER BY or GROUP BY can need them.
	unseen := map[*pg.SelectStmt]bool{}
	pgtree.Walk(tree, func(n *pg.Node) bool {
		switch n := n.Node.(type) {
		case *pg.Node_SubLink:
			query := n.SubLink.Subselect.GetSelectStmt()
			unseen[query] = len(query.GetSortClause()) == 0 && len(query.GetGroupClause()) == 0
		case *pg.Node_SelectStmt:
			if !unseen[n.SelectStmt] {
				nameTargets(leftmost(n.SelectStmt).TargetList)
			}
		case *pg.Node_InsertStmt:
			nameTargets(n.InsertStmt.ReturningList)
		case *pg.Node_UpdateStmt:
			nameTargets(n.UpdateStmt.ReturningList)
		case *pg.Node_DeleteStmt:
			nameTargets(n.DeleteStmt.ReturningList)
		case *pg.Node_RangeSubselect:
			nameValues(n.RangeSubselect)
		}
		return true
	})
}

// leftmost is the arm of a set operation that names its columns.
func leftmost(query *pg.SelectStmt) *pg.SelectStmt {
	for query.GetLarg() != nil {
		query = query.Larg
	}
	return query
}

func nameTargets(targets []*pg.Node) {
	for _, entry := range targets {
		target := entry.GetResTarget()
		if target.Name == "" && target.Val.GetColumnRef() == nil && !hasStar(target.Val) {
			target.Name = ColumnName(target.Val)
		}
	}
}

func hasStar(n *pg.Node) bool {
	steps := n.GetAIndirection().GetIndirection()
	return len(steps) > 0 && steps[len(steps)-1].GetAStar() != nil
}

func nameValues(from *pg.RangeSubselect) {
	rows := from.Subquery.GetSelectStmt().GetValuesLists()
	if len(rows) == 0 || from.Alias == nil {
		return
	}
	for i := len(from.Alias.Colnames); i < len(rows[0].GetList().GetItems()); i++ {
		from.Alias.Colnames = append(from.Alias.Colnames, pg.MakeStrNode(fmt.Sprint("column", i+1)))
	}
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
