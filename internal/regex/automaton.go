package regex

// mostStates bounds what nested counts, which are written out, can make of a short pattern.
const mostStates = 100_000

type direction int

const (
	forward direction = iota
	backward
)

// edge reads a character, passes a test, or is free if it has no node.
type edge struct {
	to   int32
	node *node
}

// fragment is a part of the automaton, which is entered at [forward] and left at [backward], or the other way round.
type fragment [2]int32

// automaton has its edges in both directions, so that any fragment can be run from either end.
type automaton struct {
	edges  [][2][]edge
	groups []*node
	// bodies has what each lookaround looks for.
	bodies map[*node]fragment
	// referring is set within a back reference. The automaton takes for one all that its group could
	// match anywhere, and dissection then compares the texts.
	referring bool
}

func (a *automaton) full() bool { return len(a.edges) > mostStates }

func (a *automaton) newFragment() fragment {
	a.edges = append(a.edges, [2][]edge{}, [2][]edge{})
	return fragment{int32(len(a.edges) - 2), int32(len(a.edges) - 1)}
}

func (a *automaton) link(from, to int32, n *node) {
	a.edges[from][forward] = append(a.edges[from][forward], edge{to, n})
	a.edges[to][backward] = append(a.edges[to][backward], edge{from, n})
}

// chain joins fragments end to end. Each can still be run alone, since a run stops at its fragment's end.
func (a *automaton) chain(first, second fragment) fragment {
	a.link(first[backward], second[forward], nil)
	return fragment{first[forward], second[backward]}
}

func (a *automaton) enclose(outer, inner fragment) {
	a.link(outer[forward], inner[forward], nil)
	a.link(inner[backward], outer[backward], nil)
}

func (a *automaton) build(n *node) fragment {
	switch {
	case a.full():
		return fragment{}
	case n.kind == group:
		return a.build(n.parts[0])
	case n.kind == repetition:
		return a.repeat(n.parts[0], n.min, n.max)
	case n.kind == sequence && len(n.parts) > 0:
		f := a.build(n.parts[0])
		for _, part := range n.parts[1:] {
			f = a.chain(f, a.build(part))
		}
		return f
	case n.kind == backReference:
		defer func(was bool) { a.referring = was }(a.referring)
		a.referring = true
		return a.build(a.groups[n.number-1])
	}
	f := a.newFragment()
	switch {
	case n.kind == choice:
		for _, part := range n.parts {
			a.enclose(f, a.build(part))
		}
	case n.kind == sequence || a.referring && n.kind != character:
		a.link(f[forward], f[backward], nil)
	default:
		if _, built := a.bodies[n]; n.kind == lookaround && !built {
			a.bodies[n] = a.build(n.parts[0])
		}
		a.link(f[forward], f[backward], n)
	}
	return f
}

func (a *automaton) repeat(n *node, least, most int) fragment {
	f, copies := a.newFragment(), most
	if most == unbounded {
		copies = max(least, 1)
	}
	last := f[forward]
	for i := range copies {
		if i >= least {
			a.link(last, f[backward], nil)
		}
		part := a.build(n)
		a.link(last, part[forward], nil)
		if last = part[backward]; most == unbounded && i == copies-1 {
			a.link(last, part[forward], nil)
		}
	}
	a.link(last, f[backward], nil)
	return f
}
