package lower

import (
	"math"
	"math/big"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

func (l *lowerer) literal(n *pg.Node) expr {
	switch value := n.GetAConst().Val.(type) {
	case *pg.A_Const_Ival:
		return expr{Node: n, Type: int4}
	case *pg.A_Const_Boolval:
		return expr{Node: n, Type: boolean}
	case *pg.A_Const_Fval:
		return l.number(strings.ReplaceAll(value.Fval.Fval, "_", ""))
	case *pg.A_Const_Bsval:
		return l.cast(expr{Node: pgtree.Text(value.Bsval.Bsval), Type: unknown}, def.Type("bit"), false)
	}
	return expr{Node: n, Type: unknown}
}

func (l *lowerer) number(digits string) expr {
	base := 10
	if strings.ContainsAny(digits, "xXoObB") {
		base = 0
	}
	if integer, ok := new(big.Int).SetString(digits, base); ok {
		switch digits = integer.String(); {
		case integer.IsInt64() && integer.Int64() == math.MinInt32:
			return def.Literal(digits, int4)
		case integer.IsInt64() && integer.Int64() == math.MinInt64:
			return def.Literal(digits, int8)
		case integer.IsInt64() && integer.Int64() == int64(int32(integer.Int64())):
			return expr{Node: pgtree.Int(integer.Int64()), Type: int4}
		case integer.IsInt64():
			return expr{Node: pgtree.Number(digits), Type: int8}
		}
	}
	return l.cast(expr{Node: pgtree.Text(digits), Type: unknown}, numeric, false)
}

// parameter puts a constant in a parameter's place, so that the planner sees it. In a description the parameter stays.
func (l *lowerer) parameter(n *pg.Node) expr {
	ref := n.GetParamRef()
	if l.macro != nil {
		return l.cloned(l.macro[ref.Number-1])
	}
	if ref.Number < 1 || int(ref.Number) > len(l.Params) {
		l.failAt(ref.Location, errs.New(errs.UndefinedParameter, "there is no parameter $%d", ref.Number))
	}
	switch p := l.Params[ref.Number-1]; {
	case p.Value == nil && p.Type.ID == "":
		return expr{Node: n, Type: unknown}
	case p.Value == nil:
		return def.Held(expr{Node: n}, p.Type)
	case p.Type.ID == "":
		return expr{Node: pgtree.Clone(p.Value), Type: unknown}
	default:
		return l.cast(expr{Node: pgtree.Clone(p.Value), Type: unknown}, p.Type, false)
	}
}

// infer gives a parameter the type that it is first converted to.
func (l *lowerer) infer(n *pg.Node, t types.Type) expr {
	p := &l.Params[n.GetParamRef().Number-1]
	if p.Type.ID == "" {
		p.Type, _ = pgtypes.Named(pgtypes.Name(t))
	}
	return def.Held(expr{Node: n}, p.Type)
}

func isUnknown(t types.Type) bool { return t.As == "unknown" || t.ID == types.Null }

// known makes text of what has no type yet.
func (l *lowerer) known(e expr) expr {
	if isUnknown(e.Type) {
		return l.cast(e, text, false)
	}
	return e
}
