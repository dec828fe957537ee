package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

var setOperations = map[pg.SetOperation]string{
	pg.SetOperation_SETOP_UNION: "UNION", pg.SetOperation_SETOP_INTERSECT: "INTERSECT", pg.SetOperation_SETOP_EXCEPT: "EXCEPT",
}

func isUnionAll(s *pg.SelectStmt) bool { return s.All && s.Op == pg.SetOperation_SETOP_UNION }

func (l *lowerer) setOperation(s *pg.SelectStmt) *result {
	r := l.arms(s, l.query(s.Larg), func(e expr) expr { return e })
	for _, n := range s.SortClause {
		by := n.GetSortBy()
		i := l.outputNamed(by.Node, r, "ORDER BY")
		if i < 0 {
			fail(unsupported("an expression in the ORDER BY of a set operation").WithHint("Name a result column, or move the %s into FROM.", setOperations[s.Op]))
		}
		by.Node = pgtree.Int(int64(i + 1))
	}
	if !isUnionAll(s) || len(s.SortClause) > 0 {
		l.compareByStandIns(s, r)
	}
	l.orderBy(s, r)
	return r
}

// arms takes the left arm already lowered, lowers the right one, and gives both the same types.
func (l *lowerer) arms(s *pg.SelectStmt, left *result, finish func(expr) expr) *result {
	right, name := l.query(s.Rarg), setOperations[s.Op]
	if len(left.outputs) != len(right.outputs) {
		fail(errs.New(errs.Syntax, "each %s query must have the same number of columns", name))
	}
	r := &result{query: s}
	for i, o := range left.outputs {
		o.expr = expr{Type: l.commonType(name, []expr{o.expr, right.outputs[i].expr}, l.shown || !l.ReadsDataset)}
		r.outputs = append(r.outputs, o)
	}
	for _, arm := range []*result{left, right} {
		l.convertOutputs(arm, func(i int, e expr) expr { return finish(l.hold(e, r.outputs[i].Type)) })
	}
	return r
}

// keptRows say which rows of both arms an operation keeps, without and with ALL. Among equal rows, those of the
// left arm come first. $1 is a row's number among them, $2 is 1 in the right arm, and $3 counts the right arm's.
var keptRows = map[pg.SetOperation]map[bool]string{
	pg.SetOperation_SETOP_UNION:     {false: "$1 = 1"},
	pg.SetOperation_SETOP_INTERSECT: {false: "$1 = 1 AND $2 = 0 AND $3 > 0", true: "$2 = 0 AND $1 <= $3"},
	pg.SetOperation_SETOP_EXCEPT:    {false: "$1 = 1 AND $3 = 0", true: "$2 = 0 AND $1 > $3"},
}

// compareByStandIns spells an operation out if equal values of a column may differ, as 1.0 and 1.00 do.
func (l *lowerer) compareByStandIns(s *pg.SelectStmt, r *result) {
	const alias = "arms"
	columns := r.columnsUnder(alias)
	var keys []*pg.Node
	plain := true
	for _, c := range columns {
		value := c.value()
		key := l.comparable(value).Node
		keys, plain = append(keys, key), plain && key == value.Node
	}
	if plain {
		return
	}
	names := distinctNames(append(r.duckNames(), "side", "nth", "in_right"))
	own := func(i int) expr { return expr{Node: pgtree.Column(alias, names[len(columns)+i])} }
	from := func(query *pg.SelectStmt, width int) *pg.Node {
		return pgtree.Subquery(pgtree.Query(query), &pg.Alias{Aliasname: alias, Colnames: pgtree.Names(names[:width]...)})
	}
	rows := &pg.SelectStmt{Op: pg.SetOperation_SETOP_UNION, All: true, Larg: s.Larg, Rarg: s.Rarg, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT}
	if !isUnionAll(s) {
		rows.Larg, rows.Rarg = extended(from(s.Larg, len(columns)), pgtree.Int(0)), extended(from(s.Rarg, len(columns)), pgtree.Int(1))
		rows = extended(from(rows, len(columns)+1), windowed(pgtree.Call("row_number"), keys, own(0).Node), windowed(pgtree.Call("sum", own(0).Node), keys))
		s.WhereClause = l.template(keptRows[s.Op][s.All], boolean, own(1), own(0), own(2)).Node
	} else {
		names = names[:len(columns)]
	}
	for i, c := range columns {
		r.outputs[i].expr = c.expr
	}
	s.Op, s.All, s.Larg, s.Rarg = pg.SetOperation_SETOP_NONE, false, nil, nil
	s.TargetList, s.FromClause = r.targets(), []*pg.Node{from(rows, len(names))}
}

// extended selects all of an item's columns, and some more.
func extended(from *pg.Node, more ...*pg.Node) *pg.SelectStmt {
	return selectOf(slices.Insert(more, 0, pgtree.Star()), from)
}

func selectOf(values []*pg.Node, from *pg.Node) *pg.SelectStmt {
	targets := make([]*pg.Node, len(values))
	for i, value := range values {
		targets[i] = pgtree.Target(value, "")
	}
	return pgtree.Select(targets, from).GetSelectStmt()
}

func windowed(call *pg.Node, partition []*pg.Node, order ...*pg.Node) *pg.Node {
	over := &pg.WindowDef{}
	for _, key := range partition {
		over.PartitionClause = append(over.PartitionClause, pgtree.Clone(key))
	}
	for _, key := range order {
		over.OrderClause = append(over.OrderClause, ascending(key))
	}
	call.GetFuncCall().Over = over
	return call
}
