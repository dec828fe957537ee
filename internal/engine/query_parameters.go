package engine

import (
	"sync"

	"github.com/jackc/pgx/v5/pgtype"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/lower"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// bindParameters is for DuckDB's dialect. It puts a typed literal in each parameter's place, so that the planner sees constants.
// For a description, a parameter stays, under a cast once its type is known.
func (x *execution) bindParameters(tree *pg.Node) (err error) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		cast := n.GetTypeCast()
		if cast.GetArg().GetParamRef() != nil {
			n = cast.Arg
		}
		param := n.GetParamRef()
		if param == nil || err != nil {
			return err == nil
		}
		var value *pg.Node
		if value, err = x.valueOf(param); err != nil {
			return false
		}
		// One cast is enough, and lets $1::numeric keep the value's own digits.
		if own := value.GetTypeCast(); own != nil && cast != nil && pgtree.Equal(pgtree.CastTo(own.Arg, cast.TypeName), value) {
			value = own.Arg
		}
		n.Node = value.Node
		return false
	})
	return err
}

func (x *execution) valueOf(param *pg.ParamRef) (*pg.Node, error) {
	i := int(param.Number) - 1
	switch {
	case x.shapeOnly && 0 <= i && i < len(x.statement.paramOIDs):
		return typed(pg.MakeParamRefNode(param.Number, param.Location), x.statement.paramOIDs[i]), nil
	case i < 0 || i >= len(x.args):
		return nil, x.noParameter(param)
	}
	arg := x.args[i]
	value, err := literalOf(arg)
	if name, _ := pgvalue.TypeName(arg.OID); err != nil || name == "text" && !arg.Null {
		return value, err
	}
	return typed(value, arg.OID), nil
}

// literalOf is the one way from an argument to a tree. Lowering then gives it its type in PostgreSQL's dialect,
// and a cast in DuckDB's.
func literalOf(arg pgwire.Arg) (*pg.Node, error) {
	if arg.Null {
		return pgtree.Null(), nil
	}
	return pgtree.Text(arg.Text), pgvalue.CheckText(arg.Text)
}

// renumberParameters closes the gaps among the parameters that are left in a description, since
// DuckDB reports no types past a gap.
func (x *execution) renumberParameters(tree *pg.Node) {
	if !x.shapeOnly {
		return
	}
	// A rewrite may have put one node in several places.
	renumbered, numbers := map[*pg.ParamRef]bool{}, map[int32]int32{}
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if param := n.GetParamRef(); param != nil && !renumbered[param] {
			if numbers[param.Number] == 0 {
				x.describedParams = append(x.describedParams, int(param.Number))
				numbers[param.Number] = int32(len(x.describedParams))
			}
			param.Number, renumbered[param] = numbers[param.Number], true
		}
		return true
	})
}

func (x *execution) noParameter(param *pg.ParamRef) error {
	return errs.New(errs.UndefinedParameter, "there is no parameter $%d", param.Number).
		At(x.statement.PositionAt(param.Location))
}

// parsedTypes maps an OID to its *pg.TypeName.
var parsedTypes sync.Map

// typed casts a value as a user would. A type that Weft does not know leaves it a bare literal,
// which takes its type from where it stands.
func typed(value *pg.Node, oid uint32) *pg.Node {
	name, known := pgvalue.TypeName(oid)
	if !known {
		return value
	}
	t, cached := parsedTypes.Load(oid)
	if !cached {
		expr, err := sql.ParseExpr("NULL::" + name)
		if err != nil {
			return value
		}
		t = expr.GetTypeCast().TypeName
		parsedTypes.Store(oid, t)
	}
	return pgtree.Clone(pgtree.CastTo(value, t.(*pg.TypeName)))
}

// maxParameters is the most that the protocol can bind.
const maxParameters = 1<<16 - 1

// declareParameters gives the statement an OID for each parameter: the client's, or 0.
func (x *execution) declareParameters(query *pg.Node, fromClient []uint32) (err error) {
	oids := make([]uint32, len(fromClient))
	for i, oid := range fromClient {
		if oid != pgtype.UnknownOID {
			oids[i] = oid
		}
	}
	pgtree.Walk(query, func(n *pg.Node) bool {
		if param := n.GetParamRef(); param != nil {
			if param.Number < 1 || param.Number > maxParameters {
				err = x.noParameter(param)
			} else if missing := int(param.Number) - len(oids); missing > 0 {
				oids = append(oids, make([]uint32, missing)...)
			}
		}
		return true
	})
	x.statement.paramOIDs = oids
	return err
}

// parameters gives the values that the statement is run with, or for a description only the types.
func (x *execution) parameters() (params []lower.Param, err error) {
	if x.lacksValues() {
		for _, oid := range x.statement.paramOIDs {
			t, _ := pgtypes.ByOID(oid)
			params = append(params, lower.Param{Type: t})
		}
		return params, nil
	}
	for _, arg := range x.args {
		value, err := literalOf(arg)
		if err != nil {
			return nil, err
		}
		t, _ := pgtypes.ByOID(arg.OID)
		params = append(params, lower.Param{Type: t, Value: value})
	}
	return params, nil
}

// lacksValues reports whether the parameters' types are still being inferred.
func (x *execution) lacksValues() bool { return x.shapeOnly && x.args == nil }
