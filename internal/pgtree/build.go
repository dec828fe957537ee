package pgtree

import (
	"math"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// nowhere is the location of a node that no text was parsed for.
const nowhere = -1

// FuncName is the last part of a function's name, in lower case.
func FuncName(call *pg.FuncCall) string {
	return strings.ToLower(LastName(call.GetFuncname()))
}

// LastName is the last part of a dotted name, or "" if that is a star.
func LastName(parts []*pg.Node) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1].GetString_().GetSval()
}

// EndsInStar reports whether the last part of a dotted name is a star.
func EndsInStar(parts []*pg.Node) bool {
	return len(parts) > 0 && parts[len(parts)-1].GetAStar() != nil
}

// Strings reads a list of names.
func Strings(parts []*pg.Node) []string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.GetString_().GetSval()
	}
	return names
}

// Names makes a list of names.
func Names(names ...string) []*pg.Node {
	parts := make([]*pg.Node, len(names))
	for i, name := range names {
		parts[i] = pg.MakeStrNode(name)
	}
	return parts
}

// Column refers to a column by the parts of its name.
func Column(names ...string) *pg.Node { return pg.MakeColumnRefNode(Names(names...), nowhere) }

// Star is *.
func Star() *pg.Node { return pg.MakeColumnRefNode([]*pg.Node{pg.MakeAStarNode()}, nowhere) }

// Text is a string literal.
func Text(s string) *pg.Node { return pg.MakeAConstStrNode(s, nowhere) }

// Int is an integer literal. Past 32 bits it is a Float node of digits, as the parser makes it.
func Int(n int64) *pg.Node {
	if n < -math.MaxInt32 || n > math.MaxInt32 {
		return Number(strconv.FormatInt(n, 10))
	}
	return pg.MakeAConstIntNode(n, nowhere)
}

// Number is a numeric literal. The digits are printed as they are, so they must not be a user's text.
func Number(digits string) *pg.Node {
	return constant(&pg.A_Const{Val: &pg.A_Const_Fval{Fval: &pg.Float{Fval: digits}}})
}

// Bool is TRUE or FALSE.
func Bool(b bool) *pg.Node {
	return constant(&pg.A_Const{Val: &pg.A_Const_Boolval{Boolval: &pg.Boolean{Boolval: b}}})
}

// Null is NULL.
func Null() *pg.Node { return constant(&pg.A_Const{Isnull: true}) }

func constant(c *pg.A_Const) *pg.Node {
	c.Location = nowhere
	return &pg.Node{Node: &pg.Node_AConst{AConst: c}}
}

// Cast converts to a type in DuckDB's spelling, which is printed as it is.
func Cast(n *pg.Node, duckType string) *pg.Node { return CastTo(n, RawType(duckType)) }

// CastTo converts to a type as a tree names it.
func CastTo(n *pg.Node, t *pg.TypeName) *pg.Node {
	return &pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: n, TypeName: t, Location: nowhere}}}
}

// Call calls a function.
func Call(name string, args ...*pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_FuncCall{FuncCall: &pg.FuncCall{
		Funcname: Names(name), Args: args, Funcformat: pg.CoercionForm_COERCE_EXPLICIT_CALL, Location: nowhere,
	}}}
}

// NamedArg is name => value, for a Call.
func NamedArg(name string, value *pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_NamedArgExpr{NamedArgExpr: &pg.NamedArgExpr{Name: name, Arg: value, Argnumber: -1, Location: nowhere}}}
}

// Array is ARRAY[…].
func Array(elements ...*pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_AArrayExpr{AArrayExpr: &pg.A_ArrayExpr{Elements: elements, Location: nowhere}}}
}

// Op applies an operator; left is nil for a prefix one.
func Op(op string, left, right *pg.Node) *pg.Node {
	return pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, Names(op), left, right, nowhere)
}

// And joins the terms that are not nil. With none it is TRUE.
func And(terms ...*pg.Node) *pg.Node { return join(pg.BoolExprType_AND_EXPR, terms) }

// Or joins the terms that are not nil. With none it is FALSE.
func Or(terms ...*pg.Node) *pg.Node { return join(pg.BoolExprType_OR_EXPR, terms) }

// Not negates.
func Not(n *pg.Node) *pg.Node {
	return pg.MakeBoolExprNode(pg.BoolExprType_NOT_EXPR, []*pg.Node{n}, nowhere)
}

func join(op pg.BoolExprType, terms []*pg.Node) *pg.Node {
	var present []*pg.Node
	for _, term := range terms {
		if term != nil {
			present = append(present, term)
		}
	}
	switch len(present) {
	case 0:
		return Bool(op == pg.BoolExprType_AND_EXPR)
	case 1:
		return present[0]
	}
	return pg.MakeBoolExprNode(op, present, nowhere)
}

// Target is an entry of a select list; name may be empty.
func Target(value *pg.Node, name string) *pg.Node {
	return pg.MakeResTargetNodeWithNameAndVal(name, value, nowhere)
}

// Select is SELECT targets FROM from.
func Select(targets []*pg.Node, from ...*pg.Node) *pg.Node {
	return Query(&pg.SelectStmt{
		TargetList: targets, FromClause: from,
		Op: pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT,
	})
}

// Query wraps a SELECT, such as an arm of a UNION, in a node.
func Query(s *pg.SelectStmt) *pg.Node { return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: s}} }

// Subquery is (query) AS alias, for a FROM clause.
func Subquery(query *pg.Node, alias *pg.Alias) *pg.Node {
	return &pg.Node{Node: &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{Subquery: query, Alias: alias}}}
}

// SelectAll is SELECT * FROM from.
func SelectAll(from *pg.Node) *pg.Node { return Select([]*pg.Node{Target(Star(), "")}, from) }

// Table wraps a relation's name in a node.
func Table(name *pg.RangeVar) *pg.Node { return &pg.Node{Node: &pg.Node_RangeVar{RangeVar: name}} }

// IsNull is value IS NULL.
func IsNull(value *pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_NullTest{NullTest: &pg.NullTest{Arg: value, Nulltesttype: pg.NullTestType_IS_NULL}}}
}
