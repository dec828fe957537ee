package lower

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// definitions is how a definition reaches the lowerer.
type definitions struct{ *lowerer }

func (d definitions) Lower(expression string, args ...expr) (e expr, err error) {
	err = d.attempt(func() { e = d.expand(expression, args...) })
	return e, err
}

func (d definitions) Convert(from expr, to types.Type) (e expr, err error) {
	err = d.attempt(func() { e = d.cast(from, to, false) })
	return e, err
}

func (d definitions) Comparable(value expr) (e expr, err error) {
	err = d.attempt(func() { e = d.comparable(value) })
	return e, err
}

func (d definitions) ReadsDataset() bool { return d.Env.ReadsDataset }

// expand lowers an expression that is written in the program, in PostgreSQL's SQL.
func (l *lowerer) expand(expression string, args ...expr) expr {
	tree := def.Parse(expression)
	if err := l.Resolve(tree); err != nil {
		fail(err)
	}
	return l.once(args, func(args []expr) expr {
		outer, shown := l.macro, l.shown
		l.macro, l.shown = args, false
		e := l.expr(tree)
		l.macro, l.shown = outer, shown
		return e
	})
}

// template fills in an expression that has DuckDB's meaning.
func (l *lowerer) template(text string, result types.Type, args ...expr) expr {
	return (&def.Call{Zone: l.Zone}).SQL(text, result, args...)
}

// apply expands a definition. The arguments have the parameters' types.
func (l *lowerer) apply(c *def.Call) (e expr) {
	f := c.Function
	c.Zone, c.Lowerer = l.Zone, definitions{l}
	for i, arg := range c.Args {
		if !f.Aggregate && arg.Type.ID == types.TimestampTZNS && f.Params[min(i, len(f.Params)-1)].Type == "timestamptz" {
			// Few of DuckDB's functions take zoned nanoseconds.
			c.Args[i] = def.Held(arg, plainType(arg.Type))
		}
	}
	if f.Build != nil {
		if e = must(f.Build(c)); e.Node != nil {
			if e.From == nil && !slices.ContainsFunc(c.Args, func(arg expr) bool { return arg.Node == e.Node }) {
				e.From = c
			}
			return e
		}
	}
	if f.Macro != "" {
		if e = l.expand(f.Macro, c.Args...); !f.GivesSet && f.Result != "record" {
			e = l.cast(e, plainType(c.Result), false)
		}
		return e
	}
	args, result := slices.Clone(c.Args), c.Result
	for i, arg := range args {
		switch {
		case isPolymorphic(f.Params[min(i, len(f.Params)-1)].Type):
		case isDuckDBsOwn(arg.Type):
			args[i] = l.cast(arg, def.Type("json"), false)
		default:
			args[i] = def.Held(arg, plainType(arg.Type))
		}
	}
	if !isPolymorphic(f.Result) && f.Result != "record" {
		result = f.ResultType()
	}
	if f.GivesSet {
		result = pgtypes.ArrayOf(result)
	}
	if f.Go == nil {
		e = c.SQL(f.SQL, result, args...)
	} else {
		e = expr{Node: goCall(c, nodesOf(args)), Type: result}
	}
	e.From = c
	return e
}

func goCall(c *def.Call, args []*pg.Node) *pg.Node {
	f := c.Function
	if last := len(f.Params) - 1; f.Variadic {
		list := def.Held(expr{Node: pgtree.Call("list_value", slices.Clone(args[last:])...)}, pgtypes.ArrayOf(def.Type(f.Params[last].Type)))
		args = append(args[:last], list.Node)
	}
	if f.TakesZone {
		args = append(args, c.ZoneArgument())
	}
	return pgtree.Call(f.DuckName(), args...)
}
