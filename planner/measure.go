package planner

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// state is a number that is kept for some rows, and merged to give an aggregate.
type state string

const (
	countState   state = "count"
	sumState     state = "sum"
	minState     state = "min"
	maxState     state = "max"
	meanState    state = "mean"
	squaresState state = "squares"
)

// measure is something that is aggregated: a field, or a sum of multiples of fields.
type measure struct {
	expr *pg.Node
	sql  string
	typ  types.Type
	// name starts the names of its states' columns.
	name   string
	terms  []linearTerm
	states []state
	// weights has an entry for each term, once they are needed.
	weights []*big.Rat
}

// linearTerm is a factor times a field, or a constant if field is -1.
type linearTerm struct {
	field  int
	factor *big.Rat
}

// plain reports whether the measure is one field as it stands.
func (m *measure) plain() bool { return len(m.terms) == 1 && m.terms[0].factor == nil }

func (m *measure) fields() (fields []int) {
	for _, t := range m.terms {
		if t.field >= 0 && !slices.Contains(fields, t.field) {
			fields = append(fields, t.field)
		}
	}
	return fields
}

func (m *measure) sumType() types.Type {
	switch {
	case m.typ.IsFloat():
		return types.Of(types.Double)
	case m.typ.ID == types.Decimal:
		return types.DecimalOf(38, m.typ.Scale)
	}
	return types.Of(types.HugeInt)
}

// merger is SQL that gives an aggregate from states. In it {state} is a column, and # takes any FILTER.
type merger struct {
	sql    string
	states []state
}

const (
	countSQL   = "sum({count})#"
	squaresSQL = duck.SpreadFunction + "(CAST({count} AS DOUBLE), {mean}, {squares})#"
	sampleSQL  = "CASE WHEN " + countSQL + " > 1 THEN " + squaresSQL + " / (" + countSQL + " - 1) END"
	wholeSQL   = "CASE WHEN " + countSQL + " > 1 THEN " + squaresSQL + " / " + countSQL + " WHEN " + countSQL + " = 1 THEN 0 END"
)

var spreadStates = []state{countState, meanState, squaresState}

var mergers = map[string]merger{
	"count":       {"CAST(coalesce(" + countSQL + ", 0) AS BIGINT)", []state{countState}},
	"sum":         {"sum({sum})#", []state{sumState}},
	"min":         {"min({min})#", []state{minState}},
	"max":         {"max({max})#", []state{maxState}},
	"avg":         {"CAST(sum({sum})# AS DOUBLE) / CAST(" + countSQL + " AS DOUBLE)", []state{sumState, countState}},
	"variance":    {sampleSQL, spreadStates},
	"var_samp":    {sampleSQL, spreadStates},
	"var_pop":     {wholeSQL, spreadStates},
	"stddev":      {"sqrt(" + sampleSQL + ")", spreadStates},
	"stddev_samp": {"sqrt(" + sampleSQL + ")", spreadStates},
	"stddev_pop":  {"sqrt(" + wholeSQL + ")", spreadStates},
}

// spell fills in the merger for a measure's columns in a relation.
func (g merger) spell(relation string, m *measure, filter string) string {
	pairs := []string{"#", filter}
	for _, s := range g.states {
		pairs = append(pairs, "{"+string(s)+"}", types.QuoteName(relation)+"."+types.QuoteName(m.name+string(s)))
		if !slices.Contains(m.states, s) {
			m.states = append(m.states, s)
		}
	}
	return strings.NewReplacer(pairs...).Replace(g.sql)
}

// measureFor returns the measure from which an aggregate of an expression follows, or nil.
// Guarded says that the query may keep some rows from the expression, on which a rollup would compute it.
func (r *rollup) measureFor(ctx context.Context, function string, expr *pg.Node, guarded bool) (*measure, error) {
	t, err := r.analyze(ctx, expr)
	if err != nil || t == nil {
		return nil, err
	}
	text, err := sql.ToDuck(expr)
	if err != nil {
		return nil, err
	}
	known := slices.IndexFunc(r.measures, func(m *measure) bool { return m.sql == text })
	m := &measure{expr: expr, sql: text, name: r.freeName(fmt.Sprint("measure_", len(r.measures), "_"))}
	switch field := r.fieldOf(t.expr); {
	case known >= 0:
		m = r.measures[known]
	case field >= 0:
		m.typ, m.terms = r.fields[field].Type, []linearTerm{{field: field}}
	default:
		if m.terms = r.linear(t.expr); m.terms == nil {
			return nil, nil
		}
		// FLOAT arithmetic rounds each row too coarsely to be done on the sums instead.
		if m.typ, err = r.typeOfSum(ctx, m); !m.typ.IsNumber() || m.typ.ID == types.Float {
			return nil, err
		}
	}
	switch summable := m.typ.IsNumber() && m.typ.ID != types.UHugeInt; {
	case function == "count":
	case function == "min" || function == "max":
		if !m.plain() || !ordinal.Ordered(m.typ) {
			return nil, nil
		}
	case !summable, function != "sum" && function != "avg" && !m.plain():
		return nil, nil
	}
	if guarded && !m.plain() {
		if safe, err := r.neverOverflows(ctx, t); !safe {
			return nil, err
		}
	}
	if known < 0 {
		r.measures = append(r.measures, m)
	}
	return m, nil
}

