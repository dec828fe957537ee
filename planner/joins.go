package planner

import (
	"context"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// narrowByJoins adds to a filter the keys of the small tables and subqueries that the input must match.
func (in *input) narrowByJoins(ctx context.Context, s *pg.SelectStmt, filter Filter, others []*fromItem, sc scope) (Filter, error) {
	c := &compiler{Dataset: in.Dataset}
	add := func(pair equality, side *smallSide) error {
		t, err := in.analyze(ctx, pair.subject)
		if t == nil || len(t.fields) != 1 || side == nil {
			return err
		}
		if _, _, unknown := resolveColumns(pair.key, side.columns, ""); unknown != nil {
			return nil
		}
		key, err := sql.ToDuck(pair.key)
		if err != nil {
			return err
		}
		text, err := sql.ToDuck(t.expr)
		keys := fmt.Sprintf("SELECT DISTINCT %s AS k FROM %s WHERE (%[1]s) IS NOT NULL", key, side.from)
		found := &comparison{whole: &term{pgtree.RawExpr("(" + text + ") IN (" + keys + ")"), t.fields}, subject: t.expr, op: "in",
			array: pgtree.RawExpr("(SELECT coalesce(list(k), []) FROM (" + keys + "))")}
		if filter = filter.and(conjunct{test: found, fields: t.fields}); in.monotonic(t.expr) != nil {
			c.comparisons = append(c.comparisons, found)
		} else if err == nil {
			found.test, err = in.probeOf(found.whole)
		}
		return err
	}
	for _, other := range others {
		pairs, err := in.equalities(ctx, other)
		if err != nil {
			return filter, err
		}
		var side *smallSide
		if len(pairs) > 0 && !namesStorage(s) {
			side, err = in.materializeItem(ctx, s, other, sc)
		}
		for i := 0; i < len(pairs) && err == nil; i++ {
			err = add(pairs[i], side)
		}
		if err != nil {
			return filter, err
		}
	}
	for _, condition := range in.conditions {
		link := condition.GetSubLink()
		if link == nil || link.SubLinkType != pg.SubLinkType_ANY_SUBLINK || len(link.OperName) > 0 && pgtree.LastName(link.OperName) != "=" || slices.Contains(sc.inherited, condition) {
			continue
		}
		subject, err := in.translate(ctx, link.Testexpr)
		var side *smallSide
		if subject != nil && isExpression(subject) {
			side, err = in.materializeSubquery(ctx, link, sc)
		}
		if side != nil {
			err = add(equality{subject, pgtree.Column(side.columns[0].Name)}, side)
		}
		if err != nil {
			return filter, err
		}
	}
	return filter, c.ask(ctx, c.comparisons)
}

// namesStorage reports whether a query refers to a table in a way that a subquery in its place would not answer to.
func namesStorage(s *pg.SelectStmt) (found bool) {
	pgtree.Walk(pgtree.Query(s), func(n *pg.Node) bool {
		fields := n.GetColumnRef().GetFields()
		found = found || len(fields) > 2 || hasName(pgtree.Strings(fields), "rowid")
		return !found
	})
	return found
}

// equality has a subject in the dataset's columns, and a key in those of another item.
type equality struct{ subject, key *pg.Node }

// equalities finds the input's expressions that must equal one which may be another item's.
func (in *input) equalities(ctx context.Context, other *fromItem) (pairs []equality, err error) {
	for _, name := range in.using {
		if i := in.index(name); in.partners[name] == other.node && i >= 0 && in.exprs[i] != nil {
			pairs = append(pairs, equality{in.exprs[i], pgtree.Column(name)})
		}
	}
	for _, condition := range in.conditions {
		e := condition.GetAExpr()
		if e == nil || e.Kind != pg.A_Expr_Kind_AEXPR_OP || pgtree.LastName(e.Name) != "=" || e.Lexpr == nil || other.tangled {
			continue
		}
		for _, sides := range [][2]*pg.Node{{e.Lexpr, e.Rexpr}, {e.Rexpr, e.Lexpr}} {
			key := other.keyIn(sides[1])
			if key == nil || in.mentions(sides[1]) {
				continue
			}
			if level, _, err := stabilityOf(ctx, in.Conn, key); err != nil {
				return nil, err
			} else if level != immutable {
				continue
			}
			subject, err := in.translate(ctx, sides[0])
			if err != nil {
				return nil, err
			}
			if subject != nil {
				pairs = append(pairs, equality{subject, key})
			}
		}
	}
	return pairs, nil
}

// keyIn restates an expression in the item's bare columns, or returns nil if it has a collation or may have other columns.
// A name from USING may be either side's, and an unqualified one is checked once the columns are known.
func (item *fromItem) keyIn(expr *pg.Node) *pg.Node {
	doubtful := false
	pgtree.Walk(expr, func(n *pg.Node) bool {
		fields := n.GetColumnRef().GetFields()
		doubtful = doubtful || n.GetCollateClause() != nil || len(fields) == 1 && (hasName(item.using, pgtree.LastName(fields)) || len(item.others) > 1)
		return !doubtful
	})
	if doubtful {
		return nil
	}
	return item.substitute(expr, func(string) bool { return true }, func(parts []string) *pg.Node {
		if len(parts) > 1 {
			return nil
		}
		return pgtree.Column(parts[0])
	})
}

// checkAmbiguity reports an unqualified name that two items have, which would pass once the input's columns are gone.
func (a *aggregation) checkAmbiguity(ctx context.Context, items []*fromItem) error {
	var bare []string
	pgtree.Walk(pgtree.Query(a.query), func(n *pg.Node) bool {
		isOutput := n.GetSortBy() != nil && a.outputNamed(n.GetSortBy().Node) != nil || slices.Contains(a.query.DistinctClause, n) && a.outputNamed(n) != nil
		if fields := n.GetColumnRef().GetFields(); !isOutput && len(fields) == 1 && a.in.mentions(n) && !hasName(a.in.using, pgtree.LastName(fields)) {
			bare = append(bare, pgtree.LastName(fields))
		}
		return !isOutput && n.GetRangeSubselect() == nil && n.GetSubLink() == nil && n.GetCommonTableExpr() == nil && n.GetJoinExpr() == nil
	})
	for _, item := range items {
		if item == a.in.fromItem || item.tangled || !slices.ContainsFunc(bare, item.mayHave) {
			continue
		}
		columns, err := a.in.columnsOf(ctx, selectAll(item.node), a.scope)
		for _, name := range bare {
			if types.Find(columns, name) >= 0 {
				return errs.New(errs.AmbiguousColumn, "column reference %q is ambiguous", name).WithHint("Write %s.%s or %s.%[2]s.", a.in.alias, name, item.alias)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
