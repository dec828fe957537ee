package number

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/numeric"
)

var (
	squareRoot = unary("sqrt", number.Sqrt)
	exponent   = unary("exp", number.Exp)
	naturalLog = unary("ln", number.Ln)
	commonLog  = unary("log10", func(n number) (number, error) { return n.Log(numeric.FromInt(10)) })
	logarithm  = binary("log", func(base, n number) (number, error) { return n.Log(base) })
	wholeTimes = binary("div", func(a, b number) (number, error) { return a.DivAt(b, 0, numeric.TowardZero) })
	gcd        = binary("gcd", number.GCD)
	lcm        = binary("lcm", number.LCM)
	factorial  = unary("factorial", func(n number) (number, error) {
		whole, _ := n.Int()
		return numeric.Factorial(whole)
	})
	signOf = unary("sign", func(n number) (number, error) {
		if n.IsNaN() {
			return n, nil
		}
		return numeric.FromInt(int64(n.Sign())), nil
	})

	plainOperations = []operation{squareRoot, exponent, naturalLog, commonLog, logarithm, wholeTimes, gcd, lcm, factorial, signOf, exactBucket}
)

func exactFunctions() []def.Function {
	return []def.Function{
		def.Built("sqrt(numeric) numeric", squareRoot.build),
		def.Built("exp(numeric) numeric", exponent.build),
		def.Built("ln(numeric) numeric", naturalLog.build),
		def.Built("log(numeric) numeric", commonLog.build),
		def.Built("log10(numeric) numeric", commonLog.build),
		def.Built("log(numeric, numeric) numeric", logarithm.build),
		def.Built("div(numeric, numeric) numeric", wholeTimes.build),
		def.Built("gcd(numeric, numeric) numeric", gcd.build),
		def.Built("lcm(numeric, numeric) numeric", lcm.build),
		def.Built("factorial(int8) numeric", factorial.build),
		def.Built("trim_scale(numeric) numeric", trimScale.build),
		def.Built("sign(numeric) numeric", func(c *def.Call) (def.Expr, error) {
			if held := (size{whole: 1}).decimal(); c.Args[0].Type.IsExact() {
				return asNumeric(def.Held(c.SQL("sign($1)", integerType, c.Args...), held)), nil
			}
			return signOf.build(c)
		}),
		def.Macro("min_scale(numeric) int4", "scale(trim_scale($1))"),
		def.Go("scale(numeric) int4", func(args []any) (any, error) {
			if n := numeric.MustParse(args[0].(string)); n.IsFinite() {
				return n.Scale(), nil
			}
			return nil, nil
		}),
	}
}
