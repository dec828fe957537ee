// Package general gives PostgreSQL's meaning to the aggregates and window functions that take any type.
package general

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtypes"
)

// Functions lists the package's definitions.
func Functions() []def.Function {
	return []def.Function{
		def.SQL("aggregate count(any) int8", "agg.count($1)"),
		def.Built("aggregate min(anyelement) anyelement", extreme("agg.min($1)")),
		def.Built("aggregate max(anyelement) anyelement", extreme("agg.max($1)")),
		def.SQL("aggregate bool_and(bool) bool", "agg.bool_and($1)"),
		def.SQL("aggregate every(bool) bool", "agg.bool_and($1)"),
		def.SQL("aggregate bool_or(bool) bool", "agg.bool_or($1)"),

		def.SQL("aggregate row_number() int8", "agg.row_number()"),
		def.SQL("aggregate rank() int8", "agg.rank()"),
		def.SQL("aggregate dense_rank() int8", "agg.dense_rank()"),
		def.SQL("aggregate percent_rank() float8", "agg.percent_rank()"),
		def.SQL("aggregate cume_dist() float8", "agg.cume_dist()"),
		def.SQL("aggregate ntile(int4) int4", "agg.ntile($1)::int4"),
		def.SQL("aggregate lag(anyelement, int4 = 1, anyelement = NULL) anyelement", "agg.lag($1, $2, $3)"),
		def.SQL("aggregate lead(anyelement, int4 = 1, anyelement = NULL) anyelement", "agg.lead($1, $2, $3)"),
		def.SQL("aggregate first_value(anyelement) anyelement", "agg.first_value($1)"),
		def.SQL("aggregate last_value(anyelement) anyelement", "agg.last_value($1)"),
		def.SQL("aggregate nth_value(anyelement, int4) anyelement", "agg.nth_value($1, $2)"),

		def.Built("num_nulls(variadic any) int4", countWhere("$1 + ($2 IS NULL)::int4")),
		def.Built("num_nonnulls(variadic any) int4", countWhere("$1 + ($2 IS NOT NULL)::int4")),
	}
}

// extreme gives text for the string types that have no min and max of their own.
func extreme(template string) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		t := c.Result
		if t.Modifiers = nil; pgtypes.Name(t) == "varchar" || pgtypes.Name(t) == "name" {
			t.As = ""
		}
		return c.SQL(template, t, c.Args...), nil
	}
}

func countWhere(step string) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		count := c.SQL("0", c.Result)
		for _, arg := range c.Args {
			count = c.SQL(step, c.Result, count, arg)
		}
		return count, nil
	}
}
