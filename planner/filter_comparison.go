package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// mostProbedConstants bounds an IN list that is compared with an expression rather than a column.
const mostProbedConstants = 100

// comparison compares a monotonic subject with constants. Its test is set once they are computed.
type comparison struct {
	test
	whole   *term
	subject *pg.Node
	// op is <, <=, >, >=, between or in.
	op        string
	negated   bool
	constants []*pg.Node
	// array, if set, is an expression that gives the constants.
	array *pg.Node
	// ofKeys is the test for an index, if its field has no bounds in summaries.
	ofKeys test
}

var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "<>": "<>"}

// asComparison returns nil for any other kind of predicate.
func (d *Dataset) asComparison(t *term) *comparison {
	e := t.expr.GetAExpr()
	if e == nil || e.Lexpr == nil || pgtree.Contains[*pg.Node_CollateClause](t.expr) {
		return nil
	}
	c := &comparison{whole: t, subject: e.Lexpr, op: pgtree.LastName(e.Name), constants: e.Rexpr.GetList().GetItems()}
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_OP:
		if mirrored[c.op] == "" {
			return nil
		}
		if c.constants = []*pg.Node{e.Rexpr}; !pgtree.Contains[*pg.Node_ColumnRef](e.Lexpr) {
			c.subject, c.constants, c.op = e.Rexpr, []*pg.Node{e.Lexpr}, mirrored[c.op]
		}
	case pg.A_Expr_Kind_AEXPR_IN:
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN:
		c.op, c.negated = "between", e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		if e.Kind == pg.A_Expr_Kind_AEXPR_OP_ANY && c.op != "=" || e.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL && c.op != "<>" || pgtree.Contains[*pg.Node_ColumnRef](e.Rexpr) {
			return nil
		}
		c.array = e.Rexpr
	default:
		return nil
	}
	if c.op == "=" || c.op == "<>" {
		c.op, c.negated = "in", c.op == "<>"
	}
	// Grafana and Tableau cast a text column to text.
	if cast := c.subject.GetTypeCast(); cast != nil && len(cast.TypeName.Typmods) == 0 && d.fieldOf(cast.Arg) >= 0 {
		if m := d.monotonic(c.subject); m != nil && m.family == textFamily {
			c.subject = cast.Arg
		}
	}
	if d.monotonic(c.subject) == nil || slices.ContainsFunc(c.constants, pgtree.Contains[*pg.Node_ColumnRef]) {
		return nil
	}
	return c
}

// constantList is a comparison's constants as DuckDB computed them.
type constantList struct {
	// typ is the type that they share. Bare strings have none: they take the subject's.
	typ     types.Type
	untyped bool
	subject types.Type
	// values has each as the subject's type, if the subject is a field and that loses nothing.
	values []any
	null   []bool
	// short is set if they are doubles, each too small to equal two integers.
	short bool
}

// lossless reports whether DuckDB compares a field with constants without merging any of its values.
func (d *Dataset) lossless(k *constantList) bool {
	t, c := k.subject, k.typ
	switch {
	case k.untyped || c.ID == types.Null || t.Equal(c) || t.IsExact() && c.IsExact() && t.ID != types.UHugeInt && c.ID != types.UHugeInt:
		return true
	case t.IsInteger():
		return k.short
	case t.IsFloat():
		return c.IsNumber()
	case t.ID == types.Date:
		return c.ID == types.Timestamp || c.ID == types.TimestampTZ && isUTC(d.Zone)
	case t.ID == types.Timestamp:
		return c.ID == types.Date || c.ID == types.TimestampTZ && isUTC(d.Zone)
	}
	return (t.ID == types.TimestampTZ || t.ID == types.TimestampNS) && (c.ID == types.Date || c.ID == types.Timestamp)
}

// orderly reports whether DuckDB compares a subject with constants without reordering its values.
func (d *Dataset) orderly(k *constantList) bool {
	from, to := familyOf(k.subject), familyOf(k.typ)
	return d.lossless(k) || from != otherFamily && d.castKeepsOrder(from, to)
}

// chooseTest picks the comparison's test, given its constants, which are nil if they could not be computed.
func (d *Dataset) chooseTest(c *comparison, k *constantList) (err error) {
	field := d.fieldOf(c.subject)
	if k != nil && field >= 0 && len(k.values) == len(k.null) && keyindex.Sortable(k.subject) && d.lossless(k) {
		spans := c.spans(field, k)
		if spans != nil && c.negated {
			spans = notTest{spans}
		}
		if spans != nil && ordinal.Ordered(k.subject) {
			c.test = spans
			return nil
		}
		// The ordinals of times with a zone tell only which are equal.
		if k.subject.ID == types.Interval || c.op == "in" && !c.negated {
			c.ofKeys = spans
		}
	}
	if k == nil || !d.orderly(k) || k.untyped && len(c.constants) > mostProbedConstants {
		c.test, err = d.probeOf(c.whole)
		return err
	}
	// Which side of each constant the subject lies on is monotonic too, and decides the comparison.
	var witnesses []*pg.Node
	if c.array != nil || len(c.constants) > mostProbedConstants {
		witnesses = c.rankWitnesses(pgtree.RawExpr(d.freeName("constant")))
		c.constants = nil
	}
	for i, constant := range c.constants {
		switch c.op {
		case "in":
			witnesses = append(witnesses, pgtree.Op("<", c.subject, constant), pgtree.Op(">", c.subject, constant))
		case "between":
			witnesses = append(witnesses, pgtree.Op([]string{">=", "<="}[i], c.subject, constant))
		default:
			witnesses = append(witnesses, pgtree.Op(c.op, c.subject, constant))
		}
	}
	c.test, err = d.newProbe(c.whole.fields[0], c.whole.expr, witnesses)
	return err
}

// list is the constants as an array.
func (c *comparison) list() *pg.Node {
	if c.array != nil {
		return c.array
	}
	return &pg.Node{Node: &pg.Node_AArrayExpr{AArrayExpr: &pg.A_ArrayExpr{Elements: c.constants}}}
}

// rankWitnesses count the constants below the subject, and those not above it.
func (c *comparison) rankWitnesses(constant *pg.Node) (witnesses []*pg.Node) {
	for _, op := range []string{"<", "<="} {
		below := pgtree.Lambda([]*pg.Node{constant}, pgtree.Op(op, constant, c.subject))
		witnesses = append(witnesses, pgtree.Call("len", pgtree.Call("list_filter", c.list(), below)))
	}
	return witnesses
}

// spans returns nil if a constant falls between two of the field's values, which is left to a probe.
func (c *comparison) spans(field int, k *constantList) test {
	var values []ordinal.Value
	for i, value := range k.values {
		if value != nil {
			values = append(values, keyValueOf(k.subject, value))
		} else if c.op != "in" || k.untyped && !k.null[i] {
			return nil
		}
	}
	if c.op == "in" {
		// x = ANY of no values is false even where x is NULL.
		if len(k.values) == 0 {
			return constantTest{false}
		}
		return pointsTest(field, k.subject, values, slices.Contains(k.null, true))
	}
	var s span
	switch c.op {
	case "<", "<=":
		s.high = end{values[0], true, c.op == "<"}
	case ">", ">=":
		s.low = end{values[0], true, c.op == ">"}
	default:
		if ordinal.Compare(values[0], values[1]) > 0 {
			return spanTest{field: field, typ: k.subject}
		}
		s = span{end{values[0], true, false}, end{values[1], true, false}}
	}
	return spanTest{field: field, typ: k.subject, spans: []span{s}}
}
