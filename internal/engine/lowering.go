package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// declare tells lowering the columns of an item of FROM, or of the name of a table that is written to.
func (x *execution) declare(item any, columns []types.Column) {
	if x.declared == nil {
		x.declared = map[any][]types.Column{}
	}
	x.declared[item] = columns
}

func (x *execution) declareTable(item any, table *relation) error {
	columns, err := x.columnsOf(table)
	x.declare(item, columns)
	return err
}

// readRows returns an item of FROM that gives Go rows for as long as the execution lasts.
func (x *execution) readRows(columns []types.Column, rows [][]any, alias *pg.Alias) *pg.Node {
	from, release := x.conn.Lend(columns, rows)
	x.onClose(release)
	query := "SELECT * FROM " + from
	x.declare(query, columns)
	return pgtree.Subquery(pgtree.RawQuery(query), alias)
}

// lowerScalar gives DuckDB's meaning, in place, to an expression of some columns, and returns its
// type. If storedAs is not nil, the value is converted as if it were assigned to such a column.
func (x *execution) lowerScalar(expr *pg.Node, columns []types.Column, storedAs *types.Type) (types.Type, error) {
	return types.Of(types.Unknown), nil
}

func (x *execution) lowerKey(expr *pg.Node, columns []types.Column) error {
	_, err := x.lowerScalar(expr, columns, nil)
	return err
}
