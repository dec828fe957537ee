package lower

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// otherTypes are the names that DuckDB has and PostgreSQL lacks.
var otherTypes = map[string]types.ID{
	"tinyint": types.TinyInt, "int1": types.TinyInt, "utinyint": types.UTinyInt, "usmallint": types.USmallInt, "uinteger": types.UInteger,
	"ubigint": types.UBigInt, "hugeint": types.HugeInt, "uhugeint": types.UHugeInt, "bignum": types.BigNum, "long": types.BigInt,
	"double": types.Double, "string": types.Varchar, "blob": types.Blob, "bitstring": types.Bit, "datetime": types.Timestamp,
	"timestamp_s": types.TimestampS, "timestamp_ms": types.TimestampMS, "timestamp_us": types.Timestamp, "timestamp_ns": types.TimestampNS,
	"timestamptz_ns": types.TimestampTZNS, "time_ns": types.TimeNS, "geometry": types.Geometry, "variant": types.Variant,
}

// domains are information_schema's.
var domains = map[string]string{"sql_identifier": "name", "character_data": "varchar", "yes_or_no": "varchar", "cardinal_number": "int4"}

// missingTypes are PostgreSQL's own that Weft lacks.
const missingTypes = " money inet cidr macaddr macaddr8 xml tsvector tsquery point line lseg box path polygon circle pg_lsn " +
	"int4range int8range numrange daterange tsrange tstzrange "

// TypeOf returns the type that a cast or a column's definition names.
func TypeOf(name *pg.TypeName) (types.Type, error) {
	written := pgtree.LastName(name.Names)
	base, isArray := strings.CutPrefix(written, "_")
	if domain, ok := domains[base]; ok {
		base = domain
	}
	t, known := pgtypes.Named(base)
	switch id, other := otherTypes[base]; {
	case other:
		t = types.Of(id)
	case strings.Contains(missingTypes, " "+base+" "):
		return t, errs.New(errs.FeatureNotSupported, "type %s is not supported", base).WithHint("Use text or numeric.")
	case !known || name.PctType || name.Setof:
		return t, errs.New(errs.UndefinedObject, "type %q does not exist", strings.Join(pgtree.Strings(name.Names), "."))
	}
	for _, modifier := range name.Typmods {
		integer := modifier.GetAConst().GetIval()
		if integer == nil {
			return t, errs.New(errs.Syntax, "type modifiers must be simple constants")
		}
		t.Modifiers = append(t.Modifiers, integer.Ival)
	}
	t, err := withModifiers(t)
	if isArray && len(name.ArrayBounds) == 0 {
		return pgtypes.ArrayOf(t), err
	}
	return pgtypes.ArrayOfDimensions(t, len(name.ArrayBounds)), err
}

func withModifiers(t types.Type) (types.Type, error) {
	m, name := t.Modifiers, pgtypes.Name(t)
	if len(m) == 0 {
		return t, nil
	}
	switch name {
	case "numeric":
		const most = 1000
		precision, scale := m[0], append(m, 0)[1]
		if len(m) > 2 || precision < 1 || precision > most || scale < -most || scale > most {
			return t, errs.New(errs.InvalidParameter, "a numeric's precision must be between 1 and %d, and its scale between -%[1]d and %[1]d", most)
		}
		if precision <= types.DecimalDigits && 0 <= scale && scale <= precision {
			return types.DecimalOf(int(precision), int(scale)), nil
		}
		t.Modifiers = []int32{precision, scale}
	case "varchar", "bpchar", "bit", "varbit":
		const longest = 10 << 20
		if len(m) > 1 || m[0] < 1 || m[0] > longest {
			return t, errs.New(errs.InvalidParameter, "length for type %s must be from 1 to %d", name, longest)
		}
	case "time", "timetz", "timestamp", "timestamptz":
		if len(m) > 1 || m[0] < 0 {
			return t, errs.New(errs.InvalidParameter, "the precision of type %s must not be negative", name)
		}
		m[0] = min(m[0], 6)
	case "interval":
	default:
		return t, errs.New(errs.Syntax, "type modifier is not allowed for type %q", name)
	}
	return t, nil
}

// plainType is the usual way to hold a type's values, with no modifiers. What only DuckDB has stays as it is.
func plainType(t types.Type) types.Type {
	if element, isList := pgtypes.Element(t); isList && strings.HasSuffix(pgtypes.Name(t), "[]") {
		return pgtypes.ArrayOf(plainType(element))
	}
	if t.IsNested() {
		return t
	}
	plain, _ := pgtypes.Named(pgtypes.Name(t))
	return plain
}

func categoryOf(name string) byte {
	if strings.HasSuffix(name, "[]") {
		return 'A'
	}
	if info := pgtypes.Lookup(name); info != nil {
		return info.Category
	}
	return 'P'
}

func isPreferred(name string) bool {
	info := pgtypes.Lookup(name)
	return info != nil && info.Preferred && info.Name == name
}
