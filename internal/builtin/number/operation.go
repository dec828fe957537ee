package number

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

type number = numeric.Number

// operation is computed in Go, from numbers of any type that are read as they are held.
// Stored defaults and checks may have its name.
type operation struct {
	name    string
	params  int
	result  types.Type
	compute func(args []number) (number, error)
}

func nary(name string, params int, compute func([]number) (number, error)) operation {
	return operation{"weft_" + name, params, numericType, compute}
}

func unary(name string, compute func(number) (number, error)) operation {
	return nary(name, 1, func(args []number) (number, error) { return compute(args[0]) })
}

func binary(name string, compute func(a, b number) (number, error)) operation {
	return nary(name, 2, func(args []number) (number, error) { return compute(args[0], args[1]) })
}

func infallible(compute func(number) number) func(number) (number, error) {
	return func(n number) (number, error) { return compute(n), nil }
}

func same(n number) (number, error) { return n, nil }

func (o operation) giving(t types.Type) operation {
	o.result = t
	return o
}

// fold computes a numeric from constants. An error waits until the query runs, since a CASE may avoid it.
func (o operation) fold(args ...def.Expr) (def.Expr, bool) {
	values := make([]number, len(args))
	for i, arg := range args {
		var known bool
		if values[i], known = exactValue(arg); !known || o.result.ID != types.Numeric {
			return def.Expr{}, false
		}
	}
	result, err := o.compute(values)
	return exactConstant(result), err == nil
}

func (o operation) of(args ...def.Expr) def.Expr {
	if folded, ok := o.fold(args...); ok {
		return folded
	}
	nodes := make([]*pg.Node, len(args))
	for i, arg := range args {
		nodes[i] = arg.Node
		// An operation reads a number as the cast would.
		if cast := arg.Node.GetTypeCast(); cast != nil && arg.From != nil && arg.Type.ID == types.Numeric && isFloatCast(arg.From) {
			nodes[i] = cast.Arg
		}
	}
	return def.Expr{Node: pgtree.Call(o.name, nodes...), Type: o.result}
}

func isFloatCast(c *def.Call) bool { return c.Function.Name == "cast" && c.Args[0].Type.IsFloat() }

func (o operation) build(c *def.Call) (def.Expr, error) { return o.of(c.Args...), nil }

func (o operation) kernel() duck.Kernel {
	start := func(args []duck.Vector, out *duck.Output) func(int) error {
		readers, values, write := make([]func(int) (number, error), o.params), make([]number, o.params), out.Numbers()
		for i := range readers {
			readers[i] = args[i].Numbers()
		}
		return func(row int) (err error) {
			for i, read := range readers {
				if values[i], err = read(row); err != nil {
					return err
				}
			}
			result, err := o.compute(values)
			if err != nil {
				return err
			}
			return write(row, result)
		}
	}
	return duck.Kernel{Name: o.name, Params: slices.Repeat([]types.Type{types.Of(types.Unknown)}, o.params), Result: o.result, Start: start}
}
