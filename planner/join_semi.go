package planner

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
)

// matchedByIn finds what IN (SELECT …) compares, and computes the subquery if it is small.
func (in *input) matchedByIn(ctx context.Context, link *pg.SubLink, sc scope) (pairs []equality, side *smallSide, err error) {
	if len(link.OperName) > 0 && pgtree.LastName(link.OperName) != "=" {
		return nil, nil, nil
	}
	tested := []*pg.Node{link.Testexpr}
	if row := link.Testexpr.GetRowExpr(); row != nil {
		tested = row.Args
	}
	var places []int
	for place, expr := range tested {
		subject, err := in.translate(ctx, expr)
		if err != nil {
			return nil, nil, err
		}
		if subject != nil && isExpression(subject) {
			pairs, places = append(pairs, equality{subject: subject}), append(places, place)
		}
	}
	most := in.mostJoined(pairs, sc)
	if most == 0 {
		return nil, nil, nil
	}
	if side, err = in.materializeSubquery(ctx, link, len(tested), most, sc); side == nil {
		return nil, nil, err
	}
	for i, place := range places {
		pairs[i].key = pgtree.Column(side.columns[place].Name)
	}
	return pairs, side, nil
}

// matchedByExists does the same for EXISTS (SELECT … FROM one item WHERE …), in which a row of the item has to meet each
// equality. An aggregate would give a row even if none did.
func (in *input) matchedByExists(ctx context.Context, link *pg.SubLink, sc scope) (pairs []equality, side *smallSide, err error) {
	s := link.Subselect.GetSelectStmt()
	if !onlyFilters(s) || len(s.FromClause) != 1 || s.FromClause[0].GetJoinExpr() != nil || namesStorage(s) {
		return nil, nil, nil
	}
	for _, target := range s.TargetList {
		if level, _, err := stability.Of(ctx, in.Conn, target); err != nil || level > stability.Stable && !isStar(target.GetResTarget().Val) {
			return nil, nil, err
		}
	}
	item := itemsOf(s, conjunctsOf(s.WhereClause))[0]
	for _, condition := range item.conditions {
		for _, sides := range sidesOfEquality(condition) {
			if !qualifiedBy(sides[0], in.alias) || !qualifiedBy(sides[1], item.alias) || hasName([]string{item.alias}, in.alias) {
				continue
			}
			if pairs, err = in.appendEquality(ctx, pairs, sides[0], item.keyIn(sides[1])); err != nil {
				return nil, nil, err
			}
		}
	}
	most := in.mostJoined(pairs, sc)
	if most == 0 {
		return nil, nil, nil
	}
	if err := in.rewriteSelect(ctx, s, scope{with: sc.with, dependent: true}); err != nil {
		return nil, nil, err
	}
	side, err = in.materializeItem(ctx, s, item, most, sc)
	return pairs, side, err
}

// qualifiedBy reports whether an expression has no column but under an alias. Across two queries, a bare name may be either's.
func qualifiedBy(expr *pg.Node, alias string) bool {
	qualified := true
	pgtree.Walk(expr, func(n *pg.Node) bool {
		if fields := n.GetColumnRef().GetFields(); fields != nil {
			qualified = qualified && len(fields) == 2 && hasName(pgtree.Strings(fields[:1]), alias)
		}
		return qualified
	})
	return qualified
}

// mostJoined is how many rows of the other side of some equalities are worth computing while planning, which may be none.
func (in *input) mostJoined(pairs []equality, sc scope) int {
	switch {
	case in.servesJoin(pairs):
		return int(min(max(in.Manifest.Rows()/rowsPerKey, mostJoinedRows), mostKeys))
	case len(pairs) == 0 || sc.dependent:
		return 0
	}
	return mostJoinedRows
}

// servesJoin reports whether the subject of some equality is a key of an index.
func (in *input) servesJoin(pairs []equality) bool {
	return slices.ContainsFunc(pairs, func(pair equality) bool {
		subject := in.keySubjectOf(pair.subject)
		return subject != nil && slices.ContainsFunc(in.indexes, func(index heldColumns) bool { return slices.Contains(index.keys, subject.field) })
	})
}
