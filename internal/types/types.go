// Package types describes DuckDB's column types as plain data.
//
// Wherever a value is held in an `any`, its Go type follows from its Type:
//
//	NULL                                  nil
//	Boolean                               bool
//	TinyInt to BigInt, UTinyInt to UInteger  int64
//	UBigInt                               uint64
//	HugeInt, UHugeInt, BigNum             *big.Int
//	Decimal                               unscaled: int64 up to 18 digits, else *big.Int
//	Numeric                               string: decimal digits as PostgreSQL shows them, NaN, Infinity or -Infinity
//	Float, Double                         float32, float64
//	Date                                  int64 days from 1970; ±math.MaxInt32 is ±infinity
//	Time, TimeNS                          int64 ticks from midnight
//	TimeTZ                                ZonedTime
//	Timestamp and its kin                 int64 ticks from 1970; ±math.MaxInt64 is ±infinity
//	Interval                              Span
//	Varchar, JSON, Enum, Bit              string (Bit as 0s and 1s)
//	Blob, Geometry                        []byte
//	UUID                                  [16]byte
//	List, Array, Struct                   []any
//	Map                                   []any of []any{key, value}
//	Union                                 []any, one per field, nil but for the one that is set
package types

import (
	"fmt"
	"strings"
)

// ID names a type as DuckDB's SQL does.
type ID string

// The types.
const (
	Null          ID = "NULL"
	Boolean       ID = "BOOLEAN"
	TinyInt       ID = "TINYINT"
	SmallInt      ID = "SMALLINT"
	Integer       ID = "INTEGER"
	BigInt        ID = "BIGINT"
	HugeInt       ID = "HUGEINT"
	UTinyInt      ID = "UTINYINT"
	USmallInt     ID = "USMALLINT"
	UInteger      ID = "UINTEGER"
	UBigInt       ID = "UBIGINT"
	UHugeInt      ID = "UHUGEINT"
	BigNum        ID = "BIGNUM"
	Float         ID = "FLOAT"
	Double        ID = "DOUBLE"
	Decimal       ID = "DECIMAL"
	Date          ID = "DATE"
	Time          ID = "TIME"
	TimeNS        ID = "TIME_NS"
	TimeTZ        ID = "TIME WITH TIME ZONE"
	TimestampS    ID = "TIMESTAMP_S"
	TimestampMS   ID = "TIMESTAMP_MS"
	Timestamp     ID = "TIMESTAMP"
	TimestampNS   ID = "TIMESTAMP_NS"
	TimestampTZ   ID = "TIMESTAMP WITH TIME ZONE"
	TimestampTZNS ID = "TIMESTAMPTZ_NS"
	Interval      ID = "INTERVAL"
	Varchar       ID = "VARCHAR"
	JSON          ID = "JSON"
	Enum          ID = "ENUM"
	Bit           ID = "BIT"
	Blob          ID = "BLOB"
	Geometry      ID = "GEOMETRY"
	UUID          ID = "UUID"
	List          ID = "LIST"
	Array         ID = "ARRAY"
	Struct        ID = "STRUCT"
	Map           ID = "MAP"
	Union         ID = "UNION"
	Variant       ID = "VARIANT"
	// Numeric is Weft's own type for PostgreSQL's numeric, whose values each have their own digits and scale.
	Numeric ID = "WEFT_NUMERIC"
	// Unknown is a parameter or result whose type DuckDB could not infer.
	Unknown ID = "UNKNOWN"
)

// Type is a column's type.
type Type struct {
	ID        ID  `json:"id"`
	Precision int `json:"precision,omitempty"`
	Scale     int `json:"scale,omitempty"`
	// Fields are a list's or array's element, a map's key and value, or a struct's or union's members.
	Fields []Column `json:"fields,omitempty"`
	// Length is an array's.
	Length int `json:"length,omitempty"`
	// Labels are an enum's.
	Labels []string `json:"labels,omitempty"`
	// CRS is a geometry's coordinate reference system, if it has one.
	CRS string `json:"crs,omitempty"`

	// As is PostgreSQL's name for the type, such as varchar or jsonb, where DuckDB's does not imply it.
	// Modifiers are what that type was given in parentheses. DuckDB knows of neither.
	As        string  `json:"as,omitempty"`
	Modifiers []int32 `json:"modifiers,omitempty"`
}

// Column is a name with a type.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Span is an interval's value.
type Span struct {
	Months, Days int32
	Micros       int64
}

// ZonedTime is a time of day and its offset in seconds east of UTC.
type ZonedTime struct {
	Micros int64
	Offset int32
}

