// Package pgvalue writes values in PostgreSQL's text and binary formats, and reads parameters.
package pgvalue

import (
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/types"
)

const variableSize = -1

type pgType struct {
	array uint32
	// name means the same type to PostgreSQL and to DuckDB, or the nearest that both have.
	name string
	size int16
}

var pgTypes = map[uint32]pgType{
	pgtype.BoolOID:        {pgtype.BoolArrayOID, "boolean", 1},
	pgtype.Int2OID:        {pgtype.Int2ArrayOID, "smallint", 2},
	pgtype.Int4OID:        {pgtype.Int4ArrayOID, "integer", 4},
	pgtype.Int8OID:        {pgtype.Int8ArrayOID, "bigint", 8},
	pgtype.OIDOID:         {pgtype.OIDArrayOID, "bigint", 4},
	pgtype.Float4OID:      {pgtype.Float4ArrayOID, "real", 4},
	pgtype.Float8OID:      {pgtype.Float8ArrayOID, "double precision", 8},
	pgtype.NumericOID:     {pgtype.NumericArrayOID, "numeric", variableSize},
	pgtype.DateOID:        {pgtype.DateArrayOID, "date", 4},
	pgtype.TimeOID:        {pgtype.TimeArrayOID, "time", 8},
	pgtype.TimetzOID:      {pgtype.TimetzArrayOID, "timetz", 12},
	pgtype.TimestampOID:   {pgtype.TimestampArrayOID, "timestamp", 8},
	pgtype.TimestamptzOID: {pgtype.TimestamptzArrayOID, "timestamptz", 8},
	pgtype.IntervalOID:    {pgtype.IntervalArrayOID, "interval", 16},
	pgtype.TextOID:        {pgtype.TextArrayOID, "text", variableSize},
	pgtype.VarcharOID:     {pgtype.VarcharArrayOID, "text", variableSize},
	pgtype.BPCharOID:      {pgtype.BPCharArrayOID, "text", variableSize},
	pgtype.NameOID:        {pgtype.NameArrayOID, "text", 64},
	pgtype.JSONOID:        {pgtype.JSONArrayOID, "json", variableSize},
	pgtype.JSONBOID:       {pgtype.JSONBArrayOID, "json", variableSize},
	pgtype.BitOID:         {pgtype.BitArrayOID, "bit varying", variableSize},
	pgtype.VarbitOID:      {pgtype.VarbitArrayOID, "bit varying", variableSize},
	pgtype.ByteaOID:       {pgtype.ByteaArrayOID, "bytea", variableSize},
	pgtype.UUIDOID:        {pgtype.UUIDArrayOID, "uuid", 16},
}

var elementOIDs = func() map[uint32]uint32 {
	elements := make(map[uint32]uint32, len(pgTypes))
	for oid, t := range pgTypes {
		elements[t.array] = oid
	}
	return elements
}()

// OID is the narrowest PostgreSQL type that holds every value of t. A list of lists may be ragged,
// which an array cannot be, so it is json, as are structs and maps.
func OID(t types.Type) uint32 {
	switch t.ID {
	case types.Boolean:
		return pgtype.BoolOID
	case types.TinyInt, types.UTinyInt, types.SmallInt:
		return pgtype.Int2OID
	case types.USmallInt, types.Integer:
		return pgtype.Int4OID
	case types.UInteger, types.BigInt:
		return pgtype.Int8OID
	case types.UBigInt, types.HugeInt, types.UHugeInt, types.BigNum, types.Decimal:
		return pgtype.NumericOID
	case types.Float:
		return pgtype.Float4OID
	case types.Double:
		return pgtype.Float8OID
	case types.Date:
		return pgtype.DateOID
	case types.Time, types.TimeNS:
		return pgtype.TimeOID
	case types.TimeTZ:
		return pgtype.TimetzOID
	case types.TimestampS, types.TimestampMS, types.Timestamp, types.TimestampNS:
		return pgtype.TimestampOID
	case types.TimestampTZ, types.TimestampTZNS:
		return pgtype.TimestamptzOID
	case types.Interval:
		return pgtype.IntervalOID
	case types.Bit:
		return pgtype.VarbitOID
	case types.Blob, types.Geometry:
		return pgtype.ByteaOID
	case types.UUID:
		return pgtype.UUIDOID
	case types.JSON, types.Struct, types.Map, types.Union:
		return pgtype.JSONOID
	case types.List, types.Array:
		if isArray(&t) {
			return pgTypes[OID(t.Fields[0].Type)].array
		}
		return pgtype.JSONOID
	}
	return pgtype.TextOID
}

func isArray(t *types.Type) bool {
	return (t.ID == types.List || t.ID == types.Array) && !t.Fields[0].Type.IsNested()
}

// Size is pg_type.typlen: the bytes of a value, or -1 if that varies.
func Size(oid uint32) int16 {
	if t, ok := pgTypes[oid]; ok {
		return t.size
	}
	return variableSize
}

// Modifier is pg_attribute.atttypmod: a decimal's precision and scale, and -1 for other types.
func Modifier(t types.Type) int32 {
	if t.ID != types.Decimal {
		return -1
	}
	const headerSize = 4
	return int32(t.Precision<<16|t.Scale) + headerSize
}

// TypeName spells a type for a cast. DuckDB takes a bare "numeric" as DECIMAL(18,3),
// so a caller that must not round has to choose a precision.
func TypeName(oid uint32) (name string, ok bool) {
	if element, isArray := elementOIDs[oid]; isArray {
		return pgTypes[element].name + "[]", true
	}
	t, ok := pgTypes[oid]
	return t.name, ok
}

func isText(oid uint32) bool {
	return pgTypes[oid].name == "text" || oid == pgtype.UnknownOID
}
