package format

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Column gathers values in Arrow's layout. Unlike Arrow's builders, it keeps its memory from one batch to the next.
// To add a value, append its bytes to Values or its parts to Children, and call EndValue.
type Column struct {
	// Values has a byte of 0 or 1 for each boolean.
	Values []byte
	// Children are a struct's members, or a list's elements.
	Children []*Column
	Len      int

	arrow arrow.DataType
	// width is the bytes of each value, or 0 if they vary.
	width int
	// offsets are set for text and lists. nulls are numbers of rows.
	offsets, nulls []int32
}

// NewColumn returns an empty column.
func NewColumn(t arrow.DataType) *Column {
	c := &Column{arrow: t}
	switch t := t.(type) {
	case *arrow.StructType:
		for _, field := range t.Fields() {
			c.Children = append(c.Children, NewColumn(field.Type))
		}
	case arrow.ListLikeType:
		c.offsets, c.Children = []int32{0}, []*Column{NewColumn(t.Elem())}
	case arrow.BinaryDataType:
		c.offsets = []int32{0}
	case arrow.FixedWidthDataType:
		c.width = t.Bytes()
	}
	return c
}

// EndValue counts what was appended as one value.
func (c *Column) EndValue() {
	if c.Len++; c.offsets == nil {
		return
	}
	end := len(c.Values)
	if c.Children != nil {
		end = c.Children[0].Len
	}
	c.offsets = append(c.offsets, int32(end))
}

// AddNull adds a whole value.
func (c *Column) AddNull() {
	c.nulls = append(c.nulls, int32(c.Len))
	if c.offsets == nil {
		c.Values = append(c.Values, make([]byte, c.width)...)
		for _, member := range c.Children {
			member.AddNull()
		}
	}
	c.EndValue()
}

// Text returns a value of a column of text.
func (c *Column) Text(row int) []byte { return c.Values[c.offsets[row]:c.offsets[row+1]] }

// TakeRecord empties some columns into a record batch, which shares their memory and so is valid until a value is added.
func TakeRecord(schema *arrow.Schema, columns []*Column, rows int64) arrow.RecordBatch {
	arrays := make([]arrow.Array, len(columns))
	for i, c := range columns {
		arrays[i] = array.MakeFromData(c.data())
	}
	// A column may be listed twice.
	for _, c := range columns {
		c.reset()
	}
	return array.NewRecordBatch(schema, arrays, rows)
}

func (c *Column) reset() {
	c.Len, c.Values, c.nulls = 0, c.Values[:0], c.nulls[:0]
	if c.offsets != nil {
		c.offsets = c.offsets[:1]
	}
	for _, child := range c.Children {
		child.reset()
	}
}

func (c *Column) data() arrow.ArrayData {
	buffers := []*memory.Buffer{c.validity()}
	if c.offsets != nil {
		buffers = append(buffers, memory.NewBufferBytes(arrow.GetBytes(c.offsets)))
	}
	switch c.arrow.(type) {
	case *arrow.NullType, arrow.NestedType:
	case *arrow.BooleanType:
		bits := make([]byte, bitutil.BytesForBits(int64(c.Len)))
		for i, value := range c.Values {
			bits[i/8] |= value << (i % 8)
		}
		buffers = append(buffers, memory.NewBufferBytes(bits))
	default:
		buffers = append(buffers, memory.NewBufferBytes(c.Values))
	}
	children := make([]arrow.ArrayData, len(c.Children))
	for i, child := range c.Children {
		children[i] = child.data()
	}
	return array.NewData(c.arrow, c.Len, buffers, children, len(c.nulls), 0)
}

func (c *Column) validity() *memory.Buffer {
	if len(c.nulls) == 0 || c.arrow.ID() == arrow.NULL {
		return nil
	}
	bits := make([]byte, bitutil.BytesForBits(int64(c.Len)))
	memory.Set(bits, 0xff)
	for _, i := range c.nulls {
		bitutil.ClearBit(bits, int(i))
	}
	return memory.NewBufferBytes(bits)
}
