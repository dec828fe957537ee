package regex

import (
	"cmp"
	"slices"
	"unicode"
)

// span is the characters from low to high.
type span struct{ low, high rune }

// charset is a set of characters. Its spans are in order, and do not touch.
type charset []span

func one(c rune) charset { return charset{{c, c}} }

// spansOf reads pairs of bounds.
func spansOf(bounds string) (s charset) {
	for pair := range slices.Chunk([]rune(bounds), 2) {
		s = append(s, span{pair[0], pair[1]})
	}
	return s
}

var (
	anything  = charset{{0, unicode.MaxRune}}
	wordChars = spansOf("09AZ__az")
	// classes are as locale C has them.
	classes = map[string]charset{
		"alnum": spansOf("09AZaz"), "alpha": spansOf("AZaz"), "ascii": spansOf("\x00\x7f"), "blank": spansOf("\t\t  "),
		"cntrl": spansOf("\x00\x1f\x7f\u009f"), "digit": spansOf("09"), "graph": spansOf("!~"), "lower": spansOf("az"),
		"print": spansOf(" ~"), "punct": spansOf("!/:@[`{~"), "space": spansOf("\t\r  "), "upper": spansOf("AZ"),
		"word": wordChars, "xdigit": spansOf("09AFaf"),
	}
)

func (s charset) has(c rune) bool {
	for _, r := range s {
		if c <= r.high {
			return c >= r.low
		}
	}
	return false
}

func (s charset) union(other charset) (joined charset) {
	all := slices.Concat(s, other)
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	for _, r := range all {
		if last := len(joined) - 1; last >= 0 && r.low-1 <= joined[last].high {
			joined[last].high = max(joined[last].high, r.high)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

func (s charset) complement() (rest charset) {
	next := rune(0)
	for _, r := range s {
		if r.low > next {
			rest = append(rest, span{next, r.low - 1})
		}
		next = r.high + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, span{next, unicode.MaxRune})
	}
	return rest
}

func (s charset) meets(other charset) bool {
	return len(s.complement().union(other.complement()).complement()) > 0
}

// inBothCases adds the other case of each ASCII letter.
func (s charset) inBothCases() charset {
	var others charset
	for c := 'a'; c <= 'z'; c++ {
		if upper := c - 'a' + 'A'; s.has(c) || s.has(upper) {
			others = append(others, span{c, c}, span{upper, upper})
		}
	}
	return s.union(others)
}
