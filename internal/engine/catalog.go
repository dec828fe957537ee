package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// catalogState is what an engine, or a session, keeps for pg_catalog.
type catalogState struct{}

// readCatalog replaces a name of pg_catalog or information_schema by what DuckDB is to read.
func (r *resolver) readCatalog(n *pg.Node, found *relation, _ *pg.Alias) error {
	point(n.GetRangeVar(), found)
	return r.declareTable(n, found)
}

// columnsOf lists a table's columns, with the types that they were declared with.
func (x *execution) columnsOf(r *relation) ([]types.Column, error) {
	described, err := x.conn.Describe(x.ctx, "SELECT * FROM "+r.duckName())
	return described.Columns, err
}

// sessionFunctions returns the overloads of a function, or of "cast", that depend on the session or the catalog.
func (x *execution) sessionFunctions(string) []*def.Function { return nil }

// runDefinition runs any other statement that defines or maintains relations, such as COMMENT.
func (x *execution) runDefinition(*pg.Node) (pgwire.Result, error) { return nil, x.unsupported() }
