package planner

import (
	"context"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// Filter is a predicate, ready to be judged. The zero Filter takes every row.
type Filter struct {
	conjuncts []conjunct
}

type conjunct struct {
	// expr is what a scan applies. It is nil for a conjunct that only prunes.
	expr *pg.Node
	test test
	// fields is nil if the conjunct depends on more than the row.
	fields []int
	// keys is set for each field of a join that an index can serve.
	keys *keySet
}

func (f Filter) and(more ...conjunct) Filter { return Filter{slices.Concat(f.conjuncts, more)} }

func (f Filter) test() test {
	all := make(andTest, len(f.conjuncts))
	for i, c := range f.conjuncts {
		all[i] = c.test
	}
	return all
}

func (f Filter) exprs() (exprs []*pg.Node) {
	for _, c := range f.conjuncts {
		if c.expr != nil {
			exprs = append(exprs, c.expr)
		}
	}
	return exprs
}

// where is the clause that applies the filter, or "".
func (f Filter) where() (string, error) {
	exprs := f.exprs()
	if len(exprs) == 0 {
		return "", nil
	}
	text, err := sql.ToDuck(pgtree.And(exprs...))
	return " WHERE " + text, err
}

// conjunctsOf splits a predicate, which may be nil, at its ANDs.
func conjunctsOf(expr *pg.Node) (parts []*pg.Node) {
	if expr == nil {
		return nil
	}
	if b := expr.GetBoolExpr(); b == nil || b.Boolop != pg.BoolExprType_AND_EXPR {
		return []*pg.Node{expr}
	}
	for _, arg := range expr.GetBoolExpr().Args {
		parts = append(parts, conjunctsOf(arg)...)
	}
	return parts
}

// Filter compiles resolved predicates that must all hold.
func (d *Dataset) Filter(ctx context.Context, predicates ...*pg.Node) (f Filter, err error) {
	c := &compiler{Dataset: d}
	for _, predicate := range predicates {
		for _, expr := range conjunctsOf(predicate) {
			next := conjunct{expr: expr}
			if next.test, err = c.compile(ctx, expr); err != nil {
				return f, err
			}
			t, err := d.analyze(ctx, expr)
			if err != nil {
				return f, err
			}
			if t != nil {
				next.fields = append([]int{}, t.fields...)
			}
			f.conjuncts = append(f.conjuncts, next)
		}
	}
	return f, c.settle(ctx)
}

// compiler turns predicates into tests. It collects comparisons, so that one query computes all their constants.
type compiler struct {
	*Dataset
	comparisons []*comparison
}

func (c *compiler) compile(ctx context.Context, expr *pg.Node) (test, error) {
	if b := expr.GetBoolExpr(); b != nil {
		tests := make([]test, len(b.Args))
		for i, arg := range b.Args {
			var err error
			if tests[i], err = c.compile(ctx, arg); err != nil {
				return nil, err
			}
		}
		switch b.Boolop {
		case pg.BoolExprType_AND_EXPR:
			return andTest(tests), nil
		case pg.BoolExprType_OR_EXPR:
			return anyOf(tests), nil
		}
		return notTest{tests[0]}, nil
	}
	if spelled := spellDistinct(expr); spelled != nil {
		return c.compile(ctx, spelled)
	}
	t, err := c.analyze(ctx, expr)
	switch {
	case err != nil || t == nil || len(t.fields) > 1:
		return unknownTest{}, err
	case len(t.fields) == 0:
		return c.compileConstant(ctx, t.expr)
	}
	if direct := c.compileDirect(t.expr); direct != nil {
		return direct, nil
	}
	if found := c.asComparison(t); found != nil {
		c.comparisons = append(c.comparisons, found)
		return found, nil
	}
	return c.probeOf(t)
}

// spellDistinct restates a column's IS [NOT] DISTINCT FROM a constant by = and IS NULL, and returns nil for anything else.
func spellDistinct(expr *pg.Node) *pg.Node {
	e := expr.GetAExpr()
	if e.GetKind() != pg.A_Expr_Kind_AEXPR_DISTINCT && e.GetKind() != pg.A_Expr_Kind_AEXPR_NOT_DISTINCT || e.Lexpr.GetColumnRef() == nil || pgtree.Contains[*pg.Node_ColumnRef](e.Rexpr) {
		return nil
	}
	same := pgtree.Or(pgtree.And(pgtree.IsNull(e.Lexpr), pgtree.IsNull(e.Rexpr)), pgtree.And(pgtree.Not(pgtree.IsNull(e.Lexpr)), pgtree.Not(pgtree.IsNull(e.Rexpr)), pgtree.Op("=", e.Lexpr, e.Rexpr)))
	if e.Kind == pg.A_Expr_Kind_AEXPR_DISTINCT {
		return pgtree.Not(same)
	}
	return same
}

// probeOf tests any predicate of one field.
func (d *Dataset) probeOf(t *term) (test, error) {
	return d.newProbe(t.fields[0], t.expr, d.usefulWitnesses(d.witnesses(t.expr)[t.fields[0]]))
}

func (c *compiler) compileConstant(ctx context.Context, expr *pg.Node) (test, error) {
	if b := expr.GetAConst().GetBoolval(); b != nil {
		return constantTest{b.Boolval}, nil
	}
	text, err := sql.ToDuck(pgtree.Cast(expr, string(types.Boolean)))
	if err != nil {
		return nil, err
	}
	_, rows, err := c.evaluate(ctx, "SELECT "+text)
	if len(rows) != 1 {
		return unknownTest{}, err
	}
	return constantTest{rows[0][0]}, nil
}

// compileDirect handles what needs no constant computed: IS NULL, a boolean column, and a prefix of a text.
func (c *compiler) compileDirect(expr *pg.Node) test {
	if field := c.fieldOf(expr); field >= 0 && c.fields[field].Type.ID == types.Boolean {
		return pointsTest(field, c.fields[field].Type, []ordinal.Value{ordinal.Encode(c.fields[field].Type, true)}, false)
	}
	if null := expr.GetNullTest(); null != nil && c.fieldOf(null.Arg) >= 0 {
		if null.Nulltesttype == pg.NullTestType_IS_NULL {
			return isNullTest{c.fieldOf(null.Arg)}
		}
		return notTest{isNullTest{c.fieldOf(null.Arg)}}
	}

	var subject *pg.Node
	var pattern string
	negated, wildcard := false, 0
	if e := expr.GetAExpr(); e != nil && (pgtree.LastName(e.Name) == "~~" || pgtree.LastName(e.Name) == "!~~") &&
		(e.Kind == pg.A_Expr_Kind_AEXPR_LIKE || e.Kind == pg.A_Expr_Kind_AEXPR_OP) {
		subject, pattern, negated = e.Lexpr, textLiteral(e.Rexpr), pgtree.LastName(e.Name) == "!~~"
		wildcard = strings.IndexAny(pattern, `%_\`)
	} else if call := expr.GetFuncCall(); call != nil && len(call.Args) == 2 && pgtree.FuncName(call) == "starts_with" {
		subject, pattern = call.Args[0], textLiteral(call.Args[1])+"%"
		wildcard = len(pattern) - 1
	}
	field := c.fieldOf(subject)
	if field < 0 || c.fields[field].Type.ID != types.Varchar || wildcard <= 0 {
		return nil
	}
	var prefixed test = spanTest{field: field, typ: c.fields[field].Type, spans: []span{prefixSpan(pattern[:wildcard])}}
	if pattern[wildcard:] != "%" {
		// The prefix is needed, and not enough.
		whole, err := c.newProbe(field, expr, nil)
		if err != nil || negated {
			return nil
		}
		return andTest{prefixed, whole}
	}
	if negated {
		return notTest{prefixed}
	}
	return prefixed
}
