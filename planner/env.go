package planner

import (
	"context"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/internal/types"
)

// Env is all that the planner reads through, for one statement.
type Env struct {
	Conn    *duck.Conn
	Cache   *tree.Cache
	Scanner *scan.Scanner
	// Zone is the connection's.
	Zone *time.Location
	// NoSummaries and NoPruning switch the shortcuts off. Neither changes an answer.
	NoSummaries, NoPruning bool
	// Notice tells the client something.
	Notice func(string)

	// Snapshot makes the statement's later queries on Conn all see the same tables, or reports that it cannot.
	Snapshot func() (bool, error)

	// reads accounts for all that was planned.
	reads []Read
	// causes has an entry for each of them.
	causes []*cause
	// fewRows is set if the statement's result is known to be small. It affects only how that is fetched.
	fewRows bool
	// runOn is set if another connection would run the statement sooner, and to the same effect.
	runOn *duck.Conn

	// bound has the references to datasets that are yet to be rewritten.
	bound     map[*pg.Node]*manifest.Manifest
	statement *pg.SelectStmt
	releases  []func()
	now       string
	noticed   []string

	// indexed has the dataset behind each table of an index's entries.
	indexed map[*manifest.Manifest]*manifest.Manifest
	// root is the whole statement, and tablesRead its references to tables that are not datasets.
	root       *pg.Node
	tablesRead int

	// base is the statement's context. planning counts what the planner asks of S3, of which recorded is in Reads.
	base     context.Context
	planning files.Meter
	recorded files.Traffic
}

// Lend gives SQL that reads Go rows until Close.
func (e *Env) Lend(columns []types.Column, rows [][]any) string {
	from, release := e.Conn.Lend(columns, rows)
	e.releases = append(e.releases, release)
	return from
}

// Close frees what was lent.
func (e *Env) Close() {
	for _, release := range e.releases {
		release()
	}
	e.releases = nil
}

// evaluate has DuckDB compute something from constants. If that fails it returns no columns: the
// planner then knows less, and the statement itself will report whatever is wrong with it.
func (e *Env) evaluate(ctx context.Context, query string) (columns []types.Column, rows [][]any, err error) {
	conn, err := e.aside(ctx)
	if err != nil {
		return nil, nil, err
	}
	result, err := conn.QueryWhole(ctx, query)
	if err != nil {
		return nil, nil, unlessOfValues(ctx, err)
	}
	defer result.Close()
	if slices.ContainsFunc(result.Columns(), duck.Opaque) {
		return nil, nil, nil
	}
	for {
		chunk, err := result.Next(ctx)
		if err != nil {
			return nil, nil, unlessOfValues(ctx, err)
		}
		if chunk == nil {
			return result.Columns(), rows, nil
		}
		rows = append(rows, chunk.Rows()...)
	}
}

// unlessOfValues drops an error that the values may have caused. A plugin that is lost would fail the scan too.
func unlessOfValues(ctx context.Context, err error) error {
	if errs.Has(err, errs.ExternalInvocation) {
		return err
	}
	return context.Cause(ctx)
}

// Bind says that a RangeVar, which has an alias, names a version of a dataset.
func (e *Env) Bind(relation *pg.Node, m *manifest.Manifest) {
	if e.bound == nil {
		e.bound = map[*pg.Node]*manifest.Manifest{}
	}
	e.bound[relation] = m
}

// aside is a connection on which a failure does not abort the user's transaction.
func (e *Env) aside(ctx context.Context) (*duck.Conn, error) {
	return e.Conn.Aside(ctx, e.Zone.String())
}
