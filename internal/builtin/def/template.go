package def

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// templates maps a text to its tree. The texts are the program's own, so they are few.
var templates sync.Map

// Parse returns a copy of the tree of an expression that is written in the program. No user's text may be in it.
func Parse(template string) *pg.Node {
	tree, known := templates.Load(template)
	if !known {
		parsed, err := pg.Parse("SELECT " + template)
		if err != nil {
			panic(fmt.Sprintf("def: cannot parse %q: %v", template, err))
		}
		tree, _ = templates.LoadOrStore(template, parsed.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Val)
	}
	return pgtree.Clone(tree.(*pg.Node))
}

// SQL fills in a template, which is written in PostgreSQL's grammar and has DuckDB's meaning:
//
//	$1, $2, …             args
//	zone                  the name of the session's time zone
//	agg.sum($1)           an aggregate that takes the call's DISTINCT, ORDER BY, FILTER and OVER
//	lambda(x, x + 1)      DuckDB's lambda x: x + 1, which may have several variables
//	raise('22023', text)  an error with that SQLSTATE
//
// An argument may be used more than once. If it is volatile or large, it is still computed only once.
func (c *Call) SQL(template string, result types.Type, args ...Expr) Expr {
	tree := Parse(template)
	uses, aggregates, lambdas := make([]int, len(args)), false, false
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if param := n.GetParamRef(); param != nil {
			uses[param.Number-1]++
		}
		aggregates, lambdas = aggregates || isAggregate(n.GetFuncCall()), lambdas || pgtree.FuncName(n.GetFuncCall()) == "lambda"
		return true
	})
	values := make([]*pg.Node, len(args))
	binds := false
	for i, arg := range args {
		// DuckDB takes no subquery in a lambda.
		binds = binds || !aggregates && (uses[i] > 1 && !repeatable(arg.Node) || lambdas && uses[i] > 0 && pgtree.Contains[*pg.Node_SubLink](arg.Node))
	}
	var variables, bound []*pg.Node
	for i, arg := range args {
		if values[i] = arg.Node; binds && uses[i] > 0 && arg.literal() == nil {
			values[i] = pgtree.Variable(fmt.Sprint("argument_", i))
			variables, bound = append(variables, values[i]), append(bound, arg.Node)
		}
	}
	c.fill(tree, values, nil)
	if len(bound) > 0 {
		tree = pgtree.Invoke(variables, bound, tree)
	}
	return Expr{Node: tree, Type: result}
}

func isAggregate(call *pg.FuncCall) bool {
	return len(call.GetFuncname()) == 2 && call.Funcname[0].GetString_().GetSval() == "agg"
}

// mostRepeatedNodes keeps nested templates from growing without bound.
const mostRepeatedNodes = 80

func repeatable(expr *pg.Node) bool {
	nodes := 0
	pgtree.Walk(expr, func(*pg.Node) bool {
		nodes++
		return nodes <= mostRepeatedNodes
	})
	return nodes <= mostRepeatedNodes && !IsVolatile(expr)
}

// IsVolatile reports whether a lowered expression may give another value each time that it is computed.
func IsVolatile(expr *pg.Node) bool {
	return pgtree.Any(expr, func(n *pg.Node) bool {
		name := pgtree.FuncName(n.GetFuncCall())
		return strings.Contains(name, "random") || strings.HasPrefix(name, "uuid") || name == "nextval" || strings.HasPrefix(name, "weft_clock")
	})
}

func (c *Call) fill(tree *pg.Node, values []*pg.Node, variables []string) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		name, call := pgtree.LastName(n.GetColumnRef().GetFields()), n.GetFuncCall()
		switch {
		case n.GetParamRef() != nil:
			n.Node = pgtree.Clone(values[n.GetParamRef().Number-1]).Node
		case slices.Contains(variables, name):
			n.Node = pgtree.Variable(name).Node
		case name == "zone":
			n.Node = c.ZoneArgument().Node
		case pgtree.FuncName(call) == "lambda":
			own, body, inner := call.Args[:len(call.Args)-1], call.Args[len(call.Args)-1], slices.Clone(variables)
			for _, variable := range own {
				inner = append(inner, pgtree.LastName(variable.GetColumnRef().Fields))
			}
			pgtree.Children(n, func(child *pg.Node) { c.fill(child, values, inner) })
			n.Node = pgtree.Lambda(own, body).Node
		case pgtree.FuncName(call) == "raise":
			code := pgtree.Text("[" + call.Args[0].GetAConst().GetSval().GetSval() + "] ")
			call.Funcname, call.Args = pgtree.Names("error"), []*pg.Node{pgtree.Op("||", code, call.Args[1])}
			return true
		case isAggregate(call):
			pgtree.Children(n, func(child *pg.Node) { c.fill(child, values, variables) })
			clauses := pgtree.Clone(&pg.Node{Node: &pg.Node_FuncCall{FuncCall: c.Clauses}}).GetFuncCall()
			call.Funcname, call.AggDistinct, call.Over = call.Funcname[1:], clauses.AggDistinct, clauses.Over
			call.AggWithinGroup = call.AggWithinGroup || clauses.AggWithinGroup
			if len(call.AggOrder) == 0 {
				call.AggOrder = clauses.AggOrder
			}
			if clauses.AggFilter != nil {
				call.AggFilter = pgtree.And(clauses.AggFilter, call.AggFilter)
			}
		default:
			return true
		}
		return false
	})
}
