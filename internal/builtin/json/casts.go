package json

import (
	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func castFunctions() []def.Function {
	functions := []def.Function{
		atOnce(readPlain), atOnce(readBinary), scalarOf,
		compose.Define("cast(json) text", func(c *compose.Composer) def.Expr { return encode(c, c.Args[0]) }),
		compose.Define("cast(jsonb) text", func(c *compose.Composer) def.Expr { return encode(c, c.Args[0]) }),
		compose.Define("cast(jsonb) json", func(c *compose.Composer) def.Expr { return def.Held(c.Args[0], plain.held()) }),
		compose.Define("cast(json) jsonb", func(c *compose.Composer) def.Expr { return binary.fromText(encode(c, c.Args[0])) }),
		onValue("comparable(jsonb) bytea", func(v doc.Value, _ []any) (any, error) { return v.SortKey(), nil }),
	}
	for _, target := range []string{"bool", "int2", "int4", "int8", "float4", "float8", "numeric"} {
		functions = append(functions, compose.Define("cast(jsonb) "+target, toScalar))
	}
	return functions
}

var readPlain = def.Go("cast(text) json", func(args []any) (any, error) { return args[0], doc.Check(args[0].(string)) })

var readBinary = onValue("cast(text) jsonb", func(v doc.Value, _ []any) (any, error) { return v.String(), nil })

// onValue defines a function of a parsed document and any further arguments.
func onValue(signature string, compute func(v doc.Value, args []any) (any, error)) def.Function {
	return def.Go(signature, func(args []any) (any, error) {
		v, err := doc.Parse(args[0].(string))
		if err != nil {
			return nil, err
		}
		return compute(v, args[1:])
	})
}

// atOnce has a cast from text read a constant before the query is planned.
func atOnce(cast def.Function) def.Function {
	return cast.Unless(func(c *def.Call) (def.Expr, error) {
		text, isConstant := c.Args[0].Text()
		if !isConstant {
			return def.Expr{}, nil
		}
		value, err := cast.Go([]any{text})
		if err != nil {
			return def.Expr{}, err
		}
		return def.Literal(value.(string), cast.ResultType()), nil
	})
}

// scalarOf takes a document, the kind that it must have, and the name of the type that is wanted.
var scalarOf = binary.reader("_scalar(JSON, int4, text) text", func(r doc.Raw, args []any) (any, error) {
	if r.Kind() != doc.Kind(args[0].(int64)) {
		return nil, invalid("cannot cast jsonb %s to type %s", r.Kind(), args[1])
	}
	return string(r), nil
})

func toScalar(c *compose.Composer) def.Expr {
	kind := doc.Number
	if c.Result.ID == types.Boolean {
		kind = doc.Bool
	}
	text := compose.Go(scalarOf, c.Args[0], compose.Integer(int(kind)), compose.String(pgtypes.Shown(c.Result)))
	if c.Result.IsInteger() {
		// As numeric, a fraction is rounded and not refused.
		text = c.Cast(text, def.Type("numeric"))
	}
	return c.Cast(text, c.Result)
}
