package array

import (
	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

var integers = pgtypes.ArrayOf(compose.Int)

func shapeFunctions() []def.Function {
	const subscripts = "coalesce(generate_series($2, $1 + $2 - 1), ARRAY[]::int8[])::int4[]"
	return []def.Function{
		compose.Define("subscript(anyarray, variadic any) anyelement", subscript),
		compose.Define("slice(anyarray, variadic any) anyarray", slice),
		ofDimension("array_length(anyarray, int4) int4", "$1", compose.Int),
		ofDimension("array_lower(anyarray, int4) int4", "$1 * 0 + $2", compose.Int),
		ofDimension("array_upper(anyarray, int4) int4", "$1 + $2 - 1", compose.Int),
		ofDimension("generate_subscripts(anyarray, int4) setof int4", subscripts, integers),
		ofDimension("generate_subscripts(anyarray, int4, bool) setof int4",
			"CASE $3 WHEN true THEN list_reverse("+subscripts+") WHEN false THEN "+subscripts+" END", integers),
		compose.Define("cardinality(anyarray) int4", func(c *compose.Composer) def.Expr { return length(c, Flat(c.Args[0])) }),
		compose.Define("array_ndims(anyarray) int4", func(c *compose.Composer) def.Expr { return length(c, lengths(c, c.Args[0])) }),
		compose.Define("array_dims(anyarray) text", func(c *compose.Composer) def.Expr {
			return c.SQL("list_aggr(list_transform($1, lambda(extent, concat('[', $2, ':', extent + $2 - 1, ']'))), 'string_agg', '')",
				compose.Text, lengths(c, c.Args[0]), lowerBound(c.Args[0].Type))
		}),
		compose.Define("trim_array(anyarray, int4) anyarray", func(c *compose.Composer) def.Expr {
			array := plain(c.Args[0])
			return c.SQL(`CASE WHEN $1 IS NOT NULL AND $2 NOT BETWEEN 0 AND len($1)
				THEN raise('2202E', 'number of elements to trim must be between 0 and ' || len($1))
				ELSE list_slice($1, 1, len($1) - $2) END`, array.Type, array, c.Args[1])
		}),
	}
}

func length(c *compose.Composer, list def.Expr) def.Expr {
	return c.SQL("len($1)::int4", compose.Int, list)
}

// lengths lists the length of each dimension. It is NULL for an empty array, which has no dimensions;
// an empty vector has one.
func lengths(c *compose.Composer, array def.Expr) def.Expr {
	return c.Let(func(v []def.Expr) def.Expr {
		var each []def.Expr
		for level := v[0]; len(each) < pgtypes.Dimensions(array.Type); level = compose.Duck("list_extract", level.Type.Fields[0].Type, level, compose.Integer(1)) {
			each = append(each, length(c, level))
		}
		return c.SQL("CASE WHEN len($1) >= $2 THEN $3 END", integers, v[0], lowerBound(array.Type), compose.List(compose.Int, each...))
	}, array)
}

// ofDimension defines a function of one dimension's length ($1), its lower bound ($2) and any further argument.
func ofDimension(signature, template string, result types.Type) def.Function {
	return compose.Define(signature, func(c *compose.Composer) def.Expr {
		array := c.Args[0]
		var extent def.Expr
		if n, _ := c.Args[1].Int(); n == 1 && !isVector(array.Type) {
			extent = c.SQL("nullif(len($1), 0)::int4", compose.Int, array)
		} else {
			extent = at(c, lengths(c, array), c.Args[1])
		}
		return c.SQL(template, result, append([]def.Expr{extent, lowerBound(array.Type)}, c.Args[2:]...)...)
	})
}

// at keeps DuckDB from counting a negative index from the end.
func at(c *compose.Composer, list, index def.Expr) def.Expr {
	element := list.Type.Fields[0].Type
	if n, isConstant := index.Int(); isConstant && n > 0 {
		return compose.Duck("list_extract", element, list, index)
	}
	return c.SQL("list_extract($1, greatest($2, 0))", element, list, index)
}

// position turns a subscript into a place that is counted from 1.
func position(c *compose.Composer, array types.Type, index def.Expr) def.Expr {
	if isVector(array) {
		return c.SQL("$1::int8 + 1", types.Of(types.BigInt), index)
	}
	return index
}

func subscript(c *compose.Composer) def.Expr {
	value, indexes := c.Args[0], c.Args[1:]
	if len(indexes) != pgtypes.Dimensions(value.Type) {
		return c.SQL("CASE WHEN $1 IS NULL THEN $2 END", pgtypes.BaseElement(value.Type), value, compose.Null(pgtypes.BaseElement(value.Type)))
	}
	for _, index := range indexes {
		value = at(c, value, position(c, c.Args[0].Type, index))
	}
	return value
}

func slice(c *compose.Composer) def.Expr {
	const last = 1<<31 - 1
	values := []def.Expr{plain(c.Args[0])}
	for i, bound := range c.Args[1:] {
		if bound.Node.GetAConst().GetIsnull() {
			values = append(values, compose.Integer([]int{1, last}[i%2]))
		} else {
			values = append(values, position(c, c.Args[0].Type, bound))
		}
	}
	t := values[0].Type
	if len(values)/2 > pgtypes.Dimensions(t) {
		return c.SQL("list_slice($1, 1, 0)", t, values[0])
	}
	if len(values) == 3 {
		return cut(c, values[0], values[1:])
	}
	return c.Let(func(v []def.Expr) def.Expr {
		sliced := cut(c, v[0], v[1:])
		return c.SQL("CASE WHEN list_count($3) < len($3) THEN NULL WHEN len($2) = 0 THEN list_slice($1, 1, 0) ELSE $1 END",
			t, sliced, Flat(cut(c, v[0], v[1:])), compose.List(compose.Int, v[1:]...))
	}, values...)
}

// cut slices a dimension for each pair of bounds.
func cut(c *compose.Composer, array def.Expr, bounds []def.Expr) def.Expr {
	array = c.SQL("list_slice($1, CASE WHEN $2 < 1 THEN 1 ELSE $2 END, CASE WHEN $3 < 0 THEN 0 ELSE $3 END)", array.Type, array, bounds[0], bounds[1])
	if len(bounds) == 2 {
		return array
	}
	return c.Each(array, func(row def.Expr) def.Expr { return cut(c, row, bounds[2:]) })
}
