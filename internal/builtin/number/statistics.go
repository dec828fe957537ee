package number

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

// spread is a variance or a standard deviation, named as DuckDB's is.
type spread struct {
	name         string
	sample, root bool
}

var spreads = []spread{
	{"var_pop", false, false}, {"var_samp", true, false}, {"variance", true, false},
	{"stddev_pop", false, true}, {"stddev_samp", true, true}, {"stddev", true, true},
}

func statistics() []def.Function {
	// DuckDB gives NaN where a variable that does not vary is the divisor.
	const xVaries = "CASE WHEN agg.regr_sxx($1, $2) <> 0 "
	list := []def.Function{
		def.SQL("aggregate regr_count(float8, float8) int8", "CAST(agg.regr_count($1, $2) AS int8)"),
		def.SQL("aggregate corr(float8, float8) float8", xVaries+"AND agg.regr_syy($1, $2) <> 0 THEN agg.corr($1, $2) END"),
	}
	for _, name := range []string{"regr_slope", "regr_intercept", "regr_r2"} {
		list = append(list, def.SQL("aggregate "+name+"(float8, float8) float8", xVaries+"THEN agg."+name+"($1, $2) END"))
	}
	for _, name := range []string{"covar_pop", "covar_samp", "regr_avgx", "regr_avgy", "regr_sxx", "regr_syy", "regr_sxy"} {
		list = append(list, def.SQL("aggregate "+name+"(float8, float8) float8", "agg."+name+"($1, $2)"))
	}
	for _, s := range spreads {
		for _, name := range floatNames {
			list = append(list, def.SQL("aggregate "+s.name+"("+name+") float8", "agg."+s.name+"($1)"))
		}
		for _, name := range exactNames {
			list = append(list, def.Built("aggregate "+s.name+"("+name+") numeric", s.build))
		}
	}
	return list
}

func spreadOperations() (list []operation) {
	for _, s := range spreads {
		list = append(list, s.finish())
	}
	return list
}

// finish takes a count, a sum and a sum of squares.
func (s spread) finish() operation {
	return nary(s.name, 3, func(args []number) (number, error) {
		return numeric.Variance(args[0], args[1], args[2], s.sample, s.root)
	})
}

func (s spread) build(c *def.Call) (def.Expr, error) {
	e := c.Args[0]
	// Summaries answer DuckDB's own aggregate, which is a double.
	if e.Type.IsExact() && c.Clauses.Over == nil && !c.Clauses.AggDistinct && c.ReadsDataset() {
		return def.Held(aggregated(c, s.name, doubleType, e), numericType), nil
	}
	count := countOf(c, e)
	if s.sample {
		count = c.SQL("nullif($1, 1)", bigintType, count)
	}
	var squares def.Expr
	switch square := multiplied(e, e); {
	case !c.Clauses.AggDistinct && square.Type.ID == types.Decimal && square.Type.Precision+rowDigits <= types.DecimalDigits:
		squares = sumOf(c, square)
	case c.Clauses.Over != nil:
		squares = windowSum(c, def.Held(square, numericType))
	default:
		squares = aggregated(c, squaresTotal, numericType, e)
	}
	return s.finish().of(count, sumOf(c, e), squares), nil
}
