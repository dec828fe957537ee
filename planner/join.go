package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
	"github.com/weftdb/weft/sql"
)

// narrowByJoins adds to the filter the keys of the small tables and subqueries that the input must match, and replaces nothing.
// Only an index makes it worth waiting for a large item.
func (r *reading) narrowByJoins(ctx context.Context) (bool, error) {
	if r.NoPruning {
		return false, nil
	}
	in, s, sc := r.in, r.query, r.scope
	j := &joinKeys{in: in, compiler: compiler{Dataset: in.Dataset}}
	for _, other := range r.items {
		if other == in.fromItem {
			continue
		}
		pairs, err := in.equalities(ctx, other)
		var side *smallSide
		if most := in.mostJoined(pairs, sc); most > 0 && (!r.large[other.node] || in.servesJoin(pairs)) && !namesStorage(s) {
			side, err = in.materializeItem(ctx, s, other, most, sc)
		}
		if err := cmp.Or(err, j.add(ctx, pairs, side)); err != nil {
			return false, err
		}
	}
	for _, condition := range in.conditions {
		var pairs []equality
		var side *smallSide
		var err error
		switch link := condition.GetSubLink(); {
		case slices.Contains(sc.inherited, condition):
		case link.GetSubLinkType() == pg.SubLinkType_ANY_SUBLINK:
			pairs, side, err = in.matchedByIn(ctx, link, sc)
		case link.GetSubLinkType() == pg.SubLinkType_EXISTS_SUBLINK:
			pairs, side, err = in.matchedByExists(ctx, link, sc)
		}
		if err := cmp.Or(err, j.add(ctx, pairs, side)); err != nil {
			return false, err
		}
	}
	r.matches.Filter = r.matches.and(j.conjuncts...)
	return false, j.ask(ctx, j.comparisons)
}

// joinKeys collects conjuncts that only prune, since the query still makes its joins.
type joinKeys struct {
	compiler
	in        *input
	conjuncts []conjunct
}

func (j *joinKeys) add(ctx context.Context, pairs []equality, side *smallSide) error {
	if side == nil {
		return nil
	}
	pairs = slices.DeleteFunc(pairs, func(pair equality) bool {
		_, _, unknown := resolveColumns(pair.key, side.columns, "")
		return unknown != nil
	})
	served, pairs, err := j.in.keysOf(ctx, pairs, side)
	j.conjuncts = append(j.conjuncts, served...)
	for i := 0; i < len(pairs) && len(side.rows) <= mostJoinedRows && err == nil; i++ {
		err = j.addComparison(ctx, pairs[i], side)
	}
	return err
}

func (j *joinKeys) addComparison(ctx context.Context, pair equality, side *smallSide) error {
	t, err := j.analyze(ctx, pair.subject)
	if t == nil || len(t.fields) != 1 {
		return err
	}
	key, err := sql.ToDuck(pair.key)
	if err != nil {
		return err
	}
	text, err := sql.ToDuck(t.expr)
	keys := fmt.Sprintf("SELECT DISTINCT %s AS k FROM %s WHERE (%[1]s) IS NOT NULL", key, side.from)
	found := &comparison{whole: &term{pgtree.RawExpr("(" + text + ") IN (" + keys + ")"), t.fields}, subject: t.expr, op: "in",
		array: pgtree.RawExpr("(SELECT coalesce(list(k), []) FROM (" + keys + "))")}
	if j.conjuncts = append(j.conjuncts, conjunct{test: found, fields: t.fields}); j.monotonic(t.expr) != nil {
		j.comparisons = append(j.comparisons, found)
	} else if err == nil {
		found.test, err = j.probeOf(found.whole)
	}
	return err
}

// namesStorage reports whether a query refers to a table in a way that a subquery in its place would not answer to.
func namesStorage(s *pg.SelectStmt) bool {
	return pgtree.Any(pgtree.Query(s), func(n *pg.Node) bool {
		fields := n.GetColumnRef().GetFields()
		return len(fields) > 2 || hasName(pgtree.Strings(fields), "rowid")
	})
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
		for _, sides := range sidesOfEquality(condition) {
			if other.tangled || in.mentions(sides[1]) || other.padded && !keepsNull(sides[1]) {
				continue
			}
			if pairs, err = in.appendEquality(ctx, pairs, sides[0], other.keyIn(sides[1])); err != nil {
				return nil, err
			}
		}
	}
	return pairs, nil
}

// sidesOfEquality has them both ways round, or nothing for any other condition.
func sidesOfEquality(condition *pg.Node) [][2]*pg.Node {
	e := condition.GetAExpr()
	if e == nil || e.Kind != pg.A_Expr_Kind_AEXPR_OP || pgtree.LastName(e.Name) != "=" || e.Lexpr == nil {
		return nil
	}
	return [][2]*pg.Node{{e.Lexpr, e.Rexpr}, {e.Rexpr, e.Lexpr}}
}

// appendEquality adds nothing unless the key, which may be nil, follows from the other side's row and the subject from the input's.
func (in *input) appendEquality(ctx context.Context, pairs []equality, subject, key *pg.Node) ([]equality, error) {
	if key == nil {
		return pairs, nil
	}
	if level, _, err := stability.Of(ctx, in.Conn, key); err != nil || level != stability.Immutable {
		return pairs, err
	}
	subject, err := in.translate(ctx, subject)
	if subject == nil {
		return pairs, err
	}
	return append(pairs, equality{subject, key}), nil
}

// keepsNull reports whether an expression is sure to be NULL in a row that an outer join pads. One such as coalesce(k.id, 0)
// has a value there that none of the table's rows gives.
func keepsNull(expr *pg.Node) bool {
	switch call := expr.GetFuncCall(); {
	case expr.GetTypeCast() != nil:
		return keepsNull(expr.GetTypeCast().Arg)
	case pgtree.FuncName(call) == "weft_trim_scale", pgtree.FuncName(call) == "rtrim":
		return keepsNull(call.Args[0])
	}
	return expr.GetColumnRef() != nil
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
