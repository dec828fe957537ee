package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/tree"
)

// slicedAnswer answers a node by a set of its slices, each of which wholly matches or does not.
type slicedAnswer struct {
	// group is nil if the slices are a value set, which counts rows and nothing else.
	group  *tree.Group
	set    int
	keys   *slicing.Keys
	grain  string
	fields []int
	// open indexes the conjuncts that the node's own summaries did not prove.
	open []int

	takeUnit, takeValue []bool
	// unitKeys is set if the time field groups and varies in the node. unitPlaces has each unit's index in it.
	unitKeys   []keyValue
	unitPlaces []int32
}

// slice sets sliced on each answer that its node's slices can give. Entries may be nil.
func (r *rollup) slice(ctx context.Context, filter Filter, l *level, answers []*answer) error {
	if !slices.ContainsFunc(answers, func(a *answer) bool { return a != nil }) {
		return nil
	}
	skip, open := make([]bool, len(answers)), make([][]int, len(answers))
	for i, a := range answers {
		skip[i] = a == nil
	}
	for c, each := range filter.conjuncts {
		verdicts, err := each.test.judge(ctx, l, skip)
		if err != nil {
			return err
		}
		for i, v := range verdicts {
			if !skip[i] && !v.inside(l.rows[i]) {
				open[i] = append(open[i], c)
			}
		}
	}
	var candidates []*answer
	for i, a := range answers {
		if a == nil {
			continue
		}
		if err := r.pickSet(ctx, filter, a, open[i], l, i); err != nil {
			return err
		}
		if a.sliced != nil {
			candidates = append(candidates, a)
		}
	}
	if err := r.loadSets(ctx, candidates); err != nil {
		return err
	}
	if err := r.judgeUnits(ctx, filter, candidates); err != nil {
		return err
	}
	return r.judgeTuples(ctx, filter, slices.DeleteFunc(candidates, func(a *answer) bool { return a.sliced == nil }))
}

// pickSet finds a set that splits a node by every field that varies in it and matters.
func (r *rollup) pickSet(ctx context.Context, filter Filter, a *answer, open []int, l *level, node int) error {
	var needed []int
	for k, value := range a.keys {
		if value.varies() {
			needed = append(needed, r.keyFields[k])
		}
	}
	for _, c := range open {
		if len(filter.conjuncts[c].fields) == 0 {
			return nil
		}
		needed = append(needed, filter.conjuncts[c].fields...)
	}
	if slices.Sort(needed); len(slices.Compact(slices.Clone(needed))) == 1 && len(r.measures) == 0 && ordinal.Ordered(r.fields[needed[0]].Type) {
		values, err := l.values(ctx, node, needed[0])
		if err != nil {
			return err
		}
		if values != nil {
			a.sliced = &slicedAnswer{keys: valueSetKeys(values, a.node.rows), fields: needed[:1], open: open}
			return nil
		}
	}
	if best := r.bestSet(a.node.sets, needed); best >= 0 {
		set := (*a.node.sets)[best]
		a.sliced = &slicedAnswer{set: best, grain: set.Grain, fields: r.Manifest.EntryFields(set), open: open}
	}
	return nil
}

// loadSets reads the keys of the sets that were picked.
func (r *rollup) loadSets(ctx context.Context, answers []*answer) error {
	return r.eachAtOnce(ctx, len(answers), func(ctx context.Context, i int) error {
		s := answers[i].sliced
		if s.keys != nil {
			return nil
		}
		groups, err := r.Cache.Groups(ctx, *answers[i].node.sliceFile)
		if err == nil {
			s.group = groups[s.set]
			s.keys, err = s.group.SliceKeys(ctx)
		}
		return err
	})
}

// bestSet is the first set, of the finest grain, that splits by some fields and has every measure; or -1.
func (r *rollup) bestSet(sets *[]manifest.SliceSet, needed []int) int {
	best := -1
	for _, m := range r.measures {
		if m.plain() && !summary.HasGroupedBounds(m.typ) && !slices.Equal(m.states, []state{countState}) {
			return best
		}
	}
	for i := 0; sets != nil && i < len(*sets); i++ {
		set, fields := (*sets)[i], r.Manifest.EntryFields((*sets)[i])
		lacks := func(field int) bool {
			return !slices.Contains(fields, field) && (set.Grain == "" || field != r.timeField())
		}
		if !slices.ContainsFunc(needed, lacks) && (best < 0 || slicing.Grain(set.Grain).Seconds() < slicing.Grain((*sets)[best].Grain).Seconds()) {
			best = i
		}
	}
	return best
}

