package datetime

import (
	"time"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

func clocks() []def.Function {
	read := func([]any) (any, error) { return time.Now().UnixMicro(), nil }
	list := []def.Function{
		def.SQL("now() timestamptz", "now()"),
		def.Macro("transaction_timestamp() timestamptz", "now()"),
		def.Macro("current_date() date", "now()::date"),
		def.Go("statement_timestamp() timestamptz", read),
		def.Go("volatile clock_timestamp() timestamptz", read),
		def.Macro("volatile timeofday() text", "to_char(clock_timestamp(), 'Dy Mon DD HH24:MI:SS.US YYYY TZ')"),
	}
	for _, each := range [][2]string{{"current_timestamp", "timestamptz"}, {"localtimestamp", "timestamp"}, {"current_time", "timetz"}, {"localtime", "time"}} {
		list = append(list, def.Macro(each[0]+"() "+each[1], "now()::"+each[1]), def.Built(each[0]+"(int4) "+each[1], roundedNow))
	}
	return list
}

func roundedNow(c *def.Call) (def.Expr, error) {
	digits, known := c.Args[0].Int()
	if !known {
		return def.Expr{}, errs.New(errs.Syntax, "the precision of %s must be a constant", c.Function.Name)
	}
	now, err := c.Lower("now()")
	if err != nil {
		return now, err
	}
	return c.Convert(now, types.Type{ID: c.Result.ID, Modifiers: []int32{int32(min(digits, mostDigits))}})
}
