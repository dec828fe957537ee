package number

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/types"
)

// The aggregates that give a types.Numeric.
const (
	sumTotal     = "weft_sum"
	squaresTotal = "weft_sum_squares"
)

func sums() []def.Function {
	list := []def.Function{
		def.SQL("aggregate sum(int2) int8", "CAST(agg.sum($1) AS int8)"),
		def.SQL("aggregate sum(int4) int8", "CAST(agg.sum($1) AS int8)"),
		def.Built("aggregate sum(int8) numeric", exactSum),
		def.Built("aggregate sum(numeric) numeric", exactSum),
		def.SQL("aggregate sum(float4) float4", "CAST(agg.sum($1) AS float4)"),
		def.SQL("aggregate sum(float8) float8", "agg.sum($1)"),
		def.SQL("aggregate avg(float4) float8", "agg.avg($1)"),
		def.SQL("aggregate avg(float8) float8", "agg.avg($1)"),
	}
	for _, name := range exactNames {
		list = append(list, def.Built(withType(name, "aggregate avg(T) numeric"), func(c *def.Call) (def.Expr, error) {
			return madeBy(c, divide.of(sumOf(c, c.Args[0]), countOf(c, c.Args[0]))), nil
		}))
	}
	for _, name := range integerNames {
		for _, function := range []string{"bit_and", "bit_or", "bit_xor"} {
			list = append(list, def.SQL("aggregate "+function+withType(name, "(T) T"), "agg."+function+"($1)"))
		}
	}
	return list
}

func exactSum(c *def.Call) (def.Expr, error) { return sumOf(c, c.Args[0]), nil }

// ordered is the call with another ORDER BY, and no WITHIN GROUP.
func ordered(c *def.Call, order []*pg.Node) *def.Call {
	other := *c
	other.Clauses = &pg.FuncCall{AggDistinct: c.Clauses.AggDistinct, AggFilter: c.Clauses.AggFilter, Over: c.Clauses.Over, AggOrder: order}
	return &other
}

// aggregated applies an aggregate to which the order of its values means nothing, and which has each once under DISTINCT.
func aggregated(c *def.Call, function string, result types.Type, e def.Expr) def.Expr {
	if c.Clauses.AggDistinct {
		e = withoutScale(e)
	}
	return ordered(c, nil).SQL("agg."+function+"($1)", result, e)
}

func countOf(c *def.Call, e def.Expr) def.Expr { return aggregated(c, "count", bigintType, e) }

func sumOf(c *def.Call, e def.Expr) def.Expr {
	switch {
	case e.Type.ID == types.Decimal:
		return asNumeric(aggregated(c, "sum", types.DecimalOf(types.DecimalDigits, e.Type.Scale), e))
	case e.Type.IsInteger() && e.Type.ID != types.UHugeInt:
		return aggregated(c, "sum", types.Of(types.HugeInt), e)
	case c.Clauses.Over != nil:
		return windowSum(c, def.Held(e, numericType))
	}
	sum := aggregated(c, sumTotal, numericType, e)
	if c.Clauses.AggDistinct {
		sum = round.general().of(sum, aggregated(c, "max", integerType, scaleOf.of(e)))
	}
	return sum
}
