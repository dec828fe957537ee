package regex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
)

const badEscape = `invalid escape \ sequence`

var (
	escapedChars   = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
	escapedClasses = map[rune]charset{
		'd': classes["digit"], 's': classes["space"], 'w': wordChars,
		'D': classes["digit"].complement(), 'S': classes["space"].complement(), 'W': wordChars.complement(),
	}
	escapedPlaces = map[rune]place{'A': textStart, 'Z': textEnd, 'm': wordStart, 'M': wordEnd, 'y': wordEdge, 'Y': notWordEdge}
)

func (p *parser) next() rune {
	c, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return c
}

func (p *parser) oneOf(chars charset) *node {
	if p.IgnoreCase {
		chars = chars.inBothCases()
	}
	return &node{kind: character, chars: chars}
}

func (p *parser) noneOf(chars charset) *node {
	if p.StopAtNewline {
		chars = chars.union(one('\n'))
	}
	return &node{kind: character, chars: p.oneOf(chars).chars.complement()}
}

func (p *parser) anchor(ofText, ofLine place) *node {
	if p.AnchorAtNewline {
		return &node{kind: constraint, place: ofLine}
	}
	return &node{kind: constraint, place: ofText}
}

func (p *parser) atom() *node {
	switch {
	case p.quantifier() != nil:
		p.fail("quantifier operand invalid")
	case p.eat("("):
		return p.parenthesized()
	case p.eat("[[:<:]]"):
		return &node{kind: constraint, place: wordStart}
	case p.eat("[[:>:]]"):
		return &node{kind: constraint, place: wordEnd}
	case p.eat("[^"):
		return p.noneOf(p.bracketed())
	case p.eat("["):
		return p.oneOf(p.bracketed())
	case p.eat("."):
		return p.noneOf(nil)
	case p.eat("^"):
		return p.anchor(textStart, lineStart)
	case p.eat("$"):
		return p.anchor(textEnd, lineEnd)
	case p.eat(`\`):
		n := p.escape()
		if n.kind == character {
			return p.oneOf(n.chars)
		}
		return n
	}
	return p.oneOf(one(p.next()))
}

func (p *parser) parenthesized() *node {
	if p.depth++; p.depth > mostDepth {
		p.stop(errTooComplex)
	}
	n := &node{kind: sequence}
	switch {
	case p.eat("?:"):
	case p.eat("?"):
		n.kind, n.behind = lookaround, p.eat("<")
		if n.negated = p.eat("!"); !n.negated && !p.eat("=") {
			p.fail("quantifier operand invalid")
		}
		p.lookarounds++
		defer func() { p.lookarounds-- }()
	case p.lookarounds == 0:
		p.groups = append(p.groups, nil)
		n.kind, n.number = group, len(p.groups)
	}
	if n.parts = []*node{p.alternatives()}; !p.eat(")") {
		p.fail("parentheses () not balanced")
	}
	if p.depth--; n.kind == group {
		p.groups[n.number-1] = n
	}
	return n
}

// escape reads what follows a backslash.
func (p *parser) escape() *node {
	if p.rest == "" {
		p.fail(badEscape)
	}
	before := p.rest
	c := p.next()
	if place, ok := escapedPlaces[c]; ok {
		return &node{kind: constraint, place: place}
	}
	switch {
	case escapedClasses[c] != nil:
		return &node{kind: character, chars: escapedClasses[c]}
	case escapedChars[c] != 0:
		c = escapedChars[c]
	case c == 'c' && p.rest != "":
		c = p.next() & 0x1f
	case c == 'u':
		c = p.code(16, 4, 4)
	case c == 'U':
		c = p.code(16, 8, 8)
	case c == 'x':
		c = p.code(16, 1, 255)
	case classes["digit"].has(c):
		p.rest = before
		return p.numbered()
	case classes["alpha"].has(c):
		p.fail(badEscape)
	}
	return &node{kind: character, chars: one(c)}
}

// numbered reads a back reference, or failing that a character's code in octal.
func (p *parser) numbered() *node {
	before := p.rest
	if number := int(p.code(10, 1, 9)); before[0] != '0' && (number < 10 || number <= len(p.groups)) {
		if number > len(p.groups) || p.groups[number-1] == nil || p.lookarounds > 0 {
			p.fail("invalid backreference number")
		}
		return &node{kind: backReference, number: number}
	}
	p.rest = before
	digits := 3
	if before[0] > '3' {
		digits = 2
	}
	return &node{kind: character, chars: one(p.code(8, 1, digits))}
}

// code reads a number. All that are past the last character are alike: no text has them.
func (p *parser) code(base, leastDigits, mostDigits int) rune {
	digits := 0
	for ; digits < min(mostDigits, len(p.rest)); digits++ {
		if _, err := strconv.ParseUint(p.rest[digits:digits+1], base, 8); err != nil {
			break
		}
	}
	code, err := strconv.ParseInt(p.rest[:digits], base, 32)
	if p.rest = p.rest[digits:]; err != nil || digits < leastDigits {
		p.fail(badEscape)
	}
	return min(rune(code), unicode.MaxRune+1)
}

func (p *parser) bracketed() (chars charset) {
	atRange := func() bool { return p.at("-") && !p.at("-]") }
	for first := true; first || !p.eat("]"); first = false {
		if p.rest == "" {
			p.fail("brackets [] not balanced")
			break
		}
		if !first && atRange() {
			p.fail("invalid character range")
		}
		member, single := p.member()
		if single && atRange() {
			p.next()
			high, single := p.member()
			if !single || high[0].low < member[0].low {
				p.fail("invalid character range")
				break
			}
			member = charset{{member[0].low, high[0].low}}
		}
		chars = append(chars, member...)
	}
	return chars.union(nil)
}

// member reads a class or a single character within brackets.
func (p *parser) member() (chars charset, single bool) {
	switch {
	case p.eat("[:"):
		if chars = classes[p.upTo(":]")]; chars == nil {
			p.fail("invalid character class")
		}
		return chars, false
	case p.eat("[."):
		return p.element(".]"), true
	case p.eat("[="):
		return p.element("=]"), false
	case p.eat(`\`):
		n := p.escape()
		if n.kind != character {
			p.fail(badEscape)
		}
		return n.chars, len(n.chars) == 1 && n.chars[0].low == n.chars[0].high
	}
	return one(p.next()), true
}

func (p *parser) upTo(end string) (name string) {
	var closed bool
	if name, p.rest, closed = strings.Cut(p.rest, end); !closed {
		p.fail("brackets [] not balanced")
	}
	return name
}

func (p *parser) element(end string) charset {
	name := p.upTo(end)
	c, size := utf8.DecodeRuneInString(name)
	if name == "" {
		p.fail("invalid collating element")
	} else if size < len(name) {
		p.stop(errs.New(errs.FeatureNotSupported, "named collating elements are not supported").WithHint("Write the character itself."))
	}
	return one(c)
}
