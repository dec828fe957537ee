package planner

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// state is a number that is kept for some rows, and merged to give an aggregate.
type state string

const (
	countState   state = "count"
	sumState     state = "sum"
	minState     state = "min"
	maxState     state = "max"
	meanState    state = "mean"
	squaresState state = "squares"
)

// measure is something that is aggregated: a field, or a sum of multiples of fields.
type measure struct {
	expr *pg.Node
	sql  string
	typ  types.Type
	// name starts the names of its states' columns.
	name   string
	terms  []linearTerm
	states []state
	// weights has an entry for each term, once they are needed.
	weights []*big.Rat
}

// plain reports whether the measure is one field as it stands.
func (m *measure) plain() bool { return len(m.terms) == 1 && m.terms[0].factor == nil }

func (m *measure) fields() (fields []int) {
	for _, t := range m.terms {
		if t.field >= 0 && !slices.Contains(fields, t.field) {
			fields = append(fields, t.field)
		}
	}
	return fields
}

func (m *measure) sumType() types.Type {
	switch {
	case m.typ.IsFloat():
		return types.Of(types.Double)
	case m.typ.ID == types.Decimal:
		return types.DecimalOf(38, m.typ.Scale)
	}
	return types.Of(types.HugeInt)
}

// merger is SQL that gives an aggregate from states. In it {state} is a column, and # takes any FILTER.
type merger struct {
	sql    string
	states []state
}

const (
	countSQL   = "sum({count})#"
	squaresSQL = duck.SpreadFunction + "(CAST({count} AS DOUBLE), {mean}, {squares})#"
	sampleSQL  = "CASE WHEN " + countSQL + " > 1 THEN " + squaresSQL + " / (" + countSQL + " - 1) END"
	wholeSQL   = "CASE WHEN " + countSQL + " > 1 THEN " + squaresSQL + " / " + countSQL + " WHEN " + countSQL + " = 1 THEN 0 END"
)

var spreadStates = []state{countState, meanState, squaresState}

var mergers = map[string]merger{
	"count":       {"CAST(coalesce(" + countSQL + ", 0) AS BIGINT)", []state{countState}},
	"sum":         {"sum({sum})#", []state{sumState}},
	"min":         {"min({min})#", []state{minState}},
	"max":         {"max({max})#", []state{maxState}},
	"avg":         {"CAST(sum({sum})# AS DOUBLE) / CAST(" + countSQL + " AS DOUBLE)", []state{sumState, countState}},
	"variance":    {sampleSQL, spreadStates},
	"var_samp":    {sampleSQL, spreadStates},
	"var_pop":     {wholeSQL, spreadStates},
	"stddev":      {"sqrt(" + sampleSQL + ")", spreadStates},
	"stddev_samp": {"sqrt(" + sampleSQL + ")", spreadStates},
	"stddev_pop":  {"sqrt(" + wholeSQL + ")", spreadStates},
}

// spell fills in the merger for a measure's columns in a relation.
func (g merger) spell(relation string, m *measure, filter string) string {
	pairs := []string{"#", filter}
	for _, s := range g.states {
		pairs = append(pairs, "{"+string(s)+"}", types.QuoteName(relation)+"."+types.QuoteName(m.name+string(s)))
		if !slices.Contains(m.states, s) {
			m.states = append(m.states, s)
		}
	}
	return strings.NewReplacer(pairs...).Replace(g.sql)
}

// measureFor returns the measure from which an aggregate of an expression follows, or nil.
// Guarded says that the query may keep some rows from the expression, on which a rollup would compute it.
func (r *rollup) measureFor(ctx context.Context, function string, expr *pg.Node, guarded bool) (*measure, error) {
	t, err := r.analyze(ctx, expr)
	if err != nil || t == nil {
		return nil, err
	}
	text, err := sql.ToDuck(expr)
	if err != nil {
		return nil, err
	}
	known := slices.IndexFunc(r.measures, func(m *measure) bool { return m.sql == text })
	m := &measure{expr: expr, sql: text, name: r.freeName(fmt.Sprint("measure_", len(r.measures), "_"))}
	switch field := r.fieldOf(t.expr); {
	case known >= 0:
		m = r.measures[known]
	case field >= 0:
		m.typ, m.terms = r.fields[field].Type, []linearTerm{{field: field}}
	default:
		if m.terms = r.linear(t.expr); m.terms == nil {
			return nil, nil
		}
		// FLOAT arithmetic rounds each row too coarsely to be done on the sums instead.
		if m.typ, err = r.typeOfSum(ctx, m); !m.typ.IsNumber() || m.typ.ID == types.Float {
			return nil, err
		}
	}
	switch summable := m.typ.IsNumber() && m.typ.ID != types.UHugeInt; {
	case function == "count":
	case function == "min" || function == "max":
		if !m.plain() || !ordinal.Ordered(m.typ) {
			return nil, nil
		}
	case !summable, function != "sum" && function != "avg" && !m.plain():
		return nil, nil
	}
	if guarded && !m.plain() {
		if safe, err := r.neverOverflows(ctx, t); !safe {
			return nil, err
		}
	}
	if known < 0 {
		r.measures = append(r.measures, m)
	}
	return m, nil
}
