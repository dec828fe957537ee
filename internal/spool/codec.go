package spool

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"

	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

// Each value begins with the Go type that holds it. The bytes never outlive the process.
const (
	aNull byte = iota
	aFalse
	aTrue
	anInt
	aUint
	aFloat32
	aFloat64
	aString
	someBytes
	aUUID
	aBigInt
	aSpan
	aZonedTime
	aList
)

func appendCell(dst []byte, c *pgvalue.Column, row int) []byte {
	switch {
	case c.Null(row):
		return append(dst, aNull)
	case c.Int != nil:
		return appendNumbers(dst, anInt, c.Int(row))
	case c.Bytes != nil:
		return appendSized(dst, aString, c.Bytes(row))
	}
	return appendValue(dst, c.Value(row))
}

func appendValue(dst []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(dst, aNull)
	case bool:
		if v {
			return append(dst, aTrue)
		}
		return append(dst, aFalse)
	case int64:
		return appendNumbers(dst, anInt, v)
	case uint64:
		return appendNumbers(dst, aUint, int64(v))
	case float32:
		return binary.LittleEndian.AppendUint32(append(dst, aFloat32), math.Float32bits(v))
	case float64:
		return binary.LittleEndian.AppendUint64(append(dst, aFloat64), math.Float64bits(v))
	case string:
		return appendSized(dst, aString, v)
	case []byte:
		return appendSized(dst, someBytes, v)
	case [16]byte:
		return append(append(dst, aUUID), v[:]...)
	case *big.Int:
		return binary.AppendVarint(appendSized(dst, aBigInt, v.Bytes()), int64(v.Sign()))
	case types.Span:
		return appendNumbers(dst, aSpan, int64(v.Months), int64(v.Days), v.Micros)
	case types.ZonedTime:
		return appendNumbers(dst, aZonedTime, v.Micros, int64(v.Offset))
	case []any:
		dst = appendNumbers(dst, aList, int64(len(v)))
		for _, element := range v {
			dst = appendValue(dst, element)
		}
		return dst
	}
	panic(fmt.Sprintf("no type is held as %T", value))
}

func appendNumbers(dst []byte, kind byte, numbers ...int64) []byte {
	dst = append(dst, kind)
	for _, n := range numbers {
		dst = binary.AppendVarint(dst, n)
	}
	return dst
}

func appendSized[T string | []byte](dst []byte, kind byte, data T) []byte {
	return append(appendNumbers(dst, kind, int64(len(data))), data...)
}

type decoder struct{ data []byte }

func (d *decoder) take(size int64) []byte {
	taken := d.data[:size:size]
	d.data = d.data[size:]
	return taken
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.data)
	d.data = d.data[size:]
	return n
}

func (d *decoder) values(count int) []any {
	values := make([]any, count)
	for i := range values {
		values[i] = d.value()
	}
	return values
}

func (d *decoder) value() any {
	switch kind := d.take(1)[0]; kind {
	case aFalse, aTrue:
		return kind == aTrue
	case anInt:
		return d.number()
	case aUint:
		return uint64(d.number())
	case aFloat32:
		return math.Float32frombits(binary.LittleEndian.Uint32(d.take(4)))
	case aFloat64:
		return math.Float64frombits(binary.LittleEndian.Uint64(d.take(8)))
	case aString:
		return string(d.take(d.number()))
	case someBytes:
		return d.take(d.number())
	case aUUID:
		return [16]byte(d.take(16))
	case aBigInt:
		n := new(big.Int).SetBytes(d.take(d.number()))
		if d.number() < 0 {
			n.Neg(n)
		}
		return n
	case aSpan:
		return types.Span{Months: int32(d.number()), Days: int32(d.number()), Micros: d.number()}
	case aZonedTime:
		return types.ZonedTime{Micros: d.number(), Offset: int32(d.number())}
	case aList:
		return d.values(int(d.number()))
	}
	return nil
}
