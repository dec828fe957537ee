package json

import (
	"strings"

	"github.com/weftdb/weft/internal/builtin/array"
	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func (f flavor) buildFunctions() []def.Function {
	// Each definition writes json's text, which is then read as jsonb if that is wanted.
	written := func(signature string, write func(*compose.Composer) def.Expr) def.Function {
		return f.define(signature, func(c *compose.Composer) def.Expr { return f.fromText(write(c)) })
	}
	pairs, keysAndValues := def.Go(f.spell("_JSON_pairs(text[]) text"), objectOfPairs), def.Go(f.spell("_JSON_zip(text[], text[]) text"), objectOfLists)
	return []def.Function{
		pairs, keysAndValues,
		written("to_JSON(any) JSON", func(c *compose.Composer) def.Expr { return encode(c, c.Args[0]) }),
		written("JSON_build_array() JSON", buildArray),
		written("JSON_build_array(variadic any) JSON", buildArray),
		written("JSON_build_object() JSON", buildObject),
		written("JSON_build_object(variadic any) JSON", buildObject),
		written("aggregate JSON_agg(any) JSON", gatherArray),
		written("aggregate JSON_object_agg(any, any) JSON", gatherObject),
		written("JSON_object(text[]) JSON", func(c *compose.Composer) def.Expr { return compose.Go(pairs, inPairs(c, c.Args[0])) }),
		written("JSON_object(text[], text[]) JSON", func(c *compose.Composer) def.Expr {
			if pgtypes.Dimensions(c.Args[0].Type) > 1 || pgtypes.Dimensions(c.Args[1].Type) > 1 {
				return c.Fail(errSubscripts)
			}
			return compose.Go(keysAndValues, c.Args...)
		}),
	}
}

func buildArray(c *compose.Composer) def.Expr {
	parts := []def.Expr{compose.String("[")}
	for i, arg := range c.Args {
		if i > 0 {
			parts = append(parts, compose.String(", "))
		}
		parts = append(parts, encodeItem(c, arg))
	}
	return concat(append(parts, compose.String("]"))...)
}

func buildObject(c *compose.Composer) def.Expr {
	if len(c.Args)%2 == 1 {
		return c.Fail(errs.New(errs.InvalidParameter, "argument list must have even number of elements").WithHint("Give keys and values in turn."))
	}
	parts := []def.Expr{compose.String("{")}
	for i := 0; i < len(c.Args); i += 2 {
		if i > 0 {
			parts = append(parts, compose.String(", "))
		}
		parts = append(parts, encodeMember(c, c.Args[i], c.Args[i+1]))
	}
	return concat(append(parts, compose.String("}"))...)
}

func encodeMember(c *compose.Composer, key, value def.Expr) def.Expr {
	if key.Type.IsNested() || key.Type.ID == types.JSON {
		return c.Fail(invalid("key value must be scalar, not array, composite, or json"))
	}
	text := encode(c, key)
	if _, isConstant := text.Text(); !isConstant || key.Type.ID != types.Varchar {
		text = c.Let(func(v []def.Expr) def.Expr {
			return c.SQL(`CASE WHEN $1 IS NULL THEN raise('22023', 'an object''s key must not be null')
				WHEN starts_with($1, '"') THEN $1 ELSE '"' || $1 || '"' END`, compose.Text, v[0])
		}, text)
	}
	return concat(text, compose.String(" : "), encodeItem(c, value))
}

// gatherArray starts a line for each row or array but the first, unless it is NULL.
func gatherArray(c *compose.Composer) def.Expr {
	t := c.Args[0].Type
	values := array.Gather(c, c.Args[0])
	if !t.IsNested() || pgtypes.Name(t) == "json" {
		return encodeList(c, values, compose.String(", "))
	}
	texts := c.Each(values, func(value def.Expr) def.Expr { return encode(c, value) })
	texts = c.SQL(`list_transform($1, lambda(item, place, coalesce(CASE WHEN place > 1 THEN chr(10) || ' ' ELSE '' END || item, 'null')))`, texts.Type, texts)
	return compose.Join(texts, "[", compose.String(", "), "]")
}

func gatherObject(c *compose.Composer) def.Expr {
	pairs := array.Gather(c, compose.Struct([]types.Column{{Name: "key"}, {Name: "value"}}, c.Args...))
	members := c.Each(pairs, func(pair def.Expr) def.Expr { return encodeMember(c, compose.Field(pair, 0), compose.Field(pair, 1)) })
	return compose.Join(members, "{ ", compose.String(", "), " }")
}

var errSubscripts = errs.New(errs.ArraySubscript, "wrong number of array subscripts")

// inPairs takes keys and values in turn, or in rows of two.
func inPairs(c *compose.Composer, texts def.Expr) def.Expr {
	switch pgtypes.Dimensions(texts.Type) {
	case 1:
		return texts
	case 2:
		return array.Flat(c.SQL("CASE WHEN len(list_extract($1, 1)) <> 2 THEN raise('2202E', 'array must have two columns') ELSE $1 END", texts.Type, texts))
	}
	return c.Fail(errSubscripts)
}

func objectOfPairs(args []any) (any, error) {
	var lists [2][]any
	for i, text := range args[0].([]any) {
		lists[i%2] = append(lists[i%2], text)
	}
	return objectOfLists([]any{lists[0], lists[1]})
}

func objectOfLists(args []any) (any, error) {
	keys, values := args[0].([]any), args[1].([]any)
	if len(keys) != len(values) {
		return nil, errs.New(errs.ArraySubscript, "an object needs as many values as keys")
	}
	members := make([]string, len(keys))
	for i, key := range keys {
		if key == nil {
			return nil, errs.New(errs.NullNotAllowed, "null value not allowed for object key")
		}
		value := "null"
		if values[i] != nil {
			value = doc.Quote(values[i].(string))
		}
		members[i] = doc.Quote(key.(string)) + " : " + value
	}
	return "{" + strings.Join(members, ", ") + "}", nil
}
