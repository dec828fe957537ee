// Package functions is what Weft adds to DuckDB's SQL: datasets as tables, and the table functions over them.
package functions

import (
	"context"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

// deepestNesting bounds table functions within the predicates of table functions, which a view can make endless.
const deepestNesting = 16

// Query expands the datasets and table functions of one execution of a statement.
type Query struct {
	Conn    *duck.Conn
	Cache   *tree.Cache
	Scanner *scan.Scanner
	Zone    *time.Location
	// ShapeOnly asks for the right columns and no rows, which needs no planning.
	ShapeOnly bool
	// NoSummaries and NoPruning switch the shortcuts off.
	NoSummaries, NoPruning bool
	Notice                 func(string)
	// Dataset pins the dataset that some text names.
	Dataset func(name string) (*manifest.Manifest, error)
	// Index does the same for the dataset of an index.
	Index func(name string) (*manifest.Manifest, *manifest.Index, error)
	// Resolve settles, in place, the meaning of an expression of a dataset's columns that came in a string.
	Resolve func(*pg.Node, *manifest.Manifest) error
	// Snapshot makes the statement's later queries on Conn all see the same tables, or reports that it cannot.
	Snapshot func() (bool, error)

	planner *planner.Env
	depth   int
	params  map[int]types.Type
}

func (q *Query) env() *planner.Env {
	if q.planner == nil {
		q.planner = &planner.Env{
			Conn: q.Conn, Cache: q.Cache, Scanner: q.Scanner, Zone: q.Zone,
			NoSummaries: q.NoSummaries, NoPruning: q.NoPruning, Snapshot: q.Snapshot, Notice: q.Notice,
		}
	}
	return q.planner
}

// Bind says that a RangeVar, which has an alias, names a version of a dataset.
func (q *Query) Bind(relation *pg.Node, m *manifest.Manifest) { q.env().Bind(relation, m) }

// Expand rewrites, in place, every bound relation and every table function of Weft's in a tree.
func (q *Query) Expand(ctx context.Context, statement *pg.Node) error {
	ctx = q.env().Begin(ctx)
	if err := q.expandCalls(ctx, statement); err != nil {
		return err
	}
	if q.ShapeOnly {
		q.env().Shape(statement)
		return nil
	}
	return q.env().Rewrite(ctx, statement)
}

func (q *Query) expandCalls(ctx context.Context, root *pg.Node) (err error) {
	if q.depth++; q.depth > deepestNesting {
		return errs.New(errs.TooComplex, "table functions are nested more than %d deep", deepestNesting).
			WithHint("Check for a view that reads itself through a predicate.")
	}
	defer func() { q.depth-- }()
	if !q.ShapeOnly {
		err = q.env().FreezeClock(ctx, root)
	}
	pgtree.Walk(root, func(n *pg.Node) bool {
		if err != nil {
			return false
		}
		if from := n.GetRangeFunction(); from != nil {
			var expanded bool
			if expanded, err = q.expandCall(ctx, n, from); expanded {
				return false
			}
		}
		if call := n.GetFuncCall(); call != nil && Has(pgtree.FuncName(call)) {
			err = notInFrom(pgtree.FuncName(call))
		}
		return true
	})
	return err
}

func (q *Query) expandCall(ctx context.Context, n *pg.Node, from *pg.RangeFunction) (expanded bool, err error) {
	written := from.Functions[0].GetList().GetItems()[0].GetFuncCall()
	if written == nil || len(from.Functions) > 1 || from.Ordinality || len(from.Coldeflist) > 0 || !Has(pgtree.FuncName(written)) {
		return false, nil
	}
	c := &call{Query: q, name: pgtree.FuncName(written), alias: from.Alias}
	if c.alias == nil {
		c.alias = &pg.Alias{Aliasname: c.name}
	}
	f, _ := find(c.name)
	if err := c.bindArguments(ctx, f, written.Args); err != nil {
		return true, err
	}
	query, err := f.expand(c, ctx)
	if err == nil {
		n.Node = pgtree.Subquery(query, c.alias).Node
	}
	return true, err
}

// ParamTypes has the type of each parameter, by number, that is an argument of a table function.
func (q *Query) ParamTypes() map[int]types.Type { return q.params }

// Run starts the expanded statement, given in DuckDB's SQL, in the quickest way that suits its result.
func (q *Query) Run(ctx context.Context, text string) (*duck.Result, error) {
	return q.env().Run(ctx, text)
}

// Reads accounts for all that was planned.
func (q *Query) Reads() []planner.Read { return q.env().Reads() }

// Explain says, for each of them, why it scans what it does.
func (q *Query) Explain(ctx context.Context, lower planner.Lower) ([]planner.Explanation, error) {
	return q.env().Explain(ctx, lower)
}

// Measured is Reads, with what S3 has so far been asked for.
func (q *Query) Measured() []planner.Read { return q.env().Measured() }

// Close frees what the expanded statement reads. Call it after the result is closed.
func (q *Query) Close() { q.env().Close() }
