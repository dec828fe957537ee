package number

import (
	"math"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

var (
	toFloat4 = unary("float4", same).giving(types.Of(types.Float))
	toFloat8 = unary("float8", same).giving(doubleType)
	fit      = nary("fit", 3, func(args []number) (number, error) {
		precision, _ := args[1].Int()
		scale, _ := args[2].Int()
		return args[0].Fit(int(precision), int(scale))
	})
)

func casts() []def.Function {
	list := []def.Function{
		def.Built("cast(numeric) numeric", constrain),
		def.SQL("cast(bool) int4", "CAST($1 AS int4)"),
		def.SQL("cast(int4) bool", "$1 <> 0"),
		def.Built("cast(int2) oid", toOID),
		def.Built("cast(int4) oid", toOID),
		def.SQL("cast(int8) oid", "CASE WHEN $1 < 0 OR $1 > 4294967295 THEN raise('22003', 'OID out of range') ELSE $1 END"),
		def.SQL("cast(oid) int4", "CAST(xor($1, 2147483648) - 2147483648 AS int4)"),
		def.SQL("cast(oid) int8", "$1"),
	}
	for _, source := range numberNames {
		for _, target := range numberNames {
			build := toInteger
			if target == "numeric" {
				build = toNumeric
			} else if def.Type(target).IsFloat() {
				build = toFloat
			}
			if source != target {
				list = append(list, def.Built("cast("+source+") "+target, build))
			}
		}
	}
	return list
}

func toOID(c *def.Call) (def.Expr, error) {
	if n, known := c.Args[0].Int(); known {
		return integerConstant(n&math.MaxUint32, c.Result), nil
	}
	return c.SQL("$1 & 4294967295", c.Result, def.Held(c.Args[0], bigintType)), nil
}

// toInteger leaves rounding to DuckDB, which takes a float's half to even and a decimal's away from zero.
func toInteger(c *def.Call) (def.Expr, error) {
	e := c.Args[0]
	if n, known := exactValue(e); known {
		if whole, fits := n.Int(); fits && holds(c.Result, whole) {
			return integerConstant(whole, c.Result), nil
		}
	}
	if e.Type.ID == types.Numeric && wholeDigits(e) < types.DecimalDigits {
		e = round.apply(c, e, integerConstant(0, integerType))
	}
	return def.Held(e, c.Result), nil
}

func toFloat(c *def.Call) (def.Expr, error) {
	e, convert, exact := c.Args[0], toFloat8, floatDigits
	if c.Result.ID == types.Float {
		convert, exact = toFloat4, 7
	}
	if n, known := exactValue(e); known {
		if f, err := n.Float(bitsOf(c.Result)); err == nil {
			return floatConstant(f, c.Result), nil
		}
	}
	if f, known := floatValue(e); known && c.Result.ID == types.Double {
		return floatConstant(f, c.Result), nil
	} else if known && f != 0 && float32(f) == 0 {
		return failing(c, errUnderflow), nil
	}
	// DuckDB rounds a long decimal twice.
	if e.Type.Precision > exact || e.Type.IsInteger() && bitsOf(e.Type) > 64 || e.Type.ID == types.BigNum {
		return convert.of(e), nil
	}
	return def.Held(e, c.Result), nil
}

func toNumeric(c *def.Call) (def.Expr, error) {
	e := c.Args[0]
	if f, known := floatValue(e); known {
		return exactConstant(numeric.FromFloat(f, bitsOf(e.Type))), nil
	} else if e.Type.IsFloat() {
		return madeBy(c, def.Held(e, numericType)), nil
	}
	return asNumeric(e), nil
}

// constrain applies a precision and a scale. Those that no DECIMAL has arrive as modifiers.
func constrain(c *def.Call) (def.Expr, error) {
	e, t := c.Args[0], c.Result
	switch {
	case t.ID == types.Decimal:
		if n, known := exactValue(e); known && n.IsFinite() {
			if fitted, err := n.Fit(t.Precision, t.Scale); err == nil {
				return def.Held(exactConstant(fitted), t), nil
			}
		}
		return def.Held(e, t), nil
	case len(t.Modifiers) == 0:
		return asNumeric(e), nil
	}
	limits := [2]int32{}
	copy(limits[:], t.Modifiers)
	return def.Held(fit.of(e, integerConstant(int64(limits[0]), integerType), integerConstant(int64(limits[1]), integerType)), t), nil
}
