package number

import (
	"math"
	"math/big"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

var errIntegerRange = errs.New(errs.NumericOutOfRange, "integer out of range")

func integerFunctions() (list []def.Function) {
	for _, name := range integerNames {
		width := bitsOf(def.Type(name))
		list = append(list,
			def.Built(withType(name, "+(T, T) T"), integerOperator("$1 + $2", (*big.Int).Add)),
			def.Built(withType(name, "-(T, T) T"), integerOperator("$1 - $2", (*big.Int).Sub)),
			def.Built(withType(name, "*(T, T) T"), integerOperator("$1 * $2", (*big.Int).Mul)),
			def.Built(withType(name, "/(T, T) T"), integerOperator("$1 // $2", (*big.Int).Quo)),
			def.Built(withType(name, "%(T, T) T"), remainder),
			def.Built(withType(name, "mod(T, T) T"), remainder),
			def.Built(withType(name, "&(T, T) T"), integerOperator("$1 & $2", (*big.Int).And)),
			def.Built(withType(name, "|(T, T) T"), integerOperator("$1 | $2", (*big.Int).Or)),
			def.SQL(withType(name, "#(T, T) T"), "xor(CAST($1 AS "+name+"), CAST($2 AS "+name+"))"),
			def.SQL(withType(name, "~(T) T"), "~$1"),
			def.SQL(withType(name, "+(T) T"), "$1"),
			def.SQL(withType(name, "-(T) T"), "-$1").Unless(func(c *def.Call) (def.Expr, error) {
				n, known := c.Args[0].Int()
				if !known {
					return def.Expr{}, nil
				} else if n == math.MinInt64 || !holds(c.Result, -n) {
					return failing(c, errIntegerRange), nil
				}
				return integerConstant(-n, c.Result), nil
			}),
			def.SQL(withType(name, "@(T) T"), "abs($1)"),
			def.SQL(withType(name, "abs(T) T"), "abs($1)"),
			// Bits that leave are lost, and the count wraps as it does in the processor.
			def.Go(withType(name, "<<(T, int4) T"), func(args []any) (any, error) {
				return args[0].(int64) << (args[1].(int64) & int64(max(width, 32)-1)) << (64 - width) >> (64 - width), nil
			}),
			def.Built(withType(name, ">>(T, int4) T"), func(c *def.Call) (def.Expr, error) {
				shifted := c.SQL("$1 >> ($2 & $3)", bigintType, def.Held(c.Args[0], bigintType), c.Args[1], integerConstant(int64(max(width, 32)-1), bigintType))
				return def.Held(shifted, c.Result), nil
			}),
		)
	}
	// PostgreSQL has an operator for each pair of widths, which decides the type of a parameter or a quoted literal.
	for i, narrow := range integerNames {
		for _, wide := range integerNames[i+1:] {
			for _, op := range []string{"+", "-", "*", "/"} {
				expression := "CAST($1 AS " + wide + ") " + op + " CAST($2 AS " + wide + ")"
				list = append(list, def.Macro(op+"("+narrow+", "+wide+") "+wide, expression), def.Macro(op+"("+wide+", "+narrow+") "+wide, expression))
			}
		}
	}
	for _, name := range integerNames[1:] {
		list = append(list,
			def.SQL(withType(name, "gcd(T, T) T"), "CAST(gcd(CAST($1 AS hugeint), $2) AS "+name+")"),
			def.SQL(withType(name, "lcm(T, T) T"), "CAST(lcm(CAST($1 AS hugeint), $2) AS "+name+")"))
	}
	return list
}

func bitsOf(t types.Type) int { return 8 * duck.Width(&t) }

// holds reports whether an integer type has a value.
func holds(t types.Type, n int64) bool {
	spare := max(64-bitsOf(t), 0)
	if t.ID[0] == 'U' {
		return n >= 0 && uint64(n)<<spare>>spare == uint64(n)
	}
	return n<<spare>>spare == n
}

// operands holds two arguments as the result is held.
func operands(c *def.Call) (a, b def.Expr) {
	a, b = def.Held(c.Args[0], c.Result), def.Held(c.Args[1], c.Result)
	switch {
	case isConstant(a) == isConstant(b) || a.IsNull() || b.IsNull():
		return a, b
	case isConstant(a):
		return bare(a), b
	}
	return a, bare(b)
}

func integerOperator(template string, compute func(z, a, b *big.Int) *big.Int) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		x, xKnown := c.Args[0].Int()
		if y, known := c.Args[1].Int(); known && xKnown && y != 0 {
			if z := compute(new(big.Int), big.NewInt(x), big.NewInt(y)); z.IsInt64() && holds(c.Result, z.Int64()) {
				return integerConstant(z.Int64(), c.Result), nil
			}
		}
		a, b := operands(c)
		return c.SQL(template, c.Result, a, b), nil
	}
}

// remainder avoids a divisor of -1, at which DuckDB overflows for the least integer.
func remainder(c *def.Call) (def.Expr, error) {
	if divisor, known := c.Args[1].Int(); known && divisor != -1 {
		return integerOperator("$1 % $2", (*big.Int).Rem)(c)
	}
	return c.SQL("$1 % CASE WHEN $2 = -1 THEN -$2 ELSE $2 END", c.Result, def.Held(c.Args[0], c.Result), def.Held(c.Args[1], c.Result)), nil
}
