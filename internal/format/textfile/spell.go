package textfile

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// dottedDate matches a witness such as 01.02.2024.
var dottedDate = regexp.MustCompile(`^"\d\d?\.`)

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
			s.doubts = append(s.doubts, doubt{p, name, possible, parts})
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
	if found := given.among(d.possible); len(found) == 1 {
		d.how = found[0]
		return nil
	}
	found := (near | far).among(d.possible)
	switch onlyPoints := isNumber && !d.has(loneComma); {
	// Outside files with semicolons, 1.234 is what it seems. Those who group digits so hardly separate fields with commas.
	case len(found) == 0 && onlyPoints && d.file.Text.Delimiter != ";":
		if d.how = decimalPoint; d.file.Text.Delimiter != "," && !d.survey.isJSON {
			s.tellGuess(d, "since nothing shows otherwise")
		}
	// Those who put the month first hardly write dots, so such a date is another writer's.
	case len(found) != 1, found[0] == monthFirst && dottedDate.MatchString(d.doubt.value):
		return d.ambiguity()
	default:
		if d.how = found[0]; len(s.proofs[d.file].among(d.possible)) == 0 && (!onlyPoints || d.how == decimalComma) {
			s.tellGuess(d, "as in other files")
		}
	}
	return nil
}

func (s *settler) tellGuess(d doubt, reason string) {
	other := d.possible[slices.IndexFunc(d.possible, func(other spelling) bool { return other != d.how })]
	s.notices = append(s.notices, notice{"guessed " + d.column + spellingTitles[d.how], fmt.Sprintf("%s: %s in column %q is read with %s, %s; if that is wrong, give %s",
		d.at(d.doubt), d.doubt.value, d.column, spellingTitles[d.how], reason, d.option(other))})
}

func (d doubt) ambiguity() error {
	first, second := d.possible[0], d.possible[1]
	if first < dayFirst {
		return errs.New(errs.InvalidText, "%s: %s in column %q is ambiguous: it may have a decimal mark or a thousands separator", d.at(d.doubt), d.doubt.value, d.column).
			WithHint("Give %s (thousands = ',') or %s (thousands = '.'), or keep it as it is with %s.", d.option(first), d.option(second), typesOption(d.column, "text"))
	}
	return errs.New(errs.InvalidDatetime, "%s: %s in column %q is ambiguous: it may have %s or %s",
		d.at(d.doubt), d.doubt.value, d.column, spellingTitles[first], spellingTitles[second]).
		WithHint("Give %s or %s, which settles times too, or keep it as it is with %s.", d.option(first), d.option(second), typesOption(d.column, "text"))
}

// likelyMark is the decimal mark that a file's column has been settled to have, or else one that its values allow.
func (p *profile) likelyMark() spelling {
	if p.has(notPoint) {
		return decimalComma
	}
	return p.how
}
