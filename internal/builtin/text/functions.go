// Package text gives PostgreSQL's meaning to strings, patterns and bytes, in UTF8 with locale C.
//
// Most functions are DuckDB's own for the usual arguments, and call back into Go for the rest.
package text

import (
	"slices"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// Functions lists the package's definitions.
func Functions() []def.Function {
	return slices.Concat(characterTypes(), measures(), edits(), joins(), quoting(), unicodeForms(), likes(), regexes(), similarTo(),
		byteStrings(), codings(), encodings(), bitStrings(), uuids())
}

var textType, boolType = types.Of(types.Varchar), types.Of(types.Boolean)

// mostBytes bounds a value that a function makes from smaller ones. DuckDB holds thousands of rows at once.
const mostBytes = 64 << 20

var errTooLong = errs.New(errs.LimitExceeded, "requested length too large: a function may make a string of at most %d MiB", mostBytes>>20)

// guarded defines a function that is native, in DuckDB's SQL, unless the arguments are unusual.
func guarded(signature string, impl def.Impl, native, unusual string) def.Function {
	return def.Go(signature, impl).Unless(func(c *def.Call) (def.Expr, error) { return guard(c, native, unusual), nil })
}

// guard gives the rows that are unusual to the call's Go function.
func guard(c *def.Call, native, unusual string) def.Expr {
	const parameters = "$1, $2, $3"
	inGo := c.Function.DuckName() + "(" + parameters[:4*len(c.Args)-2] + ")"
	return c.SQL("CASE WHEN "+unusual+" THEN "+inGo+" ELSE "+native+" END", c.Result, c.Args...)
}

// plainIf is a guarded function that needs no guard if its constants show so, which lets the planner see through it.
func plainIf(usual func(args []def.Expr) bool, signature string, impl def.Impl, native, unusual string) def.Function {
	return def.Go(signature, impl).Unless(func(c *def.Call) (def.Expr, error) {
		if usual(c.Args) {
			return c.SQL(native, c.Result, c.Args...), nil
		}
		return guard(c, native, unusual), nil
	})
}

// within reports whether an expression is a constant in a range.
func within(e def.Expr, least, most int64) bool {
	n, constant := e.Int()
	return constant && least <= n && n <= most
}

// folded has a Go function from strings to a string computed at once for constants, so that what uses it sees a constant too.
func folded(f def.Function) def.Function {
	otherwise := f.Build
	return f.Unless(func(c *def.Call) (def.Expr, error) {
		var values []any
		for _, arg := range c.Args {
			if s, constant := arg.Text(); constant {
				values = append(values, s)
			}
		}
		if len(values) == len(c.Args) {
			result, err := f.Go(values)
			s, _ := result.(string)
			return literal(s, c.Result), err
		}
		if otherwise == nil {
			return def.Expr{}, nil
		}
		return otherwise(c)
	})
}

func literal(s string, t types.Type) def.Expr { return def.Expr{Node: pgtree.Text(s), Type: t} }

// ofText adapts a function of one string that cannot fail.
func ofText[T any](f func(string) T) def.Impl {
	return func(args []any) (any, error) { return f(args[0].(string)), nil }
}

// stringOf reads a text or a bytea.
func stringOf(value any) string {
	if data, ok := value.([]byte); ok {
		return string(data)
	}
	return value.(string)
}

// onBytes adapts a function that gives a string of any bytes to one that gives a bytea.
func onBytes(impl def.Impl) def.Impl {
	return func(args []any) (any, error) {
		result, err := impl(args)
		s, _ := result.(string)
		return []byte(s), err
	}
}

func intOf(value any) int { return int(value.(int64)) }

// optional is the argument at an index, if the overload has that many.
func optional[T any](args []any, index int, otherwise T) T {
	if index < len(args) {
		return args[index].(T)
	}
	return otherwise
}
