package picture

import (
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// scanner takes a text's fields by a picture. It keeps the first mistake.
type scanner struct {
	fields
	text string
	at   int
	// exact is FX, under which nothing is skipped that the picture does not have.
	exact bool
	// skipped counts the characters passed since the last field, less those that the picture has there.
	skipped int
	err     error
}

func (p Picture) scan(text string) (*fields, error) {
	s := &scanner{text: text}
	for i := 0; i < len(p) && s.rest() != "" && s.err == nil; i++ {
		it := &p[i]
		if it.pattern != nil && it.name != "FX" || it.pattern == nil && i == 0 {
			s.skipSpaces()
		}
		if it.pattern == nil {
			s.passCharacter(it)
			continue
		}
		if it.calendar != anyCalendar {
			if s.calendar != anyCalendar && s.calendar != it.calendar {
				return nil, errs.New(errs.InvalidDatetime, "invalid combination of date conventions").
					WithHint("Use either ISO weeks (IYYY, IW, ID) or years, months and days in one format.")
			}
			s.calendar = it.calendar
		}
		if it.width > 0 {
			s.takeNumber(it, p.endsFreely(i))
		} else {
			s.takeWord(it, p.endsFreely(i))
		}
		s.skipped = 0
		s.skipSpaces()
	}
	return &s.fields, s.err
}

// endsFreely reports whether a number may have any length, since no other follows it at once.
func (p Picture) endsFreely(i int) bool {
	switch {
	case p[i].bare || p[i].suffix != "" || i == len(p)-1:
		return true
	case p[i+1].pattern != nil:
		return p[i+1].width == 0
	}
	return !isDigit(p[i+1].text[0])
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSeparator(c byte) bool {
	return strings.IndexByte(types.Spaces, c) >= 0 || ' ' < c && c <= '~' && !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'z')
}

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) advance() { s.at += len(firstCharacter(s.rest())) }

func (s *scanner) leadingSpaces() int {
	return len(s.rest()) - len(strings.TrimLeft(s.rest(), types.Spaces))
}

func (s *scanner) skipSpaces() {
	if n := s.leadingSpaces(); !s.exact {
		s.at, s.skipped = s.at+n, s.skipped+n
	}
}

// passCharacter lets any separator stand for any other, or for none. Other characters are not compared either.
func (s *scanner) passCharacter(it *item) {
	switch separates := !it.quoted && isSeparator(it.text[0]); {
	case s.exact, separates && s.rest() != "" && isSeparator(s.text[s.at]), !separates && s.skipped <= 0:
		s.advance()
	default:
		s.skipped--
	}
}

func (s *scanner) fail(code, format string, args ...any) {
	if s.err == nil {
		s.err = errs.New(code, format, args...)
	}
}

func (s *scanner) set(field *int, value int, it *item) {
	if *field != 0 && *field != value {
		s.fail(errs.InvalidDatetime, "conflicting values for %q field in formatting string", it.text)
	}
	*field = value
}

// integer also returns how many characters it took.
func (s *scanner) integer(it *item, width int, free bool) (value, length int) {
	start := s.at
	s.at += s.leadingSpaces()
	text := s.rest()
	if !free {
		text = text[:min(width, len(text))]
	}
	end := 0
	for end < len(text) && (isDigit(text[end]) || end == 0 && (text[0] == '-' || text[0] == '+')) {
		end++
	}
	n, err := strconv.ParseInt(text[:end], 10, 32)
	switch {
	case err != nil && n != 0:
		s.fail(errs.DatetimeOverflow, "value for %q in source string is out of range", it.text)
	case !free && len(text) < width:
		s.fail(errs.InvalidDatetime, "source string too short for %q formatting field", it.text)
	case err != nil && !free && s.at > start:
		return 0, s.at - start
	case err != nil || !free && end < width:
		s.fail(errs.InvalidDatetime, "invalid value %q for %q", strings.ToValidUTF8(text[:min(width, len(text))], ""), it.text)
	}
	s.at += end
	return int(n), s.at - start
}

func (s *scanner) takeNumber(it *item, free bool) {
	n, length := s.integer(it, it.width, free || it.name == "Y,YYY")
	switch it.name {
	case "Y,YYY":
		if !strings.HasPrefix(s.rest(), ",") {
			s.fail(errs.InvalidDatetime, "invalid input string for %q", it.text)
		}
		s.advance()
		units, _ := s.integer(it, 3, len(s.rest()) < 3 || !isDigit(s.rest()[1]) || !isDigit(s.rest()[2]))
		s.set(&s.year, n*1000+units, it)
		s.yearDigits = 4
	case "YYYY", "YYY", "YY", "Y", "IYYY", "IYY", "IY", "I":
		if s.set(&s.year, n, it); it.width < 4 && length < 4 {
			s.year = near2020(n)
		}
		s.yearDigits = it.width
	case "MS":
		s.set(&s.millis, n, it)
		s.millis *= int(math.Pow10(max(0, 3-length)))
	case "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		s.set(&s.micros, n, it)
		if s.micros *= int(math.Pow10(max(0, 6-length))); it.name != "US" {
			s.precision = it.width
		}
	case "HH12", "HH":
		s.set(&s.hour, n, it)
		s.twelveHours = true
	case "ID":
		s.set(&s.weekday, n, it)
		if s.weekday++; s.weekday > 7 {
			s.weekday = 1
		}
	case "TZM":
		if s.set(&s.zoneMinutes, n, it); s.zoneSign == 0 {
			s.zoneSign = 1
		}
	case "Q":
	default:
		s.set(s.plain(it.name), n, it)
	}
	if it.suffix != "" && it.name != "TZM" {
		s.advance()
		s.advance()
	}
}

// near2020 completes a year of fewer than four digits.
func near2020(year int) int {
	switch {
	case year < 70, 100 <= year && year < 520:
		return year + 2000
	case year < 100:
		return year + 1900
	}
	return year + 1000
}
