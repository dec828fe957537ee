package avrofile

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/twmb/avro"

	"github.com/weftdb/weft/internal/types"
)

// logical returns the shape of a node's logical type. One that is unknown or misplaced leaves the plain shape.
func logical(node *avro.SchemaNode, plain *shape) *shape {
	if !node.OkLogicalType() {
		return plain
	}
	as := func(sql types.ID, t arrow.DataType) *shape { return leaf(plain.kind, plain.size, sql, t) }
	switch node.LogicalType {
	case "date":
		return as(types.Date, arrow.FixedWidthTypes.Date32)
	case "time-millis":
		return as(types.Time, arrow.FixedWidthTypes.Time32ms)
	case "time-micros":
		return as(types.Time, arrow.FixedWidthTypes.Time64us)
	case "timestamp-millis":
		return as(types.TimestampTZ, arrow.FixedWidthTypes.Timestamp_ms)
	case "timestamp-micros":
		return as(types.TimestampTZ, arrow.FixedWidthTypes.Timestamp_us)
	case "timestamp-nanos":
		return as(types.TimestampTZNS, arrow.FixedWidthTypes.Timestamp_ns)
	case "local-timestamp-millis":
		return as(types.Timestamp, &arrow.TimestampType{Unit: arrow.Millisecond})
	case "local-timestamp-micros":
		return as(types.Timestamp, &arrow.TimestampType{Unit: arrow.Microsecond})
	case "local-timestamp-nanos":
		return as(types.TimestampNS, &arrow.TimestampType{Unit: arrow.Nanosecond})
	case "duration":
		return leaf(kindDuration, plain.size, types.Interval, arrow.FixedWidthTypes.MonthDayNanoInterval)
	case "uuid":
		k := kindVerbatim
		if plain.kind == kindString {
			k = kindUUIDText
		}
		return leaf(k, plain.size, types.UUID, &arrow.FixedSizeBinaryType{ByteWidth: 16})
	case "decimal":
		return decimalOf(node.Precision, node.Scale, plain)
	}
	return plain
}

func decimalOf(precision, scale int, plain *shape) *shape {
	var s *shape
	switch {
	case precision <= types.DecimalDigits:
		s = leaf(kindDecimal, plain.size, types.Decimal, &arrow.Decimal128Type{Precision: int32(precision), Scale: int32(scale)})
		s.sql = types.DecimalOf(precision, scale)
	case precision <= maxDecimalDigits:
		// DuckDB reads such a decimal from Parquet in the same way.
		s = leaf(kindDecimalAsDouble, plain.size, types.Double, arrow.PrimitiveTypes.Float64)
	default:
		return plain
	}
	s.precision, s.scale = precision, scale
	return s
}
