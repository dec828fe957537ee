package textfile

import (
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/types"
)

// strayShare is how many values there are for each word in a column that was likely meant to have none.
const strayShare = 3

// sum adds up a column's own facts. Each file may spell its numbers in its own way, but only in one.
func sum(parts []part) *profile {
	all := new(profile)
	for _, p := range parts {
		all.traits, all.whole, all.scale = all.traits|p.traits, max(all.whole, p.whole), max(all.scale, p.scale)
		if all.values, all.strays = all.values+p.values, all.strays+p.strays; p.has(isNumber | noMark) {
			all.traits |= isWord
		}
		if p.has(lonePoint) && !p.has(notPoint) || p.has(loneComma) && !p.has(notComma) {
			all.scale = max(all.scale, 3)
		}
		if p.has(lonePoint) && p.likelyMark() == decimalPoint || p.has(loneComma) && p.likelyMark() == decimalComma {
			all.traits |= fractional
		}
	}
	return all
}

// cover adds what a type shows of rows whose files may have gone.
func (p *profile) cover(t types.Type) {
	if t.IsFloat() || t.Scale > 0 {
		p.traits |= fractional
	}
	if t.ID == types.Decimal {
		p.traits, p.scale = p.traits|notBigInt|notDouble, max(p.scale, t.Scale)
	}
	if t.TicksPerSecond() > 0 {
		p.traits |= timed
	}
	if t.TicksPerSecond() > 1e6 {
		p.traits |= nanoseconds
	}
	if t.IsZoned() {
		p.traits |= zoned
	}
	if p.traits |= familyOf(t) & allKinds; t.IsNumber() {
		p.traits |= hasDigits | unpatterned
	}
}

func familyOf(t types.Type) traits {
	switch {
	case t.IsNumber():
		return isNumber
	case t.IsZoned():
		return isDate | zoned
	case t.IsCalendar():
		return isDate
	case t.IsTime():
		return isTime
	}
	return map[types.ID]traits{types.Boolean: isBoolean, types.Struct: isObject, types.List: isArray}[t.ID]
}

// choose gives the plainest type that holds every value exactly. A struct's or list's has no fields yet.
func (p *profile) choose() types.Type {
	kinds := p.traits & allKinds
	if kinds&^isDate == isNumber && p.has(patterned) && !p.has(unpatterned) {
		kinds = isDate
	}
	fine, id := p.has(nanoseconds), types.Varchar
	switch {
	case p.has(irregular) || p.has(inQuotes|bare) || p.has(bare|isBoolean|isNumber):
		id = types.JSON
	case kinds == isObject:
		id = types.Struct
	case kinds == isArray:
		id = types.List
	case kinds&(isObject|isArray) != 0:
		id = types.JSON
	case kinds == isBoolean:
		id = types.Boolean
	case kinds == isNumber:
		return p.chooseNumber()
	case kinds == isTime && fine:
		id = types.TimeNS
	case kinds == isTime:
		id = types.Time
	case kinds != isDate || p.has(nanoseconds|notNanoseconds):
	case p.has(zoned) && fine:
		id = types.TimestampTZNS
	case p.has(zoned):
		id = types.TimestampTZ
	case fine:
		id = types.TimestampNS
	case p.has(timed):
		id = types.Timestamp
	default:
		id = types.Date
	}
	return types.Of(id)
}

func (p *profile) chooseNumber() types.Type {
	switch {
	case p.has(coded) || !p.has(hasDigits) && !p.has(bare):
	case !p.has(fractional) && !p.has(notBigInt):
		return types.Of(types.BigInt)
	case p.has(fractional) && !p.has(notDouble):
		return types.Of(types.Double)
	case !p.has(notFinite) && p.whole+p.scale <= types.DecimalDigits:
		return types.DecimalOf(types.DecimalDigits, p.scale)
	}
	return types.Of(types.Varchar)
}

// explainText names the first stray value of a column that would otherwise have had another type.
func (s *settler) explainText(name string, parts []part, all *profile) {
	i := slices.IndexFunc(parts, func(p part) bool { return p.stray.line > 0 })
	if i >= 0 && all.traits&plainKinds != 0 && !all.has(coded) && !all.has(inQuotes|bare) && all.strays*strayShare <= all.values {
		s.notices = append(s.notices, notice{"stray " + name, fmt.Sprintf("column %q is text, since %s has %s; give nullstr if that stands for NULL, or types",
			name, parts[i].at(parts[i].stray), parts[i].stray.value)})
	}
}

func typesOption(name, typeName string) string {
	return "types = " + types.QuoteText(types.QuoteName(name)+" "+typeName)
}

func cannotTake(p *profile, shown string) error {
	return format.Flawed(errs.InvalidText, "Mend the value, or give another type in types. The options nullstr, dateformat and decimal_separator say how values are spelled.",
		"%s in column %q cannot be read as %s", shown, p.name, p.given)
}

// conflict names a new file whose values do not go with a column's type.
func conflict(name string, fresh []part, before types.Type) error {
	p := fresh[max(0, slices.IndexFunc(fresh, func(p part) bool { return p.traits&allKinds != 0 && familyOf(p.choose()) != familyOf(before) }))]
	found := fmt.Sprintf("%q has values that do not go with it", p.file.Path)
	if p.stray.line > 0 {
		found = fmt.Sprintf("%s has %s", p.at(p.stray), p.stray.value)
	}
	return errs.New(errs.DatatypeMismatch, "column %q is %s in the dataset, but %s", name, before, found).
		WithHint("Mend the file, or run STRUCTURE DATASET or CREATE OR REPLACE DATASET with nullstr or with a type such as %s.", typesOption(name, "text"))
}
