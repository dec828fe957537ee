package regex

import (
	"slices"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/types"
)

// dissect shares out among the groups a stretch that the step's fragment matches. Only a back reference can make it fail.
func (m *matcher) dissect(s *step, begin, end int) bool {
	if m.steps--; m.steps <= 0 {
		return false
	}
	switch s.kind {
	case group:
		if !m.dissect(s.parts[0], begin, end) {
			return false
		}
		m.found[s.number] = Span{begin, end}
	case backReference:
		return m.repeatsGroup(s, m.text[begin:end])
	case choice:
		return slices.ContainsFunc(s.parts, func(branch *step) bool {
			return slices.Contains(m.ends(branch.fragment, forward, begin, end), end) && m.dissect(branch, begin, end)
		})
	case sequence:
		return m.dissectPair(s, begin, end)
	case repetition:
		return m.dissectRounds(s, begin, end)
	}
	return true
}

// endsByPreference lists where a step can end, the best first.
func (m *matcher) endsByPreference(s *step, begin, limit int) []int {
	ends := m.ends(s.fragment, forward, begin, limit)
	if s.traits&shorter == 0 {
		slices.Reverse(ends)
	}
	return ends
}

func (m *matcher) forget(s *step) {
	if m.steps--; s.kind == group {
		m.found[s.number] = absent
	}
	for _, part := range s.parts {
		m.forget(part)
	}
}

func (m *matcher) dissectPair(s *step, begin, end int) bool {
	first, second := s.parts[0], s.parts[1]
	starts := m.ends(second.fragment, backward, end, begin)
	slices.Reverse(starts)
	for _, middle := range m.endsByPreference(first, begin, end) {
		if _, meets := slices.BinarySearch(starts, middle); meets {
			if m.dissect(first, begin, middle) && m.dissect(second, middle, end) {
				return true
			}
			m.forget(s)
		}
	}
	return false
}

// dissectRounds gives each round in turn what the body prefers, and goes back when the rest cannot be
// matched. A round is empty only if the count needs it, or if the whole stretch is and the body is greedy.
func (m *matcher) dissectRounds(s *step, begin, end int) bool {
	body := s.parts[0]
	mayBeNone := s.min == 0 && begin == end
	if mayBeNone && body.traits&shorter != 0 {
		return true
	}
	type round struct {
		begin   int
		untried []int
	}
	rounds, least := []round{{begin, m.endsByPreference(body, begin, end)}}, max(s.min, 1)
	// With no upper bound, a position that led nowhere once always will.
	tried := map[int]bool{}
	for len(rounds) > 0 && m.steps > 0 {
		count, last := len(rounds), &rounds[len(rounds)-1]
		if len(last.untried) == 0 {
			rounds = rounds[:count-1]
			continue
		}
		from, to := last.begin, last.untried[0]
		last.untried = last.untried[1:]
		if from == to && to != end && (count >= least || least-count < utf8.RuneCountInString(m.text[to:end])) {
			continue
		}
		if to == end && count < least || to != end && (count == s.max || tried[to]) {
			continue
		}
		if m.forget(body); (to == end || body.traits&refers != 0) && !m.dissect(body, from, to) {
			continue
		}
		if to == end {
			return true
		}
		tried[to] = s.max == unbounded && count >= least
		rounds = append(rounds, round{to, m.endsByPreference(body, to, end)})
	}
	m.forget(body)
	return mayBeNone
}

func (m *matcher) repeatsGroup(s *step, text string) bool {
	at := m.found[s.number]
	if at == absent {
		return false
	}
	unit := at.In(m.text)
	if unit == "" {
		return text == ""
	}
	count := len(text) / len(unit)
	if len(text)%len(unit) != 0 || count < s.min || s.max != unbounded && count > s.max {
		return false
	}
	m.steps -= len(text) / 16
	for ; text != ""; text = text[len(unit):] {
		if part := text[:len(unit)]; part != unit && (!m.ignoreCase || types.FoldName(part) != types.FoldName(unit)) {
			return false
		}
	}
	return true
}
