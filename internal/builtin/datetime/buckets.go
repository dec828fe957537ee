package datetime

import (
	"slices"
	"time"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/types"
)

func buckets() []def.Function {
	return []def.Function{
		def.Go("date_trunc(text, timestamp) timestamp", inZone(time.UTC, ternary(pgtime.Truncate))).Unless(truncatedByDuckDB),
		def.Go("date_trunc(text, timestamptz, zone) timestamptz", ternary(pgtime.Truncate)).Unless(truncatedByDuckDB),
		def.Go("date_trunc(text, timestamptz, text) timestamptz", ternary(func(unit string, at int64, name string) (int64, error) {
			zone, err := pgtime.Zone(name)
			if err != nil {
				return 0, err
			}
			return pgtime.Truncate(unit, at, zone)
		})),
		def.Go("date_trunc(text, interval) interval", binary(pgtime.TruncateInterval)),
		def.Go("date_bin(interval, timestamp, timestamp) timestamp", ternary(pgtime.Bin)).Unless(binnedByDuckDB),
		def.Go("date_bin(interval, timestamptz, timestamptz) timestamptz", ternary(pgtime.Bin)).Unless(binnedByDuckDB),
	}
}

// DuckDB begins decades BC, centuries and millennia in other years.
var (
	clockUnits    = []pgtime.Unit{pgtime.Microseconds, pgtime.Milliseconds, pgtime.Seconds, pgtime.Minutes, pgtime.Hours}
	calendarUnits = []pgtime.Unit{pgtime.Days, pgtime.Weeks, pgtime.Months, pgtime.Quarters, pgtime.Years}
)

func truncatedByDuckDB(c *def.Call) (def.Expr, error) {
	name, _ := c.Args[0].Text()
	unit, subject := pgtime.UnitNamed(name), c.Args[1]
	if subject.Type.IsZoned() {
		subject = def.Held(subject, instantType)
	}
	// DuckDB would make one hour of the two in which the clocks go back.
	steady := !subject.Type.IsZoned() || pgtime.IsFixed(c.Zone)
	if !slices.Contains(calendarUnits, unit) && (!steady || !slices.Contains(clockUnits, unit)) {
		return def.Expr{}, nil
	}
	return c.SQL("date_trunc($1, $2)", c.Result, compose.String(string(unit)), subject), nil
}

// binnedByDuckDB gives the stride in hours, since DuckDB would count days on the zone's calendar.
func binnedByDuckDB(c *def.Call) (def.Expr, error) {
	v, _ := constantSpan(c.Args[0])
	stride, err := pgtime.Stride(v)
	origin, known := constant(c.Args[2], c.Result)
	if err != nil || !known || pgtime.IsInfinite(origin.(int64)) {
		return def.Expr{}, nil
	}
	subject := c.Args[1]
	if subject.Type.IsZoned() {
		subject = def.Held(subject, instantType)
	}
	return c.SQL("time_bucket($1, $2, $3)", c.Result, literal(types.Span{Micros: stride}, intervalType), subject, literal(origin, c.Result)), nil
}
