package planner

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// exactDoubleDigits is how many digits a number may have for no other such number to be the same double.
const exactDoubleDigits = 15

// settle computes the constants of all comparisons and chooses their tests.
func (c *compiler) settle(ctx context.Context) error {
	var asked []*comparison
	for _, each := range c.comparisons {
		if k := c.plainConstants(each); k == nil {
			asked = append(asked, each)
		} else if err := c.chooseTest(each, k); err != nil {
			return err
		}
	}
	return c.ask(ctx, asked)
}

// ask puts comparisons to DuckDB together, and one by one if that fails.
func (c *compiler) ask(ctx context.Context, comparisons []*comparison) error {
	if len(comparisons) == 0 {
		return nil
	}
	var selected []string
	var used []types.Column
	for _, each := range comparisons {
		columns, err := c.constantColumns(each)
		if err != nil {
			return err
		}
		selected = append(selected, columns...)
		if f := c.fields[each.whole.fields[0]]; types.Find(used, f.Name) < 0 {
			used = append(used, f)
		}
	}
	nulls := strings.TrimSuffix(types.ShapeSQL(used), " WHERE false")
	columns, rows, err := c.evaluate(ctx, fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(selected, ", "), nulls))
	for i, each := range comparisons {
		switch {
		case err != nil:
		case len(rows) == 1:
			width := len(selected) / len(comparisons)
			err = c.chooseTest(each, readConstants(each, columns[i*width:], rows[0][i*width:]))
		case len(comparisons) > 1:
			err = c.ask(ctx, comparisons[i:i+1])
		default:
			err = c.chooseTest(each, nil)
		}
	}
	return err
}

func isBareString(n *pg.Node) bool { return n.GetAConst().GetSval() != nil }

// untyped reports whether the constants are all bare strings or NULL.
func (c *comparison) untyped() bool {
	return c.array == nil && !slices.ContainsFunc(c.constants, func(n *pg.Node) bool { return !isBareString(n) && !n.GetAConst().GetIsnull() })
}

// constantColumns selects the subject, the constants, the constants as the subject's type where that
// loses nothing, and their types.
func (c *compiler) constantColumns(each *comparison) ([]string, error) {
	subject, err := sql.ToDuck(each.subject)
	if err != nil {
		return nil, err
	}
	var kinds []*pg.Node
	if len(each.constants) > 1 && !each.untyped() {
		for _, constant := range each.constants {
			kinds = append(kinds, pgtree.Call("typeof", constant))
		}
	}
	constants, err := sql.ToDuck(each.list())
	if err != nil {
		return nil, err
	}
	typeNames, converted := "NULL", "NULL"
	if len(kinds) > 0 {
		if typeNames, err = sql.ToDuck(pgtree.Call("list_value", kinds...)); err != nil {
			return nil, err
		}
	}
	if field := c.fieldOf(each.subject); field >= 0 {
		converted = fmt.Sprintf("TRY_CAST(%s AS %s[])", constants, c.fields[field].Type)
		if !each.untyped() {
			converted = fmt.Sprintf("list_transform(%s, lambda k: CASE WHEN TRY_CAST(k AS %s) = k THEN TRY_CAST(k AS %[2]s) END)", constants, c.fields[field].Type)
		}
	}
	return []string{subject, constants, converted, typeNames}, nil
}

// readConstants returns nil unless the constants mean the same together as one by one. IN and BETWEEN
// cast them all to one type, so a FLOAT equals 1.1, and is not IN (1.1, 2e0).
func readConstants(c *comparison, columns []types.Column, row []any) *constantList {
	constants, isList := row[1].([]any)
	if !isList || columns[1].Type.ID != types.List && columns[1].Type.ID != types.Array {
		return nil
	}
	k := &constantList{subject: columns[0].Type, typ: columns[1].Type.Fields[0].Type, untyped: c.untyped()}
	typeNames, _ := row[3].([]any)
	for _, name := range typeNames {
		exact := strings.HasPrefix(name.(string), "DECIMAL") || types.Of(types.ID(name.(string))).IsInteger()
		if name != k.typ.String() && name != `"NULL"` && (!exact || !k.typ.IsExact()) {
			return nil
		}
	}
	k.values, _ = row[2].([]any)
	k.short = k.typ.ID == types.Double
	for _, constant := range constants {
		k.null = append(k.null, constant == nil)
		number, _ := constant.(float64)
		k.short = k.short && math.Abs(number) < math.Pow10(exactDoubleDigits)
	}
	return k
}

// plainConstants reads the commonest literals without a query: numbers, texts and ISO timestamps.
func (c *compiler) plainConstants(each *comparison) *constantList {
	field := c.fieldOf(each.subject)
	if field < 0 || each.array != nil {
		return nil
	}
	t := c.fields[field].Type
	k := &constantList{subject: t, typ: t, null: make([]bool, len(each.constants))}
	for _, constant := range each.constants {
		var value any
		switch integer, isInteger := integerLiteral(constant); {
		case isInteger && (t.ID == types.BigInt || t.ID == types.Integer || t.ID == types.SmallInt || t.ID == types.TinyInt):
			value = integer
		case t.ID == types.Double && exactLiteral(constant) != nil:
			// With so few digits, DuckDB's cast of a decimal rounds just once, as this does.
			if constant.GetAConst() != nil && len(constant.GetAConst().GetFval().GetFval()) <= exactDoubleDigits {
				value, _ = exactLiteral(constant).Float64()
			}
		case !isBareString(constant):
		case t.ID == types.Varchar:
			value = textLiteral(constant)
		case t.ID == types.Timestamp:
			for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05"} {
				if at, err := time.Parse(layout, textLiteral(constant)); err == nil && len(layout) == len(textLiteral(constant)) && at.Year() > 0 {
					value = at.UnixMicro()
				}
			}
		}
		if value == nil {
			return nil
		}
		k.values = append(k.values, value)
	}
	return k
}
