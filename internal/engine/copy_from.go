package engine

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcopy"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/transfer"
	"github.com/weftdb/weft/internal/types"
)

// A batch of a COPY FROM ends at whichever of these it reaches first.
const (
	loadBatchValues = 1 << 18
	loadBatchBytes  = 8 << 20
)

// load is a COPY FROM in one of PostgreSQL's formats. It inserts the rows a batch at a time, as
// text that the table's columns read by their own rules.
type load struct {
	*execution
	copy   *pg.CopyStmt
	reader *pgcopy.Reader
	// columns are the table's that are copied, and inputs the same as they arrive.
	columns, inputs []types.Column
	// conversions are for finding the value that a batch failed on.
	conversions []string

	rows  [][]any
	lines []int64
	count int64
}

func (x *execution) copyFrom(c *pg.CopyStmt) (int64, error) {
	options, err := pgcopy.ParseOptions(c.Options, true)
	if err != nil {
		return 0, err
	}
	l := &load{execution: x, copy: c}
	if err := l.prepare(options); err != nil {
		return 0, err
	}
	if c.Filename == "" {
		l.reader.Begin(x.client.CopyIn(x.ctx, options.Binary(), len(l.columns)))
	} else {
		if err := x.engine.sandbox.CheckImport(x.ctx, c.Filename); err != nil {
			return 0, err
		}
		file, err := transfer.Open(x.ctx, c.Filename)
		if err != nil {
			return 0, err
		}
		defer file.Close()
		l.reader.Begin(file)
	}
	err = x.atomically(l.readAll)
	return l.count, err
}

// prepare finds all that is wrong with the statement before the client is asked for data.
func (l *load) prepare(options *pgcopy.Options) (err error) {
	if err := l.findColumns(); err != nil {
		return err
	}
	names, oids := make([]string, len(l.columns)), make([]uint32, len(l.columns))
	for i, c := range l.columns {
		names[i], oids[i] = c.Name, pgvalue.OID(c.Type)
		l.inputs = append(l.inputs, types.Column{Name: c.Name, Type: types.Type{ID: types.Varchar, As: "unknown"}})
	}
	if l.reader, err = options.NewReader(names, oids); err != nil {
		return err
	}
	if err := cmp.Or(l.spellConversions(), l.typeFilter()); err != nil || l.copy.WhereClause == nil {
		return err
	}
	// Inserting no rows checks the condition.
	return l.insert()
}

func (l *load) findColumns() error {
	table, err := l.need(l.copy.Relation)
	if err != nil {
		return err
	}
	table = l.standIn(table)
	if err := checkIsTable(table); err != nil {
		return err
	}
	if table.name.Schema != tempSchema {
		if err := cmp.Or(l.authorizeWrite("COPY FROM"), l.checkWritable("COPY FROM")); err != nil {
			return err
		}
	}
	all, err := l.columnsOf(table)
	if len(l.copy.Attlist) == 0 || err != nil {
		l.columns = all
		return err
	}
	for _, name := range pgtree.Strings(l.copy.Attlist) {
		i := types.Find(all, name)
		if i < 0 {
			return noSuchColumn(table, name)
		}
		l.columns = append(l.columns, all[i])
	}
	return nil
}

// typeFilter makes WHERE see the columns' values, and not their text.
func (l *load) typeFilter() (err error) {
	pgtree.Walk(l.copy.WhereClause, func(n *pg.Node) bool {
		if n.GetSubLink() != nil {
			err = errs.New(errs.FeatureNotSupported, "cannot use subquery in COPY FROM WHERE condition")
		}
		ref := n.GetColumnRef()
		if ref == nil {
			return err == nil
		}
		if i := types.Find(l.columns, pgtree.LastName(ref.Fields)); i >= 0 {
			n.Node = pgtree.CastTo(&pg.Node{Node: n.Node}, postgresName(l.columns[i].Type)).Node
		} else {
			err = errs.New(errs.UndefinedColumn, "column %q is not among those that are copied", pgtree.LastName(ref.Fields))
		}
		return false
	})
	return err
}

func (l *load) readAll() error {
	for start := l.reader.Bytes; ; {
		row, err := l.reader.Next()
		if err != nil {
			return l.locate(err, l.reader.Place)
		}
		if row != nil {
			l.rows, l.lines = append(l.rows, row), append(l.lines, l.reader.Line)
			if len(l.rows)*len(row) < loadBatchValues && l.reader.Bytes-start < loadBatchBytes {
				continue
			}
		}
		if len(l.rows) > 0 {
			if err := l.insert(); err != nil {
				return l.blame(err)
			}
		}
		if row == nil {
			return nil
		}
		l.rows, l.lines, start = slices.Delete(l.rows, 0, len(l.rows)), l.lines[:0], l.reader.Bytes
	}
}

// insert has an execution of its own, which lets go of the batch.
func (l *load) insert() error {
	// The values are read by PostgreSQL's rules in either dialect.
	st := *l.statement
	st.dialect = postgresDialect
	batch := l.another(&st, nil)
	defer batch.close()
	targets, values := make([]*pg.Node, len(l.columns)), make([]*pg.Node, len(l.columns))
	for i, c := range l.columns {
		targets[i], values[i] = pgtree.Target(nil, c.Name), pgtree.Target(pgtree.Column(c.Name), "")
	}
	query := pgtree.Select(values, batch.readRows(l.inputs, l.rows, &pg.Alias{Aliasname: l.copy.Relation.Relname}))
	query.GetSelectStmt().WhereClause = l.copy.WhereClause
	count, err := batch.exec(&pg.Node{Node: &pg.Node_InsertStmt{InsertStmt: &pg.InsertStmt{
		Relation: l.copy.Relation, Cols: targets, SelectStmt: query, Override: pg.OverridingKind_OVERRIDING_SYSTEM_VALUE,
	}}})
	l.count += count
	return err
}

func (l *load) describeLines() string {
	if first, last := l.lines[0], l.lines[len(l.lines)-1]; first < last {
		return fmt.Sprintf("lines %d to %d", first, last)
	}
	return fmt.Sprint("line ", l.lines[0])
}
