package pgtime

import (
	"cmp"
	"slices"
	"strings"
)

// takeNumber reads digits that stand alone, perhaps with a point.
func (r *reading) takeNumber(text string, isTime bool) error {
	point := strings.IndexByte(text, '.')
	switch {
	case isTime:
		return r.takeRun(text, true)
	case point >= 0 && r.given&dateParts == 0:
		return r.takeDate(text)
	case point > 2, len(text) >= 6 && (r.given&dateParts == 0 || !r.has(timePart)):
		return r.takeRun(text, false)
	}
	return r.takeField(text, r.namedMonth)
}

// takeRun reads fields that are run together: a date while one is wanted, and then a time.
func (r *reading) takeRun(text string, isTime bool) error {
	var micros int64
	var err error
	if point := strings.IndexByte(text, '.'); point >= 0 {
		micros, err = fractionMicros(text[point:])
		text, isTime = text[:point], true
	}
	n, rest, tooLarge := leadingInt(text, 64)
	switch {
	case err != nil || rest != "":
		return cmp.Or(tooLarge, errSyntax)
	case !isTime && !r.has(dateParts) && len(text) >= 6:
		r.year, r.month, r.day, r.shortYear = int(min(n/10000, InfiniteDate)), int(n/100%100), int(n%100), len(text) == 6
		return r.give(dateParts)
	case len(text) == 4:
		n *= 100
	case len(text) != 6:
		return errSyntax
	}
	if r.clock = (clock{n / 10000, n/100%100*Minute + n%100*Second + micros}); r.timeOnly && (n/100%100 > 59 || n%100 > 60) {
		return errField
	}
	return r.give(timePart)
}

// takeDate reads a whole date whose fields are joined by punctuation.
func (r *reading) takeDate(text string) error {
	var room [3]string
	numbers, namedMonth := room[:0], false
	for i := 0; i < len(text); i++ {
		for i < len(text) && !isDigit(text[i]) && !isLetter(text[i]) {
			i++
		}
		start := i
		if i = skip(text, i, digits); i > start {
			numbers = append(numbers, text[start:i])
			continue
		}
		i = skip(text, i, letters)
		if r.month, namedMonth = monthNamed(text[start:i]), true; r.month == 0 || r.give(monthPart) != nil {
			return errSyntax
		}
	}
	for _, number := range numbers {
		if err := r.takeField(number, namedMonth); err != nil {
			return err
		}
	}
	if r.given&^(yearDayPart|zonePart) != dateParts {
		return errSyntax
	}
	return nil
}

// takeField gives a number to the first field of the date that it can be.
func (r *reading) takeField(text string, namedMonth bool) error {
	value, rest, err := leadingInt(text, 32)
	if err != nil || rest == text {
		return cmp.Or(err, errSyntax)
	}
	if rest != "" {
		micros, err := fractionMicros(rest)
		if r.micros += micros - r.micros%Second; err != nil {
			return err
		}
	}
	n, long := int(value), len(text) >= 3
	switch given := r.given & dateParts; {
	case given == yearPart && len(text) == 3 && 1 <= n && n <= 366:
		r.yearDay = n
		return r.give(yearDayPart | monthPart | dayPart)
	case given == monthPart|dayPart, long && (given == 0 || given == monthPart && namedMonth):
		r.year, r.shortYear = n, !long
		return r.give(yearPart)
	case slices.Contains([]part{0, yearPart, dayPart}, given):
		r.month = n
		return r.give(monthPart)
	case given == monthPart, given == yearPart|monthPart:
		r.day = n
		return r.give(dayPart)
	case given == dateParts:
		return r.takeRun(text, true)
	}
	return errSyntax
}
