package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/sql"
)

var (
	boolean = def.Type("bool")
	int4    = def.Type("int4")
	int8    = def.Type("int8")
	numeric = def.Type("numeric")
	text    = def.Type("text")
	unknown = def.Type("unknown")
)

// expr lowers an expression. It may reuse and change the nodes that it is given.
func (l *lowerer) expr(n *pg.Node) expr {
	// The caller may assign the result to n, so n itself must be no part of it.
	return l.asGrouped(l.byKind(&pg.Node{Node: n.Node}))
}

func (l *lowerer) exprs(nodes []*pg.Node) []expr {
	list := make([]expr, len(nodes))
	for i, n := range nodes {
		list[i] = l.expr(n)
	}
	return list
}

func (l *lowerer) byKind(n *pg.Node) expr {
	switch x := n.Node.(type) {
	case *pg.Node_AConst:
		return l.literal(n)
	case *pg.Node_ParamRef:
		return l.parameter(n)
	case *pg.Node_ColumnRef:
		return l.reference(x.ColumnRef)
	case *pg.Node_TypeCast:
		return l.typeCast(x.TypeCast)
	case *pg.Node_AExpr:
		return l.operation(x.AExpr)
	case *pg.Node_FuncCall:
		return l.call(x.FuncCall)
	case *pg.Node_SqlvalueFunction:
		var precision []*pg.Node
		if x.SqlvalueFunction.Typmod >= 0 {
			precision = append(precision, pgtree.Int(int64(x.SqlvalueFunction.Typmod)))
		}
		if name := sql.ColumnName(n); len(l.overloads(name)) > 0 {
			return l.call(pgtree.Call(name, precision...).GetFuncCall())
		}
		return l.asDuckDB(n, nil)
	case *pg.Node_BoolExpr:
		for i, arg := range x.BoolExpr.Args {
			x.BoolExpr.Args[i] = l.condition(arg, connectives[x.BoolExpr.Boolop])
		}
		return expr{Node: n, Type: boolean}
	case *pg.Node_BooleanTest:
		x.BooleanTest.Arg = l.condition(x.BooleanTest.Arg, "IS")
		return expr{Node: n, Type: boolean}
	case *pg.Node_NullTest:
		return l.nullTest(x.NullTest)
	case *pg.Node_CaseExpr:
		if x.CaseExpr.Arg == nil {
			return l.choice(n, nil)
		}
		return l.once([]expr{l.known(l.expr(x.CaseExpr.Arg))}, func(subject []expr) expr { return l.choice(n, subject) })
	case *pg.Node_CoalesceExpr:
		return l.anyOf(n, "COALESCE", x.CoalesceExpr.Args)
	case *pg.Node_MinMaxExpr:
		e := l.anyOf(n, "GREATEST or LEAST", x.MinMaxExpr.Args)
		if pgtypes.Name(e.Type) == "jsonb" {
			fail(unsupported("GREATEST or LEAST of jsonb").WithHint("Cast the values to numeric or text."))
		}
		return e
	case *pg.Node_SubLink:
		return l.subLink(n, x.SubLink)
	case *pg.Node_AArrayExpr:
		return l.array(x.AArrayExpr, nil)
	case *pg.Node_RowExpr:
		return l.constructor(x.RowExpr)
	case *pg.Node_AIndirection:
		return l.indirection(x.AIndirection.Arg, x.AIndirection.Indirection)
	case *pg.Node_CollateClause:
		return l.collate(n, x.CollateClause)
	case *pg.Node_GroupingFunc:
		return l.groupingBits(n)
	case *pg.Node_CurrentOfExpr:
		fail(unsupported("WHERE CURRENT OF").WithHint("Name the row by its key."))
	case *pg.Node_SetToDefault:
		return expr{Node: n, Type: unknown}
	}
	fail(unsupported("this kind of expression").WithHint("XML and the SQL/JSON constructors of later PostgreSQL versions are not there."))
	return expr{}
}

var connectives = map[pg.BoolExprType]string{pg.BoolExprType_AND_EXPR: "AND", pg.BoolExprType_OR_EXPR: "OR", pg.BoolExprType_NOT_EXPR: "NOT"}

