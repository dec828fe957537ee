package types

import (
	"slices"
	"strconv"
)

// Innermost is the type of the values in a list of any depth, or else the type itself.
func (t Type) Innermost() Type {
	for t.IsList() {
		t = t.Fields[0].Type
	}
	return t
}

// WithInnermost returns a type of the same depth, of other values.
func (t Type) WithInnermost(inner Type) Type {
	if !t.IsList() {
		return inner
	}
	t.Fields = []Column{{Name: t.Fields[0].Name, Type: t.Fields[0].Type.WithInnermost(inner)}}
	return t
}

// Replacing returns a type that has another in the place of some, at any depth.
func (t Type) Replacing(with Type, replaced ...ID) Type {
	if slices.Contains(replaced, t.ID) {
		return with
	}
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = t.Fields[i].Type.Replacing(with, replaced...)
	}
	return t
}

// FieldName is the name of a struct's member. One that has none is f1, f2 and so on, as in PostgreSQL.
func (t Type) FieldName(i int) string {
	if name := t.Fields[i].Name; name != "" {
		return name
	}
	return "f" + strconv.Itoa(i+1)
}
