package functions

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// namedExpr is an entry of group_by or measures.
type namedExpr struct {
	expr *pg.Node
	name string
	typ  types.Type
}

// rollup expands to a plain SELECT, which the planner then answers as it would any other.
func (c *call) rollup(ctx context.Context) (*pg.Node, error) {
	if _, err := c.constant("dataset"); err != nil {
		return nil, err
	}
	keys, err := c.list(ctx, "group_by")
	if err != nil {
		return nil, err
	}
	measures, err := c.list(ctx, "measures")
	if err != nil {
		return nil, err
	}
	m := c.dataset.Manifest
	for i, byDefault := 0, measures == nil; byDefault && i < len(m.Columns); i++ {
		if of := m.Columns[i]; of.Type.IsNumber() {
			measures = append(measures, namedExpr{pgtree.Column(of.Name), of.Name, of.Type})
		}
	}

	relation := &pg.Node{Node: &pg.Node_RangeVar{RangeVar: &pg.RangeVar{Relname: m.Name.Name, Inh: true, Alias: &pg.Alias{Aliasname: m.Name.Name}}}}
	c.Bind(relation, m)
	query := pgtree.Select(nil, relation)
	s := query.GetSelectStmt()
	for i, key := range keys {
		shown, by := key.expr, pgtree.Int(int64(i+1))
		// 1.0 and 1.00 are one group, for which either may stand.
		if key.typ.ID == types.Numeric {
			shown, by = pgtree.Call("min", key.expr), pgtree.Call("weft_trim_scale", pgtree.Clone(key.expr))
		}
		s.TargetList, s.GroupClause = append(s.TargetList, pgtree.Target(shown, key.name)), append(s.GroupClause, by)
		s.SortClause = append(s.SortClause, pg.MakeSortByNode(pgtree.Int(int64(i+1)), pg.SortByDir_SORTBY_ASC, pg.SortByNulls_SORTBY_NULLS_LAST, -1))
	}
	countRows := pgtree.Call("count")
	countRows.GetFuncCall().AggStar = true
	s.TargetList = append(s.TargetList, pgtree.Target(countRows, "row_count"))
	for _, measure := range measures {
		for _, name := range []string{"count", "sum", "min", "max", "avg", "stddev"} {
			s.TargetList = append(s.TargetList, pgtree.Target(measure.aggregate(name), measure.name+"_"+name))
		}
	}
	s.WhereClause, err = c.predicate(ctx)
	return query, err
}

// aggregate gives avg and stddev as doubles, and NULL for what only a number has.
func (m namedExpr) aggregate(name string) *pg.Node {
	value := pgtree.Clone(m.expr)
	switch {
	case m.typ.IsNumber() || name == "count" || name == "min" || name == "max":
		return pgtree.Call(name, value)
	case m.typ.ID != types.Numeric:
		return pgtree.Cast(pgtree.Null(), string(types.Double))
	case name == "sum":
		return pgtree.Call("weft_sum", value)
	}
	return pgtree.Call(name, pgtree.Cast(value, string(types.Double)))
}

func (c *call) list(ctx context.Context, name string) (entries []namedExpr, err error) {
	text, err := c.constant(name)
	if err != nil || text == "" {
		return nil, err
	}
	targets, err := sql.ParseList(text)
	if err != nil {
		return nil, c.inArgument(name, err)
	}
	for _, target := range targets {
		entry := namedExpr{expr: target.Expr, name: target.Alias}
		if entry.name == "" {
			entry.name = sql.ColumnName(target.Expr)
		}
		if entry.name == "?column?" {
			if entry.name, err = sql.ToPostgres(target.Expr); err != nil {
				return nil, err
			}
		}
		if entry.typ, err = c.prepare(ctx, name, entry.expr); err != nil {
			return nil, err
		}
		if ref := entry.expr.GetColumnRef(); ref != nil && target.Alias == "" {
			entry.name = pgtree.LastName(ref.Fields)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
