package pgtime

import (
	"cmp"
	"strings"
	"time"
)

// part is a set of the things that a text has given. None may be given twice.
type part int

const (
	yearPart part = 1 << iota
	monthPart
	dayPart
	yearDayPart
	timePart
	zonePart
	meridiemPart
	eraPart
	weekdayPart
	specialPart

	dateParts = yearPart | monthPart | dayPart
)

// reading gathers the meaning of the tokens of a date or a time. Where the order of fields is in doubt, it is month, day, year.
type reading struct {
	given                     part
	year, month, day, yearDay int
	clock
	// zone is the session's until the text gives one. If that is an offset, zone is nil.
	zone   *time.Location
	offset int64
	// special is epoch, infinity or -infinity.
	special, meridiem string
	// label is t or j, which says what the next token is.
	label                              string
	timeOnly, zoneByName               bool
	shortYear, namedMonth, bc, counted bool
}

func (r *reading) has(p part) bool { return r.given&p == p }

func (r *reading) give(p part) error {
	if r.given&p != 0 {
		return errSyntax
	}
	r.given |= p
	return nil
}

func (r *reading) read(text string) error {
	var room [6]token
	tokens, err := tokenize(room[:0], text)
	for i := 0; err == nil && i < len(tokens); i++ {
		// Before a time of day, a date is known only by what follows it.
		mayBeDate := !r.timeOnly || i == 0 && len(tokens) > 1 && (tokens[len(tokens)-1].shape == joinedShape || tokens[1].shape == clockShape)
		err = r.take(tokens[i], mayBeDate)
	}
	switch {
	case err != nil:
		return err
	case r.label == "t":
		return errSyntax
	case r.meridiem != "" && r.hours > 12:
		return errField
	case r.meridiem == "am":
		r.hours %= 12
	case r.meridiem == "pm":
		r.hours = r.hours%12 + 12
	}
	return r.settleDate()
}

func (r *reading) take(t token, mayBeDate bool) (err error) {
	label := r.label
	r.label = ""
	switch {
	case label == "j" && (t.shape == numberShape || t.shape == joinedShape):
		return r.takeJulian(t.text)
	case label == "j" || label == "t" && (t.shape == wordShape || t.shape == signedShape):
		return errSyntax
	case t.shape == wordShape:
		return r.takeWord(t.text)
	case t.shape == signedShape:
		return r.takeOffset(t.text)
	case t.shape == clockShape:
		if r.clock, err = readClock(t.text, false); err == nil && r.pastMidnight() {
			return errField
		}
		return cmp.Or(err, r.give(timePart))
	case t.shape == numberShape:
		return r.takeNumber(t.text, label == "t" || r.timeOnly)
	case mayBeDate && label == "" && !r.has(monthPart|dayPart):
		return r.takeDate(t.text)
	case isDigit(t.text[0]) || label == "t":
		dash := strings.IndexByte(t.text, '-')
		if dash < 0 || r.has(timePart) {
			return errSyntax
		}
		return cmp.Or(r.takeOffset(t.text[dash:]), r.takeRun(t.text[:dash], r.timeOnly))
	}
	if r.zone, r.zoneByName = namedZone(t.text), true; r.zone == nil {
		return unknownZone(t.text)
	}
	return r.give(zonePart)
}

func (r *reading) takeOffset(text string) (err error) {
	r.zone = nil
	r.offset, err = readOffset(text)
	return cmp.Or(err, r.give(zonePart))
}

func (r *reading) takeJulian(text string) error {
	day, rest, err := leadingInt(text, 32)
	if err = cmp.Or(err, r.takeDay(day-JulianEpoch)); err != nil || rest == "" {
		return err
	}
	if rest[0] != '.' {
		return cmp.Or(r.takeOffset(rest), r.give(timePart))
	}
	ofDay, err := fraction(rest)
	r.micros = int64(ofDay * float64(Day))
	return cmp.Or(err, r.give(timePart))
}

func (r *reading) takeDay(days int64) error {
	year, month, day := CivilDate(days).Date()
	r.year, r.month, r.day, r.counted = year, int(month), day, true
	return r.give(dateParts)
}

// settleDate applies the era and the century, and checks the fields that were given.
func (r *reading) settleDate() error {
	switch {
	case !r.has(yearPart) || r.counted:
	case r.year <= 0 && (r.bc || !r.shortYear):
		return errField
	case r.bc:
		r.year = 1 - r.year
	case r.shortYear && r.year < 70:
		r.year += 2000
	case r.shortYear && r.year < 100:
		r.year += 1900
	}
	if r.has(yearDayPart) {
		year, month, day := CivilDate(DayNumber(r.year, 1, r.yearDay)).Date()
		r.year, r.month, r.day = year, int(month), day
	}
	if r.has(monthPart) && (r.month < 1 || r.month > 12) || r.has(dayPart) && (r.day < 1 || r.day > 31) ||
		r.has(dateParts) && !IsDate(r.year, r.month, r.day) {
		return errField
	}
	return nil
}

func (r *reading) days() int64 { return DayNumber(r.year, r.month, r.day) }
