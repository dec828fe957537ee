package regex

import "unicode/utf8"

// thread is a state that waits for a character, and where its match began.
type thread struct {
	edge
	origin int
}

// run follows all paths through a fragment at once, a character at a time.
type run struct {
	*matcher
	way direction
	// goal is the state at the far end.
	goal           int32
	waiting, spare []thread
	pending        []int32
	// visited has for each state the last turn in which it was reached.
	visited []int
	turn    int
	// arrived is the origin of the earliest thread that reached the goal in this turn, or -1.
	arrived int
}

// start takes an idle run, since one may begin within another to test a lookaround.
func (m *matcher) start(f fragment, way direction, at int) (r *run) {
	if last := len(m.idle) - 1; last >= 0 {
		r, m.idle = m.idle[last], m.idle[:last]
	} else {
		r = &run{matcher: m, visited: make([]int, len(m.edges))}
	}
	r.way, r.goal, r.waiting, r.arrived = way, f[1-way], r.waiting[:0], -1
	r.turn++
	r.enter(f[way], at, at)
	return r
}

func (r *run) finish() { r.idle = append(r.idle, r) }

// enter adds all that a state leads to without reading. Threads enter in the order of their origins, so the earliest keeps a state.
func (r *run) enter(state int32, at, origin int) {
	pending := append(r.pending[:0], state)
	for len(pending) > 0 {
		state, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if r.visited[state] == r.turn {
			continue
		}
		r.visited[state] = r.turn
		if r.steps--; state == r.goal {
			r.arrived = origin
			continue
		}
		for _, e := range r.edges[state][r.way] {
			if e.node != nil && e.node.kind == character {
				r.waiting = append(r.waiting, thread{e, origin})
			} else if e.node == nil || r.holds(e.node, at) {
				pending = append(pending, e.to)
			}
		}
	}
	r.pending = pending
}

// read moves over one character, and returns the new position. It drops threads that began after latest.
func (r *run) read(at, latest int) int {
	var c rune
	var size int
	if r.way == forward {
		c, size = utf8.DecodeRuneInString(r.text[at:])
	} else {
		c, size = utf8.DecodeLastRuneInString(r.text[:at])
		size = -size
	}
	threads := r.waiting
	r.waiting, r.spare, r.arrived = r.spare[:0], threads, -1
	r.turn++
	for _, t := range threads {
		if t.origin <= latest && t.node.chars.has(c) {
			r.enter(t.to, at+size, t.origin)
		}
	}
	return at + size
}

// reach calls found, until it returns false, with each position up to limit at which a match of f from at can end.
func (m *matcher) reach(f fragment, way direction, at, limit int, found func(int) bool) {
	r := m.start(f, way, at)
	defer r.finish()
	for (r.arrived < 0 || found(at)) && at != limit && len(r.waiting) > 0 && m.steps > 0 {
		at = r.read(at, len(m.text))
	}
}

// ends lists those positions, nearest first.
func (m *matcher) ends(f fragment, way direction, at, limit int) (ends []int) {
	m.reach(f, way, at, limit, func(end int) bool {
		ends = append(ends, end)
		return true
	})
	return ends
}

// search finds the match that begins first, and of those the longest or the shortest. Its begin is -1 if there is none.
func (m *matcher) search(at int) (begin, end int) {
	whole := m.root.fragment
	r := m.start(whole, forward, at)
	defer r.finish()
	begin, latest := -1, len(m.text)
	for m.steps > 0 {
		if r.arrived >= 0 {
			if begin, end, latest = r.arrived, at, r.arrived; m.root.traits&shorter != 0 {
				latest--
			}
		}
		if at == len(m.text) || begin >= 0 && len(r.waiting) == 0 {
			break
		}
		if at = r.read(at, latest); begin < 0 && (at == len(m.text) || m.mayBegin[m.text[at]]) {
			r.enter(whole[forward], at, at)
		}
	}
	return begin, end
}

func (m *matcher) holds(test *node, at int) bool {
	if test.kind == lookaround {
		way, limit, found := forward, len(m.text), false
		if test.behind {
			way, limit = backward, 0
		}
		m.reach(m.bodies[test], way, at, limit, func(int) bool {
			found = true
			return false
		})
		return found != test.negated
	}
	// No byte of a longer character is a newline or part of a word.
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before = rune(m.text[at-1])
	}
	if at < len(m.text) {
		after = rune(m.text[at])
	}
	switch test.place {
	case textStart:
		return before < 0
	case textEnd:
		return after < 0
	case lineStart:
		return before < 0 || before == '\n'
	case lineEnd:
		return after < 0 || after == '\n'
	case wordStart:
		return !wordChars.has(before) && wordChars.has(after)
	case wordEnd:
		return wordChars.has(before) && !wordChars.has(after)
	}
	return (wordChars.has(before) != wordChars.has(after)) == (test.place == wordEdge)
}
