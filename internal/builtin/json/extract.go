package json

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func (f flavor) extractFunctions() []def.Function {
	var functions []def.Function
	for _, form := range []struct {
		mark, suffix, result string
		finish               func(doc.Raw) (any, error)
	}{{"", "", "JSON", asDocument}, {">", "_text", "text", doc.Raw.Text}} {
		step := func(operator, operand string, find func(doc.Raw, any) doc.Raw) def.Function {
			return f.reader(operator+form.mark+"(JSON, "+operand+") "+form.result, func(r doc.Raw, args []any) (any, error) {
				return form.finish(find(r, args[0]))
			})
		}
		byPath := step("#>", "text[]", f.follow)
		functions = append(functions, f.define("->"+form.mark+"(JSON, text) "+form.result, f.member), step("->", "int4", f.element), byPath,
			f.define("JSON_extract_path"+form.suffix+"(JSON, variadic text) "+form.result, func(c *compose.Composer) def.Expr {
				return followSteps(c, byPath)
			}))
		if f == binary && form.mark == "" {
			functions = append(functions, subscriptFunctions(byPath)...)
		}
	}
	return functions
}

func asDocument(r doc.Raw) (any, error) {
	if r == "" {
		return nil, nil
	}
	return string(r), nil
}

// element takes a jsonb scalar for an array of one, which is how PostgreSQL stores it.
func (f flavor) element(r doc.Raw, operand any) doc.Raw {
	index := int(operand.(int64))
	if f == binary && r.Kind().IsScalar() && (index == 0 || index == -1) {
		return r
	}
	return r.Element(index)
}

func (f flavor) follow(r doc.Raw, path any) doc.Raw {
	for _, step := range path.([]any) {
		if step == nil {
			return ""
		}
		if r.Kind() != doc.Array {
			r = r.Member(step.(string), f == binary)
		} else if index, valid := indexIn(step.(string)); valid {
			r = r.Element(index)
		} else {
			return ""
		}
	}
	return r
}

// indexIn reads a step of a path that has come to an array.
func indexIn(step string) (int, bool) {
	index, err := strconv.ParseInt(strings.TrimLeft(step, types.Spaces), 10, 32)
	return int(index), err == nil
}

// followSteps follows the path that the arguments after the first make up.
func followSteps(c *compose.Composer, byPath def.Function) def.Expr {
	var steps []def.Expr
	for _, step := range c.Args[1:] {
		steps = append(steps, def.Held(step, compose.Text))
	}
	return apply(c, byPath, c.Args[0], compose.List(compose.Text, steps...))
}

func subscriptFunctions(byPath def.Function) []def.Function {
	return []def.Function{
		compose.Define("subscript(jsonb, variadic any) jsonb", func(c *compose.Composer) def.Expr {
			for _, step := range c.Args[1:] {
				if !slices.Contains([]string{"int2", "int4", "text", "varchar", "bpchar", "name", "unknown"}, pgtypes.Name(step.Type)) {
					return c.Fail(errs.New(errs.DatatypeMismatch, "subscript type %s is not supported", pgtypes.Shown(step.Type)).
						WithHint("Cast it to integer or text."))
				}
			}
			return followSteps(c, byPath)
		}),
		compose.Define("slice(jsonb, variadic any) jsonb", func(c *compose.Composer) def.Expr {
			return c.Fail(errs.New(errs.DatatypeMismatch, "jsonb subscript does not support slices"))
		}),
	}
}
