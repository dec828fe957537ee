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

func (f flavor) recordFunctions() []def.Function {
	fields := f.reader("_fields(JSON, text[], int4[]) text[]", fieldTexts)
	elements := f.expander("_elements(JSON) setof JSON", doc.Array, func(_, value doc.Raw) (any, error) { return asDocument(value) })
	refuse := func(c *compose.Composer) def.Expr {
		return c.Fail(errs.New(errs.FeatureNotSupported, "%s is not supported", c.Function.Name).
			WithHint("Use %s with a list of columns.", strings.Replace(c.Function.Name, "populate", "to", 1)))
	}
	return []def.Function{
		fields, elements,
		f.define("JSON_to_record(JSON) record", func(c *compose.Composer) def.Expr { return toRecord(c, fields, c.Args[0]) }),
		f.define("JSON_to_recordset(JSON) setof record", func(c *compose.Composer) def.Expr {
			return c.Each(apply(c, elements, c.Args[0]), func(element def.Expr) def.Expr { return toRecord(c, fields, element) })
		}),
		f.define("JSON_populate_record(any, JSON) record", refuse),
		f.define("JSON_populate_recordset(any, JSON) setof record", refuse),
	}
}

// These flags say what a column is, and so which text it is read from.
const (
	holdsJSON = 1 << iota
	holdsArray
)

func toRecord(c *compose.Composer, fields def.Function, object def.Expr) def.Expr {
	columns := c.Result.Fields
	if len(columns) == 0 {
		return c.Fail(errs.New(errs.FeatureNotSupported, "could not determine row type for result of %s", c.Function.Name).
			WithHint("Call it in FROM, with a list of columns and their types."))
	}
	var names, forms []def.Expr
	for _, column := range columns {
		form, t := 0, column.Type
		if element, isArray := pgtypes.Element(t); isArray {
			form, t = holdsArray, element
		}
		if t.ID == types.JSON {
			form |= holdsJSON
		}
		names, forms = append(names, compose.String(column.Name)), append(forms, compose.Integer(form))
	}
	return c.Let(func(v []def.Expr) def.Expr {
		values := make([]def.Expr, len(columns))
		for i, column := range columns {
			values[i] = def.Held(c.Cast(compose.Duck("list_extract", compose.Text, v[0], compose.Integer(i+1)), column.Type), column.Type)
		}
		return compose.Struct(columns, values...)
	}, apply(c, fields, object, compose.List(compose.Text, names...), compose.List(compose.Int, forms...)))
}

// fieldTexts takes an object, and the names and flags of columns.
func fieldTexts(object doc.Raw, args []any) (_ any, err error) {
	if err := mustBe(doc.Object, object, "make a record"); err != nil {
		return nil, err
	}
	names, forms := args[0].([]any), args[1].([]any)
	texts := make([]any, len(names))
	for i, name := range names {
		if texts[i], err = columnText(object.Member(name.(string), false), forms[i].(int64)); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func columnText(value doc.Raw, form int64) (any, error) {
	switch kind := value.Kind(); {
	case kind == doc.Null, form == 0, form&holdsArray != 0 && kind == doc.String:
		return value.Text()
	case form == holdsJSON:
		return string(value), nil
	case kind != doc.Array:
		return nil, errs.New(errs.InvalidText, "expected JSON array, but found %s", kind)
	case value.Element(0).Kind() == doc.Array:
		return nil, errs.New(errs.FeatureNotSupported, "a JSON array of arrays cannot be read into an array column").WithHint("Declare the column as jsonb.")
	}
	var elements []any
	for _, item := range value.Items() {
		text, err := columnText(item, form&^holdsArray)
		if err != nil {
			return nil, err
		}
		elements = append(elements, text)
	}
	return array.Spell(elements), nil
}
