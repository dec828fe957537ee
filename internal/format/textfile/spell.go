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

// spell settles how each new file spells a column, where its own values tell, and notes what they prove.
func (s *settler) spell(name string, parts []part, among []spelling) error {
	var proved *part
	habits := map[habit]bool{}
	for i, p := range parts {
		habits[habit{p.file.Text.Delimiter, p.traits & (noMark | noOrder)}] = true
		possible := p.possible(among)
		if len(possible) == 0 && p.survey != nil {
			return mixedSpellings(name, p, among)
		}
		if len(possible) == 1 {
			s.proofs[p.file] |= 1 << possible[0]
			s.byDelimiter[p.file.Text.Delimiter] |= 1 << possible[0]
			if p.survey == nil && s.replaced[p.file.Path] {
				continue
			}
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
			s.doubts = append(s.doubts, doubt{p, name, possible, habits})
		}
		if p.has(shortYear) {
			s.notices = append(s.notices, notice{"century", fmt.Sprintf("column %q of %q has years of two digits, which are read as 1969 to 2068", name, p.file.Path)})
		}
	}
	s.tellContradiction(name, parts, among)
	return nil
}

// tellContradiction names an earlier file whose spelling was a guess, if a new one shows another.
func (s *settler) tellContradiction(name string, parts []part, among []spelling) {
	for _, shown := range among {
		i := slices.IndexFunc(parts, func(p part) bool { return p.survey != nil && slices.Equal(p.possible(among), []spelling{shown}) })
		if i < 0 {
			continue
		}
		for _, old := range parts {
			guessed := old.traits&(swappable|lonePoint|loneComma) != 0 && !old.has(shown.refuted())
			if old.survey == nil && guessed && old.how != shown && !s.replaced[old.file.Path] {
				s.notices = append(s.notices, notice{"contradicted " + name, fmt.Sprintf(
					"column %q has %s in %q, but is still read with %s in %q, whose values do not tell; to change that, run STRUCTURE DATASET with %s",
					name, spellingTitles[shown], parts[i].file.Path, spellingTitles[old.how], old.file.Path, old.option(shown))})
			}
		}
	}
}

// option spells the one that chooses a spelling.
func (p *profile) option(s spelling) string {
	if s < dayFirst {
		return "decimal_separator = " + types.QuoteText(string(s.mark()))
	}
	year := "%Y"
	if p.has(shortYear) {
		year = "%y"
	}
	return "dateformat = " + types.QuoteText(map[spelling]string{dayFirst: "%d/%m/" + year, monthFirst: "%m/%d/" + year, yearFirst: year + "/%m/%d"}[s])
}

func mixedSpellings(name string, p part, among []spelling) error {
	first, last := p.refutations[among[0]], p.refutations[among[1]]
	if first.line > last.line {
		first, last = last, first
	}
	return errs.New(errs.InvalidText, "%s: %s in column %q is not spelled in the same way as %s on line %d", p.at(last), last.value, name, first.value, first.line).
		WithHint("Mend the file, or keep the column as it is written with %s.", typesOption(name, "text"))
}

// likelyMark is the decimal mark that a file's column has been settled to have, or else one that its values allow.
func (p *profile) likelyMark() spelling {
	if p.has(notPoint) {
		return decimalComma
	}
	return p.how
}
