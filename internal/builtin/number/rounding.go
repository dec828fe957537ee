package number

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// rounding is named as DuckDB's function is.
type rounding struct {
	name string
	mode numeric.Rounding
}

var (
	round   = rounding{"round", numeric.HalfAway}
	trunc   = rounding{"trunc", numeric.TowardZero}
	floor   = rounding{"floor", numeric.Floor}
	ceiling = rounding{"ceil", numeric.Ceiling}
)

func roundings() []def.Function {
	return []def.Function{
		def.Built("round(numeric) numeric", round.build),
		def.Built("round(numeric, int4) numeric", round.build),
		def.Built("trunc(numeric) numeric", trunc.build),
		def.Built("trunc(numeric, int4) numeric", trunc.build),
		def.Built("floor(numeric) numeric", floor.build),
		def.Built("ceil(numeric) numeric", ceiling.build),
		def.Built("ceiling(numeric) numeric", ceiling.build),
	}
}

func roundingOperations() (list []operation) {
	for _, r := range []rounding{round, trunc, floor, ceiling} {
		list = append(list, r.general(), r.quotient())
	}
	return list
}

// general takes a number and how many digits to keep.
func (r rounding) general() operation {
	return binary(r.name, func(n, digits number) (number, error) {
		scale, _ := digits.Int()
		return n.RoundAsked(scale, r.mode)
	})
}

// quotient takes a dividend, a divisor and how many digits to keep, and gives those digits without their point.
func (r rounding) quotient() operation {
	return nary(r.name+"_quotient", 3, func(args []number) (number, error) {
		scale, _ := args[2].Int()
		n, err := args[0].DivRounded(args[1], int(scale), r.mode)
		return n.Shift(int(scale)), err
	}).giving(types.DecimalOf(types.DecimalDigits, 0))
}

func (r rounding) build(c *def.Call) (def.Expr, error) {
	digits := integerConstant(0, integerType)
	if len(c.Args) > 1 {
		digits = c.Args[1]
	}
	return r.apply(c, c.Args[0], digits), nil
}

func (r rounding) apply(c *def.Call, e, digits def.Expr) def.Expr {
	asked, known := digits.Int()
	if !known || isConstant(e) || e.IsNull() || max(asked, -asked) > types.DecimalDigits {
		return r.general().of(e, digits)
	}
	scale, held := int(asked), sizeOf(e.Type)
	// Rounding may carry into one more digit.
	result := size{wholeDigits(e) + 1, max(scale, 0)}
	switch call := e.Node.GetFuncCall(); {
	case e.Type.IsExact() && scale == held.scale:
		return asNumeric(e)
	case e.Type.IsExact() && scale > held.scale && (size{held.whole, scale}).fits():
		return asNumeric(def.Held(e, size{held.whole, scale}.decimal()))
	case e.Type.ID == types.Decimal && scale == 0:
		return asNumeric(c.SQL(r.name+"($1)", types.DecimalOf(e.Type.Precision, 0), e))
	case e.Type.ID == types.Decimal && scale > 0 && scale < held.scale:
		return asNumeric(c.SQL(r.name+"($1, $2)", types.DecimalOf(e.Type.Precision, scale), e, bare(digits)))
	case scale >= 0 && pgtree.FuncName(call) == divide.name && size{max(result.whole, wordDigits+1) + scale + 1, scale}.fits():
		unscaled := r.quotient().of(def.Expr{Node: call.Args[0]}, def.Expr{Node: call.Args[1]}, bare(digits))
		unscaled = def.Held(unscaled, types.DecimalOf(result.digits(), 0))
		if scale > 0 {
			unscaled = multiplied(unscaled, exactConstant(numeric.FromUnscaled(1, scale)))
		}
		return asNumeric(def.Held(unscaled, result.decimal()))
	case result.fits():
		return asNumeric(def.Held(r.general().of(e, digits), result.decimal()))
	}
	return r.general().of(e, digits)
}

// wholeDigits is sizeOf's bound, or a better one for a quotient or an average of numbers that have one.
func wholeDigits(e def.Expr) int {
	if e.From == nil || pgtree.FuncName(e.Node.GetFuncCall()) != divide.name {
		return sizeOf(e.Type).whole
	}
	whole := sizeOf(tightened(e.From.Args[0]).Type).whole
	if e.From.Function.Name == "avg" {
		return whole
	}
	if e.From.Function.Name == "/" {
		if divisor, known := exactValue(e.From.Args[1]); known && divisor.IsFinite() {
			return max(0, whole+divisor.Scale()-divisor.Digits()+1)
		} else if e.From.Args[1].Type.IsExact() {
			return whole + e.From.Args[1].Type.Scale
		}
	}
	return sizeOf(e.Type).whole
}
