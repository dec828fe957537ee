package pgvalue

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Decode turns a parameter that is not NULL into PostgreSQL's text for it. Instants are in UTC.
func Decode(oid uint32, format Format, data []byte) (string, error) {
	if format == Binary {
		var err error
		if data, err = appendDecoded(nil, oid, data); err != nil {
			return "", err
		}
	}
	text := string(data)
	return text, CheckText(text)
}

// CheckText refuses what PostgreSQL's text cannot hold.
func CheckText(text string) error {
	if strings.IndexByte(text, 0) >= 0 {
		return errs.New(errs.InvalidEncoding, `invalid byte sequence for encoding "UTF8": 0x00`)
	}
	if utf8.ValidString(text) {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			return errs.New(errs.InvalidEncoding, `invalid byte sequence for encoding "UTF8": 0x%02x`, text[0]).
				WithHint("Send text as UTF-8.")
		}
		text = text[size:]
	}
}

func malformed(oid uint32) error {
	return errs.New(errs.InvalidBinary, "incorrect binary data format for type %s", wireTypes[oid].shown)
}

func appendDecoded(dst []byte, oid uint32, data []byte) ([]byte, error) {
	t, ok := wireTypes[oid]
	switch t.family {
	case textual:
		return append(dst, data...), nil
	case array:
		return appendDecodedArray(dst, oid, data)
	case vector:
		text, err := appendDecodedArray(nil, oid, data)
		return append(dst, bytes.ReplaceAll(bytes.Trim(text, "{}"), []byte(","), []byte(" "))...), err
	}
	if !ok || oid == pgtype.RecordOID {
		return nil, errs.New(errs.FeatureNotSupported, "the binary format of the type with OID %d is not supported", oid).
			WithHint("Send the parameter as text.")
	}
	if t.size == variableSize {
		dst, ok = appendDecodedVariable(dst, oid, data)
	} else if ok = len(data) == int(t.size); ok {
		dst, ok = appendDecodedFixed(dst, oid, data)
	}
	if !ok {
		return nil, malformed(oid)
	}
	return dst, nil
}

func appendDecodedVariable(dst []byte, oid uint32, data []byte) ([]byte, bool) {
	switch oid {
	case pgtype.NumericOID:
		d, ok := readBinaryDecimal(data)
		return d.appendText(dst), ok
	case pgtype.JSONBOID, pgtype.JSONPathOID:
		text, isVersionOne := bytes.CutPrefix(data, []byte{jsonbVersion})
		return append(dst, text...), isVersionOne
	case pgtype.ByteaOID:
		return AppendText(dst, types.Of(types.Blob), data, nil), true
	}
	bits := cursor{data: data}
	count := bits.int32()
	if bits.short || count < 0 || (count+7)/8 != len(bits.data) {
		return nil, false
	}
	for i := range count {
		dst = append(dst, '0'+bits.data[i/8]>>(7-i%8)&1)
	}
	return dst, true
}

func appendDecodedFixed(dst []byte, oid uint32, data []byte) ([]byte, bool) {
	n := readSigned(data[:min(len(data), 8)])
	isTimeOfDay := 0 <= n && n <= secondsPerDay*1e6
	var id types.ID
	var v any
	ok := true
	switch oid {
	case pgtype.BoolOID:
		v = n != 0
	case pgtype.QCharOID:
		v = ShowChar(data[0])
	case pgtype.Float4OID:
		v = math.Float32frombits(uint32(n))
	case pgtype.Float8OID:
		v = math.Float64frombits(uint64(n))
	case pgtype.UUIDOID:
		v = [16]byte(data)
	case pgtype.IntervalOID:
		span := types.Span{Micros: n, Days: int32(readSigned(data[8:12])), Months: int32(readSigned(data[12:]))}
		// DuckDB refuses the plus signs, and the meaning is the same without them.
		return append(dst, bytes.ReplaceAll(appendInterval(nil, span), []byte("+"), nil)...), true
	case pgtype.TimeOID:
		id, v, ok = types.Time, n, isTimeOfDay
	case pgtype.TimetzOID:
		secondsWest := readSigned(data[8:])
		v, ok = types.ZonedTime{Micros: n, Offset: int32(-secondsWest)}, isTimeOfDay && max(secondsWest, -secondsWest) < 16*3600
	case pgtype.DateOID:
		id = types.Date
		v, ok = sinceUnixEpoch(n, epochDays, math.MaxInt32)
	case pgtype.TimestampOID:
		id = types.Timestamp
		v, ok = sinceUnixEpoch(n, epochMicros, math.MaxInt64)
	case pgtype.TimestamptzOID:
		id = types.TimestampTZ
		v, ok = sinceUnixEpoch(n, epochMicros, math.MaxInt64)
	default:
		if wireTypes[oid].family == identifier {
			n = int64(uint32(n))
		}
		return strconv.AppendInt(dst, n, 10), true
	}
	if !ok {
		return nil, false
	}
	return AppendText(dst, types.Of(id), v, nil), true
}

func sinceUnixEpoch(n, epoch, infinity int64) (int64, bool) {
	switch n {
	case infinity:
		return infinity, true
	case -infinity - 1:
		return -infinity, true
	}
	return n + epoch, n < infinity-epoch
}

func readSigned(data []byte) int64 {
	var word [8]byte
	copy(word[:], data)
	return int64(binary.BigEndian.Uint64(word[:])) >> (64 - 8*len(data))
}