// maxTimeOffset is what DuckDB subtracts a ZonedTime's offset from, in its low 24 bits.
const maxTimeOffset = 16*60*60 - 1

// Packed is the value as DuckDB holds it.
func (z ZonedTime) Packed() int64 { return z.Micros<<24 | int64(maxTimeOffset-z.Offset) }

// UnpackZonedTime undoes Packed.
func UnpackZonedTime(bits int64) ZonedTime {
	return ZonedTime{Micros: bits >> 24, Offset: maxTimeOffset - int32(bits&(1<<24-1))}
}

// Of returns a type that takes no arguments.
func Of(id ID) Type { return Type{ID: id} }

// DecimalDigits is the precision of the widest DECIMAL.
const DecimalDigits = 38

// DecimalOf returns DECIMAL(precision, scale).
func DecimalOf(precision, scale int) Type {
	return Type{ID: Decimal, Precision: precision, Scale: scale}
}

// String spells the type in DuckDB's SQL.
func (t Type) String() string {
	switch t.ID {
	case Null:
		return `"NULL"`
	case Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case List:
		return t.Fields[0].Type.String() + "[]"
	case Array:
		return fmt.Sprintf("%s[%d]", t.Fields[0].Type, t.Length)
	case Map:
		return fmt.Sprintf("MAP(%s, %s)", t.Fields[0].Type, t.Fields[1].Type)
	case Struct, Union:
		members := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			members[i] = QuoteName(f.Name) + " " + f.Type.String()
		}
		return fmt.Sprintf("%s(%s)", t.ID, strings.Join(members, ", "))
	case Geometry:
		if t.CRS != "" {
			return "GEOMETRY(" + QuoteText(t.CRS) + ")"
		}
	case Enum:
		labels := make([]string, len(t.Labels))
		for i, label := range t.Labels {
			labels[i] = QuoteText(label)
		}
		return fmt.Sprintf("ENUM(%s)", strings.Join(labels, ", "))
	}
	return string(t.ID)
}

// Equal reports whether two types are the same.
func (t Type) Equal(other Type) bool { return t.String() == other.String() }

// IsInteger reports whether t is an integer of fixed width.
func (t Type) IsInteger() bool {
	switch t.ID {
	case TinyInt, SmallInt, Integer, BigInt, HugeInt, UTinyInt, USmallInt, UInteger, UBigInt, UHugeInt:
		return true
	}
	return false
}

// IsFloat reports whether t is FLOAT or DOUBLE.
func (t Type) IsFloat() bool { return t.ID == Float || t.ID == Double }

// IsExact reports whether t is a number whose arithmetic does not round.
func (t Type) IsExact() bool { return t.IsInteger() || t.ID == Decimal }

// IsNumber reports whether t has a sum and a variance.
func (t Type) IsNumber() bool { return t.IsExact() || t.IsFloat() }

// IsZoned reports whether t is an instant, shown in the connection's zone.
func (t Type) IsZoned() bool { return t.ID == TimestampTZ || t.ID == TimestampTZNS }

// IsCalendar reports whether t is a date or a timestamp.
func (t Type) IsCalendar() bool {
	return t.ID == Date || t.TicksPerSecond() > 0 && t.ID != Time && t.ID != TimeNS
}

// IsTime reports whether t is a date, a timestamp or a time of day with no zone.
func (t Type) IsTime() bool { return t.ID == Date || t.TicksPerSecond() > 0 }

// IsList reports whether t is a list, of any length or of a fixed one.
func (t Type) IsList() bool { return t.ID == List || t.ID == Array }

// IsNested reports whether t holds other values.
func (t Type) IsNested() bool { return len(t.Fields) > 0 || t.ID == Variant }

// TicksPerSecond is the resolution of a time or timestamp, and 0 for other types.
func (t Type) TicksPerSecond() int64 {
	switch t.ID {
	case TimestampS:
		return 1
	case TimestampMS:
		return 1e3
	case Time, Timestamp, TimestampTZ:
		return 1e6
	case TimeNS, TimestampNS, TimestampTZNS:
		return 1e9
	}
	return 0
}

var integerDigits = map[ID]int{
	TinyInt: 3, UTinyInt: 3, SmallInt: 5, USmallInt: 5, Integer: 10, UInteger: 10, BigInt: 19, UBigInt: 20, HugeInt: 39, UHugeInt: 39,
}

// WholeDigits is the most digits that a value of an exact type has before the point.
func (t Type) WholeDigits() int { return integerDigits[t.ID] + t.Precision - t.Scale }
