package planner

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgtree"
)

// A result of up to this many rows, from up to this many stored bytes, need not be streamed.
const fewRows, fewBytes = 1 << 18, 16 << 20

// Groups are all in memory before the first is sent, so streaming them saves less.
const fewGroupedRows = 1 << 21

// givesFewRows reports whether a rewritten SELECT is a single total, or reads few rows and nothing that could multiply them.
func (e *Env) givesFewRows(s *pg.SelectStmt) bool {
	if s == nil || s.Larg != nil {
		return false
	}
	aggregated, multiplied := false, false
	for _, target := range s.TargetList {
		pgtree.Walk(target, func(n *pg.Node) bool {
			_, merged := pgtree.AsRawExpr(n)
			call := n.GetFuncCall()
			aggregated = aggregated || merged || call != nil && call.Over == nil && mergers[pgtree.FuncName(call)].sql != ""
			return n.GetSubLink() == nil
		})
	}
	pgtree.Walk(pgtree.Query(s), func(n *pg.Node) bool {
		multiplied = multiplied || n.GetRangeVar() != nil || n.GetRangeFunction() != nil || n.GetFuncCall() != nil && pgtree.FuncName(n.GetFuncCall()) == "unnest"
		return !multiplied
	})
	if multiplied || !aggregated && len(itemsOf(s, nil)) > 1 {
		return false
	}
	var rows, bytes int64
	for _, read := range e.reads {
		rows, bytes = rows+read.RowsScanned, bytes+read.BytesRead
	}
	return aggregated && len(s.GroupClause) == 0 || (rows <= fewRows || aggregated && rows <= fewGroupedRows) && bytes <= fewBytes
}

// Run starts the rewritten statement, given in DuckDB's SQL, in the quickest way that suits its result.
func (e *Env) Run(ctx context.Context, text string) (*duck.Result, error) {
	switch {
	case e.runOn != nil:
		return e.runOn.QueryWhole(ctx, text)
	case e.fewRows:
		return e.Conn.QueryWhole(ctx, text)
	}
	return e.Conn.Query(ctx, text)
}
