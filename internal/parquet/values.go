package parquet

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/delta"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

// longestBound keeps long texts out of the footer, which every reader must fetch.
const longestBound = 256

// appendNumbers writes narrow values in the plain encoding.
func appendNumbers(dst []byte, leaf *node, numbers []uint64) []byte {
	if leaf.physical == physicalBoolean {
		start := len(dst)
		dst = append(dst, make([]byte, (len(numbers)+7)/8)...)
		for i, n := range numbers {
			dst[start+i/8] |= byte(n&1) << (i % 8)
		}
		return dst
	}
	width := 4
	if leaf.physical == physicalInt64 || leaf.physical == physicalDouble {
		width = 8
	}
	dst = slices.Grow(dst, width*len(numbers))
	out := dst[len(dst) : len(dst)+width*len(numbers)]
	switch leaf.typ.ID {
	case types.Double:
		for i, n := range numbers {
			binary.LittleEndian.PutUint64(out[8*i:], ordinal.ToDouble(n))
		}
	case types.Float:
		for i, n := range numbers {
			binary.LittleEndian.PutUint32(out[4*i:], ordinal.ToFloat(n))
		}
	case types.UBigInt:
		for i, n := range numbers {
			binary.LittleEndian.PutUint64(out[8*i:], n)
		}
	case types.TimeTZ:
		for i, n := range numbers {
			clock := ordinal.Decode(leaf.typ, ordinal.Value{N: n}).(types.ZonedTime)
			binary.LittleEndian.PutUint64(out[8*i:], uint64(clock.Micros-int64(clock.Offset)*1e6))
		}
	default:
		for i := 0; width == 8 && i < len(numbers); i++ {
			binary.LittleEndian.PutUint64(out[8*i:], uint64(ordinal.ToInt(numbers[i])))
		}
		for i := 0; width == 4 && i < len(numbers); i++ {
			binary.LittleEndian.PutUint32(out[4*i:], uint32(numbers[i]))
		}
	}
	return dst[:len(dst)+len(out)]
}

// appendText writes one value that is not narrow in the plain encoding.
func appendText(dst []byte, leaf *node, text string) []byte {
	switch leaf.typ.ID {
	case types.Decimal:
		return append(append(dst, text[0]^0x80), text[1:]...)
	case types.UUID:
		return append(dst, text...)
	case types.Interval:
		span := ordinal.Decode(leaf.typ, ordinal.Value{S: text}).(types.Span)
		for _, part := range []uint32{uint32(span.Months), uint32(span.Days), uint32(span.Micros / 1000)} {
			dst = binary.LittleEndian.AppendUint32(dst, part)
		}
		return dst
	}
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
}

// appendValues writes a vector in any encoding but the dictionary's.
func (e *Encoder) appendValues(dst []byte, leaf *node, encoding int32, v *rows.Vector) (out []byte, err error) {
	switch encoding {
	case encodingDelta:
		e.plain = appendNumbers(e.plain[:0], leaf, v.Numbers)
		plain := unsafe.Pointer(unsafe.SliceData(e.plain))
		if leaf.physical == physicalInt64 {
			e.packed, err = new(delta.BinaryPackedEncoding).EncodeInt64(e.packed, unsafe.Slice((*int64)(plain), v.Len))
		} else {
			e.packed, err = new(delta.BinaryPackedEncoding).EncodeInt32(e.packed, unsafe.Slice((*int32)(plain), v.Len))
		}
		return append(dst, e.packed...), err
	case encodingDeltaLength, encodingDeltaPrefix:
		var data []byte
		data, e.offsets = v.Packed(e.offsets)
		if encoding == encodingDeltaLength {
			e.packed, err = new(delta.LengthByteArrayEncoding).EncodeByteArray(e.packed, data, e.offsets)
		} else {
			e.packed, err = new(delta.ByteArrayEncoding).EncodeByteArray(e.packed, data, e.offsets)
		}
		return append(dst, e.packed...), err
	}
	if v.Narrow {
		return appendNumbers(dst, leaf, v.Numbers), nil
	}
	for row := range v.Len {
		dst = appendText(dst, leaf, v.Text(row))
	}
	return dst, nil
}

// describe gives a chunk the statistics that other readers skip by. With a NaN it gives no bounds,
// since readers disagree on whether they cover it.
func describe(leaf *node, tally *rows.Tally, nulls int) *statistics {
	s := &statistics{Nulls: new(int64(nulls))}
	if tally.Values.Len() == 0 || !ordinal.Ordered(leaf.typ) {
		return s
	}
	low, high := tally.Bounds()
	if len(low.S) > longestBound || len(high.S) > longestBound {
		return s
	}
	if leaf.typ.IsFloat() {
		if math.IsNaN(ordinal.Real(leaf.typ.ID, high.N)) {
			return s
		}
		// The format asks that a bound of zero cover both zeros.
		if high = ordinal.Canonical(leaf.typ, high); ordinal.Real(leaf.typ.ID, low.N) == 0 {
			low.N = ordinal.Canonical(leaf.typ, low).N - 1
		}
	}
	bound := func(v ordinal.Value) *string {
		switch {
		case ordinal.Narrow(leaf.typ):
			return new(string(appendNumbers(nil, leaf, []uint64{v.N})))
		case leaf.physical == physicalFixed:
			return new(string(appendText(nil, leaf, v.S)))
		}
		return new(string([]byte(v.S)))
	}
	s.Min, s.Max = bound(low), bound(high)
	// A float's zero may have been widened, and a reader must not answer min or max with it.
	s.MinExact, s.MaxExact = !leaf.typ.IsFloat(), !leaf.typ.IsFloat()
	return s
}
