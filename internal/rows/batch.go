// Package rows holds rows in memory, by column, for the kernels that sort, encode and summarize them.
package rows

import (
	"slices"
	"unsafe"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// sortOverhead is the memory that a row takes, beyond its values, while it is sorted.
const sortOverhead = 16

// Batch is some rows, stored compactly.
type Batch struct {
	Len     int
	Columns []Column
}

// Column is one column of a Batch. Narrow values keep DuckDB's width; the others are in their
// ordinal form, end to end, or are codes in a dictionary.
type Column struct {
	typ   types.Type
	width int
	data  []byte
	// offsets has an entry for each row and one more, if width is 0 and there is no dictionary.
	offsets []uint32
	// nulls has a 1 for each NULL, and is empty if there is none.
	nulls []byte

	dictionary dictionary
	// codedBytes adds up the texts that the codes stand for.
	codedBytes int
	coder      *coder
}

// NewBatch returns a batch with no rows.
func NewBatch(schema []types.Type) *Batch {
	b := &Batch{Columns: make([]Column, len(schema))}
	for i, t := range schema {
		b.Columns[i].typ = t
		if ordinal.Narrow(t) {
			b.Columns[i].width = duck.Width(&t)
		}
	}
	b.Reset()
	return b
}

// Reset drops the rows and keeps the memory.
func (b *Batch) Reset() {
	b.Len = 0
	for i := range b.Columns {
		c := &b.Columns[i]
		c.data, c.offsets, c.nulls = c.data[:0], c.offsets[:0], c.nulls[:0]
		c.dictionary, c.codedBytes = dictionary{}, 0
		if c.width == 0 {
			c.offsets = append(c.offsets, 0)
		}
	}
}

// Clone copies the batch into memory of just its size.
func (b *Batch) Clone() *Batch {
	clone := &Batch{Len: b.Len, Columns: slices.Clone(b.Columns)}
	for i := range clone.Columns {
		c := &clone.Columns[i]
		c.data, c.offsets, c.nulls, c.coder = slices.Clone(c.data), slices.Clone(c.offsets), slices.Clone(c.nulls), nil
	}
	return clone
}

// Project views some of the columns.
func (b *Batch) Project(columns []int) *Batch {
	some := &Batch{Len: b.Len}
	for _, column := range columns {
		some.Columns = append(some.Columns, b.Columns[column])
	}
	return some
}

// Copy joins rows of a schema into a batch of their own.
func (runs Runs) Copy(schema []types.Type) *Batch {
	b := NewBatch(schema)
	for _, r := range runs {
		for i := range b.Columns {
			to, from := &b.Columns[i], &r.Batch.Columns[i]
			if len(from.nulls) > 0 {
				to.nulls = append(padded(to.nulls, b.Len), from.nulls[r.Start:r.End]...)
			} else if len(to.nulls) > 0 {
				to.nulls = padded(to.nulls, b.Len+r.Len())
			}
			if to.width > 0 {
				to.data = append(to.data, from.bytes(r.Start, r.End)...)
			}
			for row := r.Start; to.width == 0 && row < r.End; row++ {
				to.data = append(to.data, from.value(row)...)
				to.offsets = append(to.offsets, uint32(len(to.data)))
			}
		}
		b.Len += r.Len()
	}
	return b
}

func padded(flags []byte, count int) []byte { return append(flags, make([]byte, count-len(flags))...) }

// SetNumbers makes a UBIGINT column hold a number for each row.
func (b *Batch) SetNumbers(column int, numbers []uint64) {
	c := &b.Columns[column]
	c.data = append(c.data[:0], view[byte](numbers)...)
}

// All returns the run of all the batch's rows.
func (b *Batch) All() Run { return Run{b, 0, b.Len} }

// Run is consecutive rows of a batch.
type Run struct {
	Batch      *Batch
	Start, End int
}

// Len counts the rows.
func (r Run) Len() int { return r.End - r.Start }

// Bytes is the memory that the rows take, sorting included. Coded texts count in full, since they may be spelled out.
func (r Run) Bytes() int64 {
	bytes := r.Len() * sortOverhead
	for i := range r.Batch.Columns {
		c := &r.Batch.Columns[i]
		if c.isCoded() {
			bytes += c.spelledBytes(r)
		} else {
			bytes += len(c.bytes(r.Start, r.End))
		}
		if c.width == 0 {
			bytes += 4 * r.Len()
		}
		if len(c.nulls) > 0 {
			bytes += r.Len()
		}
	}
	return int64(bytes)
}

// Runs are rows of several batches, numbered through from 0.
type Runs []Run

// Len counts the rows.
func (rs Runs) Len() (rows int) {
	for _, r := range rs {
		rows += r.Len()
	}
	return rows
}

// Bytes is the memory that the rows take, sorting included.
func (rs Runs) Bytes() (bytes int64) {
	for _, r := range rs {
		bytes += r.Bytes()
	}
	return bytes
}

// RowBytes returns the size of each row's values.
func (rs Runs) RowBytes() []int64 {
	fixed := 0
	for i := range rs[0].Batch.Columns {
		fixed += rs[0].Batch.Columns[i].width
	}
	sizes := slices.Repeat([]int64{int64(fixed)}, rs.Len())
	rest := sizes
	for _, r := range rs {
		for i := range r.Batch.Columns {
			if c := &r.Batch.Columns[i]; c.isCoded() {
				for row, code := range c.codes()[r.Start:r.End] {
					rest[row] += int64(len(c.dictionary.entry(int(code))))
				}
			} else if c.width == 0 {
				for row, start := range c.offsets[r.Start:r.End] {
					rest[row] += int64(c.offsets[r.Start+row+1] - start)
				}
			}
		}
		rest = rest[r.Len():]
	}
	return sizes
}

// bytes views some rows of a column that is not coded.
func (c *Column) bytes(start, end int) []byte {
	if c.width > 0 {
		return c.data[start*c.width : end*c.width]
	}
	return c.data[c.offsets[start]:c.offsets[end]]
}

func (c *Column) value(row int) []byte {
	if c.isCoded() {
		return c.dictionary.entry(int(c.codes()[row]))
	}
	return c.bytes(row, row+1)
}

func asText(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// view reads a slice's memory as another type.
func view[To, From any](from []From) []To {
	var t To
	var f From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(from))), uintptr(len(from))*unsafe.Sizeof(f)/unsafe.Sizeof(t))
}

// Sized returns a slice of n elements of any value, in buffer's memory if it is large enough.
func Sized[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n, n+n/8)
	}
	return buffer[:n]
}

// extend lengthens a slice by n elements of any value, and returns them too.
func extend[T any](s []T, n int) (all, added []T) {
	all = slices.Grow(s, n)[:len(s)+n]
	return all, all[len(s):]
}
