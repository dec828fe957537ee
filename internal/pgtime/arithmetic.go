package pgtime

import (
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// Add moves an instant by months and then days on a zone's calendar, and then by the time. For a wall time, the zone is UTC.
func Add(at int64, v types.Span, zone *time.Location) (_ int64, err error) {
	if v.Months != 0 && !IsInfinite(at) {
		wall := Wall(at, zone)
		year, month, day := Civil(wall).Date()
		target := int(month) + int(v.Months)
		if at, err = InstantOn(DayNumber(year, target, min(day, daysIn(year, target))), TimeOfDay(wall), zone); err != nil {
			return 0, err
		}
	}
	if v.Days != 0 && !IsInfinite(at) {
		days, micros := Split(Wall(at, zone), Day)
		if at, err = InstantOn(days+int64(v.Days), micros, zone); err != nil {
			return 0, err
		}
	}
	return Shift(at, v.Micros)
}

// InstantOn is when a zone's clocks show a time on a date.
func InstantOn(days, micros int64, zone *time.Location) (int64, error) {
	wall, err := Join(days, micros)
	if err != nil {
		return 0, err
	}
	return Instant(wall, zone)
}

// Age subtracts two instants field by field on a zone's calendar. A month that is borrowed has the days of the earlier one's.
func Age(a, b int64, zone *time.Location) (types.Span, error) {
	if IsInfinite(a) || IsInfinite(b) {
		return types.Span{}, errTimestampRange
	}
	late, early := Wall(max(a, b), zone), Wall(min(a, b), zone)
	lateYear, lateMonth, lateDay := Civil(late).Date()
	year, month, day := Civil(early).Date()
	borrowed, micros := Split(TimeOfDay(late)-TimeOfDay(early), Day)
	months, days := (lateYear-year)*12+int(lateMonth-month), lateDay-day+int(borrowed)
	for ; days < 0; months-- {
		days += daysIn(year, int(month))
	}
	age := types.Span{Months: int32(months), Days: int32(days), Micros: micros}
	if a < b {
		return Negate(age)
	}
	return age, nil
}

// Stride is the length of date_bin's bins.
func Stride(v types.Span) (int64, error) {
	t := tally{micros: v.Micros}
	switch t.addTo(&t.micros, int64(v.Days), Day); {
	case v.Months != 0:
		return 0, errs.New(errs.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years").WithHint("Use date_trunc.")
	case t.overflowed:
		return 0, errIntervalRange
	case t.micros <= 0:
		return 0, errs.New(errs.DatetimeOverflow, "stride must be greater than zero")
	}
	return t.micros, nil
}

// Bin is date_bin.
func Bin(v types.Span, at, origin int64) (int64, error) {
	if IsInfinite(at) {
		return at, nil
	}
	if IsInfinite(origin) {
		return 0, errs.New(errs.DatetimeOverflow, "origin out of range")
	}
	stride, err := Stride(v)
	if err != nil {
		return 0, err
	}
	if (at-origin < 0) != (at < origin) {
		return 0, errIntervalRange
	}
	_, into := Split(at-origin, stride)
	return Shift(at, -into)
}

func unitError(name string, unit Unit, typeName string) error {
	if unit == "" {
		return errs.New(errs.InvalidParameter, "unit %q not recognized for type %s", name, typeName)
	}
	return errs.New(errs.FeatureNotSupported, "unit %q not supported for type %s", name, typeName)
}

// Truncate is date_trunc on a zone's calendar. Below a day it keeps the offset, so an hour that is repeated stays two hours.
func Truncate(name string, at int64, zone *time.Location) (int64, error) {
	if IsInfinite(at) {
		return at, nil
	}
	unit, wall := UnitNamed(name), Wall(at, zone)
	if length := unitMicros[unit]; length > 0 {
		_, into := Split(wall, length)
		return at - into, nil
	}
	days, _ := Split(wall, Day)
	switch length, t := unitMonths[unit], Civil(wall); {
	case unit == Weeks:
		days -= int64(ISOWeekday(t) - 1)
	case length > 0:
		months := int64(t.Year()*12 + int(t.Month()) - 1)
		_, into := Split(months, length)
		// Centuries and millennia begin in a year that ends in 1.
		if unit == Centuries || unit == Millennia {
			_, into = Split(months-12, length)
		}
		days = DayNumber(0, int(months-into)+1, 1)
	case unit != Days:
		return 0, unitError(name, unit, "timestamp")
	}
	return InstantOn(days, 0, zone)
}

// TruncateInterval is date_trunc of an interval.
func TruncateInterval(name string, v types.Span) (types.Span, error) {
	unit := UnitNamed(name)
	if unitMicros[unit]+unitMonths[unit] == 0 && unit != Days {
		return v, unitError(name, unit, "interval")
	}
	return cutInterval(v, unit), nil
}
