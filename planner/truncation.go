package planner

import (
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
// no zone. Slices number their units the same way, which saves asking DuckDB.
type truncation struct {
	calendar slicing.Calendar
	grain    slicing.Grain

	// Neighbouring nodes are mostly in one unit, and share its class.
	last  int64
	class string
}

// truncationOf returns nil unless a field's only witness is date_trunc of it, or its cast to a date.
func (d *Dataset) truncationOf(field int, witnesses []*pg.Node) *truncation {
	t := d.fields[field].Type
	if t.ID != types.Timestamp || slices.ContainsFunc(witnesses, func(w *pg.Node) bool { return !pgtree.Equal(w, witnesses[0]) }) {
		return nil
	}
	var grain slicing.Grain
	var of *pg.Node
	if cast := witnesses[0].GetTypeCast(); cast != nil && pgtree.LastName(cast.TypeName.Names) == "date" {
		grain, of = "day", cast.Arg
	} else if call := witnesses[0].GetFuncCall(); call != nil && pgtree.FuncName(call) == "date_trunc" && len(call.Args) == 2 {
		grain, of = slicing.Grain(textLiteral(call.Args[0])), call.Args[1]
	}
	if d.fieldOf(of) != field || !slices.Contains(slicing.Grains, grain) {
		return nil
	}
	return &truncation{calendar: slicing.Calendar{Type: t}, grain: grain}
}

// classIn returns "" unless all of a node's values are in one unit.
func (t *truncation) classIn(s *summary.Stats) string {
	if !ordinal.Finite(t.calendar.Type, s.Min) || !ordinal.Finite(t.calendar.Type, s.Max) {
		return ""
	}
	unit := t.calendar.Number(t.grain, s.Min.N)
	if unit != t.calendar.Number(t.grain, s.Max.N) {
		return ""
	}
	if unit != t.last || t.class == "" {
		t.last, t.class = unit, "~"+strconv.FormatInt(unit, 10)
	}
	return t.class
}
