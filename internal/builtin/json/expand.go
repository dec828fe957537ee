package json

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/json/doc"
)

func (f flavor) expandFunctions() []def.Function {
	return []def.Function{
		f.reader("JSON_typeof(JSON) text", func(r doc.Raw, _ []any) (any, error) { return r.Kind().String(), nil }),
		f.reader("JSON_array_length(JSON) int4", func(r doc.Raw, _ []any) (any, error) {
			return int64(r.Len()), mustBe(doc.Array, r, "get the length")
		}),
		f.reader("JSON_strip_nulls(JSON) JSON", func(r doc.Raw, _ []any) (any, error) {
			text, err := r.WithoutNulls()
			if err != nil || f == plain {
				return text, err
			}
			return readBinary.Go([]any{text})
		}),
		f.expander("JSON_object_keys(JSON) setof text", doc.Object, func(key, _ doc.Raw) (any, error) { return key.Text() }),
		f.expander("JSON_each(JSON) setof (key text, value JSON)", doc.Object, memberRow(asDocument)),
		f.expander("JSON_each_text(JSON) setof (key text, value text)", doc.Object, memberRow(doc.Raw.Text)),
		f.expander("JSON_array_elements(JSON) setof (value JSON)", doc.Array, elementRow(asDocument)),
		f.expander("JSON_array_elements_text(JSON) setof (value text)", doc.Array, elementRow(doc.Raw.Text)),
	}
}

func mustBe(kind doc.Kind, r doc.Raw, action string) error {
	if r.Kind() != kind {
		return invalid("cannot %s of a JSON %s: an %s is needed", action, r.Kind(), kind)
	}
	return nil
}

// rowMaker makes a set's row of one item.
type rowMaker func(key, value doc.Raw) (any, error)

func (f flavor) expander(signature string, kind doc.Kind, rowOf rowMaker) def.Function {
	return f.reader(signature, func(r doc.Raw, _ []any) (any, error) {
		if err := mustBe(kind, r, "list the items"); err != nil {
			return nil, err
		}
		rows := []any{}
		for key, value := range r.Items() {
			row, err := rowOf(key, value)
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
		return rows, nil
	})
}

func memberRow(finish func(doc.Raw) (any, error)) rowMaker {
	return func(key, value doc.Raw) (any, error) {
		name, err := key.Text()
		if err != nil {
			return nil, err
		}
		item, err := finish(value)
		return []any{name, item}, err
	}
}

func elementRow(finish func(doc.Raw) (any, error)) rowMaker {
	return func(_, value doc.Raw) (any, error) {
		item, err := finish(value)
		return []any{item}, err
	}
}
