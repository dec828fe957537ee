package planner

import (
	"math/big"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// truncation stands in for a probe of the commonest witness, the calendar unit of a timestamp with
// no zone, or a bucket of seconds since 1970. Numbering those here saves asking DuckDB.
type truncation struct {
	calendar slicing.Calendar
	grain    slicing.Grain
	// stride, unless 0, is a bucket's microseconds, and takes the place of grain.
	stride int64

	// Neighbouring nodes are mostly in one unit, and share its class.
	last  int64
	class string
}

// truncationOf returns nil unless a field's only witness is date_trunc of it, its cast to a date, or a bucket of its epoch.
func (d *Dataset) truncationOf(field int, witnesses []*pg.Node) *truncation {
	t := d.fields[field].Type
	if t.ID != types.Timestamp && t.ID != types.TimestampTZ || slices.ContainsFunc(witnesses, func(w *pg.Node) bool { return !pgtree.Equal(w, witnesses[0]) }) {
		return nil
	}
	if of, seconds := epochBucket(witnesses[0]); d.fieldOf(of) == field {
		return &truncation{calendar: slicing.Calendar{Type: t}, stride: seconds * 1e6}
	}
	var grain slicing.Grain
	var of *pg.Node
	if cast := witnesses[0].GetTypeCast(); cast != nil && pgtree.LastName(cast.TypeName.Names) == "date" {
		grain, of = "day", cast.Arg
	} else if call := witnesses[0].GetFuncCall(); call != nil && pgtree.FuncName(call) == "date_trunc" && len(call.Args) == 2 {
		grain, of = slicing.Grain(textLiteral(call.Args[0])), call.Args[1]
	}
	if t.IsZoned() || d.fieldOf(of) != field || !slices.Contains(slicing.Grains, grain) {
		return nil
	}
	return &truncation{calendar: slicing.Calendar{Type: t}, grain: grain}
}

// epochBucket reads floor(extract(epoch FROM of) / seconds), or a whole multiple of it, as lowering
// spells them. Two buckets never have the same value.
func epochBucket(n *pg.Node) (of *pg.Node, seconds int64) {
	if product, factor := productOf(n); factor != nil && factor.IsInt() && factor.Sign() != 0 {
		n = product
	}
	quotient := wholeNumberIn(n).GetFuncCall()
	if pgtree.FuncName(quotient) != "weft_floor_quotient" || len(quotient.Args) != 3 || !isZero(quotient.Args[2]) {
		return nil, 0
	}
	micros, factor := productOf(quotient.Args[0])
	seconds = int64(quotient.Args[1].GetAConst().GetIval().GetIval())
	epoch := usualBranch(wholeNumberIn(micros)).GetFuncCall()
	if factor == nil || factor.Cmp(big.NewRat(1, 1e6)) != 0 || seconds <= 0 || pgtree.FuncName(epoch) != "epoch_us" || len(epoch.Args) != 1 {
		return nil, 0
	}
	return epoch.Args[0], seconds
}

// productOf splits x * literal. The factor is nil for anything else.
func productOf(n *pg.Node) (x *pg.Node, factor *big.Rat) {
	if e := n.GetAExpr(); e.GetKind() == pg.A_Expr_Kind_AEXPR_OP && pgtree.LastName(e.Name) == "*" {
		return e.Lexpr, exactLiteral(e.Rexpr)
	}
	return nil, nil
}

// wholeNumberIn sees through the casts to a decimal, which leave a whole number as it is.
func wholeNumberIn(n *pg.Node) *pg.Node {
	for cast := n.GetTypeCast(); cast != nil && pgtree.LastName(cast.TypeName.Names) == "numeric" && len(cast.TypeName.ArrayBounds) == 0; cast = n.GetTypeCast() {
		n = cast.Arg
	}
	return n
}

func (t *truncation) unitOf(v ordinal.Value) int64 {
	if t.stride != 0 {
		return ordinal.FloorDivide(ordinal.ToInt(v.N), t.stride)
	}
	return t.calendar.Number(t.grain, v.N)
}

// classIn returns "" unless all of a node's values are in one unit.
func (t *truncation) classIn(s *summary.Stats) string {
	if !ordinal.Finite(t.calendar.Type, s.Min) || !ordinal.Finite(t.calendar.Type, s.Max) {
		return ""
	}
	unit := t.unitOf(s.Min)
	if unit != t.unitOf(s.Max) {
		return ""
	}
	if unit != t.last || t.class == "" {
		t.last, t.class = unit, "~"+strconv.FormatInt(unit, 10)
	}
	return t.class
}
