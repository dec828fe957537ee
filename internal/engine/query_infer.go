package engine

import (
	"slices"

	"github.com/jackc/pgx/v5/pgtype"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// maxInferences bounds the rounds of inferAsDuckDB.
const maxInferences = 8

// inferParameters types the parameters that the client did not. One that nothing gives a type is text.
func (x *execution) inferParameters(query *pg.Node) error {
	oids := x.statement.paramOIDs
	if query != nil && slices.Contains(oids, 0) {
		infer := x.inferAsPostgres
		if x.speaksDuckDB() {
			infer = x.inferAsDuckDB
		}
		if err := infer(query, oids); err != nil {
			return err
		}
	}
	for i, oid := range oids {
		if oid == 0 {
			oids[i] = pgtype.TextOID
		}
	}
	return nil
}

func (x *execution) inferAsPostgres(query *pg.Node, oids []uint32) error {
	dry, err := x.interpreted(query)
	if err != nil {
		return err
	}
	for i, p := range dry.inferred {
		if t, given := dry.functionParams[i+1]; given && p.Type.ID == "" {
			p.Type = t
		}
		if oids[i] == 0 && p.Type.ID != "" {
			oids[i] = pgtypes.OID(p.Type)
		}
	}
	return nil
}

// inferAsDuckDB goes in rounds, since settling one parameter may let DuckDB bind further and infer others.
func (x *execution) inferAsDuckDB(query *pg.Node, oids []uint32) error {
	for round := 0; round < maxInferences && slices.Contains(oids, 0); round++ {
		probe, roles := probeFor(query, oids)
		first := slices.Index(oids, 0)
		if first < 0 {
			break
		}
		found, err := x.shapeOf(probe)
		if err != nil {
			return err
		}
		progress := false
		for number, t := range found.params {
			if i := number - 1; i < len(oids) && oids[i] == 0 {
				oids[i], progress = roles[i].oidBeside(t), true
			}
		}
		if !progress {
			oids[first] = roles[first].oidBeside(types.Of(types.Varchar))
		}
	}
	return nil
}

// role is how a parameter's type follows from that of the value beside it.
type role int

const (
	sameType role = iota
	arrayOfIt
	addend
	factor
)

var arithmetic = map[string]role{"+": addend, "-": addend, "*": factor, "/": factor, "%": factor}

func (r role) oidBeside(t types.Type) uint32 {
	switch {
	case r == arrayOfIt && t.ID != types.List:
		return pgtypes.OID(pgtypes.ArrayOf(t))
	case r == addend && t.ID == types.Date:
		return pgtype.Int4OID
	case r == addend && t.IsTime():
		return pgtype.IntervalOID
	case r == factor && t.ID == types.Interval:
		return pgtype.Float8OID
	}
	return pgtypes.OID(t)
}

// probeFor helps where DuckDB infers nothing. It types the parameters of LIMIT and OFFSET itself,
// and returns the query with x = ANY($1) as x = $1, and x + $1 as coalesce(x, $1).
func probeFor(query *pg.Node, oids []uint32) (probe *pg.Node, roles map[int]role) {
	untyped := func(n *pg.Node) (index int, ok bool) {
		index = int(n.GetParamRef().GetNumber()) - 1
		return index, index >= 0 && oids[index] == 0
	}
	probe, roles = pgtree.Clone(query), map[int]role{}
	pgtree.Walk(probe, func(n *pg.Node) bool {
		for _, count := range []*pg.Node{n.GetSelectStmt().GetLimitCount(), n.GetSelectStmt().GetLimitOffset()} {
			if i, ok := untyped(count); ok {
				oids[i] = pgtype.Int8OID
			}
		}
		expr := n.GetAExpr()
		if expr.GetLexpr() == nil {
			return true
		}
		left, leftUntyped := untyped(expr.Lexpr)
		right, rightUntyped := untyped(expr.Rexpr)
		switch r, isArithmetic := arithmetic[pgtree.LastName(expr.Name)]; {
		case expr.Kind == pg.A_Expr_Kind_AEXPR_OP_ANY || expr.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL:
			if rightUntyped {
				expr.Kind, roles[right] = pg.A_Expr_Kind_AEXPR_OP, arrayOfIt
			}
		case isArithmetic && leftUntyped != rightUntyped:
			if rightUntyped {
				roles[right] = r
			} else if r == factor {
				roles[left] = r
			}
			n.Node = &pg.Node_CoalesceExpr{CoalesceExpr: &pg.CoalesceExpr{Args: []*pg.Node{expr.Lexpr, expr.Rexpr}}}
		}
		return true
	})
	return probe, roles
}
