// Package array gives PostgreSQL's meaning to arrays.
//
// An array is a list, and one of several dimensions is a list of lists of equal length. The number of
// dimensions thus belongs to the type, and an empty array is an empty list at the outermost level.
// Subscripts start at 1, or at 0 in an int2vector or an oidvector.
package array

import (
	"slices"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// Functions lists the package's definitions.
func Functions() []def.Function {
	return slices.Concat(textFunctions(), shapeFunctions(), searchFunctions(), buildFunctions())
}

const mostDimensions = 6

var (
	errLowerBound = errs.New(errs.FeatureNotSupported, "an array's lower bound must be 1").WithHint("Leave the bounds out.")
	errDimensions = errs.New(errs.LimitExceeded, "an array can have at most %d dimensions", mostDimensions)
)

func isVector(t types.Type) bool { return t.As == "int2vector" || t.As == "oidvector" }

func lowerBound(t types.Type) def.Expr {
	if isVector(t) {
		return compose.Integer(0)
	}
	return compose.Integer(1)
}

// plain turns a vector, or a list of fixed length, into an ordinary array.
func plain(array def.Expr) def.Expr {
	return def.Held(array, pgtypes.ArrayOfDimensions(pgtypes.BaseElement(array.Type), pgtypes.Dimensions(array.Type)))
}

// Flat lists an array's elements in one level.
func Flat(array def.Expr) def.Expr {
	array = plain(array)
	for range pgtypes.Dimensions(array.Type) - 1 {
		array = compose.Duck("flatten", array.Type.Fields[0].Type, array)
	}
	return array
}

// eachElement replaces the elements at an array's innermost level.
func eachElement(c *compose.Composer, array def.Expr, replace func(def.Expr) def.Expr) def.Expr {
	if pgtypes.Dimensions(array.Type) == 1 {
		return c.Each(array, replace)
	}
	return c.Each(array, func(inner def.Expr) def.Expr { return eachElement(c, inner, replace) })
}

// operands returns the arguments that are arrays or elements, of which the caller has given all one type of element.
func operands(c *compose.Composer) (args []def.Expr) {
	for i, param := range c.Function.Params {
		switch param.Type {
		case "anyarray":
			args = append(args, plain(c.Args[i]))
		case "anyelement":
			args = append(args, c.Args[i])
		}
	}
	return args
}
