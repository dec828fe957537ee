package textfile

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// column gathers values in Arrow's layout.
type column struct {
	types.Type
	arrow   arrow.DataType
	convert converter
	// field is its place in the file's rows, or -1. width is that of a value, or 0 if they have offsets.
	field, width int
	isText       bool
	// members are a struct's, or a list's element.
	members []*column
	byKey   map[string]*column

	rows, nulls int
	valid, data []byte
	offsets     []int32
}

func (r *rules) newColumn(t types.Type, stored manifest.TextColumn) *column {
	c := &column{Type: t, arrow: arrowType(t), convert: r.converter(t, spellingNamed(stored.Spelling)), isText: t.ID == types.Varchar, offsets: []int32{0}}
	if fixed, is := c.arrow.(arrow.FixedWidthDataType); is {
		c.width = max(1, fixed.BitWidth()/8)
	}
	places := map[string]int{}
	for i, member := range stored.Members {
		places[types.FoldName(member.Name)] = i + 1
	}
	for _, f := range t.Fields {
		var member manifest.TextColumn
		field := places[types.FoldName(f.Name)] - 1
		if t.ID == types.List && stored.Element != nil {
			member = *stored.Element
		} else if field >= 0 {
			member = stored.Members[field]
		}
		m := r.newColumn(f.Type, member)
		m.field, c.members = field, append(c.members, m)
	}
	if t.ID == types.Struct {
		c.byKey = map[string]*column{}
	}
	return c
}

func (c *column) add(text []byte) error {
	if !c.isText {
		if text = trim(text); len(text) == 0 {
			c.addNull()
			return nil
		}
	}
	var ok bool
	if c.data, ok = c.convert(c.data, text); !ok {
		return badRow("", "%s cannot be read as %s", show(text), c.Type)
	}
	c.endValue(true)
	return nil
}

func (c *column) addNull() {
	c.data = append(c.data, make([]byte, c.width)...)
	if c.ID == types.Struct {
		for _, m := range c.members {
			m.addNull()
		}
	}
	c.endValue(false)
}

func (c *column) endValue(valid bool) {
	if c.rows&7 == 0 {
		c.valid = append(c.valid, 0xff)
	}
	if !valid {
		bitutil.ClearBit(c.valid, c.rows)
		c.nulls++
	}
	if c.rows++; c.width > 0 {
		return
	}
	end := len(c.data)
	if c.ID == types.List {
		end = c.members[0].rows
	}
	c.offsets = append(c.offsets, int32(end))
}

// take empties the column. What it returns is valid until a value is added.
func (c *column) take() arrow.ArrayData {
	parts := [][]byte{c.valid, arrow.Int32Traits.CastToBytes(c.offsets), c.data}
	switch {
	case c.ID == types.Boolean:
		bits := make([]byte, len(c.valid))
		for i, b := range c.data {
			bitutil.SetBitTo(bits, i, b != 0)
		}
		parts = [][]byte{c.valid, bits}
	case c.width > 0:
		parts = slices.Delete(parts, 1, 2)
	default:
		parts = parts[:len(c.arrow.Layout().Buffers)]
	}
	buffers := make([]*memory.Buffer, len(parts))
	for i, part := range parts {
		buffers[i] = memory.NewBufferBytes(part)
	}
	var children []arrow.ArrayData
	for _, m := range c.members {
		children = append(children, m.take())
	}
	data := array.NewData(c.arrow, c.rows, buffers, children, c.nulls, 0)
	c.rows, c.nulls, c.valid, c.data, c.offsets = 0, 0, c.valid[:0], c.data[:0], c.offsets[:1]
	return data
}
