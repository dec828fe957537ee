package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// staging is a temporary table that takes the place of a dataset as the target of one INSERT or COPY FROM. The statement
// thus means just what it does for a table, and its rows reach the dataset together or not at all.
type staging struct {
	*execution
	dataset, table *relation
	count          int64
}

// standIn is the relation that a statement writes to when it names one.
func (s *Session) standIn(target *relation) *relation {
	if s.staging != nil && target != nil && target.name == s.staging.dataset.name {
		return s.staging.table
	}
	return target
}

// pastExplain is the statement that an EXPLAIN is about, or else the statement itself.
func (st *statement) pastExplain() (*pg.Node, ducksql.Tokens) {
	tokens := st.written
	if tokens.At(0).Is("explain") {
		tokens = tokens[explainedAt(tokens):]
	}
	return cmp.Or(st.Tree.GetExplainStmt().GetQuery(), st.Tree), tokens
}

// datasetAddedTo returns the dataset that the statement inserts or copies into, or nil.
func (x *execution) datasetAddedTo() *relation {
	var target *relation
	tree, tokens := x.statement.pastExplain()
	// A name that cannot be found is left for the statement to report.
	switch verb, _ := writtenVerb(tokens); {
	case tree.GetInsertStmt() != nil:
		target, _ = x.need(tree.GetInsertStmt().Relation)
	case tree.GetCopyStmt().GetIsFrom():
		target, _ = x.need(tree.GetCopyStmt().Relation)
	case verb == "INSERT 0":
		parts, _ := tokens.Name(tokens.Find(1, "into") + 1)
		target, _ = x.findWritten(parts)
	case tokens.At(0).Is("copy") && tokens.At(tokens.Find(1, "to", "from")).Is("from"):
		parts, _ := tokens.Name(1)
		target, _ = x.findWritten(parts)
	}
	if target == nil || target.dataset == nil || !target.dataset.Source.Owned() {
		return nil
	}
	return target
}

// insertInto runs a statement that adds rows to a dataset.
func (x *execution) insertInto(dataset *relation) (result pgwire.Result, err error) {
	verb := "INSERT"
	if x.statement.Tree.GetCopyStmt() != nil || x.statement.written.At(0).Is("copy") {
		verb = "COPY"
	}
	// A read-only transaction may explain an INSERT, as long as that adds no rows.
	explains, readOnly := x.statement.Tree.GetExplainStmt() != nil || x.statement.written.At(0).Is("explain"), x.checkWritable(verb)
	if err = x.authorizeWrite(verb); err != nil || readOnly != nil && !explains {
		return nil, cmp.Or(err, readOnly)
	}
	err = x.whileStaging(dataset, func(s *staging) (err error) {
		if result, err = x.dispatch(); err != nil {
			return err
		}
		counted, err := x.conn.All(x.ctx, "SELECT count(*) FROM "+s.table.duckName())
		if err != nil {
			return err
		}
		if s.count = counted[0][0].(int64); s.count == 0 {
			return nil
		}
		if readOnly != nil {
			return readOnly
		}
		caller := x.caller()
		// Most are over at once, so they tell of their progress only on a terminal.
		caller.Progress = x.onProgress
		if err := x.engine.datasets.Insert(x.ctx, dataset.name, s, caller); err != nil {
			return err
		}
		x.tookEffect(datasetChange{verb: verb, name: dataset.name})
		return nil
	})
	return result, err
}

// whileStaging has a table stand in for a dataset until run returns.
func (x *execution) whileStaging(dataset *relation, run func(*staging) error) error {
	if err := x.checkPlainInsert(dataset); err != nil {
		return err
	}
	s := &staging{execution: x, dataset: dataset, table: placed(manifest.Name{Schema: tempSchema, Name: "weft_" + strings.ToLower(rand.Text())}, kindTable)}
	columns := slices.Clone(dataset.dataset.Columns)
	for i, c := range columns {
		columns[i].Type = stagedType(c.Type)
	}
	s.table.columns.Store(&columns)
	defined := make([]string, len(columns))
	for i, c := range columns {
		defined[i] = fmt.Sprint(types.QuoteName(c.Name), " ", c.Type)
	}
	if _, err := x.conn.Exec(x.ctx, fmt.Sprintf("CREATE TEMPORARY TABLE %s (%s)", types.QuoteName(s.table.name.Name), strings.Join(defined, ", "))); err != nil {
		return err
	}
	statement, hadTemporaries := x.statement, x.hasTemporaries
	x.staging, x.statement, x.hasTemporaries = s, withColumnsOf(statement, columns), true
	defer func() {
		x.staging, x.statement, x.hasTemporaries, x.known = nil, statement, hadTemporaries, nil
		// If an error has ended DuckDB's transaction, the table goes with that.
		_, _ = x.conn.Exec(context.WithoutCancel(x.ctx), "DROP TABLE "+s.table.duckName())
	}()
	return errs.Naming(dataset.name.Name, s.table.name.Name, run(s))
}

