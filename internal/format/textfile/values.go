package textfile

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/uuid"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/types"
)

var arrowTypes = map[types.ID]arrow.DataType{
	types.Boolean: arrow.FixedWidthTypes.Boolean, types.Float: arrow.PrimitiveTypes.Float32, types.Double: arrow.PrimitiveTypes.Float64,
	types.TinyInt: arrow.PrimitiveTypes.Int8, types.SmallInt: arrow.PrimitiveTypes.Int16, types.Integer: arrow.PrimitiveTypes.Int32,
	types.BigInt: arrow.PrimitiveTypes.Int64, types.UTinyInt: arrow.PrimitiveTypes.Uint8, types.USmallInt: arrow.PrimitiveTypes.Uint16,
	types.UInteger: arrow.PrimitiveTypes.Uint32, types.UBigInt: arrow.PrimitiveTypes.Uint64,
	types.Date: arrow.FixedWidthTypes.Date32, types.Time: arrow.FixedWidthTypes.Time64us, types.TimeNS: arrow.FixedWidthTypes.Time64ns,
	types.Timestamp: &arrow.TimestampType{Unit: arrow.Microsecond}, types.TimestampNS: &arrow.TimestampType{Unit: arrow.Nanosecond},
	types.TimestampTZ: arrow.FixedWidthTypes.Timestamp_us, types.TimestampTZNS: arrow.FixedWidthTypes.Timestamp_ns,
	types.Interval: arrow.FixedWidthTypes.MonthDayNanoInterval, types.UUID: &arrow.FixedSizeBinaryType{ByteWidth: 16},
	types.Varchar: arrow.BinaryTypes.String, types.JSON: arrow.BinaryTypes.String, types.Blob: arrow.BinaryTypes.Binary,
}

// arrowType is nil for a type that text cannot be read as.
func arrowType(t types.Type) arrow.DataType {
	fields := make([]arrow.Field, len(t.Fields))
	for i, f := range t.Fields {
		if fields[i] = (arrow.Field{Name: f.Name, Type: arrowType(f.Type), Nullable: true}); fields[i].Type == nil {
			return nil
		}
	}
	switch t.ID {
	case types.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.List:
		return arrow.ListOf(fields[0].Type)
	case types.Struct:
		return arrow.StructOf(fields...)
	}
	return arrowTypes[t.ID]
}

// rules are how one file spells its values.
type rules struct {
	*manifest.Text
	patterns []pattern
}

func newRules(text *manifest.Text) *rules {
	r := &rules{Text: text}
	for _, format := range text.DateFormats {
		if p, ok := patternOf(format); ok {
			r.patterns = append(r.patterns, p)
		}
	}
	return r
}

func (r *rules) parseByPattern(text []byte, m *moment) bool {
	return slices.ContainsFunc(r.patterns, func(p pattern) bool { return p.parse(text, m) })
}

func (r *rules) parseDate(text []byte, m *moment) bool {
	return r.patterns != nil && r.parseByPattern(text, m) || m.parse(text)
}

func trim(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	for last := len(text) - 1; last >= 0 && (text[last] == ' ' || text[last] == '\t'); last-- {
		text = text[:last]
	}
	return text
}

// converter appends a text's value as Arrow holds it, with a byte for a boolean. It fails rather than change the value, except
// to the nearest float. Only for VARCHAR may the text be empty or padded.
type converter func(to, text []byte) ([]byte, bool)

func (r *rules) converter(t types.Type, how spelling) converter {
	order := binary.LittleEndian
	switch {
	case t.IsNumber():
		return r.numberConverter(t, how.mark())
	case t.IsTime():
		return r.timeConverter(t, max(how, dayFirst))
	case t.ID == types.Boolean:
		return func(to, text []byte) ([]byte, bool) {
			is, ok := types.ParseBool(string(text))
			if is {
				return append(to, 1), ok
			}
			return append(to, 0), ok
		}
	case t.ID == types.UUID:
		return func(to, text []byte) ([]byte, bool) {
			id, err := uuid.ParseBytes(text)
			return append(to, id[:]...), err == nil
		}
	case t.ID == types.Interval:
		return func(to, text []byte) ([]byte, bool) {
			span, err := pgtime.ParseInterval(string(text), pgtime.AllFields)
			to = order.AppendUint32(order.AppendUint32(to, uint32(span.Months)), uint32(span.Days))
			return order.AppendUint64(to, uint64(span.Micros*1000)), err == nil && span.Micros*1000/1000 == span.Micros
		}
	case t.ID == types.Blob:
		return func(to, text []byte) ([]byte, bool) {
			if !strings.HasPrefix(string(text), `\x`) {
				return append(to, text...), true
			}
			to, err := hex.AppendDecode(to, text[2:])
			return to, err == nil
		}
	case t.ID == types.JSON && r.Framing == "":
		return func(to, text []byte) ([]byte, bool) { return append(to, text...), json.Valid(text) }
	}
	return func(to, text []byte) ([]byte, bool) { return append(to, text...), !t.IsNested() }
}

func (r *rules) numberConverter(t types.Type, mark byte) converter {
	held := arrowType(t).(arrow.FixedWidthDataType)
	order, width, signed := binary.LittleEndian, held.Bytes(), !arrow.IsUnsignedInteger(held.ID())
	isFloat, isDecimal := t.IsFloat(), t.ID == types.Decimal
	return func(to, text []byte) ([]byte, bool) {
		var n number
		switch {
		case !n.parse(text, mark, r.Thousands):
			return to, false
		case isDecimal:
			unscaled, ok := n.scaled(t.Scale, t.Precision)
			return order.AppendUint64(order.AppendUint64(to, unscaled.LowBits()), uint64(unscaled.HighBits())), ok
		case !isFloat:
			bits, ok := n.integer(8*width, signed)
			return order.AppendUint64(to, bits)[:len(to)+width], ok
		}
		x, ok := n.float(8 * width)
		if width == 4 {
			return order.AppendUint32(to, math.Float32bits(float32(x))), ok
		}
		return order.AppendUint64(to, math.Float64bits(x)), ok
	}
}

func (r *rules) timeConverter(t types.Type, how spelling) converter {
	order, perSecond, isCalendar, m := binary.LittleEndian, t.TicksPerSecond(), t.IsCalendar(), new(moment)
	return func(to, text []byte) ([]byte, bool) {
		if isCalendar && (!r.parseDate(text, m) || m.traits.has(how.refuted())) || !isCalendar && !m.parseTime(text) {
			return to, false
		}
		if perSecond == 0 {
			return order.AppendUint32(to, uint32(m.days[how])), m.second == 0 && m.nanos == 0
		}
		ticks, ok := m.ticks(how, perSecond)
		return order.AppendUint64(to, uint64(ticks)), ok
	}
}
