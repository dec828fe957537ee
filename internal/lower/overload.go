package lower

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// arguments are what a call was given.
type arguments struct {
	values []expr
	// names has "" for each argument that is given by position. It may be nil.
	names []string
	// spread is set by VARIADIC before the last argument.
	spread, operator bool
}

// candidate is an overload, with the index of the parameter that each argument goes to.
type candidate struct {
	*def.Function
	places []int
}

func (c candidate) wants(arg int) string { return c.Params[c.places[arg]].Type }

func isPolymorphic(name string) bool { return strings.HasPrefix(name, "any") }

// resolve chooses an overload as PostgreSQL does, and converts the arguments. It returns nil if none fits.
func (l *lowerer) resolve(functions []*def.Function, args arguments) *def.Call {
	if args.spread {
		args = l.spreadOut(args)
	}
	given := make([]string, len(args.values))
	for i, e := range args.values {
		given[i] = pgtypes.Name(e.Type)
	}
	var fitting []candidate
	for _, f := range functions {
		if c, ok := place(f, args); ok && accepts(c, args.values) {
			fitting = append(fitting, c)
		}
	}
	if len(fitting) == 0 {
		return nil
	}
	if fitting = best(fitting, given, args.operator); len(fitting) > 1 {
		fail(errs.New(errs.AmbiguousFunction, "%s(%s) is not unique", fitting[0].Name, strings.Join(given, ", ")).WithHint("You might need to add explicit type casts."))
	}
	return l.bind(fitting[0], args.values)
}

func (l *lowerer) spreadOut(args arguments) arguments {
	last := args.values[len(args.values)-1]
	if isUnknown(last.Type) {
		last = l.cast(last, pgtypes.ArrayOf(text), false)
	}
	if last.Node.GetAArrayExpr() == nil {
		fail(unsupported("VARIADIC before an array that is not written out").WithHint("Write the arguments one by one."))
	}
	flat := arguments{values: slices.Clone(args.values[:len(args.values)-1])}
	for _, item := range last.Node.GetAArrayExpr().Elements {
		flat.values = append(flat.values, expr{Node: item, Type: pgtypes.BaseElement(last.Type)})
	}
	return flat
}

// place matches arguments to parameters by position and name.
func place(f *def.Function, args arguments) (candidate, bool) {
	if len(args.values) > len(f.Params) && !f.Variadic {
		return candidate{}, false
	}
	c := candidate{f, make([]int, len(args.values))}
	for i := range args.values {
		if c.places[i] = min(i, len(f.Params)-1); args.names != nil && args.names[i] != "" {
			c.places[i] = slices.IndexFunc(f.Params, func(p def.Param) bool { return p.Name == args.names[i] })
			if c.places[i] < 0 || slices.Contains(c.places[:i], c.places[i]) {
				return c, false
			}
		}
	}
	for i, p := range f.Params {
		if p.Default == "" && !slices.Contains(c.places, i) {
			return c, false
		}
	}
	return c, true
}

func accepts(c candidate, values []expr) bool {
	var elements []types.Type
	for i, e := range values {
		switch wanted := c.wants(i); {
		case isUnknown(e.Type) || wanted == "any":
		case wanted == "anyarray" && e.Type.IsList():
			elements = append(elements, pgtypes.BaseElement(e.Type))
		case wanted == "anyelement", wanted == "anynonarray" && !e.Type.IsList():
			elements = append(elements, e.Type)
		case !castsImplicitly(pgtypes.Name(e.Type), wanted):
			return false
		}
	}
	_, clash := commonName(elements)
	return clash == nil
}

