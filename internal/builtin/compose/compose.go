// Package compose builds expressions whose shape follows a nested type, out of DuckDB's lambdas.
package compose

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// The types that most expressions have.
var (
	Bool = types.Of(types.Boolean)
	Int  = types.Of(types.Integer)
	Text = types.Of(types.Varchar)
)

// Composer builds the expression of one call. It keeps the first error, so that steps can be nested.
type Composer struct {
	*def.Call
	err       error
	variables []*pg.Node
}

// Define is def.Built for a function of a Composer.
func Define(signature string, build func(*Composer) def.Expr) def.Function {
	return def.Built(signature, Builder(build))
}

// Builder adapts a function of a Composer.
func Builder(build func(*Composer) def.Expr) def.Builder {
	return func(call *def.Call) (def.Expr, error) {
		c := &Composer{Call: call}
		e := build(c)
		return e, c.err
	}
}

// Fail makes the call an error, and returns a stand-in.
func (c *Composer) Fail(err error) def.Expr {
	if c.err == nil {
		c.err = err
	}
	return Null(Text)
}

// Cast converts with PostgreSQL's meaning.
func (c *Composer) Cast(e def.Expr, to types.Type) def.Expr {
	converted, err := c.Convert(e, to)
	if err != nil {
		c.Fail(err)
		return Null(to)
	}
	return converted
}

// Postgres fills in an expression that has PostgreSQL's meaning.
func (c *Composer) Postgres(expression string, args ...def.Expr) def.Expr {
	e, err := c.Lower(expression, args...)
	if err != nil {
		return c.Fail(err)
	}
	return e
}

func (c *Composer) variable(t types.Type) def.Expr {
	node := pgtree.Variable(fmt.Sprint("item_", len(c.variables)))
	c.variables = append(c.variables, node)
	return def.Expr{Node: node, Type: t}
}

// Let computes values once, and lets body use them inside lambdas. Put there directly, a subquery would
// be refused, and a variable of another Composer might be captured.
func (c *Composer) Let(body func(values []def.Expr) def.Expr, values ...def.Expr) def.Expr {
	values = slices.Clone(values)
	var variables, bound []*pg.Node
	for i, value := range values {
		if _, isText := value.Text(); isText || value.Node.GetAConst() != nil || value.Node.GetColumnRef() != nil || slices.Contains(c.variables, value.Node) {
			continue
		}
		values[i] = c.variable(value.Type)
		variables, bound = append(variables, pgtree.Clone(values[i].Node)), append(bound, value.Node)
	}
	e := body(values)
	if len(bound) == 0 {
		return e
	}
	return def.Expr{Node: pgtree.Invoke(variables, bound, pgtree.Clone(e.Node)), Type: e.Type}
}

func lambda(body def.Expr, variable *pg.Node) *pg.Node {
	return pgtree.Clone(pgtree.Lambda([]*pg.Node{variable}, body.Node))
}

// Each replaces every element of a list.
func (c *Composer) Each(list def.Expr, replace func(element def.Expr) def.Expr) def.Expr {
	element := c.variable(list.Type.Fields[0].Type)
	body := replace(element)
	if body.Node == element.Node {
		return def.Expr{Node: list.Node, Type: pgtypes.ArrayOf(body.Type)}
	}
	return Duck("list_transform", pgtypes.ArrayOf(body.Type), list, def.Expr{Node: lambda(body, element.Node)})
}

// Filter keeps the elements of a list for which a condition is true.
func (c *Composer) Filter(list def.Expr, keep func(element def.Expr) def.Expr) def.Expr {
	element := c.variable(list.Type.Fields[0].Type)
	return Duck("list_filter", list.Type, list, def.Expr{Node: lambda(keep(element), element.Node)})
}

// Duck calls one of DuckDB's functions.
func Duck(name string, result types.Type, args ...def.Expr) def.Expr {
	return def.Expr{Node: pgtree.Call(name, nodes(args)...), Type: result}
}

// nodes copies leaves, which is what Let hands out for repeated use, so that no node has two parents.
func nodes(args []def.Expr) []*pg.Node {
	list := make([]*pg.Node, len(args))
	for i, arg := range args {
		if list[i] = arg.Node; arg.Node.GetColumnRef() != nil || arg.Node.GetInlineCodeBlock() != nil {
			list[i] = pgtree.Clone(arg.Node)
		}
	}
	return list
}

// Go calls a function that is written in Go and takes no variadic list.
func Go(f def.Function, args ...def.Expr) def.Expr {
	held := make([]def.Expr, len(args))
	for i, arg := range args {
		held[i] = def.Held(arg, def.Type(f.Params[i].Type))
	}
	result := f.ResultType()
	if f.GivesSet {
		result = pgtypes.ArrayOf(result)
	}
	return Duck(f.DuckName(), result, held...)
}

// String is a constant.
func String(text string) def.Expr { return def.Expr{Node: pgtree.Text(text), Type: Text} }

// Integer is a constant.
func Integer(n int) def.Expr { return def.Expr{Node: pgtree.Int(int64(n)), Type: Int} }

// Null is a constant.
func Null(t types.Type) def.Expr { return def.Held(def.Expr{Node: pgtree.Null()}, t) }

// List is ARRAY[…] of values that are all held as element.
func List(element types.Type, values ...def.Expr) def.Expr {
	node := pgtree.Array(nodes(values)...)
	if len(values) == 0 {
		return def.Held(def.Expr{Node: node}, pgtypes.ArrayOf(element))
	}
	return def.Expr{Node: node, Type: pgtypes.ArrayOf(element)}
}

// Field is a struct's member, counted from 0.
func Field(row def.Expr, i int) def.Expr {
	return Duck("struct_extract_at", row.Type.Fields[i].Type, row, Integer(i+1))
}

// Struct packs values under the names of columns.
func Struct(columns []types.Column, values ...def.Expr) def.Expr {
	t, args := def.Type("record"), make([]*pg.Node, len(values))
	for i, value := range nodes(values) {
		t.Fields = append(t.Fields, types.Column{Name: columns[i].Name, Type: values[i].Type})
		args[i] = pgtree.NamedArg(columns[i].Name, value)
	}
	return def.Expr{Node: pgtree.Call("struct_pack", args...), Type: t}
}

// Output is a value as a client would be sent it.
func (c *Composer) Output(e def.Expr) def.Expr {
	text, err := c.Call.Output(e)
	if err != nil {
		return c.Fail(err)
	}
	return text
}

// Joiner is the function behind Join.
var Joiner = def.Go("_join(text[], text, text, text) text", func(args []any) (any, error) {
	var text strings.Builder
	text.WriteString(args[1].(string))
	separator := ""
	for _, part := range args[0].([]any) {
		if part != nil {
			text.WriteString(separator)
			text.WriteString(part.(string))
			separator = args[2].(string)
		}
	}
	text.WriteString(args[3].(string))
	return text.String(), nil
})

// Join writes the texts of a list that are not NULL between two brackets.
func Join(list def.Expr, opening string, separator def.Expr, closing string) def.Expr {
	return Go(Joiner, list, String(opening), separator, String(closing))
}
