// Package picture is the language in which to_char, to_date and to_timestamp are told how a time looks.
package picture

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/lru"
	"github.com/weftdb/weft/internal/pgtime"
)

// Picture is a format, split into its patterns and the characters between them.
type Picture []item

type item struct {
	// pattern is nil for a character.
	*pattern
	// text is the character, or the pattern as it was written, which sets the case of a name.
	text string
	// bare is FM, and translated is TM; in English that only drops a name's padding.
	bare, translated, quoted bool
	// suffix is TH, th or empty.
	suffix string
}

// calendar says which way of naming a day a pattern belongs to. Input may use only one.
type calendar int

const (
	anyCalendar calendar = iota
	gregorian
	isoWeeks
)

type pattern struct {
	name string
	// width is the digits of a number, and 0 for a word.
	width    int
	calendar calendar
	// within is the unit of time within which the pattern's text stays the same.
	within pgtime.Unit
	// padded and bare are what gives the same text in DuckDB's strftime, if anything does.
	padded, bare string
}

const (
	year, quarter, month, week = pgtime.Years, pgtime.Quarters, pgtime.Months, pgtime.Weeks
	day, hour, minute, second  = pgtime.Days, pgtime.Hours, pgtime.Minutes, pgtime.Seconds
	moment                     = pgtime.Microseconds
)

// patterns has each name before any that it begins with.
var patterns = []pattern{
	{"Y,YYY", 5, gregorian, year, "", ""}, {"YYYY", 4, gregorian, year, "%Y", "%Y"}, {"YYY", 3, gregorian, year, "", ""},
	{"YY", 2, gregorian, year, "%y", "%-y"}, {"Y", 1, gregorian, year, "", ""}, {"CC", 2, anyCalendar, year, "", ""},
	{"A.D.", 0, anyCalendar, year, "", ""}, {"B.C.", 0, anyCalendar, year, "", ""}, {"AD", 0, anyCalendar, year, "", ""}, {"BC", 0, anyCalendar, year, "", ""},
	{"IYYY", 4, isoWeeks, week, "%G", "%G"}, {"IYY", 3, isoWeeks, week, "", ""}, {"IY", 2, isoWeeks, week, "", ""}, {"IW", 2, isoWeeks, week, "%V", ""},
	{"IDDD", 3, isoWeeks, day, "", ""}, {"ID", 1, isoWeeks, day, "%u", "%u"}, {"I", 1, isoWeeks, week, "", ""},
	{"Q", 1, anyCalendar, quarter, "", ""}, {"MM", 2, gregorian, month, "%m", "%-m"}, {"RM", 0, gregorian, month, "", ""},
	{"MONTH", 0, gregorian, month, "", "%B"}, {"MON", 0, gregorian, month, "%b", "%b"},
	{"WW", 2, gregorian, day, "", ""}, {"W", 1, gregorian, day, "", ""}, {"J", 1, anyCalendar, day, "", ""},
	{"DAY", 0, anyCalendar, day, "", "%A"}, {"DY", 0, anyCalendar, day, "%a", "%a"},
	{"DDD", 3, gregorian, day, "%j", "%-j"}, {"DD", 2, gregorian, day, "%d", "%-d"}, {"D", 1, gregorian, day, "", ""},
	{"HH24", 2, anyCalendar, hour, "%H", "%-H"}, {"HH12", 2, anyCalendar, hour, "%I", "%-I"}, {"HH", 2, anyCalendar, hour, "%I", "%-I"},
	{"A.M.", 0, anyCalendar, hour, "", ""}, {"P.M.", 0, anyCalendar, hour, "", ""}, {"AM", 0, anyCalendar, hour, "%p", "%p"}, {"PM", 0, anyCalendar, hour, "%p", "%p"},
	{"MI", 2, anyCalendar, minute, "%M", "%-M"},
	{"SSSSS", 5, anyCalendar, second, "", ""}, {"SSSS", 4, anyCalendar, second, "", ""}, {"SS", 2, anyCalendar, second, "%S", "%-S"},
	{"MS", 3, anyCalendar, moment, "%g", "%g"}, {"US", 6, anyCalendar, moment, "%f", "%f"},
	{"FF1", 1, anyCalendar, moment, "", ""}, {"FF2", 2, anyCalendar, moment, "", ""}, {"FF3", 3, anyCalendar, moment, "%g", "%g"},
	{"FF4", 4, anyCalendar, moment, "", ""}, {"FF5", 5, anyCalendar, moment, "", ""}, {"FF6", 6, anyCalendar, moment, "%f", "%f"},
	{"TZH", 0, anyCalendar, moment, "", ""}, {"TZM", 2, anyCalendar, moment, "", ""}, {"TZ", 0, anyCalendar, moment, "", ""}, {"OF", 0, anyCalendar, moment, "", ""},
	{"FX", 0, anyCalendar, year, "", ""},
}

