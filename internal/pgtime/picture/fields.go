package picture

import (
	"cmp"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtime"
)

// fields are what a text has given. A 0 counts as not given, so a month or a day of 00 is the first.
type fields struct {
	calendar                            calendar
	century, year, yearDigits, bc       int
	month, day, yearDay, julian         int
	week, monthWeek, weekday            int
	hour, minute, second, daySecond, pm int
	millis, micros, precision           int
	zoneSign, zoneHours, zoneMinutes    int
	twelveHours                         bool
}

// plain returns where a number goes that needs no more than storing.
func (f *fields) plain(name string) *int {
	switch name {
	case "CC":
		return &f.century
	case "MM":
		return &f.month
	case "DD":
		return &f.day
	case "DDD", "IDDD":
		return &f.yearDay
	case "J":
		return &f.julian
	case "WW", "IW":
		return &f.week
	case "W":
		return &f.monthWeek
	case "D":
		return &f.weekday
	case "HH24":
		return &f.hour
	case "MI":
		return &f.minute
	case "SS":
		return &f.second
	}
	return &f.daySecond
}

// ReadDate is to_date.
func (p Picture) ReadDate(text string) (int64, error) {
	_, days, _, err := p.read(text)
	if err != nil {
		return 0, err
	}
	return pgtime.CheckDate(days)
}

// ReadInstant is to_timestamp.
func (p Picture) ReadInstant(text string, zone *time.Location) (int64, error) {
	f, days, micros, err := p.read(text)
	if err != nil {
		return 0, err
	}
	if f.zoneSign != 0 {
		zone = time.FixedZone("", f.zoneSign*(f.zoneHours*3600+f.zoneMinutes*60))
	}
	at, err := pgtime.Join(days, micros)
	if err == nil {
		at, err = pgtime.Instant(at, zone)
	}
	return pgtime.RoundTimestamp(at, cmp.Or(f.precision, 6)), err
}

func (p Picture) read(text string) (f *fields, days, micros int64, err error) {
	if f, err = p.scan(text); err != nil {
		return nil, 0, 0, err
	}
	hour, minute, second := cmp.Or(f.hour, f.daySecond/3600), cmp.Or(f.minute, f.daySecond/60%60), cmp.Or(f.second, f.daySecond%60)
	if f.twelveHours {
		if hour < 1 || hour > 12 {
			return nil, 0, 0, errs.New(errs.InvalidDatetime, "hour \"%d\" is invalid for the 12-hour clock", hour).WithHint("Write HH24 for hours from 0 to 23.")
		}
		hour = hour%12 + 12*f.pm
	}
	days, valid, err := f.date()
	switch fraction := f.millis*1000 + f.micros; {
	case err != nil:
	case !valid || min(hour, minute, second, fraction) < 0 || hour > 23 || max(minute, second) > 59 || fraction > 999_999:
		err = errs.New(errs.DatetimeOverflow, "date/time field value out of range: %q", text)
	case min(f.zoneHours, f.zoneMinutes) < 0 || f.zoneHours > 15 || f.zoneMinutes > 59:
		err = errs.New(errs.InvalidTimeZoneOffset, "time zone displacement out of range: %q", text)
	default:
		micros = int64((hour*60+minute)*60+second)*pgtime.Second + int64(fraction)
	}
	return f, days, micros, err
}

// fullYear counts 1 BC as 0, which is also the year of a text that gives none.
func (f *fields) fullYear() int {
	century, year := f.century*(1-2*f.bc), f.year*(1-2*f.bc)
	switch within := f.year % 100; {
	case century == 0 || f.year != 0 && f.yearDigits > 2:
		if year < 0 {
			return year + 1
		}
		return year
	case century > 0 && f.year == 0:
		return (century-1)*100 + 1
	case century > 0:
		return (century-1)*100 + cmp.Or(within, 100)
	default:
		return (century+1)*100 - cmp.Or(within, 100) + 1
	}
}

// isoMonday is the first day of an ISO year.
func isoMonday(year int) int64 {
	fourth := pgtime.DayNumber(year, 1, 4)
	return fourth - int64(pgtime.ISOWeekday(pgtime.CivilDate(fourth))-1)
}

func (f *fields) date() (days int64, valid bool, err error) {
	year, month, day, yearDay := f.fullYear(), 1, 1, f.yearDay
	become := func(days int64) {
		t := pgtime.CivilDate(days)
		year, month, day = t.Year(), int(t.Month()), t.Day()
	}
	if f.julian != 0 {
		become(int64(f.julian) - pgtime.JulianEpoch)
	}
	if f.week != 0 && f.calendar == isoWeeks {
		become(isoMonday(year) + int64((f.week-1)*7+(cmp.Or(f.weekday, 2)+5)%7))
	} else if f.week != 0 {
		yearDay = (f.week-1)*7 + 1
	}
	if month, day = cmp.Or(f.month, month), cmp.Or(f.day, day); f.monthWeek != 0 {
		day = (f.monthWeek-1)*7 + 1
	}
	switch {
	case yearDay == 0 || month > 1 && day > 1:
	case year == 0 && f.bc == 0:
		return 0, false, errs.New(errs.InvalidDatetime, "cannot calculate day of year without year information")
	case f.calendar == isoWeeks:
		become(isoMonday(year) + int64(yearDay-1))
	default:
		t := pgtime.CivilDate(pgtime.DayNumber(year, 1, yearDay))
		if t.Year() != year {
			return 0, false, nil
		}
		if month <= 1 {
			month = int(t.Month())
		}
		if day <= 1 {
			day = t.Day()
		}
	}
	return pgtime.DayNumber(year, month, day), pgtime.IsDate(year, month, day), nil
}
