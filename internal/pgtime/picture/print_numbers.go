package picture

import (
	"math"
	"strconv"

	"github.com/weftdb/weft/internal/pgtime"
)

// appendPadded counts a minus sign in the width.
func appendPadded(out []byte, n, width int) []byte {
	if n < 0 {
		out, n, width = append(out, '-'), -n, width-1
	}
	for limit := 10; width > 1; limit, width = limit*10, width-1 {
		if n < limit {
			out = append(out, '0')
		}
	}
	return strconv.AppendInt(out, int64(n), 10)
}

// shownYear has no year 0, and no sign for BC.
func (s *subject) shownYear(year int) int {
	if year <= 0 && !s.isInterval {
		return 1 - year
	}
	return year
}

func (s *subject) appendNumber(out []byte, it *item) []byte {
	switch it.name {
	case "Y,YYY":
		year := s.shownYear(s.year)
		return appendPadded(append(appendPadded(out, year/1000, 0), ','), year%1000, 3)
	case "MS", "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		return appendPadded(out, int(s.micros%pgtime.Second)/int(math.Pow10(6-it.width)), it.width)
	case "TZM":
		return appendPadded(out, max(s.offset, -s.offset)/60%60, 2)
	case "SSSS", "SSSSS":
		return appendPadded(out, int(s.micros/pgtime.Second), 0)
	}
	n, signed := s.number(it)
	switch {
	case it.bare || it.width == 1:
		return appendPadded(out, n, 0)
	case signed:
		return appendPadded(out, n, it.width+1)
	}
	return appendPadded(out, n, it.width)
}

// number also says whether a place is added for a sign.
func (s *subject) number(it *item) (n int, signed bool) {
	hours := int(s.micros / pgtime.Hour)
	switch it.name {
	case "YYYY", "YYY", "YY", "Y", "IYYY", "IYY", "IY", "I":
		if n = s.year; it.calendar == isoWeeks {
			n, _ = s.date.ISOWeek()
		}
		if n = s.shownYear(n); it.width < 4 {
			n %= int(math.Pow10(it.width))
		}
		return n, s.shownYear(s.year) < 0
	case "CC":
		if n = pgtime.Ordinal(s.year, 100); s.isInterval {
			n = s.year / 100
		}
	case "Q":
		n = (s.month-1)/3 + 1
	case "MM":
		n = s.month
	case "WW":
		return (s.yearDay-1)/7 + 1, false
	case "W":
		n = (s.day-1)/7 + 1
	case "IW":
		_, n = s.date.ISOWeek()
	case "IDDD":
		_, week := s.date.ISOWeek()
		n = (week-1)*7 + pgtime.ISOWeekday(s.date)
	case "ID":
		n = pgtime.ISOWeekday(s.date)
	case "DDD":
		return s.yearDay, false
	case "DD":
		return s.day, false
	case "D":
		n = int(s.date.Weekday()) + 1
	case "J":
		n = int(pgtime.DayNumber(s.year, s.month, s.day) + pgtime.JulianEpoch)
	case "HH24":
		n = hours
	case "HH12", "HH":
		if hours%12 == 0 {
			return 12, hours < 0
		}
		n = hours % 12
	case "MI":
		n = int(s.micros / pgtime.Minute % 60)
	case "SS":
		n = int(s.micros / pgtime.Second % 60)
	}
	return n, n < 0
}