func (d *Dataset) timeField() int {
	if s := d.Manifest.Structure; s != nil && s.TimeField != nil {
		return *s.TimeField
	}
	return -1
}

func valueSetKeys(values *summary.Counted, rows int64) *slicing.Keys {
	keys := &slicing.Keys{Units: []slicing.Unit{{}}}
	add := func(v *ordinal.Value, count int64) {
		keys.Slices = append(keys.Slices, slicing.Slice{Value: int32(len(keys.Values)), Rows: count})
		keys.Values, rows = append(keys.Values, slicing.Tuple("").With(v)), rows-count
	}
	for i, count := range values.Counts {
		add(new(values.At(i)), count)
	}
	if rows > 0 {
		add(nil, rows)
	}
	return keys
}

// onValues reports whether a conjunct is judged on the set's values. Otherwise it is on its units.
func (s *slicedAnswer) onValues(c conjunct) bool {
	return !slices.ContainsFunc(c.fields, func(field int) bool { return !slices.Contains(s.fields, field) })
}

// judgeTuples decides which of each set's values match. It judges each distinct tuple once.
func (r *rollup) judgeTuples(ctx context.Context, filter Filter, answers []*answer) error {
	for len(answers) > 0 {
		fields := answers[0].sliced.fields
		var alike, others []*answer
		var tuples []slicing.Tuple
		index := map[slicing.Tuple]int{}
		for _, a := range answers {
			if !slices.Equal(a.sliced.fields, fields) {
				others = append(others, a)
				continue
			}
			alike = append(alike, a)
			for _, tuple := range a.sliced.keys.Values {
				if _, known := index[tuple]; !known {
					index[tuple], tuples = len(tuples), append(tuples, tuple)
				}
			}
		}
		verdicts := newJudged(filter, tupleLevel(fields, tuples))
		for _, a := range alike {
			s := a.sliced
			s.takeValue = make([]bool, len(s.keys.Values))
			together, err := verdicts.all(ctx, slices.DeleteFunc(slices.Clone(s.open), func(c int) bool { return !s.onValues(filter.conjuncts[c]) }))
			if err != nil {
				return err
			}
			for v, tuple := range s.keys.Values {
				verdict := &together[index[tuple]]
				if s.takeValue[v] = verdict.inside(1); !s.takeValue[v] && !verdict.outside() {
					a.sliced = nil
				}
			}
		}
		answers = others
	}
	return nil
}

// tupleLevel has a node of one row for each tuple.
func tupleLevel(fields []int, tuples []slicing.Tuple) *level {
	return &level{rows: slices.Repeat([]int64{1}, len(tuples)), stats: func(_ context.Context, field int) ([]*summary.Stats, error) {
		stats := make([]*summary.Stats, len(tuples))
		for i := 0; i < len(tuples) && slices.Contains(fields, field); i++ {
			if v := tuples[i].At(slices.Index(fields, field)); v != nil {
				stats[i] = &summary.Stats{Rows: 1, Min: *v, Max: *v}
			} else {
				stats[i] = &summary.Stats{Rows: 1, Nulls: 1}
			}
		}
		return stats, nil
	}}
}

// judged holds the verdicts of a filter's conjuncts on a level of one-row nodes, as they are needed.
type judged struct {
	filter   Filter
	level    *level
	verdicts [][]verdict
	// together are the verdicts of the conjuncts last asked for, which most sets share.
	last     []int
	together []verdict
}

func newJudged(filter Filter, l *level) *judged {
	return &judged{filter: filter, level: l, verdicts: make([][]verdict, len(filter.conjuncts))}
}

// all returns the verdicts of some conjuncts together.
func (j *judged) all(ctx context.Context, conjuncts []int) (_ []verdict, err error) {
	if j.together != nil && slices.Equal(j.last, conjuncts) {
		return j.together, nil
	}
	together := slices.Repeat([]verdict{{yes: exactly(1)}}, len(j.level.rows))
	for _, c := range conjuncts {
		if j.verdicts[c] == nil {
			if j.verdicts[c], err = judgeAll(ctx, j.filter.conjuncts[c].test, j.level); err != nil {
				return nil, err
			}
		}
		for node, v := range j.verdicts[c] {
			together[node] = together[node].and(v, 1)
		}
	}
	j.last, j.together = conjuncts, together
	return together, nil
}
