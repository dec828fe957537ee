package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// cte is a query that WITH has named.
type cte struct {
	*result
	name, duckName string
	// unread are the tables that it reads, until something refers to it and so has DuckDB run it.
	unread []*pg.RangeVar
}

// traffic lists the tables that a statement has read and changed so far.
type traffic struct{ read, changed []*pg.RangeVar }

// noteRead refuses to read what a WITH has changed. PostgreSQL shows such a table as it was, and DuckDB as it has become.
func (t *traffic) noteRead(tables ...*pg.RangeVar) {
	for _, table := range tables {
		if slices.ContainsFunc(t.changed, func(other *pg.RangeVar) bool {
			return other.Relname == table.Relname && other.Schemaname == table.Schemaname && other.Catalogname == table.Catalogname
		}) {
			fail(errs.New(errs.FeatureNotSupported, "cannot read table %q in the statement whose WITH changes it", table.Relname).
				WithHint("Read the rows that RETURNING gives, or use two statements in a transaction."))
		}
	}
	t.read = append(t.read, tables...)
}

func (s *scope) findCTE(matches func(*cte) bool) *cte {
	for ; s != nil; s = s.parent {
		if i := slices.IndexFunc(s.ctes, matches); i >= 0 {
			return s.ctes[i]
		}
	}
	return nil
}

func (l *lowerer) with(clause *pg.WithClause) {
	if clause == nil {
		return
	}
	shown := l.shown
	l.shown = false
	for i, n := range clause.Ctes {
		written := n.GetCommonTableExpr()
		if written.SearchClause != nil || written.CycleClause != nil {
			fail(unsupported("SEARCH or CYCLE").WithHint("Keep the path in an array column."))
		}
		for _, later := range clause.Ctes[i+1:] {
			if name := later.GetCommonTableExpr().Ctename; clause.Recursive && mentions(written.Ctequery, name) {
				fail(unsupported("a WITH query that reads a later one").WithHint("Put %q first.", name))
			}
		}
		c, firstRead := l.newCTE(written.Ctename), len(l.traffic.read)
		var r *result
		if s := written.Ctequery.GetSelectStmt(); clause.Recursive && s.GetLarg() != nil && mentions(pgtree.Query(s.Rarg), c.name) {
			r = l.recursion(c, written.Aliascolnames, s)
		} else {
			r = l.subquery(written.Ctequery)
			// Under RECURSIVE, DuckDB takes any UNION for a recursion.
			if clause.Recursive && s.GetLarg() != nil {
				written.Ctequery = pgtree.Query(extended(pgtree.Subquery(written.Ctequery, &pg.Alias{Aliasname: "arms"})))
			}
		}
		if c.result, written.Ctename = l.renamed(r, c.name, written.Aliascolnames), c.duckName; len(written.Aliascolnames) > 0 {
			written.Aliascolnames = pgtree.Names(c.duckNames()...)
		}
		if table := pgtree.TargetOf(written.Ctequery); table != nil {
			l.traffic.changed = append(l.traffic.changed, table)
		} else {
			c.unread = slices.Clone(l.traffic.read[firstRead:])
		}
		l.scope.ctes = append(l.scope.ctes, c)
	}
	l.shown = shown
}

// newCTE gives DuckDB a name that it cannot take for another in a different letter case.
func (l *lowerer) newCTE(name string) *cte {
	if slices.ContainsFunc(l.scope.ctes, func(c *cte) bool { return c.name == name }) {
		fail(errs.New(errs.DuplicateAlias, "WITH query name %q specified more than once", name))
	}
	return &cte{name: name, duckName: unique(name, func(folded string) bool {
		return l.scope.findCTE(func(c *cte) bool { return c.name != name && types.FoldName(c.duckName) == folded }) != nil
	})}
}

func mentions(query *pg.Node, name string) bool {
	return pgtree.Any(query, func(n *pg.Node) bool {
		table := n.GetRangeVar()
		return table != nil && table.Schemaname == "" && table.Relname == name
	})
}

// recursion gives the columns the types of the first arm. A numeric may gain digits at each step, so it is given room for any.
func (l *lowerer) recursion(c *cte, names []*pg.Node, s *pg.SelectStmt) *result {
	if len(s.SortClause) > 0 || s.LimitCount != nil || s.LimitOffset != nil {
		fail(unsupported("ORDER BY, LIMIT or OFFSET in a recursive query").WithHint("Put it in the query that reads %q.", c.name))
	}
	defer l.enter()()
	l.with(s.WithClause)
	first := l.query(s.Larg)
	l.convertOutputs(first, func(_ int, e expr) expr { return l.hold(e, plainType(l.known(e).Type)) })
	c.result = l.renamed(first, c.name, names)
	l.scope.ctes = append(l.scope.ctes, c)
	r := l.arms(s, first, func(e expr) expr {
		if s.All {
			return e
		}
		return l.canonical(e)
	})
	for i, o := range c.outputs {
		if overall := r.outputs[i].Type; !o.Type.Equal(overall) {
			fail(errs.New(errs.DatatypeMismatch, "recursive query %q column %d has type %s in non-recursive term but type %s overall",
				c.name, i+1, pgtypes.Shown(o.Type), pgtypes.Shown(overall)).WithHint("Cast the output of the non-recursive term to the correct type."))
		}
	}
	return r
}
