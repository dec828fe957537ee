package datetime

import (
	"time"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtime"
)

const timestampFields = "year int4, month int4, mday int4, hour int4, min int4, sec float8"

func constructors() []def.Function {
	fromEpoch := def.Go("to_timestamp(float8) timestamptz", unary(pgtime.FromEpoch))
	exact := unusual(fromEpoch)
	return []def.Function{
		folding(def.Go("make_date(year int4, month int4, day int4) date", ternary(makeDate))),
		def.Go("make_time(hour int4, min int4, sec float8) time", ternary(pgtime.MakeTime)),
		folding(def.Go("make_timestamp("+timestampFields+") timestamp", inZone(time.UTC, makeInstant))),
		def.Go("make_timestamptz("+timestampFields+", zone) timestamptz", makeInstant),
		def.Go("make_timestamptz("+timestampFields+", timezone text) timestamptz", func(args []any) (_ any, err error) {
			if args[6], err = pgtime.ZoneOrOffset(args[6].(string)); err != nil {
				return nil, err
			}
			return makeInstant(args)
		}),
		folding(def.Go("make_interval(years int4 = 0, months int4 = 0, weeks int4 = 0, days int4 = 0, hours int4 = 0, mins int4 = 0, secs float8 = 0) interval",
			func(args []any) (any, error) {
				var counts [6]int64
				for i := range counts {
					counts[i] = args[i].(int64)
				}
				return pgtime.MakeInterval(counts, args[6].(float64))
			})),
		exact,
		fromEpoch.Unless(func(c *def.Call) (def.Expr, error) { return guarded(c, &exact, "to_timestamp($1)", c.Result), nil }),
	}
}

func makeDate(year, month, day int64) (int64, error) {
	return pgtime.MakeDate(int(year), int(month), int(day))
}

func makeInstant(args []any) (any, error) {
	days, err := makeDate(args[0].(int64), args[1].(int64), args[2].(int64))
	if err != nil {
		return nil, err
	}
	micros, err := pgtime.MakeTime(args[3].(int64), args[4].(int64), args[5].(float64))
	if err != nil {
		return nil, err
	}
	return pgtime.InstantOn(days, micros, args[6].(*time.Location))
}
