package pgtime

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// monthNamed returns 0 for a word that names no month.
func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); strings.EqualFold(word, name) || strings.EqualFold(word, name[:3]) || word == "sept" && month == time.September {
			return int(month)
		}
	}
	return 0
}

var weekdays = strings.Fields("sun sunday mon monday tue tues tuesday wed weds wednesday thu thur thurs thursday fri friday sat saturday")

var daysFromToday = map[string]int64{"yesterday": -1, "today": 0, "tomorrow": 1}

// keywords are the other words that digits may follow at once. The single letters are those of 1d2h3m4s.
var keywords = strings.Fields("t j jd julian am pm ad bc at on d h m s y mm")

func isKeyword(word string) bool {
	return slices.Contains(keywords, word) || monthNamed(word) > 0 || slices.Contains(weekdays, word)
}

func (r *reading) takeWord(word string) error {
	switch word {
	case "at", "on":
		return nil
	case "t":
		if r.label = word; !r.timeOnly && !r.has(dateParts) {
			return errSyntax
		}
		return nil
	case "j", "jd", "julian":
		r.label = "j"
		return nil
	case "am", "pm":
		r.meridiem = word
		return r.give(meridiemPart)
	case "ad", "bc":
		r.bc = word == "bc"
		return r.give(eraPart)
	case "allballs":
		r.zone = nil
		return r.give(timePart | zonePart)
	case "now":
		return r.takeNow()
	}
	if zone := abbreviated(word); zone != nil {
		r.zone = zone
		return r.give(zonePart)
	}
	shift, isRelative := daysFromToday[word]
	switch month := monthNamed(word); {
	case r.timeOnly:
	case word == "epoch" || word == "infinity" || word == "-infinity":
		r.special = word
		return r.give(specialPart)
	case isRelative && r.zone != nil:
		return r.takeDay(today(r.zone) + shift)
	case slices.Contains(weekdays, word):
		return r.give(weekdayPart)
	case month > 0:
		return r.takeMonth(month)
	}
	if r.zone, r.zoneByName = namedZone(word), true; r.zone == nil {
		return errSyntax
	}
	return r.give(zonePart)
}

// takeMonth may find that a number which was taken for the month is the day, as in 8 January.
func (r *reading) takeMonth(month int) error {
	given := monthPart
	if r.has(monthPart) && !r.namedMonth && !r.has(dayPart) && 1 <= r.month && r.month <= 31 {
		r.day, given = r.month, dayPart
	}
	r.month, r.namedMonth = month, true
	return r.give(given)
}

func (r *reading) takeNow() error {
	if r.has(zonePart) {
		return errSyntax
	}
	now := time.Now().UnixMicro()
	r.zone, r.offset = nil, Offset(now, r.zone)
	days, micros := Split(now+r.offset, Day)
	r.micros = micros
	return cmp.Or(r.takeDay(days), r.give(timePart|zonePart))
}

func today(zone *time.Location) int64 { return Wall(time.Now().UnixMicro(), zone) / Day }
