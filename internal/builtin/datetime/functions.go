// Package datetime gives PostgreSQL's meaning to dates, times and intervals.
//
// Package pgtime computes everything exactly. DuckDB's own function is used in its place wherever
// constants prove that it gives the same, since that is faster and the planner knows it.
package datetime

import (
	"slices"
	"time"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/types"
)

// Functions lists the package's definitions.
func Functions() []def.Function {
	return slices.Concat(textCasts(), casts(), operators(), intervals(), overlaps(), zones(), extracts(), buckets(),
		constructors(), clocks(), series(), formats())
}

var (
	dateType      = types.Of(types.Date)
	timeType      = types.Of(types.Time)
	timeTZType    = types.Of(types.TimeTZ)
	timestampType = types.Of(types.Timestamp)
	instantType   = types.Of(types.TimestampTZ)
	intervalType  = types.Of(types.Interval)
	bigintType    = types.Of(types.BigInt)
)

func unary[A, R any](f func(A) (R, error)) def.Impl {
	return func(args []any) (any, error) { return f(args[0].(A)) }
}

func binary[A, B, R any](f func(A, B) (R, error)) def.Impl {
	return func(args []any) (any, error) { return f(args[0].(A), args[1].(B)) }
}

func ternary[A, B, C, R any](f func(A, B, C) (R, error)) def.Impl {
	return func(args []any) (any, error) { return f(args[0].(A), args[1].(B), args[2].(C)) }
}

// inZone gives a function that takes a zone last a fixed one.
func inZone(zone *time.Location, impl def.Impl) def.Impl {
	return func(args []any) (any, error) {
		return impl(append(args[:len(args):len(args)], zone))
	}
}
