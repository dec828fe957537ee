package planner

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
)

// Bind says that a RangeVar, which has an alias, names a version of a dataset.
func (e *Env) Bind(relation *pg.Node, m *manifest.Manifest) {
	if e.bound == nil {
		e.bound = map[*pg.Node]*manifest.Manifest{}
	}
	e.bound[relation] = m
}

// replace puts a query, in DuckDB's SQL, in the place of a relation.
func (e *Env) replace(relation *pg.Node, query string) {
	alias := relation.GetRangeVar().GetAlias()
	if alias == nil {
		alias = relation.GetRangeSubselect().GetAlias()
	}
	relation.Node = pgtree.Subquery(pgtree.RawQuery(query), alias).Node
	delete(e.bound, relation)
}

// Shape replaces each dataset in a tree by its columns and no rows, and plans nothing.
func (e *Env) Shape(tree *pg.Node) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if m := e.bound[n]; m != nil {
			e.replace(n, ShapeSQL(m.Columns))
		}
		return true
	})
}

// Rewrite replaces each dataset in a tree by what DuckDB is to read.
func (e *Env) Rewrite(ctx context.Context, tree *pg.Node) (err error) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if m := e.bound[n]; m != nil && err == nil {
			var p *Plan
			d := e.Open(m)
			if p, err = d.Scan(ctx, Filter{}, d.ColumnsIn(tree)); err == nil {
				e.Reads = append(e.Reads, p.Read)
				e.replace(n, p.RowsSQL())
			}
		}
		return true
	})
	return err
}
