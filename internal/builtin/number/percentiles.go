package number

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

var errFraction = errs.New(errs.NumericOutOfRange, "a percentile must be between 0 and 1")

func percentiles() []def.Function {
	return []def.Function{
		def.Built("aggregate percentile_cont(float8, float8) float8", percentile(false, continuous)),
		def.Built("aggregate percentile_cont(float8[], float8) float8[]", percentile(false, continuous)),
		def.Built("aggregate percentile_cont(float8, interval) interval", percentile(true, continuousInterval)),
		def.Built("aggregate percentile_cont(float8[], interval) interval[]", percentile(true, continuousInterval)),
		def.Built("aggregate percentile_disc(float8, anyelement) anyelement", plainDiscrete),
		def.Built("aggregate percentile_disc(float8[], anyelement) anyarray", percentile(true, discrete)),
		// DuckDB's own median would pick one of two middle numerics, as it does with text.
		def.SQL("aggregate median(float8) float8", "agg.median($1)"),
		def.Built("aggregate median(numeric) numeric", func(c *def.Call) (def.Expr, error) {
			if e := c.Args[0]; e.Type.ID == types.Decimal {
				return asNumeric(c.SQL("agg.median($1)", e.Type, e)), nil
			}
			return def.Held(c.SQL("agg.median($1)", doubleType, def.Held(c.Args[0], doubleType)), numericType), nil
		}),
		// Of values that are equally common, both servers give the first that they meet.
		def.Built("aggregate mode(anyelement) anyelement", func(c *def.Call) (def.Expr, error) {
			return ordered(c, c.Clauses.AggOrder).SQL("agg.mode($1)", c.Args[0].Type, c.Args[0]), nil
		}),
	}
}

func descending(c *def.Call) bool {
	order := c.Clauses.GetAggOrder()
	return len(order) > 0 && order[0].GetSortBy().GetSortbyDir() == pg.SortByDir_SORTBY_DESC
}

// picker gives one percentile of a list that has no NULL.
type picker func(c *def.Call, values, fraction def.Expr) (def.Expr, error)

func percentile(sorted bool, pick picker) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		if len(c.Clauses.AggOrder) == 0 {
			return def.Expr{}, errs.New(errs.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", c.Function.Name)
		}
		fractions, e := c.Args[0], c.Args[1]
		template := "agg.list($1) FILTER (WHERE $1 IS NOT NULL)"
		if sorted && descending(c) {
			template = "list_reverse_sort(" + template + ")"
		} else if sorted {
			template = "list_sort(" + template + ")"
		}
		values := ordered(c, nil).SQL(template, pgtypes.ArrayOf(e.Type), e)
		if !fractions.Type.IsNested() {
			return pick(c, values, checkedFraction(c, fractions))
		}
		list, fraction := pgtree.Variable("values"), pgtree.Variable("fraction")
		each, err := pick(c, def.Expr{Node: list, Type: values.Type}, checkedFraction(c, def.Expr{Node: fraction, Type: doubleType}))
		if err != nil {
			return each, err
		}
		all := c.SQL("CASE WHEN $1 IS NOT NULL THEN list_transform($2, $3) END", pgtypes.ArrayOf(each.Type),
			def.Expr{Node: list}, def.Expr{Node: pgtree.Variable("fractions")}, def.Expr{Node: pgtree.Lambda([]*pg.Node{fraction}, each.Node)})
		all.Node = pgtree.Invoke([]*pg.Node{list, pgtree.Variable("fractions")}, []*pg.Node{values.Node, fractions.Node}, all.Node)
		return all, nil
	}
}

func checkedFraction(c *def.Call, e def.Expr) def.Expr {
	if f, known := floatValue(e); known && f >= 0 && f <= 1 {
		return e
	}
	return c.SQL("CASE"+when("$1 < 0 OR $1 > 1", errFraction)+" ELSE $1 END", doubleType, e)
}

func discrete(c *def.Call, values, fraction def.Expr) (def.Expr, error) {
	return c.SQL("list_extract($1, CAST(ceil($2 * len($1)) AS int8) + CAST($2 = 0 AS int8))", values.Type.Fields[0].Type, values, fraction), nil
}

