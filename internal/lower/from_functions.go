package lower

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// source is a function in FROM, as a list of its rows.
type source struct {
	name string
	rows expr
}

const rowsAlias, ordinality = "function_rows", "ordinality"

// functionItem turns the calls of PostgreSQL's functions into a subquery. Those of Weft's and DuckDB's stay calls.
func (l *lowerer) functionItem(n *pg.Node, from *pg.RangeFunction) {
	first := from.Functions[0].GetList().Items[0]
	name := sql.ColumnName(first)
	if call := first.GetFuncCall(); call != nil && len(from.Functions) == 1 && name != "unnest" && len(l.overloads(pgtree.FuncName(call))) == 0 {
		l.foreignItem(n, name)
		return
	}
	var sources []source
	for _, entry := range from.Functions {
		parts := entry.GetList().Items
		sources = append(sources, l.sourcesOf(parts[0], slices.Concat(from.Coldeflist, parts[1].GetList().GetItems()))...)
	}
	lateral := slices.ContainsFunc(sources, func(s source) bool { return !isConstant(s.rows.Node) })
	rows, values := l.rowsOf(sources, from.Ordinality)

	r := &result{}
	for i, value := range values {
		switch {
		case value.Type.As == "record":
			fields := l.fieldsOf(value)
			for j, c := range fields {
				if len(fields) == len(from.Coldeflist) {
					c.name = from.Coldeflist[j].GetColumnDef().Colname
				}
				r.outputs = append(r.outputs, output{column: c})
			}
		case len(values) == 1 && from.Alias != nil:
			r.outputs = append(r.outputs, output{column: column{name: from.Alias.Aliasname, expr: value}})
		default:
			r.outputs = append(r.outputs, output{column: column{name: sources[i].name, expr: value}})
		}
	}
	scalar := len(values) == 1 && (values[0].Type.As != "record" || len(r.outputs) == 1 && len(from.Coldeflist) == 0) && !from.Ordinality
	if from.Ordinality {
		r.outputs = append(r.outputs, output{column: column{name: ordinality, expr: expr{Node: pgtree.Column(rowsAlias, ordinality), Type: int8}}})
	}
	n.Node = pgtree.Subquery(pgtree.Select(r.targets(), rows), from.Alias).Node
	sub := n.GetRangeSubselect()
	sub.Lateral = lateral
	l.addItem(r, "", name, &sub.Alias).scalar = scalar
}

func (l *lowerer) sourcesOf(n *pg.Node, definitions []*pg.Node) (sources []source) {
	name, call := sql.ColumnName(n), n.GetFuncCall()
	if call != nil && name == "unnest" {
		for _, arg := range call.Args {
			sources = append(sources, source{name, l.elements(l.expr(arg))})
		}
		return sources
	}
	var e expr
	set := false
	if call != nil {
		var record []types.Column
		for _, definition := range definitions {
			record = append(record, types.Column{Name: definition.GetColumnDef().Colname, Type: must(TypeOf(definition.GetColumnDef().TypeName))})
		}
		e, set = l.function(call, record)
	} else {
		e = l.known(l.expr(n))
	}
	if !set {
		e = expr{Node: pgtree.Call("list_value", e.Node), Type: pgtypes.ArrayOf(e.Type)}
	}
	return []source{{name, e}}
}

// rowsOf returns an item of FROM that goes through the sources side by side, and the value of each in a row of it.
func (l *lowerer) rowsOf(sources []source, numbered bool) (from *pg.Node, values []expr) {
	var targets, lengths []*pg.Node
	for i, s := range sources {
		name := fmt.Sprint("value", i)
		element, _ := pgtypes.Element(s.rows.Type)
		values = append(values, expr{Node: pgtree.Column(rowsAlias, name), Type: element})
		targets = append(targets, pgtree.Target(pgtree.Call("unnest", s.rows.Node), name))
	}
	// As a table function, a series is streamed however long it is.
	if series := seriesIn(sources[0].rows); series != nil && len(sources) == 1 {
		alias := &pg.Alias{Aliasname: rowsAlias, Colnames: pgtree.Names("value0")}
		if numbered {
			alias.Colnames = append(alias.Colnames, pg.MakeStrNode(ordinality))
		}
		function := &pg.RangeFunction{Functions: []*pg.Node{pg.MakeListNode([]*pg.Node{series, {}})}, Ordinality: numbered, Alias: alias}
		return &pg.Node{Node: &pg.Node_RangeFunction{RangeFunction: function}}, []expr{def.Held(expr{Node: values[0].Node}, values[0].Type)}
	}
	for _, s := range sources {
		l.boundSeries(s.rows)
		lengths = append(lengths, pgtree.Call("len", pgtree.Clone(s.rows.Node)))
	}
	if numbered {
		longest := &pg.Node{Node: &pg.Node_MinMaxExpr{MinMaxExpr: &pg.MinMaxExpr{Op: pg.MinMaxOp_IS_GREATEST, Args: lengths}}}
		targets = append(targets, pgtree.Target(pgtree.Call("unnest", pgtree.Call("generate_series", pgtree.Int(1), longest)), ordinality))
	}
	return pgtree.Subquery(pgtree.Select(targets), &pg.Alias{Aliasname: rowsAlias}), values
}

// seriesIn returns the call of DuckDB's generate_series that a list is, or nil.
func seriesIn(list expr) *pg.Node {
	n := list.Node
	if cast := n.GetTypeCast(); cast != nil {
		n = cast.Arg
	}
	if pgtree.FuncName(n.GetFuncCall()) != "generate_series" {
		return nil
	}
	return n
}

// boundSeries limits a series that is made as one list, which DuckDB does not count against its memory.
func (l *lowerer) boundSeries(list expr) {
	const refusal = " > 5e7 THEN raise('54000', 'a series of over 50 million values must stand by itself in FROM') ELSE $1 END"
	args := seriesIn(list).GetFuncCall().GetArgs()
	if len(args) == 0 {
		return
	}
	bounds := []expr{{Node: args[0]}, {Node: args[1]}, {Node: append(args[:len(args):len(args)], pgtree.Int(1))[2]}}
	if pgtypes.BaseElement(list.Type).IsNumber() {
		args[0] = l.template("CASE WHEN ($2::float8 - $1) / nullif($3, 0)"+refusal, list.Type, bounds...).Node
	} else {
		args[0] = l.template("CASE WHEN (epoch($2) - epoch($1)) / nullif(epoch($3), 0)"+refusal, list.Type, bounds...).Node
	}
}

// elements returns a flat list of an array's elements.
func (l *lowerer) elements(array expr) expr {
	element, isList := pgtypes.Element(array.Type)
	if !isList {
		fail(errs.New(errs.UndefinedFunction, "function unnest(%s) does not exist", pgtypes.Shown(array.Type)).WithHint("It takes an array."))
	}
	if element.ID == types.List && pgtypes.Name(array.Type) != "json" {
		return l.elements(expr{Node: pgtree.Call("flatten", array.Node), Type: element})
	}
	return array
}
