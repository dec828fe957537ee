package pgtime

import (
	"errors"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// readMoment reads a text that must have a date. The session's zone says when today is.
func readMoment(text string, zone *time.Location) (r reading, err error) {
	r.zone = zone
	if err = r.read(text); err == nil && r.special == "" && !r.has(dateParts) {
		err = errSyntax
	}
	return r, err
}

var signOfSpecial = map[string]int64{"-infinity": -1, "epoch": 0, "infinity": 1}

// ParseDate reads a date, and ignores any time and zone after it.
func ParseDate(text string, zone *time.Location) (days int64, err error) {
	r, err := readMoment(text, zone)
	if days = signOfSpecial[r.special] * InfiniteDate; err == nil && r.special == "" {
		days, err = CheckDate(r.days())
	}
	return days, explain(err, "date", text)
}

// ParseTimestamp reads a wall time, and ignores any zone after it.
func ParseTimestamp(text string, zone *time.Location) (wall int64, err error) {
	r, err := readMoment(text, zone)
	if wall = signOfSpecial[r.special] * Infinity; err == nil && r.special == "" {
		wall, err = Join(r.days(), r.sinceMidnight())
	}
	return wall, explain(err, "timestamp", text)
}

// ParseInstant reads a timestamptz, which is in zone unless it says otherwise.
func ParseInstant(text string, zone *time.Location) (at int64, err error) {
	r, err := readMoment(text, zone)
	if at = signOfSpecial[r.special] * Infinity; err == nil && r.special == "" {
		at, err = Join(r.days(), r.sinceMidnight()-r.offsetOn(r.days()))
	}
	return at, explain(err, "timestamp with time zone", text)
}

func (r *reading) offsetOn(days int64) int64 {
	if r.zone == nil {
		return r.offset
	}
	return wallOffset(min(max(days, -JulianEpoch), lastTimestampDay)*Day+r.sinceMidnight(), r.zone)
}

// ParseTime reads a time of day. Its offset is that of the date before it, or else of today.
func ParseTime(text string, zone *time.Location) (types.ZonedTime, error) {
	r := reading{zone: zone, timeOnly: true}
	err, days := r.read(text), today(zone)
	switch {
	case err != nil:
	case r.pastMidnight():
		err = errField
	case !r.has(timePart):
		err = errSyntax
	case r.has(dateParts):
		days = r.days()
	case r.zoneByName && !IsFixed(r.zone):
		err = errSyntax
	}
	if err != nil {
		return types.ZonedTime{}, explain(err, "time", text)
	}
	return types.ZonedTime{Micros: r.sinceMidnight(), Offset: int32(r.offsetOn(days) / Second)}, nil
}

// TimeToday gives a time of day the offset that it has today.
func TimeToday(micros int64, zone *time.Location) types.ZonedTime {
	return types.ZonedTime{Micros: micros, Offset: int32(wallOffset(today(zone)*Day+micros, zone) / Second)}
}

// ZoneOrOffset is Zone, but that +05:30 counts east of Greenwich, as it does after a timestamp.
func ZoneOrOffset(name string) (*time.Location, error) {
	offset, err := readOffset(name)
	switch {
	case err == nil:
		return time.FixedZone("", int(offset/Second)), nil
	case isDigit(byteAt(name, 0)) || errs.Has(explain(err, "", name), errs.InvalidTimeZoneOffset):
		return nil, unknownZone(name)
	}
	return Zone(name)
}

// What can be wrong with input. The message is made by explain, which knows the whole text.
var (
	errSyntax = errors.New("syntax")
	errField  = errors.New("field")
	errOffset = errors.New("offset")
)

func explain(err error, typeName, text string) error {
	switch {
	case errors.Is(err, errSyntax):
		return errs.New(errs.InvalidDatetime, "invalid input syntax for type %s: %q", typeName, text)
	case errors.Is(err, errField) && typeName == "interval":
		return errs.New(errs.IntervalOverflow, "interval field value out of range: %q", text)
	case errors.Is(err, errField):
		return errs.New(errs.DatetimeOverflow, "date/time field value out of range: %q", text)
	case errors.Is(err, errOffset):
		return errs.New(errs.InvalidTimeZoneOffset, "time zone displacement out of range: %q", text)
	case errs.Has(err, errs.DatetimeOverflow):
		return errs.New(errs.DatetimeOverflow, "%v: %q", err, text)
	}
	return err
}
