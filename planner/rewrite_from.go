package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// fromItem is a table or subquery of a FROM clause, and what the joins above it mean for it.
type fromItem struct {
	node  *pg.Node
	alias string
	// conditions are conjuncts of the query. A row of the item that fails one can be left out with no effect.
	conditions []*pg.Node
	// padded is set if an outer join may put NULLs in the item's place.
	padded bool
	// tangled is set under a NATURAL join or a join with an alias, which rename or merge its columns.
	tangled bool
	// using are its columns that USING names. Unqualified, those of them in foreign are another item's.
	using, foreign []string
	// partners has, by column, the item that USING requires a match in.
	partners map[string]*pg.Node
	// others are the aliases of all the other items.
	others []string
}

func aliasOf(item *pg.Node) *pg.Alias {
	switch x := item.Node.(type) {
	case *pg.Node_RangeVar:
		if x.RangeVar.Alias == nil {
			return &pg.Alias{Aliasname: x.RangeVar.Relname}
		}
		return x.RangeVar.Alias
	case *pg.Node_RangeSubselect:
		return x.RangeSubselect.Alias
	}
	return item.GetRangeFunction().GetAlias()
}

// itemsOf lists what a SELECT reads. Conditions are its WHERE, and any that its result is known to be filtered by.
func itemsOf(s *pg.SelectStmt, conditions []*pg.Node) (items []*fromItem) {
	for _, entry := range s.FromClause {
		items = appendItems(items, fromItem{node: entry, conditions: conditions})
	}
	for _, item := range items {
		for _, other := range items {
			if other != item {
				item.others = append(item.others, types.FoldName(other.alias))
			}
		}
	}
	return items
}

// appendItems hands conditions down a join. ON filters a side unless the join keeps all its rows.
// What is above the join filters a side unless the join pads it: leaving out such a row would
// turn its partner into a padded row, which a condition such as IS NULL might then let through.
func appendItems(items []*fromItem, above fromItem) []*fromItem {
	join := above.node.GetJoinExpr()
	if join == nil {
		if above.alias = aliasOf(above.node).GetAliasname(); above.tangled {
			above.conditions, above.partners = nil, nil
		}
		return append(items, &above)
	}
	keepsLeft := join.Jointype == pg.JoinType_JOIN_LEFT || join.Jointype == pg.JoinType_JOIN_FULL
	keepsRight := join.Jointype == pg.JoinType_JOIN_RIGHT || join.Jointype == pg.JoinType_JOIN_FULL
	using := pgtree.Strings(join.UsingClause)
	for _, side := range []struct {
		node, partner      *pg.Node
		kept, padded, owns bool
	}{{join.Larg, join.Rarg, keepsLeft, keepsRight, !keepsRight}, {join.Rarg, join.Larg, keepsRight, keepsLeft, false}} {
		item := above
		item.node, item.padded, item.partners = side.node, above.padded || side.padded, nil
		item.tangled = above.tangled || join.IsNatural || join.Alias != nil || join.JoinUsingAlias != nil
		if item.using = slices.Concat(above.using, using); !side.owns {
			item.foreign = slices.Concat(above.foreign, using)
		}
		if side.padded {
			item.conditions = nil
		}
		if !side.kept {
			item.conditions = slices.Concat(item.conditions, conjunctsOf(join.Quals))
			if side.node.GetJoinExpr() == nil && len(using) > 0 {
				item.partners = map[string]*pg.Node{}
				for _, name := range using {
					item.partners[name] = side.partner
				}
			}
		}
		items = appendItems(items, item)
	}
	return items
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return types.FoldName(other) == types.FoldName(name) })
}

