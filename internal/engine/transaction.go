package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/commitlog"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/settings"
	"github.com/weftdb/weft/pgwire"
)

// transaction is PostgreSQL's state of a transaction, kept above DuckDB's. DuckDB's is put off until
// something needs it, so that under READ COMMITTED each statement up to the first write sees the latest commits.
type transaction struct {
	// explicit lasts from BEGIN to COMMIT or ROLLBACK, and implicit from BeginImplicit to EndImplicit.
	explicit, implicit bool
	failed             bool
	started            time.Time
	// queried is set by the first statement that may read, after which the modes are fixed.
	queried bool

	// begun means that DuckDB has one open, on conn.
	begun bool
	conn  *duck.Conn
	// since is the commit log's clock from just before the snapshot was taken, or 0.
	since uint64
	// changedCatalog means that the session sees relations that others do not see yet.
	changedCatalog bool
	footprint      commitlog.Footprint

	journal    journal
	savepoints []savepoint
	// onCommit and onRollback are the settings to go on with; nil until one is set.
	onCommit, onRollback *settings.Values
	onEnd                []func(committed bool)
	datasetChanges       []datasetChange
}

func (t *transaction) open() bool { return t.explicit || t.implicit }

// transactionStart is the time that now() gives.
func (x *execution) transactionStart() time.Time {
	if x.txn.open() && !x.txn.started.IsZero() {
		return x.txn.started
	}
	return x.started
}

// afterTransaction has ended called when the open transaction ends, or goes back to an earlier savepoint.
func (s *Session) afterTransaction(ended func(committed bool)) {
	s.txn.onEnd = append(s.txn.onEnd, ended)
}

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

// Fail rolls back at once, unless a savepoint may yet save the work. An explicit transaction stays, as failed.
func (s *Session) Fail() {
	var err error
	switch s.txn.failed = s.txn.explicit; {
	case !s.txn.explicit:
		s.txn.implicit = false
		err = s.finish(false)
	case len(s.txn.savepoints) == 0:
		err = s.abandon()
	}
	if err != nil {
		s.engine.config.Logger.Error("cannot roll back", "error", err)
	}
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

func (s *Session) checkWritable(verb string) error {
	if s.settings.Get("transaction_read_only") == "on" {
		return errs.New(errs.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", verb)
	}
	return nil
}

// housekeep runs a short statement that no cancellation may cut in half.
func (s *Session) housekeep(text string) error {
	_, err := s.conn.Exec(context.Background(), text)
	return err
}

// begin opens DuckDB's transaction, if none is open.
func (s *Session) begin() error {
	if s.txn.begun {
		return nil
	}
	if s.txn.since == 0 {
		s.txn.since = s.engine.commits.Now()
	}
	err := s.housekeep("BEGIN")
	s.txn.begun, s.txn.conn = err == nil, s.conn
	return err
}

// abandon rolls back DuckDB's transaction and leaves the rest of the state.
func (s *Session) abandon() error {
	if !s.txn.begun {
		return nil
	}
	// What was loaded inside the transaction is as old as its snapshot.
	s.txn.begun, s.known = false, nil
	if s.txn.conn != s.conn {
		// It went with an engine that has been reopened.
		return nil
	}
	s.dropLive()
	return s.housekeep("ROLLBACK")
}

// announceWrite precedes a write, which an open transaction must be able to take back.
func (x *execution) announceWrite() error {
	if x.txn.open() || x.txn.begun {
		return x.beginWrite()
	}
	x.onClose(x.engine.syncNames)
	x.onClose(x.engine.commits.Start(commitlog.FootprintOf(x.statement.Tree)))
	return nil
}

func (x *execution) beginWrite() error {
	if x.staging != nil {
		// A dataset has no part in the transaction.
		return nil
	}
	if err := x.begin(); err != nil {
		return err
	}
	return x.recordWrite()
}

// atomically makes a statement's writes all or nothing, in a transaction or out of one.
func (x *execution) atomically(writes func() error) error {
	alone := !x.txn.open() && x.txn.journal.count == 0
	err := x.beginWrite()
	if err == nil {
		err = writes()
	}
	if alone {
		return cmp.Or(err, x.finish(err == nil))
	}
	return err
}

// changeCatalog runs a statement that creates, alters or drops relations, as all or nothing.
func (x *execution) changeCatalog(tag string, change func() error) (*ready, error) {
	if err := x.checkWritable(tag); err != nil {
		return nil, err
	}
	return done(tag), x.redefine(change)
}

func (x *execution) redefine(change func() error) error {
	return x.atomically(func() error {
		defer func() { x.txn.changedCatalog, x.known = true, nil }()
		return change()
	})
}

// finish ends the transaction. What follows in the same message is a new implicit one.
func (s *Session) finish(commit bool) (err error) {
	if commit {
		err = s.commit()
	}
	commit, err = commit && err == nil, errors.Join(err, s.abandon())
	ended := s.txn
	s.txn = transaction{implicit: ended.implicit}
	next := ended.onRollback
	if commit {
		next = ended.onCommit
	}
	if next != nil {
		err = errors.Join(err, s.use(next))
	}
	for _, tell := range slices.Backward(ended.onEnd) {
		tell(commit)
	}
	if ended.changedCatalog {
		s.settleChanges(ended.datasetChanges)
	}
	return err
}

func (s *Session) commit() error {
	if !s.txn.begun {
		return nil
	}
	s.dropLive()
	if s.txn.journal.count > 0 {
		// DuckDB takes the COMMIT of a transaction that an error has aborted for a ROLLBACK, and says nothing.
		if !s.duckAlive() {
			return errs.New(errs.SerializationFailure, "the transaction was rolled back, since an earlier statement was cut short").
				WithHint("Run it again.")
		}
		defer s.engine.syncNames()
		defer s.engine.commits.Start(s.txn.footprint)()
	}
	s.txn.begun, s.known = false, nil
	err := s.housekeep("COMMIT")
	if err == nil && s.txn.changedCatalog {
		s.engine.generation.Add(1)
	}
	return err
}
