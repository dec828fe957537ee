package pgtime

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// ParseInterval reads an interval in PostgreSQL's, SQL's or ISO 8601's form. A number with no unit counts the last of the fields.
func ParseInterval(text string, fields Fields) (types.Span, error) {
	t, err := readInterval(text, fields)
	if errors.Is(err, errSyntax) {
		t, err = readISOInterval(text)
	}
	if err == nil && t.overflowed {
		err = errField
	}
	if err != nil {
		return types.Span{}, explain(err, "interval", text)
	}
	return t.span()
}

// readInterval goes from right to left, so that it meets a unit before its number.
func readInterval(text string, fields Fields) (t tally, err error) {
	tokens, err := tokenize(nil, text)
	unit, ago := fields.last(), false
	var given []Unit
	for _, token := range slices.Backward(tokens) {
		var units []Unit
		switch {
		case token.text == "ago":
			ago, unit = true, ""
		case token.shape == wordShape:
			if unit = UnitNamed(token.text); unit == "" {
				return t, errSyntax
			}
		case strings.Contains(token.text, ":") && token.shape != joinedShape:
			units, unit = []Unit{Hours, Minutes, Seconds, Milliseconds, Microseconds}, Days
			err = t.addClock(token, fields == minuteField|secondField)
		default:
			if units, err = t.addNumber(token.text, unit); err == nil {
				if unit = units[0]; unit == Hours {
					unit = Days
				}
			}
		}
		if err == nil && t.overflowed {
			err = errField
		}
		if err != nil || slices.ContainsFunc(units, func(u Unit) bool { return slices.Contains(given, u) }) {
			return t, cmp.Or(err, errSyntax)
		}
		given = append(given, units...)
	}
	if len(given) == 0 {
		return t, errSyntax
	}
	if ago {
		t = tally{-t.years, -t.months, -t.days, -t.micros, t.micros == math.MinInt64}
	}
	return t, nil
}

func (t *tally) addClock(token token, minutesFirst bool) error {
	c, err := readClock(strings.TrimLeft(token.text, "+-"), minutesFirst)
	if err != nil && token.shape == signedShape {
		return errSyntax
	}
	// As in PostgreSQL, this replaces what a fraction to its right has spilled.
	t.micros = c.micros
	if t.addTo(&t.micros, c.hours, Hour); token.text[0] == '-' {
		t.micros = -t.micros
	}
	return err
}

// addNumber also reads SQL's years-months. It returns the units that may not come again, the number's own first.
func (t *tally) addNumber(text string, unit Unit) ([]Unit, error) {
	whole, rest, err := leadingInt(text, 64)
	if err != nil {
		return nil, err
	}
	sign := int64(1)
	if text[0] == '-' {
		sign = -1
	}
	if after, found := strings.CutPrefix(rest, "-"); found {
		months, rest, err := leadingInt(after, 32)
		if err != nil || months < 0 || months > 11 || !fitsInt32(whole) {
			return nil, errField
		}
		if t.add(Months, whole*12+sign*months, 0); rest != "" {
			return nil, errSyntax
		}
		return []Unit{Months}, nil
	}
	part, err := fraction(rest)
	if err != nil || unit == Quarters || unitMicros[unit]+unitDays[unit]+unitMonths[unit] == 0 {
		return nil, errSyntax
	}
	if t.add(unit, whole, float64(sign)*part); unit == Seconds && part != 0 {
		return []Unit{Seconds, Milliseconds, Microseconds}, nil
	}
	return []Unit{unit}, nil
}

const isoNumber = `(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)`

// isoHalf is what comes before or after the T: numbers with letters, or numbers in fixed places.
type isoHalf struct {
	letters         map[string]Unit
	places          [3]Unit
	joined, divided *regexp.Regexp
}

var (
	isoPart   = regexp.MustCompile(`^` + isoNumber + `([A-Z])`)
	isoHalves = [2]isoHalf{
		{map[string]Unit{"Y": Years, "M": Months, "W": Weeks, "D": Days}, [3]Unit{Years, Months, Days},
			regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)$`), regexp.MustCompile(`^` + isoNumber + `(?:-` + isoNumber + `)?(?:-` + isoNumber + `)?$`)},
		{map[string]Unit{"H": Hours, "M": Minutes, "S": Seconds}, [3]Unit{Hours, Minutes, Seconds},
			regexp.MustCompile(`^(\d\d)(\d\d)(\d\d)$`), regexp.MustCompile(`^` + isoNumber + `(?::` + isoNumber + `)?(?::` + isoNumber + `)?$`)},
	}
)

func readISOInterval(text string) (t tally, err error) {
	text, found := strings.CutPrefix(text, "P")
	if !found || text == "" {
		return t, errSyntax
	}
	for i, rest := range strings.SplitN(text, "T", 2) {
		half := &isoHalves[i]
		placed := half.joined.FindStringSubmatch(rest)
		if placed == nil {
			placed = half.divided.FindStringSubmatch(rest)
		}
		for place := 1; place < len(placed); place++ {
			t.addISO(half.places[place-1], placed[place])
		}
		for placed == nil && rest != "" {
			part := isoPart.FindStringSubmatch(rest)
			if part == nil || half.letters[part[2]] == "" {
				return t, errSyntax
			}
			t.addISO(half.letters[part[2]], part[1])
			rest = rest[len(part[0]):]
		}
	}
	return t, nil
}

func (t *tally) addISO(unit Unit, number string) {
	value, _ := strconv.ParseFloat(number, 64)
	if math.Abs(value) > 1e15 {
		t.overflowed = true
		return
	}
	whole, part := math.Modf(value)
	t.add(unit, int64(whole), part)
}
