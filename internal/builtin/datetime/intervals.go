package datetime

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/types"
)

func intervals() []def.Function {
	divide := def.Go("/(interval, float8) interval", binary(pgtime.Divide))
	total := def.Go("sum_of_intervals(interval[]) interval", unary(sumList))
	sum := func(c *def.Call) (def.Expr, error) {
		if c.Clauses.GetAggDistinct() {
			return c.SQL(total.DuckName()+"(agg.list($1))", c.Result, c.Args...), nil
		}
		// DuckDB has no sum of intervals.
		return c.SQL(`to_months(agg.sum(year($1) * 12 + month($1))::int4) + to_days(agg.sum(day($1))::int4) +
			to_microseconds(agg.sum(hour($1) * 3600000000 + minute($1) * 60000000 + microsecond($1))::int8)`, c.Result, c.Args...), nil
	}
	return []def.Function{
		folding(def.Go("+(interval, interval) interval", binary(func(a, b types.Span) (types.Span, error) { return pgtime.Sum(a, b) }))),
		folding(def.Go("-(interval, interval) interval", binary(pgtime.Difference))),
		folding(def.Go("-(interval) interval", unary(pgtime.Negate))),
		folding(def.Go("*(interval, float8) interval", binary(pgtime.Multiply))),
		def.Macro("*(float8, interval) interval", "$2 * $1"),
		folding(divide),
		def.Go("justify_hours(interval) interval", unary(pgtime.JustifyHours)),
		def.Go("justify_days(interval) interval", unary(pgtime.JustifyDays)),
		def.Go("justify_interval(interval) interval", unary(pgtime.Justify)),
		total,
		def.Built("aggregate sum(interval) interval", sum),
		def.Built("aggregate avg(interval) interval", func(c *def.Call) (def.Expr, error) {
			all, err := sum(c)
			count := c.SQL("agg.count($1)", bigintType, c.Args...)
			return c.SQL(divide.DuckName()+"($1, $2::float8)", c.Result, all, count), err
		}),
	}
}

func sumList(list []any) (any, error) {
	var spans []types.Span
	for _, v := range list {
		if v != nil {
			spans = append(spans, v.(types.Span))
		}
	}
	if spans == nil {
		return nil, nil
	}
	return pgtime.Sum(spans...)
}
