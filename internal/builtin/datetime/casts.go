package datetime

import (
	"fmt"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

var parsers = map[types.ID]func(string, *time.Location) (any, error){
	types.Date:        func(text string, zone *time.Location) (any, error) { return pgtime.ParseDate(text, zone) },
	types.Timestamp:   func(text string, zone *time.Location) (any, error) { return pgtime.ParseTimestamp(text, zone) },
	types.TimestampTZ: func(text string, zone *time.Location) (any, error) { return pgtime.ParseInstant(text, zone) },
	types.TimeTZ:      func(text string, zone *time.Location) (any, error) { return pgtime.ParseTime(text, zone) },
	types.Interval:    func(text string, _ *time.Location) (any, error) { return pgtime.ParseInterval(text, pgtime.AllFields) },
	types.Time: func(text string, zone *time.Location) (any, error) {
		t, err := pgtime.ParseTime(text, zone)
		return t.Micros, err
	},
}

func textCasts() (list []def.Function) {
	for _, t := range []types.Type{dateType, timeType, timeTZType, timestampType, instantType, intervalType} {
		name := pgtypes.Name(t)
		list = append(list, def.Go("cast(text, zone) "+name, binary(parsers[t.ID])).Unless(parseConstant))
		show := binary(func(value any, zone *time.Location) (string, error) {
			return string(pgvalue.AppendText(make([]byte, 0, 40), t, value, zone)), nil
		})
		if t.IsZoned() {
			list = append(list, def.Go("cast(timestamptz, zone) text", show))
		} else {
			list = append(list, def.Go("cast("+name+") text", inZone(nil, show)))
		}
		if t.ID != types.Date {
			restrictor := def.Go(fmt.Sprintf("restrict_time(%s, int4, int4) %[1]s", name), func(args []any) (any, error) {
				return restrict(args[0], t, pgtime.Fields(args[1].(int64)), int(args[2].(int64))), nil
			})
			list = append(list, restrictor, def.Built(fmt.Sprintf("cast(%s) %[1]s", name), applyModifiers(restrictor)))
		}
	}
	return list
}

func parseConstant(c *def.Call) (def.Expr, error) {
	text, isConstant := c.Args[0].Text()
	if !isConstant {
		return def.Expr{}, nil
	}
	t := c.Function.ResultType()
	if t.ID == types.Interval {
		fields, _ := modifiersOf(c.Result)
		v, err := pgtime.ParseInterval(text, fields)
		return literal(v, t), err
	}
	if strings.EqualFold(strings.TrimSpace(text), "now") {
		now, err := c.Lower("now()")
		if err != nil {
			return now, err
		}
		return c.Convert(now, t)
	}
	value, err := parsers[t.ID](text, c.Zone)
	return literal(value, t), err
}

const mostDigits = 6

func modifiersOf(t types.Type) (fields pgtime.Fields, digits int) {
	rest := t.Modifiers
	if fields, digits = pgtime.AllFields, mostDigits; t.ID == types.Interval && len(rest) > 0 {
		fields, rest = pgtime.Fields(rest[0]), rest[1:]
	}
	if len(rest) > 0 {
		digits = min(int(rest[0]), mostDigits)
	}
	return fields, digits
}

func restrict(value any, t types.Type, fields pgtime.Fields, digits int) any {
	switch v := value.(type) {
	case types.Span:
		return pgtime.Restrict(v, fields, max(digits, 0))
	case types.ZonedTime:
		v.Micros = pgtime.Round(v.Micros, max(digits, 0))
		return v
	}
	if t.ID == types.Time {
		return pgtime.Round(value.(int64), max(digits, 0))
	}
	return pgtime.RoundTimestamp(value.(int64), max(digits, 0))
}

func applyModifiers(restrictor def.Function) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		fields, digits := modifiersOf(c.Result)
		if value, known := constant(c.Args[0], c.Result); known {
			return literal(restrict(value, c.Result, fields, digits), c.Result), nil
		}
		held := def.Held(c.Args[0], c.Result)
		if fields == pgtime.AllFields && digits == mostDigits {
			return held, nil
		}
		return c.SQL(restrictor.DuckName()+"($1, $2, $3)", c.Result, held, compose.Integer(int(fields)), compose.Integer(digits)), nil
	}
}

// casts leaves those among date, timestamp and timestamptz to DuckDB.
func casts() []def.Function {
	return []def.Function{
		def.SQL("cast(timestamp) time", "CASE WHEN isfinite($1) THEN $1::time END"),
		def.SQL("cast(timestamptz) time", "CASE WHEN isfinite($1) THEN $1::timestamp::time END"),
		def.Go("cast(timestamptz, zone) timetz", binary(func(at int64, zone *time.Location) (any, error) {
			if pgtime.IsInfinite(at) {
				return nil, nil
			}
			return zonedTime(at, pgtime.Offset(at, zone)), nil
		})),
		def.Go("cast(time, zone) timetz", binary(func(micros int64, zone *time.Location) (any, error) { return pgtime.TimeToday(micros, zone), nil })),
		def.SQL("cast(timetz) time", "$1::time"),
		def.Go("cast(time) interval", unary(func(micros int64) (any, error) { return types.Span{Micros: micros}, nil })),
		def.Go("cast(interval) time", unary(func(v types.Span) (any, error) { return pgtime.TimeOfDay(v.Micros), nil })),
		def.Macro("date(timestamp) date", "$1::date"),
		def.Macro("date(timestamptz) date", "$1::date"),
		def.Macro("date(date) date", "$1"),
		def.Macro("date(text) date", "$1::date"),
	}
}

// zonedTime is what clocks with an offset show when those of UTC show micros.
func zonedTime(micros, offset int64) types.ZonedTime {
	return types.ZonedTime{Micros: pgtime.TimeOfDay(micros + offset), Offset: int32(offset / pgtime.Second)}
}

// utcOf may lie outside the day.
func utcOf(t types.ZonedTime) int64 { return t.Micros - int64(t.Offset)*pgtime.Second }
