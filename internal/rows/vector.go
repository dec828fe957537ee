package rows

import (
	"unsafe"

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
}

// Reset empties the vector for values of a type.
func (v *Vector) Reset(t types.Type) { v.reset(ordinal.Narrow(t)) }

func (v *Vector) reset(narrow bool) {
	v.Len, v.Narrow = 0, narrow
	v.Numbers, v.Nulls, v.data, v.offsets = v.Numbers[:0], v.Nulls[:0], v.data[:0], append(v.offsets[:0], 0)
}

// Bytes views a value that is not narrow.
func (v *Vector) Bytes(row int) []byte { return v.data[v.offsets[row]:v.offsets[row+1]] }

// Text is Bytes as a string, which is valid only until the vector changes.
func (v *Vector) Text(row int) string {
	b := v.Bytes(row)
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// TextBytes is the size of all values that are not narrow.
func (v *Vector) TextBytes() int { return len(v.data) }

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return len(v.Nulls) > 0 && v.Nulls[row] != 0 }

// AppendBytes adds a value that is not narrow, to a vector with no NULLs.
func (v *Vector) AppendBytes(value []byte) {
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
	total, bytes, nullable := runs.Len(), 0, false
	for _, r := range runs {
		c := &r.Batch.Columns[column]
		bytes += len(c.bytes(r.Start, r.End))
		nullable = nullable || len(c.nulls) > 0
	}
	if nullable {
		v.Nulls = Sized(v.Nulls, total)
	}
	if v.Narrow {
		v.Numbers = Sized(v.Numbers, total)
	} else {
		v.data, v.offsets = Sized(v.data, bytes)[:0], Sized(v.offsets, total+1)
		v.offsets[0] = 0
	}
	for _, r := range runs {
		c, end := &r.Batch.Columns[column], v.Len+r.Len()
		if len(c.nulls) > 0 {
			copy(v.Nulls[v.Len:], c.nulls[r.Start:r.End])
		} else if nullable {
			clear(v.Nulls[v.Len:end])
		}
		if v.Narrow {
			toOrdinals(v.Numbers[v.Len:end], c.bytes(r.Start, r.End), c.typ.ID, c.width)
		} else {
			shift, offsets := len(v.data)-int(c.offsets[r.Start]), v.offsets[v.Len+1:end+1]
			for i, offset := range c.offsets[r.Start+1 : r.End+1] {
				offsets[i] = int(offset) + shift
			}
			v.data = append(v.data, c.bytes(r.Start, r.End)...)
		}
		v.Len = end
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

// Present keeps the rows that are not NULL, in kept, and marks each row with 1 or 0 in flags.
// It returns both in the buffers it was given, if they are large enough.
func (v *Vector) Present(order, kept []int32, flags []byte) ([]int32, []byte) {
	kept, flags = Sized(kept, len(order)), Sized(flags, len(order))
	if len(v.Nulls) == 0 {
		for i := range flags {
			flags[i] = 1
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
	v.offsets = Sized(v.offsets, len(order)+1)
	v.data = gatherBytes(v.data, v.offsets, from.data, from.offsets, order)
}

// Packed views the values that are not narrow, end to end, and fills a buffer with their offsets.
func (v *Vector) Packed(buffer []uint32) (data []byte, offsets []uint32) {
	offsets = Sized(buffer, len(v.offsets))
	for i, offset := range v.offsets {
		offsets[i] = uint32(offset)
	}
	return v.data, offsets
}
