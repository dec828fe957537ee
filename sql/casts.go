package sql

import (
	"math/big"
	"regexp"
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

var decimalLiteral = regexp.MustCompile(`^[+-]?(\d*)\.?(\d*)$`)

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

// plainDigits respells a number in base 2, 8 or 16, or with underscores.
func plainDigits(digits string) string {
	if strings.ContainsAny(digits, "xXoObB") {
		if n, ok := new(big.Int).SetString(digits, 0); ok {
			return n.String()
		}
	}
	return strings.ReplaceAll(digits, "_", "")
}
