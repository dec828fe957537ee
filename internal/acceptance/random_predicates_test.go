package acceptance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// predicates makes conditions in PostgreSQL's SQL. Some fail on some rows, as by an overflow.
type predicates struct {
	dice
	columns []columnKind
	keys    []key
	// valueOf returns an expression's text in some row, or false if it is NULL or fails there.
	valueOf func(expr string) (string, bool)
}

func (p predicates) next() string { return p.tree(pick(p.dice, 0, 0, 1, 1, 2, 3)) }

func (p predicates) tree(depth int) string {
	if depth == 0 {
		return p.leaf()
	}
	a, b := "("+p.tree(depth-1)+")", "("+p.tree(p.IntN(depth))+")"
	return pick(p.dice, a+" AND "+b, a+" AND "+b, a+" OR "+b, a+" OR "+b, "NOT "+a, "NOT ("+a+" OR "+b+")", "NOT ("+a+" AND "+b+")",
		a+pick(p.dice, " IS NOT TRUE", " IS FALSE", " IS NULL", " IS NOT FALSE"), "CASE WHEN "+a+" THEN "+b+" END")
}

func (p predicates) leaf() string {
	c, operand := p.operand()
	constant := func() string { return p.constant(c, operand) }
	not, compare := pick(p.dice, "", "", "NOT "), pick(p.dice, "<", "<=", ">", ">=", "<", "<=", ">", ">=", "=", "=", "<>")
	switch form := p.IntN(20); {
	case form == 0:
		return fmt.Sprintf("%s IS %sNULL", operand, not)
	case form == 1:
		return fmt.Sprintf("%s IS %sDISTINCT FROM %s", operand, not, constant())
	case form <= 3:
		return fmt.Sprintf("%s %sIN (%s, %s, %s)", operand, not, constant(), constant(), constant())
	case form <= 6:
		return fmt.Sprintf("%s %sBETWEEN %s%s AND %s", operand, not, pick(p.dice, "", "", "SYMMETRIC "), constant(), constant())
	case form <= 8:
		return fmt.Sprintf("%s %s %s", constant(), compare, operand)
	case form == 9:
		return fmt.Sprintf("%s %s %s (ARRAY[%s, %s])", operand, compare, pick(p.dice, "ANY", "ALL"), constant(), constant())
	case form == 10 && c.family == number:
		return fmt.Sprintf("%s %s id", operand, compare)
	case form <= 13 && c.family == text:
		value, _ := p.valueOf(c.name)
		prefix := string([]rune(value + "ab")[:1+p.IntN(2)])
		return fmt.Sprintf("%s %s%s %s", c.name, not, pick(p.dice, "LIKE", "LIKE", "ILIKE"), types.QuoteText(pick(p.dice, prefix+"%", prefix+"%", prefix+"_%1", "%"+prefix, value)))
	}
	return fmt.Sprintf("%s %s %s", operand, compare, constant())
}

// operand favours the keys, since only they let many cells be decided.
func (p predicates) operand() (columnKind, string) {
	c := pick(p.dice, p.columns...)
	if p.IntN(3) > 0 {
		expr := pick(p.dice, pick(p.dice, p.keys...)...)
		c = p.columns[slices.IndexFunc(p.columns, func(c columnKind) bool { return strings.Contains(expr, c.name) })]
		if expr != c.name && p.IntN(3) > 0 {
			return columnKind{family: other}, "(" + expr + ")"
		}
	}
	forms := map[family][]string{
		number: {"-@", "@ + 1", "7 - @", "@ * -2", "@ / 3", "@ / 7.0", "@ * 0.5", "@ % 10", "abs(@)", "floor(@)", "round(@)", "@::float8", "@::real", "@::bigint", "@::text", "coalesce(@, 0)"},
		calendar: {"@::date", "@::timestamp", "@::timestamptz", "date_trunc('hour', @)", "date_trunc('week', @)", "date_trunc('month', @)", "@ + interval '1 month'",
			"@ - interval '1 day'", "extract(year FROM @)", "extract(hour FROM @::timestamp)", "extract(epoch FROM @)", "@ AT TIME ZONE 'America/New_York'"},
		text:  {"lower(@)", "left(@, 2)", "substr(@, 2)", "length(@)", "@ || 'x'", "coalesce(@, 'b')"},
		other: {"@::text"},
	}
	if p.IntN(3) > 0 {
		return c, c.name
	}
	return c, "(" + strings.ReplaceAll(pick(p.dice, forms[c.family]...), "@", c.name) + ")"
}

// constant is mostly a value that the operand has, often as another type.
func (p predicates) constant(c columnKind, operand string) string {
	value, found := p.valueOf(operand)
	if operand == c.name && len(c.rare) > 0 && (!found || p.IntN(6) == 0) {
		value, found = pick(p.dice, c.rare...), true
	}
	if !found || p.IntN(40) == 0 {
		return "NULL"
	}
	quoted := types.QuoteText(value)
	switch {
	case c.family == number && strings.Trim(value, "-.0123456789") == "":
		bare := "(" + value + ")"
		return pick(p.dice, bare, bare, bare, quoted, "("+value+" + 0.5)", "("+value+" - 1)", quoted+"::float8", quoted+"::real", bare+"::bigint", "1e30", "'NaN'::float8")
	case c.family == calendar && strings.Count(value, "-") >= 2:
		return pick(p.dice, quoted, quoted, quoted+"::date", quoted+"::timestamp", quoted+"::timestamptz", "("+quoted+"::timestamptz - interval '90 minutes')")
	}
	return quoted
}
