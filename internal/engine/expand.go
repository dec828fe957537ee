package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// startExpander is called for the first dataset or table function, so other statements pay nothing.
func (x *execution) startExpander() {
	if x.expander != nil {
		return
	}
	x.expander = &functions.Query{
		Conn: x.conn, Cache: x.engine.cache, Zone: x.settings.zone, ShapeOnly: x.shapeOnly,
		NoSummaries: x.settings.get("weft.summaries") == "off", NoPruning: x.settings.get("weft.pruning") == "off",
		Notice: x.notice, Dataset: x.datasetInString, Resolve: x.resolveInString, Snapshot: x.snapshot,
	}
	x.onClose(func() {
		if !x.shapeOnly && !x.planOnly {
			x.logReads(x.expander.Reads())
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

func (x *execution) bindDataset(n *pg.Node, m *manifest.Manifest) {
	x.startExpander()
	x.expander.Bind(n, m)
}

// expandDatasets replaces each dataset and each of Weft's table functions by what DuckDB is to read.
func (x *execution) expandDatasets(tree *pg.Node) error {
	if x.expander == nil {
		return nil
	}
	return x.expander.Expand(x.ctx, tree)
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
func (x *execution) resolveInString(expr *pg.Node) error {
	forgetLocations(expr)
	sql.NameColumns(expr)
	if err := (&resolver{execution: x, inString: true}).resolve(expr); err != nil {
		return err
	}
	return x.answerSessionFunctions(expr)
}

func (x *execution) plannedReads() []functions.Read {
	if x.expander == nil {
		return nil
	}
	return x.expander.Reads()
}

func (x *execution) numericColumns() []int {
	if x.expander == nil {
		return nil
	}
	return x.expander.NumericColumns()
}

func (x *execution) functionParams() map[int]types.Type {
	if x.expander == nil {
		return nil
	}
	return x.expander.ParamTypes()
}
