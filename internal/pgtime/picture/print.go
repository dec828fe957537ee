package picture

import (
	"strings"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/types"
)

// subject is a time or an interval, whose fields may be negative or, for hours, many.
type subject struct {
	year, month, day, yearDay int
	micros                    int64
	date                      time.Time
	zoneName                  string
	offset                    int
	isInterval                bool
}

// Timestamp prints a finite instant in a zone, or a wall time if that is nil.
func (p Picture) Timestamp(at int64, zone *time.Location) (string, error) {
	var s subject
	if zone != nil {
		s.zoneName, s.offset = time.UnixMicro(at).In(zone).Zone()
		// A session's zone that is only an offset is named for DuckDB's sake.
		if len(s.zoneName) > len("GMT") {
			s.zoneName = strings.TrimPrefix(s.zoneName, "GMT")
		}
		at += int64(s.offset) * pgtime.Second
	}
	s.date, s.micros = pgtime.Civil(at), pgtime.TimeOfDay(at)
	year, month, day := s.date.Date()
	s.year, s.month, s.day, s.yearDay = year, int(month), day, s.date.YearDay()
	return p.print(&s)
}

// Interval prints an interval, which has no names of months or days, no era and no zone.
func (p Picture) Interval(v types.Span) (string, error) {
	s := subject{year: int(v.Months / 12), month: int(v.Months % 12), day: int(v.Days), yearDay: int(v.Months)*30 + int(v.Days), micros: v.Micros, isInterval: true}
	return p.print(&s)
}

func (p Picture) print(s *subject) (string, error) {
	out := make([]byte, 0, 64)
	for i := range p {
		switch it := &p[i]; {
		case it.pattern == nil:
			out = append(out, it.text...)
		case s.isInterval && it.needsDate():
			return "", errs.New(errs.InvalidDatetime, "invalid format specification for an interval value").
				WithHint("%s needs a date, which an interval does not have.", it.text)
		case s.isInterval && (it.calendar == isoWeeks || it.name == "J"):
			return "", errs.New(errs.FeatureNotSupported, "%s is not supported for an interval, which lies on no calendar", it.text)
		case it.width == 0:
			out = append(out, s.word(it)...)
		case it.name != "Q" || s.month != 0:
			start := len(out)
			if out = s.appendNumber(out, it); it.suffix != "" && it.name != "TZM" {
				out = append(out, inCaseOf(it.suffix, ordinalSuffix(string(out[start:])))...)
			}
		}
	}
	return string(out), nil
}

func (p *pattern) needsDate() bool {
	switch p.name {
	case "A.D.", "B.C.", "AD", "BC", "D", "ID", "TZ", "TZH", "TZM", "OF":
		return true
	}
	return p.isName()
}

// inCaseOf gives a word, which has one capital or only capitals, the case in which its pattern was written.
func inCaseOf(written, word string) string {
	switch {
	case written[0] >= 'a':
		return strings.ToLower(word)
	case written[1] >= 'a':
		return word
	}
	return strings.ToUpper(word)
}

func ordinalSuffix(number string) string {
	last := number[len(number)-1] - '0'
	if last > 3 || strings.HasSuffix(number[:len(number)-1], "1") {
		last = 0
	}
	return [...]string{"th", "st", "nd", "rd"}[last]
}

var romanMonths = []string{"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"}

func either(second bool, words ...string) string {
	if second {
		return words[1]
	}
	return words[0]
}

func (s *subject) word(it *item) string {
	var word string
	width, afternoon := 0, s.micros/pgtime.Hour%24 >= 12
	switch it.name {
	case "MONTH":
		word, width = s.date.Month().String(), len("September")
	case "MON":
		word = s.date.Month().String()[:3]
	case "DAY":
		word, width = s.date.Weekday().String(), len("Wednesday")
	case "DY":
		word = s.date.Weekday().String()[:3]
	case "RM":
		if s.month != 0 || s.year != 0 {
			word, width = s.romanMonth(), len("VIII")
		}
	case "AM", "PM":
		word = either(afternoon, "AM", "PM")
	case "A.M.", "P.M.":
		word = either(afternoon, "A.M.", "P.M.")
	case "AD", "BC":
		word = either(s.year <= 0, "AD", "BC")
	case "A.D.", "B.C.":
		word = either(s.year <= 0, "A.D.", "B.C.")
	case "TZ":
		return either(it.text == "tz", s.zoneName, strings.ToLower(s.zoneName))
	case "TZH", "OF":
		return s.offsetText(it)
	}
	if it.bare || it.translated && it.isName() {
		width = 0
	}
	return inCaseOf(it.text, word) + strings.Repeat(" ", max(0, width-len(word)))
}

// romanMonth counts a negative interval's months back from December.
func (s *subject) romanMonth() string {
	switch {
	case s.month > 0:
		return romanMonths[s.month-1]
	case s.month < 0:
		return romanMonths[12+s.month]
	}
	return either(s.year < 0, "XII", "I")
}

func (s *subject) offsetText(it *item) string {
	seconds, width := max(s.offset, -s.offset), 2
	if it.bare && it.name == "OF" {
		width = 0
	}
	text := appendPadded([]byte(either(s.offset < 0, "+", "-")), seconds/3600, width)
	if it.name == "OF" && seconds%3600 != 0 {
		text = appendPadded(append(text, ':'), seconds/60%60, 2)
	}
	return string(text)
}
