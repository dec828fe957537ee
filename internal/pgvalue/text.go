package pgvalue

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/weftdb/weft/internal/types"
)

// AppendText appends v as PostgreSQL prints it, and nothing for NULL. Instants are shown in zone,
// or in UTC if that is nil. Unlike an Encoder, it keeps nanoseconds.
func AppendText(dst []byte, t types.Type, v any, zone *time.Location) []byte {
	return appendText(dst, &t, v, zone)
}

func appendText(dst []byte, t *types.Type, v any, zone *time.Location) []byte {
	switch v := v.(type) {
	case nil:
		return dst
	case string:
		return append(dst, v...)
	case int64:
		return appendInt64(dst, t, v, zone)
	case float64:
		return appendFloat(dst, v, 64)
	case float32:
		return appendFloat(dst, float64(v), 32)
	case bool:
		if v {
			return append(dst, 't')
		}
		return append(dst, 'f')
	case uint64:
		return strconv.AppendUint(dst, v, 10)
	case *big.Int:
		return insertPoint(v.Append(dst, 10), len(dst), t.Scale)
	case []byte:
		return hex.AppendEncode(append(dst, `\x`...), v)
	case [16]byte:
		return appendUUID(dst, v)
	case types.Span:
		return appendInterval(dst, v)
	case types.ZonedTime:
		return appendOffset(appendTime(dst, v.Micros, 1e6), int(v.Offset), false)
	case []any:
		if !isArray(t) {
			return appendJSON(dst, t, v, zone)
		}
		element := &t.Fields[0].Type
		dst, _ = appendTextArray(dst, v, func(dst []byte, v any) ([]byte, error) {
			return appendText(dst, element, v, zone), nil
		})
		return dst
	}
	panic(fmt.Sprintf("a %s is held as %T", t, v))
}

func appendInt64(dst []byte, t *types.Type, v int64, zone *time.Location) []byte {
	switch t.ID {
	case types.Decimal:
		return insertPoint(strconv.AppendInt(dst, v, 10), len(dst), t.Scale)
	case types.Date:
		return appendDate(dst, v)
	case types.Time, types.TimeNS:
		return appendTime(dst, v, t.TicksPerSecond())
	case types.TimestampS, types.TimestampMS, types.Timestamp, types.TimestampNS, types.TimestampTZ, types.TimestampTZNS:
		return appendTimestamp(dst, t, v, zone, false)
	}
	return strconv.AppendInt(dst, v, 10)
}

// insertPoint scales the integer that is spelled at dst[start:].
func insertPoint(dst []byte, start, scale int) []byte {
	if scale == 0 {
		return dst
	}
	if dst[start] == '-' {
		start++
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

func appendFloat(dst []byte, v float64, bits int) []byte {
	switch {
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	}
	low, high := 1e-4, 1e15
	if bits == 32 {
		low, high = float64(float32(1e-4)), 1e6
	}
	if size := math.Abs(v); size != 0 && (size < low || size >= high) {
		return strconv.AppendFloat(dst, v, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, bits)
}

func appendUUID(dst []byte, v [16]byte) []byte {
	start := 0
	for _, end := range [...]int{4, 6, 8, 10} {
		dst = append(hex.AppendEncode(dst, v[start:end]), '-')
		start = end
	}
	return hex.AppendEncode(dst, v[start:])
}

func appendTextArray(dst []byte, values []any, element Encoder) ([]byte, error) {
	dst = append(dst, '{')
	for i, v := range values {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v == nil {
			dst = append(dst, "NULL"...)
			continue
		}
		start := len(dst)
		var err error
		if dst, err = element(dst, v); err != nil {
			return nil, err
		}
		dst = quoteElement(dst, start)
	}
	return append(dst, '}'), nil
}

// quoteElement quotes dst[start:] if an array's reader would otherwise mistake it.
func quoteElement(dst []byte, start int) []byte {
	text := dst[start:]
	if len(text) > 0 && !bytes.ContainsAny(text, "{},\"\\ \t\n\r\v\f") && !bytes.EqualFold(text, []byte("NULL")) {
		return dst
	}
	text = bytes.Clone(text)
	dst = append(dst[:start], '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}
