package engine

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/commitlog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/settings"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

const (
	// mostJournalBytes bounds a journal, in which a statement counts for at least statementBytes and a value for valueBytes.
	mostJournalBytes, statementBytes, valueBytes = 32 << 20, 4 << 10, 24
	// firstLocalRow is where DuckDB starts to number the rows that a transaction adds to a table.
	firstLocalRow = 36028797018960000

	tooMuchWritten = "The transaction wrote too much before the savepoint."
)

// journal lists a transaction's writes. DuckDB has no savepoints, so going back to one means
// rolling back and making the earlier writes again.
type journal struct {
	// count is of all writes. Only the first are kept, and gap says why the next one is not.
	count int
	kept  []*write
	gap   string
	// last made the latest write, so that a statement of several steps counts once.
	last      *execution
	replaying bool
	// lastRow has the number of the last row that was added to a table, where that is known.
	lastRow map[string]int64
}

// write is a statement to run again, or else rows that were added to a table. Rows are kept as they
// came out, so it does not matter whether they came from a client, a file, a sequence or the clock.
type write struct {
	statement *statement
	args      []pgwire.Arg
	settings  *settings.Values
	// datasets is the generation of the datasets that the statement saw.
	datasets uint64

	table *relation
	// columns is nil until the rows have been read, which is put off for as long as inserts into the table go on.
	columns []types.Column
	rows    [][]any

	// bytes is the journal's size up to and with this write.
	bytes int
}

// takesMoreOf reports whether rows that are added to a table can be put back in one statement with this write's.
// DuckDB would not find a referenced row among those.
func (w *write) takesMoreOf(table *relation) bool {
	return table != nil && w.table != nil && w.columns == nil && w.table.name == table.name && !table.references(table.name.Name)
}

func (j *journal) whole() bool { return j.count == len(j.kept) }

// latest returns the last write, or an empty one if that was not kept.
func (j *journal) latest() *write {
	if j.count == 0 || !j.whole() {
		return &write{}
	}
	return j.kept[j.count-1]
}

// lose forgets the last write, and with it all hope of repeating later ones.
func (j *journal) lose(reason string) {
	if j.count > 0 && j.whole() {
		j.kept, j.gap = j.kept[:j.count-1], reason
	}
}

// recordWrite precedes each write of a transaction.
func (x *execution) recordWrite() error {
	j := &x.txn.journal
	if j.replaying || j.last == x {
		return nil
	}
	j.last = x
	if x.statement.Command == nil {
		x.txn.footprint.Add(commitlog.FootprintOf(x.statement.Tree))
	}
	if !x.txn.explicit && j.count == 0 {
		j.count, j.gap = 1, "The transaction wrote before its BEGIN."
		return nil
	}
	table, err := x.appendedTo()
	if err != nil || j.latest().takesMoreOf(table) {
		return err
	}
	if err := x.captureRows(); err != nil {
		return err
	}
	if !j.whole() {
		j.count++
		return nil
	}
	w := &write{table: table, bytes: j.latest().bytes + statementBytes}
	if table == nil {
		w.statement, w.args, w.settings, w.datasets = x.statement, slices.Clone(x.args), x.settings, x.engine.datasets.Generation()
		w.bytes += len(x.statement.Text) + sizeOf(x.args)
		// An UPDATE may add rows too.
		j.lastRow = nil
	} else if err := x.findLastRow(table); err != nil {
		return err
	}
	if j.kept, j.count = append(j.kept, w), j.count+1; w.bytes > mostJournalBytes {
		j.lose(tooMuchWritten)
	}
	return nil
}

// appendedTo returns the table that the statement adds rows to, if that is all that it does.
func (x *execution) appendedTo() (*relation, error) {
	tree := x.statement.Tree
	insert, target := tree.GetInsertStmt(), pgtree.ChangedTable(tree)
	appends := tree.GetCopyStmt() != nil || insert != nil && insert.OnConflictClause.GetAction() != pg.OnConflictAction_ONCONFLICT_UPDATE
	if !appends || target == nil || !x.txn.journal.whole() {
		return nil, nil
	}
	return x.need(target)
}

func (x *execution) findLastRow(table *relation) error {
	j := &x.txn.journal
	if _, known := j.lastRow[table.duckName()]; known {
		return nil
	}
	if j.lastRow == nil {
		j.lastRow = map[string]int64{}
	}
	j.lastRow[table.duckName()] = firstLocalRow - 1
	if j.count == 0 {
		return nil
	}
	if numbered, err := x.hasRowNumbers(table); !numbered {
		return err
	}
	found, err := x.conn.All(x.ctx, fmt.Sprintf("SELECT max(rowid) FROM %s WHERE rowid >= %d", table.duckName(), firstLocalRow))
	if err == nil && found[0][0] != nil {
		j.lastRow[table.duckName()] = found[0][0].(int64)
	}
	return err
}

// hasRowNumbers is false for a table with a column that hides them.
func (x *execution) hasRowNumbers(table *relation) (bool, error) {
	columns, err := x.columnsOf(table)
	return err == nil && types.Find(columns, "rowid") < 0, err
}

// captureRows reads what the latest inserts added, before anything else can change it.
func (x *execution) captureRows() error {
	j := &x.txn.journal
	w := j.latest()
	if w.table == nil || w.columns != nil {
		return nil
	}
	unfit := fmt.Sprintf("The rows that were added to %s cannot be kept.", w.table)
	if numbered, err := x.hasRowNumbers(w.table); !numbered {
		j.lose(unfit)
		return err
	}
	generated, err := x.generatedColumns(w.table)
	if err != nil {
		return err
	}
	name, stored := w.table.duckName(), "*"
	if len(generated) > 0 {
		stored += " EXCLUDE " + duckNames(generated)
	}
	result, err := x.conn.Query(x.ctx, fmt.Sprintf("SELECT rowid, %s FROM %s WHERE rowid > %d", stored, name, j.lastRow[name]))
	if err != nil {
		return err
	}
	defer result.Close()
	columns := result.Columns()[1:]
	if !canLend(columns) {
		j.lose(unfit)
		return nil
	}
	var rows [][]any
	for bytes, last := w.bytes, j.lastRow[name]; bytes <= mostJournalBytes; {
		chunk, err := result.Next(x.ctx)
		if err != nil {
			return err
		}
		if chunk == nil {
			w.columns, w.rows, w.bytes, j.lastRow[name] = columns, rows, bytes, last
			return nil
		}
		for _, row := range chunk.Rows() {
			rows, bytes, last = append(rows, row[1:]), bytes+sizeOf(row), max(last, row[0].(int64))
		}
	}
	j.lose(tooMuchWritten)
	return nil
}

func canLend(columns []types.Column) bool {
	return !slices.ContainsFunc(columns, func(c types.Column) bool {
		unfit := []types.ID{types.Map, types.Array, types.Union, types.Variant, types.Enum, types.Bit, types.BigNum, types.Geometry, types.Unknown}
		return slices.Contains(unfit, c.Type.ID) || !canLend(c.Type.Fields)
	})
}

func sizeOf(value any) (bytes int) {
	switch v := value.(type) {
	case string:
		bytes = len(v)
	case []byte:
		bytes = len(v)
	case []any:
		for _, element := range v {
			bytes += sizeOf(element)
		}
	case []pgwire.Arg:
		for _, arg := range v {
			bytes += sizeOf(arg.Text)
		}
	}
	return bytes + valueBytes
}