// plainDiscrete uses DuckDB's aggregate, which needs no sort, if that picks the same row. Given a
// decimal it multiplies exactly. PostgreSQL's product of doubles has the same ceiling unless the
// fraction's double is enough too large to lift a whole product, as 0.07 × 100 is.
func plainDiscrete(c *def.Call) (def.Expr, error) {
	f, known := floatValue(c.Args[0])
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if e := c.Args[1]; known && f > 0 && f < 1 && len(text) <= 6 && len(c.Clauses.AggOrder) > 0 && !descending(c) {
		limit, _ := new(big.Rat).SetString(text)
		if new(big.Rat).SetFloat64(f).Cmp(limit.Mul(limit, big.NewRat(1<<54+1, 1<<54))) <= 0 {
			return ordered(c, nil).SQL("agg.quantile_disc($1, $2)", e.Type, e, def.Expr{Node: pgtree.Number(text)}), nil
		}
	}
	return percentile(true, discrete)(c)
}

func continuousInterval(c *def.Call, values, fraction def.Expr) (def.Expr, error) {
	at := func(rounding string) def.Expr {
		return c.SQL("list_extract($1, 1 + CAST("+rounding+"($2 * (len($1) - 1)) AS int8))", c.Args[1].Type, values, fraction)
	}
	return c.Lower("$1 + ($2 - $1) * $3", at("floor"), at("ceil"), c.SQL("$2 * (len($1) - 1) % 1", doubleType, values, fraction))
}

func continuous(c *def.Call, values, fraction def.Expr) (def.Expr, error) {
	return def.Expr{Node: pgtree.Call(interpolation.Name, values.Node, fraction.Node, pgtree.Bool(descending(c))), Type: doubleType}, nil
}

// interpolation stands in for DuckDB's quantile_cont, whose last digits differ: it makes 0.28 0.27999999999999997.
var interpolation = duck.Kernel{
	Name: "weft_percentile", Params: []types.Type{pgtypes.ArrayOf(doubleType), doubleType, types.Of(types.Boolean)}, Result: doubleType,
	Start: func(args []duck.Vector, out *duck.Output) func(int) error {
		var values []float64
		return func(row int) error {
			start, count := args[0].Elements(row)
			fraction := duck.Data[float64](&args[1], row+1)[row]
			if count == 0 || !(fraction >= 0 && fraction <= 1) {
				out.SetNull(row)
				return nil
			}
			values = append(values[:0], duck.Data[float64](&args[0].Children[0], start+count)[start:]...)
			duck.Data[float64](&out.Vector, row+1)[row] = interpolate(values, fraction, duck.Data[bool](&args[2], row+1)[row])
			return nil
		}
	},
}

func interpolate(values []float64, fraction float64, descending bool) float64 {
	// This order has NaN last, where cmp has it first.
	compare := func(a, b float64) int { return cmp.Compare(-b, -a) }
	if descending {
		compare = func(a, b float64) int { return cmp.Compare(-a, -b) }
	}
	position := fraction * float64(len(values)-1)
	before := math.Floor(position)
	partition(values, int(before), compare)
	first := values[int(before)]
	if position == before {
		return first
	}
	return first + float64((position-before)*(slices.MinFunc(values[int(before)+1:], compare)-first))
}

// partition puts at an index what a sort would, with nothing less after it. It sorts what is left once that is short, or if it has had bad luck.
func partition(values []float64, index int, compare func(a, b float64) int) {
	for tries := 0; len(values) > 16 && tries < 64; tries++ {
		pivot, low, high := values[len(values)/2], 0, len(values)-1
		for low <= high {
			for compare(values[low], pivot) < 0 {
				low++
			}
			for compare(values[high], pivot) > 0 {
				high--
			}
			if low <= high {
				values[low], values[high] = values[high], values[low]
				low, high = low+1, high-1
			}
		}
		if index < low {
			values = values[:low]
		} else {
			values, index = values[low:], index-low
		}
	}
	slices.SortFunc(values, compare)
}
