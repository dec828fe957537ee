package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

func (l *lowerer) from(list []*pg.Node) {
	for _, n := range list {
		l.fromItem(n)
	}
}

// fromItem adds an item to the scope.
func (l *lowerer) fromItem(n *pg.Node) {
	switch from := n.Node.(type) {
	case *pg.Node_RangeVar:
		l.table(from.RangeVar)
	case *pg.Node_RangeSubselect:
		sub, s := from.RangeSubselect, l.scope
		items, visible := s.items, s.visible
		if !sub.Lateral {
			s.items, s.visible = nil, nil
		}
		r := l.subquery(sub.Subquery)
		s.items, s.visible = items, visible
		l.addItem(r, "", "unnamed_subquery", &sub.Alias)
	case *pg.Node_RangeFunction:
		l.functionItem(n, from.RangeFunction)
	case *pg.Node_JoinExpr:
		l.join(from.JoinExpr)
	case *pg.Node_RangeTableSample:
		fail(unsupported("TABLESAMPLE").WithHint("Filter with WHERE random() < 0.01."))
	default:
		fail(unsupported("this kind of item of FROM"))
	}
}

func (l *lowerer) table(table *pg.RangeVar) *item {
	if c := l.scope.findCTE(func(c *cte) bool { return c.name == table.Relname }); c != nil && table.Schemaname == "" {
		l.traffic.noteRead(c.unread...)
		c.unread, table.Relname = nil, c.duckName
		return l.addItem(c.result, "", c.name, &table.Alias)
	}
	l.traffic.noteRead(table)
	return l.storedTable(table)
}

func (l *lowerer) storedTable(table *pg.RangeVar) *item {
	relation, renames := must(l.Table(table)), len(table.Alias.GetColnames()) > 0
	it := l.addItem(readyResult(nil, relation), table.Schemaname, table.Relname, &table.Alias)
	if !renames {
		it.primaryKey = relation.PrimaryKey
	}
	return it
}

// addItem puts a relation in the scope under its alias, or else its own name, and rewrites the alias for DuckDB.
func (l *lowerer) addItem(r *result, schema, name string, alias **pg.Alias) *item {
	written := *alias
	if written != nil && written.Aliasname != name {
		schema, name = "", written.Aliasname
	}
	for _, other := range l.scope.items {
		if other.name == name && (schema == "" || other.schema == "" || other.schema == schema) && (written != nil || name != "unnamed_subquery") {
			fail(errs.New(errs.DuplicateAlias, "table name %q specified more than once", name).WithHint("Give one of them an alias."))
		}
	}
	*alias = &pg.Alias{Aliasname: l.scope.newAlias(name)}
	if len(written.GetColnames()) > 0 {
		r = l.renamed(r, name, written.Colnames)
		(*alias).Colnames = pgtree.Names(r.duckNames()...)
	}
	it := &item{schema: schema, name: name, columns: r.columnsUnder((*alias).Aliasname)}
	l.scope.add(it, it.columns)
	return it
}

// join spells USING and NATURAL as ON, since their columns may need converting, and DuckDB orders them otherwise.
func (l *lowerer) join(j *pg.JoinExpr) {
	s := l.scope
	firstItem, first := len(s.items), len(s.visible)
	l.fromItem(j.Larg)
	middleItem, middle := len(s.items), len(s.visible)
	l.fromItem(j.Rarg)
	for i := firstItem; i < len(s.items); i++ {
		kept := j.Jointype == pg.JoinType_JOIN_INNER || j.Jointype == pg.JoinType_JOIN_LEFT && i < middleItem || j.Jointype == pg.JoinType_JOIN_RIGHT && i >= middleItem
		s.items[i].padded = s.items[i].padded || !kept
	}
	left, right := slices.Clone(s.visible[first:middle]), slices.Clone(s.visible[middle:])

	using := pgtree.Strings(j.UsingClause)
	for _, c := range left {
		if j.IsNatural && len(named(right, c.name)) > 0 {
			using = append(using, c.name)
		}
	}
	var merged []column
	var equalities []*pg.Node
	for _, name := range using {
		a, b := l.takeColumn(&left, name, "left"), l.takeColumn(&right, name, "right")
		equalities = append(equalities, l.compare("=", a.value(), b.value()).Node)
		sides, t := l.unify("JOIN/USING", []expr{a.expr, b.expr}, false)
		switch j.Jointype {
		case pg.JoinType_JOIN_RIGHT:
			a.expr = sides[1]
		case pg.JoinType_JOIN_FULL:
			a.expr = l.template("coalesce($1, $2)", t, sides...)
		default:
			a.expr = sides[0]
		}
		merged = append(merged, a)
	}
	if j.IsNatural || len(using) > 0 {
		j.Quals, j.UsingClause, j.IsNatural = pgtree.And(equalities...), nil, false
	} else {
		// ON sees only the two sides.
		items, visible := s.items, s.visible
		s.items, s.visible = items[firstItem:], visible[first:]
		j.Quals = l.condition(j.Quals, "JOIN/ON")
		s.items, s.visible = items, visible
	}

	columns := slices.Concat(merged, left, right)
	if alias := j.Alias; alias != nil {
		for i, name := range pgtree.Strings(alias.Colnames[:min(len(columns), len(alias.Colnames))]) {
			columns[i].name = name
		}
		s.items = append(s.items[:firstItem], &item{name: alias.Aliasname, columns: columns})
	}
	if alias := j.JoinUsingAlias; alias != nil {
		s.items = append(s.items, &item{name: alias.Aliasname, columns: merged})
	}
	s.visible, j.Alias, j.JoinUsingAlias = append(s.visible[:first], columns...), nil, nil
}

func (l *lowerer) takeColumn(columns *[]column, name, side string) column {
	c := l.oneNamed(*columns, name, -1)
	if c == nil {
		fail(errs.New(errs.UndefinedColumn, "column %q specified in USING clause does not exist in %s table", name, side))
	}
	*columns = slices.DeleteFunc(*columns, func(other column) bool { return other.Node == c.Node })
	c.name = name
	return *c
}
