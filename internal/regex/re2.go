package regex

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// RE2 refuses nested counts whose product passes 1,000, and each of those costs two states here.
const mostRE2States = 2000

// RE2 spells the pattern so that RE2 finds a match in just the same texts, if that can be done.
func (re *Regex) RE2() (string, bool) {
	var out strings.Builder
	ok := len(re.edges) < mostRE2States && spell(&out, re.written)
	return out.String(), ok
}

// RE2 works on bytes, so its \B holds inside a character, and is of no use.
var re2Places = map[place]string{textStart: `^`, textEnd: `$`, lineStart: `(?m:^)`, lineEnd: `(?m:$)`, wordEdge: `\b`}

func spell(out *strings.Builder, n *node) bool {
	switch n.kind {
	case character:
		return spellChars(out, n.chars)
	case constraint:
		out.WriteString(re2Places[n.place])
		return re2Places[n.place] != ""
	case lookaround, backReference:
		return false
	case group:
		out.WriteString("(")
		defer out.WriteString(")")
	case choice:
		out.WriteString("(?:")
		defer out.WriteString(")")
	case repetition:
		out.WriteString("(?:")
		if n.max == unbounded {
			defer fmt.Fprintf(out, "){%d,}", n.min)
		} else {
			defer fmt.Fprintf(out, "){%d,%d}", n.min, n.max)
		}
	}
	for i, part := range n.parts {
		if i > 0 && n.kind == choice {
			out.WriteString("|")
		}
		if n.kind == sequence && bordersWord(n.parts, i) {
			out.WriteString(`\b`)
		} else if !spell(out, part) {
			return false
		}
	}
	return n.kind != repetition || n.max != 0
}

// bordersWord reports whether a part is the start or end of a word, and its neighbour leaves no doubt which.
func bordersWord(parts []*node, i int) bool {
	if parts[i].kind != constraint {
		return false
	}
	if parts[i].place == wordStart && i+1 < len(parts) {
		return isWord(parts[i+1])
	}
	return parts[i].place == wordEnd && i > 0 && isWord(parts[i-1])
}

func isWord(n *node) bool {
	if n.kind == character {
		return !n.chars.meets(wordChars.complement())
	}
	return !mayBeEmpty(n) && !slices.ContainsFunc(n.parts, func(part *node) bool { return !isWord(part) })
}

func spellChars(out *strings.Builder, chars charset) bool {
	if len(chars) == 0 || chars[len(chars)-1].high > unicode.MaxRune {
		return false
	}
	out.WriteString("[")
	for _, r := range chars {
		if fmt.Fprintf(out, `\x{%x}`, r.low); r.high > r.low {
			fmt.Fprintf(out, `-\x{%x}`, r.high)
		}
	}
	out.WriteString("]")
	return true
}

// AgreesWithRE2 reports whether RE2's matches and groups must be the very same stretches.
func (re *Regex) AgreesWithRE2() bool {
	return isChain(re.written) || isDeterministic(re.written, nil)
}

// MayBeEmpty reports whether a group, or the whole for 0, might match no characters.
func (re *Regex) MayBeEmpty(group int) bool {
	if group == 0 {
		return mayBeEmpty(re.written)
	}
	return mayBeEmpty(re.groups[group-1])
}

// isChain holds for a row of constraints and greedily repeated single characters. Given two ways to
// match one, taking the later of each pair of boundaries is a third. So one way has every boundary
// latest: it is both the longest and the first that RE2 tries.
func isChain(n *node) bool {
	switch n.kind {
	case repetition:
		return n.parts[0].kind == character && n.prefers != shorter
	case sequence, group:
		return !slices.ContainsFunc(n.parts, func(part *node) bool { return !isChain(part) })
	}
	return n.kind != choice
}

// isDeterministic holds if the next character always settles which way to go on, given those that may
// follow the part. Then a stretch matches in only one way, and RE2, being greedy, stops as late as it
// can. A repeated group is ruled out, since RE2 remembers what it captured in earlier rounds.
func isDeterministic(n *node, follow charset) bool {
	switch n.kind {
	case sequence, group:
		for _, part := range slices.Backward(n.parts) {
			if !isDeterministic(part, follow) {
				return false
			}
			if !mayBeEmpty(part) {
				follow = nil
			}
			follow = follow.union(firstOf(part))
		}
	case choice:
		var taken charset
		for _, part := range n.parts {
			if mayBeEmpty(part) || firstOf(part).meets(taken) || !isDeterministic(part, follow) {
				return false
			}
			taken = taken.union(firstOf(part))
		}
	case repetition:
		body := n.parts[0]
		if n.prefers == shorter || mayBeEmpty(body) || n.min != n.max && firstOf(body).meets(follow) {
			return false
		}
		if n.max == 1 {
			return isDeterministic(body, follow)
		}
		return traitsOf(body)&captures == 0 && isDeterministic(body, follow.union(firstOf(body)))
	}
	return true
}

func mayBeEmpty(n *node) bool {
	switch n.kind {
	case character:
		return false
	case choice:
		return slices.ContainsFunc(n.parts, mayBeEmpty)
	case repetition:
		return n.min == 0 || mayBeEmpty(n.parts[0])
	case sequence, group:
		return !slices.ContainsFunc(n.parts, func(part *node) bool { return !mayBeEmpty(part) })
	}
	return true
}

// firstOf has every character that a match of the part might begin with.
func firstOf(n *node) (first charset) {
	switch n.kind {
	case character:
		return n.chars
	case backReference:
		return anything
	case lookaround:
		return nil
	}
	for _, part := range n.parts {
		if first = append(first, firstOf(part)...); n.kind == sequence && !mayBeEmpty(part) {
			break
		}
	}
	return first.union(nil)
}
