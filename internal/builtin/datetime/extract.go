package datetime

import (
	"strings"
	"time"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/types"
)

// fieldReader takes a field's name, a value and, for an instant, the zone.
type fieldReader func(args []any) (pgtime.Number, error)

func extracts() (list []def.Function) {
	for _, source := range []struct {
		params string
		read   fieldReader
	}{
		{"date", func(a []any) (pgtime.Number, error) { return pgtime.DateField(a[0].(string), a[1].(int64)) }},
		{"timestamp", func(a []any) (pgtime.Number, error) { return pgtime.TimestampField(a[0].(string), a[1].(int64), nil) }},
		{"timestamptz, zone", func(a []any) (pgtime.Number, error) {
			return pgtime.TimestampField(a[0].(string), a[1].(int64), a[2].(*time.Location))
		}},
		{"time", func(a []any) (pgtime.Number, error) {
			return pgtime.TimeField(a[0].(string), types.ZonedTime{Micros: a[1].(int64)}, false)
		}},
		{"timetz", func(a []any) (pgtime.Number, error) {
			return pgtime.TimeField(a[0].(string), a[1].(types.ZonedTime), true)
		}},
		{"interval", func(a []any) (pgtime.Number, error) { return pgtime.IntervalField(a[0].(string), a[1].(types.Span)) }},
	} {
		params := "(text, " + source.params + ") "
		extract := def.Go("extract"+params+"numeric", source.read.giving(func(n pgtime.Number) (any, error) { return n.String(), nil }))
		part := def.Go("date_part"+params+"float8", source.read.giving(func(n pgtime.Number) (any, error) { return n.Float(), nil }))
		ticks, exactPart := unusual(def.Go("extract"+params+"int8", source.read.giving(finiteTicks))), unusual(part)
		list = append(list, extract.Unless(extractByDuckDB(&ticks)))
		switch source.params {
		case "date":
			list = append(list, ticks)
			continue
		case "timestamp", "timestamptz, zone":
			list = append(list, ticks, exactPart)
		}
		list = append(list, part.Unless(datePartByDuckDB(&exactPart)))
	}
	return append(list, def.Macro("date_part(text, date) float8", "date_part($1, $2::timestamp)"))
}

func (read fieldReader) giving(result func(pgtime.Number) (any, error)) def.Impl {
	return func(args []any) (any, error) {
		n, err := read(args)
		if err != nil || n.Null {
			return nil, err
		}
		return result(n)
	}
}

// finiteTicks counts a field in its last decimal place.
func finiteTicks(n pgtime.Number) (any, error) {
	if n.Infinite != 0 {
		return nil, errs.New(errs.FeatureNotSupported, "extract cannot give this field of an infinite time").
			WithHint("Use date_part, which gives Infinity, or test the value with isfinite.")
	}
	return n.Whole*n.Per + n.Part, nil
}

// nativeField is how DuckDB computes a field, as a count of its last decimal place.
type nativeField struct {
	template string
	places   int
	// needsGuard is set where that is right only for the usual years.
	needsGuard bool
}

var (
	clockFields = map[pgtime.Unit]nativeField{
		pgtime.Hours: {template: "hour($1)"}, pgtime.Minutes: {template: "minute($1)"}, pgtime.Seconds: {template: "microsecond($1)", places: 6},
		pgtime.Milliseconds: {template: "microsecond($1)", places: 3}, pgtime.Microseconds: {template: "microsecond($1)"},
	}
	calendarFields = map[pgtime.Unit]string{
		pgtime.Days: "day($1)", pgtime.Weeks: "week($1)", pgtime.Months: "month($1)", pgtime.Quarters: "quarter($1)",
		pgtime.Weekday: "dayofweek($1)", pgtime.ISODay: "isodow($1)", pgtime.YearDay: "dayofyear($1)",
		pgtime.Years: "year($1)", pgtime.ISOYear: "isoyear($1)", pgtime.Decades: "decade($1)", pgtime.Centuries: "century($1)", pgtime.Millennia: "millennium($1)",
	}
	intervalFields = map[pgtime.Unit]nativeField{
		pgtime.Days: {template: "day($1)"}, pgtime.Months: {template: "month($1)"}, pgtime.Years: {template: "year($1)"},
		// DuckDB's year has 360 days.
		pgtime.Epoch: {template: "epoch_us($1)::numeric(19, 0) + year($1) * 453600000000", places: 6},
	}
)

// nativeFieldOf has no template unless the call is one that DuckDB can compute. A literal is left to Go, which has infinity.
func nativeFieldOf(c *def.Call) (pgtime.Unit, nativeField) {
	name, _ := c.Args[0].Text()
	unit, t := pgtime.FieldNamed(name), c.Args[1].Type
	if text, _ := c.Args[1].Text(); strings.HasSuffix(text, "infinity") || t.ID == types.TimeTZ {
		return unit, nativeField{}
	}
	switch field, isClock := clockFields[unit]; {
	case isClock && t.ID != types.Date:
		return unit, field
	case t.ID == types.Interval:
		return unit, intervalFields[unit]
	case !t.IsCalendar() || unit == pgtime.Julian:
		return unit, nativeField{}
	case unit == pgtime.Epoch && t.ID == types.Date:
		return unit, nativeField{"epoch($1)::int8", 0, true}
	case unit == pgtime.Epoch:
		return unit, nativeField{"epoch_us($1)", 6, true}
	}
	return unit, nativeField{calendarFields[unit], 0, unit.Rises()}
}

func extractByDuckDB(ticks *def.Function) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		_, field := nativeFieldOf(c)
		if field.template == "" {
			return def.Expr{}, nil
		}
		count := c.SQL(field.template, bigintType, c.Args[1])
		if field.needsGuard {
			count = guarded(c, ticks, field.template, bigintType)
		}
		if field.places > 0 {
			unit := "0." + strings.Repeat("0", field.places-1) + "1"
			count = c.SQL("$1::numeric(19, 0) * "+unit, types.DecimalOf(20+field.places, field.places), count)
		}
		count.Type.As = "numeric"
		return count, nil
	}
}

func datePartByDuckDB(exact *def.Function) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		switch unit, field := nativeFieldOf(c); {
		case field.needsGuard && unit == pgtime.Epoch:
			return guarded(c, exact, field.template+"::float8 / 1000000", c.Result), nil
		case field.needsGuard:
			return guarded(c, exact, field.template+"::float8", c.Result), nil
		// PostgreSQL adds whole seconds to their fraction, which rounds otherwise than one division.
		case field.template == "" || field.places > 0:
			return def.Expr{}, nil
		default:
			return c.SQL(field.template+"::float8", c.Result, c.Args[1]), nil
		}
	}
}
