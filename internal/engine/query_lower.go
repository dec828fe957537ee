package engine

import (
	"fmt"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/lower"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
	"github.com/weftdb/weft/internal/types"
)

// giveMeaning turns a query of PostgreSQL's dialect into one that means the same to DuckDB.
func (x *execution) giveMeaning(tree *pg.Node) (err error) {
	query := queryIn(tree)
	if query == nil {
		return nil
	}
	env := x.meaningEnv()
	if env.Params, err = x.parameters(); err != nil {
		return err
	}
	own := x.statement.Tree
	stored := own == nil || own.GetCreateTableAsStmt() != nil || own.GetViewStmt() != nil
	x.columns, err = lower.Statement(env, query, !stored)
	x.inferred = env.Params
	return functions.Diagnose(own, err)
}

func (x *execution) meaningEnv() *lower.Env {
	return &lower.Env{
		Zone: x.settings.Zone, ReadsDataset: x.expander != nil,
		Clock: map[string]time.Time{"now": x.transactionStart(), "statement_timestamp": x.started},
		Table: x.tableColumns, Ready: x.readyColumns, Describe: x.describeColumns, Functions: x.sessionFunctions,
		Resolve: x.resolveDefinition, Position: x.statement.PositionAt,
		IsAggregate: func(name string) (bool, error) { return stability.IsAggregate(x.ctx, x.conn, name) },
	}
}

// declare tells lowering of a relation that the tree refers to, under a key that a copy of the tree has too.
func (x *execution) declare(key string, r lower.Relation) {
	if x.declared == nil {
		x.declared = map[string]lower.Relation{}
	}
	x.declared[key] = r
}

func keyOfTable(table *pg.RangeVar) string {
	return table.Catalogname + "\x00" + table.Schemaname + "\x00" + table.Relname
}

// declareTable takes a name that has been pointed at the table.
func (x *execution) declareTable(name *pg.RangeVar, table *relation) error {
	columns, err := x.columnsOf(table)
	x.declare(keyOfTable(name), lower.Relation{
		Columns:    columns,
		PrimaryKey: func() []string { return decodeDefinition(table.comment).primaryKey() },
		Keys:       func() ([]lower.UniqueKey, error) { return x.uniqueKeys(table) },
		Defaults:   func() (map[string]string, error) { return x.duckDefaults(table) },
	})
	return err
}

// readRows returns an item of FROM that gives Go rows for as long as the execution lasts.
func (x *execution) readRows(columns []types.Column, rows [][]any, alias *pg.Alias) *pg.Node {
	from, release := x.conn.Lend(columns, rows)
	x.onClose(release)
	query := "SELECT * FROM " + from
	x.declare(query, lower.Relation{Columns: columns})
	return pgtree.Subquery(pgtree.RawQuery(query), alias)
}

func (x *execution) tableColumns(table *pg.RangeVar) (lower.Relation, error) {
	if m := x.datasetOf(table); m != nil {
		return lower.Relation{Columns: m.Columns, AnyCase: true}, nil
	}
	if r, ok := x.declared[keyOfTable(table)]; ok {
		return r, nil
	}
	_, err := x.need(table)
	return lower.Relation{}, err
}

// readyColumns describes what lowering leaves alone.
func (x *execution) readyColumns(n *pg.Node) (*lower.Relation, error) {
	if from := n.GetRangeFunction(); from != nil {
		if !functions.Has(pgtree.FuncName(from.Functions[0].GetList().Items[0].GetFuncCall())) {
			return nil, nil
		}
		call := pgtree.Clone(n)
		call.GetRangeFunction().Alias = nil
		return x.describeReady(pgtree.SelectAll(call))
	}
	s := n.GetSelectStmt()
	if s.IntoClause == nil {
		if len(s.TargetList) != 1 {
			return nil, nil
		}
		text, isRaw := pgtree.AsRawQuery(s.TargetList[0].GetResTarget().Val)
		if r, ok := x.declared[text]; isRaw && ok {
			return &r, nil
		} else if !isRaw {
			return nil, nil
		}
	} else if s.IntoClause.Rel != nil {
		return nil, nil
	}
	s.IntoClause = nil
	return x.describeReady(pgtree.Clone(n))
}

// markReady has lowering leave a query alone. The parser never gives INTO with no table.
func markReady(query *pg.Node) { query.GetSelectStmt().IntoClause = &pg.IntoClause{} }

func (x *execution) describeReady(query *pg.Node) (*lower.Relation, error) {
	dry := x.dryRunOnSameVersions()
	defer dry.close()
	dry.startExpander()
	text, err := dry.finishTranslating(query)
	if err != nil {
		return nil, err
	}
	x.noteFunctionParams(dry.expander.ParamTypes())
	columns, err := x.describeColumns(text, false)
	return &lower.Relation{Columns: columns, AnyCase: true}, err
}

const mostDescribedCalls = 4096

func (x *execution) describeColumns(query string, lasting bool) ([]types.Column, error) {
	// A macro may be defined again.
	key := fmt.Sprint(x.engine.generation.Load(), " ", query)
	const longestKept = 1000
	lasting = lasting && len(query) < longestKept && !x.hasTemporaries && !x.txn.changedCatalog
	if columns, ok := x.engine.describedCalls.Get(key); ok && lasting {
		return columns, nil
	}
	described, err := x.conn.Describe(x.ctx, query)
	if err == nil && lasting {
		x.engine.describedCalls.Add(key, described.Columns)
	}
	return described.Columns, err
}

// lowerScalar gives DuckDB's meaning, in place, to an expression of some columns that is to be stored, and returns
// its type. If storedAs is not nil, the value is converted as if it were assigned to such a column.
func (x *execution) lowerScalar(expr *pg.Node, columns []types.Column, storedAs *types.Type) (types.Type, error) {
	return x.lowerStored(expr, lower.Relation{Columns: columns}, storedAs)
}

func (x *execution) lowerKey(expr *pg.Node, columns []types.Column) error {
	// A key is computed anew, so it may have another version of a plugin than the datasets that are read.
	defer func(use keyUse) { x.keyUse = use }(x.keyUse)
	x.keyUse = keyUse{}
	if x.speaksDuckDB() {
		return (&resolver{execution: x, inString: true}).resolve(expr)
	}
	_, err := x.lowerStored(expr, lower.Relation{Columns: columns, AnyCase: true}, nil)
	return err
}

func (x *execution) lowerStored(expr *pg.Node, of lower.Relation, storedAs *types.Type) (types.Type, error) {
	if err := (&resolver{execution: x, inString: true}).resolve(expr); err != nil {
		return types.Type{}, err
	}
	env := x.meaningEnv()
	env.Clock, env.ReadsDataset = nil, of.AnyCase
	return lower.Scalar(env, expr, of, "", storedAs)
}
