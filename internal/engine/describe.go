package engine

import (
	"context"
	"maps"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// describe fills in a statement's parameter types and returns its result's fields.
func (s *Session) describe(ctx context.Context, st *statement, paramOIDs []uint32) ([]pgwire.Field, error) {
	x := s.newExecution(ctx, st)
	defer x.close()
	if st.Tree == nil && st.Command == nil {
		return x.describeAsWritten(paramOIDs)
	}
	query := queryIn(st.Tree)
	if err := x.declareParameters(query, paramOIDs); err != nil {
		return nil, err
	}
	if err := x.inferParameters(query); err != nil {
		return nil, err
	}
	switch {
	case st.Command != nil:
		return commandFields(st.Command), nil
	case st.Tree.GetFetchStmt() != nil, st.Tree.GetExecuteStmt() != nil:
		return x.describeOnConnection(st.Tree)
	case st.Tree.GetExplainStmt() != nil:
		return textFields(planColumn), nil
	case st.Tree.GetVariableShowStmt() != nil:
		result, err := x.show(st.Tree.GetVariableShowStmt().Name)
		if err != nil {
			return nil, err
		}
		return result.Fields(), nil
	}
	if _, returnsRows := verbOf(st.Tree); !returnsRows {
		return nil, nil
	}
	found, err := x.shapeOf(query)
	return found.fields, err
}

// queryIn returns the part of a statement that may have parameters, or nil.
func queryIn(tree *pg.Node) *pg.Node {
	switch n := tree.GetNode().(type) {
	case *pg.Node_SelectStmt, *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return tree
	case *pg.Node_ExplainStmt:
		return queryIn(n.ExplainStmt.Query)
	case *pg.Node_CreateTableAsStmt:
		return queryIn(n.CreateTableAsStmt.Query)
	case *pg.Node_DeclareCursorStmt:
		return queryIn(n.DeclareCursorStmt.Query)
	case *pg.Node_CopyStmt:
		return queryIn(n.CopyStmt.Query)
	}
	return nil
}

// shape is what a query takes and gives.
type shape struct {
	columns []types.Column
	fields  []pgwire.Field
	// params has the types that could be inferred, by number.
	params map[int]types.Type
}

// shapeOf runs the pipeline with no planning and no reading.
func (x *execution) shapeOf(query *pg.Node) (shape, error) {
	dry := &execution{Session: x.Session, ctx: x.ctx, statement: x.statement, shapeOnly: true}
	defer dry.close()
	text, err := dry.translate(query)
	if err != nil {
		return shape{}, err
	}
	description, err := x.conn.Describe(x.ctx, text)
	if err != nil {
		return shape{}, err
	}
	params := map[int]types.Type{}
	for i, t := range description.Params {
		if t.ID != types.Unknown && t.ID != types.Null && i < len(dry.describedParams) {
			params[dry.describedParams[i]] = t
		}
	}
	maps.Copy(params, dry.functionParams())
	return shape{description.Columns, dry.fieldsOf(description.Columns), params}, nil
}
