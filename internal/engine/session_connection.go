package engine

import (
	"cmp"
	"context"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/spool"
	"github.com/weftdb/weft/pgwire"
)

// What one connection may keep of its cursors' and suspended portals' rows.
const (
	spoolMemoryBytes = 4 << 20
	spoolDiskBytes   = 4 << 30
)

// connectionState is what a session holds for cursors and suspended portals.
type connectionState struct {
	cursors map[string]*cursor
	// live is the suspended stream that still has the DuckDB connection's open result.
	live *stream
	room *spool.Room
}

func (s *Session) spoolRoom() *spool.Room {
	if s.connection.room == nil {
		s.connection.room = &spool.Room{Dir: s.engine.dir.Temp(), MemoryBytes: spoolMemoryBytes, DiskBytes: spoolDiskBytes}
	}
	return s.connection.room
}

// freeConnection precedes the description or the run of a statement.
func (s *Session) freeConnection(ctx context.Context, st *statement) error {
	live := s.connection.live
	if live == nil || !s.displaces(st) {
		return nil
	}
	ctx, cancel := new(fetchClock).bound(ctx, s.settings.Timeout)
	defer cancel()
	// An error can wait for the fetch that reaches it, unless it has spoiled DuckDB's transaction.
	err := live.keepRest(ctx)
	if st.Tree.GetTransactionStmt().GetKind() == pg.TransactionStmtKind_TRANS_STMT_COMMIT && err != nil && !errs.Has(err, errs.LimitExceeded) {
		// A COMMIT that fails still ends the transaction.
		return cmp.Or(err, s.finish(false))
	}
	if ctx.Err() != nil || s.txn.begun && !errs.Has(err, errs.LimitExceeded) {
		return err
	}
	return nil
}

// displaces reports whether a statement may use the DuckDB connection while the live stream is still wanted.
func (s *Session) displaces(st *statement) bool {
	switch st.Tree.GetTransactionStmt().GetKind() {
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return true
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK, pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return false
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return s.txn.journal.count > 0
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return !s.txn.failed && s.isHeld(s.connection.live)
	}
	return !s.txn.failed && st.Tree.GetFetchStmt() == nil && st.Tree.GetClosePortalStmt() == nil
}

// dropLive precedes DuckDB's COMMIT and ROLLBACK, which it refuses while a result is open.
func (s *Session) dropLive() {
	if live := s.connection.live; live != nil {
		live.drop(errPortalEnded)
	}
}

// closeResults precedes the closing of the DuckDB connection.
func (s *Session) closeResults() {
	s.closeCursors()
	s.dropLive()
}

// CheckBind refuses what a failed transaction cannot run.
func (s *Session) CheckBind(prepared pgwire.Statement) error {
	if !s.txn.failed {
		return nil
	}
	return s.checkNotFailed(prepared.(*statement))
}

// IdleTimeout is how long the client may now stay silent.
func (s *Session) IdleTimeout() time.Duration {
	if s.txn.explicit {
		return s.settings.IdleInTransaction
	}
	return s.settings.Idle
}

// runOnConnection runs a statement about cursors, prepared statements or other things that the connection holds.
func (x *execution) runOnConnection(tree *pg.Node) (pgwire.Result, error) {
	switch n := tree.Node.(type) {
	case *pg.Node_DeclareCursorStmt:
		return done("DECLARE CURSOR"), x.declareCursor(n.DeclareCursorStmt)
	case *pg.Node_FetchStmt:
		return x.fetch(n.FetchStmt)
	case *pg.Node_ClosePortalStmt:
		return x.closeCursor(n.ClosePortalStmt.Portalname)
	case *pg.Node_PrepareStmt:
		return done("PREPARE"), x.prepareNamed(n.PrepareStmt)
	case *pg.Node_ExecuteStmt:
		return x.executeNamed(n.ExecuteStmt)
	case *pg.Node_DeallocateStmt:
		return x.deallocate(n.DeallocateStmt.Name)
	case *pg.Node_DiscardStmt:
		return x.discard(n.DiscardStmt.Target)
	case *pg.Node_UnlistenStmt:
		return done("UNLISTEN"), nil
	}
	return nil, errs.New(errs.FeatureNotSupported, "LISTEN and NOTIFY are not supported").WithHint("Poll a table for changes.")
}

// describeOnConnection gives the fields of a FETCH or an EXECUTE. One that names nothing fails when it is run.
func (x *execution) describeOnConnection(tree *pg.Node) ([]pgwire.Field, error) {
	if f := tree.GetFetchStmt(); f != nil {
		if c := x.connection.cursors[f.Portalname]; c != nil && !f.Ismove {
			return c.fields, nil
		}
		return nil, nil
	}
	return x.client.Prepared[tree.GetExecuteStmt().Name].Fields, nil
}

func (x *execution) discard(what pg.DiscardMode) (pgwire.Result, error) {
	switch what {
	case pg.DiscardMode_DISCARD_PLANS:
		return done("DISCARD PLANS"), nil
	case pg.DiscardMode_DISCARD_SEQUENCES:
		return done("DISCARD SEQUENCES"), nil
	case pg.DiscardMode_DISCARD_TEMP:
		return done("DISCARD TEMP"), x.dropTemporaries()
	}
	if x.txn.explicit {
		return nil, errs.New(errs.ActiveTransaction, "DISCARD ALL cannot run inside a transaction block")
	}
	_, closeErr := x.closeCursor("")
	x.deallocateAll()
	return done("DISCARD ALL"), cmp.Or(closeErr, x.resetAll(), x.dropTemporaries())
}
