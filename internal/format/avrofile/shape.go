package avrofile

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/types"
)

// kind is a way to decode a value.
type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindInt
	kindLong
	// kindVerbatim has the same bytes in Avro as in Arrow.
	kindVerbatim
	kindFloatAsDouble
	kindBytes
	kindString
	kindEnum
	kindDecimal
	kindDecimalAsDouble
	kindUUIDText
	kindDuration
	kindEmptyRecord
	kindRecord
	// kindArray is a map too, which is encoded as an array of keys with values.
	kindArray
	kindUnion
	// kindMember is a branch of a union that is read as a struct.
	kindMember
)

const (
	varying          = -1
	maxDecimalDigits = 1000
	// slotBytes is about the most that a value takes in a column, apart from its text and its parts.
	slotBytes = 16
)

// shape is one type of a schema: how its values are encoded, and what they are read as.
type shape struct {
	kind kind
	// size is the number of bytes of every encoded value, or varying.
	size int64
	// parts are a record's fields, a union's branches, or the one item of an array or a member.
	parts []*shape
	// stored are the parts that take any bytes.
	stored []*shape
	// member is which field of its struct a kindMember fills.
	member  int
	symbols []string
	// precision and scale are a decimal's.
	precision, scale int

	sql   types.Type
	arrow arrow.DataType
	// weight is the memory that even a NULL of this type may take.
	weight int64
	// depth and count measure the type with each reference written out.
	depth, count int
}

func leaf(k kind, size int64, sql types.ID, as arrow.DataType) *shape {
	return &shape{kind: k, size: size, sql: types.Of(sql), arrow: as, weight: slotBytes, depth: 1, count: 1}
}

func (s *shape) add(part *shape) {
	s.parts = append(s.parts, part)
	if part.size != 0 {
		s.stored = append(s.stored, part)
	}
	s.depth, s.count = max(s.depth, part.depth+1), s.count+part.count
}

// primitive returns nil for any other type.
func primitive(name string) *shape {
	switch name {
	case "null":
		return leaf(kindNull, 0, types.Null, arrow.Null)
	case "boolean":
		return leaf(kindBoolean, 1, types.Boolean, arrow.FixedWidthTypes.Boolean)
	case "int":
		return leaf(kindInt, varying, types.Integer, arrow.PrimitiveTypes.Int32)
	case "long":
		return leaf(kindLong, varying, types.BigInt, arrow.PrimitiveTypes.Int64)
	case "float":
		return leaf(kindVerbatim, 4, types.Float, arrow.PrimitiveTypes.Float32)
	case "double":
		return leaf(kindVerbatim, 8, types.Double, arrow.PrimitiveTypes.Float64)
	case "bytes":
		return leaf(kindBytes, varying, types.Blob, arrow.BinaryTypes.Binary)
	case "string":
		return leaf(kindString, varying, types.Varchar, arrow.BinaryTypes.String)
	}
	return nil
}

// enumOf is read as text, since the files of a dataset may differ in their symbols.
func enumOf(symbols []string) *shape {
	s := leaf(kindEnum, varying, types.Varchar, arrow.BinaryTypes.String)
	s.symbols = symbols
	for _, symbol := range symbols {
		s.weight = max(s.weight, slotBytes+int64(len(symbol)))
	}
	return s
}

func recordOf(names []string, parts []*shape) *shape {
	if len(parts) == 0 {
		return leaf(kindEmptyRecord, 0, types.Boolean, arrow.FixedWidthTypes.Boolean)
	}
	s := leaf(kindRecord, 0, types.Struct, nil)
	fields := make([]arrow.Field, len(parts))
	for i, part := range parts {
		s.add(part)
		s.weight += part.weight
		if s.size == varying || part.size == varying || s.size+part.size > maxBlockBytes {
			s.size = varying
		} else {
			s.size += part.size
		}
		s.sql.Fields = append(s.sql.Fields, types.Column{Name: names[i], Type: part.sql})
		fields[i] = arrow.Field{Name: names[i], Type: part.arrow, Nullable: true}
	}
	s.arrow = arrow.StructOf(fields...)
	return s
}

func arrayOf(item *shape) *shape {
	s := leaf(kindArray, varying, types.List, arrow.ListOf(item.arrow))
	s.add(item)
	s.sql.Fields = []types.Column{{Name: "element", Type: item.sql}}
	return s
}

func mapOf(value *shape) *shape {
	entry := recordOf([]string{"key", "value"}, []*shape{primitive("string"), value})
	s := leaf(kindArray, varying, types.Map, arrow.MapOf(arrow.BinaryTypes.String, value.arrow))
	s.add(entry)
	s.sql.Fields = entry.sql.Fields
	return s
}

// unionOf gives a union the type that Spark does: that of its one branch besides null, the wider of two
// integers or floats, or else a struct with a member for each branch.
func unionOf(branches []*shape) *shape {
	var names []string
	var members []*shape
	for _, branch := range branches {
		if branch.kind != kindNull {
			names, members = append(names, fmt.Sprintf("member%d", len(members))), append(members, branch)
		}
	}
	both := func(a, b types.ID) bool {
		return len(members) == 2 && (members[0].sql.ID == a && members[1].sql.ID == b || members[0].sql.ID == b && members[1].sql.ID == a)
	}
	var whole *shape
	switch {
	case len(members) == 0:
		whole = primitive("null")
	case len(members) == 1:
		whole = members[0]
	case both(types.Integer, types.BigInt):
		whole = primitive("long")
	case both(types.Float, types.Double):
		whole = primitive("double")
	default:
		whole = recordOf(names, members)
	}

	s := &shape{kind: kindUnion, size: varying, sql: whole.sql, arrow: whole.arrow, weight: whole.weight, count: 1}
	member := 0
	for _, branch := range branches {
		switch {
		case branch.kind == kindNull || branch == whole:
		case whole.kind == kindRecord:
			filling := &shape{kind: kindMember, size: branch.size, member: member}
			filling.add(branch)
			branch, member = filling, member+1
		case branch.sql.ID == types.Float:
			branch = leaf(kindFloatAsDouble, branch.size, types.Double, whole.arrow)
		default:
			branch = whole
		}
		s.add(branch)
	}
	return s
}