// condition lowers what must be boolean, if it is there.
func (l *lowerer) condition(n *pg.Node, clause string) *pg.Node {
	if n == nil {
		return nil
	}
	shown := l.shown
	l.shown = false
	e := l.expr(n)
	if l.shown = shown; isUnknown(e.Type) {
		e = l.cast(e, boolean, false)
	}
	if e.Type.ID != boolean.ID {
		fail(errs.New(errs.DatatypeMismatch, "argument of %s must be type boolean, not type %s", clause, pgtypes.Shown(e.Type)))
	}
	return e.Node
}

// nullTest holds a row to be NULL if all its fields are, and not NULL if none is.
func (l *lowerer) nullTest(test *pg.NullTest) expr {
	parts := []expr{l.expr(test.Arg)}
	if parts[0].Type.As == "record" {
		parts = valuesOf(l.fieldsOf(parts[0]))
	}
	tests := make([]*pg.Node, len(parts))
	for i, part := range parts {
		tests[i] = &pg.Node{Node: &pg.Node_NullTest{NullTest: &pg.NullTest{Arg: part.Node, Nulltesttype: test.Nulltesttype, Location: -1}}}
	}
	return expr{Node: pgtree.And(tests...), Type: boolean}
}

// branches lowers to one type the values of which one becomes the result.
func (l *lowerer) branches(what string, nodes []*pg.Node) ([]expr, expr) {
	before := l.aggregates
	values := l.exprs(nodes)
	// A key of GROUP BY is not shown as it is grouped, and must be spelled the same in both places.
	values, t := l.unify(what, values, l.shown && (l.scope.groups == nil || l.inAggregate || l.aggregates > before))
	return values, expr{Type: t}
}

func (l *lowerer) anyOf(n *pg.Node, what string, args []*pg.Node) expr {
	values, e := l.branches(what, args)
	copy(args, nodesOf(values))
	e.Node = n
	return e
}

// choice lowers CASE. Subject has the value that its WHENs are compared with, if there is one.
func (l *lowerer) choice(n *pg.Node, subject []expr) expr {
	var results, tested []*pg.Node
	c := n.GetCaseExpr()
	for _, arm := range c.Args {
		when := arm.GetCaseWhen()
		if results, tested = append(results, when.Result), append(tested, when.Expr); c.Arg == nil {
			when.Expr = l.condition(when.Expr, "CASE/WHEN")
		}
	}
	if c.Arg != nil {
		values := l.comparables("=", append(subject, l.exprs(tested)...))
		c.Arg = values[0].Node
		l.countCopies(c.Arg, len(c.Args))
		for i, arm := range c.Args {
			arm.GetCaseWhen().Expr = values[i+1].Node
		}
	}
	// PostgreSQL looks at ELSE first for the type.
	if c.Defresult != nil {
		results = slices.Insert(results, 0, c.Defresult)
	}
	values, e := l.branches("CASE", results)
	if c.Defresult != nil {
		c.Defresult, values = values[0].Node, values[1:]
	}
	for i, arm := range c.Args {
		arm.GetCaseWhen().Result = values[i].Node
	}
	e.Node = n
	return e
}

// collate drops the names of byte order, which is how DuckDB compares anyway.
func (l *lowerer) collate(n *pg.Node, c *pg.CollateClause) expr {
	e := l.expr(c.Arg)
	if name := pgtree.LastName(c.Collname); slices.Contains([]string{"C", "POSIX", "default", "ucs_basic"}, name) {
		return e
	}
	e = l.known(e)
	c.Arg, c.Collname = e.Node, c.Collname[len(c.Collname)-1:]
	return expr{Node: n, Type: e.Type}
}

func (l *lowerer) subLink(n *pg.Node, link *pg.SubLink) expr {
	r := l.subquery(link.Subselect)
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return expr{Node: n, Type: boolean}
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return l.compareWithQuery(n, link, r)
	}
	if len(r.outputs) != 1 {
		l.failAt(link.Location, errs.New(errs.Syntax, "subquery must return only one column"))
	}
	if link.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		return expr{Node: n, Type: pgtypes.ArrayOf(r.outputs[0].Type)}
	}
	return expr{Node: n, Type: r.outputs[0].Type}
}
