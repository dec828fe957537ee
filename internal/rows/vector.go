package rows

import (
	"bytes"
	"slices"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// Vector is one column of many rows, in ordinal form. It is a kernel's reusable buffer.
type Vector struct {
	Len    int
	Narrow bool
	// Numbers holds narrow values. A NULL's entry is arbitrary.
	Numbers []uint64
	// Nulls has a 1 for each NULL, and may be empty if there is none.
	Nulls []byte

	offsets []int
	data    []byte
	// With a dictionary, which is never changed, entries has each row's in the place of offsets and data.
	dictionary       *dictionary
	entries, recoded []int32
}

// Reset empties the vector for values of a type.
func (v *Vector) Reset(t types.Type) { v.reset(ordinal.Narrow(t)) }

func (v *Vector) reset(narrow bool) {
	v.Len, v.Narrow, v.dictionary = 0, narrow, nil
	v.Numbers, v.Nulls, v.data, v.offsets = v.Numbers[:0], v.Nulls[:0], v.data[:0], append(v.offsets[:0], 0)
}

// Bytes views a value that is not narrow.
func (v *Vector) Bytes(row int) []byte {
	if v.dictionary != nil {
		return v.dictionary.entry(int(v.entries[row]))
	}
	return v.data[v.offsets[row]:v.offsets[row+1]]
}

// Text is Bytes as a string, which is valid only until the vector changes.
func (v *Vector) Text(row int) string { return asText(v.Bytes(row)) }

// TextBytes is the size of all values that are not narrow.
func (v *Vector) TextBytes() (size int) {
	for row := 0; v.dictionary != nil && row < v.Len; row++ {
		size += len(v.Bytes(row))
	}
	return size + len(v.data)
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return len(v.Nulls) > 0 && v.Nulls[row] != 0 }

// AppendBytes adds a value that is not narrow, to a vector with no NULLs.
func (v *Vector) AppendBytes(value []byte) {
	v.spellOut()
	v.Len++
	v.data = append(v.data, value...)
	v.offsets = append(v.offsets, len(v.data))
}

// AppendFrom adds a row of another vector, which is not NULL, to a vector with no NULLs.
func (v *Vector) AppendFrom(other *Vector, row int) {
	if v.Narrow {
		v.Len, v.Numbers = v.Len+1, append(v.Numbers, other.Numbers[row])
	} else {
		v.AppendBytes(other.Bytes(row))
	}
}

// List views the values of a vector with no NULLs.
func (v *Vector) List() ordinal.List {
	if v.Narrow {
		return ordinal.List{Numbers: v.Numbers}
	}
	texts := make([]string, v.Len)
	for i := range texts {
		texts[i] = v.Text(i)
	}
	return ordinal.List{Texts: texts}
}

// Load replaces the contents with one column of some runs, of which there is at least one.
func (v *Vector) Load(runs Runs, column int) {
	v.Reset(runs[0].Batch.Columns[column].typ)
	v.Len = runs.Len()
	v.loadNulls(runs, column)
	switch {
	case v.Narrow:
		v.Numbers = Sized(v.Numbers, v.Len)
		rest := v.Numbers
		for _, r := range runs {
			c := &r.Batch.Columns[column]
			toOrdinals(rest[:r.Len()], c.bytes(r.Start, r.End), c.typ.ID, c.width)
			rest = rest[r.Len():]
		}
	case slices.ContainsFunc(runs, func(r Run) bool { return !r.Batch.Columns[column].isCoded() }):
		v.loadTexts(runs, column)
	default:
		v.loadCoded(runs, column)
	}
}

func (v *Vector) loadNulls(runs Runs, column int) {
	if !slices.ContainsFunc(runs, func(r Run) bool { return len(r.Batch.Columns[column].nulls) > 0 }) {
		return
	}
	v.Nulls = Sized(v.Nulls, v.Len)[:0]
	for _, r := range runs {
		if nulls := r.Batch.Columns[column].nulls; len(nulls) > 0 {
			v.Nulls = append(v.Nulls, nulls[r.Start:r.End]...)
		} else {
			v.Nulls = padded(v.Nulls, len(v.Nulls)+r.Len())
		}
	}
}

func (v *Vector) loadTexts(runs Runs, column int) {
	size := 0
	for _, r := range runs {
		if c := &r.Batch.Columns[column]; !c.isCoded() {
			size += len(c.bytes(r.Start, r.End))
		}
	}
	v.data, v.offsets = Sized(v.data, size)[:0], Sized(v.offsets, v.Len+1)
	v.offsets[0] = 0
	ends := v.offsets[1:]
	for _, r := range runs {
		if c := &r.Batch.Columns[column]; c.isCoded() {
			for i := range r.Len() {
				v.data = append(v.data, c.value(r.Start+i)...)
				ends[i] = len(v.data)
			}
		} else {
			shift := len(v.data) - int(c.offsets[r.Start])
			for i, offset := range c.offsets[r.Start+1 : r.End+1] {
				ends[i] = int(offset) + shift
			}
			v.data = append(v.data, c.bytes(r.Start, r.End)...)
		}
		ends = ends[r.Len():]
	}
}

func toOrdinals(dst []uint64, data []byte, id types.ID, width int) {
	switch {
	case id == types.Double:
		for i, bits := range view[uint64](data)[:len(dst)] {
			dst[i] = ordinal.FromDouble(bits)
		}
	case id == types.Float:
		for i, bits := range view[uint32](data)[:len(dst)] {
			dst[i] = ordinal.FromFloat(bits)
		}
	case id == types.UBigInt:
		copy(dst, view[uint64](data))
	case id == types.UInteger:
		widen[uint32](dst, data)
	case id == types.USmallInt:
		widen[uint16](dst, data)
	case id == types.UTinyInt:
		widen[uint8](dst, data)
	case width == 8:
		widen[int64](dst, data)
	case width == 4:
		widen[int32](dst, data)
	case width == 2:
		widen[int16](dst, data)
	default:
		widen[int8](dst, data)
	}
}

func widen[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](dst []uint64, data []byte) {
	for i, n := range view[T](data)[:len(dst)] {
		dst[i] = ordinal.FromInt(int64(n))
	}
}

var allPresent = bytes.Repeat([]byte{1}, 4096)

// Present keeps the rows that are not NULL, in kept, and marks each row with 1 or 0 in flags.
// It returns both in the buffers it was given, if they are large enough.
func (v *Vector) Present(order, kept []int32, flags []byte) ([]int32, []byte) {
	kept, flags = Sized(kept, len(order)), Sized(flags, len(order))
	if len(v.Nulls) == 0 {
		for rest := flags; len(rest) > 0; {
			rest = rest[copy(rest, allPresent):]
		}
		return kept[:copy(kept, order)], flags
	}
	n := 0
	for i, row := range order {
		flag := v.Nulls[row] ^ 1
		kept[n], flags[i] = row, flag
		n += int(flag)
	}
	return kept[:n], flags
}

// Take replaces the contents with some rows of another vector, none of them NULL.
func (v *Vector) Take(from *Vector, order []int32) {
	v.reset(from.Narrow)
	v.Len = len(order)
	if v.Narrow {
		v.Numbers = Sized(v.Numbers, len(order))
		gather(v.Numbers, from.Numbers, order)
		return
	}
	if v.dictionary = from.dictionary; v.dictionary != nil {
		v.entries = Sized(v.entries, len(order))
		gather(v.entries, from.entries, order)
		return
	}
	v.offsets = Sized(v.offsets, len(order)+1)
	v.data = gatherBytes(v.data, v.offsets, from.data, from.offsets, order)
}

// Packed views the values that are not narrow, end to end, and fills a buffer with their offsets.
func (v *Vector) Packed(buffer []uint32) (data []byte, offsets []uint32) {
	v.spellOut()
	offsets = Sized(buffer, len(v.offsets))
	for i, offset := range v.offsets {
		offsets[i] = uint32(offset)
	}
	return v.data, offsets
}
