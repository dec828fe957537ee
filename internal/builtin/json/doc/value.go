// Package doc reads, writes and compares JSON documents as PostgreSQL does.
package doc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/pgvalue"
)

// Kind is a type of JSON. The kinds are in jsonb's order.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	String
	Number
	Bool
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// IsScalar reports whether values of the kind hold no others.
func (k Kind) IsScalar() bool { return k < Array }

// Value is a jsonb value.
type Value struct {
	Kind Kind
	// Text is a string's characters, a number as numeric prints it, or true or false.
	Text string
	// Keys are an object's, shortest first, and Items are their values or an array's elements.
	Keys  []string
	Items []Value
}

// BoolOf makes a boolean.
func BoolOf(b bool) Value { return Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// ObjectOf makes an object. Of equal keys, the last counts.
func ObjectOf(keys []string, items []Value) Value {
	order := make([]int, 0, 32)
	for i := range keys {
		order = append(order, i)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compareKeys(keys[a], keys[b]), b-a) })
	order = slices.CompactFunc(order, func(a, b int) bool { return keys[a] == keys[b] })
	object := Value{Kind: Object, Keys: make([]string, len(order)), Items: make([]Value, len(order))}
	for i, from := range order {
		object.Keys[i], object.Items[i] = keys[from], items[from]
	}
	return object
}

func compareKeys(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// Find returns where a key is among an object's, or where it would go.
func (v Value) Find(key string) (int, bool) { return slices.BinarySearchFunc(v.Keys, key, compareKeys) }

// String is jsonb's text.
func (v Value) String() string { return string(v.appendTo(make([]byte, 0, 128), "")) }

// Pretty is the text with a line for each item.
func (v Value) Pretty() string { return string(v.appendTo(nil, "\n")) }

// appendTo writes on one line if newline, which includes the indentation, is empty.
func (v Value) appendTo(dst []byte, newline string) []byte {
	switch v.Kind {
	case Null:
		return append(dst, "null"...)
	case String:
		return pgvalue.AppendJSONString(dst, v.Text)
	case Number, Bool:
		return append(dst, v.Text...)
	}
	brackets, comma, inner := "[]", ", ", ""
	if v.Kind == Object {
		brackets = "{}"
	}
	if newline != "" {
		comma, inner = ",", newline+"    "
	}
	dst = append(dst, brackets[0])
	for i, item := range v.Items {
		if i > 0 {
			dst = append(dst, comma...)
		}
		if dst = append(dst, inner...); v.Kind == Object {
			dst = append(pgvalue.AppendJSONString(dst, v.Keys[i]), ": "...)
		}
		dst = item.appendTo(dst, inner)
	}
	return append(append(dst, newline...), brackets[1])
}