// ownName returns what a reference names within the item, if it is the item's: a column and any
// fields of it. A name that the item has is its own unless USING says otherwise, or it would be ambiguous.
func (item *fromItem) ownName(ref *pg.ColumnRef, has func(column string) bool) []string {
	parts := pgtree.Strings(ref.Fields)
	switch {
	case pgtree.LastName(ref.Fields) == "":
		return nil
	case len(parts) > 1 && types.FoldName(parts[0]) == types.FoldName(item.alias) && has(parts[1]):
		return parts[1:]
	case len(parts) > 1 && hasName(item.others, parts[0]), hasName(item.foreign, parts[0]), !has(parts[0]):
		return nil
	}
	return parts
}

// substitute copies an expression with the item's columns replaced. It returns nil unless the
// expression has some reference, no subquery, and column gives a replacement for each.
func (item *fromItem) substitute(expr *pg.Node, has func(string) bool, column func(parts []string) *pg.Node) *pg.Node {
	var replacements []*pg.Node
	complete := true
	pgtree.Walk(expr, func(n *pg.Node) bool {
		if ref := n.GetColumnRef(); ref != nil && complete {
			var replacement *pg.Node
			if parts := item.ownName(ref, has); parts != nil {
				replacement = column(parts)
			}
			replacements, complete = append(replacements, replacement), replacement != nil
		}
		complete = complete && n.GetSubLink() == nil
		return complete && n.GetColumnRef() == nil
	})
	if !complete || len(replacements) == 0 {
		return nil
	}
	expr = pgtree.Clone(expr)
	pgtree.Walk(expr, func(n *pg.Node) bool {
		if n.GetColumnRef() == nil {
			return true
		}
		n.Node, replacements = pgtree.Clone(replacements[0]).Node, replacements[1:]
		return false
	})
	return expr
}

// targetName is the name of an entry of a select list, or "" for a star.
func targetName(target *pg.ResTarget) string {
	if target.Name != "" {
		return target.Name
	}
	return pgtree.LastName(target.Val.GetColumnRef().GetFields())
}

func isStar(expr *pg.Node) bool { return pgtree.EndsInStar(expr.GetColumnRef().GetFields()) }

// mayHave is false if the item is a subquery whose text shows that it has no such column.
func (item *fromItem) mayHave(name string) bool {
	sub := item.node.GetRangeSubselect()
	s, renamed := sub.GetSubquery().GetSelectStmt(), pgtree.Strings(sub.GetAlias().GetColnames())
	if s == nil || s.Larg != nil || hasName(renamed, name) {
		return true
	}
	if len(s.ValuesLists) > 0 {
		return len(renamed) < len(s.ValuesLists[0].GetList().GetItems())
	}
	return slices.ContainsFunc(s.TargetList, func(n *pg.Node) bool { return hasName([]string{"", name}, targetName(n.GetResTarget())) })
}

// readBy numbers those of the item's columns that a query may read. It leaves none out.
func (item *fromItem) readBy(s *pg.SelectStmt, columns []string) (read []int) {
	named, all := map[string]bool{}, item.tangled
	isItem := func(name string) bool { return hasName([]string{item.alias}, name) }
	pgtree.Walk(pgtree.Query(s), func(n *pg.Node) bool {
		names, function := pgtree.Strings(n.GetColumnRef().GetFields()), pgtree.Strings(n.GetFuncCall().GetFuncname())
		if len(names) > 1 && hasName(item.others, names[0]) && !isItem(names[0]) && !hasName(columns, names[0]) {
			return false
		}
		// In DuckDB's dialect, COLUMNS picks by a pattern, a.f() is f(a), and an alias is the whole row.
		if len(function) > 0 {
			names, all = function[:len(function)-1], all || hasName(function, "columns")
		}
		all = all || isStar(n) || len(names) > 0 && isItem(names[len(names)-1]) && !hasName(columns, item.alias)
		for _, name := range append(names, pgtree.Strings(n.GetJoinExpr().GetUsingClause())...) {
			named[types.FoldName(name)] = true
		}
		return n != item.node
	})
	for i, name := range columns {
		if all || named[types.FoldName(name)] {
			read = append(read, i)
		}
	}
	return read
}
