package number

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
)

// mostNumericSteps bounds a series of numerics, which is made whole before its first row is read.
const mostNumericSteps = 1_000_000

var errZeroStep = errs.New(errs.InvalidParameter, "step size cannot equal zero")

func series() []def.Function {
	list := []def.Function{def.Go("generate_series(numeric, numeric, numeric = 1) setof numeric", numericSeries)}
	for _, name := range integerNames[1:] {
		list = append(list,
			def.SQL(withType(name, "generate_series(T, T) setof T"), "CAST(generate_series($1, $2) AS "+name+"[])"),
			def.SQL(withType(name, "generate_series(T, T, T) setof T"),
				"CAST(generate_series($1, $2, CASE"+when("$3 = 0", errZeroStep)+" ELSE $3 END) AS "+name+"[])"))
	}
	return list
}

func numericSeries(args []any) (any, error) {
	next, last, step := numeric.MustParse(args[0].(string)), numeric.MustParse(args[1].(string)), numeric.MustParse(args[2].(string))
	if !next.IsFinite() || !last.IsFinite() || !step.IsFinite() {
		return nil, errs.New(errs.InvalidParameter, "the start, stop and step of a series cannot be NaN or infinity")
	} else if step.Sign() == 0 {
		return nil, errZeroStep
	}
	span, err := last.Sub(next)
	if err == nil {
		span, err = span.DivAt(step, 0, numeric.Floor)
	}
	// A long number counts for several.
	most := mostNumericSteps / (1 + (max(next.Digits(), last.Digits())+max(next.Scale(), step.Scale()))/50)
	if err == nil && span.Compare(numeric.FromInt(int64(most))) >= 0 {
		err = errs.New(errs.LimitExceeded, "this series of numerics is longer than the limit of %d", most).
			WithHint("Generate integers, and multiply them by the step.")
	}
	values := []any{}
	for ; err == nil && next.Compare(last) != step.Sign(); next, err = next.Add(step) {
		values = append(values, next.String())
	}
	return values, err
}
