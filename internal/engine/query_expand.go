package engine

import (
	"maps"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/lower"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
	"github.com/weftdb/weft/sql"
)

// startExpander is called for the first dataset or table function, so other statements pay nothing.
func (x *execution) startExpander() {
	if x.expander != nil {
		return
	}
	x.expander = &functions.Query{
		Conn: x.conn, Cache: x.engine.cache, Scanner: x.engine.scanner, Zone: x.settings.Zone, ShapeOnly: x.shapeOnly,
		NoSummaries: x.settings.Get("weft.summaries") == "off", NoPruning: x.settings.Get("weft.pruning") == "off",
		Notice: x.notice, Dataset: x.datasetInString, Index: x.indexInString, Resolve: x.resolveInString, Snapshot: x.snapshot,
	}
	x.onClose(func() {
		if !x.shapeOnly && !x.planOnly {
			x.logReads(x.expander.Measured())
		}
		x.expander.Close()
	})
}

// snapshot puts the statement in a transaction, if it is in none. A write that stands alone must commit by itself.
func (x *execution) snapshot() (bool, error) {
	switch {
	case x.txn.begun || x.txn.open():
		return true, x.begin()
	case x.writes:
		return false, nil
	}
	x.onClose(func() {
		if err := x.finish(false); err != nil {
			x.engine.config.Logger.Error("cannot end a statement's snapshot", "error", err)
		}
	})
	return true, x.begin()
}

// datasetMark is the persistence of a RangeVar that names a dataset. Unlike the node's address, it outlasts copying.
const datasetMark = "dataset"

func (x *execution) markDataset(table *pg.RangeVar, found *relation) error {
	x.startExpander()
	if x.pinned == nil {
		x.pinned = map[manifest.Name]*relation{}
	}
	x.pinned[found.name] = found
	table.Catalogname, table.Schemaname, table.Relname, table.Relpersistence = "", found.name.Schema, found.name.Name, datasetMark
	return x.noteRead(found.dataset)
}

func (x *execution) datasetOf(table *pg.RangeVar) *manifest.Manifest {
	if table.GetRelpersistence() != datasetMark {
		return nil
	}
	return x.pinned[manifest.Name{Schema: table.Schemaname, Name: table.Relname}].dataset
}

func (x *execution) bindDatasets(tree *pg.Node) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if m := x.datasetOf(n.GetRangeVar()); m != nil {
			x.expander.Bind(n, m)
		}
		return true
	})
}

// expandDatasets replaces each dataset and each of Weft's table functions by what DuckDB is to read.
func (x *execution) expandDatasets(tree *pg.Node) error {
	if x.expander == nil {
		return nil
	}
	x.bindDatasets(tree)
	err := x.expander.Expand(x.ctx, tree)
	x.noteFunctionParams(x.expander.ParamTypes())
	return err
}

func (x *execution) noteFunctionParams(params map[int]types.Type) {
	if x.functionParams == nil {
		x.functionParams = params
	}
	maps.Copy(x.functionParams, params)
}

func (x *execution) datasetInString(text string) (*manifest.Manifest, error) {
	name, err := sql.ParseName(text)
	if err != nil {
		return nil, err
	}
	r, err := x.needDataset(name)
	if err != nil {
		return nil, err
	}
	return r.dataset, r.damage
}

// resolveInString takes an expression from a table function's string through the steps before expansion.
func (x *execution) resolveInString(expr *pg.Node, of *manifest.Manifest) (err error) {
	if err := x.noteRead(of); err != nil {
		return err
	}
	forgetLocations(expr)
	if err := (&resolver{execution: x, inString: true}).resolve(expr); err != nil {
		return err
	}
	if x.speaksDuckDB() {
		err = x.answerSessionFunctions(expr)
	} else {
		env := x.meaningEnv()
		env.Position = func(int32) int { return 0 }
		_, err = lower.Scalar(env, expr, lower.Relation{Columns: of.Columns, AnyCase: true}, of.Name.Name, nil)
	}
	x.bindDatasets(expr)
	return err
}

func (x *execution) plannedReads() []planner.Read {
	if x.expander == nil {
		return nil
	}
	return x.expander.Reads()
}
