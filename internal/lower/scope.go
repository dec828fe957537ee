package lower

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// DuckDB matches names in any letter case and lets a select list's names stand in most clauses. So
// every reference is resolved here, and is written out with an alias and a name that cannot be mistaken.

// column is a column of an item of FROM.
type column struct {
	name    string
	anyCase bool
	expr
}

func (c column) value() expr { return expr{Node: pgtree.Clone(c.Node), Type: c.Type} }

// item is something that a reference can be qualified by.
type item struct {
	schema, name string
	columns      []column
	// scalar marks a function of one plain column, for which the item's name also stands.
	scalar bool
	// padded marks an item that an outer join fills with NULLs.
	padded     bool
	primaryKey func() []string
}

// scope is what one query can name.
type scope struct {
	parent *scope
	items  []*item
	// visible are the columns that need no qualifier, in the order of *.
	visible []column
	// aliases are those that DuckDB is given.
	aliases []string
	ctes    []*cte
	groups  *grouping
	// inAggregate says that the query stands in the arguments of an aggregate of its parent's.
	inAggregate bool
	// sets are the lists that the query's set-returning functions go through.
	sets []*pg.Node
}

func (s *scope) add(it *item, visible []column) {
	s.items, s.visible = append(s.items, it), append(s.visible, visible...)
}

// enter starts a query's scope, and returns the func that ends it.
func (l *lowerer) enter() (leave func()) {
	outer := *l
	l.scope, l.inAggregate, l.setsAllowed = &scope{parent: l.scope, inAggregate: l.inAggregate}, false, false
	return func() { *l = outer }
}

// newAlias returns an alias that hides no other.
func (s *scope) newAlias(wanted string) string {
	alias := unique(wanted, func(name string) bool {
		for at := s; at != nil; at = at.parent {
			if slices.Contains(at.aliases, name) {
				return true
			}
		}
		return false
	})
	s.aliases = append(s.aliases, types.FoldName(alias))
	return alias
}

func unique(wanted string, taken func(folded string) bool) string {
	name := wanted
	for n := 2; taken(types.FoldName(name)); n++ {
		name = fmt.Sprint(wanted, "_", n)
	}
	return name
}

// distinctNames numbers the names that DuckDB would take for an earlier one.
func distinctNames(names []string) []string {
	taken, distinct := make(map[string]bool, len(names)), make([]string, len(names))
	for i, name := range names {
		distinct[i] = unique(name, func(folded string) bool { return taken[folded] })
		taken[types.FoldName(distinct[i])] = true
	}
	return distinct
}

// columnsOf refers to a relation's columns under an alias that may be empty.
func columnsOf(alias string, r Relation) []column {
	columns := make([]column, len(r.Columns))
	for i, c := range r.Columns {
		parts := []string{alias, c.Name}
		if alias == "" {
			parts = parts[1:]
		}
		columns[i] = column{c.Name, r.AnyCase, expr{Node: pgtree.Column(parts...), Type: c.Type}}
	}
	return columns
}

// refersTo reports whether a lowered tree has a column of one of the items that DuckDB knows by these aliases.
func refersTo(tree *pg.Node, aliases []string) bool {
	return pgtree.Any(tree, func(n *pg.Node) bool {
		fields := n.GetColumnRef().GetFields()
		return len(fields) > 1 && slices.Contains(aliases, types.FoldName(fields[0].GetString_().GetSval()))
	})
}

func (s *scope) isCorrelated(subquery *pg.Node) bool {
	return s != nil && (refersTo(subquery, s.aliases) || s.parent.isCorrelated(subquery))
}
