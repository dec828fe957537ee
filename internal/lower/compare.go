package lower

import (
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func isComparison(op string) bool {
	return op == "=" || op == "<>" || op == "<" || op == "<=" || op == ">" || op == ">="
}

// comparable returns what stands for a value where it is compared. If that is the value, the Node is the same one.
func (l *lowerer) comparable(e expr) expr {
	name := pgtypes.Name(e.Type)
	if element, isList := pgtypes.Element(e.Type); isList && name != "json" {
		variable := expr{Node: pgtree.Variable("lowered_element"), Type: element}
		if each := l.comparable(variable); each.Node != variable.Node {
			return expr{Node: pgtree.Call("list_transform", e.Node, pgtree.Lambda([]*pg.Node{variable.Node}, each.Node)), Type: pgtypes.ArrayOf(each.Type)}
		}
	}
	if name == "record" {
		return l.comparableRow(e)
	}
	for _, f := range l.overloads("comparable") {
		if f.Params[0].Type == name {
			if key := l.apply(&def.Call{Function: f, Args: []expr{e}, Result: f.ResultType()}); !pgtree.Equal(key.Node, e.Node) {
				return key
			}
		}
	}
	return e
}

// canonical gives equal values one spelling, where that leaves their type as it is.
func (l *lowerer) canonical(e expr) expr {
	if key := l.comparable(e); key.Type.Equal(e.Type) && pgtypes.Name(key.Type) == pgtypes.Name(e.Type) {
		return key
	}
	return e
}

// comparables readies values to be compared with one another. It adds no cast that DuckDB would make
// by itself, so that the planner still sees plain columns and constants.
func (l *lowerer) comparables(op string, values []expr) []expr {
	name, clash := commonName(typesOf(values))
	if clash != nil {
		if !slices.ContainsFunc(values, func(e expr) bool { return !isUnknown(e.Type) && !e.Type.IsInteger() }) {
			return values
		}
		if slices.ContainsFunc(values, func(e expr) bool { return !castsImplicitly(pgtypes.Name(e.Type), "text") }) {
			fail(noOperator(op, clash))
		}
		name = "text"
	}
	switch has := func(name string) bool {
		return slices.ContainsFunc(values, func(e expr) bool { return pgtypes.Name(e.Type) == name })
	}; {
	case name == "float4" && slices.ContainsFunc(values, func(e expr) bool { return e.Type.IsExact() || e.Type.ID == types.Numeric }):
		name = "float8"
	case has("bpchar") && !has("text") && !has("name"):
		name = "bpchar"
	case categoryOf(name) == 'S' && (name != "name" || has("text")):
		name = "text"
	}
	if categoryOf(name) == 'A' {
		values, _ = l.unify(op, values, false)
	}
	ready, unbounded := make([]expr, len(values)), false
	for i, e := range values {
		ready[i] = l.operand(e, name, values[0].Type, values[len(values)-1].Type)
		unbounded = unbounded || ready[i].Type.ID == types.Numeric
	}
	// DuckDB compares in one DECIMAL, in which a long constant may leave no room for the other side.
	const longConstant = 20
	if name == "numeric" && slices.ContainsFunc(ready, func(e expr) bool { return e.Type.Precision > longConstant && isConstant(e.Node) }) {
		unbounded = unbounded || commonNumeric(ready, false).ID == types.Numeric
	}
	// DuckDB orders these only among their own kind, and would take a date or a timestamp to be in UTC.
	fine := slices.IndexFunc(values, func(e expr) bool {
		return (e.Type.ID == types.TimestampTZNS || e.Type.ID == types.TimeNS) && pgtypes.Name(e.Type) == name
	})
	for i, e := range ready {
		if unbounded {
			e = l.hold(e, numeric)
		} else if fine >= 0 && !isUnknown(e.Type) && !e.IsNull() {
			e = l.hold(e, values[fine].Type)
		}
		ready[i] = l.comparable(e)
	}
	return ready
}

// nanoseconds matches a time with more digits than PostgreSQL keeps.
var nanoseconds = regexp.MustCompile(`:\d\d\.\d{7}`)

// mostExactDigits is how many digits of a decimal DuckDB turns into the nearest double.
const mostExactDigits = 15

func (l *lowerer) operand(e expr, name string, ends ...types.Type) expr {
	category := categoryOf(name)
	switch literal, _ := e.Text(); {
	case e.Node.GetAConst().GetIsnull() && name != "numeric":
		return e
	case !isUnknown(e.Type):
	case nanoseconds.MatchString(literal) && slices.ContainsFunc(ends, func(t types.Type) bool { return t.TicksPerSecond() > 1e6 }),
		slices.ContainsFunc(ends, isDuckDBsOwn):
		return e
	case e.Node.GetAConst().GetIsnull():
		return def.Held(expr{Node: e.Node}, int4)
	default:
		e = l.cast(e, def.Type(name), false)
	}
	// A bare string takes the other side's type.
	if cast := e.Node.GetTypeCast(); cast.GetArg().GetAConst().GetSval() != nil && e.Type.ID == types.Timestamp &&
		len(ends) == 2 && ends[0].ID != types.Date && slices.ContainsFunc(ends, isUnknown) && slices.ContainsFunc(ends, func(t types.Type) bool { return t.ID == types.Timestamp }) {
		return expr{Node: cast.Arg, Type: e.Type}
	}
	switch {
	case name == "timestamptz" && e.Type.ID == types.TimestampNS:
		e = l.cast(e, def.Type(name), false)
	case pgtypes.Name(e.Type) == name, category == 'D' && name != "timetz", category == 'A':
	case name == "float8" && e.Type.IsExact() && (e.Type.Precision <= mostExactDigits || !isConstant(e.Node)):
	case category == 'N' && name != "float8" && name != "float4" && e.Type.IsExact():
	default:
		e = l.cast(e, def.Type(name), false)
	}
	return e
}

func noOperator(op string, operands []types.Type) *errs.Error {
	spelled := op + " " + pgtypes.Shown(operands[len(operands)-1])
	if len(operands) > 1 {
		spelled = pgtypes.Shown(operands[0]) + " " + spelled
	}
	return errs.New(errs.UndefinedFunction, "operator does not exist: %s", spelled).WithHint("You might need to add explicit type casts.")
}

func (l *lowerer) compare(op string, a, b expr) expr {
	if a.Type.As == "record" && b.Type.As == "record" {
		return l.compareRecords(op, a, b)
	}
	both := l.comparables(op, []expr{a, b})
	return expr{Node: pgtree.Op(op, both[0].Node, both[1].Node), Type: boolean}
}

func (l *lowerer) distinctFrom(x *pg.A_Expr, a, b expr) expr {
	if a.Type.As == "record" && b.Type.As == "record" && len(a.Type.Fields) == len(b.Type.Fields) {
		var differences []*pg.Node
		others := l.fieldsOf(b)
		for i, field := range l.fieldsOf(a) {
			differences = append(differences, l.distinctFrom(&pg.A_Expr{Kind: pg.A_Expr_Kind_AEXPR_DISTINCT}, field.expr, others[i].expr).Node)
		}
		if x.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT {
			return expr{Node: pgtree.Not(pgtree.Or(differences...)), Type: boolean}
		}
		return expr{Node: pgtree.Or(differences...), Type: boolean}
	}
	both := l.comparables("=", []expr{a, b})
	return expr{Node: pg.MakeAExprNode(x.Kind, pgtree.Names("="), both[0].Node, both[1].Node, -1), Type: boolean}
}

func (l *lowerer) nullIf(a, b expr) expr {
	both := l.comparables("=", []expr{a, b})
	if isUnknown(a.Type) {
		a = l.cast(a, plainType(l.known(b).Type), false)
	} else if name, _ := commonName(typesOf([]expr{a, b})); categoryOf(name) == 'S' || name == "float8" && pgtypes.Name(a.Type) == "numeric" || a.Type.IsInteger() && !b.Type.IsInteger() && !isUnknown(b.Type) {
		if pgtypes.Name(a.Type) != "bpchar" {
			a = l.cast(a, plainType(both[1].Type), false)
		}
	}
	return l.template("CASE WHEN $2 = $3 THEN NULL ELSE $1 END", a.Type, l.cloned(a), both[0], both[1])
}

func (l *lowerer) between(x *pg.A_Expr) expr {
	values := l.exprs(append([]*pg.Node{x.Lexpr}, x.Rexpr.GetList().Items...))
	plain := x.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN || x.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN
	// Each bound is compared by itself, so one with no type takes the subject's, not the other bound's.
	if plain && values[0].Type.As != "record" && !isUnknown(values[0].Type) {
		for i, bound := range values[1:] {
			if bound.Node.GetParamRef() != nil || isUnknown(bound.Type) && !isUnknown(values[2-i].Type) && values[0].Type.TicksPerSecond() <= 1e6 {
				values[i+1] = l.cast(bound, plainType(values[0].Type), false)
			}
		}
		nodes := nodesOf(l.comparables(">=", values))
		return expr{Node: pg.MakeAExprNode(x.Kind, x.Name, nodes[0], pg.MakeListNode(nodes[1:]), -1), Type: boolean}
	}
	test := "$1 >= $2 AND $1 <= $3"
	if !plain {
		test += " OR $1 >= $3 AND $1 <= $2"
	}
	if x.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || x.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		test = "NOT (" + test + ")"
	}
	return l.expand(test, values...)
}