// best narrows the candidates by the steps of "Type Conversion" in PostgreSQL's manual.
func best(candidates []candidate, given []string, operator bool) []candidate {
	// keep leaves those that pass a test at the most positions.
	keep := func(test func(wanted string, i int) bool) {
		scores := make([]int, len(candidates))
		for n, c := range candidates {
			for i := range given {
				if test(c.wants(i), i) {
					scores[n]++
				}
			}
		}
		top, n := slices.Max(scores), -1
		candidates = slices.DeleteFunc(candidates, func(candidate) bool { n++; return scores[n] < top })
	}
	known := slices.Compact(slices.DeleteFunc(slices.Clone(given), func(name string) bool { return name == "unknown" }))
	if operator && len(given) == 2 && len(known) == 1 {
		alike := func(c candidate) bool {
			return c.wants(0) == c.wants(1) && (c.wants(0) == known[0] || c.wants(0) == "anyarray" && categoryOf(known[0]) == 'A')
		}
		if i := slices.IndexFunc(candidates, alike); i >= 0 {
			return candidates[i : i+1]
		}
	}
	keep(func(wanted string, i int) bool { return wanted == given[i] })
	keep(func(wanted string, i int) bool {
		return wanted == given[i] || isPreferred(wanted) && categoryOf(wanted) == categoryOf(given[i])
	})
	for at, name := range given {
		if name != "unknown" {
			continue
		}
		keep(func(wanted string, i int) bool { return i == at && categoryOf(wanted) == 'S' })
		if first := categoryOf(candidates[0].wants(at)); !slices.ContainsFunc(candidates, func(c candidate) bool { return categoryOf(c.wants(at)) != first }) {
			keep(func(wanted string, i int) bool { return i == at && isPreferred(wanted) })
		}
	}
	if len(known) == 1 {
		keep(func(wanted string, i int) bool {
			return given[i] == "unknown" && (castsImplicitly(known[0], wanted) || wanted == "anyarray" && categoryOf(known[0]) == 'A')
		})
	}
	// Of two that differ only in their defaults or in being variadic, or of a session's and a built-in one, the first wins.
	keep(func(wanted string, _ int) bool { return !isPolymorphic(wanted) })
	first := candidates[0]
	return slices.DeleteFunc(candidates, func(c candidate) bool {
		for i := range given {
			if c.wants(i) != first.wants(i) {
				return false
			}
		}
		return c.Function != first.Function
	})
}

// bind converts the arguments, fills in the defaults and settles the polymorphic types.
func (l *lowerer) bind(c candidate, values []expr) *def.Call {
	call := &def.Call{Function: c.Function, Args: make([]expr, max(len(c.Params), len(values)))}
	for i, e := range values {
		if c.Variadic && i >= len(c.Params) {
			call.Args[i] = e
		} else {
			call.Args[c.places[i]] = e
		}
	}
	wants := func(i int) string { return c.Params[min(i, len(c.Params)-1)].Type }
	var elements []expr
	for i, e := range call.Args {
		if e.Node == nil {
			e = l.expand(c.Params[i].Default)
			call.Args[i] = e
		}
		switch wants(i) {
		case "anyarray":
			if e.Type.IsList() {
				elements = append(elements, expr{Node: unknownValue(), Type: pgtypes.BaseElement(e.Type)})
			}
		case "anyelement", "anynonarray":
			elements = append(elements, e)
		}
	}
	element, array := l.commonType(c.Name, elements, !c.Aggregate || l.shown), types.Type{}
	for i, e := range call.Args {
		switch wanted := wants(i); {
		case wanted == "any":
			if !e.Node.GetAConst().GetIsnull() {
				e = l.known(e)
			} else {
				e.Type = text
			}
		case wanted == "anyarray" && !e.Type.IsList():
			e = l.cast(e, pgtypes.ArrayOf(element), false)
		case wanted == "anyarray" && !pgtypes.BaseElement(e.Type).Equal(element):
			e = l.hold(e, pgtypes.ArrayOfDimensions(element, pgtypes.Dimensions(e.Type)))
		case wanted == "anyarray":
		case isPolymorphic(wanted):
			e = l.holdUnlessSame(e, element)
		case wanted != pgtypes.Name(e.Type):
			e = l.cast(e, def.Type(wanted), false)
		}
		if call.Args[i] = e; wants(i) == "anyarray" && array.ID == "" {
			array = pgtypes.ArrayOf(e.Type.Fields[0].Type)
		}
	}
	switch {
	case c.Result == "anyarray" && array.ID != "":
		call.Result = array
	case c.Result == "anyarray":
		call.Result = pgtypes.ArrayOf(element)
	case isPolymorphic(c.Result):
		call.Result = element
	default:
		call.Result = c.ResultType()
	}
	return call
}

// holdUnlessSame keeps what a value knows of its origin if it needs no converting.
func (l *lowerer) holdUnlessSame(e expr, t types.Type) expr {
	if e.Type.Equal(t) && pgtypes.Name(e.Type) == pgtypes.Name(t) {
		return e
	}
	return l.hold(e, t)
}
