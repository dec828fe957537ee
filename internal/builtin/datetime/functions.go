// Package datetime gives PostgreSQL's meaning to dates, times and intervals.
//
// Package pgtime computes everything exactly. DuckDB's own function is used in its place wherever
// constants prove that it gives the same, since that is faster and the planner knows it.
package datetime

import (
	"slices"
	"time"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtree"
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
	textType      = types.Of(types.Varchar)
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

// callGo calls the Go side of a definition, from within a larger expression.
func callGo(c *def.Call, f *def.Function) def.Expr {
	call := pgtree.Call(f.DuckName())
	for i, p := range f.Params {
		call.GetFuncCall().Args = append(call.GetFuncCall().Args, def.Held(c.Args[i], def.Type(p.Type)).Node)
	}
	if f.TakesZone {
		call.GetFuncCall().Args = append(call.GetFuncCall().Args, c.ZoneArgument())
	}
	return def.Expr{Node: call, Type: f.ResultType()}
}

// guarded leaves to exact the times outside the years that every kind of timestamp holds. Among them are
// those that DuckDB treats otherwise: infinities, which it makes NULL, and years BC, which it counts from 0.
// The planner knows this form, and takes it for the usual branch.
func guarded(c *def.Call, subject, exact, usual def.Expr) def.Expr {
	return c.SQL(`CASE WHEN $1 NOT BETWEEN '1678-01-01' AND '2262-01-01' THEN $2 ELSE $3 END`, usual.Type, subject, exact, usual)
}
