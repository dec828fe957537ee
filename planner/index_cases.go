package planner

import (
	"slices"

	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// mostCombined bounds the cases that two conditions of many values each may multiply into.
const mostCombined = 1 << 14

// allowance is what a condition allows of one key column: anything, unless it is limited to NULL or to a span.
type allowance struct {
	span
	limited, null bool
}

// keyCase has an allowance for each key column.
type keyCase []allowance

// keyColumns are the dataset's columns that make an index's key. They turn a filter into cases, one of which
// every matching row meets. Other rows may meet them too, since the query still applies its conditions.
type keyColumns []int

func (k keyColumns) anything() []keyCase { return []keyCase{make(keyCase, len(k))} }

func (k keyColumns) casesOf(filter Filter) []keyCase {
	cases := k.anything()
	var sets []*keySet
	for _, c := range filter.conjuncts {
		if c.keys == nil {
			cases = both(cases, k.where(c.test, true))
		} else if !slices.Contains(sets, c.keys) {
			sets, cases = append(sets, c.keys), both(cases, k.among(c.keys))
		}
	}
	return cases
}

// where covers the rows on which a test comes out true, or false. Asking for each apart keeps NOT sound with NULLs.
func (k keyColumns) where(t test, outcome bool) (cases []keyCase) {
	switch t := t.(type) {
	case *comparison:
		if t.ofKeys != nil {
			return k.where(t.ofKeys, outcome)
		}
		return k.where(t.test, outcome)
	case notTest:
		return k.where(t.of, !outcome)
	case andTest:
		return k.whereAll(t, outcome)
	case constantTest:
		if t.value != outcome {
			return nil
		}
	case isNullTest:
		return k.limit(t.field, allowance{limited: true, null: outcome})
	case spanTest:
		var allowed []allowance
		for _, s := range t.spansWhere(outcome) {
			allowed = append(allowed, allowance{span: s, limited: true})
		}
		return k.limit(t.field, allowed...)
	}
	return k.anything()
}

func (k keyColumns) whereAll(tests andTest, outcome bool) (cases []keyCase) {
	if outcome {
		cases = k.anything()
	}
	for _, t := range tests {
		switch each := k.where(t, outcome); {
		case outcome:
			cases = both(cases, each)
		case slices.ContainsFunc(each, keyCase.allowsAnything):
			return k.anything()
		default:
			cases = append(cases, each...)
		}
	}
	return cases
}

func (k keyColumns) limit(field int, allowed ...allowance) (cases []keyCase) {
	key := slices.Index(k, field)
	if key < 0 {
		return k.anything()
	}
	for _, a := range allowed {
		cases = append(cases, make(keyCase, len(k)))
		cases[len(cases)-1][key] = a
	}
	return cases
}

func (k keyColumns) among(set *keySet) []keyCase {
	if !slices.ContainsFunc(set.fields, func(field int) bool { return slices.Contains(k, field) }) {
		return k.anything()
	}
	cases, all := make([]keyCase, set.len()), make([]allowance, set.len()*len(k))
	for row := range cases {
		cases[row] = all[row*len(k):][:len(k)]
	}
	for i, field := range set.fields {
		for row, key := 0, slices.Index(k, field); key >= 0 && row < len(cases); row++ {
			cases[row][key] = allowance{span: point(set.values[i][row]), limited: true}
		}
	}
	return cases
}

// decide reports whether the cases of a test are met by no row but those for which it holds.
func (k keyColumns) decide(t test) bool {
	switch t := t.(type) {
	case *comparison:
		return k.decide(t.test)
	case notTest:
		return k.decide(t.of)
	case andTest:
		return !slices.ContainsFunc(t, func(each test) bool { return !k.decide(each) })
	case isNullTest:
		return slices.Contains(k, t.field)
	case spanTest:
		return slices.Contains(k, t.field)
	}
	return false
}

// spansWhere has the values for which the test is true, or false.
func (t spanTest) spansWhere(outcome bool) (gaps []span) {
	switch {
	case outcome:
		return t.spans
	case t.nullInstead:
		return nil
	case t.typ.ID == types.Boolean && len(t.spans) == 1 && t.spans[0].isPoint():
		return []span{point(ordinal.Encode(t.typ, ordinal.Decode(t.typ, t.spans[0].low.value) == false))}
	}
	var from end
	for _, s := range t.spans {
		if s.low.bounded {
			gaps = append(gaps, span{from, end{s.low.value, true, !s.low.open}})
		}
		if !s.high.bounded {
			return gaps
		}
		from = end{s.high.value, true, !s.high.open}
	}
	return append(gaps, span{low: from})
}

// both covers the rows that two lists of cases cover. If that would take too many, it keeps the list that says more.
func both(a, b []keyCase) (cases []keyCase) {
	switch {
	case len(a) == 1 && a[0].allowsAnything():
		return b
	case len(b) == 1 && b[0].allowsAnything():
		return a
	case min(len(a), len(b)) <= 2 || len(a)*len(b) <= mostCombined:
	case depthOf(a) > depthOf(b) || depthOf(a) == depthOf(b) && len(a) < len(b):
		return a
	default:
		return b
	}
	for _, x := range a {
		for _, y := range b {
			if met := x.meet(y); met != nil {
				cases = append(cases, met)
			}
		}
	}
	if len(cases) > max(mostCombined, 2*mostKeys) {
		return a
	}
	return cases
}

func (c keyCase) allowsAnything() bool {
	return !slices.ContainsFunc(c, func(a allowance) bool { return a.limited })
}

// meet is nil if no key meets both cases.
func (c keyCase) meet(other keyCase) keyCase {
	met := slices.Clone(c)
	for key, a := range other {
		switch m := &met[key]; {
		case !a.limited:
		case !m.limited:
			*m = a
		case m.null != a.null:
			return nil
		default:
			if a.low.bounded && !m.startsAfter(a.low.value) {
				m.low = a.low
			}
			if a.high.bounded && !m.endsBefore(a.high.value) {
				m.high = a.high
			}
			if m.low.bounded && m.endsBefore(m.low.value) || m.high.bounded && m.startsAfter(m.high.value) {
				return nil
			}
		}
	}
	return met
}

// fixed counts the leading keys that have one value.
func (c keyCase) fixed() (keys int) {
	for keys < len(c) && (c[keys].null || c[keys].isPoint()) {
		keys++
	}
	return keys
}

// depthOf counts the leading keys by which a search of the index narrows all of some cases.
func depthOf(cases []keyCase) (least int) {
	for i, c := range cases {
		depth := c.fixed()
		if depth < len(c) && (c[depth].low.bounded || c[depth].high.bounded) {
			depth++
		}
		if i == 0 || depth < least {
			least = depth
		}
	}
	return least
}

func rangesOf(cases []keyCase) []keyindex.Range {
	bound := func(e end) *keyindex.Bound {
		if !e.bounded {
			return nil
		}
		return &keyindex.Bound{Value: e.value, Open: e.open}
	}
	ranges := make([]keyindex.Range, len(cases))
	for i, c := range cases {
		r, fixed := &ranges[i], c.fixed()
		for _, a := range c[:fixed] {
			r.Equal = append(r.Equal, keyindex.Value{Value: a.low.value, Null: a.null})
		}
		if fixed < len(c) {
			r.Low, r.High = bound(c[fixed].low), bound(c[fixed].high)
		}
	}
	return ranges
}
