package sql

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// typeName is the name of a built-in type that is not an array, or "".
func typeName(t *pg.TypeName) string {
	if name := unqualified(t.GetNames()); len(name) == 1 && len(t.ArrayBounds) == 0 {
		return pgtree.LastName(name)
	}
	return ""
}

// stringOf returns the text of a string literal.
func stringOf(n *pg.Node) (string, bool) {
	s := n.GetAConst().GetSval()
	return s.GetSval(), s != nil
}

// duckTypeNames has the types that DuckDB knows by another name.
var duckTypeNames = map[string]string{"jsonb": "json", "name": "text", "varbit": "bitstring", "bit": "bitstring"}

// renameTypes drops pg_catalog from types, and with it the deparser's special spellings. It also
// drops what PostgreSQL ignores and DuckDB does not: the length of an array, and the default precision.
func renameTypes(n *pg.Node) error {
	t := typeOf(n)
	if _, isRaw := pgtree.AsRawType(t); t == nil || isRaw {
		return nil
	}
	t.Names = unqualified(t.Names)
	for i := range t.ArrayBounds {
		t.ArrayBounds[i] = pg.MakeIntNode(-1)
	}
	name := pgtree.LastName(t.Names)
	if other, ok := duckTypeNames[name]; ok && len(t.Names) == 1 {
		t.Names, t.Typmods = pgtree.Names(other), nil
	}
	switch name {
	case "time", "timetz", "timestamp", "timestamptz":
		if len(t.Typmods) == 1 && t.Typmods[0].GetAConst().GetIval().GetIval() == 6 {
			t.Typmods = nil
		}
	}
	return nil
}

const (
	maxPrecision = 38
	// defaultScale is for a numeric whose digits cannot be known beforehand.
	defaultScale = 10
)

var decimalLiteral = regexp.MustCompile(`^[+-]?(\d*)\.?(\d*)(?:[eE]([+-]?\d{1,4}))?$`)

// sizeNumerics gives a bare numeric a size, which DuckDB would take to be (18,3). A constant gets
// the digits that it has, or becomes a double if no decimal can hold it.
func sizeNumerics(n *pg.Node) error {
	t := typeOf(n)
	if name := unqualified(t.GetNames()); len(name) != 1 || pgtree.LastName(name) != "numeric" || len(t.Typmods) > 0 {
		return nil
	}
	cast := n.GetTypeCast()
	digits, isConstant := digitsOf(cast.GetArg())
	if !isConstant {
		t.Typmods = []*pg.Node{pgtree.Int(maxPrecision), pgtree.Int(defaultScale)}
		return nil
	}
	duckType := types.Of(types.Double)
	if parts := decimalLiteral.FindStringSubmatch(digits); parts != nil {
		exponent, _ := strconv.Atoi(parts[3])
		scale := max(len(parts[2])-exponent, 0)
		whole := max(len(strings.TrimLeft(parts[1], "0"))+exponent, 0)
		if whole+scale <= maxPrecision {
			duckType = types.DecimalOf(max(whole+scale, 1), scale)
		}
	}
	n.Node = pgtree.Cast(pgtree.Text(digits), duckType.String()).Node
	return nil
}

func digitsOf(n *pg.Node) (string, bool) {
	switch value := n.GetAConst().GetVal().(type) {
	case *pg.A_Const_Ival:
		return strconv.Itoa(int(value.Ival.GetIval())), true
	case *pg.A_Const_Fval:
		return plainDigits(value.Fval.Fval), true
	case *pg.A_Const_Sval:
		return strings.TrimSpace(value.Sval.Sval), true
	}
	return "", false
}

// plainDigits respells a number in base 2, 8 or 16, or with underscores.
func plainDigits(digits string) string {
	if strings.ContainsAny(digits, "xXoObB") {
		if n, ok := new(big.Int).SetString(digits, 0); ok {
			return n.String()
		}
	}
	return strings.ReplaceAll(digits, "_", "")
}

// spellOddConstants mends 0xFFFFFFFFFF, which DuckDB reads as 0 with an alias, and bit strings.
func spellOddConstants(n *pg.Node) error {
	switch value := n.GetAConst().GetVal().(type) {
	case *pg.A_Const_Fval:
		value.Fval.Fval = plainDigits(value.Fval.Fval)
	case *pg.A_Const_Bsval:
		bits := value.Bsval.Bsval[1:]
		if value.Bsval.Bsval[0] == 'x' {
			number, ok := new(big.Int).SetString(bits, 16)
			if !ok {
				return errs.New(errs.InvalidText, "%q is not a string of hexadecimal digits", bits)
			}
			bits = fmt.Sprintf("%0*b", 4*len(bits), number)
		}
		n.Node = pgtree.Cast(pgtree.Text(bits), string(types.Bit)).Node
	}
	return nil
}

// intervalUnits are PostgreSQL's masks for an interval of one field.
var intervalUnits = map[int32]string{
	1 << 1: "months", 1 << 2: "years", 1 << 3: "days", 1 << 10: "hours", 1 << 11: "minutes", 1 << 12: "seconds",
}

// spellIntervalFields mends INTERVAL '1' DAY. The deparser prints '1'::interval day, which DuckDB
// reads as one second.
func spellIntervalFields(n *pg.Node) error {
	t := typeOf(n)
	if typeName(t) != "interval" || len(t.Typmods) == 0 {
		return nil
	}
	unit := intervalUnits[t.Typmods[0].GetAConst().GetIval().GetIval()]
	count, _ := stringOf(n.GetTypeCast().GetArg())
	parts := decimalLiteral.FindStringSubmatch(strings.TrimSpace(count))
	if unit == "" || len(t.Typmods) > 1 || parts == nil || parts[1] == "" || parts[2] != "" && unit != "seconds" {
		return errs.New(errs.FeatureNotSupported, "an interval type may name only one field, after a whole number").
			WithHint("Put the units in the string, as in INTERVAL '1 day 2 hours'.")
	}
	n.Node = pgtree.Cast(pgtree.Text(strings.TrimPrefix(parts[0], "+")+" "+unit), string(types.Interval)).Node
	return nil
}
