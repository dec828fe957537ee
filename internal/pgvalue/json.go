package pgvalue

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/types"
)

// appendJSON follows PostgreSQL's to_json. A map's keys become text, and a union its one member.
func appendJSON(dst []byte, t *types.Type, v any, zone *time.Location) []byte {
	switch v := v.(type) {
	case nil:
		return append(dst, "null"...)
	case bool:
		return strconv.AppendBool(dst, v)
	case string:
		if t.ID == types.JSON || t.ID == types.Numeric && v != "NaN" && !strings.HasSuffix(v, "Infinity") {
			return append(dst, v...)
		}
		return AppendJSONString(dst, v)
	case int64:
		if t.IsCalendar() && t.ID != types.Date {
			return append(appendTimestamp(append(dst, '"'), t, v, zone, true), '"')
		}
	case []any:
		return appendNestedJSON(dst, t, v, zone)
	}
	if (t.IsNumber() || t.ID == types.BigNum) && isFinite(v) {
		return appendText(dst, t, v, zone)
	}
	return AppendJSONString(dst, string(appendText(nil, t, v, zone)))
}

func isFinite(v any) bool {
	switch v := v.(type) {
	case float32:
		return math.Abs(float64(v)) <= math.MaxFloat32
	case float64:
		return math.Abs(v) <= math.MaxFloat64
	}
	return true
}

func appendNestedJSON(dst []byte, t *types.Type, values []any, zone *time.Location) []byte {
	if t.ID == types.Union {
		for i, v := range values {
			if v != nil {
				return appendJSON(dst, &t.Fields[i].Type, v, zone)
			}
		}
		return append(dst, "null"...)
	}
	brackets := "[]"
	if t.ID == types.Struct || t.ID == types.Map {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i, v := range values {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch t.ID {
		case types.Struct:
			dst = append(AppendJSONString(dst, t.FieldName(i)), ':')
			dst = appendJSON(dst, &t.Fields[i].Type, v, zone)
		case types.Map:
			entry := v.([]any)
			key := appendText(nil, &t.Fields[0].Type, entry[0], zone)
			dst = append(AppendJSONString(dst, string(key)), ':')
			dst = appendJSON(dst, &t.Fields[1].Type, entry[1], zone)
		default:
			dst = appendJSON(dst, &t.Fields[0].Type, v, zone)
		}
	}
	return append(dst, brackets[1])
}

var jsonEscapes = [...]byte{'\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '"': '"', '\\': '\\'}

// AppendJSONString quotes a text, and escapes no more of it than PostgreSQL does.
func AppendJSONString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, c := range []byte(text) {
		switch {
		case c >= ' ' && c != '"' && c != '\\':
			dst = append(dst, c)
		case jsonEscapes[c] != 0:
			dst = append(dst, '\\', jsonEscapes[c])
		default:
			dst = fmt.Appendf(dst, `\u%04x`, c)
		}
	}
	return append(dst, '"')
}
