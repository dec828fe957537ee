package pgvalue

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/types"
)

const nullLength = math.MaxUint32

// binaryEncoder serves the types whose binary form is neither text, a numeric nor an array.
func binaryEncoder(t types.Type, oid uint32) encoder {
	if ints := binaryIntEncoder(t, oid); ints != nil {
		return func(dst []byte, v any) ([]byte, error) { return ints(dst, v.(int64)) }
	}
	if oid == pgtype.BitOID || oid == pgtype.VarbitOID {
		return appendBinaryBits
	}
	return appendBinaryByGoType
}

// binaryIntEncoder is nil for a type whose values are never held as int64.
func binaryIntEncoder(t types.Type, oid uint32) func(dst []byte, v int64) ([]byte, error) {
	perSecond := t.TicksPerSecond()
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		size := int(Size(oid))
		return func(dst []byte, v int64) ([]byte, error) { return appendSized(dst, v, size), nil }
	case pgtype.NumericOID:
		var digits []byte
		return func(dst []byte, v int64) ([]byte, error) {
			digits = strconv.AppendInt(digits[:0], v, 10)
			return scaledDecimal(digits, t.Scale).appendBinary(dst), nil
		}
	case pgtype.DateOID:
		return appendBinaryDate
	case pgtype.TimeOID:
		return func(dst []byte, v int64) ([]byte, error) { return appendSized(dst, v/(perSecond/1e6), 8), nil }
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		return func(dst []byte, v int64) ([]byte, error) { return appendBinaryTimestamp(dst, v, perSecond) }
	}
	return nil
}

const jsonbVersion = 1

// wrappedEncoder gives the binary form of jsonb, jsonpath, "char" and record.
func wrappedEncoder(t types.Type, oid uint32, zone *time.Location) (encoder, bool) {
	switch oid {
	case pgtype.JSONBOID, pgtype.JSONPathOID:
		return func(dst []byte, v any) ([]byte, error) {
			return appendText(append(dst, jsonbVersion), &t, v, zone), nil
		}, true
	case pgtype.QCharOID:
		return func(dst []byte, v any) ([]byte, error) { return append(dst, ParseChar(v.(string))), nil }, t.ID == types.Varchar
	}
	if t.ID != types.Struct {
		return nil, false
	}
	return binaryRecordEncoder(t, zone)
}

func appendBinaryByGoType(dst []byte, v any) ([]byte, error) {
	switch v := v.(type) {
	case float64:
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(v)), nil
	case float32:
		return binary.BigEndian.AppendUint32(dst, math.Float32bits(v)), nil
	case bool:
		if v {
			return append(dst, 1), nil
		}
		return append(dst, 0), nil
	case []byte:
		return append(dst, v...), nil
	case [16]byte:
		return append(dst, v[:]...), nil
	case types.Span:
		return appendSized(appendSized(appendSized(dst, v.Micros, 8), int64(v.Days), 4), int64(v.Months), 4), nil
	case types.ZonedTime:
		secondsWest := -int64(v.Offset)
		return appendSized(appendSized(dst, v.Micros, 8), secondsWest, 4), nil
	}
	return nil, fmt.Errorf("no binary format for a value held as %T", v)
}

func appendSized(dst []byte, n int64, size int) []byte {
	switch size {
	case 2:
		return binary.BigEndian.AppendUint16(dst, uint16(n))
	case 4:
		return binary.BigEndian.AppendUint32(dst, uint32(n))
	}
	return binary.BigEndian.AppendUint64(dst, uint64(n))
}

func appendBinaryDate(dst []byte, days int64) ([]byte, error) {
	switch {
	case days >= math.MaxInt32:
		return appendSized(dst, math.MaxInt32, 4), nil
	case days <= -math.MaxInt32:
		return appendSized(dst, math.MinInt32, 4), nil
	case days-epochDays <= math.MinInt32:
		return nil, errs.New(errs.DataException, "date out of range")
	default:
		return appendSized(dst, days-epochDays, 4), nil
	}
}

func appendBinaryTimestamp(dst []byte, ticks, perSecond int64) ([]byte, error) {
	switch micros, ok := toMicros(ticks, perSecond); {
	case ticks == math.MaxInt64:
		return appendSized(dst, math.MaxInt64, 8), nil
	case pgtime.IsInfinite(ticks):
		return appendSized(dst, math.MinInt64, 8), nil
	case !ok || micros <= math.MinInt64+epochMicros:
		return nil, errs.New(errs.DataException, "timestamp out of range")
	default:
		return appendSized(dst, micros-epochMicros, 8), nil
	}
}

// toMicros rounds toward the past, and keeps the infinities.
func toMicros(ticks, perSecond int64) (micros int64, ok bool) {
	if perSecond == 1e6 || pgtime.IsInfinite(ticks) {
		return ticks, true
	}
	if perSecond > 1e6 {
		return ordinal.FloorDivide(ticks, perSecond/1e6), true
	}
	factor := 1e6 / perSecond
	return ticks * factor, ticks*factor/factor == ticks
}

func appendBinaryBits(dst []byte, v any) ([]byte, error) {
	bits := v.(string)
	dst = appendSized(dst, int64(len(bits)), 4)
	for i := range len(bits) {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		dst[len(dst)-1] |= (bits[i] - '0') << (7 - i%8)
	}
	return dst, nil
}
