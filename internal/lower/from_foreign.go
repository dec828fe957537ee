package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// foreignItem adds a call of one of Weft's or DuckDB's table functions to the scope.
func (l *lowerer) foreignItem(n *pg.Node, name string) {
	from, described := n.GetRangeFunction(), l.describedColumns(n)
	r := readyResult(nil, l.foreignRows(n))
	it := l.addItem(r, "", name, &from.Alias)
	// DuckDB would name a lone column after the alias.
	if len(r.outputs) == 1 && from.Alias.Colnames == nil {
		from.Alias.Colnames = pgtree.Names(r.duckNames()...)
	}
	if len(described) != len(it.columns) {
		return
	}
	visible := l.scope.visible[len(l.scope.visible)-len(it.columns):]
	for i, c := range described {
		if pgtypes.Name(c.Type) == "text" && pgtypes.Name(it.columns[i].Type) != "text" {
			it.columns[i].expr = l.cast(it.columns[i].expr, text, false)
			visible[i] = it.columns[i]
		}
	}
}

// describedColumns are those that a call with parameters had before their values were known, and so must keep.
// One whose type depends on a parameter was text.
func (l *lowerer) describedColumns(n *pg.Node) (columns []types.Column) {
	if !pgtree.Contains[*pg.Node_ParamRef](n) || l.macro != nil || len(l.Params) == 0 || l.Params[0].Value == nil {
		return nil
	}
	unbound, env := *l, *l.Env
	unbound.Env, env.Params = &env, slices.Clone(l.Params)
	for i := range env.Params {
		env.Params[i].Value = nil
	}
	// A call that cannot be described without its values has promised nothing.
	_ = unbound.attempt(func() { columns = unbound.foreignRows(pgtree.Clone(n)).Columns })
	return columns
}

// foreignRows describes a call of one of Weft's or DuckDB's table functions.
func (l *lowerer) foreignRows(n *pg.Node) Relation {
	from := n.GetRangeFunction()
	call := from.Functions[0].GetList().Items[0].GetFuncCall()
	var args []expr
	for _, arg := range call.Args {
		// DuckDB also takes an option as name = value.
		if option := arg.GetAExpr(); option.GetKind() == pg.A_Expr_Kind_AEXPR_OP && pgtree.LastName(option.Name) == "=" && bareName(option.Lexpr) != "" {
			arg.Node = pgtree.NamedArg(bareName(option.Lexpr), option.Rexpr).Node
		}
		if named := arg.GetNamedArgExpr(); named != nil {
			arg = named.Arg
		}
		e := l.expr(arg)
		arg.Node = e.Node.Node
		args = append(args, expr{Node: arg, Type: e.Type})
	}
	if ready := must(l.Ready(n)); ready != nil {
		return *ready
	}
	bare := &pg.RangeFunction{Functions: from.Functions, Ordinality: from.Ordinality, Coldeflist: from.Coldeflist}
	if from.Alias != nil {
		bare.Alias = &pg.Alias{Aliasname: from.Alias.Aliasname}
	}
	query := pgtree.SelectAll(&pg.Node{Node: &pg.Node_RangeFunction{RangeFunction: bare}})
	columns := l.describe(query, args, false)
	standIns := query.GetSelectStmt().FromClause[0].GetRangeSubselect().GetSubquery().GetSelectStmt().GetTargetList()
	return Relation{Columns: columns[len(standIns):], AnyCase: true}
}
