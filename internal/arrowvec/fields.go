package arrowvec

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// numericExtension marks a field of text that stands for numerics of no fixed scale, for which Arrow has no type.
const numericExtension = "weft.numeric"

var (
	wholeNumber = &arrow.Decimal128Type{Precision: types.DecimalDigits}

	writtenTypes = map[types.ID]arrow.DataType{
		types.Null: arrow.Null, types.Boolean: arrow.FixedWidthTypes.Boolean,
		types.TinyInt: arrow.PrimitiveTypes.Int8, types.SmallInt: arrow.PrimitiveTypes.Int16,
		types.Integer: arrow.PrimitiveTypes.Int32, types.BigInt: arrow.PrimitiveTypes.Int64,
		types.UTinyInt: arrow.PrimitiveTypes.Uint8, types.USmallInt: arrow.PrimitiveTypes.Uint16,
		types.UInteger: arrow.PrimitiveTypes.Uint32, types.UBigInt: arrow.PrimitiveTypes.Uint64,
		types.HugeInt: wholeNumber, types.UHugeInt: wholeNumber, types.BigNum: wholeNumber,
		types.Float: arrow.PrimitiveTypes.Float32, types.Double: arrow.PrimitiveTypes.Float64,
		types.Date: arrow.FixedWidthTypes.Date32, types.Time: arrow.FixedWidthTypes.Time64us, types.TimeNS: arrow.FixedWidthTypes.Time64ns,
		types.TimestampS: &arrow.TimestampType{Unit: arrow.Second}, types.TimestampMS: &arrow.TimestampType{Unit: arrow.Millisecond},
		types.Timestamp: &arrow.TimestampType{Unit: arrow.Microsecond}, types.TimestampNS: &arrow.TimestampType{Unit: arrow.Nanosecond},
		types.TimestampTZ: arrow.FixedWidthTypes.Timestamp_us, types.TimestampTZNS: arrow.FixedWidthTypes.Timestamp_ns,
		types.Interval: arrow.FixedWidthTypes.MonthDayNanoInterval, types.UUID: &arrow.FixedSizeBinaryType{ByteWidth: 16},
		types.Varchar: arrow.BinaryTypes.String, types.JSON: arrow.BinaryTypes.String, types.Enum: arrow.BinaryTypes.String,
		types.Bit: arrow.BinaryTypes.String, types.TimeTZ: arrow.BinaryTypes.String, types.Numeric: arrow.BinaryTypes.String,
		types.Blob: arrow.BinaryTypes.Binary, types.Geometry: arrow.BinaryTypes.Binary,
	}
	writtenExtensions = map[types.ID]string{types.UUID: uuidExtension, types.JSON: jsonExtension, types.Numeric: numericExtension}
)

// Written is the Arrow type that a Builder gives a type that takes no arguments.
func Written(id types.ID) arrow.DataType { return writtenTypes[id] }

// Schema describes the batches that a Builder makes of some columns.
func Schema(columns []types.Column) (*arrow.Schema, error) {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		var known bool
		if fields[i], known = fieldOf(c); !known {
			return nil, errs.New(errs.FeatureNotSupported, "column %q has type %s, which an Arrow file cannot hold", c.Name, c.Type).WithHint("Cast it to text.")
		}
	}
	return arrow.NewSchema(fields, nil), nil
}

func fieldOf(c types.Column) (_ arrow.Field, known bool) {
	members := make([]arrow.Field, len(c.Type.Fields))
	for i, member := range c.Type.Fields {
		member.Name = c.Type.FieldName(i)
		if members[i], known = fieldOf(member); !known {
			return arrow.Field{}, false
		}
	}
	f := arrow.Field{Name: c.Name, Nullable: true, Type: writtenTypes[c.Type.ID]}
	switch c.Type.ID {
	case types.Decimal:
		f.Type = &arrow.Decimal128Type{Precision: int32(c.Type.Precision), Scale: int32(c.Type.Scale)}
	case types.List, types.Array:
		members[0].Name = "item"
		f.Type = arrow.ListOfField(members[0])
	case types.Map:
		members[0].Nullable = false
		f.Type = arrow.MapOfFields(members[0], members[1])
	case types.Struct, types.Union:
		f.Type = arrow.StructOf(members...)
	}
	if extension := writtenExtensions[c.Type.ID]; extension != "" {
		f.Metadata = Extension(extension)
	}
	return f, f.Type != nil
}
