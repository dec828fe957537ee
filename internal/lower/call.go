package lower

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func (l *lowerer) overloads(name string) []*def.Function {
	if own := l.Functions(name); len(own) > 0 {
		return slices.Concat(own, builtin.Named(name))
	}
	return builtin.Named(name)
}

func (l *lowerer) operation(x *pg.A_Expr) expr {
	switch x.Kind {
	case pg.A_Expr_Kind_AEXPR_IN:
		return l.inList(x)
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return l.compareWithArray(x)
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return l.distinctFrom(x, l.expr(x.Lexpr), l.expr(x.Rexpr))
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return l.once(l.exprs([]*pg.Node{x.Lexpr, x.Rexpr}), func(both []expr) expr { return l.nullIf(both[0], both[1]) })
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN, pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return l.between(x)
	}
	if x.Lexpr == nil {
		return l.operator(pgtree.LastName(x.Name), l.expr(x.Rexpr))
	}
	if link := x.Rexpr.GetSubLink(); x.Lexpr.GetRowExpr() != nil && link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		l.compareWithin(link, l.subquery(link.Subselect), pgtree.LastName(x.Name), valuesOf(l.rowFields(x.Lexpr.GetRowExpr())))
		return expr{Node: x.Rexpr, Type: boolean}
	}
	return l.operator(pgtree.LastName(x.Name), l.expr(x.Lexpr), l.expr(x.Rexpr))
}

func (l *lowerer) operator(op string, args ...expr) expr {
	if isComparison(op) && len(args) == 2 {
		return l.compare(op, args[0], args[1])
	}
	candidates := l.overloads(op)
	if c := l.resolve(candidates, arguments{values: args, operator: true}); c != nil {
		return l.apply(c)
	}
	if len(candidates) > 0 && !slices.ContainsFunc(args, func(e expr) bool { return isDuckDBsOwn(e.Type) }) {
		fail(noOperator(op, typesOf(args)))
	}
	nodes := append([]*pg.Node{nil}, nodesOf(args)...)
	return l.asDuckDB(pgtree.Op(op, nodes[len(nodes)-2], nodes[len(nodes)-1]), args)
}

// isDuckDBsOwn is true of the structs, maps and ragged lists that go to a client as json.
func isDuckDBsOwn(t types.Type) bool { return t.IsNested() && pgtypes.Name(t) == "json" }

func (l *lowerer) call(call *pg.FuncCall) expr {
	e, set := l.function(call, nil)
	if !set {
		return e
	}
	if !l.setsAllowed || l.inAggregate {
		l.failAt(call.Location, unsupported("a set-returning function here").WithHint("Call it in FROM or in the select list."))
	}
	l.boundSeries(e)
	l.scope.sets = append(l.scope.sets, e.Node)
	element, _ := pgtypes.Element(e.Type)
	if element.As == "record" && len(element.Fields) == 1 {
		return l.field(expr{Node: pgtree.Call("unnest", e.Node), Type: element}, element.Fields[0].Name)
	}
	return expr{Node: pgtree.Call("unnest", e.Node), Type: element}
}

// function lowers a call. If that gives a set, the expression is a list of its rows. Record is a column definition list.
func (l *lowerer) function(call *pg.FuncCall, record []types.Column) (e expr, set bool) {
	name := pgtree.FuncName(call)
	var candidates []*def.Function
	if schema := pgtree.Strings(call.Funcname)[0]; len(call.Funcname) == 1 || schema == "pg_catalog" || schema == "information_schema" {
		candidates = l.overloads(name)
	}
	if name == "cast" || name == "comparable" {
		candidates = nil
	}
	args := l.argumentsOf(call, l.isAggregate(name, candidates))
	if name == "unnest" && len(args.values) == 1 {
		return l.elements(args.values[0]), true
	}
	if at, frozen := l.Clock[name]; frozen && len(args.values) == 0 {
		return def.Literal(at.UTC().Format("2006-01-02 15:04:05.999999+00"), def.Type("timestamptz")), false
	}
	c := l.resolve(candidates, args)
	if c == nil && call.AggWithinGroup && slices.Contains([]string{"rank", "dense_rank", "percent_rank", "cume_dist"}, name) {
		l.failAt(call.Location, unsupported(name+" WITHIN GROUP").WithHint("Count the rows that come before the value, with FILTER."))
	} else if c == nil {
		return l.otherFunction(call, name, args), false
	}
	if hasClauses := call.Over != nil || call.AggFilter != nil || call.AggDistinct || len(call.AggOrder) > 0; hasClauses && !c.Function.Aggregate {
		l.failAt(call.Location, errs.New(errs.WrongObjectType, "%s is not an aggregate or a window function", name))
	}
	if c.Result.As == "record" && len(c.Result.Fields) == 0 {
		c.Result.Fields = record
	}
	if c.Function.Aggregate {
		c.Clauses = &pg.FuncCall{AggDistinct: call.AggDistinct, AggOrder: call.AggOrder, AggFilter: call.AggFilter, AggWithinGroup: call.AggWithinGroup, Over: call.Over}
		for i := range c.Args {
			if ordered := i - (len(c.Args) - len(call.AggOrder)); call.AggWithinGroup && ordered >= 0 {
				call.AggOrder[ordered].GetSortBy().Node = c.Args[i].Node
			} else if call.AggDistinct && name == "count" {
				c.Args[i] = l.comparable(c.Args[i])
			} else if call.AggDistinct {
				c.Args[i] = l.canonical(c.Args[i])
			}
		}
	}
	return l.apply(c), c.Function.GivesSet
}

// otherFunction takes a call that fits no definition: count(*), a cast written as a call, or a function of DuckDB's.
func (l *lowerer) otherFunction(call *pg.FuncCall, name string, args arguments) expr {
	n := &pg.Node{Node: &pg.Node_FuncCall{FuncCall: call}}
	if name == "count" && call.AggStar {
		call.Funcname = pgtree.Names(name)
		return expr{Node: n, Type: int8}
	}
	if t, isType := pgtypes.Named(name); isType && len(args.values) == 1 && name != "json" {
		return l.cast(args.values[0], t, false)
	}
	for i, arg := range call.Args {
		if named := arg.GetNamedArgExpr(); named != nil {
			named.Arg = args.values[i].Node
		} else {
			call.Args[i] = args.values[i].Node
		}
	}
	var e expr
	err := l.attempt(func() { e = l.asDuckDB(n, args.values) })
	if errs.Has(err, errs.UndefinedFunction) {
		shown := make([]string, len(args.values))
		for i, arg := range args.values {
			shown[i] = pgtypes.Shown(arg.Type)
		}
		l.failAt(call.Location, errs.New(errs.UndefinedFunction, "function %s(%s) does not exist", strings.Join(pgtree.Strings(call.Funcname), "."), strings.Join(shown, ", ")).
			WithHint("%s", errs.From(err).Hint))
	} else if err != nil {
		fail(err)
	}
	return e
}
