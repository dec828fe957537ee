package engine

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// describe fills in a statement's parameter types and returns its result's fields.
func (s *Session) describe(ctx context.Context, st *statement, paramOIDs []uint32) ([]pgwire.Field, error) {
	x := s.newExecution(ctx, st)
	defer x.close()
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
	case *pg.Node_CopyStmt:
		return queryIn(n.CopyStmt.Query)
	}
	return nil
}

// shape is what a query takes and gives.
type shape struct {
	duck.Description
	fields []pgwire.Field
	// functionParams are the types of the parameters that Weft's table functions take, by number.
	functionParams map[int]types.Type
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
	return shape{description, dry.fieldsOf(description.Columns), dry.functionParams()}, err
}

// maxInferences bounds the rounds of inferParameters.
const maxInferences = 8

// inferParameters types the parameters that the client did not. One that nothing gives a type is
// text, as in PostgreSQL; settling it may let DuckDB bind further and infer others.
func (x *execution) inferParameters(query *pg.Node) error {
	oids := x.statement.paramOIDs
	for round := 0; query != nil && round < maxInferences && slices.Contains(oids, 0); round++ {
		probe, arrays := probeFor(query, oids)
		if !slices.Contains(oids, 0) {
			break
		}
		found, err := x.shapeOf(probe)
		if err != nil {
			return err
		}
		if !found.settle(oids, arrays) {
			first := slices.Index(oids, 0)
			oids[first] = oidOf(types.Of(types.Varchar), arrays[first])
		}
	}
	for i, oid := range oids {
		if oid == 0 {
			oids[i] = pgtype.TextOID
		}
	}
	return nil
}

// settle fills in the types that were found, and reports whether there were any.
func (s shape) settle(oids []uint32, arrays map[int]bool) (progress bool) {
	for i, oid := range oids {
		t, known := s.functionParams[i+1]
		if !known && i < len(s.Params) {
			t, known = s.Params[i], s.Params[i].ID != types.Unknown && s.Params[i].ID != types.Null
		}
		if known && oid == 0 {
			oids[i], progress = oidOf(t, arrays[i]), true
		}
	}
	return progress
}

func oidOf(t types.Type, asArray bool) uint32 {
	if asArray && t.ID != types.List {
		t = types.Type{ID: types.List, Fields: []types.Column{{Type: t}}}
	}
	return pgvalue.OID(t)
}

// probeFor helps where DuckDB infers nothing. It types the parameters of LIMIT and OFFSET itself,
// and returns the query with x = ANY($1) as x = $1, and the indexes of such arrays.
func probeFor(query *pg.Node, oids []uint32) (probe *pg.Node, arrays map[int]bool) {
	untyped := func(n *pg.Node) (index int, ok bool) {
		index = int(n.GetParamRef().GetNumber()) - 1
		return index, index >= 0 && oids[index] == 0
	}
	probe, arrays = pgtree.Clone(query), map[int]bool{}
	pgtree.Walk(probe, func(n *pg.Node) bool {
		for _, count := range []*pg.Node{n.GetSelectStmt().GetLimitCount(), n.GetSelectStmt().GetLimitOffset()} {
			if i, ok := untyped(count); ok {
				oids[i] = pgtype.Int8OID
			}
		}
		expr := n.GetAExpr()
		if i, ok := untyped(expr.GetRexpr()); ok && (expr.Kind == pg.A_Expr_Kind_AEXPR_OP_ANY || expr.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL) {
			expr.Kind, arrays[i] = pg.A_Expr_Kind_AEXPR_OP, true
		}
		return true
	})
	return probe, arrays
}
