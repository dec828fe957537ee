package avrofile

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/google/uuid"
	"github.com/twmb/avro"

	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/types"
)

var le = binary.LittleEndian

// read appends one value to a column. If the cursor fails, the column is of no further use.
func (c *cursor) read(s *shape, to *format.Column) {
	if s.kind == kindUnion {
		s = c.branch(s)
	}
	switch s.kind {
	case kindNull:
		to.AddNull()
		return
	case kindBoolean:
		value := c.take(1)
		if value != nil && value[0] > 1 {
			c.fail(damaged("a boolean is %d", value[0]))
		}
		to.Values = append(to.Values, value...)
	case kindInt:
		to.Values = le.AppendUint32(to.Values, uint32(c.int()))
	case kindLong:
		to.Values = le.AppendUint64(to.Values, uint64(c.long()))
	case kindVerbatim:
		to.Values = append(to.Values, c.take(s.size)...)
	case kindBytes:
		to.Values = append(to.Values, c.sized(s)...)
	case kindString:
		text := c.bytes()
		if !utf8.Valid(text) {
			c.fail(damaged("a string is not valid UTF-8"))
		}
		to.Values = append(to.Values, text...)
	case kindEnum:
		to.Values = append(to.Values, s.symbols[c.choice(len(s.symbols), "an enum")]...)
	case kindRecord:
		for i, part := range s.parts {
			c.read(part, to.Children[i])
		}
	case kindArray:
		items := to.Children[0]
		first := items.Len
		c.readItems(s.parts[0], items)
		if s.sql.ID == types.Map && c.err == nil && repeatsFrom(items.Children[0], first) {
			c.fail(damaged("a map has the same key twice"))
		}
	case kindMember:
		for i, child := range to.Children {
			if i == s.member {
				c.read(s.parts[0], child)
			} else {
				child.AddNull()
			}
		}
	case kindEmptyRecord:
		to.Values = append(to.Values, 1)
	default:
		if encoded := c.sized(s); c.err == nil {
			if err := convert(s, encoded, to); err != nil {
				c.fail(err)
			}
		}
	}
	to.EndValue()
}

// repeatsFrom reports whether any two keys are equal, from one row on.
func repeatsFrom(keys *format.Column, first int) bool {
	var few [16][]byte
	texts := few[:0]
	for i := first; i < keys.Len; i++ {
		texts = append(texts, keys.Text(i))
	}
	slices.SortFunc(texts, bytes.Compare)
	return len(slices.CompactFunc(texts, bytes.Equal)) < len(texts)
}

// sized reads a value of the type bytes or fixed.
func (c *cursor) sized(s *shape) []byte {
	if s.size == varying {
		return c.bytes()
	}
	return c.take(s.size)
}

func (c *cursor) readItems(item *shape, to *format.Column) {
	for count, size := c.run(); count > 0; count, size = c.run() {
		if item.size != 0 && count > c.left() {
			c.fail(errShort)
			return
		}
		// An item may take no bytes in the file, so the file's size is no bound on memory.
		if count > (maxRowBytes-c.grown)/item.weight {
			c.fail(tooLarge("a row's arrays and maps need more than %d MiB", maxRowBytes>>20))
			return
		}
		c.grown += count * item.weight
		start := c.at
		for ; count > 0 && c.err == nil; count-- {
			c.read(item, to)
		}
		if size >= 0 && size != int64(c.at-start) {
			c.fail(damaged("an array or a map is not of the size that it states"))
		}
	}
}

// convert appends a value that Arrow holds in another form than Avro.
func convert(s *shape, encoded []byte, to *format.Column) error {
	switch s.kind {
	case kindFloatAsDouble:
		to.Values = le.AppendUint64(to.Values, math.Float64bits(float64(math.Float32frombits(le.Uint32(encoded)))))
	case kindUUIDText:
		id, err := uuid.ParseBytes(encoded)
		if err != nil {
			return damaged("a value is not a UUID")
		}
		to.Values = append(to.Values, id[:]...)
	case kindDuration:
		d := avro.DurationFromBytes(encoded)
		if max(d.Months, d.Days) > math.MaxInt32 {
			return tooLarge("a duration has more than %d months or days", math.MaxInt32)
		}
		to.Values = le.AppendUint32(le.AppendUint32(to.Values, d.Months), d.Days)
		to.Values = le.AppendUint64(to.Values, uint64(d.Milliseconds)*uint64(time.Millisecond))
	case kindDecimal:
		n, fits := int128(shortest(encoded))
		if limit := decimal128.GetScaleMultiplier(s.precision); !fits || !n.Less(limit) || !limit.Negate().Less(n) {
			return tooManyDigits(s)
		}
		to.Values = le.AppendUint64(le.AppendUint64(to.Values, n.LowBits()), uint64(n.HighBits()))
	case kindDecimalAsDouble:
		if encoded = shortest(encoded); len(encoded) > s.precision/2 {
			return tooManyDigits(s)
		}
		nearest, _ := avro.RatFromBytes(encoded, s.scale).Float64()
		to.Values = le.AppendUint64(to.Values, math.Float64bits(nearest))
	}
	return nil
}

func tooManyDigits(s *shape) error {
	return damaged("a decimal has more than its %d digits", s.precision)
}

// shortest drops the bytes of a big-endian integer that only repeat its sign.
func shortest(n []byte) []byte {
	for len(n) > 1 && int8(n[0]) == int8(n[1])>>7 {
		n = n[1:]
	}
	return n
}

func int128(n []byte) (_ decimal128.Num, fits bool) {
	var high, low int64
	if len(n) > 0 && int8(n[0]) < 0 {
		high, low = -1, -1
	}
	for _, b := range n {
		high, low = high<<8|int64(uint64(low)>>56), low<<8|int64(b)
	}
	return decimal128.New(high, uint64(low)), len(n) <= 16
}
