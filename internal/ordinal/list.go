package ordinal

import (
	"encoding/binary"
	"slices"
	"strings"
)

// List holds values of one type: in Numbers if it is narrow, else in Texts.
type List struct {
	Numbers []uint64
	Texts   []string
}

// Len counts the values.
func (l *List) Len() int { return len(l.Numbers) + len(l.Texts) }

// At returns one value.
func (l *List) At(i int) Value {
	if len(l.Texts) > 0 {
		return Value{S: l.Texts[i]}
	}
	return Value{N: l.Numbers[i]}
}

// AppendFrom adds a copy of another list's value, which may be a view of a reused buffer.
func (l *List) AppendFrom(other *List, i int) {
	if len(other.Texts) > 0 {
		l.Texts = append(l.Texts, strings.Clone(other.Texts[i]))
	} else {
		l.Numbers = append(l.Numbers, other.Numbers[i])
	}
}

// Clone copies the list and its texts.
func (l *List) Clone() List {
	c := List{Numbers: slices.Clone(l.Numbers)}
	for _, text := range l.Texts {
		c.Texts = append(c.Texts, strings.Clone(text))
	}
	return c
}

// Size is about the bytes that the list takes in memory.
func (l *List) Size() int {
	size := 8 * len(l.Numbers)
	for _, text := range l.Texts {
		size += 16 + len(text)
	}
	return size
}

// AppendBinary writes twice the length, plus one for texts; then each number as its distance from
// the one before, or each text after its length. All are varints.
func (l *List) AppendBinary(dst []byte) []byte {
	header := 2 * l.Len()
	if len(l.Texts) > 0 {
		header++
	}
	dst = binary.AppendUvarint(dst, uint64(header))
	var previous uint64
	for _, n := range l.Numbers {
		dst, previous = binary.AppendUvarint(dst, n-previous), n
	}
	for _, text := range l.Texts {
		dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	}
	return dst
}

// ReadList undoes AppendBinary and returns the bytes that follow.
func ReadList(data []byte) (l List, rest []byte, err error) {
	header, width := binary.Uvarint(data)
	if width <= 0 || header/2 > uint64(len(data)) {
		return l, nil, ErrMalformed
	}
	data = data[width:]
	if header%2 == 0 {
		l.Numbers = slices.Grow(l.Numbers, int(header/2))
	}
	var previous uint64
	for range header / 2 {
		n, width := binary.Uvarint(data)
		if width <= 0 {
			return l, nil, ErrMalformed
		}
		data = data[width:]
		switch {
		case header%2 == 0:
			previous += n
			l.Numbers = append(l.Numbers, previous)
		case n > uint64(len(data)):
			return l, nil, ErrMalformed
		default:
			l.Texts, data = append(l.Texts, string(data[:n])), data[n:]
		}
	}
	return l, data, nil
}
