package number

import (
	"math"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

var (
	errOverflow  = errs.New(errs.NumericOutOfRange, "value out of range: overflow")
	errUnderflow = errs.New(errs.NumericOutOfRange, "value out of range: underflow")
	errDomain    = errs.New(errs.NumericOutOfRange, "input is out of range")
)

func floatOperators() (list []def.Function) {
	for _, op := range []string{"+", "-", "*", "/"} {
		for _, signature := range []string{"(float4, float4) float4", "(float4, float8) float8", "(float8, float4) float8", "(float8, float8) float8"} {
			list = append(list, def.Built(op+signature, floatOperator))
		}
	}
	for _, name := range floatNames {
		list = append(list,
			def.SQL(withType(name, "+(T) T"), "$1"),
			def.SQL(withType(name, "-(T) T"), "-$1").Unless(func(c *def.Call) (def.Expr, error) {
				if f, known := floatValue(c.Args[0]); known {
					return floatConstant(-f, c.Result), nil
				}
				return def.Expr{}, nil
			}),
			def.SQL(withType(name, "@(T) T"), "abs($1)"),
			def.SQL(withType(name, "abs(T) T"), "abs($1)"))
	}
	return list
}

// floatOperator checks the range of constants only: a check of each row would hide the operator from the planner.
func floatOperator(c *def.Call) (def.Expr, error) {
	op := c.Function.Name
	x, xKnown := floatValue(c.Args[0])
	y, yKnown := floatValue(c.Args[1])
	if xKnown && yKnown {
		z, err := floatResult(op, x, y, c.Result)
		if err != nil {
			return failing(c, err), nil
		}
		return floatConstant(z, c.Result), nil
	}
	if op == "/" && (!yKnown || y == 0) {
		op = "//"
	}
	a, b := operands(c)
	return c.SQL("$1 "+op+" $2", c.Result, a, b), nil
}

func floatResult(op string, x, y float64, t types.Type) (float64, *errs.Error) {
	z := map[string]float64{"+": x + y, "-": x - y, "*": x * y, "/": x / y}[op]
	if t.ID == types.Float {
		z = float64(float32(z))
	}
	finite := !math.IsInf(x, 0) && !math.IsInf(y, 0)
	switch {
	case op == "/" && y == 0 && !math.IsNaN(x):
		return z, numeric.ErrDivisionByZero
	case finite && math.IsInf(z, 0):
		return z, errOverflow
	case finite && z == 0 && x != 0 && y != 0 && (op == "*" || op == "/"):
		return z, errUnderflow
	}
	return z, nil
}

// raising is a template's way to give one of the program's own errors.
func raising(err *errs.Error) string {
	return "raise('" + err.Code + "', " + types.QuoteText(err.Message) + ")"
}

// failing raises an error only if the query reaches it.
func failing(c *def.Call, err *errs.Error) def.Expr {
	return def.Held(c.SQL(raising(err), types.Of(types.Null)), c.Result)
}

// when is an arm of a CASE that fails.
func when(condition string, err *errs.Error) string {
	return " WHEN " + condition + " THEN " + raising(err)
}

// floatFunctions add PostgreSQL's errors to DuckDB's functions. In DuckDB, NaN is greater than any number.
func floatFunctions() []def.Function {
	logarithm := func(name string) string {
		return "CASE" + when("$1 = 0", numeric.ErrZeroLogarithm) + when("$1 < 0", numeric.ErrNegativeLogarithm) + " ELSE " + name + "($1) END"
	}
	within := func(outside, name string) string {
		return "CASE" + when(outside+" AND NOT isnan($1)", errDomain) + " ELSE " + name + "($1) END"
	}
	squareRoot := "CASE" + when("$1 < 0", numeric.ErrNegativeRoot) + " ELSE sqrt($1) END"
	// These are the last arguments whose results are finite and not zero.
	exponent := "CASE" + when("$1 > 709.782712893384 AND isfinite($1)", errOverflow) +
		when("$1 < CAST('-745.1332191019411' AS float8) AND isfinite($1)", errUnderflow) + " ELSE exp($1) END"
	power := "CASE WHEN isfinite(pow($1, $2)) AND pow($1, $2) <> 0 OR isnan($1) OR isnan($2) THEN pow($1, $2)" +
		when("$1 = 0 AND $2 < 0", numeric.ErrZeroToNegative) + when("$1 < 0 AND floor($2) <> $2", numeric.ErrComplexPower) +
		" WHEN isinf($1) OR isinf($2) OR $1 = 0 THEN pow($1, $2)" +
		when("pow($1, $2) = 0", errUnderflow) + when("isinf(pow($1, $2))", errOverflow) + " END"
	list := []def.Function{
		def.SQL("^(float8, float8) float8", power),
		def.SQL("power(float8, float8) float8", power),
		def.SQL("pow(float8, float8) float8", power),
		def.SQL("atan2(float8, float8) float8", "atan2($1, $2)"),
		def.SQL("pi() float8", "pi()"),
		def.SQL("volatile random() float8", "random()"),
		def.SQL("volatile setseed(float8) void", "CASE WHEN abs($1) > 1 THEN raise('22023', 'a seed must be between -1 and 1') "+
			"WHEN $1 IS NOT NULL THEN coalesce(CAST(setseed($1) AS text), '') END"),
	}
	for _, f := range [][2]string{
		{"sqrt", squareRoot}, {"|/", squareRoot}, {"cbrt", "cbrt($1)"}, {"||/", "cbrt($1)"}, {"exp", exponent},
		{"ln", logarithm("ln")}, {"log", logarithm("log10")}, {"log10", logarithm("log10")},
		{"round", "round_even($1, 0)"}, {"trunc", "trunc($1)"}, {"floor", "floor($1)"}, {"ceil", "ceil($1)"}, {"ceiling", "ceil($1)"},
		{"sign", "CAST(sign($1) AS float8)"}, {"degrees", "$1 / radians(1)"}, {"radians", "radians($1)"},
		{"sin", within("isinf($1)", "sin")}, {"cos", within("isinf($1)", "cos")}, {"tan", within("isinf($1)", "tan")}, {"cot", within("isinf($1)", "cot")},
		{"asin", within("abs($1) > 1", "asin")}, {"acos", within("abs($1) > 1", "acos")}, {"atan", "atan($1)"},
		{"sinh", "sinh($1)"}, {"cosh", "cosh($1)"}, {"tanh", "tanh($1)"},
		{"asinh", "asinh($1)"}, {"acosh", within("$1 < 1", "acosh")}, {"atanh", within("abs($1) > 1", "atanh")},
	} {
		list = append(list, def.SQL(f[0]+"(float8) float8", f[1]))
	}
	return list
}
