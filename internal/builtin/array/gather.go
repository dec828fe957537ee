package array

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// Gather is the aggregate that lists a value of each row. PostgreSQL finds distinct values by sorting,
// and queries rely on the order that this leaves.
func Gather(c *compose.Composer, value def.Expr) def.Expr {
	template := "agg.list($1)"
	switch {
	case !c.Clauses.GetAggDistinct():
	case !keyOf(c, value).Type.Equal(value.Type):
		return gatherByKey(c, value)
	case len(c.Clauses.AggOrder) == 0:
		template = "agg.list($1 ORDER BY $1 NULLS LAST)"
	}
	return c.SQL(template, pgtypes.ArrayOf(value.Type), value)
}

func keyOf(c *compose.Composer, value def.Expr) def.Expr {
	key, err := c.Comparable(value)
	if err != nil {
		return c.Fail(err)
	}
	return key
}

// gatherByKey sorts afterwards, since DuckDB orders distinct values only by themselves. With DISTINCT,
// an ORDER BY can name nothing but the value.
func gatherByKey(c *compose.Composer, value def.Expr) def.Expr {
	var order *pg.SortBy
	if len(c.Clauses.AggOrder) > 0 {
		order, c.Clauses.AggOrder = c.Clauses.AggOrder[0].GetSortBy(), nil
	}
	descends, rank := order.GetSortbyDir() == pg.SortByDir_SORTBY_DESC, "$1 IS NULL"
	if nulls := order.GetSortbyNulls(); descends && nulls == pg.SortByNulls_SORTBY_NULLS_LAST || !descends && nulls == pg.SortByNulls_SORTBY_NULLS_FIRST {
		rank = "$1 IS NOT NULL"
	}
	entries := c.Each(c.SQL("agg.list($1)", pgtypes.ArrayOf(value.Type), value), func(v def.Expr) def.Expr {
		return compose.Struct([]types.Column{{Name: "rank"}, {Name: "key"}, {Name: "value"}}, c.SQL(rank, compose.Bool, v), keyOf(c, v), v)
	})
	entries = c.Let(func(sorted []def.Expr) def.Expr {
		return c.SQL(`list_filter($1, lambda(entry, place, place = 1 OR
			struct_extract(entry, 'key') IS DISTINCT FROM struct_extract(list_extract($1, place - 1), 'key')))`, entries.Type, sorted[0])
	}, compose.Duck("list_sort", entries.Type, entries))
	if descends {
		entries = compose.Duck("list_reverse", entries.Type, entries)
	}
	return c.Each(entries, func(entry def.Expr) def.Expr { return compose.Field(entry, 2) })
}

func stack(c *compose.Composer) def.Expr {
	if pgtypes.Dimensions(c.Args[0].Type) == mostDimensions {
		return c.Fail(errDimensions)
	}
	return c.Let(func(v []def.Expr) def.Expr {
		shapes := c.Each(v[0], func(row def.Expr) def.Expr { return lengths(c, row) })
		return c.SQL(`CASE WHEN list_count($1) < len($1) THEN raise('22004', 'cannot accumulate null arrays')
			WHEN list_count($2) < len($2) OR list_unique($2) > 1 THEN raise('2202E', 'cannot accumulate arrays that are empty or of different dimensions')
			ELSE $1 END`, v[0].Type, v[0], shapes)
	}, Gather(c, plain(c.Args[0])))
}
