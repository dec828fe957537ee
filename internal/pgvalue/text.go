package pgvalue

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/types"
)

// AppendText appends v as PostgreSQL prints it, and nothing for NULL. Instants are shown in zone,
// or in UTC if that is nil. Unlike an encoder, it keeps nanoseconds.
func AppendText(dst []byte, t types.Type, v any, zone *time.Location) []byte {
	return appendText(dst, &t, v, zone)
}

func appendText(dst []byte, t *types.Type, v any, zone *time.Location) []byte {
	switch v := v.(type) {
	case nil:
		return dst
	case string:
		dst = append(dst, v...)
		if t.As == "bpchar" && len(t.Modifiers) > 0 {
			for range int(t.Modifiers[0]) - utf8.RuneCountInString(v) {
				dst = append(dst, ' ')
			}
		}
		return dst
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
		return appendNestedText(dst, t, v, zone)
	}
	panic(fmt.Sprintf("a %s is held as %T", t, v))
}

func appendNestedText(dst []byte, t *types.Type, values []any, zone *time.Location) []byte {
	switch {
	case t.As == "record":
		return appendTextRecord(dst, t, values, zone)
	case families[t.As] == vector:
		return appendTextVector(dst, &t.Fields[0].Type, values)
	case !isArray(t):
		return appendJSON(dst, t, values, zone)
	}
	element, dimensions := dimensionsOf(t)
	dst, _ = appendTextArray(dst, values, dimensions, func(dst []byte, v any) ([]byte, error) {
		return appendText(dst, element, v, zone), nil
	})
	return dst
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

func appendUUID(dst []byte, v [16]byte) []byte {
	start := 0
	for _, end := range [...]int{4, 6, 8, 10} {
		dst = append(hex.AppendEncode(dst, v[start:end]), '-')
		start = end
	}
	return hex.AppendEncode(dst, v[start:])
}
