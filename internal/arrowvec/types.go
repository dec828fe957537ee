// Package arrowvec moves values between Arrow's arrays and DuckDB's vectors. An Arrow value is read
// as DuckDB reads it from Parquet, so that a table gives the same answers in either format.
package arrowvec

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// A field's metadata names its extension type under ExtensionKey. Those that Weft does not know are read as they are stored.
const (
	ExtensionKey  = "ARROW:extension:name"
	uuidExtension = "arrow.uuid"
	jsonExtension = "arrow.json"
)

var plainTypes = map[arrow.Type]types.ID{
	arrow.NULL: types.Null, arrow.BOOL: types.Boolean,
	arrow.INT8: types.TinyInt, arrow.INT16: types.SmallInt, arrow.INT32: types.Integer, arrow.INT64: types.BigInt,
	arrow.UINT8: types.UTinyInt, arrow.UINT16: types.USmallInt, arrow.UINT32: types.UInteger, arrow.UINT64: types.UBigInt,
	arrow.FLOAT16: types.Float, arrow.FLOAT32: types.Float, arrow.FLOAT64: types.Double,
	arrow.DATE32: types.Date, arrow.DATE64: types.Date, arrow.TIME32: types.Time, arrow.TIME64: types.Time, arrow.DURATION: types.BigInt,
	arrow.INTERVAL_MONTHS: types.Interval, arrow.INTERVAL_DAY_TIME: types.Interval, arrow.INTERVAL_MONTH_DAY_NANO: types.Interval,
	arrow.STRING: types.Varchar, arrow.LARGE_STRING: types.Varchar, arrow.STRING_VIEW: types.Varchar,
	arrow.BINARY: types.Blob, arrow.LARGE_BINARY: types.Blob, arrow.BINARY_VIEW: types.Blob, arrow.FIXED_SIZE_BINARY: types.Blob,
}

// Columns gives each field its type and a name of its own. It fails on a type that Weft cannot hold.
func Columns(fields []arrow.Field) ([]types.Column, error) {
	columns := make([]types.Column, len(fields))
	for i, name := range Names(fields) {
		t, known := typeOf(fields[i])
		if !known {
			return nil, errs.New(errs.FeatureNotSupported, "column %q has the Arrow type %s, which Weft cannot read", name, fields[i].Type).
				WithHint("Write the file without that column, or cast it to a plain type.")
		}
		columns[i] = types.Column{Name: name, Type: t}
	}
	return columns, nil
}

// Names makes up a name for a field that has none, and numbers those that repeat an earlier one in any letter case.
func Names(fields []arrow.Field) []string {
	names, repeats := make([]string, len(fields)), map[string]int{}
	for i, field := range fields {
		name := strings.ReplaceAll(strings.ToValidUTF8(field.Name, string(utf8.RuneError)), "\x00", string(utf8.RuneError))
		if name == "" {
			name = fmt.Sprint("C", i)
		}
		for repeats[types.FoldName(name)] > 0 {
			taken := types.FoldName(name)
			name = fmt.Sprint(name, "_", repeats[taken])
			repeats[taken]++
		}
		names[i], repeats[types.FoldName(name)] = name, 1
	}
	return names
}

func typeOf(field arrow.Field) (_ types.Type, known bool) {
	extension, _ := field.Metadata.GetValue(ExtensionKey)
	switch t := field.Type.(type) {
	case arrow.ExtensionType:
		return typeOf(arrow.Field{Type: t.StorageType(), Metadata: Extension(t.ExtensionName())})
	case *arrow.DictionaryType:
		return typeOf(arrow.Field{Type: t.ValueType, Metadata: field.Metadata})
	case arrow.DecimalType:
		return decimalType(int(t.GetPrecision()), int(t.GetScale()))
	case *arrow.TimestampType:
		return timestampType(t), true
	case *arrow.MapType:
		return nestedType(types.Map, []string{"key", "value"}, t.KeyField(), t.ItemField())
	case arrow.ListLikeType:
		return nestedType(types.List, []string{"element"}, t.ElemField())
	case *arrow.StructType:
		return nestedType(types.Struct, Names(t.Fields()), t.Fields()...)
	case *arrow.Time64Type:
		if t.Unit == arrow.Nanosecond {
			return types.Of(types.TimeNS), true
		}
	case *arrow.FixedSizeBinaryType:
		if extension == uuidExtension && t.ByteWidth == 16 {
			return types.Of(types.UUID), true
		}
	}
	id, known := plainTypes[field.Type.ID()]
	if id == types.Varchar && extension == jsonExtension {
		id = types.JSON
	}
	return types.Of(id), known
}

// Extension is the metadata of a field of an extension type.
func Extension(name string) arrow.Metadata {
	return arrow.NewMetadata([]string{ExtensionKey}, []string{name})
}

func decimalType(precision, scale int) (_ types.Type, known bool) {
	switch {
	case precision < 1 || precision > 2*types.DecimalDigits || scale < -types.DecimalDigits || scale > 2*types.DecimalDigits:
		return types.Type{}, false
	case scale < 0:
		precision, scale = precision-scale, 0
	}
	if precision = max(precision, scale); precision > types.DecimalDigits {
		return types.Of(types.Double), true
	}
	return types.DecimalOf(precision, scale), true
}

func timestampType(t *arrow.TimestampType) types.Type {
	switch zoned, fine := t.TimeZone != "", t.Unit == arrow.Nanosecond; {
	case zoned && fine:
		return types.Of(types.TimestampTZNS)
	case zoned:
		return types.Of(types.TimestampTZ)
	case fine:
		return types.Of(types.TimestampNS)
	}
	return types.Of(types.Timestamp)
}

func nestedType(id types.ID, names []string, fields ...arrow.Field) (_ types.Type, known bool) {
	t := types.Of(id)
	for i, field := range fields {
		member, known := typeOf(field)
		if !known {
			return t, false
		}
		t.Fields = append(t.Fields, types.Column{Name: names[i], Type: member})
	}
	return t, len(fields) > 0
}
