package planner

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

// integerWidths are the bytes of the types that a cast may name.
var integerWidths = map[string]int{"int2": 2, "int4": 4, "int8": 8, "hugeint": 16}

// castName is "" for an array.
func castName(to *pg.TypeName) string {
	if len(to.GetArrayBounds()) > 0 {
		return ""
	}
	return pgtree.LastName(to.GetNames())
}

func isDoubleName(name string) bool { return name == "float8" || name == "double" }

// scaleOfCast is negative unless a type is an integer, or a decimal whose scale is written.
func scaleOfCast(to *pg.TypeName) int {
	switch name := castName(to); {
	case name == "numeric" && len(to.Typmods) == 2:
		return int(to.Typmods[1].GetAConst().GetIval().GetIval())
	case integerWidths[name] > 0:
		return 0
	}
	return -1
}

func hasScale(number *big.Rat, scale int) bool {
	digits, exact := number.FloatPrec()
	return exact && digits <= scale
}

// exactLiteral reads a number that is written in few enough plain digits to be an integer or a decimal.
// It may be under casts to exact types that do not round it, as a parameter is.
func exactLiteral(n *pg.Node) *big.Rat {
	if cast := n.GetTypeCast(); cast != nil {
		inner := cast.Arg
		if isBareString(inner) {
			inner = pgtree.Number(textLiteral(inner))
		}
		if number := exactLiteral(inner); number != nil && hasScale(number, scaleOfCast(cast.TypeName)) {
			return number
		}
		return nil
	}
	if integer := n.GetAConst().GetIval(); integer != nil {
		return big.NewRat(int64(integer.Ival), 1)
	}
	digits := n.GetAConst().GetFval().GetFval()
	if digits == "" || len(digits) > 18 || strings.Trim(digits, "-.0123456789") != "" {
		return nil
	}
	number, _ := new(big.Rat).SetString(digits)
	return number
}

// numberLiteral reads a number, as written or as a parameter gives it. A cast may have rounded it, but not to 0.
func numberLiteral(n *pg.Node) (float64, bool) {
	if exact := exactLiteral(n); exact != nil {
		number, _ := exact.Float64()
		return number, true
	}
	cast := n.GetTypeCast()
	if cast == nil {
		number, err := strconv.ParseFloat(n.GetAConst().GetFval().GetFval(), 64)
		return number, err == nil
	}
	number, known := numberLiteral(cast.Arg)
	if parsed, err := strconv.ParseFloat(textLiteral(cast.Arg), 64); err == nil {
		number, known = parsed, true
	}
	name := castName(cast.TypeName)
	keepsFractions := isDoubleName(name) || name == "float4" || name == "weft_numeric"
	return number, known && castFamilies[name] == numberFamily && (keepsFractions || math.Abs(number) >= 1)
}

// textLiteral reads a string, or returns "".
func textLiteral(n *pg.Node) string {
	if cast := n.GetTypeCast(); cast != nil && castFamilies[castName(cast.TypeName)] == textFamily && len(cast.TypeName.Typmods) == 0 {
		n = cast.Arg
	}
	return n.GetAConst().GetSval().GetSval()
}

// integerLiteral reads a whole number of up to 64 bits, which may be cast to an integer type that holds it.
func integerLiteral(n *pg.Node) (int64, bool) {
	bits := 64
	if cast := n.GetTypeCast(); cast != nil {
		n, bits = cast.Arg, map[string]int{"int2": 16, "int4": 32, "int8": 64}[castName(cast.TypeName)]
	}
	digits := n.GetAConst().GetFval().GetFval()
	if small := n.GetAConst().GetIval(); small != nil {
		digits = strconv.Itoa(int(small.Ival))
	}
	number, err := strconv.ParseInt(digits, 10, bits)
	return number, err == nil && bits > 0
}
