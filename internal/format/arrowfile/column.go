package arrowfile

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// part is some rows of a column while they are made into an array of their own. Its first error ends its work.
type part struct {
	*column
	start, end int64
	data       [][]byte
	nulls      int
	arrays     []arrow.ArrayData
	err        error
}

func (c *column) load(ctx context.Context, start, end int64) (arrow.ArrayData, error) {
	if start < 0 || end < start || end > c.length || end-start > math.MaxInt32 {
		return nil, damage("a value of field %q lies outside its array", c.Name)
	}
	p := &part{column: c, start: start, end: end, data: [][]byte{nil}}
	if c.Type.ID() == arrow.NULL {
		p.nulls = int(end - start)
	} else if p.validity(ctx); p.err == nil {
		p.values(ctx)
	}
	if p.err != nil {
		return nil, p.err
	}
	buffers := make([]*memory.Buffer, len(p.data))
	for i, data := range p.data {
		if i > 0 || data != nil {
			buffers[i] = memory.NewBufferBytes(data)
		}
	}
	if c.dictionary != nil {
		return array.NewDataWithDictionary(c.Type, int(end-start), buffers, p.nulls, 0, c.dictionary.(*array.Data)), nil
	}
	return array.NewData(c.Type, int(end-start), buffers, p.arrays, p.nulls, 0), nil
}

func (p *part) slice(ctx context.Context, buffer int, start, end int64) (data []byte) {
	if p.err == nil {
		data, p.err = p.buffers[buffer].slice(ctx, start, end)
	}
	return data
}

func (p *part) bits(ctx context.Context, buffer int) []byte {
	data, rows := p.slice(ctx, buffer, p.start/8, (p.end+7)/8), int(p.end-p.start)
	if p.err != nil || p.start%8 == 0 {
		return data
	}
	shifted := make([]byte, (rows+7)/8)
	bitutil.CopyBitmap(data, int(p.start%8), rows, shifted, 0)
	return shifted
}

func (p *part) validity(ctx context.Context) {
	rows := int(p.end - p.start)
	if p.column.nulls == 0 || rows == 0 {
		return
	}
	if p.data[0] = p.bits(ctx, 0); p.err != nil {
		return
	}
	if p.nulls = rows - bitutil.CountSetBits(p.data[0], 0, rows); int64(rows) == p.length && int64(p.nulls) != p.column.nulls {
		p.err = damage("field %q has %d NULLs where it claims %d", p.Name, p.nulls, p.column.nulls)
	}
}

func (p *part) isNull(i int) bool { return p.nulls > 0 && bitutil.BitIsNotSet(p.data[0], i) }

func (p *part) values(ctx context.Context) {
	switch t := p.Type.(type) {
	case *arrow.BooleanType:
		p.data = append(p.data, p.bits(ctx, 1))
	case *arrow.StructType:
		p.members(ctx, p.start, p.end)
	case *arrow.FixedSizeListType:
		p.members(ctx, p.start*int64(t.Len()), p.end*int64(t.Len()))
	case *arrow.StringType, *arrow.BinaryType:
		start, end := offsets[int32](ctx, p)
		p.data = append(p.data, p.slice(ctx, 2, start, end))
	case *arrow.LargeStringType, *arrow.LargeBinaryType:
		start, end := offsets[int64](ctx, p)
		p.data = append(p.data, p.slice(ctx, 2, start, end))
	case *arrow.StringViewType, *arrow.BinaryViewType:
		p.views(ctx)
	case *arrow.ListType, *arrow.MapType:
		start, end := offsets[int32](ctx, p)
		p.members(ctx, start, end)
	case *arrow.LargeListType:
		start, end := offsets[int64](ctx, p)
		p.members(ctx, start, end)
	case *arrow.ListViewType:
		listViews[int32](ctx, p)
	case *arrow.LargeListViewType:
		listViews[int64](ctx, p)
	default:
		width := int64(t.Layout().Buffers[1].ByteWidth)
		p.data = append(p.data, p.slice(ctx, 1, p.start*width, p.end*width))
	}
}

func (p *part) members(ctx context.Context, start, end int64) {
	p.arrays = make([]arrow.ArrayData, len(p.children))
	for i := 0; i < len(p.children) && p.err == nil; i++ {
		p.arrays[i], p.err = p.children[i].load(ctx, start, end)
	}
}

// numbers returns a copy of some entries of a buffer, which becomes the part's next.
func numbers[T int32 | int64](ctx context.Context, p *part, buffer int, end int64) []T {
	width := int64(binary.Size(T(0)))
	data := slices.Clone(p.slice(ctx, buffer, p.start*width, end*width))
	p.data = append(p.data, data)
	return arrow.GetData[T](data)
}

// offsets makes the rows' offsets count from 0, and returns what they spanned.
func offsets[T int32 | int64](ctx context.Context, p *part) (start, end int64) {
	// An empty array need not have even one.
	if p.start == p.end {
		p.data = append(p.data, arrow.GetBytes([]T{0}))
		return 0, 0
	}
	all := numbers[T](ctx, p, 1, p.end+1)
	if p.err != nil {
		return 0, 0
	}
	first, last := all[0], all[len(all)-1]
	if first < 0 || !slices.IsSorted(all) {
		p.err = damage("the offsets of field %q are out of order", p.Name)
	}
	for i := range all {
		all[i] -= first
	}
	return int64(first), int64(last)
}

// span grows to cover some ranges.
type span struct{ start, end int64 }

func (s *span) cover(start, length int64) {
	if s.end == 0 {
		s.start = start
	}
	s.start, s.end = min(s.start, start), max(s.end, start+length)
}

func listViews[T int32 | int64](ctx context.Context, p *part) {
	starts, sizes := numbers[T](ctx, p, 1, p.end), numbers[T](ctx, p, 2, p.end)
	var elements span
	for i, size := range sizes {
		switch start := int64(starts[i]); {
		case p.isNull(i) || size == 0:
			sizes[i] = 0
		case start < 0 || size < 0 || int64(size) > p.children[0].length-start:
			panic(damage("a list of field %q lies outside its array", p.Name))
		default:
			elements.cover(start, int64(size))
		}
	}
	for i, size := range sizes {
		if starts[i] -= T(elements.start); size == 0 {
			starts[i] = 0
		}
	}
	p.members(ctx, elements.start, elements.end)
}
