// Package pgtypes says which of PostgreSQL's types a DuckDB type is, and the other way round.
package pgtypes

import (
	"cmp"
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// Info is a row of pg_type, with the DuckDB type that holds the values.
type Info struct {
	Name          string
	OID, ArrayOID uint32
	// Size is the bytes of a value, or -1 if that varies.
	Size int16
	// Category and Preferred steer the choice between overloads, as in PostgreSQL.
	Category  byte
	Preferred bool
	// Shown is how messages and format_type spell it.
	Shown string
	Held  types.ID
}

// All are the types that Weft knows, but for their arrays.
var All = []Info{
	{"bool", 16, 1000, 1, 'B', true, "boolean", types.Boolean},
	{"bytea", 17, 1001, -1, 'U', false, "bytea", types.Blob},
	{"char", 18, 1002, 1, 'Z', false, `"char"`, types.Varchar},
	{"name", 19, 1003, 64, 'S', false, "name", types.Varchar},
	{"int8", 20, 1016, 8, 'N', false, "bigint", types.BigInt},
	{"int2", 21, 1005, 2, 'N', false, "smallint", types.SmallInt},
	{"int2vector", 22, 1006, -1, 'A', false, "int2vector", types.List},
	{"int4", 23, 1007, 4, 'N', false, "integer", types.Integer},
	{"regproc", 24, 1008, 4, 'N', false, "regproc", types.BigInt},
	{"text", 25, 1009, -1, 'S', true, "text", types.Varchar},
	{"oid", 26, 1028, 4, 'N', true, "oid", types.BigInt},
	{"xid", 28, 1011, 4, 'U', false, "xid", types.BigInt},
	{"oidvector", 30, 1013, -1, 'A', false, "oidvector", types.List},
	{"json", 114, 199, -1, 'U', false, "json", types.JSON},
	{"pg_node_tree", 194, 0, -1, 'Z', false, "pg_node_tree", types.Varchar},
	{"float4", 700, 1021, 4, 'N', false, "real", types.Float},
	{"float8", 701, 1022, 8, 'N', true, "double precision", types.Double},
	{"unknown", 705, 0, -2, 'X', false, "unknown", types.Varchar},
	{"aclitem", 1033, 1034, 12, 'U', false, "aclitem", types.Varchar},
	{"bpchar", 1042, 1014, -1, 'S', false, "character", types.Varchar},
	{"varchar", 1043, 1015, -1, 'S', false, "character varying", types.Varchar},
	{"date", 1082, 1182, 4, 'D', false, "date", types.Date},
	{"time", 1083, 1183, 8, 'D', false, "time without time zone", types.Time},
	{"timestamp", 1114, 1115, 8, 'D', false, "timestamp without time zone", types.Timestamp},
	{"timestamptz", 1184, 1185, 8, 'D', true, "timestamp with time zone", types.TimestampTZ},
	{"interval", 1186, 1187, 16, 'T', true, "interval", types.Interval},
	{"timetz", 1266, 1270, 12, 'D', false, "time with time zone", types.TimeTZ},
	{"bit", 1560, 1561, -1, 'V', false, "bit", types.Varchar},
	{"varbit", 1562, 1563, -1, 'V', true, "bit varying", types.Varchar},
	{"numeric", 1700, 1231, -1, 'N', false, "numeric", types.Numeric},
	{"regprocedure", 2202, 2207, 4, 'N', false, "regprocedure", types.BigInt},
	{"regclass", 2205, 2210, 4, 'N', false, "regclass", types.BigInt},
	{"regtype", 2206, 2211, 4, 'N', false, "regtype", types.BigInt},
	{"record", 2249, 2287, -1, 'P', false, "record", types.Struct},
	{"void", 2278, 0, 4, 'P', false, "void", types.Varchar},
	{"uuid", 2950, 2951, 16, 'U', false, "uuid", types.UUID},
	{"jsonb", 3802, 3807, -1, 'U', false, "jsonb", types.JSON},
	{"jsonpath", 4072, 4073, -1, 'U', false, "jsonpath", types.Varchar},
	{"regnamespace", 4089, 4090, 4, 'N', false, "regnamespace", types.BigInt},
	{"regrole", 4096, 4097, 4, 'N', false, "regrole", types.BigInt},
}

var byName, byOID = func() (map[string]*Info, map[uint32]*Info) {
	names, oids := map[string]*Info{}, map[uint32]*Info{}
	for i := range All {
		info := &All[i]
		names[info.Name], oids[info.OID] = info, info
		if info.ArrayOID != 0 {
			oids[info.ArrayOID] = info
		}
	}
	return names, oids
}()

// names has the narrowest PostgreSQL type that holds every value of a DuckDB type.
var names = map[types.ID]string{
	types.Null: "unknown", types.Unknown: "unknown", types.Boolean: "bool",
	types.TinyInt: "int2", types.UTinyInt: "int2", types.SmallInt: "int2", types.USmallInt: "int4", types.Integer: "int4",
	types.UInteger: "int8", types.BigInt: "int8", types.Float: "float4", types.Double: "float8",
	types.UBigInt: "numeric", types.HugeInt: "numeric", types.UHugeInt: "numeric", types.BigNum: "numeric",
	types.Decimal: "numeric", types.Numeric: "numeric",
	types.Date: "date", types.Time: "time", types.TimeNS: "time", types.TimeTZ: "timetz", types.Interval: "interval",
	types.TimestampS: "timestamp", types.TimestampMS: "timestamp", types.Timestamp: "timestamp", types.TimestampNS: "timestamp",
	types.TimestampTZ: "timestamptz", types.TimestampTZNS: "timestamptz",
	types.Varchar: "text", types.Enum: "text", types.Bit: "varbit", types.Blob: "bytea", types.Geometry: "bytea", types.UUID: "uuid",
}

// Name is PostgreSQL's name for a type, such as "int4" or "text[]". A struct or a map is json. So is a
// list of lists, which may be ragged, unless it was made as an array of several dimensions.
func Name(t types.Type) string {
	if t.As != "" {
		return t.As
	}
	if name, ok := names[t.ID]; ok {
		return name
	}
	if element, ok := Element(t); ok && (!element.IsNested() || element.As == "record") {
		return Name(element) + "[]"
	}
	return "json"
}

// Named returns the type of a name that Name gives.
func Named(name string) (types.Type, bool) {
	base, isArray := strings.CutSuffix(name, "[]")
	info := byName[base]
	if info == nil {
		return types.Type{}, false
	}
	t := types.Of(info.Held)
	if info.Held == types.List {
		element, _ := Named(strings.TrimSuffix(base, "vector"))
		t = ArrayOf(element)
	}
	if t.As = base; names[t.ID] == base || base == "json" {
		t.As = ""
	}
	if isArray {
		t = ArrayOf(t)
	}
	return t, true
}

// Lookup describes the type of a name, or of its elements. It is nil for a name that is not known.
func Lookup(name string) *Info { return byName[strings.TrimSuffix(name, "[]")] }

// OID is a type's number in pg_type.
func OID(t types.Type) uint32 {
	name := Name(t)
	if strings.HasSuffix(name, "[]") {
		// A list that a file has only ever seen empty is of a type that has no array.
		return cmp.Or(Lookup(name).ArrayOID, Lookup("text").ArrayOID)
	}
	return Lookup(name).OID
}

// ByOID returns the type that has a number in pg_type.
func ByOID(oid uint32) (types.Type, bool) {
	info := byOID[oid]
	if info == nil {
		return types.Type{}, false
	}
	if oid == info.ArrayOID {
		return Named(info.Name + "[]")
	}
	return Named(info.Name)
}

// Shown spells a type as PostgreSQL's messages do.
func Shown(t types.Type) string {
	name := Name(t)
	return Lookup(name).Shown + name[len(Lookup(name).Name):]
}

// Modifier is atttypmod: what the type was given in parentheses, or -1.
func Modifier(t types.Type) int32 {
	const header = 4
	if element, ok := Element(t); ok {
		return Modifier(element)
	}
	switch name, m := Name(t), t.Modifiers; {
	case t.ID == types.Decimal && t.As == "":
		return int32(t.Precision<<16|t.Scale) + header
	case len(m) == 0:
		return -1
	case name == "numeric":
		return m[0]<<16 | append(m[:len(m):len(m)], 0)[1]&0x7ff + header
	case name == "interval":
		return m[0]<<16 | append(m[:len(m):len(m)], 0xffff)[1]
	case name == "varchar" || name == "bpchar":
		return m[0] + header
	default:
		return m[0]
	}
}
