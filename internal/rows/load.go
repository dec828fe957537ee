package rows

import (
	"encoding/binary"
	"math"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// Append copies a chunk into the batch's first columns. Any others are left for SetNumbers.
func (b *Batch) Append(chunk *duck.Chunk) error {
	room := b.dictionaryRoom()
	for i := range chunk.Vectors {
		c, v := &b.Columns[i], &chunk.Vectors[i]
		if v.Type.ID != c.typ.ID || v.Type.Precision != c.typ.Precision {
			return errs.New(errs.Internal, "column %d is %s, not %s", i+1, v.Type, c.typ)
		}
		c.appendNulls(v, b.Len, chunk.Len)
		switch {
		case c.typ.ID == types.Null:
			c.data, _ = extend(c.data, chunk.Len*c.width)
		case c.width > 0:
			c.data = append(c.data, duck.Data[byte](v, chunk.Len*c.width)...)
		case !c.isText() || !c.appendCoded(v, b.Len, chunk.Len, room):
			c.appendWide(v, chunk.Len)
		}
		if len(c.data) > math.MaxInt32 {
			return errs.New(errs.LimitExceeded, "column %d holds over 2 GB in %d rows", i+1, b.Len+chunk.Len)
		}
	}
	for i := len(chunk.Vectors); i < len(b.Columns); i++ {
		b.Columns[i].data, _ = extend(b.Columns[i].data, chunk.Len*b.Columns[i].width)
	}
	b.Len += chunk.Len
	return nil
}

func (c *Column) appendNulls(v *duck.Vector, before, n int) {
	if len(c.nulls) == 0 {
		first := 0
		for v.MayHaveNulls() && first < n && !v.IsNull(first) {
			first++
		}
		if !v.MayHaveNulls() || first == n {
			return
		}
		c.nulls, _ = extend(c.nulls, before)
		clear(c.nulls)
	}
	var added []byte
	c.nulls, added = extend(c.nulls, n)
	for i := range added {
		var flag byte
		if v.IsNull(i) {
			flag = 1
		}
		added[i] = flag
	}
}

func (c *Column) appendWide(v *duck.Vector, n int) {
	var offsets []uint32
	c.offsets, offsets = extend(c.offsets, n)
	data, nested, fixed, nullable := c.data, c.typ.IsNested(), duck.Width(&c.typ) > 0, v.MayHaveNulls()
	for row := range offsets {
		switch {
		case nullable && v.IsNull(row):
		case nested:
			data = appendNested(data, v, row)
		case fixed:
			data = appendLeaf(data, v, row)
		default:
			data = append(data, v.Bytes(row)...)
		}
		offsets[row] = uint32(len(data))
	}
	c.data = data
}

// appendLeaf appends the ordinal form of a value that is neither narrow nor nested.
func appendLeaf(dst []byte, v *duck.Vector, row int) []byte {
	if duck.Width(v.Type) == 0 {
		return append(dst, v.Bytes(row)...)
	}
	words := duck.Data[[2]uint64](v, row+1)[row]
	return ordinal.AppendWide(dst, v.Type.ID, words[0], words[1])
}

// appendNested flattens a value, for Nested to read: a 0 if it is NULL; or a 1, and then a narrow
// ordinal, a length and bytes, a struct's members, or a count and that many elements or pairs.
func appendNested(dst []byte, v *duck.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, 0)
	}
	dst = append(dst, 1)
	switch {
	case v.Type.ID == types.Struct:
		for i := range v.Children {
			dst = appendNested(dst, &v.Children[i], row)
		}
	case v.Type.IsNested():
		start, count := v.Elements(row)
		dst = binary.LittleEndian.AppendUint32(dst, uint32(count))
		for element := start; element < start+count; element++ {
			for i := range v.Children {
				dst = appendNested(dst, &v.Children[i], element)
			}
		}
	case ordinal.Narrow(*v.Type):
		var number [1]uint64
		width := duck.Width(v.Type)
		toOrdinals(number[:], duck.Data[byte](v, (row+1)*width)[row*width:], v.Type.ID, width)
		dst = binary.LittleEndian.AppendUint64(dst, number[0])
	default:
		at := len(dst)
		dst = appendLeaf(append(dst, 0, 0, 0, 0), v, row)
		binary.LittleEndian.PutUint32(dst[at:], uint32(len(dst)-at-4))
	}
	return dst
}

// Nested reads a flattened list, map or struct from the front.
type Nested []byte

// Present reads whether the next value is not NULL.
func (n *Nested) Present() bool {
	present := (*n)[0] == 1
	*n = (*n)[1:]
	return present
}

// Count reads the length of a list or map.
func (n *Nested) Count() int {
	count := binary.LittleEndian.Uint32(*n)
	*n = (*n)[4:]
	return int(count)
}

// MoveLeaf reads a value that is not nested into a vector.
func (n *Nested) MoveLeaf(to *Vector) {
	to.Len++
	if to.Narrow {
		to.Numbers, *n = append(to.Numbers, binary.LittleEndian.Uint64(*n)), (*n)[8:]
		return
	}
	size := n.Count()
	to.data, *n = append(to.data, (*n)[:size]...), (*n)[size:]
	to.offsets = append(to.offsets, len(to.data))
}
