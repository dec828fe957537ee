package engine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/settings"
	"github.com/weftdb/weft/pgwire"
)

// savepoint is how far a transaction had come.
type savepoint struct {
	name                          string
	writes, onEnd, datasetChanges int
	settings, onCommit            *settings.Values
	sequences                     map[string]int64
}

func needsBlock(what string) error {
	return errs.New(errs.NoActiveTransaction, "%s can only be used in transaction blocks", what).WithHint("Run BEGIN first.")
}

func (x *execution) control(t *pg.TransactionStmt) (pgwire.Result, error) {
	switch t.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return done("BEGIN"), x.beginExplicit(t.Options)
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return done("START TRANSACTION"), x.beginExplicit(t.Options)
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return x.end("COMMIT", t.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return x.end("ROLLBACK", t.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return done("SAVEPOINT"), x.setSavepoint(t.SavepointName)
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		i, err := x.findSavepoint("RELEASE SAVEPOINT", t.SavepointName)
		if err == nil {
			x.txn.savepoints = x.txn.savepoints[:i]
		}
		return done("RELEASE"), err
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return done("ROLLBACK"), x.rollBackTo(t.SavepointName)
	}
	return nil, errs.New(errs.FeatureNotSupported, "prepared transactions are not supported").WithHint("Use COMMIT and ROLLBACK.")
}

func (x *execution) beginExplicit(modes []*pg.Node) error {
	if x.txn.explicit {
		x.warn(errs.ActiveTransaction, "there is already a transaction in progress")
	}
	x.txn.started, x.txn.explicit = x.transactionStart(), true
	return x.setModes(modes, "")
}

func (x *execution) end(verb string, chain bool) (pgwire.Result, error) {
	switch {
	case x.txn.failed:
		verb = "ROLLBACK"
	case x.txn.explicit:
	case chain:
		return nil, needsBlock(verb + " AND CHAIN")
	default:
		x.warn(errs.NoActiveTransaction, "there is no transaction in progress")
	}
	before := x.settings
	if err := x.finish(verb == "COMMIT"); err != nil || !chain {
		return done(verb), err
	}
	err := x.beginExplicit(nil)
	for _, mode := range settings.TransactionModes {
		if err == nil {
			err = x.assign(mode, before.Get(mode), true)
		}
	}
	return done(verb), err
}

func (x *execution) setSavepoint(name string) error {
	const mostSavepoints = 100_000
	t := &x.txn
	switch {
	case !t.explicit:
		return needsBlock("SAVEPOINT")
	case len(t.savepoints) >= mostSavepoints:
		return errs.New(errs.LimitExceeded, "a transaction can have at most %d savepoints", mostSavepoints).WithHint("RELEASE those that are done with.")
	}
	if err := x.captureRows(); err != nil {
		return err
	}
	sequences, err := x.usedSequences()
	if err == nil {
		t.savepoints = append(t.savepoints, savepoint{name, t.journal.count, len(t.onEnd), len(t.datasetChanges), x.settings, t.onCommit, sequences})
	}
	return err
}

// findSavepoint returns the place of the latest savepoint of a name.
func (x *execution) findSavepoint(verb, name string) (int, error) {
	if !x.txn.explicit {
		return 0, needsBlock(verb)
	}
	for i, point := range slices.Backward(x.txn.savepoints) {
		if point.name == name {
			return i, nil
		}
	}
	return 0, errs.New(errs.InvalidSavepoint, "savepoint %q does not exist", name)
}

func (x *execution) rollBackTo(name string) error {
	i, err := x.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	t := &x.txn
	point := &t.savepoints[i]
	t.savepoints = t.savepoints[:i+1]
	for _, tell := range slices.Backward(t.onEnd[point.onEnd:]) {
		tell(false)
	}
	t.onEnd = t.onEnd[:point.onEnd]
	if t.onRollback == nil {
		// Writing again changes the settings, which must not outlast a failure.
		t.onCommit, t.onRollback = x.settings, x.settings
	}
	if err := x.restore(point); err != nil {
		return err
	}
	if err := x.use(point.settings); err != nil {
		return err
	}
	for _, change := range t.datasetChanges[point.datasetChanges:] {
		x.warn(errs.Warning, change.String()+" took effect at once, and is not rolled back")
	}
	t.failed, t.onCommit, point.datasetChanges = false, point.onCommit, len(t.datasetChanges)
	return nil
}
