package array

import (
	"slices"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
)

func buildFunctions() []def.Function {
	return []def.Function{
		fillCheck,
		compose.Define("||(anyarray, anyarray) anyarray", concatenate),
		compose.Define("||(anyarray, anyelement) anyarray", extend),
		compose.Define("||(anyelement, anyarray) anyarray", extend),
		compose.Define("array_cat(anyarray, anyarray) anyarray", concatenate),
		compose.Define("array_append(anyarray, anyelement) anyarray", extend),
		compose.Define("array_prepend(anyelement, anyarray) anyarray", extend),
		compose.Define("array_fill(anyelement, int4[]) anyarray", fill),
		compose.Define("array_fill(anyelement, int4[], int4[]) anyarray", fill),
		compose.Define("aggregate array_agg(anynonarray) anyarray", func(c *compose.Composer) def.Expr { return Gather(c, c.Args[0]) }),
		compose.Define("aggregate array_agg(anyarray) anyarray", stack),
	}
}

func extend(c *compose.Composer) def.Expr {
	args := operands(c)
	for i, arg := range args {
		if c.Function.Params[i].Type == "anyelement" {
			args[i] = compose.List(arg.Type, arg)
		} else if pgtypes.Dimensions(arg.Type) > 1 {
			return c.Fail(errs.New(errs.DataException, "argument must be empty or one-dimensional array"))
		}
	}
	return compose.Duck("list_concat", args[0].Type, args...)
}

func concatenate(c *compose.Composer) def.Expr {
	const joined = "CASE WHEN $1 IS NOT NULL OR $2 IS NOT NULL THEN list_concat($1, $2) END"
	args := operands(c)
	levels := max(pgtypes.Dimensions(args[0].Type), pgtypes.Dimensions(args[1].Type))
	t := pgtypes.ArrayOfDimensions(pgtypes.BaseElement(args[0].Type), levels)
	if levels == 1 {
		return c.SQL(joined, t, args...)
	}
	return c.Let(func(v []def.Expr) def.Expr {
		given, rowShapes := slices.Clone(v), make([]def.Expr, 2)
		for i, array := range given {
			switch levels - pgtypes.Dimensions(array.Type) {
			case 0:
			case 1:
				v[i] = c.SQL(`CASE WHEN len($1) > 0 AND coalesce(len($2), 0) = 0 THEN raise('0A000', 'an array cannot be joined to an empty one of more dimensions')
					WHEN len($1) > 0 THEN ARRAY[$1] WHEN len($1) = 0 THEN $3 END`, t, array, given[1-i], compose.List(array.Type))
			default:
				v[i] = c.SQL("CASE WHEN len($1) > 0 THEN raise('2202E', 'cannot concatenate incompatible arrays') WHEN len($1) = 0 THEN $2 END",
					t, array, compose.List(t.Fields[0].Type))
			}
			rowShapes[i] = lengths(c, at(c, v[i], compose.Integer(1)))
		}
		return c.SQL("CASE WHEN $3 <> $4 THEN raise('2202E', 'cannot concatenate incompatible arrays') ELSE "+joined+" END", t, append(v, rowShapes...)...)
	}, args...)
}

// mostFilled bounds what array_fill allocates for one row.
const mostFilled = 1 << 24

// fillCheck takes lengths, lower bounds and the number of dimensions that the result's type has. It gives
// the lengths, all 0 if the array is empty.
var fillCheck = def.Go("_fill_lengths(int4[], int4[], int4) int4[]", func(args []any) (any, error) {
	extents, _ := args[0].([]any)
	bounds, _ := args[1].([]any)
	switch {
	case args[0] == nil || args[1] == nil:
		return nil, errs.New(errs.NullNotAllowed, "dimension array or low bound array cannot be null")
	case slices.Contains(extents, nil) || slices.Contains(bounds, nil):
		return nil, errs.New(errs.NullNotAllowed, "dimension values cannot be null")
	case len(extents) != len(bounds):
		return nil, errs.New(errs.ArraySubscript, "wrong number of array subscripts")
	}
	size := min(int64(len(extents)), 1)
	for i, extent := range extents {
		if size *= extent.(int64); size < 0 || size > mostFilled {
			return nil, errs.New(errs.LimitExceeded, "array size exceeds the maximum allowed (%d)", mostFilled)
		}
		if bounds[i] != int64(1) {
			return nil, errLowerBound
		}
	}
	levels := int(args[2].(int64))
	if size == 0 {
		return slices.Repeat([]any{int64(0)}, levels), nil
	}
	if len(extents) != levels {
		return nil, errs.New(errs.FeatureNotSupported, "array_fill must be able to see how many dimensions it is given").WithHint("List them in ARRAY[…].")
	}
	return extents, nil
}).WithNulls()

func fill(c *compose.Composer) def.Expr {
	listed := c.Args[1].Node
	for listed.GetTypeCast() != nil {
		listed = listed.GetTypeCast().Arg
	}
	levels := max(1, len(listed.GetAArrayExpr().GetElements()))
	if levels > mostDimensions {
		return c.Fail(errDimensions)
	}
	bounds := c.SQL("list_transform($1, lambda(extent, 1))", integers, c.Args[1])
	if len(c.Args) == 3 {
		bounds = c.Args[2]
	}
	return c.Let(func(v []def.Expr) def.Expr {
		array := v[0]
		for level := levels; level > 0; level-- {
			array = compose.Duck("repeat", pgtypes.ArrayOf(array.Type), compose.List(array.Type, array), at(c, v[1], compose.Integer(level)))
		}
		return array
	}, c.Args[0], compose.Go(fillCheck, c.Args[1], bounds, compose.Integer(levels)))
}
