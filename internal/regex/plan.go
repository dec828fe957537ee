package regex

// traits say whether a part wants its longest or shortest match, and why it must be looked into.
type traits uint8

const (
	longer traits = 1 << iota
	shorter
	// mixed is set where parts disagree.
	mixed
	captures
	refers

	preference = longer | shorter
)

// inherited is what a whole takes from its parts, other than a preference.
func (t traits) inherited() traits {
	if t&preference == preference {
		t |= mixed
	}
	return t &^ preference
}

// then gives the traits of one part followed by another. The first preference stands.
func (t traits) then(next traits) traits {
	if t&preference != 0 {
		return (t | next).inherited() | t&preference
	}
	return (t | next).inherited() | next&preference
}

// traitsOf is asked of each part by each part around it, which the bound on depth makes affordable.
func traitsOf(n *node) (t traits) {
	switch n.kind {
	case backReference:
		return refers
	case group:
		return traitsOf(n.parts[0]) | captures
	case repetition:
		if n.max != 0 {
			return n.prefers.then(traitsOf(n.parts[0]))
		}
	case sequence, choice:
		if n.kind == choice {
			t = longer
		}
		for _, part := range n.parts {
			t = t.then(traitsOf(part))
		}
	}
	return t
}

// step is a part of a pattern as a match is shared out among the groups. One with no groups or
// back references in it has no parts, and is of kind character whatever it matches.
type step struct {
	kind kind
	fragment
	traits traits
	// parts of a sequence are two: the first takes what it prefers of what leaves the second a match.
	parts            []*step
	min, max, number int
}

func (a *automaton) plan(n *node) *step {
	s := &step{kind: n.kind, traits: traitsOf(n), min: 1, max: 1, number: n.number}
	switch {
	case s.traits&(captures|refers) == 0 || a.full():
		s.kind, s.fragment = character, a.build(n)
	case n.kind == backReference:
		s.fragment = a.build(n)
	case n.kind == group:
		s.parts = []*step{a.plan(n.parts[0])}
		s.fragment = s.parts[0].fragment
	case n.kind == choice:
		s.fragment = a.newFragment()
		for _, part := range n.parts {
			s.parts = append(s.parts, a.plan(part))
			a.enclose(s.fragment, s.parts[len(s.parts)-1].fragment)
		}
	case n.kind == sequence:
		return a.planSequence(n.parts)
	default:
		return a.planRepetition(n, s)
	}
	return s
}

// planSequence takes as one each run of parts that capture nothing and agree in what they prefer.
func (a *automaton) planSequence(parts []*node) *step {
	plain, run := 0, traits(0)
	for ; plain < len(parts); plain++ {
		if run |= traitsOf(parts[plain]); run.inherited() != 0 {
			break
		}
	}
	first := a.plan(&node{kind: sequence, parts: parts[:plain]})
	if plain == len(parts) || a.full() {
		return first
	}
	rest := a.plan(parts[plain])
	if plain+1 < len(parts) {
		rest = a.pair(rest, a.planSequence(parts[plain+1:]))
	}
	if plain == 0 {
		return rest
	}
	return a.pair(first, rest)
}

func (a *automaton) pair(first, second *step) *step {
	return &step{kind: sequence, fragment: a.chain(first.fragment, second.fragment), traits: first.traits.then(second.traits), parts: []*step{first, second}}
}

func (a *automaton) planRepetition(n *node, s *step) *step {
	body := n.parts[0]
	switch own := traitsOf(body) & (preference | mixed); {
	case body.kind == backReference:
		s.kind, s.number = backReference, body.number
	case n.min == 1 && n.max == 1 && (n.prefers == 0 || own == 0 || own == n.prefers):
		once := a.plan(body)
		once.traits = s.traits
		return once
	case n.min > 0 && s.traits&refers == 0:
		// Only the last round captures, so the others are taken together.
		others := &step{fragment: a.repeat(body, n.min-1, max(n.max-1, unbounded)), traits: s.traits & preference}
		return a.pair(others, a.plan(body))
	default:
		s.parts = []*step{a.plan(body)}
	}
	s.min, s.max, s.fragment = n.min, n.max, a.build(n)
	return s
}
