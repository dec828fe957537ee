package pgvalue

import (
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Format is the protocol's code for how a value is spelled.
type Format int16

// The formats.
const (
	Text   Format = 0
	Binary Format = 1
)

// encoder appends a value that is not NULL. It is not safe for concurrent use.
type encoder func(dst []byte, v any) ([]byte, error)

// newEncoder sends values of t as the type oid, and reports whether they can be. Beside a type's
// own OID, anything can be text, and a number can be another number that loses no fraction.
func newEncoder(t types.Type, oid uint32, format Format, zone *time.Location) (encoder, bool) {
	held, family := heldOID(t), wireTypes[oid].family
	isNumber := t.IsNumber() || t.ID == types.BigNum || t.ID == types.Numeric
	isBits := (t.ID == types.Bit || t.ID == types.Varchar) && (oid == pgtype.BitOID || oid == pgtype.VarbitOID)
	switch {
	case t.ID == types.Null, family == textual:
		return textEncoder(t, zone), true
	case family == array, family == vector:
		if !t.IsList() {
			return nil, false
		}
		return arrayEncoder(t, oid, format, zone)
	case oid == pgtype.JSONBOID, oid == pgtype.JSONPathOID, oid == pgtype.QCharOID, oid == pgtype.RecordOID:
		if format == Text {
			return textEncoder(t, zone), true
		}
		return wrappedEncoder(t, oid, zone)
	case format == Text && (oid == held || isBits || family == identifier && t.ID == types.Varchar):
		return textEncoder(t, zone), true
	case oid == pgtype.NumericOID:
		return numericEncoder(t, format), isNumber || t.ID == types.Varchar
	case oid == held, isBits:
		return binaryEncoder(t, oid), true
	case family == identifier && t.ID == types.Varchar:
		return identifierEncoder(oid), true
	case oid == pgtype.Int2OID, oid == pgtype.Int4OID, oid == pgtype.Int8OID, family == identifier:
		return integerEncoder(t, oid, format), t.IsExact() && t.Scale == 0 || t.ID == types.BigNum
	case oid == pgtype.Float8OID:
		return doubleEncoder(t, format), isNumber
	}
	return nil, false
}

func textEncoder(t types.Type, zone *time.Location) encoder {
	if t.TicksPerSecond() == 1e9 {
		// Drivers fail on more than six digits after the point.
		coarse := types.Of(microsecondTypes[t.ID])
		return func(dst []byte, v any) ([]byte, error) {
			micros, _ := toMicros(v.(int64), 1e9)
			return appendInt64(dst, &coarse, micros, zone), nil
		}
	}
	return func(dst []byte, v any) ([]byte, error) { return appendText(dst, &t, v, zone), nil }
}

var microsecondTypes = map[types.ID]types.ID{
	types.TimeNS:        types.Time,
	types.TimestampNS:   types.Timestamp,
	types.TimestampTZNS: types.TimestampTZ,
}

func numericEncoder(t types.Type, format Format) encoder {
	var text []byte
	return func(dst []byte, v any) ([]byte, error) {
		text = appendText(text[:0], &t, v, nil)
		d, err := parseDecimal(text)
		if err != nil {
			return nil, err
		}
		if format == Text {
			return d.appendText(dst), nil
		}
		return d.appendBinary(dst), nil
	}
}

func integerEncoder(t types.Type, oid uint32, format Format) encoder {
	size := int(Size(oid))
	high := int64(math.MaxInt64) >> (64 - 8*size)
	low := -high - 1
	if wireTypes[oid].family == identifier {
		low, high = 0, math.MaxUint32
	}
	return func(dst []byte, v any) ([]byte, error) {
		n, ok := v.(int64)
		if !ok {
			var err error
			n, err = strconv.ParseInt(string(appendText(nil, &t, v, nil)), 10, 64)
			ok = err == nil
		}
		if !ok || n < low || n > high {
			return nil, errs.New(errs.NumericOutOfRange, "%s out of range", wireTypes[oid].shown)
		}
		if format == Text {
			return strconv.AppendInt(dst, n, 10), nil
		}
		return appendSized(dst, n, size), nil
	}
}

func doubleEncoder(t types.Type, format Format) encoder {
	return func(dst []byte, v any) ([]byte, error) {
		var wide float64
		if narrow, ok := v.(float32); ok {
			wide = float64(narrow)
		} else {
			var err error
			if wide, err = strconv.ParseFloat(string(appendText(nil, &t, v, nil)), 64); err != nil {
				return nil, errs.New(errs.NumericOutOfRange, "value out of range for type double precision")
			}
		}
		if format == Text {
			return appendFloat(dst, wide, 64), nil
		}
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(wide)), nil
	}
}

// identifierEncoder sends a value that is held as the text to show, which has no number if it is a name.
func identifierEncoder(oid uint32) encoder {
	return func(dst []byte, v any) ([]byte, error) {
		n, err := strconv.ParseUint(v.(string), 10, 32)
		if err != nil && v != "-" {
			return nil, errs.New(errs.FeatureNotSupported, "the binary format of type %s is not supported", wireTypes[oid].shown).
				WithHint("Cast the column to oid or to text.")
		}
		return binary.BigEndian.AppendUint32(dst, uint32(n)), nil
	}
}

// appendField appends a value after its length, as rows and binary arrays hold it.
func (e encoder) appendField(dst []byte, v any) ([]byte, error) {
	dst = binary.BigEndian.AppendUint32(dst, nullLength)
	if v == nil {
		return dst, nil
	}
	start := len(dst)
	dst, err := e(dst, v)
	if err != nil {
		return nil, err
	}
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst, nil
}
