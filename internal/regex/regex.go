// Package regex matches PostgreSQL's regular expressions, as locale C has them.
//
// Other engines take the first way to match that they find. Here a pattern as a whole prefers its
// longest or its shortest match, which an automaton finds, and that stretch is then dissected: each
// part, from the left, takes as much or as little as it prefers. Where the two rules must agree, RE2
// spells the pattern for DuckDB's own engine.
package regex

import (
	"sync"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
)

// A text may cost this many steps, which is about a second's work, and some more for each of its bytes.
const (
	mostSteps    = 100_000_000
	stepsPerByte = 100
)

var errTooComplex = invalid("regular expression is too complex").WithHint("Shorten it, or use smaller counts and fewer levels of parentheses.")

// Options are what the letters of a function's flags or of a leading (?…) choose.
type Options struct {
	IgnoreCase, Expanded, Literal  bool
	StopAtNewline, AnchorAtNewline bool

	posix bool
}

// Set applies a letter, and reports whether it is known.
func (o *Options) Set(letter rune) bool {
	switch letter {
	case 'b', 'e':
		o.posix, o.Literal = true, false
	case 'c', 'i':
		o.IgnoreCase = letter == 'i'
	case 'm', 'n':
		o.StopAtNewline, o.AnchorAtNewline = true, true
	case 'p', 's', 'w':
		o.StopAtNewline, o.AnchorAtNewline = letter == 'p', letter == 'w'
	case 'q':
		o.Literal = true
	case 't', 'x':
		o.Expanded = letter == 'x'
	default:
		return false
	}
	return true
}

// Regex is a compiled pattern. It is safe for concurrent use.
type Regex struct {
	automaton
	written    *node
	root       *step
	ignoreCase bool
	// mayBegin has the bytes that a match can begin at.
	mayBegin [256]bool
	matchers sync.Pool
}

// Compile reads a pattern.
func Compile(pattern string, options Options) (*Regex, error) {
	p := parser{Options: options, rest: pattern}
	written := p.pattern()
	if p.err != nil {
		return nil, p.err
	}
	re := &Regex{automaton: automaton{groups: p.groups, bodies: map[*node]fragment{}}, written: written, ignoreCase: p.IgnoreCase}
	if re.root = re.plan(written); re.full() {
		return nil, errTooComplex
	}
	first, empty := firstOf(written), mayBeEmpty(written)
	for b := range re.mayBegin {
		re.mayBegin[b] = empty || b >= utf8.RuneSelf || first.has(rune(b))
	}
	re.matchers.New = func() any { return &matcher{Regex: re, found: make([]Span, len(re.groups)+1)} }
	return re, nil
}

// Groups counts the capturing parentheses.
func (re *Regex) Groups() int { return len(re.groups) }

// Span is a stretch of a text, in bytes.
type Span struct{ Begin, End int }

var absent = Span{-1, -1}

// Found is false for a group that took no part in a match.
func (s Span) Found() bool { return s != absent }

// In returns the stretch itself.
func (s Span) In(text string) string { return text[max(s.Begin, 0):max(s.End, 0)] }

// matcher is the state of one search.
type matcher struct {
	*Regex
	text  string
	found []Span
	steps int
	idle  []*run
}

// Each calls visit with each match from a byte on, until it returns false. A match is the whole and
// then each group, and is only lent. Groups are left out unless wanted, which is quicker.
func (re *Regex) Each(text string, at int, wantGroups bool, visit func(match []Span) bool) error {
	m := re.matchers.Get().(*matcher)
	defer re.matchers.Put(m)
	m.text, m.steps = text, mostSteps+stepsPerByte*len(text)
	for at <= len(text) && m.find(at, wantGroups) && m.steps > 0 && visit(m.found) {
		if at = m.found[0].End; at == m.found[0].Begin {
			at = m.after(at)
		}
	}
	if m.text = ""; m.steps <= 0 {
		return errs.New(errs.LimitExceeded, "the regular expression takes too long to match").
			WithHint("Simplify its back references, lookarounds and nested repetitions.")
	}
	return nil
}

func (m *matcher) after(at int) int {
	_, size := utf8.DecodeRuneInString(m.text[at:])
	return at + max(size, 1)
}

func (m *matcher) find(at int, wantGroups bool) bool {
	for i := range m.found {
		m.found[i] = absent
	}
	for at <= len(m.text) {
		begin, end := m.search(at)
		if begin < 0 {
			break
		}
		if m.root.traits&refers == 0 {
			m.found[0] = Span{begin, end}
			return !wantGroups || m.dissect(m.root, begin, end)
		}
		for _, end := range m.endsByPreference(m.root, begin, len(m.text)) {
			if m.dissect(m.root, begin, end) {
				m.found[0] = Span{begin, end}
				return true
			}
		}
		at = m.after(begin)
	}
	return false
}
