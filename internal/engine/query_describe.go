package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// describe fills in a statement's parameter types and returns its result's fields.
func (s *Session) describe(ctx context.Context, st *statement, paramOIDs []uint32) ([]pgwire.Field, error) {
	x := s.newExecution(ctx, st)
	defer x.close()
	dataset := x.datasetAddedTo()
	if dataset == nil || st.Tree.GetCopyStmt() != nil {
		return x.fields(paramOIDs)
	}
	var fields []pgwire.Field
	err := x.whileStaging(dataset, func(*staging) (err error) {
		fields, err = x.fields(paramOIDs)
		st.paramOIDs = x.statement.paramOIDs
		return err
	})
	return fields, err
}

func (x *execution) fields(paramOIDs []uint32) ([]pgwire.Field, error) {
	st := x.statement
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
	case st.Tree.GetIndexStmt() != nil:
		return indexFields(st.Tree.GetIndexStmt()), nil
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
	if x.speaksDuckDB() {
		found, err := x.shapeOf(query)
		return found.fields, err
	}
	dry, err := x.interpreted(query)
	return fieldsOf(dry.columns), err
}

// interpreted takes a query only as far as its columns and parameters are known, which is without DuckDB.
func (x *execution) interpreted(query *pg.Node) (*execution, error) {
	dry := x.dryRun()
	defer dry.close()
	return dry, dry.interpret(pgtree.Clone(query))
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
	dry := x.dryRun()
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
	maps.Copy(params, dry.functionParams)
	columns := dry.asPostgres(description.Columns)
	return shape{columns, fieldsOf(columns), params}, nil
}

// asPostgres gives DuckDB's columns the names and types that lowering found. How the values are held is DuckDB's to say.
func (x *execution) asPostgres(held []types.Column) []types.Column {
	if len(x.columns) != len(held) {
		return held
	}
	columns := slices.Clone(x.columns)
	for i, c := range columns {
		columns[i].Type = overlay(held[i].Type, c.Type)
	}
	return columns
}

func overlay(held, meant types.Type) types.Type {
	switch {
	case held.ID == types.Null || held.ID == types.Unknown && len(held.Fields) == 0:
		return meant
	case strings.HasPrefix(pgtypes.Name(meant), "reg") && !held.IsNested(), pgtypes.Name(meant) == "numeric" && held.IsExact():
		held.As = pgtypes.Name(meant)
		if held.Equal(meant) {
			return meant
		}
	case held.ID == meant.ID && len(held.Fields) == len(meant.Fields):
		held.As, held.Modifiers, held.Fields = meant.As, meant.Modifiers, slices.Clone(held.Fields)
		for i, f := range held.Fields {
			held.Fields[i].Type = overlay(f.Type, meant.Fields[i].Type)
		}
	}
	return held
}

func fieldsOf(columns []types.Column) []pgwire.Field {
	fields := make([]pgwire.Field, len(columns))
	for i, c := range columns {
		if fields[i] = (pgwire.Field{Name: c.Name, Type: c.Type}); duck.Opaque(c) {
			fields[i].Type = types.Of(types.JSON)
		}
	}
	return fields
}
