package doc

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// SortKey gives bytes whose order and equality are jsonb's: by kind, then by the number of items, then
// item by item. As in PostgreSQL, a document that is an empty array comes before all others.
func (v Value) SortKey() []byte {
	if v.Kind == Array && len(v.Items) == 0 {
		return []byte{0}
	}
	return v.appendKey(nil)
}

func (v Value) appendKey(dst []byte) []byte {
	dst = append(dst, byte(v.Kind)+1)
	switch {
	case v.Kind == Number:
		return appendNumberKey(dst, v.Text)
	case v.Kind.IsScalar():
		return append(append(dst, v.Text...), 0)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(v.Items)))
	for i, item := range v.Items {
		if v.Kind == Object {
			dst = append(append(dst, v.Keys[i]...), 0)
		}
		dst = item.appendKey(dst)
	}
	return dst
}

// appendNumberKey writes the count of whole digits, then all digits but trailing zeros. For a negative
// number the bits are flipped, which also puts it before the others.
func appendNumberKey(dst []byte, text string) []byte {
	text, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(text, ".")
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, 1<<31|uint32(len(whole)))
	dst = append(append(append(dst, whole...), strings.TrimRight(fraction, "0")...), 0)
	for i := start; negative && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// CompareScalars orders two scalars of one kind.
func CompareScalars(a, b Value) int {
	if a.Kind != Number || a.Text == b.Text {
		return strings.Compare(a.Text, b.Text)
	}
	var left, right [32]byte
	return bytes.Compare(appendNumberKey(left[:0], a.Text), appendNumberKey(right[:0], b.Text))
}

// Contains is @>. Only at the top may an array contain a bare scalar.
func (v Value) Contains(part Value) bool {
	if v.Kind == Array && part.Kind.IsScalar() {
		part = Value{Kind: Array, Items: []Value{part}}
	}
	return v.contains(part)
}

func (v Value) contains(part Value) bool {
	switch {
	case v.Kind != part.Kind:
		return false
	case v.Kind.IsScalar():
		return CompareScalars(v, part) == 0
	}
	for i, wanted := range part.Items {
		if v.Kind == Array {
			if !slices.ContainsFunc(v.Items, func(item Value) bool { return item.contains(wanted) }) {
				return false
			}
		} else if at, found := v.Find(part.Keys[i]); !found || !v.Items[at].contains(wanted) {
			return false
		}
	}
	return true
}
