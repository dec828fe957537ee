package planner

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

// A numeric's quotient is rounded to at least 16 digits, at a scale that falls as the dividend grows.
// Where that scale changes, a greater dividend may give a lesser quotient:
//
//	129999999999999999 / 12 = 10833333333333333.2500
//	130000000000000000 / 12 = 10833333333333333
//
// So a quotient by a constant is monotonic only within a stretch of dividends. All those of up to 16
// digits are one stretch, since any two lie further apart than rounding moves them. Longer ones are
// in one stretch if they have the same sign and give the same scale.

// quotients take a dividend and a divisor first.
var quotients = map[string]bool{
	"weft_divide": true, "weft_floor_quotient": true, "weft_ceil_quotient": true, "weft_round_quotient": true, "weft_trunc_quotient": true,
}

const (
	shortDividend = 16
	// longStretch starts the name of any stretch but that of the short dividends.
	longStretch = "long "
)

// operandsOfQuotients lists the dividend and the divisor of each quotient of a field in some witnesses.
func operandsOfQuotients(witnesses []*pg.Node) (operands []*pg.Node) {
	var seen []*pg.Node
	for _, witness := range witnesses {
		pgtree.Walk(witness, func(n *pg.Node) bool {
			call := n.GetFuncCall()
			if quotients[pgtree.FuncName(call)] && len(call.Args) >= 2 && pgtree.Contains[*pg.Node_ColumnRef](n) &&
				!slices.ContainsFunc(seen, func(other *pg.Node) bool { return pgtree.Equal(other, n) }) {
				seen, operands = append(seen, n), append(operands, call.Args[:2]...)
			}
			return true
		})
	}
	return operands
}

// stretchesOf names the stretch of each dividend in a row of such operands.
func stretchesOf(columns []types.Column, row []any) (names string) {
	for i := 0; i < len(row); i += 2 {
		dividend, divisor := columns[i].Type, columns[i+1].Type
		// A float becomes a numeric of 15 digits.
		if row[i] == nil || row[i+1] == nil || dividend.IsFloat() {
			continue
		}
		text := string(pgvalue.AppendText(nil, dividend, row[i], nil))
		if dividend.IsExact() && len(strings.TrimPrefix(text, "-"))-min(dividend.Scale, 1) <= shortDividend {
			continue
		}
		// A dividend of no fixed scale is a stretch by itself.
		if dividend.IsExact() && (divisor.IsExact() || divisor.ID == types.Numeric) {
			n := numeric.MustParse(text)
			if quotient, err := n.Div(numeric.MustParse(string(pgvalue.AppendText(nil, divisor, row[i+1], nil)))); err == nil {
				text = fmt.Sprint(n.Sign(), "@", quotient.Scale())
			}
		}
		names += fmt.Sprint(longStretch, i, ":", text, ",")
	}
	return names
}
