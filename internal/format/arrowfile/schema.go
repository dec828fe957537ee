package arrowfile

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/arrowvec"
)

const maxDepth = 64

// The members of a Field and a DictionaryEncoding.
const (
	fieldName, fieldKind, fieldType, fieldDictionary, fieldChildren, fieldMetadata = 0, 2, 3, 4, 5, 6
	encodingID, encodingIndex                                                      = 0, 1
)

// The kinds of Arrow's Type.
const (
	kindNull = iota + 1
	kindInt
	kindFloat
	kindBinary
	kindString
	kindBool
	kindDecimal
	kindDate
	kindTime
	kindTimestamp
	kindInterval
	kindList
	kindStruct
	kindUnion
	kindFixedBinary
	kindFixedList
	kindMap
	kindDuration
	kindLargeBinary
	kindLargeString
	kindLargeList
	kindRunEnd
	kindBinaryView
	kindStringView
	kindListView
	kindLargeListView
)

type field struct {
	arrow.Field
	children []*field
	metadata map[string]string
	// dictionary is the field of a dictionary's values, which the file has under dictionaryID.
	dictionary   *field
	dictionaryID int64
}

func parseFields(tables []table, depth int) []*field {
	if depth > maxDepth {
		panic(unsupported("nests types over 64 deep"))
	}
	fields := make([]*field, len(tables))
	for i, t := range tables {
		f := &field{children: parseFields(t.tables(fieldChildren), depth+1), metadata: t.metadata(fieldMetadata)}
		f.Field = arrow.Field{Name: t.text(fieldName), Nullable: true, Type: parseType(t.byte(fieldKind), t.table(fieldType), arrowFields(f.children))}
		if _, nested := f.Type.(arrow.NestedType); !nested && len(f.children) > 0 {
			panic(damage("field %q has members, though its type has none", f.Name))
		}
		if extension, named := f.metadata[arrowvec.ExtensionKey]; named {
			f.Metadata = arrowvec.Extension(extension)
		}
		if encoding := t.table(fieldDictionary); encoding.present() {
			index := arrow.PrimitiveTypes.Int32
			if given := encoding.table(encodingIndex); given.present() {
				index = parseType(kindInt, given, nil)
			}
			f = &field{Field: f.Field, metadata: f.metadata, dictionary: f, dictionaryID: encoding.long(encodingID)}
			f.Type = &arrow.DictionaryType{IndexType: index, ValueType: f.Type}
		}
		fields[i] = f
	}
	return fields
}

var (
	plainTypes = map[byte]arrow.DataType{
		kindNull: arrow.Null, kindBool: arrow.FixedWidthTypes.Boolean,
		kindBinary: arrow.BinaryTypes.Binary, kindLargeBinary: arrow.BinaryTypes.LargeBinary, kindBinaryView: arrow.BinaryTypes.BinaryView,
		kindString: arrow.BinaryTypes.String, kindLargeString: arrow.BinaryTypes.LargeString, kindStringView: arrow.BinaryTypes.StringView,
	}
	// integerTypes has the unsigned and the signed type of a number of bits.
	integerTypes = map[int][]arrow.DataType{
		8: {arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Int8}, 16: {arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Int16},
		32: {arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Int32}, 64: {arrow.PrimitiveTypes.Uint64, arrow.PrimitiveTypes.Int64},
	}
	floatTypes    = []arrow.DataType{arrow.FixedWidthTypes.Float16, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64}
	dateTypes     = []arrow.DataType{arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Date64}
	timeTypes     = []arrow.DataType{arrow.FixedWidthTypes.Time32s, arrow.FixedWidthTypes.Time32ms, arrow.FixedWidthTypes.Time64us, arrow.FixedWidthTypes.Time64ns}
	intervalTypes = []arrow.DataType{arrow.FixedWidthTypes.MonthInterval, arrow.FixedWidthTypes.DayTimeInterval, arrow.FixedWidthTypes.MonthDayNanoInterval}
)

// parseType panics on a parameter that Arrow does not define.
func parseType(kind byte, t table, children []arrow.Field) arrow.DataType {
	switch kind {
	case kindInt:
		return integerTypes[t.int(0, 0)][t.byte(1)]
	case kindFloat:
		return floatTypes[t.short(0, 0)]
	case kindDecimal:
		return parseDecimal(int32(t.int(0, 0)), int32(t.int(1, 0)), t.int(2, 128))
	case kindDate:
		return dateTypes[t.short(0, 1)]
	case kindTime:
		return timeTypes[t.short(0, 1)]
	case kindTimestamp:
		return &arrow.TimestampType{Unit: arrow.TimeUnitValues[t.short(0, 0)], TimeZone: t.text(1)}
	case kindDuration:
		return &arrow.DurationType{Unit: arrow.TimeUnitValues[t.short(0, 1)]}
	case kindInterval:
		return intervalTypes[t.short(0, 0)]
	case kindFixedBinary:
		return &arrow.FixedSizeBinaryType{ByteWidth: int(fixedSize(t))}
	case kindStruct:
		return arrow.StructOf(children...)
	case kindUnion:
		return arrow.UnionOf([]arrow.UnionMode{arrow.SparseMode, arrow.DenseMode}[t.short(0, 0)], nil, nil)
	case kindRunEnd:
		return arrow.RunEndEncodedOf(children[0].Type, children[1].Type)
	}
	if plain, known := plainTypes[kind]; known {
		return plain
	}
	if len(children) != 1 {
		panic(damage("a field has a type that Arrow does not define"))
	}
	return parseList(kind, t, children[0])
}

func fixedSize(t table) int32 {
	if t.int(0, 0) < 0 {
		panic(damage("a type has a negative size"))
	}
	return int32(t.int(0, 0))
}

func parseDecimal(precision, scale int32, bits int) arrow.DataType {
	switch bits {
	case 32:
		return &arrow.Decimal32Type{Precision: precision, Scale: scale}
	case 64:
		return &arrow.Decimal64Type{Precision: precision, Scale: scale}
	case 128:
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	case 256:
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	}
	panic(damage("a decimal has %d bits", bits))
}

func parseList(kind byte, t table, element arrow.Field) arrow.DataType {
	switch kind {
	case kindList:
		return arrow.ListOfField(element)
	case kindLargeList:
		return arrow.LargeListOfField(element)
	case kindListView:
		return arrow.ListViewOfField(element)
	case kindLargeListView:
		return arrow.LargeListViewOfField(element)
	case kindFixedList:
		return arrow.FixedSizeListOfField(fixedSize(t), element)
	case kindMap:
		if entry, ok := element.Type.(*arrow.StructType); ok && entry.NumFields() == 2 {
			key := entry.Field(0)
			key.Nullable = false
			return arrow.MapOfFields(key, entry.Field(1))
		}
	}
	panic(damage("a field has a type that Arrow does not define"))
}
