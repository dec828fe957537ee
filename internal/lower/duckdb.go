package lower

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// asDuckDB leaves an expression to DuckDB, and asks for its type. The nodes of args are in it.
func (l *lowerer) asDuckDB(n *pg.Node, args []expr) expr {
	asked := n
	if call := n.GetFuncCall(); call != nil {
		// Of the clauses, only WITHIN GROUP can change the type.
		bare := &pg.FuncCall{Funcname: call.Funcname, Args: call.Args, AggStar: call.AggStar, Funcformat: call.Funcformat}
		if call.AggWithinGroup {
			bare.AggWithinGroup, bare.AggOrder = true, call.AggOrder
		}
		if call.Over != nil {
			bare.Over = &pg.WindowDef{}
		}
		asked = &pg.Node{Node: &pg.Node_FuncCall{FuncCall: bare}}
	}
	t := l.describe(pgtree.Select([]*pg.Node{pgtree.Target(asked, "")}), args, true)[0].Type
	if t.ID == types.Null {
		return def.Held(expr{Node: n}, text)
	}
	return expr{Node: n, Type: t}
}

// describe asks DuckDB for a query's columns, with a column of NULLs standing in for each of args that is not constant.
func (l *lowerer) describe(query *pg.Node, args []expr, lasting bool) []types.Column {
	const alias = "stand_ins"
	var targets []*pg.Node
	untyped := map[*pg.Node]*pg.Node{}
	for _, arg := range args {
		if isConstant(arg.Node) {
			continue
		}
		own := &pg.Node{Node: arg.Node.Node}
		defer func() { arg.Node.Node = own.Node }()
		switch {
		case own.GetParamRef() != nil:
			untyped[arg.Node], arg.Node.Node = own, pgtree.Null().Node
		case own.GetTypeCast().GetArg().GetParamRef() != nil:
			arg.Node.Node = sampleOf(arg.Type).Node
		default:
			name := fmt.Sprint("value", len(targets))
			targets = append(targets, pgtree.Target(pgtree.Cast(pgtree.Null(), arg.Type.String()), name))
			arg.Node.Node = pgtree.Column(alias, name).Node
		}
	}
	if s := query.GetSelectStmt(); len(targets) > 0 {
		s.FromClause = append([]*pg.Node{pgtree.Subquery(pgtree.Select(targets), &pg.Alias{Aliasname: alias})}, s.FromClause...)
	}
	for _, arg := range args {
		if param := untyped[arg.Node]; param != nil {
			arg.Node.Node = sampleOf(l.infer(param, l.acceptedType(query, arg.Node, lasting)).Type).Node
		}
	}
	return must(l.Describe(must(sql.ToDuck(query)), lasting))
}

// acceptedType finds a type that DuckDB takes at one place in a query.
func (l *lowerer) acceptedType(query, place *pg.Node, lasting bool) types.Type {
	for _, name := range []string{"text", "float8", "int8", "int4", "interval", "timestamp", "bool"} {
		place.Node = sampleOf(def.Type(name)).Node
		if _, err := l.Describe(must(sql.ToDuck(query)), lasting); err == nil {
			return def.Type(name)
		}
	}
	return text
}

// sampleOf stands for a parameter, which is a constant once the statement runs. DuckDB refuses NULL for a quantile.
func sampleOf(t types.Type) *pg.Node {
	if t.IsNumber() {
		return pgtree.Cast(pgtree.Int(1), t.String())
	}
	return pgtree.Cast(pgtree.Null(), t.String())
}

// isConstant reports whether an expression is made of literals alone, by casts, operators and plain calls.
func isConstant(tree *pg.Node) bool {
	constant := true
	pgtree.Walk(tree, func(n *pg.Node) bool {
		switch x := n.Node.(type) {
		case *pg.Node_ColumnRef, *pg.Node_ParamRef, *pg.Node_SubLink, *pg.Node_GroupingFunc:
			constant = false
		case *pg.Node_FuncCall:
			constant = constant && x.FuncCall.Over == nil && !x.FuncCall.AggStar && pgtree.FuncName(x.FuncCall) != "unnest"
		case *pg.Node_InlineCodeBlock:
			_, isVariable := pgtree.AsRawExpr(n)
			constant = constant && !isVariable
		}
		return constant
	})
	return constant
}

// unknownValue stands for a value of which only the type matters.
func unknownValue() *pg.Node { return pgtree.Variable("value") }
