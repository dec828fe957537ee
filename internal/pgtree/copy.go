package pgtree

import (
	"reflect"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Clone returns a copy that shares nothing with n.
func Clone(n *pg.Node) *pg.Node {
	if n == nil {
		return nil
	}
	if s, ok := n.Node.(*pg.Node_String_); ok {
		return pg.MakeStrNode(s.String_.Sval)
	}
	return clonePointer(reflect.ValueOf(n)).Interface().(*pg.Node)
}

func clonePointer(pointer reflect.Value) reflect.Value {
	from := pointer.Elem()
	clone := reflect.New(from.Type())
	for _, f := range fieldsOf(from.Type()) {
		value := from.Field(f.index)
		if value.IsZero() {
			continue
		}
		switch f.kind {
		case manyNodes:
			nodes := make([]*pg.Node, value.Len())
			for i := range nodes {
				nodes[i] = Clone(value.Index(i).Interface().(*pg.Node))
			}
			value = reflect.ValueOf(nodes)
		case oneNode, part:
			value = clonePointer(value)
		case choice:
			value = clonePointer(value.Elem())
		}
		clone.Elem().Field(f.index).Set(value)
	}
	return clone
}

// Equal reports whether two trees are the same but for their places in the text.
func Equal(a, b *pg.Node) bool {
	return equalPointers(reflect.ValueOf(a), reflect.ValueOf(b))
}

func equalPointers(a, b reflect.Value) bool {
	if a.IsNil() || b.IsNil() {
		return a.IsNil() == b.IsNil()
	}
	if a.Kind() == reflect.Interface {
		return a.Elem().Type() == b.Elem().Type() && equalPointers(a.Elem(), b.Elem())
	}
	a, b = a.Elem(), b.Elem()
	for _, f := range fieldsOf(a.Type()) {
		if !equalFields(f.kind, a.Field(f.index), b.Field(f.index)) {
			return false
		}
	}
	return true
}

func equalFields(kind fieldKind, a, b reflect.Value) bool {
	switch kind {
	case location:
		return true
	case scalar:
		if a.Kind() == reflect.Slice {
			return reflect.DeepEqual(a.Interface(), b.Interface())
		}
		return a.Equal(b)
	case manyNodes:
		if a.Len() != b.Len() {
			return false
		}
		for i := range a.Len() {
			if !equalPointers(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return true
	}
	return equalPointers(a, b)
}
