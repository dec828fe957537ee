package planner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
)

// use is a key or a condition that slices must tell rows apart by.
type use struct {
	expr   *pg.Node
	fields []int
}

// split is an entry of SUMMARIZE BY that would serve some uses.
type split struct {
	// fields has -1 for a key that the dataset does not compute yet.
	fields []int
	texts  []string
	// values is the most that there can be.
	values float64
}

func (s split) String() string {
	if len(s.texts) == 1 {
		return s.texts[0]
	}
	return "(" + strings.Join(s.texts, ", ") + ")"
}

// explainRollup says why cells in which summaries might have done were scanned.
func (x *explainer) explainRollup(ctx context.Context) error {
	var served Filter
	for _, c := range x.conditions {
		if c.served {
			served = served.and(c.conjunct)
		}
	}
	bounded := x.newPlan(served)
	if err := bounded.addUnindexed(ctx, x.segments, &request{filter: served, summarize: wholeIfInside}); err != nil {
		return err
	}
	if 2*bounded.RowsScanned > x.read.RowsScanned {
		x.note("The scanned cells hold rows that may or may not meet the condition.")
		return nil
	}
	if blocked, err := x.explainMeasures(ctx); blocked || err != nil {
		return err
	}
	return x.explainSlices(ctx, bounded)
}

// explainMeasures reports whether some aggregate needs a scan however the dataset is sliced.
func (x *explainer) explainMeasures(ctx context.Context) (blocked bool, err error) {
	for _, m := range x.rollup.measures {
		if m.plain() && !summary.HasGroupedBounds(m.typ) && !slices.Equal(m.states, []state{countState}) {
			x.note("Slices have a min and max only of numbers, times and booleans, and so not of %s.", describe(m.expr))
			blocked = true
		}
		for i, fields := 0, m.fields(); i < len(fields) && !m.plain(); i++ {
			whole, err := x.wholeColumn(ctx, fields[i])
			if err != nil {
				return false, err
			}
			t := x.fields[fields[i]].Type
			if whole.Nulls > 0 && len(fields) > 1 {
				x.note("%s is scanned where %s has NULLs. Aggregates of each column by itself are not.", describe(m.expr), x.fieldName(fields[i]))
				blocked = true
			} else if whole.Count() > 0 && (!ordinal.Finite(t, whole.Min) || !ordinal.Finite(t, whole.Max)) {
				x.note("%s is scanned where %s is NaN or infinite.", describe(m.expr), x.fieldName(fields[i]))
				blocked = true
			}
		}
	}
	return blocked, nil
}

// explainSlices names the slices that are missing, and advises the first way to get them that is expected to fit.
func (x *explainer) explainSlices(ctx context.Context, bounded *Plan) error {
	clock := x.clockField()
	keys, open, served := x.uses(clock)
	if slices.ContainsFunc(open, func(u use) bool { return len(u.fields) == 0 }) {
		return nil
	}
	for _, u := range slices.Concat(keys, open) {
		if i := slices.IndexFunc(u.fields, func(field int) bool { return !ordinal.Ordered(x.fields[field].Type) }); i >= 0 {
			x.note("No summary is split by %s, whose type cannot be a key.", x.fieldName(u.fields[i]))
			return nil
		}
	}
	needed, err := x.splitFor(ctx, slices.Concat(keys, open), false)
	if err != nil {
		return err
	}
	a, err := x.newSliceAdviser(ctx, clock)
	if err != nil {
		return err
	}
	a.noteMissing(needed, len(served) > 0)

	whole, err := x.splitFor(ctx, slices.Concat(keys, open, served), false)
	byColumns := !slices.ContainsFunc(x.conditions, func(c condition) bool { return c.test == unknownTest{} })
	if err != nil || byColumns && a.advise(whole, false) {
		return err
	}
	inPartitions := len(served) > 0 && 2*rowsInWholePartitions(bounded) > x.read.RowsScanned
	if byColumns && inPartitions && a.advise(needed, true) {
		return nil
	}
	if c := x.narrowest(); c != nil && x.adviseIndex(c) {
		return nil
	}
	// A condition has three outcomes, however many values its columns have.
	outcomes, err := x.splitFor(ctx, slices.Concat(keys, open), true)
	if err != nil || len(served) == 0 && slices.Contains(outcomes.fields, -1) && a.advise(outcomes, false) {
		return err
	}
	switch {
	case needed.values > a.mostSlices():
		x.note("It has up to about %s values, which is likely too many for SUMMARIZE BY.", humanize.Comma(int64(needed.values)))
	case len(a.calendars[0].grains) == 0:
		x.note("No time_grain is short enough for it.")
	case len(served) > 0 && a.stored(needed) == nil:
		x.note("SUMMARIZE BY is unlikely to help: slices are for all of the dataset, and the query takes a part.")
	case len(served) == 0 && byColumns && !a.has(needed):
		x.note("Slices that would serve are unlikely to fit in the room that they have.")
	}
	return nil
}