// checkPlainInsert refuses what a dataset, which has no keys and no part in a transaction, cannot do.
func (x *execution) checkPlainInsert(dataset *relation) error {
	tree, tokens := x.statement.pastExplain()
	insert, writes := tree.GetInsertStmt(), 0
	for _, ref := range tokens.References() {
		if ref.Use == ducksql.Write {
			writes++
		}
	}
	_, returnsRows := writtenVerb(tokens)
	conflict := tokens.Find(1, "conflict")
	refuse := func(what, hint string) error {
		return errs.New(errs.FeatureNotSupported, "an INSERT into dataset %q cannot have %s", dataset.name.Name, what).WithHint("%s", hint)
	}
	switch {
	case len(insert.GetReturningList()) > 0 || returnsRows:
		return refuse("RETURNING", "Query the dataset afterwards.")
	case insert.GetOnConflictClause() != nil || tokens.At(conflict-1).Is("on") && conflict < len(tokens) || tokens.At(tokens.Find(0, "insert")+1).Is("or"):
		return refuse("ON CONFLICT", "A dataset has no unique keys. Leave out the rows that it has with WHERE NOT EXISTS.")
	case writes > 1 || slices.ContainsFunc(insert.GetWithClause().GetCtes(), changesRows):
		return refuse("a WITH that changes rows", "It takes effect at once, so run the other change by itself.")
	}
	return nil
}

func changesRows(cte *pg.Node) bool {
	return cte.GetCommonTableExpr().GetCtequery().GetSelectStmt() == nil
}

// withColumnsOf spells the columns that an INSERT lists as a dataset does, since they match whatever their case.
func withColumnsOf(st *statement, columns []types.Column) *statement {
	if tree, _ := st.pastExplain(); len(tree.GetInsertStmt().GetCols()) == 0 {
		return st
	}
	spelled := *st
	spelled.Tree = pgtree.Clone(st.Tree)
	tree, _ := spelled.pastExplain()
	for _, named := range tree.GetInsertStmt().Cols {
		if i := types.Find(columns, named.GetResTarget().Name); i >= 0 {
			named.GetResTarget().Name = columns[i].Name
		}
	}
	return &spelled
}

// Count is that of the rows.
func (s *staging) Count() int64 { return s.count }

// Write puts the rows in a Parquet file of the columns that Fit gave, after those of some of the dataset's own.
func (s *staging) Write(ctx context.Context, path string, columns []types.Column, earlier scan.Request) error {
	values, earlierValues := make([]string, len(columns)), make([]string, len(columns))
	for i, c := range columns {
		name := types.QuoteName(c.Name)
		values[i], earlierValues[i] = checkedForParquet(name, c.Name, c.Type), name
		if isUndeclared(c.Type) {
			values[i], earlierValues[i] = fmt.Sprintf("CAST(%s AS %s)", numericsAsText(c), c.Type), fmt.Sprintf("CAST(%s AS %s) AS %[1]s", name, c.Type)
		}
		values[i] += " AS " + name
	}
	query := fmt.Sprintf("SELECT %s FROM %s", strings.Join(values, ", "), s.table.duckName())
	if len(earlier.Files) > 0 {
		from, release := s.engine.scanner.Open(ctx, s.conn, earlier)
		defer release()
		query = fmt.Sprintf("SELECT %s FROM (%s) UNION ALL %s", strings.Join(earlierValues, ", "), from, query)
	}
	return s.exporter().WriteParquet(ctx, query, path)
}
