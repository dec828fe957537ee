package number

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

var (
	add       = binary("add", number.Add)
	subtract  = binary("subtract", number.Sub)
	multiply  = binary("multiply", number.Mul)
	divide    = binary("divide", number.Div)
	modulo    = binary("modulo", number.Mod)
	power     = binary("power", number.Pow)
	negate    = unary("negate", infallible(number.Neg))
	absolute  = unary("abs", infallible(number.Abs))
	trimScale = unary("trim_scale", infallible(number.TrimScale))
	scaleOf   = unary("scale", func(n number) (number, error) { return numeric.FromInt(int64(n.Scale())), nil }).giving(integerType)
)

func exactOperators() []def.Function {
	return []def.Function{
		def.Built("+(numeric, numeric) numeric", arithmetic("+", add)),
		def.Built("-(numeric, numeric) numeric", arithmetic("-", subtract)),
		def.Built("*(numeric, numeric) numeric", arithmetic("*", multiply)),
		def.Built("%(numeric, numeric) numeric", arithmetic("%", modulo)),
		def.Built("mod(numeric, numeric) numeric", arithmetic("%", modulo)),
		def.Built("/(numeric, numeric) numeric", func(c *def.Call) (def.Expr, error) { return madeBy(c, divide.of(c.Args...)), nil }),
		def.Built("^(numeric, numeric) numeric", power.build),
		def.Built("power(numeric, numeric) numeric", power.build),
		def.Built("pow(numeric, numeric) numeric", power.build),
		def.Built("+(numeric) numeric", func(c *def.Call) (def.Expr, error) { return asNumeric(c.Args[0]), nil }),
		def.Built("-(numeric) numeric", keepingSize("-$1", negate)),
		def.Built("@(numeric) numeric", keepingSize("abs($1)", absolute)),
		def.Built("abs(numeric) numeric", keepingSize("abs($1)", absolute)),
		def.Built("comparable(numeric) numeric", func(c *def.Call) (def.Expr, error) { return withoutScale(c.Args[0]), nil }),
	}
}

// madeBy records the call that an expression stands for.
func madeBy(c *def.Call, e def.Expr) def.Expr {
	e.From = c
	return e
}

// withoutScale makes equal numbers of one type alike.
func withoutScale(e def.Expr) def.Expr {
	if e.Type.ID != types.Numeric {
		return e
	}
	return def.Held(trimScale.of(e), numericType)
}

// size bounds the digits of a number on each side of the point.
type size struct{ whole, scale int }

func (s size) digits() int { return s.whole + s.scale }

func (s size) fits() bool { return s.digits() <= types.DecimalDigits }

func (s size) decimal() types.Type { return types.DecimalOf(max(s.digits(), 1), s.scale) }

// sizeOf gives a type that no DECIMAL holds a size that never fits.
func sizeOf(t types.Type) size {
	if t.IsExact() {
		return size{t.WholeDigits(), t.Scale}
	}
	return size{whole: 1 << 20}
}

// tightened gives a constant the narrowest type.
func tightened(e def.Expr) def.Expr {
	if n, known := exactValue(e); known {
		return exactConstant(n)
	}
	return e
}

func arithmetic(op string, o operation) def.Builder {
	return func(c *def.Call) (def.Expr, error) { return combined(op, o, c.Args[0], c.Args[1]), nil }
}

func multiplied(a, b def.Expr) def.Expr { return combined("*", multiply, a, b) }

// combined uses DuckDB's operator where every result fits a DECIMAL.
func combined(op string, o operation, first, second def.Expr) def.Expr {
	if folded, ok := o.fold(first, second); ok {
		return folded
	}
	a, b := tightened(first), tightened(second)
	left, right := sizeOf(a.Type), sizeOf(b.Type)
	result := size{max(left.whole, right.whole), max(left.scale, right.scale)}
	switch op {
	case "+", "-":
		result.whole++
	case "*":
		// DuckDB keeps a product of two narrow numbers narrow, even if it overflows.
		if left.digits()+right.digits() > wordDigits && max(left.digits(), right.digits()) <= wordDigits {
			a, b = widened(a, b)
		}
		result = size{sizeOf(a.Type).whole + sizeOf(b.Type).whole, left.scale + right.scale}
	}
	// DuckDB drops the type of any operator that has a NULL literal.
	if !result.fits() || a.IsNull() || b.IsNull() {
		return o.of(first, second)
	}
	if a.Type.ID != types.Decimal && b.Type.ID != types.Decimal {
		a = def.Held(a, sizeOf(a.Type).decimal())
	}
	return asNumeric(def.Expr{Node: pgtree.Op(op, a.Node, b.Node), Type: result.decimal()})
}

// widened takes the longer factor to 128 bits, but leaves a constant plain for the planner.
func widened(a, b def.Expr) (_, _ def.Expr) {
	if isConstant(a) || !isConstant(b) && sizeOf(a.Type).digits() < sizeOf(b.Type).digits() {
		return a, def.Held(b, types.DecimalOf(wordDigits+1, b.Type.Scale))
	}
	return def.Held(a, types.DecimalOf(wordDigits+1, a.Type.Scale)), b
}

func keepingSize(template string, o operation) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		e := c.Args[0]
		if held := sizeOf(e.Type); held.fits() && !isConstant(e) && !e.IsNull() {
			return asNumeric(c.SQL(template, held.decimal(), def.Held(e, held.decimal()))), nil
		}
		return o.of(e), nil
	}
}
