package pgvalue

import (
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/types"
)

// Batch is the rows from Start up to End of some columns.
type Batch struct {
	Start, End int
	Columns    []Column
}

// Column reads the values of one column in place.
type Column struct {
	// IsNull is nil if no row is.
	IsNull func(row int) bool
	Value  func(row int) any
	// One of these may give what Value does, without the cost of an interface.
	Int   func(row int) int64
	Float func(row int) float64
	Bytes func(row int) []byte
}

// BatchOf views rows of one width.
func BatchOf(rows [][]any, width int) Batch {
	b := Batch{End: len(rows), Columns: make([]Column, width)}
	for i := range b.Columns {
		b.Columns[i] = Column{
			IsNull: func(row int) bool { return rows[row][i] == nil },
			Value:  func(row int) any { return rows[row][i] },
		}
	}
	return b
}

// Len counts the rows.
func (b Batch) Len() int { return b.End - b.Start }

// Take removes up to limit rows from the front, and returns them.
func (b *Batch) Take(limit int) Batch {
	front := *b
	b.Start += min(limit, b.Len())
	front.End = b.Start
	return front
}

// Rows copies the values.
func (b Batch) Rows() [][]any {
	width := len(b.Columns)
	cells, rows := make([]any, b.Len()*width), make([][]any, b.Len())
	for i := range rows {
		rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
		for j := range b.Columns {
			rows[i][j] = b.Columns[j].Value(b.Start + i)
		}
	}
	return rows
}

// Null reports whether a row is NULL.
func (c *Column) Null(row int) bool { return c.IsNull != nil && c.IsNull(row) }

// ColumnEncoder appends the values of one column, with short cuts for the common types. It is not safe for concurrent use.
type ColumnEncoder struct {
	general  encoder
	ints     func(dst []byte, v int64) ([]byte, error)
	floats   func(dst []byte, v float64) []byte
	verbatim bool
}

// NewColumnEncoder sends values of t as the type oid, and reports whether they can be.
func NewColumnEncoder(t types.Type, oid uint32, format Format, zone *time.Location) (e ColumnEncoder, ok bool) {
	if e.general, ok = newEncoder(t, oid, format, zone); !ok {
		return e, false
	}
	size := 8 * int(Size(oid))
	switch {
	case t.ID == types.Varchar || t.ID == types.JSON:
		e.verbatim = wireTypes[oid].family == textual && t.As != "bpchar"
	case oid != heldOID(t) || t.TicksPerSecond() == 1e9:
	case t.IsFloat() && format == Text:
		e.floats = func(dst []byte, v float64) []byte { return appendFloat(dst, v, size) }
	case oid == pgtype.Float8OID:
		e.floats = func(dst []byte, v float64) []byte { return binary.BigEndian.AppendUint64(dst, math.Float64bits(v)) }
	case oid == pgtype.Float4OID:
		e.floats = func(dst []byte, v float64) []byte {
			return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v)))
		}
	case format == Binary:
		e.ints = binaryIntEncoder(t, oid)
	case t.IsInteger():
		e.ints = func(dst []byte, v int64) ([]byte, error) { return strconv.AppendInt(dst, v, 10), nil }
	default:
		e.ints = func(dst []byte, v int64) ([]byte, error) { return appendInt64(dst, &t, v, zone), nil }
	}
	return e, true
}

// Append appends a row's value, which must not be NULL.
func (e *ColumnEncoder) Append(dst []byte, c *Column, row int) ([]byte, error) {
	switch {
	case c.Int != nil && e.ints != nil:
		return e.ints(dst, c.Int(row))
	case c.Float != nil && e.floats != nil:
		return e.floats(dst, c.Float(row)), nil
	case c.Bytes != nil && e.verbatim:
		return append(dst, c.Bytes(row)...), nil
	}
	return e.general(dst, c.Value(row))
}

// AppendRow appends the count of a row's values, then each after its length. This is the body of a
// DataRow message, and a row of binary COPY.
func AppendRow(dst []byte, encoders []ColumnEncoder, columns []Column, row int) (_ []byte, err error) {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(encoders)))
	for i := range encoders {
		dst = binary.BigEndian.AppendUint32(dst, nullLength)
		if columns[i].Null(row) {
			continue
		}
		start := len(dst)
		if dst, err = encoders[i].Append(dst, &columns[i], row); err != nil {
			return nil, err
		}
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst, nil
}
