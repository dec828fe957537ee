package engine

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/commitlog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// restore brings the tables back to how they were at a savepoint, or fails.
func (x *execution) restore(point *savepoint) error {
	t := &x.txn
	if t.journal.count == point.writes && (t.since == 0 || x.duckAlive()) {
		return nil
	}
	if point.writes == 0 && !x.keepsSnapshot() {
		return x.startOver()
	}
	if err := x.abandon(); err != nil {
		return err
	}
	since := x.engine.commits.Now()
	if err := x.replay(point); err != nil {
		return errors.Join(cannotRollBack(point, err), x.abandon())
	}
	t.since, t.journal = since, journal{count: point.writes, kept: t.journal.kept[:point.writes]}
	return nil
}

// duckAlive reports whether DuckDB's transaction has outlived the errors in it.
func (s *Session) duckAlive() bool {
	return s.txn.begun && s.txn.conn == s.conn && s.housekeep("SELECT 1") == nil
}

// obstacle is why writes cannot be made again, worded as the detail of the error.
type obstacle string

func (o obstacle) Error() string { return string(o) }

func cannotRollBack(point *savepoint, cause error) error {
	failure := errs.New(errs.FeatureNotSupported, "cannot roll back to savepoint %q", point.name).
		WithHint("Run ROLLBACK, and then the transaction again.")
	if reason, ok := errors.AsType[obstacle](cause); ok {
		return failure.WithDetail("%s", reason)
	}
	if errs.Has(cause, errs.QueryCanceled) {
		return cause
	}
	failure.Code = errs.SerializationFailure
	return failure.WithDetail("The writes before it could not be made again: %s.", strings.TrimSuffix(cause.Error(), "."))
}

// replay makes the writes before a savepoint again, in a new snapshot. The outcome is the old one
// if each write follows from what it read, and nobody has changed that since the old snapshot.
func (x *execution) replay(point *savepoint) error {
	j := &x.txn.journal
	if point.writes > len(j.kept) {
		return obstacle(j.gap)
	}
	if err := x.takeSnapshot(); err != nil {
		return err
	}
	if x.keepsSnapshot() && x.engine.commits.AnySince(x.txn.since, func(commitlog.Footprint) bool { return true }) {
		return errors.New("another transaction has committed since this one's snapshot")
	}
	j.replaying = true
	defer func() { j.replaying = false }()
	for _, w := range j.kept[:point.writes] {
		redo := x.runAgain
		if w.table != nil {
			redo = x.insertAgain
		}
		if err := redo(w); err != nil {
			return err
		}
	}
	return x.advanceSequences(point.sequences)
}

func (x *execution) insertAgain(w *write) error {
	if x.engine.commits.AnySince(x.txn.since, func(f commitlog.Footprint) bool { return f.Redefines(w.table.name.Name) }) {
		return fmt.Errorf("another transaction may have altered %s", w.table)
	}
	from, release := x.conn.Lend(w.columns, w.rows)
	defer release()
	_, err := x.conn.Exec(x.ctx, "INSERT INTO "+w.table.duckName()+" SELECT * FROM "+from)
	return err
}

func (x *execution) runAgain(w *write) error {
	quiet, err := w.settings.With(x.forSettings(), "client_min_messages", "error")
	if err == nil {
		err = x.use(quiet)
	}
	if err != nil {
		return err
	}
	again := x.another(w.statement, w.args)
	defer again.close()
	names, err := again.inputsOf(w)
	if err != nil {
		return err
	}
	if x.engine.commits.AnySince(x.txn.since, func(f commitlog.Footprint) bool { return slices.ContainsFunc(names, f.Changes) }) {
		return errors.New("another transaction has changed a table that they used")
	}
	result, err := again.run()
	for err == nil {
		_, err = result.Next()
	}
	if errors.Is(err, io.EOF) {
		return result.Close()
	}
	return err
}

// usedSequences returns the sequences' last values, if the transaction may have created one.
func (x *execution) usedSequences() (map[string]int64, error) {
	if !x.txn.changedCatalog {
		return nil, nil
	}
	rows, err := x.conn.All(x.ctx, "SELECT database_name, schema_name, sequence_name, last_value FROM system.main.duckdb_sequences() WHERE last_value IS NOT NULL")
	values := map[string]int64{}
	for _, row := range rows {
		values[types.QuoteName(row[0].(string))+"."+types.QuoteName(row[1].(string))+"."+types.QuoteName(row[2].(string))] = row[3].(int64)
	}
	return values, err
}

// advanceSequences moves the sequences that a replay created afresh past the values that they had given.
func (x *execution) advanceSequences(before map[string]int64) error {
	if len(before) == 0 {
		return nil
	}
	now, err := x.usedSequences()
	for name, value := range before {
		if _, used := now[name]; !used && err == nil {
			_, err = x.conn.Exec(x.ctx, fmt.Sprintf("SELECT setval(%s, %d)", types.QuoteText(name), value))
		}
	}
	return err
}
