// Package number gives PostgreSQL's meaning to numeric, arithmetic and the aggregates of numbers.
//
// A numeric is held as an integer or a DECIMAL for as long as all its values have one scale and are
// sure to fit, since DuckDB computes those fastest and the planner understands them. Otherwise it is
// a types.Numeric.
package number

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
)

// Functions lists the package's definitions.
func Functions() []def.Function {
	return slices.Concat(
		integerFunctions(), floatOperators(), floatFunctions(), degreeFunctions(), exactOperators(), exactFunctions(), roundings(),
		casts(), textCasts(), series(), buckets(), sums(), statistics(), percentiles(), formats(),
	)
}

var (
	integerNames = []string{"int2", "int4", "int8"}
	floatNames   = []string{"float4", "float8"}
	exactNames   = []string{"int2", "int4", "int8", "numeric"}
	numberNames  = slices.Concat(exactNames, floatNames)
)

// withType puts a type's name for each T of a signature.
func withType(name, signature string) string { return strings.ReplaceAll(signature, "T", name) }
