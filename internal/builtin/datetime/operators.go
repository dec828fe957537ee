package datetime

import (
	"fmt"
	"time"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/types"
)

func operators() []def.Function {
	return []def.Function{
		def.SQL("+(date, int4) date", "$1 + $2"),
		def.SQL("+(int4, date) date", "$2 + $1"),
		def.SQL("-(date, int4) date", "$1 - $2"),
		def.SQL("-(date, date) int4", finiteDifference("dates", "($1 - $2)::int4")),
		def.SQL("+(date, interval) timestamp", "$1 + $2"),
		def.SQL("+(interval, date) timestamp", "$2 + $1"),
		def.SQL("-(date, interval) timestamp", "$1 - $2"),
		def.SQL("+(date, time) timestamp", "$1 + $2"),
		def.SQL("+(time, date) timestamp", "$2 + $1"),
		def.Go("+(date, timetz) timestamptz", binary(func(days int64, t types.ZonedTime) (int64, error) { return pgtime.OnDate(days, utcOf(t)) })),
		def.Macro("+(timetz, date) timestamptz", "$2 + $1"),

		def.Built("+(timestamp, interval) timestamp", asHeld("$1 + $2")),
		def.Built("+(interval, timestamp) timestamp", asHeld("$2 + $1")),
		def.Built("-(timestamp, interval) timestamp", asHeld("$1 - $2")),
		def.SQL("-(timestamp, timestamp) interval", "$1 - $2"),

		def.Go("+(timestamptz, interval, zone) timestamptz", ternary(pgtime.Add)).Unless(movedByDuckDB("$1 + $2")),
		def.Macro("+(interval, timestamptz) timestamptz", "$2 + $1"),
		def.Go("-(timestamptz, interval, zone) timestamptz", ternary(subtract)).Unless(movedByDuckDB("$1 - $2")),
		// DuckDB's own counts days on the zone's calendar, where PostgreSQL's are 24 hours.
		def.SQL("-(timestamptz, timestamptz) interval", finiteDifference("timestamps", "make_timestamp(epoch_us($1)) - make_timestamp(epoch_us($2))")),

		def.Go("+(time, interval) time", binary(func(micros int64, v types.Span) (int64, error) { return around(micros, v.Micros), nil })),
		def.Macro("+(interval, time) time", "$2 + $1"),
		def.Macro("-(time, interval) time", "$1 + -$2"),
		def.Go("-(time, time) interval", binary(func(a, b int64) (types.Span, error) { return types.Span{Micros: a - b}, nil })),
		def.Go("+(timetz, interval) timetz", binary(func(t types.ZonedTime, v types.Span) (types.ZonedTime, error) {
			t.Micros = around(t.Micros, v.Micros)
			return t, nil
		})),
		def.Macro("+(interval, timetz) timetz", "$2 + $1"),
		def.Macro("-(timetz, interval) timetz", "$1 + -$2"),

		def.Go("age(timestamp, timestamp) interval", inZone(time.UTC, ternary(pgtime.Age))),
		def.Go("age(timestamptz, timestamptz, zone) interval", ternary(pgtime.Age)),
		def.Macro("age(timestamp) interval", "age(current_date::timestamp, $1)"),
		def.Macro("age(timestamptz) interval", "age(current_date::timestamptz, $1)"),

		def.SQL("isfinite(date) bool", "isfinite($1)"),
		def.Built("isfinite(timestamp) bool", asHeld("isfinite($1)")),
		def.SQL("isfinite(timestamptz) bool", "isfinite($1)"),
		def.SQL("isfinite(interval) bool", "CASE WHEN $1 IS NOT NULL THEN true END"),
	}
}

// asHeld spares a timestamp of another resolution the cast, which DuckDB makes itself.
func asHeld(template string) def.Builder {
	return func(c *def.Call) (def.Expr, error) { return c.SQL(template, c.Result, c.Args...), nil }
}

func finiteDifference(what, difference string) string {
	return fmt.Sprintf("CASE WHEN (isinf($1) OR isinf($2)) AND $1 IS NOT NULL AND $2 IS NOT NULL THEN raise('22008', 'cannot subtract infinite %s') ELSE %s END", what, difference)
}

// addsAlike reports whether DuckDB moves an instant by an interval as PostgreSQL does. It may take the
// fields in another order, and in an hour that the clocks repeat it may land on the other occurrence.
func addsAlike(v types.Span, zone *time.Location) bool {
	return v.Months == 0 && v.Days == 0 || pgtime.IsFixed(zone) && (v.Months == 0 || v.Days == 0 && v.Micros == 0)
}

func movedByDuckDB(template string) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		if v, known := constantSpan(c.Args[1]); !known || !addsAlike(v, c.Zone) {
			return def.Expr{}, nil
		}
		return c.SQL(template, c.Result, def.Held(c.Args[0], instantType), c.Args[1]), nil
	}
}

func subtract(at int64, v types.Span, zone *time.Location) (int64, error) {
	v, err := pgtime.Negate(v)
	if err != nil {
		return 0, err
	}
	return pgtime.Add(at, v, zone)
}

func around(micros, by int64) int64 { return pgtime.TimeOfDay(micros + by%pgtime.Day) }

func overlaps() (list []def.Function) {
	for _, name := range []string{"timestamp", "timestamptz", "time", "timetz"} {
		list = append(list, def.Go(fmt.Sprintf("overlaps(%s, %[1]s, %[1]s, %[1]s) bool", name), overlap).WithNulls())
		if name != "timetz" {
			list = append(list,
				def.Macro(fmt.Sprintf("overlaps(%s, interval, %[1]s, interval) bool", name), "($1, $1 + $2) OVERLAPS ($3, $3 + $4)"),
				def.Macro(fmt.Sprintf("overlaps(%s, interval, %[1]s, %[1]s) bool", name), "($1, $1 + $2) OVERLAPS ($3, $4)"),
				def.Macro(fmt.Sprintf("overlaps(%s, %[1]s, %[1]s, interval) bool", name), "($1, $2) OVERLAPS ($3, $3 + $4)"))
		}
	}
	return list
}

// period includes its start and not its end. Given one end and a NULL, it has a start and is open.
type period struct {
	start, end int64
	open       bool
}

func periodOf(a, b any) (p period, known bool) {
	ends := make([]int64, 0, 2)
	for _, end := range [...]any{a, b} {
		switch v := end.(type) {
		case int64:
			ends = append(ends, v)
		case types.ZonedTime:
			// Of two that are the same time in UTC, the one further west is the greater.
			ends = append(ends, utcOf(v)<<20-int64(v.Offset))
		}
	}
	if len(ends) == 0 {
		return p, false
	}
	return period{min(ends[0], ends[len(ends)-1]), max(ends[0], ends[len(ends)-1]), len(ends) == 1}, true
}

func overlap(args []any) (any, error) {
	first, firstKnown := periodOf(args[0], args[1])
	second, secondKnown := periodOf(args[2], args[3])
	if second.start < first.start {
		first, second = second, first
	}
	switch {
	case !firstKnown || !secondKnown || first.open:
		return nil, nil
	case first.start < second.start && second.start < first.end:
		return true, nil
	case second.open:
		return nil, nil
	}
	return first.start == second.start, nil
}
