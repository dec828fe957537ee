package engine

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

// connectionState is what a session holds for cursors and prepared statements.
type connectionState struct{}

// runOnConnection runs a statement about cursors, prepared statements or other things that the connection holds.
func (x *execution) runOnConnection(tree *pg.Node) (pgwire.Result, error) {
	if d := tree.GetDeallocateStmt(); d != nil {
		return x.deallocate(d.Name)
	}
	return nil, x.unsupported()
}

// describeOnConnection gives the fields of such a statement.
func (x *execution) describeOnConnection(*pg.Node) ([]pgwire.Field, error) { return nil, nil }

func (x *execution) deallocate(name string) (pgwire.Result, error) {
	dropped := x.client.Deallocate != nil && x.client.Deallocate(name)
	if name == "" {
		return done("DEALLOCATE ALL"), nil
	}
	if !dropped {
		return nil, errs.New(errs.UndefinedStatement, "prepared statement %q does not exist", name)
	}
	return done("DEALLOCATE"), nil
}

// freeConnection precedes the description or the run of a statement.
func (s *Session) freeConnection(context.Context, *statement) error { return nil }

// closeResults precedes the closing of the DuckDB connection.
func (s *Session) closeResults() {}
