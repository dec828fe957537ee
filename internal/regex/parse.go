package regex

import (
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

type kind int

const (
	character kind = iota
	constraint
	lookaround
	sequence
	choice
	repetition
	group
	backReference
)

// place is what a constraint asks of the point between two characters.
type place int

const (
	textStart place = iota
	textEnd
	lineStart
	lineEnd
	wordStart
	wordEnd
	wordEdge
	notWordEdge
)

const (
	unbounded   = -1
	mostRepeats = 255
	mostDepth   = 200
	mostLength  = 100_000
)

// node is a part of a pattern as it was written.
type node struct {
	kind  kind
	parts []*node
	chars charset
	place place
	// behind and negated describe a lookaround.
	behind, negated bool
	// min, max and prefers describe a repetition. One of the form {m} has no preference of its own.
	min, max int
	prefers  traits
	// number is that of a group, or of the group referred to.
	number int
}

// parser keeps its first error and drops the rest of the pattern, which ends every loop.
type parser struct {
	Options
	rest string
	err  error
	// groups has nil for one that is still open.
	groups             []*node
	depth, lookarounds int
}

func invalid(reason string) *errs.Error {
	return errs.New(errs.InvalidRegex, "invalid regular expression: %s", reason)
}

func (p *parser) stop(err error) {
	if p.rest = ""; p.err == nil {
		p.err = err
	}
}

func (p *parser) fail(reason string) { p.stop(invalid(reason)) }

func (p *parser) at(prefix string) bool { return strings.HasPrefix(p.rest, prefix) }

func (p *parser) eat(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) atOneOf(chars charset) bool { return p.rest != "" && chars.has(rune(p.rest[0])) }

func (p *parser) pattern() *node {
	if len(p.rest) > mostLength {
		p.stop(errTooComplex)
	}
	p.embeddedOptions()
	if p.Literal {
		whole := &node{kind: sequence}
		for _, c := range p.rest {
			whole.parts = append(whole.parts, p.oneOf(one(c)))
		}
		return whole
	}
	whole := p.alternatives()
	if p.rest != "" {
		p.fail("parentheses () not balanced")
	}
	return whole
}

func (p *parser) embeddedOptions() {
	switch {
	case p.Literal && (p.Expanded || p.StopAtNewline || p.AnchorAtNewline):
		p.fail("invalid argument to regex function")
	case p.Literal:
	case p.eat("***="):
		p.Literal = true
	default:
		p.eat("***:")
		if len(p.rest) > 2 && classes["alpha"].has(rune(p.rest[2])) && p.eat("(?") {
			for p.atOneOf(classes["alpha"]) {
				if !p.Set(p.next()) {
					p.fail("invalid embedded option")
				}
			}
			if !p.eat(")") {
				p.fail("invalid embedded option")
			}
		}
	}
	if p.posix && !p.Literal {
		p.stop(errs.New(errs.FeatureNotSupported, "the regular expression options b and e are not supported").
			WithHint("Write the pattern in the default syntax."))
	}
}

func (p *parser) skipSpace() {
	for p.Expanded && (p.at("#") || p.atOneOf(classes["space"])) {
		if p.next() == '#' {
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		}
	}
}

func (p *parser) skipComments() {
	for p.skipSpace(); p.eat("(?#"); p.skipSpace() {
		_, p.rest, _ = strings.Cut(p.rest, ")")
	}
}

func (p *parser) alternatives() *node {
	branches := []*node{p.branch()}
	for p.eat("|") {
		branches = append(branches, p.branch())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return &node{kind: choice, parts: branches}
}

func (p *parser) branch() *node {
	branch := &node{kind: sequence}
	for p.skipComments(); p.rest != "" && !p.at("|") && !p.at(")"); p.skipComments() {
		atom := p.atom()
		if p.skipComments(); atom.kind != constraint && atom.kind != lookaround {
			if repeated := p.quantifier(); repeated != nil {
				repeated.parts, atom = []*node{atom}, repeated
			}
		}
		branch.parts = append(branch.parts, atom)
	}
	// At the end of a branch, PostgreSQL ignores what {1,1} prefers if its groups leave no choice.
	if count := len(branch.parts); count > 0 {
		if last := branch.parts[count-1]; last.min == 1 && last.max == 1 && traitsOf(last.parts[0])&^refers == captures {
			last.prefers = 0
		}
	}
	return branch
}

// quantifier returns nil if there is none here.
func (p *parser) quantifier() *node {
	n := &node{kind: repetition, max: unbounded, prefers: longer}
	switch {
	case p.eat("*"):
	case p.eat("+"):
		n.min = 1
	case p.eat("?"):
		n.max = 1
	case !p.bounds(n):
		return nil
	}
	if p.eat("?") && n.prefers != 0 {
		n.prefers = shorter
	}
	return n
}

func (p *parser) bounds(n *node) bool {
	before := p.rest
	if !p.eat("{") {
		return false
	}
	if p.skipSpace(); !p.atOneOf(classes["digit"]) {
		p.rest = before
		return false
	}
	if n.min = p.count(); !p.eat(",") {
		n.max, n.prefers = n.min, 0
	} else if p.skipSpace(); p.atOneOf(classes["digit"]) {
		n.max = p.count()
	}
	if !p.eat("}") || max(n.min, n.max) > mostRepeats || n.max != unbounded && n.min > n.max {
		p.fail("invalid repetition count(s)")
	}
	return true
}

func (p *parser) count() (n int) {
	for ; p.atOneOf(classes["digit"]); p.skipSpace() {
		n = min(n*10+int(p.next()-'0'), mostRepeats+1)
	}
	return n
}
