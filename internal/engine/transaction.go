package engine

import (
	"context"
	"errors"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

// transaction is PostgreSQL's state of a transaction, kept above DuckDB's.
type transaction struct {
	// explicit lasts from BEGIN to COMMIT or ROLLBACK, and implicit from BeginImplicit to EndImplicit.
	explicit, implicit bool
	failed             bool
	// begun means that DuckDB has one open. An implicit transaction puts that off until it writes.
	begun bool
	// changedCatalog means that the session sees relations that others do not see yet.
	changedCatalog bool
	// onCommit and onRollback are the settings to go on with; nil until one is set.
	onCommit, onRollback *settings
}

// commitLog is what an engine's transactions know of each other.
type commitLog struct{}

// runInTransaction is how every statement is run.
func (x *execution) runInTransaction() (pgwire.Result, error) { return x.run() }

func (t *transaction) open() bool { return t.explicit || t.implicit }

// BeginImplicit makes the statements up to EndImplicit one transaction.
func (s *Session) BeginImplicit(context.Context) error {
	s.txn.implicit = true
	return nil
}

// EndImplicit commits the implicit transaction.
func (s *Session) EndImplicit(context.Context) error {
	if s.txn.implicit = false; s.txn.explicit {
		return nil
	}
	return s.finish(true)
}

// Fail rolls back at once. An explicit transaction stays, as failed, until the client ends it.
func (s *Session) Fail() {
	explicit := s.txn.explicit
	if err := s.finish(false); err != nil {
		s.engine.config.Logger.Error("cannot roll back", "error", err)
	}
	s.txn = transaction{explicit: explicit, failed: explicit}
}

// Status describes the explicit transaction.
func (s *Session) Status() pgwire.Status {
	switch {
	case s.txn.failed:
		return pgwire.Failed
	case s.txn.explicit:
		return pgwire.InTransaction
	}
	return pgwire.Idle
}

func (s *Session) checkNotFailed(st *statement) error {
	switch st.Tree.GetTransactionStmt().GetKind() {
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return nil
	}
	if s.txn.failed {
		return errs.New(errs.FailedTransaction, "current transaction is aborted, commands ignored until end of transaction block").
			WithHint("Run ROLLBACK.")
	}
	return nil
}

func (s *Session) checkWritable(verb string) error {
	if s.settings.get("transaction_read_only") == "on" {
		return errs.New(errs.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", verb)
	}
	return nil
}

// housekeep runs a short statement that no cancellation may cut in half.
func (s *Session) housekeep(text string) error {
	_, err := s.conn.Exec(context.Background(), text)
	return err
}

func (s *Session) begin() error {
	if s.txn.begun {
		return nil
	}
	err := s.housekeep("BEGIN")
	s.txn.begun = err == nil
	return err
}

// joinImplicit precedes a write, which an implicit transaction must be able to take back.
func (s *Session) joinImplicit() error {
	if s.txn.implicit {
		return s.begin()
	}
	return nil
}

// finish ends the transaction. What follows in the same message is a new implicit one.
func (s *Session) finish(commit bool) (err error) {
	ended := s.txn
	s.txn = transaction{implicit: ended.implicit}
	if ended.begun {
		if commit {
			err = s.housekeep("COMMIT")
		} else {
			err = s.housekeep("ROLLBACK")
		}
		// What was loaded inside the transaction is as old as its snapshot.
		s.known = nil
	}
	next := ended.onRollback
	if commit && err == nil {
		next = ended.onCommit
		if ended.changedCatalog {
			s.engine.generation.Add(1)
		}
	}
	if next != nil {
		err = errors.Join(err, s.use(next))
	}
	return err
}

// changeCatalog runs a statement that creates, alters or drops relations, as all or nothing.
func (s *Session) changeCatalog(tag string, change func() error) (*ready, error) {
	if err := s.checkWritable(tag); err != nil {
		return nil, err
	}
	alone := !s.txn.open()
	if err := s.begin(); err != nil {
		return nil, err
	}
	err := change()
	s.txn.changedCatalog, s.known = true, nil
	if alone {
		if ending := s.finish(err == nil); err == nil {
			err = ending
		}
	}
	return done(tag), err
}

func (x *execution) control(t *pg.TransactionStmt) (pgwire.Result, error) {
	switch t.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return done("BEGIN"), x.beginExplicit(t.Options)
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return done("START TRANSACTION"), x.beginExplicit(t.Options)
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		if t.Chain {
			return nil, errs.New(errs.FeatureNotSupported, "AND CHAIN is not supported").WithHint("Run BEGIN again.")
		}
		if !x.txn.explicit {
			x.warn(errs.NoActiveTransaction, "there is no transaction in progress")
		}
		if t.Kind == pg.TransactionStmtKind_TRANS_STMT_COMMIT && !x.txn.failed {
			return done("COMMIT"), x.finish(true)
		}
		return done("ROLLBACK"), x.finish(false)
	}
	return nil, errs.New(errs.FeatureNotSupported, "savepoints and prepared transactions are not supported").
		WithHint("Use BEGIN, COMMIT and ROLLBACK.")
}

func (x *execution) beginExplicit(modes []*pg.Node) error {
	if x.txn.explicit {
		x.warn(errs.ActiveTransaction, "there is already a transaction in progress")
	}
	if err := x.begin(); err != nil {
		return err
	}
	x.txn.explicit = true
	return x.setModes(modes, "")
}
