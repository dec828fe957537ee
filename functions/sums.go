package functions

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// The sums of all columns share one result column. PostgreSQL's numeric can hold any of them, but
// DuckDB's DECIMAL has 38 digits at one scale, and no NaN. So a sum that goes straight to the client
// goes as exact text under numeric's OID, and only SQL that computes with it gets a DECIMAL.
const (
	decimalDigits = 38
	sumAsText     = "weft_sum_text"
)

func sumText(t types.Type, sum summary.Sum) string {
	if !t.IsFloat() {
		return string(pgvalue.AppendText(nil, types.DecimalOf(decimalDigits, t.Scale), sum.Integer(), time.UTC))
	}
	x := sum.Real()
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return string(pgvalue.AppendText(nil, types.Of(types.Double), x, time.UTC))
	}
	return strconv.FormatFloat(x+0, 'f', -1, 64)
}

// settleSums turns the text in the sum column into a DECIMAL, and keeps the text too if the client is to get it.
func (c *call) settleSums(columns []types.Column, rows [][]any) ([]types.Column, [][]any) {
	at, typeAt, nameAt := types.Find(columns, "sum"), types.Find(columns, "column_type"), types.Find(columns, "column_name")
	isFloat := func(row []any) bool { return types.Of(types.ID(row[typeAt].(string))).IsFloat() }
	scale := commonScale(rows, at, isFloat)
	columns[at].Type = types.DecimalOf(decimalDigits, scale)
	direct, computed := c.sendSumsAsText(columns)
	if direct {
		columns = append(columns, column(sumAsText, types.Varchar))
	}
	var lost []string
	for i, row := range rows {
		text, present := row[at].(string)
		if direct {
			rows[i] = append(row, row[at])
		}
		if !present {
			continue
		}
		if rows[i][at] = toDecimal(text, scale, isFloat(row)); rows[i][at] == nil && !slices.Contains(lost, row[nameAt].(string)) {
			lost = append(lost, row[nameAt].(string))
		}
	}
	if len(lost) > 0 && computed {
		c.Notice(fmt.Sprintf("the sum of %s does not fit a 38-digit decimal and is NULL here; select it straight from dataset_summary, or use dataset_rollup", strings.Join(lost, ", ")))
	}
	return columns, rows
}

// commonScale leaves room for every exact sum, and then gives floats the digits that remain.
func commonScale(rows [][]any, at int, isFloat func([]any) bool) int {
	var whole, scale [2]int
	for _, row := range rows {
		text, _ := row[at].(string)
		before, after, _ := strings.Cut(strings.TrimLeft(text, "-0"), ".")
		kind := 0
		if isFloat(row) {
			kind = 1
		}
		if len(before) <= decimalDigits {
			whole[kind], scale[kind] = max(whole[kind], len(before)), max(scale[kind], len(after))
		}
	}
	// Some digits stay free for arithmetic on the sums.
	const headroom = 6
	return max(0, min(decimalDigits-whole[0], max(scale[0], min(scale[1], decimalDigits-headroom-max(whole[0], min(whole[1], 20))))))
}

// toDecimal returns nil for a sum that does not fit. Only a float's is rounded.
func toDecimal(text string, scale int, mayRound bool) any {
	exact, isNumber := new(big.Rat).SetString(text)
	if !isNumber {
		return nil
	}
	ten := big.NewInt(10)
	exact.Mul(exact, new(big.Rat).SetInt(new(big.Int).Exp(ten, big.NewInt(int64(scale)), nil)))
	unscaled, _ := new(big.Int).SetString(exact.FloatString(0), 10)
	if !exact.IsInt() && !mayRound || unscaled.CmpAbs(ten.Exp(ten, big.NewInt(decimalDigits), nil)) >= 0 {
		return nil
	}
	return unscaled
}

// sendSumsAsText makes the statement select the text wherever it selects the sum as it is. It
// reports whether it did, and whether the DECIMAL may still be used.
func (c *call) sendSumsAsText(columns []types.Column) (direct, computed bool) {
	s := c.onlyFrom
	if s == nil || len(c.alias.Colnames) > 0 || len(s.GroupClause)+len(s.DistinctClause) > 0 {
		return false, true
	}
	names := func(n *pg.Node, last string) bool {
		parts := n.GetColumnRef().GetFields()
		return len(parts) > 0 && pgtree.LastName(parts) == last && (len(parts) == 1 || len(parts) == 2 && pgtree.Strings(parts)[0] == c.alias.Aliasname)
	}
	var targets []*pg.Node
	for _, target := range s.TargetList {
		for i := 0; i < len(columns) && names(target.GetResTarget().Val, ""); i++ {
			targets = append(targets, pgtree.Target(pgtree.Column(columns[i].Name), columns[i].Name))
		}
		if !names(target.GetResTarget().Val, "") {
			targets = append(targets, target)
		}
	}
	var outputs []string
	for i, target := range targets {
		if t := target.GetResTarget(); names(t.Val, "sum") {
			if t.Name == "" {
				t.Name = "sum"
			}
			t.Val, c.numeric, outputs = pgtree.Column(sumAsText), append(c.numeric, i), append(outputs, t.Name)
		}
	}
	if len(outputs) == 0 {
		return false, usesSum(s)
	}
	s.TargetList = targets
	for _, entry := range s.SortClause {
		by := entry.GetSortBy().Node
		parts := by.GetColumnRef().GetFields()
		if len(parts) == 1 && slices.Contains(outputs, pgtree.LastName(parts)) || slices.Contains(c.numeric, int(by.GetAConst().GetIval().GetIval())-1) {
			by.Node = pgtree.Column(c.alias.Aliasname, "sum").Node
		}
	}
	return true, usesSum(s)
}

func usesSum(s *pg.SelectStmt) (used bool) {
	pgtree.Walk(pgtree.Query(s), func(n *pg.Node) bool {
		used = used || n.GetColumnRef() != nil && pgtree.LastName(n.GetColumnRef().Fields) == "sum"
		return true
	})
	return used
}
