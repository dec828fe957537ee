package picture

import (
	"math"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/errs"
)

var monthNames, dayNames = func() (months, days []string) {
	for i := range 12 {
		months, days = append(months, time.Month(i+1).String()), append(days, time.Weekday(i%7).String())
	}
	return months, days[:7]
}()

// choose takes the longest of the words, each cut to some letters, and returns its place from 0.
func (s *scanner) choose(it *item, letters int, words ...string) int {
	found, length := 0, 0
	for i, word := range words {
		if word = word[:min(letters, len(word))]; len(word) > length && len(word) <= len(s.rest()) && strings.EqualFold(s.rest()[:len(word)], word) {
			found, length = i, len(word)
		}
	}
	if s.at += length; length == 0 {
		given, _, _ := strings.Cut(s.rest(), " ")
		s.fail(errs.InvalidDatetime, "invalid value %q for %q", given, it.text)
	}
	return found
}

func (s *scanner) takeWord(it *item, free bool) {
	letters := math.MaxInt
	if it.name == "MON" || it.name == "DY" {
		letters = 3
	}
	switch it.name {
	case "FX":
		s.exact = true
	case "MONTH", "MON":
		s.set(&s.month, s.choose(it, letters, monthNames...)+1, it)
	case "RM":
		s.set(&s.month, s.choose(it, letters, romanMonths...)+1, it)
	case "DAY", "DY":
		s.set(&s.weekday, s.choose(it, letters, dayNames...), it)
		s.weekday++
	case "AM", "PM", "A.M.", "P.M.":
		s.set(&s.pm, s.choose(it, letters, "A"+it.name[1:], "P"+it.name[1:]), it)
		s.twelveHours = true
	case "AD", "BC":
		s.set(&s.bc, s.choose(it, letters, "AD", "BC"), it)
	case "A.D.", "B.C.":
		s.set(&s.bc, s.choose(it, letters, "A.D.", "B.C."), it)
	case "TZH":
		// The sign may have been passed as a separator.
		signed := s.rest() != "" && strings.IndexByte("+- ", s.text[s.at]) >= 0
		if signed {
			s.at++
		}
		if s.zoneSign = 1; (signed || s.skipped > 0) && s.text[s.at-1] == '-' {
			s.zoneSign = -1
		}
		hours, _ := s.integer(it, 2, free)
		s.set(&s.zoneHours, hours, it)
	default:
		s.fail(errs.FeatureNotSupported, "formatting field %q is only supported in to_char", it.text)
	}
}
