package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// grouping is a query's GROUP BY.
type grouping struct {
	keys []groupKey
	// inSets says that a key may be missing from a row.
	inSets bool
	// determined are the columns of the tables whose primary keys are grouped by.
	determined []column
}

// groupKey is an expression, and what is grouped by in its place if equal values may be spelled differently.
type groupKey struct {
	value expr
	by    *pg.Node
	// written is the key before it was lowered, and asSeen is what it is lowered to once other keys within it have stand-ins.
	written, asSeen *pg.Node
}

func (l *lowerer) groupBy(s *pg.SelectStmt, entries []entry) {
	if len(s.GroupClause) == 0 {
		return
	}
	g := &grouping{inSets: slices.ContainsFunc(s.GroupClause, func(n *pg.Node) bool { return n.GetGroupingSet() != nil })}
	// The keys are lowered as they will be in the select list, but that none stands for another yet.
	l.scope.groups = &grouping{}
	items := len(s.FromClause)
	l.groupEntries(s, s.GroupClause, entries, g)
	if l.scope.groups = g; len(s.FromClause) > items && len(l.scope.sets) > 1 {
		fail(unsupported("grouping by several set-returning functions").WithHint("Call them in FROM."))
	}
	for _, it := range l.scope.items {
		if it.primaryKey == nil || g.inSets {
			continue
		}
		key := it.primaryKey()
		if len(key) > 0 && !slices.ContainsFunc(it.columns, func(c column) bool { return slices.Contains(key, c.name) && g.keyOf(c.expr) == nil }) {
			g.determined = append(g.determined, it.columns...)
		}
	}
	if len(g.determined) > 0 || slices.ContainsFunc(g.keys, func(k groupKey) bool { return k.by != nil }) {
		l.seeNestedKeys(g.keys)
	}
}

// seeNestedKeys goes from the smallest key up, since a key can hold only smaller ones.
func (l *lowerer) seeNestedKeys(keys []groupKey) {
	slices.SortStableFunc(keys, func(a, b groupKey) int { return sizeOf(a.written) - sizeOf(b.written) })
	l.setsAllowed = true
	for i, key := range keys {
		if key.written != nil && key.written.GetColumnRef() == nil {
			keys[i].asSeen = l.byKind(key.written).Node
		}
	}
	l.setsAllowed = false
}

func (l *lowerer) groupEntries(s *pg.SelectStmt, list []*pg.Node, entries []entry, g *grouping) {
	for i, n := range list {
		if set := n.GetGroupingSet(); set != nil {
			l.groupEntries(s, set.Content, entries, g)
			continue
		}
		if row := n.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
			l.groupEntries(s, row.Args, entries, g)
			continue
		}
		var key groupKey
		position, sets := l.entryNamed(n, entries), len(l.scope.sets)
		l.setsAllowed = true
		switch {
		case position < 0:
			key.written = pgtree.Clone(n)
			key.value = l.expr(n)
		case entries[position].column != nil:
			key.value = entries[position].column.value()
		default:
			key.written = pgtree.Clone(entries[position].written)
			key.value = l.expr(pgtree.Clone(key.written))
		}
		l.setsAllowed = false
		switch by := l.comparable(key.value); {
		case by.Node != key.value.Node:
			if len(l.scope.sets) > sets {
				key.value = l.movedToFrom(s, key.value)
				by = l.comparable(key.value)
			}
			key.by, list[i] = by.Node, pgtree.Clone(by.Node)
		// In grouping sets, DuckDB takes a position and the expression there for two keys, and does not know a bare constant again.
		case position >= 0 && (!g.inSets || key.value.Node.GetAConst() != nil):
			list[i] = pgtree.Int(int64(position + 1))
		default:
			list[i] = pgtree.Clone(notPosition(key.value))
		}
		g.keys = append(g.keys, key)
	}
}

// movedToFrom gives the rows of a set before they are grouped, since DuckDB takes none in an aggregate.
func (l *lowerer) movedToFrom(s *pg.SelectStmt, set expr) expr {
	alias := l.scope.newAlias("grouped_set")
	from := pgtree.Subquery(pgtree.Select([]*pg.Node{pgtree.Target(set.Node, "value")}), &pg.Alias{Aliasname: alias})
	from.GetRangeSubselect().Lateral = true
	s.FromClause = append(s.FromClause, from)
	return expr{Node: pgtree.Column(alias, "value"), Type: set.Type}
}

// entryNamed is outputNamed for GROUP BY, where a column comes before an output of its name.
func (l *lowerer) entryNamed(n *pg.Node, entries []entry) int {
	found, name := l.positionIn(n, len(entries), "GROUP BY"), bareName(n)
	if name == "" || len(named(l.scope.visible, name)) > 0 {
		return found
	}
	for i, e := range entries {
		if e.name == name && found >= 0 && !pgtree.Equal(e.written, entries[found].written) {
			fail(errs.New(errs.AmbiguousColumn, "GROUP BY %q is ambiguous", name))
		} else if e.name == name {
			found = i
		}
	}
	return found
}

func (g *grouping) keyOf(e expr) *groupKey {
	for i, key := range g.keys {
		if pgtree.Equal(key.value.Node, e.Node) || key.asSeen != nil && pgtree.Equal(key.asSeen, e.Node) {
			return &g.keys[i]
		}
	}
	return nil
}

func (g *grouping) determines(e expr) bool {
	return e.Node.GetColumnRef() != nil && slices.ContainsFunc(g.determined, func(c column) bool { return pgtree.Equal(c.Node, e.Node) })
}

// asGrouped keeps a grouped expression whole, so that DuckDB recognises it in whatever is built on it.
// Where something else is grouped by in its place, any of the group's equal values stands for it.
// Of an outer query's keys, a subquery can use only the columns.
func (l *lowerer) asGrouped(e expr) expr {
	inAggregate := l.inAggregate
	for s := l.scope; s != nil && !inAggregate && (s == l.scope || e.Node.GetColumnRef() != nil); s, inAggregate = s.parent, s.inAggregate {
		if s.groups == nil {
			continue
		}
		if key := s.groups.keyOf(e); key != nil {
			return l.valueOfKey(key, s.groups.inSets, e)
		} else if s.groups.determines(e) {
			return expr{Node: pgtree.Call("any_value", e.Node), Type: e.Type}
		}
	}
	return e
}

func (l *lowerer) valueOfKey(key *groupKey, inSets bool, e expr) expr {
	e = expr{Node: pgtree.Clone(key.value.Node), Type: e.Type}
	switch {
	case key.by == nil:
		return e
	case inSets:
		return l.template("CASE WHEN GROUPING($2) = 0 THEN min($1) END", e.Type, e, expr{Node: key.by})
	}
	return expr{Node: pgtree.Call("min", e.Node), Type: e.Type}
}

func (l *lowerer) groupingBits(n *pg.Node) expr {
	inAggregate, args := l.inAggregate, n.GetGroupingFunc().Args
	l.inAggregate = true
	for i, arg := range args {
		args[i] = l.comparable(l.expr(arg)).Node
	}
	l.inAggregate = inAggregate
	return l.template("$1::int4", int4, expr{Node: n})
}
