package lower

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// result is what a lowered query gives.
type result struct {
	// query is nil for a RETURNING list.
	query   *pg.SelectStmt
	outputs []output
}

// output is one of its columns. Its Node is the select list's own, or nil if the query has no such list.
type output struct {
	column
	duckName string
}

func readyResult(query *pg.SelectStmt, r Relation) *result {
	ready := &result{query: query}
	for _, c := range r.Columns {
		ready.outputs = append(ready.outputs, output{column: column{c.Name, r.AnyCase, expr{Type: c.Type}}})
	}
	ready.nameForDuck()
	return ready
}

func (r *result) nameForDuck() {
	names := make([]string, len(r.outputs))
	for i, o := range r.outputs {
		names[i] = o.name
	}
	for i, name := range distinctNames(names) {
		r.outputs[i].duckName = name
	}
}

func (r *result) duckNames() []string {
	names := make([]string, len(r.outputs))
	for i, o := range r.outputs {
		names[i] = o.duckName
	}
	return names
}

// columnsUnder refers to the outputs from outside the query.
func (r *result) columnsUnder(alias string) []column {
	columns := make([]column, len(r.outputs))
	for i, o := range r.outputs {
		columns[i] = column{o.name, o.anyCase, expr{Node: pgtree.Column(alias, o.duckName), Type: o.Type}}
	}
	return columns
}

func (r *result) targets() []*pg.Node {
	r.nameForDuck()
	targets := make([]*pg.Node, len(r.outputs))
	for i, o := range r.outputs {
		targets[i] = pgtree.Target(o.Node, o.duckName)
	}
	return targets
}

// entry is an entry of a select list before it is lowered, or else a column that a star stood for.
type entry struct {
	name    string
	written *pg.Node
	column  *column
}

func (l *lowerer) entriesOf(targets []*pg.Node) (entries []entry) {
	for _, n := range targets {
		target := n.GetResTarget()
		if columns, ok := l.starred(target.Val); ok {
			for i := range columns {
				entries = append(entries, entry{name: columns[i].name, column: &columns[i]})
			}
		} else if target.Name != "" {
			entries = append(entries, entry{name: target.Name, written: target.Val})
		} else {
			entries = append(entries, entry{name: sql.ColumnName(target.Val), written: target.Val})
		}
	}
	return entries
}

// starred returns the columns of *, t.* or (value).*.
func (l *lowerer) starred(n *pg.Node) ([]column, bool) {
	if ref := n.GetColumnRef(); pgtree.EndsInStar(ref.GetFields()) {
		return l.star(ref), true
	}
	steps := n.GetAIndirection()
	if !pgtree.EndsInStar(steps.GetIndirection()) {
		return nil, false
	}
	allowed := l.setsAllowed
	l.setsAllowed = true
	whole := l.indirection(steps.Arg, steps.Indirection[:len(steps.Indirection)-1])
	l.setsAllowed = allowed
	return l.fieldsOf(whole), true
}

func (l *lowerer) outputsOf(entries []entry) (outputs []output) {
	l.setsAllowed = true
	for _, e := range entries {
		c := column{name: e.name}
		if e.column != nil {
			c.anyCase, c.expr = e.column.anyCase, l.asGrouped(e.column.value())
		} else {
			if ref := e.written.GetColumnRef(); ref != nil && pgtree.LastName(ref.Fields) == e.name {
				found, _ := l.findColumn(ref)
				c.anyCase = found != nil && found.anyCase
			}
			// The name of a subquery's * or VALUES is known only once that is lowered.
			unnamed := e.written.GetSubLink() != nil && e.name == sql.ColumnName(e.written)
			if c.expr = l.expr(e.written); unnamed {
				c.name = sql.ColumnName(e.written)
			}
		}
		outputs = append(outputs, output{column: c})
	}
	l.setsAllowed = false
	return outputs
}

// convertOutputs changes what a query gives. If other clauses may refer to the select list, it wraps the query in another.
func (l *lowerer) convertOutputs(r *result, convert func(i int, e expr) expr) {
	const alias = "converted"
	s := r.query
	free := len(s.GetSortClause())+len(s.GetGroupClause())+len(s.GetDistinctClause()) == 0
	outer, wrap := r.columnsUnder(alias), false
	for i := range r.outputs {
		o := &r.outputs[i]
		if o.Node != nil && (free || o.Node.GetAConst() != nil || isUnknown(o.Type)) {
			e := convert(i, expr{Node: &pg.Node{Node: o.Node.Node}, Type: o.Type})
			o.Node.Node, o.Type, outer[i].Type = e.Node.Node, e.Type, e.Type
			continue
		}
		e := convert(i, outer[i].expr)
		wrap = wrap || !pgtree.Equal(e.Node, outer[i].Node)
		o.Type, outer[i].expr = e.Type, e
	}
	if !wrap {
		return
	}
	inner := &pg.SelectStmt{}
	moveQuery(inner, s)
	from := pgtree.Subquery(pgtree.Query(inner), &pg.Alias{Aliasname: alias, Colnames: pgtree.Names(r.duckNames()...)})
	for i := range r.outputs {
		r.outputs[i].expr = outer[i].expr
	}
	moveQuery(s, pgtree.Select(r.targets(), from).GetSelectStmt())
}

// moveQuery copies field by field, since a message may not be copied whole.
func moveQuery(to, from *pg.SelectStmt) {
	to.DistinctClause, to.TargetList, to.FromClause, to.WhereClause = from.DistinctClause, from.TargetList, from.FromClause, from.WhereClause
	to.GroupClause, to.GroupDistinct, to.HavingClause, to.WindowClause = from.GroupClause, from.GroupDistinct, from.HavingClause, from.WindowClause
	to.ValuesLists, to.SortClause, to.LockingClause, to.WithClause = from.ValuesLists, from.SortClause, from.LockingClause, from.WithClause
	to.LimitOffset, to.LimitCount, to.LimitOption = from.LimitOffset, from.LimitCount, from.LimitOption
	to.Op, to.All, to.Larg, to.Rarg = from.Op, from.All, from.Larg, from.Rarg
}

// settleUnknowns makes text of the literals that nothing has given a type.
func (l *lowerer) settleUnknowns(r *result) {
	for i := range r.outputs {
		if o := &r.outputs[i]; o.Node != nil && isUnknown(o.Type) {
			e := l.known(expr{Node: &pg.Node{Node: o.Node.Node}, Type: o.Type})
			o.Node.Node, o.Type = e.Node.Node, e.Type
		}
	}
}

// subquery lowers a query whose values no client sees as they are.
func (l *lowerer) subquery(n *pg.Node) *result {
	shown := l.shown
	l.shown = false
	r := l.statement(n)
	l.settleUnknowns(r)
	l.shown = shown
	if len(r.outputs) == 0 && r.query != nil && r.query.Larg == nil {
		r.query.TargetList = []*pg.Node{pgtree.Target(pgtree.Null(), "")}
	}
	return r
}

func typesOf(exprs []expr) []types.Type {
	list := make([]types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}

func nodesOf(exprs []expr) []*pg.Node {
	nodes := make([]*pg.Node, len(exprs))
	for i, e := range exprs {
		nodes[i] = e.Node
	}
	return nodes
}
