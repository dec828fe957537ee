package def

import (
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// Expr is an expression with DuckDB's meaning. Type must be just the type that DuckDB gives it, with As
// set where PostgreSQL would name another.
type Expr struct {
	Node *pg.Node
	Type types.Type
	// From is the call that the expression stands for, if any, so that floor can see that it is given a quotient.
	From *Call
}

// Call is one use of a Function.
type Call struct {
	Function *Function
	// Args have the parameters' types as PostgreSQL sees them, but a Builder gets each as it is held: a
	// numeric may be any exact number, and a timestamp may count nanoseconds. Defaults are filled in, a
	// variadic list is flat, and the expressions of WITHIN GROUP come last. A string that is given
	// for a text parameter is still a bare literal.
	Args []Expr
	// Result is the declared type with polymorphism settled; for a cast, it has the target's modifiers.
	Result types.Type
	// Assigned is set for the cast of a value that is being stored, which may refuse what an explicit one cuts.
	Assigned bool
	// Clauses has the DISTINCT, ORDER BY, FILTER and OVER of an aggregate, already lowered.
	Clauses *pg.FuncCall
	Zone    *time.Location
	Lowerer
}

// Lowerer lets one definition use others.
type Lowerer interface {
	// Lower gives an expression in PostgreSQL's SQL its meaning, with $1, $2 and so on standing for args.
	// It may have subqueries.
	Lower(expression string, args ...Expr) (Expr, error)
	// Convert casts as CAST does.
	Convert(e Expr, to types.Type) (Expr, error)
	// Comparable returns what stands for a value where it is compared, sorted or grouped.
	Comparable(e Expr) (Expr, error)
	// ReadsDataset reports whether the statement reads one, whose summaries the planner may use.
	ReadsDataset() bool
}

// Output is a value as a client would be sent it. That is its cast to text, but that a boolean is t or f and a char(n) keeps its padding.
func (c *Call) Output(e Expr) (Expr, error) {
	text := types.Of(types.Varchar)
	switch pgtypes.Name(e.Type) {
	case "bool":
		return c.SQL("left($1::text, 1)", text, e), nil
	case "text", "varchar", "bpchar":
		return Held(e, text), nil
	}
	return c.Convert(e, text)
}

// Text returns the value of a string literal, which may be under a cast.
func (e Expr) Text() (string, bool) {
	s := e.literal().GetSval()
	return s.GetSval(), s != nil
}

// Int returns the value of an integer literal, which may be under a cast or have come as a parameter.
func (e Expr) Int() (int64, bool) {
	c := e.literal()
	if c.GetIval() != nil {
		return int64(c.GetIval().Ival), true
	}
	n, err := strconv.ParseInt(c.GetFval().GetFval()+c.GetSval().GetSval(), 10, 64)
	return n, err == nil && e.Type.IsInteger()
}

// Spelling returns the text of a number or a string, which may be under a cast. It is empty for anything else.
func (e Expr) Spelling() string {
	c := e.literal()
	if c.GetIval() != nil {
		return strconv.Itoa(int(c.GetIval().Ival))
	}
	return c.GetFval().GetFval() + c.GetSval().GetSval()
}

// IsNull reports whether the expression is the literal NULL, which may be under a cast.
func (e Expr) IsNull() bool { return e.literal().GetIsnull() }

func (e Expr) literal() *pg.A_Const {
	if cast := e.Node.GetTypeCast(); cast != nil {
		return cast.Arg.GetAConst()
	}
	return e.Node.GetAConst()
}

// Literal is a constant, spelled as DuckDB reads that type.
func Literal(text string, t types.Type) Expr { return Held(Expr{Node: pgtree.Text(text)}, t) }

// Held casts with DuckDB's meaning.
func Held(e Expr, t types.Type) Expr {
	if e.Type.ID == t.ID && e.Type.Equal(t) {
		return Expr{Node: e.Node, Type: t}
	}
	return Expr{Node: pgtree.CastTo(e.Node, typeName(t)), Type: t}
}

// plainTypes are spelled in PostgreSQL's way, which is how the planner knows them.
var plainTypes = map[types.ID]bool{
	types.Boolean: true, types.SmallInt: true, types.Integer: true, types.BigInt: true, types.Float: true, types.Double: true,
	types.Date: true, types.Time: true, types.Timestamp: true, types.TimestampTZ: true, types.Interval: true, types.Varchar: true,
}

// typeName spells a type for a cast or a column, so that DuckDB holds values as t says.
func typeName(t types.Type) *pg.TypeName {
	name := &pg.TypeName{Typemod: -1, Location: -1}
	switch {
	case plainTypes[t.ID]:
		name.Names = pgtree.Names(pgtypes.Name(types.Of(t.ID)))
	case t.ID == types.Decimal:
		name.Names, name.Typmods = pgtree.Names("numeric"), []*pg.Node{pgtree.Int(int64(t.Precision)), pgtree.Int(int64(t.Scale))}
	case t.ID == types.HugeInt || t.ID == types.Numeric:
		name.Names = pgtree.Names(strings.ToLower(string(t.ID)))
	default:
		return pgtree.RawType(t.String())
	}
	return name
}
