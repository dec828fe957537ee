package slicing

import (
	"encoding/binary"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
)

// Keys says which rows each slice of a set holds.
type Keys struct {
	Units  []Unit
	Values []Tuple
	Slices []Slice
}

// Unit is the rows of one calendar unit, with the measured bounds of their times.
type Unit struct {
	Number   int64
	Min, Max uint64
}

// IsNull reports whether the unit holds the rows that have no time.
func (u Unit) IsNull() bool { return u.Number == nullUnit }

// Slice indexes Units and Values.
type Slice struct {
	Unit, Value int32
	Rows        int64
}

// Set is slices and, for each field, the statistics of each.
type Set struct {
	Keys
	Stats [][]summary.Stats
}

// Tuple is the values of an entry's fields. Each is a 0 for NULL, or a 1, a number and a sized text.
type Tuple string

// With returns the tuple with one more value, which is NULL if it is nil.
func (t Tuple) With(v *ordinal.Value) Tuple {
	if v == nil {
		return t + "\x00"
	}
	encoded := binary.AppendUvarint(binary.BigEndian.AppendUint64([]byte(t+"\x01"), v.N), uint64(len(v.S)))
	return Tuple(append(encoded, v.S...))
}

// At returns one value, or nil for NULL.
func (t Tuple) At(index int) *ordinal.Value {
	for rest := []byte(t); ; index-- {
		var v *ordinal.Value
		if present := rest[0] == 1; present {
			size, width := binary.Uvarint(rest[9:])
			v = &ordinal.Value{N: binary.BigEndian.Uint64(rest[1:]), S: string(rest[9+width:][:size])}
			rest = rest[8+width+int(size):]
		}
		if rest = rest[1:]; index == 0 {
			return v
		}
	}
}

// sizes has each slice's number of rows.
func (k *Keys) sizes() []int64 {
	sizes := make([]int64, len(k.Slices))
	for i, s := range k.Slices {
		sizes[i] = s.Rows
	}
	return sizes
}
