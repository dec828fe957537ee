package planner

import (
	"context"
	"slices"
	"sort"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// A Bloom filter passes 4% of absent values, so it turns away no cell once there are many to look for.
const mostBloomProbes = 128

// end is one end of a span. The zero end is unbounded.
type end struct {
	value         ordinal.Value
	bounded, open bool
}

// span is a range of canonical values.
type span struct{ low, high end }

func point(v ordinal.Value) span { return span{end{v, true, false}, end{v, true, false}} }

func (s span) startsAfter(v ordinal.Value) bool {
	c := ordinal.Compare(s.low.value, v)
	return s.low.bounded && (c > 0 || c == 0 && s.low.open)
}

func (s span) endsBefore(v ordinal.Value) bool {
	c := ordinal.Compare(s.high.value, v)
	return s.high.bounded && (c < 0 || c == 0 && s.high.open)
}

func (s span) isPoint() bool { return s.low.bounded && s.low == s.high }

// spanTest is true where a field's value lies in one of some ascending spans that do not overlap,
// and NULL where it is NULL. Elsewhere it is false, or NULL if the list had a NULL: x IN (1, NULL).
type spanTest struct {
	field       int
	typ         types.Type
	spans       []span
	nullInstead bool
}

func pointsTest(field int, t types.Type, values []ordinal.Value, hasNull bool) spanTest {
	slices.SortFunc(values, ordinal.Compare)
	test := spanTest{field: field, typ: t, nullInstead: hasNull}
	values = slices.Compact(values)
	test.spans = make([]span, len(values))
	for i, v := range values {
		test.spans[i] = point(v)
	}
	return test
}

func (t spanTest) judge(ctx context.Context, l *level, skip []bool) ([]verdict, error) {
	stats, err := l.stats(ctx, t.field)
	if err != nil {
		return nil, err
	}
	verdicts := make([]verdict, len(stats))
	for i, s := range stats {
		switch {
		case s == nil || skip[i]:
			verdicts[i] = undecided(l.rows[i])
		case s.Count() > 0:
			if verdicts[i], err = t.judgeValues(ctx, l, i, s); err != nil {
				return nil, err
			}
		}
		if t.nullInstead {
			verdicts[i].no = count{}
		}
	}
	return verdicts, nil
}

// judgeValues judges the rows of a node that are not NULL.
func (t spanTest) judgeValues(ctx context.Context, l *level, node int, s *summary.Stats) (v verdict, err error) {
	low, high := ordinal.Canonical(t.typ, s.Min), ordinal.Canonical(t.typ, s.Max)
	first := sort.Search(len(t.spans), func(i int) bool { return !t.spans[i].endsBefore(low) })
	last := sort.Search(len(t.spans), func(i int) bool { return t.spans[i].startsAfter(high) })
	if first >= last {
		return verdict{no: exactly(s.Count())}, nil
	}
	spans := t.spans[first:last]
	if !spans[0].startsAfter(low) && !spans[0].endsBefore(high) {
		return verdict{yes: exactly(s.Count())}, nil
	}
	// A span that holds one bound and not the other splits the node: only a count needs more.
	splits := !spans[0].startsAfter(low) || !spans[len(spans)-1].endsBefore(high)
	if l.values != nil && (!splits || len(spans) > 1 || l.counting) {
		values, err := l.values(ctx, node, t.field)
		if err != nil || values != nil {
			matched := t.rowsIn(spans, values)
			return verdict{exactly(matched), exactly(s.Count() - matched)}, err
		}
	}
	points := func() bool { return !slices.ContainsFunc(spans, func(s span) bool { return !s.isPoint() }) }
	if l.bloom != nil && len(spans) <= mostBloomProbes && points() {
		bloom, err := l.bloom(ctx, node, t.field)
		if err != nil || !slices.ContainsFunc(spans, func(s span) bool { return bloom.MayHold(summary.Hash(t.typ, s.low.value)) }) {
			return verdict{no: exactly(s.Count())}, err
		}
	}
	share := 0.5
	if l.sample != nil {
		sample, err := l.sample(ctx, node, t.field)
		if err != nil {
			return v, err
		}
		if sample != nil {
			share = max(float64(t.rowsIn(spans, sample)), 1) / float64(s.Count())
		} else if points() {
			common, err := l.common(ctx, node, t.field)
			if err != nil {
				return v, err
			}
			share = min(1, float64(max(t.rowsIn(spans, common), int64(len(spans))))/float64(s.Count()))
		}
	}
	v.addUndecided(s.Count(), share)
	return v, nil
}

func (t spanTest) rowsIn(spans []span, values *summary.Counted) (rows int64) {
	if values == nil {
		return 0
	}
	at := func(i int) ordinal.Value { return ordinal.Canonical(t.typ, values.At(i)) }
	for _, s := range spans {
		for i := sort.Search(values.Len(), func(i int) bool { return !s.startsAfter(at(i)) }); i < values.Len() && !s.endsBefore(at(i)); i++ {
			rows += values.Counts[i]
		}
	}
	return rows
}

// prefixSpan holds the texts that start with a prefix.
func prefixSpan(prefix string) span {
	s := span{low: end{ordinal.Value{S: prefix}, true, false}}
	// No byte of UTF-8 is 0xFF, so the last can always be raised.
	if next := []byte(prefix); len(next) > 0 {
		next[len(next)-1]++
		s.high = end{ordinal.Value{S: string(next)}, true, true}
	}
	return s
}
