package datetime

import (
	"time"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/pgtime/picture"
	"github.com/weftdb/weft/internal/types"
)

func formats() []def.Function {
	ofWall := def.Go("to_char(timestamp, text) text", inZone(nil, ternary(printTimestamp)))
	ofInstant := def.Go("to_char(timestamptz, text, zone) text", ternary(printTimestamp))
	return []def.Function{
		ofWall.Unless(printedByDuckDB), unusual(ofWall),
		ofInstant.Unless(printedByDuckDB), unusual(ofInstant),
		def.Go("to_char(interval, text) text", binary(func(v types.Span, format string) (any, error) {
			if format == "" {
				return nil, nil
			}
			return picture.Of(format).Interval(v)
		})),
		def.Go("to_date(text, text) date", binary(func(text, format string) (int64, error) { return picture.Of(format).ReadDate(text) })),
		def.Go("to_timestamp(text, text, zone) timestamptz", ternary(func(text, format string, zone *time.Location) (int64, error) {
			return picture.Of(format).ReadInstant(text, zone)
		})),
	}
}

func printTimestamp(at int64, format string, zone *time.Location) (any, error) {
	if format == "" || pgtime.IsInfinite(at) {
		return nil, nil
	}
	return picture.Of(format).Timestamp(at, zone)
}

func printedByDuckDB(c *def.Call) (def.Expr, error) {
	written, _ := c.Args[1].Text()
	format := picture.Of(written).Strftime()
	if format == "" {
		return def.Expr{}, nil
	}
	exact := unusual(*c.Function)
	return guarded(c, &exact, "strftime($1, $2)", c.Result, compose.String(format)), nil
}
