package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// dropStored drops relations that DuckDB keeps, with what belongs to them.
func (x *execution) dropStored(list []*relation) error {
	for _, r := range list {
		if _, err := x.conn.Exec(x.ctx, "DROP "+string(r.kind)+" IF EXISTS "+r.duckName()); err != nil {
			return err
		}
	}
	return nil
}

// renameTable gives a table a name that is known to be free.
func (x *execution) renameTable(r *relation, newName string) error {
	_, err := x.conn.Exec(x.ctx, "ALTER TABLE "+r.duckName()+" RENAME TO "+types.QuoteName(newName))
	return err
}

func (x *execution) renameColumn(r *relation, name, newName string) error {
	_, err := x.conn.Exec(x.ctx, "ALTER TABLE "+r.duckName()+" RENAME COLUMN "+types.QuoteName(name)+" TO "+types.QuoteName(newName))
	return err
}

// renameOther renames an index or a constraint.
func (x *execution) renameOther(*pg.RenameStmt) (pgwire.Result, error) { return nil, x.unsupported() }
