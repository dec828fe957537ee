// Package array gives PostgreSQL's meaning to arrays.
//
// An array is a list, and one of several dimensions is a list of lists of equal length. The number of
// dimensions thus belongs to the type, and an empty array is an empty list at the outermost level.
// Subscripts start at 1, or at 0 in an int2vector or an oidvector.
package array

import (
	"slices"
	"strings"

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

// Dimensions counts the levels of an array's type.
func Dimensions(t types.Type) int {
	if inner := t.Fields[0].Type; inner.ID == types.List && strings.HasSuffix(t.As, "[]") {
		return 1 + Dimensions(inner)
	}
	return 1
}

// elementOf is the type at an array's innermost level.
func elementOf(t types.Type) types.Type {
	for range Dimensions(t) {
		t = t.Fields[0].Type
	}
	return t
}

func arrayOf(element types.Type, levels int) types.Type {
	for range levels {
		element = pgtypes.ArrayOf(element)
	}
	return element
}

func isVector(t types.Type) bool { return t.As == "int2vector" || t.As == "oidvector" }

func lowerBound(t types.Type) def.Expr {
	if isVector(t) {
		return compose.Integer(0)
	}
	return compose.Integer(1)
}

// plain turns a vector, or a list of fixed length, into an ordinary array.
func plain(array def.Expr) def.Expr {
	return def.Held(array, arrayOf(elementOf(array.Type), Dimensions(array.Type)))
}

// Flat lists an array's elements in one level.
func Flat(array def.Expr) def.Expr {
	array = plain(array)
	for range Dimensions(array.Type) - 1 {
		array = compose.Duck("flatten", array.Type.Fields[0].Type, array)
	}
	return array
}

// eachElement replaces the elements at an array's innermost level.
func eachElement(c *compose.Composer, array def.Expr, replace func(def.Expr) def.Expr) def.Expr {
	if Dimensions(array.Type) == 1 {
		return c.Each(array, replace)
	}
	return c.Each(array, func(inner def.Expr) def.Expr { return eachElement(c, inner, replace) })
}

// alike returns the arguments that are arrays and elements, with all elements held in one way. Left to
// DuckDB, decimals of different scales would be padded to one.
func alike(c *compose.Composer) []def.Expr {
	var args []def.Expr
	var elements []types.Type
	for i, param := range c.Function.Params {
		switch arg := c.Args[i]; param.Type {
		case "anyarray":
			args, elements = append(args, plain(arg)), append(elements, elementOf(arg.Type))
		case "anyelement":
			args, elements = append(args, arg), append(elements, arg.Type)
		}
	}
	element := commonType(elements)
	for i, arg := range args {
		if c.Function.Params[i].Type == "anyarray" {
			args[i] = def.Held(arg, arrayOf(element, Dimensions(arg.Type)))
		} else {
			args[i] = def.Held(arg, element)
		}
	}
	return args
}

// commonType holds values of some types that PostgreSQL takes for one.
func commonType(held []types.Type) types.Type {
	first := held[0]
	if first.IsNested() || !slices.ContainsFunc(held, func(t types.Type) bool { return t.ID != first.ID || !t.Equal(first) }) {
		return first
	}
	return def.Type(pgtypes.Name(first))
}
