package text

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

// encodings convert between UTF8 and the encodings of one byte a character.
func encodings() []def.Function {
	return []def.Function{
		def.Go("convert_from(bytea, name) text", convertFrom),
		def.Go("convert_to(text, name) bytea", convertTo).Unless(func(c *def.Call) (def.Expr, error) {
			if name, _ := c.Args[1].Text(); types.FoldName(name) == "utf8" {
				return c.SQL("encode($1)", c.Result, c.Args[0]), nil
			}
			return def.Expr{}, nil
		}),
		def.Macro("convert(bytea, name, name) bytea", "convert_to(convert_from($1, $2), $3)"),
		def.Macro("length(bytea, name) int4", "length(convert_from($1, $2))"),
		def.Built("to_ascii(text) text", func(*def.Call) (def.Expr, error) {
			return def.Expr{}, errs.New(errs.FeatureNotSupported, "encoding conversion from UTF8 to ASCII not supported").WithHint("Use strip_accents.")
		}),
	}
}

func convertFrom(args []any) (any, error) {
	charset, err := pgvalue.CharsetNamed(args[1].(string))
	if err != nil {
		return nil, err
	}
	return charset.Decode(args[0].([]byte))
}

func convertTo(args []any) (any, error) {
	charset, err := pgvalue.CharsetNamed(args[1].(string))
	if err != nil {
		return nil, err
	}
	return charset.Encode(args[0].(string))
}
