package planner

import (
	"math/big"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// linearTerm is a factor times a field, or a constant if field is -1.
type linearTerm struct {
	field  int
	factor *big.Rat
}

// linear returns an expression as a sum of multiples of numeric fields, or nil if it is not one, or
// may round otherwise than a double does. DuckDB's / gives a double; its // and a numeric's quotient round.
func (d *Dataset) linear(expr *pg.Node) []linearTerm {
	if field := d.fieldOf(expr); field >= 0 && d.fields[field].Type.IsNumber() && d.fields[field].Type.ID != types.Float {
		return []linearTerm{{field, big.NewRat(1, 1)}}
	}
	if constant := exactLiteral(expr); constant != nil {
		return []linearTerm{{-1, constant}}
	}
	if cast := expr.GetTypeCast(); cast != nil {
		return d.linearCast(cast)
	}
	if call := expr.GetFuncCall(); pgtree.FuncName(call) == "weft_float8" && len(call.Args) == 1 {
		return d.linear(call.Args[0])
	}
	e := expr.GetAExpr()
	if e == nil || e.Kind != pg.A_Expr_Kind_AEXPR_OP {
		return nil
	}
	left, right := d.linear(e.Lexpr), d.linear(e.Rexpr)
	switch op, constant := pgtree.LastName(e.Name), exactLiteral(e.Rexpr); {
	case right == nil || left == nil && e.Lexpr != nil:
		return nil
	case op == "+":
		return append(left, right...)
	case op == "-":
		return append(left, scaled(right, big.NewRat(-1, 1))...)
	case op == "*" && constant != nil:
		return scaled(left, constant)
	case op == "*" && exactLiteral(e.Lexpr) != nil:
		return scaled(right, left[0].factor)
	case op == "/" && constant != nil && constant.Sign() != 0:
		return scaled(left, new(big.Rat).Inv(constant))
	}
	return nil
}

func scaled(terms []linearTerm, by *big.Rat) (out []linearTerm) {
	for _, t := range terms {
		out = append(out, linearTerm{t.field, new(big.Rat).Mul(t.factor, by)})
	}
	return out
}

// linearCast sees through a cast to a double, and through one to an exact type that has room for every digit after the point.
func (d *Dataset) linearCast(cast *pg.TypeCast) []linearTerm {
	if field := d.fieldOf(cast.Arg); field >= 0 {
		if !widens(d.fields[field].Type, cast.TypeName) {
			return nil
		}
		return []linearTerm{{field, big.NewRat(1, 1)}}
	}
	terms := d.linear(cast.Arg)
	if isDoubleName(castName(cast.TypeName)) {
		return terms
	}
	rounds := func(t linearTerm) bool {
		step := t.factor
		if t.field >= 0 {
			step = new(big.Rat).Quo(step, powerOfTen(d.fields[t.field].Type.Scale))
		}
		return !hasScale(step, scaleOfCast(cast.TypeName)) || t.field >= 0 && d.fields[t.field].Type.IsFloat()
	}
	if makesDouble(cast.Arg) || slices.ContainsFunc(terms, rounds) {
		return nil
	}
	return terms
}

// makesDouble reports whether a linear expression turns an exact number into a double on the way.
func makesDouble(expr *pg.Node) bool {
	return pgtree.Any(expr, func(n *pg.Node) bool {
		return n.GetFuncCall() != nil || isDoubleName(castName(n.GetTypeCast().GetTypeName())) || pgtree.LastName(n.GetAExpr().GetName()) == "/"
	})
}

// widens reports whether a cast changes no value of a type, but for a double's rounding.
func widens(from types.Type, to *pg.TypeName) bool {
	switch name, scale := castName(to), scaleOfCast(to); {
	case isDoubleName(name):
		return from.IsNumber()
	case name == "numeric" && scale >= 0:
		precision := int(to.Typmods[0].GetAConst().GetIval().GetIval())
		return from.IsExact() && scale >= from.Scale && precision-scale >= from.WholeDigits()
	default:
		return from.IsInteger() && (duck.Width(&from) < integerWidths[name] || name == pgtypes.Name(from) && from.ID != types.HugeInt)
	}
}
