package planner

import (
	"context"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// mostTimeRanges bounds the stretches of time that are scanned while the rest comes from slices.
const mostTimeRanges = 32

// unitLevel has a node for each calendar unit. One row stands for all of a unit's, so the only
// verdicts that count are inside and outside.
func (d *Dataset) unitLevel(units []slicing.Unit) *level {
	held, stats := make([]summary.Stats, len(units)), make([]*summary.Stats, len(units))
	for i, u := range units {
		if held[i], stats[i] = (summary.Stats{Rows: 1, Min: ordinal.Value{N: u.Min}, Max: ordinal.Value{N: u.Max}}), &held[i]; u.IsNull() {
			held[i].Nulls = 1
		}
	}
	return &level{rows: slices.Repeat([]int64{1}, len(units)), stats: func(_ context.Context, field int) ([]*summary.Stats, error) {
		if field != d.timeField() {
			return make([]*summary.Stats, len(units)), nil
		}
		return stats, nil
	}}
}

// mergeUnits joins the bounds of the same unit in different sets, so that each is judged once.
// What holds between the joint bounds holds in every set.
func mergeUnits(answers []*answer) (merged []slicing.Unit, places [][]int32) {
	index := map[string]map[int64]int32{}
	for n, a := range answers {
		known := index[a.sliced.grain]
		if known == nil {
			known = map[int64]int32{}
			index[a.sliced.grain] = known
		}
		// Most sets have the units of the one before, which spares looking each up.
		var before []int32
		if n > 0 && answers[n-1].sliced.grain == a.sliced.grain {
			before = places[n-1]
		}
		mine := make([]int32, len(a.sliced.keys.Units))
		for i, u := range a.sliced.keys.Units {
			var at int32
			var found bool
			if i < len(before) && merged[before[i]].Number == u.Number {
				at = before[i]
			} else if at, found = known[u.Number]; !found {
				at = int32(len(merged))
				known[u.Number], merged = at, append(merged, u)
			}
			merged[at].Min, merged[at].Max, mine[i] = min(merged[at].Min, u.Min), max(merged[at].Max, u.Max), at
		}
		places = append(places, mine)
	}
	return merged, places
}

// judgeUnits decides which of each set's units match, and unsets an answer that has one which is undecided.
func (r *rollup) judgeUnits(ctx context.Context, filter Filter, answers []*answer) (err error) {
	merged, places := mergeUnits(answers)
	l := r.unitLevel(merged)
	verdicts, timeKey := newJudged(filter, l), slices.Index(r.keyFields, r.timeField())
	var keys []keyValue
	for i, a := range answers {
		s := a.sliced
		grouped := timeKey >= 0 && a.keys[timeKey].varies() && !slices.Contains(s.fields, r.timeField())
		if grouped && keys == nil {
			if keys, err = r.keyValues(ctx, l, r.timeField(), slices.Repeat([]bool{true}, len(merged))); err != nil {
				return err
			}
		}
		together, err := verdicts.all(ctx, slices.DeleteFunc(slices.Clone(s.open), func(c int) bool { return s.onValues(filter.conjuncts[c]) }))
		if err != nil {
			return err
		}
		if s.takeUnit = make([]bool, len(places[i])); grouped {
			s.unitKeys, s.unitPlaces = keys, places[i]
		}
		for u, at := range places[i] {
			v := &together[at]
			if s.takeUnit[u] = v.inside(1) && (!grouped || !keys[at].varies()); !s.takeUnit[u] && !v.outside() {
				a.sliced = nil
				break
			}
		}
	}
	return nil
}

// timeRanges are closed ranges of the time field.
type timeRanges struct {
	spanTest
	exprs []*pg.Node
	name  string
}

func (t *timeRanges) conjunct() conjunct {
	return conjunct{expr: pgtree.Or(t.exprs...), test: t.spanTest, fields: []int{t.field}}
}

// complement takes exactly the rows that conjunct does not, NULLs among them.
func (t *timeRanges) complement() conjunct {
	isNull := pgtree.IsNull(pgtree.Column(t.name))
	return conjunct{expr: pgtree.Or(pgtree.Not(pgtree.Or(t.exprs...)), isNull), test: anyOf([]test{notTest{t.spanTest}, isNullTest{t.field}}), fields: []int{t.field}}
}

// undecidedTimes returns the units that a condition on time cuts through, or in which a key of time
// varies. It returns nil if there are none, or too many. Any ranges would give a right answer.
func (r *rollup) undecidedTimes(ctx context.Context, filter Filter) (*timeRanges, error) {
	field := r.timeField()
	if field < 0 || field >= len(r.Manifest.Columns) {
		return nil, nil
	}
	units, err := r.rootUnits(ctx)
	if err != nil || len(units) == 0 {
		return nil, err
	}
	var onTime []int
	for c, each := range filter.conjuncts {
		if slices.Equal(each.fields, []int{field}) {
			onTime = append(onTime, c)
		}
	}
	l, grouped := r.unitLevel(units), slices.Contains(r.keyFields, field)
	keys, err := r.keyValues(ctx, l, field, slices.Repeat([]bool{grouped}, len(units)))
	if err != nil {
		return nil, err
	}
	verdicts, err := newJudged(filter, l).all(ctx, onTime)
	if err != nil {
		return nil, err
	}
	ranges := &timeRanges{spanTest: spanTest{field: field, typ: r.fields[field].Type}, name: r.fields[field].Name}
	decided, running := 0, false
	for i, u := range units {
		v := verdicts[i]
		switch low, high := (end{ordinal.Value{N: u.Min}, true, false}), (end{ordinal.Value{N: u.Max}, true, false}); {
		case v.outside():
			running = false
		case v.inside(1) && (!grouped || !keys[i].varies()) || u.IsNull():
			decided, running = decided+1, false
		case running || len(ranges.spans) > 0 && u.Min <= ranges.spans[len(ranges.spans)-1].high.value.N:
			last := &ranges.spans[len(ranges.spans)-1]
			last.high.value.N = max(last.high.value.N, u.Max)
		default:
			ranges.spans, running = append(ranges.spans, span{low, high}), true
		}
	}
	if decided == 0 || len(ranges.spans) == 0 || len(ranges.spans) > mostTimeRanges {
		return nil, nil
	}
	for _, s := range ranges.spans {
		low, high := timeLiteral(ranges.typ, s.low.value), timeLiteral(ranges.typ, s.high.value)
		if low == nil || high == nil {
			return nil, nil
		}
		ranges.exprs = append(ranges.exprs, pgtree.And(pgtree.Op(">=", pgtree.Column(ranges.name), low), pgtree.Op("<=", pgtree.Column(ranges.name), high)))
	}
	return ranges, nil
}

// wantUnits queues the units for a key of time, so that one query computes it for them and for the root.
func (r *rollup) wantUnits(ctx context.Context) error {
	p := r.probes[r.timeField()]
	if p == nil || r.NoSummaries {
		return nil
	}
	units, err := r.rootUnits(ctx)
	for _, u := range units {
		if !u.IsNull() {
			p.wantBounds(&summary.Stats{Rows: 1, Min: ordinal.Value{N: u.Min}, Max: ordinal.Value{N: u.Max}})
		}
	}
	return err
}

// rootUnits are those of the set that the rollup would use, or of the first if it would use none, in order of time.
func (r *rollup) rootUnits(ctx context.Context) (units []slicing.Unit, err error) {
	found := make([][]slicing.Unit, len(r.segments))
	err = r.eachAtOnce(ctx, len(found), func(ctx context.Context, i int) error {
		segment := r.segments[i]
		set := max(0, r.bestSet(&segment.SliceSets, append(slices.Clone(r.keyFields), r.timeField())))
		if len(segment.SliceSets) == 0 || segment.SliceSets[set].Grain == "" {
			return nil
		}
		groups, err := r.Cache.Groups(ctx, segment.Slices)
		if err != nil {
			return err
		}
		keys, err := groups[set].SliceKeys(ctx)
		if err == nil {
			found[i] = keys.Units
		}
		return err
	})
	units = slices.Concat(found...)
	slices.SortFunc(units, func(a, b slicing.Unit) int { return ordinal.Compare(ordinal.Value{N: a.Min}, ordinal.Value{N: b.Min}) })
	return units, err
}

// timeLiteral spells a value exactly, or returns nil for one beyond the years 1 to 9999.
func timeLiteral(t types.Type, v ordinal.Value) *pg.Node {
	if !ordinal.Finite(t, v) {
		return nil
	}
	seconds := slicing.Calendar{Type: t}.Seconds(v.N)
	at, layout := time.Unix(seconds, 0).UTC(), time.DateOnly
	if ticks := t.TicksPerSecond(); ticks > 0 {
		at, layout = at.Add(time.Duration((ordinal.ToInt(v.N)-seconds*ticks)*(1e9/ticks))), "2006-01-02 15:04:05.999999999"
	}
	if t.IsZoned() {
		layout += "-07"
	}
	if at.Year() < 1 || at.Year() > 9999 {
		return nil
	}
	return pgtree.Cast(pgtree.Text(at.Format(layout)), t.String())
}