// clockField is the field that slices split by calendar unit, or the one that they would if it were in PARTITION BY, or -1.
func (x *explainer) clockField() int {
	if x.timeField() >= 0 || len(x.Manifest.Structure.Partitionings) == mostPartitionings {
		return x.timeField()
	}
	for _, field := range x.rollup.keyFields {
		if x.fields[field].Type.IsCalendar() && field < len(x.Manifest.Columns) {
			return field
		}
	}
	return -1
}

// uses lists the keys, the conditions that cells leave open and those that they serve, apart from the clock.
func (x *explainer) uses(clock int) (keys, open, served []use) {
	add := func(list *[]use, expr *pg.Node, fields []int) {
		if others := slices.DeleteFunc(slices.Clone(fields), func(field int) bool { return field == clock }); len(others) > 0 || fields == nil && list == &open {
			*list = append(*list, use{expr, others})
		}
	}
	for _, key := range x.rollup.keys {
		add(&keys, key.expr, key.term.fields)
	}
	for _, c := range x.conditions {
		if c.served {
			add(&served, c.expr, c.fields)
		} else {
			add(&open, c.expr, c.fields)
		}
	}
	return keys, open, served
}

// splitFor splits by the fields of some uses. With outcomes, a condition on many values stands for itself where it can.
func (x *explainer) splitFor(ctx context.Context, uses []use, outcomes bool) (split, error) {
	const fewValues = 8
	s := split{values: 1}
	add := func(field int, text string, values float64) {
		if !slices.Contains(s.texts, text) {
			s.fields, s.texts, s.values = append(s.fields, field), append(s.texts, text), min(s.values*values, float64(x.Manifest.Rows()))
		}
	}
	for _, u := range uses {
		values, nulls := make([]float64, len(u.fields)), int64(0)
		for i, field := range u.fields {
			whole, err := x.wholeColumn(ctx, field)
			if err != nil {
				return s, err
			}
			values[i], nulls = float64(whole.DistinctCount(x.fields[field].Type)+min(1, whole.Nulls)), nulls+whole.Nulls
		}
		if outcomes && (len(values) > 1 || values[0] > fewValues) {
			if text := x.conditionAsKey(u.expr); text != "" {
				add(-1, text, float64(2+min(1, nulls)))
				continue
			}
		}
		for i, field := range u.fields {
			add(field, x.fieldName(field), values[i])
		}
	}
	return s, nil
}

func rowsInWholePartitions(p *Plan) (rows int64) {
	for _, a := range p.answers {
		if a.node.cell < 0 {
			rows += a.node.rows
		}
	}
	return rows
}

func (x *explainer) largestSegment() *manifest.Segment {
	return slices.MaxFunc(x.segments, func(a, b *manifest.Segment) int { return cmp.Compare(a.Rows(), b.Rows()) })
}
