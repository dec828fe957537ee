package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// target is the table that a statement changes.
type target struct {
	name string
	Relation
}

// change starts the scope of a statement that changes a table.
func (l *lowerer) change(table *pg.RangeVar, with *pg.WithClause) (t target, leave func()) {
	leave = l.enter()
	l.shown = false
	l.with(with)
	return target{table.Relname, must(l.Table(table))}, leave
}

func (l *lowerer) targetColumn(t target, named *pg.ResTarget) types.Column {
	i := slices.IndexFunc(t.Columns, func(c types.Column) bool { return c.Name == named.Name })
	if i < 0 {
		l.failAt(named.Location, errs.New(errs.UndefinedColumn, "column %q of relation %q does not exist", named.Name, t.name))
	}
	if len(named.Indirection) > 0 {
		l.failAt(named.Location, unsupported("assigning to a part of a column").WithHint("Assign the whole value."))
	}
	return t.Columns[i]
}

// insertedColumns returns the columns that so many values go to, and names them in the statement.
func (l *lowerer) insertedColumns(t target, named *[]*pg.Node, values int) (columns []types.Column) {
	if len(*named) == 0 {
		for _, c := range t.Columns[:min(values, len(t.Columns))] {
			*named = append(*named, pgtree.Target(nil, c.Name))
		}
	}
	for _, n := range *named {
		c := l.targetColumn(t, n.GetResTarget())
		if types.Find(columns, c.Name) >= 0 {
			fail(errs.New(errs.DuplicateColumn, "column %q specified more than once", c.Name))
		}
		columns = append(columns, c)
	}
	if values > len(columns) {
		fail(errs.New(errs.Syntax, "INSERT has more expressions than target columns"))
	} else if values < len(columns) {
		fail(errs.New(errs.Syntax, "INSERT has more target columns than expressions"))
	}
	return columns
}

func (l *lowerer) stored(e expr, c types.Column) *pg.Node {
	if e.Node.GetSetToDefault() != nil {
		return e.Node
	}
	return l.assign(e, c).Node
}

func (l *lowerer) insert(s *pg.InsertStmt) *result {
	t, leave := l.change(s.Relation, s.WithClause)
	defer leave()
	switch query := s.SelectStmt.GetSelectStmt(); {
	case query == nil:
	case len(query.ValuesLists) > 0 && len(query.SortClause) == 0 && query.LimitCount == nil && query.LimitOffset == nil && query.WithClause == nil:
		rows := l.valueRows(query)
		columns := l.insertedColumns(t, &s.Cols, len(rows[0]))
		for i, row := range rows {
			for j, e := range row {
				query.ValuesLists[i].GetList().Items[j] = l.stored(e, columns[j])
			}
		}
	default:
		r := l.statement(s.SelectStmt)
		columns := l.insertedColumns(t, &s.Cols, len(r.outputs))
		l.convertOutputs(r, func(i int, e expr) expr { return l.assign(e, columns[i]) })
	}

	l.storedTable(s.Relation)
	if conflict := s.OnConflictClause; conflict != nil {
		items := l.scope.items
		l.scope.add(&item{name: "excluded", columns: columnsOf("excluded", t.Relation)}, nil)
		l.assignments(t, conflict.TargetList)
		conflict.WhereClause = l.condition(conflict.WhereClause, "WHERE")
		l.scope.items = items
		l.settleRepeats(s, t)
	}
	return l.returning(s.Relation, &s.ReturningList)
}

func (l *lowerer) assignments(t target, list []*pg.Node) {
	for i, n := range list {
		set := n.GetResTarget()
		if len(set.Indirection) == 0 && slices.ContainsFunc(list[:i], func(other *pg.Node) bool { return other.GetResTarget().Name == set.Name }) {
			fail(errs.New(errs.Syntax, "multiple assignments to same column %q", set.Name))
		}
		if several := set.Val.GetMultiAssignRef(); several != nil {
			set.Val = partOf(several)
		}
		set.Val = l.stored(l.expr(set.Val), l.targetColumn(t, set))
	}
}

// partOf returns what SET (a, b) = … gives one of its columns.
func partOf(several *pg.MultiAssignRef) *pg.Node {
	source := pgtree.Clone(several.Source)
	values, query := source.GetRowExpr().GetArgs(), source.GetSubLink().GetSubselect()
	if query == nil {
		if len(values) != int(several.Ncolumns) {
			fail(errs.New(errs.Syntax, "number of columns does not match number of values"))
		}
		return values[several.Colno-1]
	}
	names := distinctNames(slices.Repeat([]string{"part"}, int(several.Ncolumns)))
	from := pgtree.Subquery(query, &pg.Alias{Aliasname: "parts", Colnames: pgtree.Names(names...)})
	source.GetSubLink().Subselect = pgtree.Select([]*pg.Node{pgtree.Target(pgtree.Column("parts", names[several.Colno-1]), "")}, from)
	return source
}

func (l *lowerer) returning(table *pg.RangeVar, list *[]*pg.Node) *result {
	r := &result{outputs: l.outputsOf(l.entriesOf(*list))}
	*list = r.targets()
	others := slices.DeleteFunc(slices.Clone(l.scope.aliases), func(alias string) bool { return alias == types.FoldName(table.Alias.Aliasname) })
	if refersTo(pg.MakeListNode(*list), others) {
		fail(unsupported("RETURNING a column of another table").WithHint("Return the changed table's key, and join with it afterwards."))
	}
	return r
}

func (l *lowerer) update(s *pg.UpdateStmt) *result {
	t, leave := l.change(s.Relation, s.WithClause)
	defer leave()
	l.table(s.Relation)
	l.from(s.FromClause)
	s.WhereClause = l.condition(s.WhereClause, "WHERE")
	l.assignments(t, s.TargetList)
	return l.returning(s.Relation, &s.ReturningList)
}

func (l *lowerer) delete(s *pg.DeleteStmt) *result {
	_, leave := l.change(s.Relation, s.WithClause)
	defer leave()
	l.table(s.Relation)
	l.from(s.UsingClause)
	s.WhereClause = l.condition(s.WhereClause, "WHERE")
	return l.returning(s.Relation, &s.ReturningList)
}

func (l *lowerer) merge(s *pg.MergeStmt) *result {
	t, leave := l.change(s.Relation, s.WithClause)
	defer leave()
	l.table(s.Relation)
	own := len(l.scope.visible)
	l.fromItem(s.SourceRelation)
	s.JoinCondition = l.condition(s.JoinCondition, "JOIN/ON")
	both := l.scope.visible
	for _, n := range s.MergeWhenClauses {
		when := n.GetMergeWhenClause()
		if l.scope.visible = both; when.MatchKind == pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET {
			l.scope.visible = both[own:]
		}
		when.Condition = l.condition(when.Condition, "WHEN")
		if when.CommandType == pg.CmdType_CMD_UPDATE {
			l.assignments(t, when.TargetList)
		} else if len(when.Values) > 0 {
			for i, c := range l.insertedColumns(t, &when.TargetList, len(when.Values)) {
				when.Values[i] = l.stored(l.expr(when.Values[i]), c)
			}
		}
	}
	l.scope.visible = both
	return l.returning(s.Relation, &s.ReturningList)
}
