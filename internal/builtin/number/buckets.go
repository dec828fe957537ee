package number

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
)

var (
	errBucketCount  = errs.New(errs.InvalidWidthBucket, "count must be greater than zero")
	errBucketNaN    = errs.New(errs.InvalidWidthBucket, "operand, lower bound, and upper bound cannot be NaN")
	errBucketBounds = errs.New(errs.InvalidWidthBucket, "lower and upper bounds must be finite and differ")
)

func buckets() []def.Function {
	return []def.Function{
		def.Built("width_bucket(numeric, numeric, numeric, int4) int4", exactBucket.build),
		def.SQL("width_bucket(float8, float8, float8, int4) int4", "CAST(CASE WHEN $1 IS NULL OR $2 IS NULL OR $3 IS NULL OR $4 IS NULL THEN NULL"+
			when("$4 <= 0", errBucketCount)+when("isnan($1) OR isnan($2) OR isnan($3)", errBucketNaN)+when("isinf($2) OR isinf($3) OR $2 = $3", errBucketBounds)+`
			WHEN $2 < $3 AND $1 < $2 OR $2 > $3 AND $1 > $2 THEN 0
			WHEN $2 < $3 AND $1 >= $3 OR $2 > $3 AND $1 <= $3 THEN CAST($4 AS float8) + 1
			ELSE trunc($4 * ($1 - $2) / ($3 - $2) + 1) END AS int4)`),
		def.Built("width_bucket(anyelement, anyarray) int4", func(c *def.Call) (def.Expr, error) {
			return c.Lower("CAST(CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN (SELECT count(*) FROM unnest($3) AS weft_bounds(weft_bound) WHERE weft_bound <= $1) END AS int4)",
				c.Args[0], c.Args[1], c.SQL("CASE WHEN list_count($1) < len($1) THEN raise('22004', 'thresholds array must not contain NULLs') ELSE $1 END", c.Args[1].Type, c.Args[1]))
		}),
	}
}

var exactBucket = nary("width_bucket", 4, func(args []number) (number, error) {
	x, first, last, count := args[0], args[1], args[2], args[3]
	direction := last.Compare(first)
	switch {
	case count.Sign() <= 0:
		return x, errBucketCount
	case x.IsNaN() || first.IsNaN() || last.IsNaN():
		return x, errBucketNaN
	case !first.IsFinite() || !last.IsFinite() || direction == 0:
		return x, errBucketBounds
	case x.Compare(first) == -direction:
		return numeric.Zero, nil
	case x.Compare(last) != -direction:
		return count.Add(numeric.One)
	}
	// A number that overflows on the way is still right.
	offset, _ := x.Sub(first)
	span, _ := last.Sub(first)
	offset, _ = offset.Mul(count)
	before, _ := offset.DivAt(span, 0, numeric.Floor)
	return before.Add(numeric.One)
}).giving(integerType)
