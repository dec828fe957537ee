package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/summary"
)

// partial is the merged statistics of summarized rows on which all keys agree.
type partial struct {
	keys []keyValue
	rows int64
	// stats has an entry for each of partials.fields.
	stats []summary.Stats
}

// partials merges answers by their keys.
type partials struct {
	*rollup
	fields []int
	list   []*partial
	index  map[string]*partial
	// class is a buffer for looking keys up.
	class []byte
}

func (r *rollup) merge(ctx context.Context, plans []*Plan) (*partials, error) {
	p := &partials{rollup: r, index: map[string]*partial{}}
	for _, m := range r.measures {
		p.fields = append(p.fields, m.fields()...)
	}
	p.fields = slices.Compact(slices.Sorted(slices.Values(p.fields)))
	for _, plan := range plans {
		ahead := r.ahead(len(plan.answers)*len(p.fields), func(ctx context.Context, i int) error {
			s, field := plan.answers[i/len(p.fields)].sliced, p.fields[i%len(p.fields)]
			return errorOf(s.group.SliceStats(ctx, field, r.fields[field].Type, s.keys))
		})
		ahead.needless = func(i int) bool { return plan.answers[i/len(p.fields)].sliced == nil }
		for i, a := range plan.answers {
			for f := range p.fields {
				ahead.reach(ctx, i*len(p.fields)+f)
			}
			add := p.addWhole
			if a.sliced != nil {
				add = p.addSlices
			}
			if err := add(ctx, a); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

func (p *partials) find(keys []keyValue) *partial {
	p.class = p.class[:0]
	for _, key := range keys {
		p.class = append(append(p.class, key.class...), 0)
	}
	found := p.index[string(p.class)]
	if found == nil {
		found = &partial{keys: slices.Clone(keys), stats: make([]summary.Stats, len(p.fields))}
		p.index[string(p.class)], p.list = found, append(p.list, found)
	}
	return found
}

// add returns how a field's statistics are merged. Most queries need only counts and sums, which is far quicker.
func (p *partials) add(field int) func(into, other *summary.Stats) {
	t := p.Dataset.fields[field].Type
	for _, m := range p.measures {
		if m.plain() && m.terms[0].field == field && slices.ContainsFunc(m.states, func(s state) bool { return s != countState && s != sumState }) {
			return func(into, other *summary.Stats) { into.Add(t, other) }
		}
	}
	isFloat := t.IsFloat()
	return func(into, other *summary.Stats) { into.AddTotals(isFloat, other) }
}

func (p *partials) addWhole(ctx context.Context, a *answer) error {
	into := p.find(a.keys)
	into.rows += a.rows
	for i, field := range p.fields {
		t := p.Dataset.fields[field].Type
		stats, err := a.node.group.Stats(ctx, field, t)
		if err != nil {
			return err
		}
		p.add(field)(&into.stats[i], &stats[a.node.index])
	}
	return nil
}

func (p *partials) addSlices(ctx context.Context, a *answer) error {
	s := a.sliced
	// Neighbouring units are mostly of one class, so each value's partial is looked up only when the class changes.
	byValue, class := make([]*partial, len(s.keys.Values)), ""
	valueKeys := make([][]keyValue, len(s.keys.Values))
	targets, timeKey := make([]*partial, len(s.keys.Slices)), slices.Index(p.keyFields, p.timeField())
	for i, slice := range s.keys.Slices {
		if !s.takeUnit[slice.Unit] || !s.takeValue[slice.Value] {
			continue
		}
		if s.unitKeys != nil && s.unitKeys[s.unitPlaces[slice.Unit]].class != class {
			class = s.unitKeys[s.unitPlaces[slice.Unit]].class
			clear(byValue)
		}
		if byValue[slice.Value] == nil {
			if valueKeys[slice.Value] == nil {
				valueKeys[slice.Value] = p.keysOfValue(a, slice.Value)
			}
			if s.unitKeys != nil {
				valueKeys[slice.Value][timeKey] = s.unitKeys[s.unitPlaces[slice.Unit]]
			}
			byValue[slice.Value] = p.find(valueKeys[slice.Value])
		}
		targets[i] = byValue[slice.Value]
		targets[i].rows += slice.Rows
	}
	for f, field := range p.fields {
		t := p.Dataset.fields[field].Type
		stats, err := s.group.SliceStats(ctx, field, t, s.keys)
		if err != nil {
			return err
		}
		add := p.add(field)
		for i, into := range targets {
			if into != nil {
				add(&into.stats[f], &stats[i])
			}
		}
	}
	return nil
}

// keysOfValue is the node's keys, with those that vary in it taken from one of its set's tuples.
func (p *partials) keysOfValue(a *answer, value int32) []keyValue {
	keys := slices.Clone(a.keys)
	for k, field := range p.keyFields {
		if at := slices.Index(a.sliced.fields, field); at >= 0 && keys[k].varies() {
			keys[k] = exactKey(a.sliced.keys.Values[value].At(at))
		}
	}
	return keys
}
