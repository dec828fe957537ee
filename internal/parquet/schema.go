package parquet

import (
	"math/bits"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Schema lays columns out so that DuckDB reads back the types it gave.
type Schema struct {
	elements []schemaElement
	columns  []*node
	leaves   int
}

// node is a column or a part of one.
type node struct {
	typ      types.Type
	children []*node
	// defined is the definition level of a value that is not NULL, and depth counts the lists around it.
	defined, depth byte

	// Only a leaf has these.
	index    int
	path     []string
	physical int32
}

// NewSchema refuses a column that a Parquet file could not give back as it is.
func NewSchema(columns []types.Column) (*Schema, error) {
	s := &Schema{elements: []schemaElement{{Name: "schema", Children: new(int32(len(columns)))}}}
	for _, c := range columns {
		root, ok := s.add(c, optional, &node{})
		if !ok {
			return nil, errs.New(errs.FeatureNotSupported, "column %q has type %s, which a layout cannot hold", c.Name, c.Type).
				WithHint("Copy the source with this column cast to another type, such as JSON, and structure the copy.")
		}
		s.columns = append(s.columns, root)
	}
	return s, nil
}

// BlobSchema is that of a side file: columns of bytes that are never NULL.
func BlobSchema(names []string) *Schema {
	s := &Schema{elements: []schemaElement{{Name: "schema", Children: new(int32(len(names)))}}}
	for _, name := range names {
		root, _ := s.add(types.Column{Name: name, Type: types.Of(types.Blob)}, required, &node{})
		s.columns = append(s.columns, root)
	}
	return s
}

func (s *Schema) add(c types.Column, repetition int32, parent *node) (*node, bool) {
	n := &node{typ: c.Type, defined: parent.defined, depth: parent.depth, path: append(slices.Clone(parent.path), c.Name)}
	if repetition == optional {
		n.defined++
	}
	element := schemaElement{Name: c.Name, Repetition: &repetition}
	if !c.Type.IsNested() {
		if !describeLeaf(&element, c.Type) {
			return nil, false
		}
		n.index, n.physical = s.leaves, *element.Physical
		s.leaves++
		s.elements = append(s.elements, element)
		return n, true
	}

	group, members := n, new(int32(len(c.Type.Fields)))
	switch c.Type.ID {
	case types.Struct:
		element.Children = members
		s.elements = append(s.elements, element)
	case types.List, types.Map:
		name := "list"
		element.Children, element.Converted, element.Logical = new(int32(1)), new(convertedList), &logicalType{List: &marker{}}
		if c.Type.ID == types.Map {
			name, element.Converted, element.Logical = "key_value", new(convertedMap), &logicalType{Map: &marker{}}
		}
		s.elements = append(s.elements, element, schemaElement{Name: name, Repetition: new(repeated), Children: members})
		group = &node{defined: n.defined + 1, depth: n.depth + 1, path: append(slices.Clone(n.path), name)}
	default:
		return nil, false
	}
	const deepest = 200
	for i, field := range c.Type.Fields {
		repetition := optional
		if c.Type.ID == types.Map && i == 0 {
			repetition = required
		}
		child, ok := s.add(field, repetition, group)
		if !ok || child.defined > deepest {
			return nil, false
		}
		n.children = append(n.children, child)
	}
	return n, true
}

func describeLeaf(e *schemaElement, t types.Type) bool {
	set := func(physical int32, converted *int32, logical *logicalType) {
		e.Physical, e.Converted, e.Logical = &physical, converted, logical
	}
	clock := &timeType{UTC: t.IsZoned() || t.ID == types.TimeTZ, Unit: timeUnit{Micros: &marker{}}}
	if t.TicksPerSecond() == 1e9 {
		clock.Unit = timeUnit{Nanos: &marker{}}
	}
	// The converted types of integers are numbered by doubling width.
	doublings, integer := int32(bits.Len(uint(duck.Width(&t)))-1), physicalInt32
	if duck.Width(&t) == 8 {
		integer = physicalInt64
	}
	switch t.ID {
	case types.Null:
		set(physicalInt32, nil, &logicalType{Null: &marker{}})
	case types.Boolean:
		set(physicalBoolean, nil, nil)
	case types.TinyInt, types.SmallInt, types.Integer, types.BigInt:
		set(integer, new(convertedInt8+doublings), nil)
	case types.UTinyInt, types.USmallInt, types.UInteger, types.UBigInt:
		set(integer, new(convertedUint8+doublings), nil)
	case types.Float:
		set(physicalFloat, nil, nil)
	case types.Double:
		set(physicalDouble, nil, nil)
	case types.Decimal:
		e.Scale, e.Precision = new(int32(t.Scale)), new(int32(t.Precision))
		if duck.Width(&t) == 16 {
			integer, e.Length = physicalFixed, new(int32(16))
		}
		set(integer, new(convertedDecimal), &logicalType{Decimal: &decimalType{*e.Scale, *e.Precision}})
	case types.Date:
		set(physicalInt32, new(convertedDate), &logicalType{Date: &marker{}})
	case types.Time, types.TimeTZ:
		set(physicalInt64, new(convertedTimeMicros), &logicalType{Time: clock})
	case types.TimeNS:
		set(physicalInt64, nil, &logicalType{Time: clock})
	case types.Timestamp, types.TimestampTZ:
		set(physicalInt64, new(convertedTimestampMicros), &logicalType{Timestamp: clock})
	case types.TimestampNS, types.TimestampTZNS:
		set(physicalInt64, nil, &logicalType{Timestamp: clock})
	case types.Interval:
		e.Length = new(int32(12))
		set(physicalFixed, new(convertedInterval), nil)
	case types.UUID:
		e.Length = new(int32(16))
		set(physicalFixed, nil, &logicalType{UUID: &marker{}})
	case types.Varchar:
		set(physicalBytes, new(convertedUTF8), &logicalType{String: &marker{}})
	case types.JSON:
		set(physicalBytes, new(convertedJSON), &logicalType{JSON: &marker{}})
	case types.Blob:
		set(physicalBytes, nil, nil)
	case types.Geometry:
		set(physicalBytes, nil, &logicalType{Geometry: &geometryType{t.CRS}})
	default:
		return false
	}
	return true
}
