package textfile

import (
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// mostStrays is how many values of a chunk may be words before they are taken to be the rule.
const mostStrays = 16

// profile is what some values of a column have in common. For JSON it is a tree.
type profile struct {
	name  string
	given *types.Type
	traits
	whole, scale int
	// strays count the values that are not of the kind of the others.
	values, strays int64
	// doubt depends on the spelling, and refutations each rule one out.
	stray, doubt witness
	refutations  [spellings]witness
	// misfits are numbers that the given type cannot hold, as each decimal mark reads them.
	misfits [dayFirst]witness
	how     spelling

	members []*profile
	byName  map[string]*profile
	element *profile
	// object numbers the last that had this member.
	object int
	checks [spellings]converter
}

// member finds or adds one, in any letter case.
func (p *profile) member(name string) *profile {
	folded := types.FoldName(name)
	if p.byName[folded] == nil {
		if p.byName == nil {
			p.byName = map[string]*profile{}
		}
		p.byName[folded] = &profile{name: name}
		p.members = append(p.members, p.byName[folded])
	}
	return p.byName[folded]
}

// merge adds the values of later rows.
func (p *profile) merge(later *profile) {
	p.traits, p.whole, p.scale = p.traits|later.traits, max(p.whole, later.whole), max(p.scale, later.scale)
	p.given, p.values, p.strays = later.given, p.values+later.values, p.strays+later.strays
	p.stray.merge(later.stray)
	p.doubt.merge(later.doubt)
	for s := range p.refutations {
		p.refutations[s].merge(later.refutations[s])
	}
	for s := range p.misfits {
		p.misfits[s].merge(later.misfits[s])
	}
	if p.has(irregular) {
		p.members, p.byName, p.element = nil, nil, nil
		return
	}
	for _, m := range later.members {
		p.member(m.name).merge(m)
	}
	if later.element != nil {
		if p.element == nil {
			p.element = new(profile)
		}
		p.element.merge(later.element)
	}
	if p.name != "" && p.given == nil && p.size() > mostMembers {
		p.traits, p.members, p.byName, p.element = p.traits|irregular, nil, nil, nil
	}
}

func (p *profile) size() int {
	n := 1
	for _, m := range p.members {
		n += m.size()
	}
	if p.element != nil {
		n += p.element.size()
	}
	return n
}

// observer adds the values of one chunk to profiles.
type observer struct {
	*rules
	*chunk
	number  number
	moment  moment
	scratch []byte
}

// observe takes a value that is not NULL, and may be of some kinds.
func (o *observer) observe(p *profile, text []byte, kinds traits) error {
	if text = trim(text); len(text) == 0 {
		return nil
	}
	if p.values++; p.given != nil {
		return o.check(p, text)
	}
	if p.strays > mostStrays && 2*p.strays > p.values {
		p.strays++
		return nil
	}
	if seen := p.traits & plainKinds; seen != 0 {
		kinds &= seen
	}
	switch {
	case kinds&isNumber != 0 && o.seeNumber(p, text):
	case kinds&isDate != 0 && o.parseDate(text, &o.moment):
		p.traits |= isDate
		o.seeDate(p, text)
	case kinds&isTime != 0 && o.moment.parseTime(text):
		p.traits |= isTime | o.moment.traits
	case kinds&isBoolean != 0 && len(text) <= len("false") && (strings.EqualFold(string(text), "true") || strings.EqualFold(string(text), "false")):
		p.traits |= isBoolean
	default:
		p.traits, p.strays = p.traits|isWord, p.strays+1
		p.stray.note(o.chunk, text)
	}
	return nil
}

func (o *observer) refute(p *profile, s spelling, text []byte) {
	if !p.has(s.refuted()) {
		p.traits |= s.refuted()
		p.refutations[s].note(o.chunk, text)
	}
}

func (o *observer) seeNumber(p *profile, text []byte) bool {
	n := &o.number
	switch point := !p.has(notPoint) && n.parse(text, '.', o.Thousands); {
	case point && n.marked && !p.has(notComma):
		if other := new(number); !other.parse(text, ',', o.Thousands) {
			o.refute(p, decimalComma, text)
		} else if other.exponent != n.exponent {
			p.doubt.note(o.chunk, text)
			if n.traits.has(fractional) {
				p.traits |= lonePoint
			} else {
				p.traits |= loneComma
			}
			n.traits, n.exponent = hasDigits, 0
		}
	case point:
	case !p.has(notComma) && n.parse(text, ',', o.Thousands):
		o.refute(p, decimalPoint, text)
	default:
		return false
	}
	p.traits, p.whole, p.scale = p.traits|isNumber|n.traits, max(p.whole, n.count+n.exponent), max(p.scale, -n.exponent)
	if !p.has(notDouble) && !n.isDouble() {
		p.traits |= notDouble
	}
	if n.count >= wordDigits {
		if _, fits := n.integer(64, true); !fits {
			p.traits |= notBigInt
		}
	}
	if o.patterns != nil && !p.has(unpatterned) && o.parseByPattern(text, &o.moment) {
		p.traits |= patterned
		o.seeDate(p, text)
	} else {
		p.traits |= unpatterned
	}
	return true
}

// seeDate adds the moment that was last parsed.
func (o *observer) seeDate(p *profile, text []byte) {
	m, first := &o.moment, spellings
	for s := dayFirst; s < spellings; s++ {
		if m.traits.has(s.refuted()) {
			o.refute(p, s, text)
		} else if first = min(first, s); m.days[s] != m.days[first] {
			p.traits |= swappable
			p.doubt.note(o.chunk, text)
		}
	}
	if p.traits |= m.traits; !m.traits.has(zoned) {
		p.traits |= unzoned
	}
	if _, fits := m.ticks(first, 1e9); !fits {
		p.traits |= notNanoseconds
	}
}

// check refutes the spellings in which the given type cannot take a value, and fails if none is left. A number that only does
// not fit refutes nothing: that 1.234 is too fine for numeric(9, 2) does not make it 1234.
func (o *observer) check(p *profile, text []byte) error {
	among := marks[:1]
	switch {
	case p.given.ID == types.Varchar:
		return nil
	case p.given.IsNumber():
		among = marks
		p.traits |= isNumber
		o.seeNumber(p, text)
	case p.given.IsCalendar():
		among = orders
		if p.traits |= isDate; o.parseDate(text, &o.moment) {
			o.seeDate(p, text)
		}
	}
	taken := false
	for _, s := range among {
		if p.has(s.refuted()) {
			continue
		}
		if p.checks[s] == nil {
			p.checks[s] = o.converter(*p.given, s)
		}
		var ok bool
		switch o.scratch, ok = p.checks[s](o.scratch[:0], text); {
		case ok:
			taken = true
		case p.given.IsNumber() && o.number.parse(text, s.mark(), o.Thousands):
			p.misfits[s].note(o.chunk, text)
		default:
			o.refute(p, s, text)
		}
	}
	if !taken {
		return cannotTake(p, show(text))
	}
	return nil
}
