package planner

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/pgtime/picture"
	"github.com/weftdb/weft/internal/pgtree"
)

// cycleUnits gives, for a part of a time that starts over, the unit within which it is constant.
var cycleUnits = map[string]string{
	"quarter": "quarter", "month": "month", "monthname": "month", "last_day": "month", "week": "week", "weekofyear": "week", "yearweek": "week",
	"day": "day", "dayofmonth": "day", "dayname": "day", "dow": "day", "dayofweek": "day", "weekday": "day", "isodow": "day",
	"doy": "day", "dayofyear": "day", "hour": "hour", "minute": "minute",
}

// formatUnits lists strftime's specifiers by the unit within which they are constant, coarsest first.
var formatUnits = []struct{ unit, letters string }{
	{"year", "Yy%"}, {"month", "mbBh"}, {"day", "daAwujUWVG"}, {"hour", "HIp"}, {"minute", "M"},
}

var formatSpecifier = regexp.MustCompile(`%-?(.?)`)

// witnesses returns monotonic expressions that determine a term: it has the same value in two rows
// if each of them has. A field that the term uses in any other way is its own witness.
func (d *Dataset) witnesses(expr *pg.Node) (byField map[int][]*pg.Node) {
	byField = map[int][]*pg.Node{}
	pgtree.Walk(expr, func(n *pg.Node) bool {
		if sides, m := d.comparisonWitnesses(n.GetAExpr()); m != nil {
			byField[m.field] = append(byField[m.field], sides...)
			return false
		}
		witness, m := n, d.monotonic(n)
		if m == nil {
			witness, m = d.cycleWitness(usualBranch(n).GetFuncCall())
		}
		if ref := n.GetColumnRef(); m == nil && ref != nil {
			witness = pgtree.Column(pgtree.Strings(ref.Fields)[0])
			m = d.monotonic(witness)
		}
		if m != nil && !slices.ContainsFunc(byField[m.field], func(other *pg.Node) bool { return pgtree.Equal(other, witness) }) {
			byField[m.field] = append(byField[m.field], witness)
		}
		return m == nil
	})
	return byField
}

// comparisonWitnesses says which side of a constant a number or time lies on.
func (d *Dataset) comparisonWitnesses(e *pg.A_Expr) (witnesses []*pg.Node, m *monotone) {
	if m = d.monotonic(e.GetLexpr()); m == nil || pgtree.Contains[*pg.Node_ColumnRef](e.Rexpr) {
		return nil, nil
	}
	ops, constants := []string{pgtree.LastName(e.Name)}, []*pg.Node{e.Rexpr}
	switch {
	case e.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN && m.family.isCalendar():
		ops, constants = []string{">=", "<="}, e.Rexpr.GetList().Items
		if isBareString(constants[0]) != isBareString(constants[1]) {
			return nil, nil
		}
	case e.Kind != pg.A_Expr_Kind_AEXPR_OP || mirrored[ops[0]] == "" || mirrored[ops[0]] == ops[0]:
		return nil, nil
	}
	for i, constant := range constants {
		// The constant may be an instant, to which the subject would be cast.
		if m.family != numberFamily && !d.castKeepsOrder(m.family, instantFamily) && (!m.family.isCalendar() || !isWallTime(constant)) {
			return nil, nil
		}
		witnesses = append(witnesses, pgtree.Op(ops[i], e.Lexpr, constant))
	}
	return witnesses, m
}

// isWallTime reports whether a constant is sure not to be an instant.
func isWallTime(constant *pg.Node) bool {
	to := castFamilies[pgtree.LastName(constant.GetTypeCast().GetTypeName().GetNames())]
	return isBareString(constant) || to == dateFamily || to == timestampFamily
}

// cycleWitness turns the month of the year into the month, and so on.
func (d *Dataset) cycleWitness(call *pg.FuncCall) (*pg.Node, *monotone) {
	if call == nil {
		return nil, nil
	}
	var unit string
	var of *pg.Node
	switch name := pgtree.FuncName(call); {
	case len(call.Args) == 1:
		unit, of = cycleUnits[name], call.Args[0]
	case len(call.Args) == 2 && (name == "extract" || name == "date_part" || name == "datepart"):
		unit, of = cycleUnits[strings.ToLower(textLiteral(call.Args[0]))], call.Args[1]
	case len(call.Args) == 2 && name == "strftime":
		unit, of = formatUnit(textLiteral(call.Args[1])), call.Args[0]
	case len(call.Args) >= 2 && strings.HasPrefix(name, "weft_to_char_timestamp") && textLiteral(call.Args[1]) != "":
		if within := picture.Of(textLiteral(call.Args[1])).Within(); within != pgtime.Microseconds {
			unit, of = string(within), call.Args[0]
		}
	}
	m := d.monotonic(of)
	if unit == "" || m == nil || !m.family.isCalendar() {
		return nil, nil
	}
	return pgtree.Call("date_trunc", pgtree.Text(unit), of), m
}

func formatUnit(format string) string {
	finest := -1
	for _, match := range formatSpecifier.FindAllStringSubmatch(format, -1) {
		i := slices.IndexFunc(formatUnits, func(u struct{ unit, letters string }) bool { return strings.Contains(u.letters, match[1]) })
		if i < 0 {
			return ""
		}
		finest = max(finest, i)
	}
	if finest < 0 {
		return ""
	}
	return formatUnits[finest].unit
}

// usefulWitnesses is nil where the field itself is one, since that proves nothing that its bounds do not.
func (d *Dataset) usefulWitnesses(witnesses []*pg.Node) []*pg.Node {
	if slices.ContainsFunc(witnesses, func(w *pg.Node) bool { return d.fieldOf(w) >= 0 }) {
		return nil
	}
	return witnesses
}
