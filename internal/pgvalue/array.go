package pgvalue

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// arrayEncoder serves arrays and vectors.
func arrayEncoder(t types.Type, oid uint32, format Format, zone *time.Location) (encoder, bool) {
	inner, dimensions := dimensionsOf(&t)
	w := wireTypes[oid]
	element, ok := newEncoder(*inner, w.element, format, zone)
	return func(dst []byte, v any) ([]byte, error) {
		values := v.([]any)
		if w.family == vector && format == Text {
			return appendText(dst, &t, v, zone), nil
		}
		lengths, elements, err := flatten(values, dimensions)
		switch {
		case err != nil:
			return nil, err
		case w.family == vector:
			return appendBinaryArray(dst, lengths, 0, elements, element, w.element)
		case len(elements) == 0:
			lengths, values = nil, nil
		}
		if format == Text {
			return appendTextArray(dst, values, dimensions, element)
		}
		return appendBinaryArray(dst, lengths, 1, elements, element, w.element)
	}, ok
}

// flatten returns an array's length in each dimension, and its elements in order.
func flatten(values []any, dimensions int) (lengths []int, elements []any, err error) {
	lengths = []int{len(values)}
	for ; dimensions > 1 && len(values) > 0; dimensions-- {
		first, _ := values[0].([]any)
		inner := make([]any, 0, len(values)*len(first))
		for _, v := range values {
			part, _ := v.([]any)
			if len(part) != len(first) {
				return nil, nil, errs.New(errs.ArraySubscript, "multidimensional arrays must have array expressions with matching dimensions")
			}
			inner = append(inner, part...)
		}
		lengths, values = append(lengths, len(first)), inner
	}
	return lengths, values, nil
}

func appendBinaryArray(dst []byte, lengths []int, lowerBound int, elements []any, element encoder, elementOID uint32) ([]byte, error) {
	header := []int{len(lengths), 0, int(elementOID)}
	if slices.Contains(elements, nil) {
		header[1] = 1
	}
	for _, length := range lengths {
		header = append(header, length, lowerBound)
	}
	for _, word := range header {
		dst = binary.BigEndian.AppendUint32(dst, uint32(word))
	}
	for _, v := range elements {
		var err error
		if dst, err = element.appendField(dst, v); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func appendTextArray(dst []byte, values []any, dimensions int, element encoder) (_ []byte, err error) {
	dst = append(dst, '{')
	for i, v := range values {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch start := len(dst); {
		case v == nil:
			dst = append(dst, "NULL"...)
		case dimensions > 1:
			dst, err = appendTextArray(dst, v.([]any), dimensions-1, element)
		default:
			if dst, err = element(dst, v); err == nil {
				dst = quoteElement(dst, start)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

// quoteElement quotes dst[start:] if an array's reader would otherwise mistake it.
func quoteElement(dst []byte, start int) []byte {
	text := dst[start:]
	if len(text) > 0 && !bytes.ContainsAny(text, `{},"\`+types.Spaces) && !bytes.EqualFold(text, []byte("NULL")) {
		return dst
	}
	return quote(dst, start, '\\')
}

// quote puts dst[start:] in double quotes, with quoteEscape before each of those inside.
func quote(dst []byte, start int, quoteEscape byte) []byte {
	text := bytes.Clone(dst[start:])
	dst = append(dst[:start], '"')
	for _, c := range text {
		switch c {
		case '"':
			dst = append(dst, quoteEscape)
		case '\\':
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func appendTextVector(dst []byte, element *types.Type, values []any) []byte {
	for i, v := range values {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = appendText(dst, element, v, nil)
	}
	return dst
}

func appendTextRecord(dst []byte, t *types.Type, values []any, zone *time.Location) []byte {
	dst = append(dst, '(')
	for i, v := range values {
		if i > 0 {
			dst = append(dst, ',')
		}
		start := len(dst)
		dst = appendText(dst, &t.Fields[i].Type, v, zone)
		if v != nil && (len(dst) == start || bytes.ContainsAny(dst[start:], `(),"\`+types.Spaces)) {
			dst = quote(dst, start, '"')
		}
	}
	return append(dst, ')')
}

func binaryRecordEncoder(t types.Type, zone *time.Location) (encoder, bool) {
	oids, members := make([]uint32, len(t.Fields)), make([]encoder, len(t.Fields))
	for i, f := range t.Fields {
		var ok bool
		oids[i] = OID(f.Type)
		if members[i], ok = newEncoder(f.Type, oids[i], Binary, zone); !ok {
			return nil, false
		}
	}
	return func(dst []byte, v any) (_ []byte, err error) {
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(members)))
		for i, member := range v.([]any) {
			if dst, err = members[i].appendField(binary.BigEndian.AppendUint32(dst, oids[i]), member); err != nil {
				return nil, err
			}
		}
		return dst, nil
	}, true
}
