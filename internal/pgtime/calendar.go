// Package pgtime reads and computes dates, times and intervals as PostgreSQL 15 does.
//
// Values are held as package types describes: a date counts days and a timestamp microseconds from 1970.
// A wall time is what a clock shows, counted as if it were in UTC.
package pgtime

import (
	"math"
	"time"

	"github.com/weftdb/weft/internal/errs"
)

// Lengths in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

const (
	// Infinity and InfiniteDate are later than all others, and their negatives earlier.
	Infinity     int64 = math.MaxInt64
	InfiniteDate int64 = math.MaxInt32
	// JulianEpoch is the Julian day of 1970-01-01. Nothing comes before Julian day 0.
	JulianEpoch int64 = 2440588

	secondsPerDay = 86400
	daysPerMonth  = 30
	// lastDate is 5874897-12-31.
	lastDate = 2145042905
	// lastTimestampDay is 294247-01-09, the last whole day that DuckDB holds.
	lastTimestampDay = Infinity/Day - 1
	// year2000 is where PostgreSQL counts from, which decides how it rounds.
	year2000 = 10957 * Day
)

var (
	errDateRange      = errs.New(errs.DatetimeOverflow, "date out of range")
	errTimestampRange = errs.New(errs.DatetimeOverflow, "timestamp out of range")
	errIntervalRange  = errs.New(errs.DatetimeOverflow, "interval out of range")
)

// IsInfinite reports whether a timestamp is infinity or -infinity.
func IsInfinite(at int64) bool { return at == Infinity || at <= -Infinity }

// Civil gives the fields of a finite wall time. Its year 0 is 1 BC.
func Civil(wall int64) time.Time { return time.UnixMicro(wall).UTC() }

// CivilDate gives the fields of a finite date.
func CivilDate(days int64) time.Time { return time.Unix(days*secondsPerDay, 0).UTC() }

// DayNumber counts days from 1970. A month or day past its range carries over.
func DayNumber(year, month, day int) int64 {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
}

// IsDate reports whether the month has that day.
func IsDate(year, month, day int) bool {
	return 1 <= month && month <= 12 && 1 <= day && (day <= 28 || day <= daysIn(year, month))
}

func daysIn(year, month int) int { return CivilDate(DayNumber(year, month+1, 0)).Day() }

// ISOWeekday counts from 1 for Monday.
func ISOWeekday(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }

// CheckDate refuses a day that the date type does not hold.
func CheckDate(days int64) (int64, error) {
	if days < -JulianEpoch || days > lastDate {
		return 0, errDateRange
	}
	return days, nil
}

// Join makes a timestamp of a day and the time since its start.
func Join(days, micros int64) (int64, error) {
	carry, micros := Split(micros, Day)
	if days += carry; days < -JulianEpoch || days > lastTimestampDay {
		return 0, errTimestampRange
	}
	return days*Day + micros, nil
}

// Shift moves a timestamp by microseconds.
func Shift(at, micros int64) (int64, error) {
	if IsInfinite(at) {
		return at, nil
	}
	return Join(at/Day+micros/Day, at%Day+micros%Day)
}

// OnDate is the timestamp of a time on a date, which may be infinite.
func OnDate(days, micros int64) (int64, error) {
	if days == InfiniteDate || days == -InfiniteDate {
		return days / InfiniteDate * Infinity, nil
	}
	return Join(days, micros)
}

// TimeOfDay wraps any count of microseconds around the clock.
func TimeOfDay(micros int64) int64 {
	_, rest := Split(micros, Day)
	return rest
}

// Split divides so that the remainder is never negative.
func Split(n, unit int64) (quotient, remainder int64) {
	if quotient, remainder = n/unit, n%unit; remainder < 0 {
		return quotient - 1, remainder + unit
	}
	return quotient, remainder
}

// Round keeps some digits of the fraction of a second, with halves away from zero.
func Round(micros int64, digits int) int64 {
	if digits >= 6 {
		return micros
	}
	unit := int64(math.Pow10(6 - digits))
	return micros - micros%unit + micros%unit*2/unit*unit
}

// RoundTimestamp is Round for a timestamp.
func RoundTimestamp(at int64, digits int) int64 {
	if IsInfinite(at) {
		return at
	}
	return Round(at-year2000, digits) + year2000
}

// FromEpoch is to_timestamp of a number.
func FromEpoch(seconds float64) (int64, error) {
	if math.IsInf(seconds, 0) {
		return int64(math.Copysign(1, seconds)) * Infinity, nil
	}
	micros := math.RoundToEven((seconds - float64(year2000/Second)) * float64(Second))
	if !fitsInt64(micros) {
		return 0, errTimestampRange
	}
	return Shift(year2000, int64(micros))
}

func fitsInt64(x float64) bool { return -0x1p63 <= x && x < 0x1p63 }

func fitsInt32[N int64 | float64](x N) bool { return math.MinInt32 <= x && x <= math.MaxInt32 }

// MakeDate takes a negative year to be BC.
func MakeDate(year, month, day int) (int64, error) {
	counted := year
	if year < 0 {
		counted++
	}
	if year == 0 || !IsDate(counted, month, day) {
		return 0, errs.New(errs.DatetimeOverflow, "date field value out of range: %d-%02d-%02d", year, month, day)
	}
	return CheckDate(DayNumber(counted, month, day))
}

// MakeTime allows 24:00:00 and a 60th second.
func MakeTime(hour, minute int64, seconds float64) (int64, error) {
	rounded := math.RoundToEven(seconds * float64(Second))
	if 0 <= hour && hour <= 24 && 0 <= minute && minute < 60 && 0 <= rounded && rounded <= float64(Minute) {
		if micros := hour*Hour + minute*Minute + int64(rounded); micros <= Day {
			return micros, nil
		}
	}
	return 0, errs.New(errs.DatetimeOverflow, "time field value out of range: %d:%02d:%02g", hour, minute, seconds)
}