// isName reports whether a pattern is a month's or a weekday's name, which may also be written with one capital.
func (p *pattern) isName() bool {
	return p.name == "MONTH" || p.name == "MON" || p.name == "DAY" || p.name == "DY"
}

func capitalized(word string) string { return word[:1] + strings.ToLower(word[1:]) }

// cutWord removes a word that is all in upper or all in lower case.
func cutWord(s, upper string) (string, bool) {
	if len(s) >= len(upper) && (s[:len(upper)] == upper || s[:len(upper)] == strings.ToLower(upper)) {
		return s[len(upper):], true
	}
	return s, false
}

const longestKept = 256

var kept lru.Memo[string, Picture]

// Of reads a format. Any text is one.
func Of(format string) Picture {
	if len(format) > longestKept {
		return split(format)
	}
	p, _ := kept.Get(format, func(format string) (Picture, error) { return split(format), nil })
	return p
}

func split(s string) (p Picture) {
	for s != "" {
		var it item
		if s, it.bare = cutWord(s, "FM"); !it.bare {
			s, it.translated = cutWord(s, "TM")
		}
		i := slices.IndexFunc(patterns, func(p pattern) bool {
			_, found := cutWord(s, p.name)
			return found || p.isName() && strings.HasPrefix(s, capitalized(p.name))
		})
		switch {
		case i >= 0:
			it.pattern = &patterns[i]
			it.text, s = s[:len(it.name)], s[len(it.name):]
			if rest, found := cutWord(s, "TH"); found {
				it.suffix, s = s[:2], rest
			} else {
				s = strings.TrimPrefix(s, "SP")
			}
			p = append(p, it)
		case strings.HasPrefix(s, `"`):
			for s = s[1:]; s != "" && s[0] != '"'; {
				if s[0] == '\\' && len(s) > 1 {
					s = s[1:]
				}
				p, s = append(p, item{text: firstCharacter(s), quoted: true}), afterCharacter(s)
			}
			s = afterCharacter(s)
		case s != "":
			if strings.HasPrefix(s, `\"`) {
				s = s[1:]
			}
			p, s = append(p, item{text: firstCharacter(s)}), afterCharacter(s)
		}
	}
	return p
}

func firstCharacter(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size]
}

func afterCharacter(s string) string { return s[len(firstCharacter(s)):] }

// Strftime returns the format with which DuckDB gives the same text for a year of four digits, or "" if there is none.
func (p Picture) Strftime() string {
	var format strings.Builder
	for _, it := range p {
		if it.pattern == nil {
			format.WriteString(strings.ReplaceAll(it.text, "%", "%%"))
			continue
		}
		specifier := it.padded
		if it.bare {
			specifier = it.pattern.bare
		}
		if specifier == "" || it.suffix != "" || it.isName() && it.text != capitalized(it.name) || specifier == "%p" && it.text != it.name {
			return ""
		}
		format.WriteString(specifier)
	}
	return format.String()
}

// Within returns the longest unit of time within which the text stays the same.
func (p Picture) Within() pgtime.Unit {
	order := []pgtime.Unit{year, quarter, month, week, day, hour, minute, second, moment}
	finest, ofMonths := 0, false
	for _, it := range p {
		if it.pattern != nil {
			place := slices.Index(order, it.within)
			finest, ofMonths = max(finest, place), ofMonths || place < slices.Index(order, week)
		}
	}
	// Weeks cross the ends of months.
	if order[finest] == week && ofMonths {
		return day
	}
	return order[finest]
}
