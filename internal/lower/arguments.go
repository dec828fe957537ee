package lower

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtree"
)

func (l *lowerer) isAggregate(name string, candidates []*def.Function) bool {
	if len(candidates) > 0 {
		return slices.ContainsFunc(candidates, func(f *def.Function) bool { return f.Aggregate })
	}
	return (l.shown || l.scope.groups != nil) && must(l.IsAggregate(name))
}

// showsArguments reports whether a function puts its arguments in its result as they are spelled.
func showsArguments(name string) bool {
	return strings.HasPrefix(name, "json") || slices.Contains([]string{"to_json", "to_jsonb", "array_agg", "concat", "concat_ws", "format"}, name)
}

// argumentsOf lowers a call's arguments, and its clauses in place.
func (l *lowerer) argumentsOf(call *pg.FuncCall, aggregate bool) (args arguments) {
	inAggregate, shown := l.inAggregate, l.shown
	if aggregate && call.Over == nil {
		l.inAggregate = true
	}
	l.shown = shown && !aggregate || showsArguments(pgtree.FuncName(call)) && !call.AggDistinct
	call.AggFilter = l.condition(call.AggFilter, "FILTER")
	for _, arg := range call.Args {
		name := ""
		if named := arg.GetNamedArgExpr(); named != nil {
			name, arg = named.Name, named.Arg
		}
		args.values, args.names = append(args.values, l.filtered(arg, call.AggFilter)), append(args.names, name)
	}
	if call.AggWithinGroup {
		for _, n := range call.AggOrder {
			by := n.GetSortBy()
			args.values, args.names = append(args.values, l.filtered(by.Node, call.AggFilter)), append(args.names, "")
			by.Node = args.values[len(args.values)-1].Node
			l.direction(by)
		}
	} else {
		l.sortBy(call.AggOrder, call.AggFilter)
	}
	if l.inAggregate, l.shown = inAggregate, false; call.Over != nil {
		l.window(call.Over)
	}
	if l.shown = shown; aggregate {
		l.aggregates++
	}
	args.spread = call.FuncVariadic
	return args
}

// filtered lowers an input of an aggregate, which DuckDB would compute even for the rows that FILTER leaves out.
func (l *lowerer) filtered(n, filter *pg.Node) expr {
	e := l.expr(n)
	if filter == nil || !isRisky(e.Node) || def.IsVolatile(filter) {
		return e
	}
	return l.template("CASE WHEN $1 THEN $2 END", e.Type, expr{Node: filter}, e)
}

var riskyFunctions = []string{"divide", "error", "ln", "log", "log10", "sqrt", "pow", "power", "asin", "acos", "strptime"}

// isRisky reports whether a lowered expression has what a filter is written to guard: a divisor, a domain or a parsed text.
// Plain arithmetic stays as it is, which is how the planner knows a summary's measure.
func isRisky(tree *pg.Node) bool {
	return pgtree.Any(tree, func(n *pg.Node) bool {
		op, name := n.GetAExpr(), pgtree.FuncName(n.GetFuncCall())
		return slices.Contains([]string{"/", "//", "%"}, pgtree.LastName(op.GetName())) && !isConstant(op.Rexpr) ||
			slices.Contains(riskyFunctions, name) || strings.HasPrefix(name, "weft_")
	}) && !isConstant(tree)
}
