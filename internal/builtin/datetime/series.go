package datetime

import (
	"time"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// longestSeries bounds a series that is made whole, as Go's are.
const longestSeries = 1_000_000

func series() []def.Function {
	return []def.Function{
		def.Go("generate_series(timestamp, timestamp, interval) setof timestamp", inZone(time.UTC, step)).Unless(steppedByDuckDB),
		def.Go("generate_series(timestamptz, timestamptz, interval, zone) setof timestamptz", step).Unless(steppedByDuckDB),
	}
}

// steppedByDuckDB wants a constant step whose fields have one sign. DuckDB adds it again and again, as PostgreSQL does.
func steppedByDuckDB(c *def.Call) (def.Expr, error) {
	v, _ := constantSpan(c.Args[2])
	t := c.Function.ResultType()
	least, most := min(int64(v.Months), int64(v.Days), v.Micros), max(int64(v.Months), int64(v.Days), v.Micros)
	if (least < 0) == (most > 0) || t.IsZoned() && !addsAlike(v, c.Zone) {
		return def.Expr{}, nil
	}
	return c.SQL("generate_series($1, $2, $3)", pgtypes.ArrayOf(t), def.Held(c.Args[0], t), def.Held(c.Args[1], t), c.Args[2]), nil
}

func step(args []any) (_ any, err error) {
	at, last, v, zone := args[0].(int64), args[1].(int64), args[2].(types.Span), args[3].(*time.Location)
	sign, list := pgtime.Sign(v), []any{}
	if sign == 0 {
		return nil, errs.New(errs.InvalidParameter, "step size cannot equal zero")
	}
	for err == nil && (sign > 0 && at <= last || sign < 0 && at >= last) {
		if len(list) == longestSeries {
			return nil, errs.New(errs.LimitExceeded, "generate_series would give more than %d times", longestSeries).
				WithHint("Give a constant step in hours, minutes or seconds, which has no such limit.")
		}
		list = append(list, at)
		at, err = pgtime.Add(at, v, zone)
	}
	return list, err
}
