package lower

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

func (l *lowerer) query(s *pg.SelectStmt) (r *result) {
	defer l.enter()()
	refuseClauses(s)
	l.with(s.WithClause)
	switch {
	case s.Larg != nil:
		r = l.setOperation(s)
	case len(s.ValuesLists) > 0:
		r = l.values(s)
	default:
		r = l.plainSelect(s)
	}
	l.scope.items, l.scope.visible, l.scope.groups, l.shown = nil, nil, nil, false
	s.LimitCount, s.LimitOffset = l.count(s.LimitCount, "LIMIT", errs.InvalidLimit), l.count(s.LimitOffset, "OFFSET", errs.InvalidOffset)
	return r
}

func refuseClauses(s *pg.SelectStmt) {
	if len(s.LockingClause) > 0 {
		fail(unsupported("FOR UPDATE or FOR SHARE").
			WithHint("Leave it out. There are no row locks: of two transactions that change one row, the second fails with 40001."))
	}
	if s.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		fail(unsupported("WITH TIES").WithHint("Compute rank() OVER (ORDER BY ...) in a subquery, and filter on it."))
	}
}

func (l *lowerer) plainSelect(s *pg.SelectStmt) *result {
	shown := l.shown
	l.shown = false
	l.from(s.FromClause)
	s.WhereClause = l.condition(s.WhereClause, "WHERE")
	entries := l.entriesOf(s.TargetList)
	l.groupBy(s, entries)

	l.shown = shown && len(s.DistinctClause) == 0
	r := &result{query: s, outputs: l.outputsOf(entries)}
	l.shown = false
	s.TargetList = r.targets()
	s.HavingClause = l.condition(s.HavingClause, "HAVING")
	for _, window := range s.WindowClause {
		l.window(window.GetWindowDef())
	}
	l.orderBy(s, r)
	l.distinct(s, r)
	l.keepSetsInOrder(s)
	return r
}

func (l *lowerer) count(n *pg.Node, clause, code string) *pg.Node {
	if n == nil || n.GetAConst().GetIsnull() {
		return n
	}
	e := l.expr(n)
	if !e.Type.IsInteger() {
		e = l.assign(e, types.Column{Name: clause, Type: def.Type("int8")})
	}
	if count, constant := e.Int(); constant && count < 0 {
		fail(errs.New(code, "%s must not be negative", clause))
	} else if constant {
		return pgtree.Int(count)
	}
	return e.Node
}

func (l *lowerer) values(s *pg.SelectStmt) *result {
	rows := l.valueRows(s)
	r := &result{query: s}
	for i := range rows[0] {
		cells := make([]expr, len(rows))
		for j, row := range rows {
			cells[j] = row[i]
		}
		cells, t := l.unify("VALUES", cells, !l.ReadsDataset)
		for j, row := range s.ValuesLists {
			row.GetList().Items[i] = cells[j].Node
		}
		r.outputs = append(r.outputs, output{column: column{name: fmt.Sprint("column", i+1), expr: expr{Type: t}}})
	}
	// DuckDB numbers the columns from 0, so they are named from outside.
	r.nameForDuck()
	const alias = "values"
	list := pgtree.Query(&pg.SelectStmt{ValuesLists: s.ValuesLists, Op: s.Op, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT})
	columns := r.columnsUnder(alias)
	l.scope.add(&item{name: "*VALUES*", columns: columns}, columns)
	for i, c := range columns {
		r.outputs[i].expr = c.value()
	}
	s.ValuesLists, s.TargetList = nil, r.targets()
	s.FromClause = []*pg.Node{pgtree.Subquery(list, &pg.Alias{Aliasname: alias, Colnames: pgtree.Names(r.duckNames()...)})}
	l.orderBy(s, r)
	return r
}

func (l *lowerer) valueRows(s *pg.SelectStmt) [][]expr {
	rows := make([][]expr, len(s.ValuesLists))
	for i, row := range s.ValuesLists {
		if rows[i] = l.exprs(row.GetList().Items); len(rows[i]) != len(rows[0]) {
			fail(errs.New(errs.Syntax, "VALUES lists must all be the same length"))
		}
	}
	return rows
}

// renamed applies a list of column aliases.
func (l *lowerer) renamed(r *result, name string, aliases []*pg.Node) *result {
	if len(aliases) > len(r.outputs) {
		fail(errs.New(errs.InvalidColumnReference, "%q has %d columns available but %d columns specified", name, len(r.outputs), len(aliases)))
	}
	other := &result{outputs: append([]output{}, r.outputs...)}
	for i, alias := range pgtree.Strings(aliases) {
		o := &other.outputs[i]
		o.name, o.anyCase = alias, o.anyCase && types.FoldName(o.name) == types.FoldName(alias)
	}
	other.nameForDuck()
	return other
}
