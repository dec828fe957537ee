package textfile

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/weftdb/weft/internal/errs"
)

// dottedDate matches a witness such as 01.02.2024.
var dottedDate = regexp.MustCompile(`^"\d\d?\.`)

// doubt is a column of a file whose values differ in the spellings that they allow.
type doubt struct {
	part
	column   string
	possible []spelling
	// others are the ways in which all the files write the column.
	others map[habit]bool
}

// habit is all that a column of one file tells of another's. Any number of files have only a few.
type habit struct {
	delimiter string
	refuted   traits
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
	for other := range d.others {
		if possible := other.refuted.possible(d.possible); len(possible) == 1 && counts(other.delimiter) {
			near |= 1 << possible[0]
		}
	}
	if len(near.among(d.possible)) == 0 {
		for delimiter, proofs := range s.byDelimiter {
			if counts(delimiter) {
				far |= proofs
			}
		}
	}
	if found := given.among(d.possible); len(found) == 1 {
		d.how = found[0]
		return nil
	}
	found := (near | far).among(d.possible)
	fitting := slices.DeleteFunc(slices.Clone(marks), func(mark spelling) bool { return d.misfits[mark].line > 0 })
	switch onlyPoints := isNumber && !d.has(loneComma); {
	// Outside files with semicolons, 1.234 is what it seems. Those who group digits so hardly separate fields with commas.
	case len(found) == 0 && onlyPoints && d.file.Text.Delimiter != ";":
		if d.how = decimalPoint; d.file.Text.Delimiter != "," && !d.survey.isJSON {
			s.tellGuess(d, "since nothing shows otherwise")
		}
	// With nothing else to go by, 1,234 is whole in a column that was given as integers.
	case len(found) == 0 && d.given != nil && d.given.IsInteger() && len(fitting) == 1:
		d.how = fitting[0]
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
