package text

import (
	"fmt"
	"math"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

// characterTypes are the casts among text, varchar, char(n), name and "char". All are held as their
// output: a char(n) with its padding, and a "char" above 127 as a backslash and three octal digits.
func characterTypes() []def.Function {
	const unpadded = "rtrim($1, ' ')"
	functions := []def.Function{
		def.Built("cast(varchar) varchar", fitLength),
		def.Built("cast(bpchar) bpchar", fitLength),
		def.SQL("comparable(bpchar) text", unpadded),
		def.Go("cast(char) int4", ofText(func(s string) int64 { return int64(int8(pgvalue.ParseChar(s))) })),
		def.Go("cast(int4) char", func(args []any) (any, error) {
			if n := intOf(args[0]); n >= math.MinInt8 && n <= math.MaxInt8 {
				return pgvalue.ShowChar(byte(n)), nil
			}
			return nil, errs.New(errs.NumericOutOfRange, `"char" out of range`)
		}),
		folded(guarded("cast(text) name", ofText(types.CutName), "$1", fmt.Sprint("strlen($1) > ", types.MostNameBytes))),
		folded(guarded("cast(text) char", ofText(func(s string) string { return pgvalue.ShowChar(pgvalue.ParseChar(s)) }), "$1", "strlen($1) > 1")),
		def.Macro("cast(bpchar) name", "$1::text::name"),
	}
	for _, to := range []string{"text", "varchar"} {
		functions = append(functions, def.Built("cast(bpchar) "+to, func(c *def.Call) (def.Expr, error) {
			return c.SQL(unpadded, def.Type(to), c.Args...), nil
		}))
	}
	for _, to := range []string{"text", "varchar", "bpchar"} {
		for _, from := range []string{"text", "varchar", "name", "char"} {
			if from != to {
				functions = append(functions, def.Built("cast("+from+") "+to, relabel))
			}
		}
	}
	for _, op := range []string{"<", "<=", ">", ">="} {
		for _, t := range []string{"text", "bpchar"} {
			functions = append(functions, def.Macro(fmt.Sprintf("~%s~(%s, %[2]s) bool", op, t), "$1 "+op+" $2"))
		}
	}
	return functions
}

// relabel adds no node to a string, so the planner still sees the column.
func relabel(c *def.Call) (def.Expr, error) {
	return def.Held(c.Args[0], def.Type(c.Function.Result)), nil
}

// fitLength cuts a string to its type's length, and pads a char(n). Of a value that is being stored, only spaces may be cut.
func fitLength(c *def.Call) (def.Expr, error) {
	if len(c.Result.Modifiers) == 0 {
		return relabel(c)
	}
	length, fit := compose.Integer(int(c.Result.Modifiers[0])), "left($1, $2)"
	if pgtypes.Name(c.Result) == "bpchar" {
		fit = "rpad($1, $2, ' ')"
	}
	if c.Assigned {
		fit = "CASE WHEN length(rtrim($1, ' ')) > $2 THEN raise('22001', $3) ELSE " + fit + " END"
	}
	return c.SQL(fit, c.Result, c.Args[0], length, literal("value too long for type "+withLength(c.Result), textType)), nil
}

func withLength(t types.Type) string { return fmt.Sprintf("%s(%d)", pgtypes.Shown(t), t.Modifiers[0]) }
