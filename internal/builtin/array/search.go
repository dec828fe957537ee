package array

import (
	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func searchFunctions() []def.Function {
	return []def.Function{
		compose.Define("@>(anyarray, anyarray) bool", func(c *compose.Composer) def.Expr {
			args := operands(c)
			return contains(c, Flat(args[0]), Flat(args[1]))
		}),
		compose.Define("<@(anyarray, anyarray) bool", func(c *compose.Composer) def.Expr {
			args := operands(c)
			return contains(c, Flat(args[1]), Flat(args[0]))
		}),
		compose.Define("&&(anyarray, anyarray) bool", overlap),
		compose.Define("array_position(anyarray, anyelement) int4", firstPosition),
		compose.Define("array_position(anyarray, anyelement, int4) int4", func(c *compose.Composer) def.Expr {
			return c.SQL(`CASE WHEN $2 IS NULL AND $1 IS NOT NULL THEN raise('22004', 'initial position must not be null')
				ELSE list_extract(list_filter($1, lambda(place, place >= $2)), 1) END`, compose.Int, positions(c), c.Args[2])
		}),
		compose.Define("array_positions(anyarray, anyelement) int4[]", positions),
		compose.Define("array_remove(anyarray, anyelement) anyarray", func(c *compose.Composer) def.Expr {
			return c.Let(func(v []def.Expr) def.Expr {
				return c.Filter(searchable(c, v[0]), func(element def.Expr) def.Expr { return c.Postgres("$1 IS DISTINCT FROM $2", element, v[1]) })
			}, operands(c)...)
		}),
		compose.Define("array_replace(anyarray, anyelement, anyelement) anyarray", func(c *compose.Composer) def.Expr {
			return c.Let(func(v []def.Expr) def.Expr {
				return eachElement(c, v[0], func(element def.Expr) def.Expr {
					return c.SQL("CASE WHEN $1 THEN $2 ELSE $3 END", element.Type, same(c, element, v[1]), v[2], element)
				})
			}, operands(c)...)
		}),
	}
}

// equalAsHeld reports whether DuckDB's list functions compare a type's values as PostgreSQL does.
func equalAsHeld(t types.Type) bool {
	switch t.ID {
	case types.Boolean, types.Blob, types.UUID, types.Varchar:
		return pgtypes.Name(t) != "bpchar"
	}
	return t.IsExact() || t.IsTime()
}

func same(c *compose.Composer, a, b def.Expr) def.Expr {
	return c.Postgres("$1 IS NOT DISTINCT FROM $2", a, b)
}

func searchable(c *compose.Composer, array def.Expr) def.Expr {
	if pgtypes.Dimensions(array.Type) > 1 {
		c.Fail(errs.New(errs.FeatureNotSupported, "%s does not support arrays of several dimensions", c.Function.Name))
	}
	return Flat(array)
}

// countFound counts the elements of wanted that are in list, and hands that to a template as $1, with the
// lists as $2 and $3.
func countFound(c *compose.Composer, template string, list, wanted def.Expr) def.Expr {
	return c.Let(func(v []def.Expr) def.Expr {
		found := c.Filter(v[1], func(a def.Expr) def.Expr {
			equal := c.Filter(v[0], func(b def.Expr) def.Expr { return c.Postgres("$1 = $2", a, b) })
			return c.SQL("len($1) > 0", compose.Bool, equal)
		})
		return c.SQL(template, compose.Bool, length(c, found), v[0], v[1])
	}, list, wanted)
}

// contains is false if a NULL is wanted, which list_has_all would pass over.
func contains(c *compose.Composer, list, wanted def.Expr) def.Expr {
	if equalAsHeld(pgtypes.BaseElement(list.Type)) {
		return c.SQL("list_has_all($1, $2) > (list_count($2) < len($2))", compose.Bool, list, wanted)
	}
	return countFound(c, "CASE WHEN $2 IS NOT NULL THEN $1 = len($3) END", list, wanted)
}

func overlap(c *compose.Composer) def.Expr {
	args := operands(c)
	if equalAsHeld(pgtypes.BaseElement(args[0].Type)) {
		return compose.Duck("list_has_any", compose.Bool, Flat(args[0]), Flat(args[1]))
	}
	return countFound(c, "CASE WHEN $2 IS NOT NULL THEN $1 > 0 END", Flat(args[0]), Flat(args[1]))
}

func firstPosition(c *compose.Composer) def.Expr {
	if args := operands(c); equalAsHeld(args[1].Type) && !isVector(c.Args[0].Type) {
		return compose.Duck("list_position", compose.Int, searchable(c, args[0]), args[1])
	}
	return at(c, positions(c), compose.Integer(1))
}

func positions(c *compose.Composer) def.Expr {
	matches := c.Let(func(v []def.Expr) def.Expr {
		return c.Each(searchable(c, v[0]), func(element def.Expr) def.Expr { return same(c, element, v[1]) })
	}, operands(c)...)
	return c.SQL(`list_filter(list_transform($1, lambda(hit, place, CASE WHEN hit THEN (place + $2 - 1)::int4 END)), lambda(place, place IS NOT NULL))`,
		integers, matches, lowerBound(c.Args[0].Type))
}
