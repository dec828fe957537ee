package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/sandbox"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/planner"
	"github.com/weftdb/weft/sql"
)

// translate is the one way from a statement's tree to DuckDB's SQL. It leaves the tree as it was.
func (x *execution) translate(tree *pg.Node) (string, error) {
	tree = pgtree.Clone(tree)
	if err := x.interpret(tree); err != nil {
		return "", err
	}
	return x.finishTranslating(tree)
}

// interpret settles what a statement means, and leaves it with that meaning to DuckDB.
func (x *execution) interpret(tree *pg.Node) error {
	steps := []func(*pg.Node) error{x.checkGenerated, x.resolveNames, x.giveMeaning, x.checkWrites}
	if x.speaksDuckDB() {
		steps = []func(*pg.Node) error{x.bindParameters, x.resolveNames, x.answerSessionFunctions, x.checkWrites}
	}
	for _, step := range steps {
		if err := step(tree); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) finishTranslating(tree *pg.Node) (string, error) {
	if err := x.expandDatasets(tree); err != nil {
		return "", err
	}
	x.renumberParameters(tree)
	return sql.ToDuck(tree)
}

func (x *execution) checkWrites(tree *pg.Node) error {
	if !x.writes || x.shapeOnly {
		return nil
	}
	if x.writesStored {
		verb, _ := verbOf(tree)
		verb = strings.TrimSuffix(verb, " 0")
		if err := cmp.Or(x.authorizeWrite(verb), x.checkWritable(verb)); err != nil {
			return err
		}
	}
	return x.announceWrite()
}

// verbOf returns how a statement's command tag starts, and whether the statement returns rows.
func verbOf(tree *pg.Node) (verb string, returnsRows bool) {
	switch n := tree.Node.(type) {
	case *pg.Node_SelectStmt:
		return "SELECT", true
	case *pg.Node_InsertStmt:
		return "INSERT 0", len(n.InsertStmt.ReturningList) > 0
	case *pg.Node_UpdateStmt:
		return "UPDATE", len(n.UpdateStmt.ReturningList) > 0
	case *pg.Node_DeleteStmt:
		return "DELETE", len(n.DeleteStmt.ReturningList) > 0
	case *pg.Node_MergeStmt:
		return "MERGE", len(n.MergeStmt.ReturningList) > 0
	case *pg.Node_CopyStmt:
		return "COPY", false
	}
	return "", false
}

// exec translates a statement and runs it to its end.
func (x *execution) exec(tree *pg.Node) (rows int64, err error) {
	text, err := x.translate(tree)
	if err != nil {
		return 0, err
	}
	return x.conn.Exec(x.ctx, text)
}

func (x *execution) query(tree *pg.Node) (pgwire.Result, error) {
	verb, returnsRows := verbOf(tree)
	if !returnsRows {
		rows, err := x.exec(tree)
		return done(fmt.Sprint(verb, " ", rows)), err
	}
	text, err := x.translate(tree)
	if err != nil {
		return nil, err
	}
	return x.streamOf(text, verb, x.starter())
}

// starter returns what starts a query that has been translated.
func (x *execution) starter() func(context.Context, string) (*duck.Result, error) {
	if x.expander == nil {
		return x.conn.Query
	}
	return x.startInTurn
}

// startInTurn runs a query of datasets as far as its first rows, when admission lets it.
func (x *execution) startInTurn(ctx context.Context, text string) (rows *duck.Result, err error) {
	// An error ends DuckDB's transaction, so only a query that is in none can be tried again.
	err = x.engine.admission.Run(ctx, memoryFor(x.plannedReads()), !x.writes && !x.txn.begun, func() error {
		if rows, err = x.expander.Run(ctx, text); err == nil {
			if err = rows.Await(ctx); err != nil {
				rows.Close()
			}
		}
		return err
	})
	return rows, err
}

// streamOf starts a statement of DuckDB's that returns rows.
func (x *execution) streamOf(text, verb string, start func(context.Context, string) (*duck.Result, error)) (pgwire.Result, error) {
	rows, err := start(x.ctx, text)
	if err != nil {
		return nil, err
	}
	columns := rows.Columns()
	if slices.ContainsFunc(columns, duck.Opaque) {
		rows.Close()
		if x.writes {
			return nil, errs.New(errs.FeatureNotSupported, "RETURNING cannot give a VARIANT").WithHint("Cast it to json.")
		}
		if rows, err = x.conn.Query(x.ctx, opaqueAsJSON(text, columns)); err != nil {
			return nil, err
		}
	}
	x.onClose(rows.Close)
	return &stream{execution: x, rows: rows, fields: fieldsOf(x.asPostgres(columns)), verb: verb}, nil
}

func opaqueAsJSON(query string, columns []types.Column) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = fmt.Sprint("#", i+1)
		if duck.Opaque(c) {
			list[i] += "::JSON AS " + types.QuoteName(c.Name)
		}
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM (" + query + ")"
}

// explainFailure adds what only Weft knows to an error of DuckDB's.
func explainFailure(err error) error {
	switch failure := errs.From(err); {
	case failure.Code == errs.InsufficientPrivilege && strings.Contains(failure.Message, "disabled by configuration"):
		failure.Message, _, _ = strings.Cut(failure.Message, " - file system operations")
		return failure.WithHint(sandbox.AllowHint)
	case failure.Code == errs.Syntax && failure.Position == 0 && failure.Hint == "" &&
		strings.HasPrefix(failure.Message, "syntax error") && !strings.Contains(failure.Message, "of the string"):
		// PostgreSQL's parser took the statement, so it is DuckDB that lacks the form.
		return errs.New(errs.FeatureNotSupported, "this form of the statement is not supported").
			WithDetail("DuckDB reports: %s.", failure.Message)
	}
	return err
}

// memoryFor guesses what a query takes if it holds all that it scans, as a sort or a median does.
func memoryFor(reads []planner.Read) (bytes int64) {
	const bytesPerRow, timesStored = 16, 4
	for _, read := range reads {
		bytes += bytesPerRow*read.RowsScanned + timesStored*read.BytesRead
	}
	return bytes
}
