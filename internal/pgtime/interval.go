package pgtime

import (
	"math"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Fields is the mask by which PostgreSQL's parser says DAY TO SECOND and the like.
type Fields int32

const (
	monthField  Fields = 1 << 1
	yearField   Fields = 1 << 2
	dayField    Fields = 1 << 3
	hourField   Fields = 1 << 10
	minuteField Fields = 1 << 11
	secondField Fields = 1 << 12
	// AllFields is the mask of a plain interval.
	AllFields Fields = 0x7fff
)

func (f Fields) last() Unit {
	switch {
	case f&secondField != 0:
		return Seconds
	case f&minuteField != 0:
		return Minutes
	case f&hourField != 0:
		return Hours
	case f&dayField != 0:
		return Days
	case f == yearField:
		return Years
	}
	return Months
}

// Restrict drops what is finer than the last of the fields, and rounds the seconds.
func Restrict(v types.Span, fields Fields, digits int) types.Span {
	if unit := fields.last(); unit != Seconds {
		v = cutInterval(v, unit)
	}
	v.Micros = Round(v.Micros, digits)
	return v
}

func cutInterval(v types.Span, unit Unit) types.Span {
	if length := unitMicros[unit]; length > 0 {
		v.Micros -= v.Micros % length
	} else if v.Micros = 0; unit != Days {
		v.Months, v.Days = v.Months-v.Months%int32(unitMonths[unit]), 0
	}
	return v
}

// Sign compares an interval with nothing, taking a month as 30 days.
func Sign(v types.Span) int {
	days, micros := Split(v.Micros, Day)
	switch days += int64(v.Months)*daysPerMonth + int64(v.Days); {
	case days < 0:
		return -1
	case days == 0 && micros == 0:
		return 0
	}
	return 1
}

// Sum adds intervals field by field.
func Sum(spans ...types.Span) (types.Span, error) {
	var t tally
	for _, v := range spans {
		t.addSpan(v, 1)
	}
	return t.span()
}

// Difference subtracts field by field.
func Difference(a, b types.Span) (types.Span, error) {
	t := tally{overflowed: b.Micros == math.MinInt64}
	t.addSpan(a, 1)
	t.addSpan(b, -1)
	return t.span()
}

// Negate turns the sign of each field.
func Negate(v types.Span) (types.Span, error) { return Difference(types.Span{}, v) }

// Multiply spills the fraction of a month into days, and that of a day into the time.
func Multiply(v types.Span, factor float64) (types.Span, error) {
	return scaled(float64(v.Months)*factor, float64(v.Days)*factor, float64(v.Micros)*factor)
}

// Divide spills as Multiply does.
func Divide(v types.Span, divisor float64) (types.Span, error) {
	if divisor == 0 {
		return v, errs.New(errs.DivisionByZero, "division by zero")
	}
	return scaled(float64(v.Months)/divisor, float64(v.Days)/divisor, float64(v.Micros)/divisor)
}

func scaled(months, days, micros float64) (types.Span, error) {
	if !fitsInt32(months) || !fitsInt32(days) {
		return types.Span{}, errIntervalRange
	}
	// Rounding to six places keeps a third of a month from being 9 days and 23:59:59.
	sixPlaces := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	wholeMonths, wholeDays := math.Trunc(months), math.Trunc(days)
	spilled := sixPlaces((months - wholeMonths) * daysPerMonth)
	seconds := sixPlaces((days - wholeDays + spilled - math.Trunc(spilled)) * secondsPerDay)
	carried := math.Trunc(seconds / secondsPerDay)
	wholeDays += math.Trunc(spilled) + carried
	micros = math.RoundToEven(micros + float64((seconds-carried*secondsPerDay)*float64(Second)))
	if !fitsInt32(wholeDays) || !fitsInt64(micros) {
		return types.Span{}, errIntervalRange
	}
	return types.Span{Months: int32(wholeMonths), Days: int32(wholeDays), Micros: int64(micros)}, nil
}

// MakeInterval takes years, months, weeks, days, hours and minutes, and then seconds.
func MakeInterval(counts [6]int64, seconds float64) (types.Span, error) {
	micros := math.RoundToEven(seconds * float64(Second))
	t := tally{micros: int64(micros), overflowed: !fitsInt64(micros)}
	for i, unit := range [...]Unit{Years, Months, Weeks, Days, Hours, Minutes} {
		t.add(unit, counts[i], 0)
	}
	return t.span()
}

// carry moves whole units from low to high, and leaves the two with one sign.
func carry(high, low, unit int64) (int64, int64) {
	switch high, low = high+low/unit, low%unit; {
	case high > 0 && low < 0:
		return high - 1, low + unit
	case high < 0 && low > 0:
		return high + 1, low - unit
	}
	return high, low
}

// JustifyHours turns each 24 hours into a day.
func JustifyHours(v types.Span) (types.Span, error) {
	t := tally{months: int64(v.Months)}
	t.days, t.micros = carry(int64(v.Days), v.Micros, Day)
	return t.span()
}

// JustifyDays turns each 30 days into a month.
func JustifyDays(v types.Span) (types.Span, error) {
	t := tally{micros: v.Micros}
	t.months, t.days = carry(int64(v.Months), int64(v.Days), daysPerMonth)
	return t.span()
}

// Justify does both, and leaves all fields with one sign.
func Justify(v types.Span) (types.Span, error) {
	days, micros := carry(int64(v.Months)*daysPerMonth+int64(v.Days), v.Micros, Day)
	t := tally{months: days / daysPerMonth, days: days % daysPerMonth, micros: micros}
	return t.span()
}
