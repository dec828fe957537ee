package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// array lowers ARRAY[…]. Element is the type that a cast around it gives, if there is one.
func (l *lowerer) array(a *pg.A_ArrayExpr, element *types.Type) expr {
	values := make([]expr, len(a.Elements))
	for i, n := range a.Elements {
		if inner := n.GetAArrayExpr(); inner != nil {
			values[i] = l.array(inner, element)
		} else if values[i] = l.expr(n); element != nil && values[i].Type.IsList() {
			values[i] = l.cast(values[i], pgtypes.ArrayOf(*element), false)
		} else if element != nil {
			values[i] = l.cast(values[i], *element, false)
		}
	}
	if len(values) > 0 {
		return l.arrayOf(values)
	}
	if element == nil {
		l.failAt(a.Location, errs.New(errs.IndeterminateType, "cannot determine type of empty array").WithHint("Cast it, as in ARRAY[]::integer[]."))
	}
	return def.Held(expr{Node: pgtree.Array()}, pgtypes.ArrayOf(*element))
}

func (l *lowerer) arrayOf(values []expr) expr {
	values, t := l.unify("ARRAY", values, l.shown || !l.ReadsDataset)
	for _, e := range values {
		if first, own := values[0].Node.GetAArrayExpr(), e.Node.GetAArrayExpr(); first != nil && own != nil && len(first.Elements) != len(own.Elements) {
			fail(errs.New(errs.ArraySubscript, "multidimensional arrays must have array expressions with matching dimensions"))
		}
	}
	return expr{Node: pgtree.Array(nodesOf(values)...), Type: pgtypes.ArrayOf(t)}
}

// field selects from a struct. A column's field stays a dotted name, which is how the planner knows it.
func (l *lowerer) field(e expr, name string) expr {
	if e.Type.ID != types.Struct && isDuckDBsOwn(e.Type) {
		return l.nativeSteps(e, pgtree.Names(name))
	}
	i := types.Find(e.Type.Fields, name)
	if e.Type.ID != types.Struct {
		fail(errs.New(errs.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, pgtypes.Shown(e.Type)))
	} else if i < 0 {
		fail(errs.New(errs.UndefinedColumn, "could not identify column %q in record data type", name))
	}
	f := e.Type.Fields[i]
	if ref := e.Node.GetColumnRef(); ref != nil {
		return expr{Node: pgtree.Column(append(pgtree.Strings(ref.Fields), f.Name)...), Type: f.Type}
	}
	return expr{Node: pgtree.Call("struct_extract", e.Node, pgtree.Text(f.Name)), Type: f.Type}
}

func (l *lowerer) indirection(arg *pg.Node, steps []*pg.Node) expr {
	e := l.expr(arg)
	for len(steps) > 0 {
		run := slices.IndexFunc(steps, func(step *pg.Node) bool { return step.GetAIndices() == nil })
		switch {
		case run == 0 && steps[0].GetAStar() != nil:
			run = 1
		case run == 0:
			e, run = l.field(e, pgtree.LastName(steps[:1])), 1
		case isDuckDBsOwn(e.Type):
			e, run = l.nativeSteps(e, steps[:1]), 1
		default:
			if run < 0 {
				run = len(steps)
			}
			e = l.subscripts(e, steps[:run])
		}
		steps = steps[run:]
	}
	return e
}

// nativeSteps subscripts a map, a struct or a ragged list, as DuckDB does.
func (l *lowerer) nativeSteps(e expr, steps []*pg.Node) expr {
	args := []expr{e}
	if indices := steps[0].GetAIndices(); indices != nil {
		for _, bound := range []**pg.Node{&indices.Lidx, &indices.Uidx} {
			if *bound != nil {
				args = append(args, l.expr(*bound))
				*bound = args[len(args)-1].Node
			}
		}
	}
	return l.asDuckDB(&pg.Node{Node: &pg.Node_AIndirection{AIndirection: &pg.A_Indirection{Arg: e.Node, Indirection: steps}}}, args)
}

func (l *lowerer) subscripts(e expr, steps []*pg.Node) expr {
	name, args := "subscript", []expr{e}
	if slices.ContainsFunc(steps, func(step *pg.Node) bool { return step.GetAIndices().IsSlice }) {
		name = "slice"
	}
	bound := func(n *pg.Node) expr {
		if n == nil {
			return expr{Node: pgtree.Null(), Type: unknown}
		}
		index := l.expr(n)
		if e.Type.IsList() || index.Type.IsNumber() {
			index = l.assign(index, types.Column{Name: "subscript", Type: int4})
		}
		return index
	}
	for _, step := range steps {
		switch indices := step.GetAIndices(); {
		case indices.IsSlice:
			args = append(args, bound(indices.Lidx), bound(indices.Uidx))
		case name == "slice":
			args = append(args, bound(pgtree.Int(1)), bound(indices.Uidx))
		default:
			args = append(args, bound(indices.Uidx))
		}
	}
	if c := l.resolve(l.overloads(name), arguments{values: args}); c != nil {
		return l.apply(c)
	}
	if name == "subscript" && len(steps) > 1 {
		return l.subscripts(l.subscripts(e, steps[:1]), steps[1:])
	}
	fail(errs.New(errs.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", pgtypes.Shown(e.Type)))
	return expr{}
}
