package datetime

import (
	"time"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/types"
)

// zones defines AT TIME ZONE.
func zones() (list []def.Function) {
	for _, given := range []string{"text", "interval"} {
		list = append(list,
			def.Go("timezone("+given+", timestamptz) timestamp", atZone(func(at int64, zone *time.Location) (int64, error) {
				return pgtime.Shift(at, pgtime.Offset(at, zone))
			})).Unless(convertedByDuckDB("timezone('UTC', $1) + $2")),
			def.Go("timezone("+given+", timestamp) timestamptz", atZone(pgtime.Instant)).Unless(convertedByDuckDB("timezone('UTC', $1 - $2)")),
			def.Go("timezone("+given+", timetz) timetz", atZone(func(t types.ZonedTime, zone *time.Location) (types.ZonedTime, error) {
				offset := pgtime.Offset(time.Now().UnixMicro(), zone)
				if max(offset, -offset) >= 16*pgtime.Hour {
					return t, errs.New(errs.InvalidTimeZoneOffset, "time zone displacement out of range")
				}
				return zonedTime(utcOf(t), offset), nil
			})))
	}
	return list
}

// zoneOf reads a zone that is given by its name or as an interval east of Greenwich.
func zoneOf(given any) (*time.Location, error) {
	v, isSpan := given.(types.Span)
	switch {
	case !isSpan:
		return pgtime.Zone(given.(string))
	case v.Months != 0 || v.Days != 0:
		return nil, errs.New(errs.InvalidParameter, "interval time zone %q must not include months or days", spellInterval(v))
	}
	return time.FixedZone("", int(v.Micros/pgtime.Second)), nil
}

func atZone[A, R any](convert func(A, *time.Location) (R, error)) def.Impl {
	return func(args []any) (any, error) {
		zone, err := zoneOf(args[0])
		if err != nil {
			return nil, err
		}
		return convert(args[1].(A), zone)
	}
}

// convertedByDuckDB turns a constant zone whose offset is fixed into an interval, which the planner sees through.
func convertedByDuckDB(shifted string) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		given, known := constant(c.Args[0], def.Type(c.Function.Params[0].Type))
		if !known {
			return def.Expr{}, nil
		}
		zone, err := zoneOf(given)
		if err != nil || !pgtime.IsFixed(zone) {
			return def.Expr{}, nil
		}
		subject := def.Held(c.Args[1], def.Type(c.Function.Params[1].Type))
		if offset := pgtime.Offset(0, zone); offset != 0 {
			return c.SQL(shifted, c.Result, subject, literal(types.Span{Micros: offset}, intervalType)), nil
		}
		return c.SQL("timezone('UTC', $1)", c.Result, subject), nil
	}
}
