package textfile

import (
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// proofs has a bit for each spelling that some values can only be read in.
type proofs uint8

func (p proofs) among(possible []spelling) []spelling {
	return slices.DeleteFunc(slices.Clone(possible), func(s spelling) bool { return p&(1<<s) == 0 })
}

// doubt is a column of a file whose values differ in the spellings that they allow.
type doubt struct {
	part
	column   string
	possible []spelling
	// others are the column in all the files.
	others []part
}

// spell settles how each new file spells a column, where its own values tell, and notes what they prove.
func (s *settler) spell(name string, parts []part, among []spelling) error {
	var proved *part
	for i, p := range parts {
		possible := p.possible(among)
		if len(possible) == 0 && p.survey != nil {
			return mixedSpellings(name, p, among)
		}
		if len(possible) == 1 {
			s.proofs[p.file] |= 1 << possible[0]
			if proved == nil {
				proved = &parts[i]
			} else if other := proved.possible(among)[0]; other != possible[0] && p.survey != nil {
				s.notices = append(s.notices, notice{"differ " + name, fmt.Sprintf("column %q has %s in %q but %s in %q; each file is read as its own values show",
					name, spellingTitles[other], proved.file.Path, spellingTitles[possible[0]], p.file.Path)})
			}
		}
		if p.survey == nil {
			continue
		}
		if !slices.Contains(possible, p.how) {
			p.how = possible[0]
		}
		if len(possible) > 1 && p.doubt.line > 0 {
			s.doubts = append(s.doubts, doubt{p, name, possible, parts})
		}
		if p.has(shortYear) {
			s.notices = append(s.notices, notice{"century", fmt.Sprintf("column %q of %q has years of two digits, which are read as 1969 to 2068", name, p.file.Path)})
		}
	}
	return nil
}

func mixedSpellings(name string, p part, among []spelling) error {
	first, last := p.refutations[among[0]], p.refutations[among[1]]
	if first.line > last.line {
		first, last = last, first
	}
	return errs.New(errs.InvalidText, "%s: %s in column %q is not spelled in the same way as %s on line %d", p.at(last), last.value, name, first.value, first.line).
		WithHint("Mend the file, or keep the column as it is written with %s.", typesOption(name, "text"))
}

// resolve asks the options, then the file's other columns with the same column of other files, and then all the rest.
func (s *settler) resolve(d doubt) error {
	isNumber := d.possible[0] < dayFirst
	// Another separator means another writer, whose decimal mark tells nothing of this one's.
	counts := func(delimiter string) bool { return !isNumber || delimiter == d.file.Text.Delimiter }
	var given, far proofs
	for _, p := range newRules(d.file.Text).patterns {
		given |= 1 << p.order
	}
	near := s.proofs[d.file]
	for _, p := range d.others {
		if possible := p.possible(d.possible); len(possible) == 1 && counts(p.file.Text.Delimiter) {
			near |= 1 << possible[0]
		}
	}
	if len(near.among(d.possible)) == 0 {
		for file, proofs := range s.proofs {
			if counts(file.Text.Delimiter) {
				far |= proofs
			}
		}
	}
	found := given.among(d.possible)
	if len(found) != 1 {
		found = (near | far).among(d.possible)
	}
	// Outside files with semicolons, 1.234 is what it seems.
	if isNumber && !d.has(loneComma) && d.file.Text.Delimiter != ";" && len(found) == 0 {
		found = marks[:1]
	}
	if len(found) == 1 {
		d.how = found[0]
		return nil
	}
	if isNumber {
		return errs.New(errs.InvalidText, "%s: %s in column %q is ambiguous: it may have a decimal mark or a thousands separator", d.at(d.doubt), d.doubt.value, d.column).
			WithHint("Give decimal_separator = '.' (thousands = ',') or decimal_separator = ',' (thousands = '.'), or keep it as it is with %s.", typesOption(d.column, "text"))
	}
	year := "%Y"
	if d.has(shortYear) {
		year = "%y"
	}
	return errs.New(errs.InvalidDatetime, "%s: %s in column %q is ambiguous: it may have %s or %s",
		d.at(d.doubt), d.doubt.value, d.column, spellingTitles[d.possible[0]], spellingTitles[d.possible[1]]).
		WithHint("Give dateformat = %s or dateformat = %s, which settles times too, or keep it as it is with %s.",
			types.QuoteText("%d/%m/"+year), types.QuoteText("%m/%d/"+year), typesOption(d.column, "text"))
}

// likelyMark is the decimal mark that a file's column has been settled to have, or else one that its values allow.
func (p *profile) likelyMark() spelling {
	if p.has(notPoint) {
		return decimalComma
	}
	return p.how
}
