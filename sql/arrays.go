package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// maxDimensions is PostgreSQL's limit.
const maxDimensions = 6

// spellArrayLiterals turns '{1,2}'::int[] into ARRAY['1'::int, '2'::int]; DuckDB reads only '[1,2]'.
func spellArrayLiterals(n *pg.Node) error {
	cast := n.GetTypeCast()
	if !isArrayLiteral(cast.GetArg()) || len(cast.TypeName.ArrayBounds) == 0 {
		return nil
	}
	array, _, err := parseArray(cast.Arg, cast.TypeName)
	if err != nil {
		return err
	}
	if len(array.GetAArrayExpr().Elements) == 0 {
		cast.Arg = array
	} else {
		n.Node = array.Node
	}
	return nil
}

// spreadArrayComparisons turns x = ANY('{1,2}') into x IN ('1', '2'), and <> ALL into NOT IN. In a
// list each string takes the type of x, as in PostgreSQL, and DuckDB can push the filter into a scan.
func spreadArrayComparisons(n *pg.Node) error {
	expr := n.GetAExpr()
	isAny := expr.GetKind() == pg.A_Expr_Kind_AEXPR_OP_ANY
	if !isAny && expr.GetKind() != pg.A_Expr_Kind_AEXPR_OP_ALL {
		return nil
	}
	literal, arrayType := expr.Rexpr, (*pg.TypeName)(nil)
	if cast := literal.GetTypeCast(); len(cast.GetTypeName().GetArrayBounds()) > 0 {
		literal, arrayType = cast.Arg, cast.TypeName
	}
	if !isArrayLiteral(literal) {
		return nil
	}
	_, elements, err := parseArray(literal, arrayType)
	switch op := pgtree.LastName(expr.Name); {
	case err != nil:
		return err
	case len(elements) == 0:
		n.Node = pgtree.Bool(!isAny).Node
	case isAny && op == "=", !isAny && op == "<>":
		expr.Kind, expr.Name, expr.Rexpr = pg.A_Expr_Kind_AEXPR_IN, pgtree.Names(op), pg.MakeListNode(elements)
	}
	return nil
}

func isArrayLiteral(n *pg.Node) bool {
	text, _ := stringOf(n)
	return strings.HasPrefix(strings.TrimLeft(text, arraySpace), "{")
}

const arraySpace = " \t\n\r\v\f"

// parseArray reads PostgreSQL's text for an array. It returns an ARRAY[...] and, flat, the elements
// in it, each cast to the element of arrayType unless that is nil.
func parseArray(literal *pg.Node, arrayType *pg.TypeName) (array *pg.Node, elements []*pg.Node, err error) {
	text, _ := stringOf(literal)
	r := arrayReader{rest: text, arrayType: arrayType}
	array = r.array(1)
	if r.skipSpace(); r.malformed || r.rest != "" {
		return nil, nil, errs.New(errs.InvalidText, "malformed array literal: %q", text).
			WithHint(`Write the elements between braces, as in '{1,NULL,"a b"}'.`)
	}
	return array, r.elements, nil
}

type arrayReader struct {
	rest      string
	arrayType *pg.TypeName
	elements  []*pg.Node
	malformed bool
}

func (r *arrayReader) skipSpace() { r.rest = strings.TrimLeft(r.rest, arraySpace) }

func (r *arrayReader) accept(mark string) (found bool) {
	r.skipSpace()
	r.rest, found = strings.CutPrefix(r.rest, mark)
	return found
}

func (r *arrayReader) array(depth int) *pg.Node {
	array := &pg.A_ArrayExpr{Location: -1}
	r.malformed = r.malformed || !r.accept("{") || depth > maxDimensions
	for !r.malformed && !r.accept("}") {
		r.malformed = len(array.Elements) > 0 && !r.accept(",")
		if r.skipSpace(); strings.HasPrefix(r.rest, "{") {
			array.Elements = append(array.Elements, r.array(depth+1))
		} else {
			r.elements = append(r.elements, r.typed(r.element()))
			array.Elements = append(array.Elements, r.elements[len(r.elements)-1])
		}
	}
	return &pg.Node{Node: &pg.Node_AArrayExpr{AArrayExpr: array}}
}

func (r *arrayReader) element() *pg.Node {
	quoted := r.accept(`"`)
	ends := `,{}"`
	if quoted {
		ends = `"`
	}
	var value []byte
	// Unquoted, trailing space is dropped, but not as far back as an escaped character.
	escapedTo := 0
	for r.rest != "" && strings.IndexByte(ends, r.rest[0]) < 0 {
		if r.rest[0] == '\\' && len(r.rest) > 1 {
			r.rest, escapedTo = r.rest[1:], len(value)+1
		}
		value, r.rest = append(value, r.rest[0]), r.rest[1:]
	}
	if quoted {
		r.malformed = r.malformed || !r.accept(`"`)
		return pgtree.Text(string(value))
	}
	text := string(value[:escapedTo]) + strings.TrimRight(string(value[escapedTo:]), arraySpace)
	r.malformed = r.malformed || text == ""
	if escapedTo == 0 && strings.EqualFold(text, "null") {
		return pgtree.Null()
	}
	return pgtree.Text(text)
}

func (r *arrayReader) typed(value *pg.Node) *pg.Node {
	if r.arrayType == nil {
		return value
	}
	element := &pg.TypeName{Names: r.arrayType.Names, Typmods: r.arrayType.Typmods, Typemod: -1}
	return pgtree.Clone(&pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: value, TypeName: element}}})
}

// ArrayElements returns the constants that x = ANY(array) compares x with, if the array is written as
// a string. Otherwise it returns the array as it is.
func ArrayElements(array *pg.Node) (elements []*pg.Node, other *pg.Node) {
	comparison := &pg.A_Expr{Kind: pg.A_Expr_Kind_AEXPR_OP_ANY, Name: pgtree.Names("="), Rexpr: array}
	if spreadArrayComparisons(&pg.Node{Node: &pg.Node_AExpr{AExpr: comparison}}) != nil || comparison.Kind != pg.A_Expr_Kind_AEXPR_IN {
		return nil, array
	}
	return comparison.Rexpr.GetList().Items, nil
}