// linear returns an expression as a sum of multiples of numeric fields, or nil if it is not one, or may round.
func (d *Dataset) linear(expr *pg.Node) []linearTerm {
	if field := d.fieldOf(expr); field >= 0 && d.fields[field].Type.IsNumber() && d.fields[field].Type.ID != types.Float {
		return []linearTerm{{field, big.NewRat(1, 1)}}
	}
	if constant := exactLiteral(expr); constant != nil {
		return []linearTerm{{-1, constant}}
	}
	if cast := expr.GetTypeCast(); cast != nil {
		if field := d.fieldOf(cast.Arg); field >= 0 && widens(d.fields[field].Type, cast.TypeName) {
			return []linearTerm{{field, big.NewRat(1, 1)}}
		}
		return nil
	}
	e := expr.GetAExpr()
	if e == nil || e.Kind != pg.A_Expr_Kind_AEXPR_OP {
		return nil
	}
	left, right := d.linear(e.Lexpr), d.linear(e.Rexpr)
	scaled := func(terms []linearTerm, by *big.Rat) (out []linearTerm) {
		for _, t := range terms {
			out = append(out, linearTerm{t.field, new(big.Rat).Mul(t.factor, by)})
		}
		return out
	}
	switch op := pgtree.LastName(e.Name); {
	case right == nil || left == nil && e.Lexpr != nil:
		return nil
	case op == "+":
		return append(left, right...)
	case op == "-":
		return append(left, scaled(right, big.NewRat(-1, 1))...)
	case op == "*" && exactLiteral(e.Rexpr) != nil:
		return scaled(left, right[0].factor)
	case op == "*" && exactLiteral(e.Lexpr) != nil:
		return scaled(right, left[0].factor)
	}
	return nil
}

// exactLiteral reads a number that is written in few enough plain digits to be an integer or a decimal.
func exactLiteral(n *pg.Node) *big.Rat {
	if cast := n.GetTypeCast(); cast != nil {
		return castLiteral(cast)
	}
	if integer := n.GetAConst().GetIval(); integer != nil {
		return big.NewRat(int64(integer.Ival), 1)
	}
	digits := n.GetAConst().GetFval().GetFval()
	if digits == "" || len(digits) > 18 || strings.Trim(digits, "-.0123456789") != "" {
		return nil
	}
	number, _ := new(big.Rat).SetString(digits)
	return number
}

// castLiteral reads a number under a cast to an exact type that does not round it, as a parameter is.
func castLiteral(cast *pg.TypeCast) *big.Rat {
	inner, name := cast.Arg, pgtree.LastName(cast.TypeName.Names)
	if isBareString(inner) {
		inner = pgtree.Number(textLiteral(inner))
	}
	number, scale := exactLiteral(inner), 0
	if name == "numeric" && len(cast.TypeName.Typmods) == 2 {
		scale = int(cast.TypeName.Typmods[1].GetAConst().GetIval().GetIval())
	} else if integerWidths[name] == 0 {
		return nil
	}
	if number == nil || len(cast.TypeName.ArrayBounds) > 0 {
		return nil
	}
	if digits, exact := number.FloatPrec(); !exact || digits > scale {
		return nil
	}
	return number
}

// integerWidths are the bytes of the types that a cast may name.
var integerWidths = map[string]int{"int2": 2, "int4": 4, "int8": 8, "hugeint": 16}

// widens reports whether a cast changes no value of a type, but for a double's rounding.
func widens(from types.Type, to *pg.TypeName) bool {
	switch name := pgtree.LastName(to.Names); {
	case len(to.ArrayBounds) > 0:
		return false
	case name == "float8" || name == "double":
		return from.IsNumber()
	case name == "numeric" && len(to.Typmods) == 2:
		precision, scale := int(to.Typmods[0].GetAConst().GetIval().GetIval()), int(to.Typmods[1].GetAConst().GetIval().GetIval())
		return from.IsExact() && scale >= from.Scale && precision-scale >= from.WholeDigits()
	default:
		return from.IsInteger() && (duck.Width(&from) < integerWidths[name] || name == pgtypes.Name(from) && from.ID != types.HugeInt)
	}
}
