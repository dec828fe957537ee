package array

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

// split differs from string_split for an empty text, and for a delimiter that is empty or NULL.
const split = `CASE WHEN $1 = '' THEN ARRAY[]::text[] WHEN $2 = '' AND $1 IS NOT NULL THEN ARRAY[$1] ELSE string_split($1, coalesce($2, '')) END`

func textFunctions() []def.Function {
	return []def.Function{
		compose.Joiner, readRow, writeRow, readVector,
		compose.Define("cast(text) anyarray", fromText),
		compose.Define("cast(text) int2vector", fromText),
		compose.Define("cast(text) oidvector", fromText),
		compose.Define("cast(anyarray) text", castToText),
		compose.Define("cast(int2vector) text", castToText),
		compose.Define("cast(oidvector) text", castToText),
		compose.Define("array_to_string(anyarray, text) text", toString),
		compose.Define("array_to_string(anyarray, text, text) text", toString),
		def.SQL("string_to_array(text, text) text[]", split),
		def.SQL("string_to_array(text, text, text) text[]", "list_transform("+split+", lambda(piece, nullif(piece, $3)))"),
	}
}

var readRow = def.Go("_read_array(text) text[]", func(args []any) (any, error) {
	array, err := parseLiteral(args[0].(string))
	if len(array.lengths) > 1 {
		return nil, errs.New(errs.FeatureNotSupported, "only a constant can be read as an array of several dimensions").
			WithHint("Build it with ARRAY[…] or array_agg, or keep it as jsonb.")
	}
	return array.elements, err
})

var readVector = def.Go("_read_vector(text) text[]", func(args []any) (any, error) {
	return parseVector(args[0].(string)).elements, nil
})

var writeRow = def.Go("_write_array(text[]) text", func(args []any) (any, error) { return Spell(args[0].([]any)), nil })

var textArray = pgtypes.ArrayOf(compose.Text)

// Spell is the text of an array of strings and nils.
func Spell(elements []any) string {
	return string(pgvalue.AppendText(make([]byte, 0, 64), textArray, elements, nil))
}

func parseVector(text string) literal {
	elements := []any{}
	for number := range strings.FieldsSeq(text) {
		elements = append(elements, number)
	}
	return literal{lengths: []int{len(elements)}, elements: elements}
}

func fromText(c *compose.Composer) def.Expr {
	if c.Args[0].IsNull() {
		return compose.Null(c.Result)
	}
	element := pgtypes.BaseElement(c.Result)
	convert := func(texts def.Expr) def.Expr {
		return c.Each(texts, func(text def.Expr) def.Expr { return c.Cast(text, element) })
	}
	text, isConstant := c.Args[0].Text()
	switch {
	case isVector(c.Result) && isConstant:
		return def.Held(constant(c, parseVector(text), element), c.Result)
	case isVector(c.Result):
		return def.Held(convert(compose.Go(readVector, c.Args[0])), c.Result)
	case !isConstant:
		return convert(compose.Go(readRow, c.Args[0]))
	}
	array, err := parseLiteral(text)
	if err != nil {
		return c.Fail(err)
	}
	if len(array.lengths) == 1 && len(array.elements) > mostSpelledOut {
		return convert(compose.Go(readRow, c.Args[0]))
	}
	return constant(c, array, element)
}

// mostSpelledOut is where pruning by each element stops being worth the time that DuckDB takes to parse them.
const mostSpelledOut = 2000

// constant spells an array as ARRAY[…] of constants, in which the planner can see each element.
func constant(c *compose.Composer, array literal, element types.Type) def.Expr {
	values := make([]def.Expr, len(array.elements))
	var held []types.Type
	for i, text := range array.elements {
		if text == nil {
			continue
		}
		values[i] = c.Cast(compose.String(text.(string)), element)
		if t := values[i].Type; len(held) == 0 || len(held) == 1 && !t.Equal(held[0]) {
			held = append(held, t)
		}
	}
	// Left to DuckDB, decimals of different scales would be padded to one.
	if element = def.Type(pgtypes.Name(element)); len(held) == 1 {
		element = held[0]
	}
	for i, value := range values {
		if value.Node == nil {
			values[i] = compose.Null(element)
		} else if len(held) > 1 {
			values[i] = def.Held(value, element)
		}
	}
	for _, length := range slices.Backward(array.lengths[1:]) {
		var rows []def.Expr
		for row := range slices.Chunk(values, length) {
			rows = append(rows, compose.List(element, row...))
		}
		values, element = rows, rows[0].Type
	}
	return compose.List(element, values...)
}

func castToText(c *compose.Composer) def.Expr { return toText(c, c.Args[0]) }

func toText(c *compose.Composer, array def.Expr) def.Expr {
	switch {
	case isVector(array.Type):
		return compose.Join(c.Each(array, c.Output), "", compose.String(" "), "")
	case pgtypes.Dimensions(array.Type) == 1:
		return compose.Go(writeRow, c.Each(plain(array), c.Output))
	}
	rows := c.Each(array, func(row def.Expr) def.Expr { return toText(c, row) })
	return compose.Join(rows, "{", compose.String(","), "}")
}

func toString(c *compose.Composer) def.Expr {
	texts := c.Each(Flat(c.Args[0]), c.Output)
	if len(c.Args) == 3 {
		texts = c.SQL("list_transform($1, lambda(piece, coalesce(piece, $2)))", texts.Type, texts, def.Held(c.Args[2], compose.Text))
	}
	return compose.Join(texts, "", c.Args[1], "")
}
