package planner

import (
	"math"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// family is as much of a type as monotonicity depends on.
type family int

const (
	otherFamily family = iota
	numberFamily
	dateFamily
	timestampFamily
	instantFamily
	textFamily
)

func familyOf(t types.Type) family {
	switch {
	case t.IsNumber():
		return numberFamily
	case t.ID == types.Date:
		return dateFamily
	case t.IsZoned():
		return instantFamily
	case t.IsCalendar():
		return timestampFamily
	case t.ID == types.Varchar:
		return textFamily
	}
	return otherFamily
}

func (f family) isCalendar() bool {
	return f == dateFamily || f == timestampFamily || f == instantFamily
}

// monotone describes an expression that only rises, or only falls, as one field rises through
// finite values between two changes of the clocks that it reads, and no nearer to them than its reach.
type monotone struct {
	field  int
	family family
}

var castFamilies = map[string]family{
	"int2": numberFamily, "int4": numberFamily, "int8": numberFamily, "numeric": numberFamily, "float4": numberFamily,
	"float8": numberFamily, "double": numberFamily, "hugeint": numberFamily, "tinyint": numberFamily, "weft_numeric": numberFamily,
	"date": dateFamily, "timestamp": timestampFamily, "datetime": timestampFamily, "timestamptz": instantFamily,
	"text": textFamily, "varchar": textFamily,
}

// roundings are monotonic in their first argument. So are quotients, within the stretches that a probe tells apart.
var roundings = map[string]bool{
	"floor": true, "ceil": true, "ceiling": true, "round": true, "round_even": true, "trunc": true,
	"weft_floor": true, "weft_ceil": true, "weft_round": true, "weft_trunc": true, "weft_trim_scale": true, "weft_fit": true,
	"weft_float4": true, "weft_float8": true, "weft_negate": true, "weft_div": true,
}

var numericOperators = map[string]string{"weft_add": "+", "weft_subtract": "-", "weft_multiply": "*"}

// risingParts are the parts of a time that never start over.
var risingParts = map[string]bool{"year": true, "isoyear": true, "decade": true, "century": true, "millennium": true, "epoch": true, "julian": true}

// monotonic returns nil unless an expression is known to be monotonic.
func (d *Dataset) monotonic(expr *pg.Node) *monotone {
	if field := d.fieldOf(expr); field >= 0 {
		return &monotone{field, familyOf(d.fields[field].Type)}
	}
	if m := d.monotonicTime(expr); m != nil {
		return m
	}
	switch x := expr.GetNode().(type) {
	case *pg.Node_TypeCast:
		return d.monotonicCast(x.TypeCast)
	case *pg.Node_AExpr:
		return d.monotonicArithmetic(x.AExpr)
	case *pg.Node_FuncCall:
		return d.monotonicCall(x.FuncCall)
	}
	return nil
}

func (d *Dataset) monotonicCast(cast *pg.TypeCast) *monotone {
	m, to := d.monotonic(cast.Arg), castFamilies[pgtree.LastName(cast.TypeName.Names)]
	if m == nil || to == otherFamily || len(cast.TypeName.ArrayBounds) > 0 || !d.castKeepsOrder(m.family, to) {
		return nil
	}
	return &monotone{m.field, to}
}

// castKeepsOrder refuses a local time as an instant, since 02:30 on the night that skips it comes after 03:00.
func (d *Dataset) castKeepsOrder(from, to family) bool {
	if from == timestampFamily && to == instantFamily {
		return isUTC(d.Zone)
	}
	return from == to || from.isCalendar() && to.isCalendar()
}

func (d *Dataset) monotonicArithmetic(e *pg.A_Expr) *monotone {
	op := pgtree.LastName(e.Name)
	if op == "//" {
		op = "/"
	}
	if e.Kind != pg.A_Expr_Kind_AEXPR_OP || len(op) != 1 || !strings.Contains("+-*/", op) {
		return nil
	}
	m, constant := d.monotonic(e.Lexpr), e.Rexpr
	if m == nil && op != "/" {
		m, constant = d.monotonic(e.Rexpr), e.Lexpr
	}
	number, isNumber := numberLiteral(constant)
	switch {
	case m == nil:
		return nil
	// Factors are kept small so that a finite value stays finite, short of NaN from infinity times 0.
	case m.family == numberFamily && (constant == nil || isNumber && (op == "+" || op == "-" || 1e-30 < math.Abs(number)) && math.Abs(number) < 1e30):
		return m
	case op != "+" && op != "-" || op == "-" && constant == e.Lexpr:
		return nil
	case m.family == dateFamily && isNumber:
		return m
	case m.family.isCalendar() && mostSeconds(constant) >= 0:
		return &monotone{m.field, max(m.family, timestampFamily)}
	}
	return nil
}

func (d *Dataset) monotonicCall(call *pg.FuncCall) *monotone {
	var m *monotone
	position := -1
	for i, arg := range call.Args {
		if pgtree.Contains[*pg.Node_ColumnRef](arg) {
			if position >= 0 || arg.GetNamedArgExpr() != nil {
				return nil
			}
			m, position = d.monotonic(arg), i
		}
	}
	if m == nil {
		return nil
	}
	name, first := pgtree.FuncName(call), ""
	if position == 1 {
		first = strings.ToLower(textLiteral(call.Args[0]))
	}
	alone := len(call.Args) == 1
	switch {
	case m.family == numberFamily && position == 0 && (roundings[name] || quotients[name]):
		return m
	case m.family == numberFamily && numericOperators[name] != "" && len(call.Args) == 2:
		return d.monotonicArithmetic(pgtree.Op(numericOperators[name], call.Args[0], call.Args[1]).GetAExpr())
	case m.family == numberFamily && alone && name == "to_timestamp" && isUTC(d.Zone):
		return &monotone{m.field, instantFamily}
	case !m.family.isCalendar():
		return nil
	case alone && name == "date":
		return &monotone{m.field, dateFamily}
	case position == 1 && len(call.Args) == 2 && (name == "date_trunc" || name == "datetrunc") && first != "":
		return &monotone{m.field, max(m.family, timestampFamily)}
	case position == 1 && len(call.Args) == 2 && name == "time_bucket" && (m.family != instantFamily || isUTC(d.Zone)):
		return m
	case position == 1 && (name == "extract" || name == "date_part" || name == "datepart") && risingParts[first],
		alone && (risingParts[name] || name == "epoch_ms" || name == "epoch_us"):
		return &monotone{m.field, numberFamily}
	case position == 1 && name == "timezone" && (first == "utc" || strings.EqualFold(first, d.Zone.String())) && m.family == instantFamily:
		return &monotone{m.field, timestampFamily}
	}
	return nil
}
