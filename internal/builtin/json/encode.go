package json

import (
	"strings"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func encodeFunctions() []def.Function {
	return []def.Function{
		quote, quoteTimestamp,
		compose.Define("row_to_json(any, bool = false) json", func(c *compose.Composer) def.Expr {
			return spread(c, c.Args[0].Type.ID == types.Struct, encodeStruct)
		}),
		compose.Define("array_to_json(any, bool = false) json", func(c *compose.Composer) def.Expr {
			_, isList := pgtypes.Element(c.Args[0].Type)
			return spread(c, isList, encodeList)
		}),
	}
}

// spread encodes a row or an array, with a line for each item if the second argument is true.
func spread(c *compose.Composer, fits bool, write func(c *compose.Composer, value, comma def.Expr) def.Expr) def.Expr {
	if !fits {
		return c.Fail(errs.New(errs.UndefinedFunction, "function %s(%s) does not exist", c.Function.Name, pgtypes.Shown(c.Args[0].Type)).
			WithHint("Use to_json."))
	}
	comma := c.SQL("CASE $1 WHEN true THEN ',' || chr(10) || ' ' WHEN false THEN ',' END", compose.Text, c.Args[1])
	return plain.fromText(write(c, c.Args[0], comma))
}

var quote = def.Go("_json_string(text) text", func(args []any) (any, error) { return doc.Quote(args[0].(string)), nil })

// quoteTimestamp turns a timestamp's text into XML Schema's, which has a T and always the minutes of an offset.
var quoteTimestamp = def.Go("_json_timestamp(text) text", func(args []any) (any, error) {
	text, isBC := strings.CutSuffix(args[0].(string), " BC")
	if text = strings.Replace(text, " ", "T", 1); strings.LastIndexAny(text, "+-") == len(text)-len("+00") {
		text += ":00"
	}
	if isBC {
		text += " BC"
	}
	return `"` + text + `"`, nil
})

// encode is the text of to_json, and NULL for NULL.
func encode(c *compose.Composer, e def.Expr) def.Expr {
	switch name, comma := pgtypes.Name(e.Type), compose.String(","); {
	case e.IsNull():
		return compose.Null(compose.Text)
	case e.Type.ID == types.JSON, name == "bool", name == "int2", name == "int4", name == "int8":
		return def.Held(e, compose.Text)
	case name == "numeric", e.Type.IsFloat():
		return c.Let(func(v []def.Expr) def.Expr {
			return c.SQL(`CASE WHEN $1 IN ('NaN', 'Infinity', '-Infinity') THEN '"' || $1 || '"' ELSE $1 END`, compose.Text, v[0])
		}, c.Output(e))
	case name == "timestamp", name == "timestamptz":
		return compose.Go(quoteTimestamp, c.Output(e))
	case e.Type.ID == types.List, e.Type.ID == types.Array:
		return encodeList(c, e, comma)
	case e.Type.ID == types.Struct:
		return encodeStruct(c, e, comma)
	case e.Type.ID == types.Map:
		return encodeMap(c, e)
	case e.Type.ID == types.Union:
		return c.Let(func(v []def.Expr) def.Expr {
			text := compose.Null(compose.Text)
			for _, f := range e.Type.Fields {
				text = c.SQL("coalesce($1, $2)", compose.Text, encode(c, compose.Duck("union_extract", f.Type, v[0], compose.String(f.Name))), text)
			}
			return text
		}, e)
	case e.Type.ID == types.Variant:
		return def.Held(def.Held(e, plain.held()), compose.Text)
	}
	if text, isConstant := e.Text(); isConstant && e.Type.ID == types.Varchar {
		return compose.String(doc.Quote(text))
	}
	return compose.Go(quote, c.Output(e))
}

// encodeItem is encode for a value inside another, where NULL is null.
func encodeItem(c *compose.Composer, e def.Expr) def.Expr {
	return c.SQL("coalesce($1, 'null')", compose.Text, encode(c, e))
}

func encodeList(c *compose.Composer, list, comma def.Expr) def.Expr {
	return compose.Join(c.Each(list, func(item def.Expr) def.Expr { return encodeItem(c, item) }), "[", comma, "]")
}

func encodeStruct(c *compose.Composer, row, comma def.Expr) def.Expr {
	return c.Let(func(v []def.Expr) def.Expr {
		parts := []def.Expr{compose.String("{")}
		for i := range row.Type.Fields {
			if i > 0 {
				parts = append(parts, v[1])
			}
			parts = append(parts, compose.String(doc.Quote(row.Type.FieldName(i))+":"), encodeItem(c, compose.Field(v[0], i)))
		}
		return c.SQL("CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN $3 END", compose.Text, v[0], v[1], concat(append(parts, compose.String("}"))...))
	}, row, comma)
}

func encodeMap(c *compose.Composer, m def.Expr) def.Expr {
	entries := compose.Duck("map_entries", pgtypes.ArrayOf(types.Type{ID: types.Struct, Fields: m.Type.Fields}), m)
	return compose.Join(c.Each(entries, func(entry def.Expr) def.Expr {
		return concat(compose.Go(quote, c.Output(compose.Field(entry, 0))), compose.String(":"), encodeItem(c, compose.Field(entry, 1)))
	}), "{", compose.String(","), "}")
}

func concat(parts ...def.Expr) def.Expr { return compose.Duck("concat", compose.Text, parts...) }
