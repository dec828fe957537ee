package engine

import (
	"context"
	"fmt"
	"runtime/debug"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// survivePanic, deferred, turns a panic into the failure of the one statement.
func (s *Session) survivePanic(err *error) {
	if value := recover(); value != nil {
		s.engine.config.Logger.Error("a statement panicked", "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
		*err = errs.New(errs.Internal, "internal error: %v", value).WithHint("This is a bug in Weft. The server's log has the details.")
	}
}

// reconnectIfLost moves the session to the database that was opened after a fatal error. It fails a
// statement that belongs to a transaction from before, unless that is the ROLLBACK.
func (s *Session) reconnectIfLost(ctx context.Context, st *statement) error {
	if !s.conn.Lost() {
		return nil
	}
	conn, err := s.engine.connect(ctx)
	if err != nil {
		return err
	}
	s.closeResults()
	s.conn.Close()
	if s.hasTemporaries {
		s.warn(errs.Warning, "temporary tables and views were lost when the database was reopened after a fatal error in DuckDB")
	}
	s.conn, s.known, s.hasTemporaries = conn, nil, false
	unaware := !s.txn.failed && (s.txn.explicit || s.txn.begun)
	if unaware || s.txn.failed {
		s.txn.savepoints = nil
		s.Fail()
	}
	if err := s.housekeep("SET TimeZone = " + types.QuoteText(s.settings.Zone.String())); err != nil || !unaware {
		return err
	}
	switch st.Tree.GetTransactionStmt().GetKind() {
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return nil
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		// A COMMIT that fails still ends the block.
		if err := s.finish(false); err != nil {
			return err
		}
	}
	return errs.New(errs.SerializationFailure, "the transaction was lost when the database was reopened after a fatal error in DuckDB").
		WithHint("Roll back, and run it again.")
}
