package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
)

// isMembership is true of = ANY and <> ALL, which are IN and NOT IN.
func isMembership(op string, all bool) bool { return op == "=" && !all || op == "<>" && all }

// quantified is left op ANY or ALL of a list. It is IN or NOT IN where it can be, which the planner and DuckDB both do best.
func (l *lowerer) quantified(op string, all bool, left expr, list []expr) expr {
	if len(list) > 0 && left.Type.As != "record" && isMembership(op, all) {
		nodes := nodesOf(l.comparables(op, append([]expr{left}, list...)))
		return expr{Node: pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_IN, pgtree.Names(op), nodes[0], pg.MakeListNode(nodes[1:]), -1), Type: boolean}
	}
	tests := make([]*pg.Node, len(list))
	for i, e := range list {
		tests[i] = l.operator(op, l.cloned(left), e).Node
	}
	if all {
		return expr{Node: pgtree.And(tests...), Type: boolean}
	}
	return expr{Node: pgtree.Or(tests...), Type: boolean}
}

func (l *lowerer) inList(x *pg.A_Expr) expr {
	op, left, list := pgtree.LastName(x.Name), l.expr(x.Lexpr), l.exprs(x.Rexpr.GetList().Items)
	// PostgreSQL makes an array of several constants, so they take the type of a real, where one alone would widen it.
	if name, _ := commonName(typesOf(append([]expr{left}, list...))); name == "float4" && len(list) > 1 {
		for i, e := range list {
			list[i] = l.cast(e, def.Type(name), false)
		}
	}
	return l.quantified(op, op == "<>", left, list)
}

func (l *lowerer) compareWithArray(x *pg.A_Expr) expr {
	op, all := pgtree.LastName(x.Name), x.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL
	if link := x.Rexpr.GetSubLink(); link.GetSubLinkType() == pg.SubLinkType_ARRAY_SUBLINK {
		if link.SubLinkType, link.Testexpr, link.OperName = pg.SubLinkType_ANY_SUBLINK, x.Lexpr, x.Name; all {
			link.SubLinkType = pg.SubLinkType_ALL_SUBLINK
		}
		return l.subLink(x.Rexpr, link)
	}
	left, array := l.expr(x.Lexpr), l.expr(x.Rexpr)
	if isUnknown(array.Type) {
		element := plainType(l.known(left).Type)
		if pgtypes.Name(element) == "varchar" || !isComparison(op) {
			element = text
		}
		array = l.cast(array, pgtypes.ArrayOf(element), false)
	}
	if !array.Type.IsList() {
		l.failAt(x.Location, errs.New(errs.WrongObjectType, "op ANY/ALL (array) requires array on right side"))
	}
	array = l.elements(array)
	element, _ := pgtypes.Element(array.Type)
	if written := array.Node.GetTypeCast().GetArg().GetAArrayExpr(); written != nil && len(written.Elements) == 0 {
		return l.quantified(op, all, left, nil)
	}
	const mostSpelledOut = 100
	if items := array.Node.GetAArrayExpr().GetElements(); len(items) > 0 && (len(items) <= mostSpelledOut || isMembership(op, all)) {
		list := make([]expr, len(items))
		for i, item := range items {
			list[i] = expr{Node: item, Type: element}
		}
		return l.quantified(op, all, left, list)
	}

	variable := expr{Node: pgtree.Variable("lowered_element"), Type: element}
	// A long literal is left as text to be read when the statement runs, and is joined with.
	if from := array.From; from != nil && from.Function.Name == "cast" && isMembership(op, all) {
		if _, literal := from.Args[0].Text(); literal {
			found := l.expand("$1 IN (SELECT unnest($2))", left, array)
			if all {
				found.Node = pgtree.Not(found.Node)
			}
			return found
		}
	}
	subject := left
	if !isConstant(left.Node) {
		subject.Node, subject.From = pgtree.Variable("lowered_subject"), nil
	}
	test := l.operator(op, subject, variable)
	outcomes := pgtree.Call("list_transform", pgtree.Variable("lowered_elements"), pgtree.Lambda([]*pg.Node{variable.Node}, test.Node))
	variables, values := []*pg.Node{pgtree.Variable("lowered_elements")}, []*pg.Node{array.Node}
	if subject.Node != left.Node {
		variables, values = append(variables, subject.Node), append(values, left.Node)
	}
	outcomes = pgtree.Invoke(variables, values, outcomes)
	return l.template("CASE WHEN list_contains($1, $2) THEN $2 WHEN list_count($1) = len($1) THEN NOT $2 END", boolean, expr{Node: outcomes}, expr{Node: pgtree.Bool(!all)})
}

func (l *lowerer) compareWithQuery(n *pg.Node, link *pg.SubLink, r *result) expr {
	op := "="
	if len(link.OperName) > 0 {
		op = pgtree.LastName(link.OperName)
		link.OperName = pgtree.Names(op)
	}
	row := link.Testexpr.GetRowExpr()
	var left []expr
	if row != nil {
		left = valuesOf(l.rowFields(row))
	} else {
		left = []expr{l.expr(link.Testexpr)}
	}
	// DuckDB has only comparisons here, and of rows only an uncorrelated IN. For the rest, true is looked for among the outcomes.
	isIn := op == "=" && link.SubLinkType == pg.SubLinkType_ANY_SUBLINK
	if !isComparison(op) || len(left) != len(r.outputs) || len(left) > 1 && (!isIn || l.scope.isCorrelated(link.Subselect)) {
		l.compareWithin(link, r, op, left)
		link.Testexpr, link.OperName = pgtree.Bool(true), pgtree.Names("=")
		return expr{Node: n, Type: boolean}
	}
	l.convertOutputs(r, func(i int, e expr) expr {
		both := l.comparables(op, []expr{left[i], e})
		left[i] = both[0]
		return both[1]
	})
	if link.Testexpr = left[0].Node; len(left) > 1 {
		row.Args, link.Testexpr = slices.Clone(nodesOf(left)), &pg.Node{Node: &pg.Node_RowExpr{RowExpr: row}}
	}
	return expr{Node: n, Type: boolean}
}

// compareWithin has a subquery give, for each of its rows, the outcome of left op row.
func (l *lowerer) compareWithin(link *pg.SubLink, r *result, op string, left []expr) {
	if len(left) != len(r.outputs) {
		l.failAt(link.Location, errs.New(errs.Syntax, "subquery has %d columns, and %d are compared with it", len(r.outputs), len(left)))
	}
	alias := l.scope.newAlias("compared")
	right := valuesOf(r.columnsUnder(alias))
	var outcome expr
	if len(left) == 1 {
		outcome = l.operator(op, left[0], right[0])
	} else {
		outcome = l.compareRows(op, left, right)
	}
	from := pgtree.Subquery(link.Subselect, &pg.Alias{Aliasname: alias, Colnames: pgtree.Names(r.duckNames()...)})
	link.Subselect = pgtree.Query(selectOf([]*pg.Node{outcome.Node}, from))
}
