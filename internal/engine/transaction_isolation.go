package engine

import (
	"cmp"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/commitlog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

const (
	// defaultLockWait stands for a lock_timeout of 0.
	defaultLockWait = 5 * time.Second
	longestPause    = 100 * time.Millisecond
)

// checkNotFailed precedes each description and each run of a statement.
func (s *Session) checkNotFailed(st *statement) error {
	switch st.Tree.GetTransactionStmt().GetKind() {
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return nil
	}
	if s.txn.failed {
		return errs.New(errs.FailedTransaction, "current transaction is aborted, commands ignored until end of transaction block").
			WithHint("Run ROLLBACK.")
	}
	if s.txn.begun && s.txn.open() && s.txn.journal.count == 0 && !s.keepsSnapshot() && mayRead(st) {
		// The snapshot was one statement's, and this one is to see what has been committed since.
		return s.startOver()
	}
	return nil
}

func (s *Session) keepsSnapshot() bool {
	level := s.settings.Get("transaction_isolation")
	return level == "repeatable read" || level == "serializable"
}

func mayRead(st *statement) bool {
	switch st.Tree.GetNode().(type) {
	case *pg.Node_TransactionStmt, *pg.Node_VariableSetStmt, *pg.Node_VariableShowStmt, *pg.Node_LockStmt, *pg.Node_ConstraintsSetStmt,
		*pg.Node_FetchStmt, *pg.Node_ClosePortalStmt:
		return false
	}
	return true
}

// startOver gives up the snapshot and all that was written.
func (s *Session) startOver() error {
	s.txn.since, s.txn.journal, s.txn.footprint = 0, journal{}, commitlog.Footprint{}
	return s.abandon()
}

// takeSnapshot reads the catalog, since DuckDB's BEGIN by itself takes none.
func (s *Session) takeSnapshot() error {
	if err := s.begin(); err != nil {
		return err
	}
	return s.housekeep("SELECT count(*) FROM system.main.duckdb_schemas()")
}

// runInTransaction is how every statement is run.
func (x *execution) runInTransaction() (pgwire.Result, error) {
	x.settings = x.ofUser(x.settings)
	if err := x.obeyOnCommit(); err != nil {
		return nil, err
	}
	t := &x.txn
	if t.open() && t.started.IsZero() {
		t.started = x.started
	}
	if t.open() && !t.queried && mayRead(x.statement) {
		if t.queried = true; x.keepsSnapshot() {
			if err := x.takeSnapshot(); err != nil {
				return nil, err
			}
		}
	}
	nothingToLose := t.journal.count == 0 && !x.keepsSnapshot()
	result, err := x.run()
	if nothingToLose && errs.Has(err, errs.SerializationFailure) && canRunTwice(x.statement) {
		return x.outwait(err)
	}
	return result, err
}

// canRunTwice is false for a statement that takes data from the client, or whose steps are not known.
func canRunTwice(st *statement) bool {
	_, dropsDataset := st.Command.(*sql.DropDataset)
	return dropsDataset || st.Tree != nil && st.Tree.GetCopyStmt() == nil
}

// outwait runs a transaction's first write again until the one that it collided with has ended,
// which comes to what PostgreSQL does with a lock. It holds nothing meanwhile, so there is no deadlock.
func (x *execution) outwait(conflict error) (result pgwire.Result, err error) {
	deadline := time.Now().Add(cmp.Or(x.settings.Duration("lock_timeout"), defaultLockWait))
	for pause := time.Millisecond; time.Now().Before(deadline); pause = min(2*pause, longestPause) {
		if err := x.startOver(); err != nil {
			return nil, err
		}
		if err := parallel.Pause(x.ctx, pause); err != nil {
			return nil, err
		}
		// Whichever of the two is closed frees all that both hold.
		again := x.another(x.statement, x.args)
		again.cleanups, x.cleanups = x.cleanups, []func(){again.close}
		if result, err = again.run(); !errs.Has(err, errs.SerializationFailure) {
			return result, err
		}
		x.cleanups = again.cleanups
	}
	return nil, conflict
}

// another returns an execution that shares this one's deadline.
func (x *execution) another(st *statement, args []pgwire.Arg) *execution {
	return &execution{Session: x.Session, ctx: x.ctx, statement: st, args: args, started: x.started}
}

// lockTables takes no lock. A snapshot gives all that the weak modes promise.
func (x *execution) lockTables(lock *pg.LockStmt) (pgwire.Result, error) {
	const rowExclusive = 3
	if !x.txn.open() {
		return nil, needsBlock("LOCK TABLE")
	}
	for _, table := range lock.Relations {
		if _, err := x.need(table.GetRangeVar()); err != nil {
			return nil, err
		}
	}
	if lock.Mode > rowExclusive {
		x.warn(errs.Warning, "LOCK TABLE has no effect: other transactions can still read and write the table")
	}
	return done("LOCK TABLE"), nil
}

// setConstraints has nothing to change, since no constraint is deferrable.
func (x *execution) setConstraints(set *pg.ConstraintsSetStmt) (pgwire.Result, error) {
	if set.Deferred && len(set.Constraints) > 0 {
		return nil, errs.New(errs.FeatureNotSupported, "constraints cannot be deferred").WithHint("Order the statements so that each one satisfies them.")
	}
	return done("SET CONSTRAINTS"), nil
}
