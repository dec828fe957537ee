package json

import (
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/builtin/json/jsonpath"
	"github.com/weftdb/weft/internal/errs"
)

func pathFunctions() []def.Function {
	const params = "(target jsonb, path jsonpath, vars jsonb = '{}', silent bool = false) "
	functions := []def.Function{
		atOnce(def.Go("cast(text) jsonpath", func(args []any) (any, error) {
			path, err := jsonpath.Parse(args[0].(string))
			if err != nil {
				return nil, err
			}
			return path.String(), nil
		})),
		def.Macro("@?(jsonb, jsonpath) bool", "jsonb_path_exists($1, $2, '{}', true)"),
		def.Macro("@@(jsonb, jsonpath) bool", "jsonb_path_match($1, $2, '{}', true)"),
	}
	// The forms that know the time zone differ only in datetime().
	for _, suffix := range []string{params, "_tz" + params} {
		functions = append(functions,
			onPath("jsonb_path_exists"+suffix+"bool", func(q pathCall) (any, error) { return q.path.Exists(q.input) }),
			onItems("jsonb_path_match"+suffix+"bool", jsonpath.Match),
			onItems("jsonb_path_query"+suffix+"setof jsonb", itemRows),
			onItems("jsonb_path_query_array"+suffix+"jsonb", func(items []doc.Value) (any, error) {
				texts, err := itemTexts(items)
				return "[" + strings.Join(texts, ", ") + "]", err
			}),
			onItems("jsonb_path_query_first"+suffix+"jsonb", func(items []doc.Value) (any, error) {
				if len(items) == 0 {
					return nil, nil
				}
				return items[0].String(), nil
			}))
	}
	return functions
}

type pathCall struct {
	path   *jsonpath.Path
	input  jsonpath.Input
	silent bool
}

func (q pathCall) forgives(err error) bool { return q.silent && jsonpath.IsMismatch(err) }

func onPath(signature string, compute func(pathCall) (any, error)) def.Function {
	return def.Go(signature, func(args []any) (_ any, err error) {
		target, variables := args[0].(string), args[2].(string)
		q := pathCall{input: jsonpath.Input{Bytes: len(target) + len(variables)}, silent: args[3].(bool)}
		if q.path, err = jsonpath.Parse(args[1].(string)); err != nil {
			return nil, err
		}
		if q.input.Root, err = doc.Parse(target); err != nil {
			return nil, err
		}
		if q.input.Variables, err = doc.Parse(variables); err != nil {
			return nil, err
		}
		if q.input.Variables.Kind != doc.Object {
			return nil, invalid(`"vars" argument is not an object`)
		}
		result, err := compute(q)
		if q.forgives(err) {
			return nil, nil
		}
		return result, err
	})
}

func onItems(signature string, compute func([]doc.Value) (any, error)) def.Function {
	return onPath(signature, func(q pathCall) (any, error) {
		items, err := q.path.Query(q.input)
		if err != nil && !q.forgives(err) {
			return nil, err
		}
		return compute(items)
	})
}

// mostResultBytes bounds the results of a path, which can hold each part of a document many times.
const mostResultBytes = 1 << 28

func itemTexts(items []doc.Value) ([]string, error) {
	texts, size := make([]string, len(items)), 0
	for i, item := range items {
		texts[i] = item.String()
		if size += len(texts[i]); size > mostResultBytes {
			return nil, errs.New(errs.LimitExceeded, "the results of a jsonpath exceed %d bytes", mostResultBytes)
		}
	}
	return texts, nil
}

func itemRows(items []doc.Value) (any, error) {
	texts, err := itemTexts(items)
	rows := make([]any, len(texts))
	for i, text := range texts {
		rows[i] = text
	}
	return rows, err
}
