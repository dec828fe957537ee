package pgtime

import (
	"math"
	"math/big"
	"time"

	"github.com/weftdb/weft/internal/types"
)

// Number is the value of a field: Whole and Part/Per, which is exact as a numeric and rounds as PostgreSQL's float8 does.
type Number struct {
	Whole, Part, Per int64
	// Infinite is the sign of an infinity.
	Infinite int
	// Null is set for a field that an infinite time does not have.
	Null bool
}

func whole[N ~int | ~int32 | ~int64](n N) Number { return Number{Whole: int64(n), Per: 1} }

// Float is the value of date_part.
func (n Number) Float() float64 {
	if n.Infinite != 0 {
		return math.Inf(n.Infinite)
	}
	return float64(n.Whole) + float64(n.Part)/float64(n.Per)
}

// String is the value of extract.
func (n Number) String() string {
	if n.Infinite != 0 {
		return map[int]string{-1: "-Infinity", 1: "Infinity"}[n.Infinite]
	}
	scale := int(math.Round(math.Log10(float64(n.Per))))
	if n.Per == Day {
		// The scale of a numeric quotient follows from the leading groups of four digits, which for a day are 864 0000 0000.
		scale = 24
		for leading := n.Part; ; leading, scale = leading/10000, scale-4 {
			if leading < 10000 {
				if leading <= 864 {
					scale += 4
				}
				break
			}
		}
	}
	value := big.NewRat(n.Part, n.Per)
	return value.Add(value, big.NewRat(n.Whole, 1)).FloatString(scale)
}

// Rises reports whether a field never starts over, and so is infinite for an infinite time.
func (u Unit) Rises() bool { return unitMonths[u] >= 12 || u == ISOYear || u == Julian || u == Epoch }

func infiniteField(unit Unit, sign int64) Number {
	if !unit.Rises() {
		return Number{Null: true}
	}
	return Number{Infinite: int(max(-1, min(sign, 1)))}
}

// clockField also serves intervals, whose hours may be many or negative.
func clockField(unit Unit, micros int64) (Number, bool) {
	switch unit {
	case Hours:
		return whole(micros / Hour), true
	case Minutes:
		return whole(micros / Minute % 60), true
	case Seconds, Milliseconds, Microseconds:
		per := unitMicros[unit]
		return Number{Whole: micros % Minute / Second * (Second / per), Part: micros % Second, Per: per}, true
	}
	return Number{}, false
}

func offsetField(unit Unit, offset int64) (Number, bool) {
	switch unit {
	case Zones:
		return whole(offset / Second), true
	case ZoneHours:
		return whole(offset / Hour), true
	case ZoneMinutes:
		return whole(offset / Minute % 60), true
	}
	return Number{}, false
}

// Ordinal numbers the years, centuries or millennia, of which there is no 0th.
func Ordinal(year, length int) int {
	if year > 0 {
		return (year-1)/length + 1
	}
	return year/length - 1
}

func calendarField(unit Unit, days int64) (Number, bool) {
	t := CivilDate(days)
	switch unit {
	case Days:
		return whole(t.Day()), true
	case Months:
		return whole(t.Month()), true
	case Quarters:
		return whole((t.Month() + 2) / 3), true
	case Years, Centuries, Millennia:
		return whole(Ordinal(t.Year(), int(unitMonths[unit]/12))), true
	case Decades:
		decade, _ := Split(int64(t.Year()), 10)
		return whole(decade), true
	case Weeks:
		_, week := t.ISOWeek()
		return whole(week), true
	case ISOYear:
		year, _ := t.ISOWeek()
		return whole(Ordinal(year, 1)), true
	case Weekday:
		return whole(t.Weekday()), true
	case ISODay:
		return whole(ISOWeekday(t)), true
	case YearDay:
		return whole(t.YearDay()), true
	case Julian:
		return whole(days + JulianEpoch), true
	case Epoch:
		return whole(days * secondsPerDay), true
	}
	return Number{}, false
}

// DateField is extract from a date.
func DateField(name string, days int64) (Number, error) {
	unit := FieldNamed(name)
	n, found := calendarField(unit, days)
	switch {
	case !found:
		return n, unitError(name, unit, "date")
	case days == InfiniteDate || days == -InfiniteDate:
		return infiniteField(unit, days), nil
	}
	return n, nil
}

// TimestampField is extract from an instant in a zone, or from a wall time if that is nil.
func TimestampField(name string, at int64, zone *time.Location) (Number, error) {
	unit := FieldNamed(name)
	switch {
	case unit != "" && IsInfinite(at):
		return infiniteField(unit, at), nil
	case unit == Epoch:
		return Number{Part: at, Per: Second}, nil
	case zone != nil:
		offset := Offset(at, zone)
		if n, found := offsetField(unit, offset); found {
			return n, nil
		}
		at += offset
	}
	days, micros := Split(at, Day)
	n, found := clockField(unit, micros)
	if !found {
		n, found = calendarField(unit, days)
	}
	if !found {
		return n, unitError(name, unit, "timestamp")
	}
	if unit == Julian {
		n.Part, n.Per = micros, Day
	}
	return n, nil
}

// TimeField is extract from a time of day, whose offset counts only if it is zoned.
func TimeField(name string, t types.ZonedTime, zoned bool) (Number, error) {
	unit, offset := FieldNamed(name), int64(t.Offset)*Second
	if unit == Epoch {
		return Number{Whole: -int64(t.Offset), Part: t.Micros, Per: Second}, nil
	}
	n, found := clockField(unit, t.Micros)
	if !found && zoned {
		n, found = offsetField(unit, offset)
	}
	if !found {
		return n, unitError(name, unit, "time")
	}
	return n, nil
}

// IntervalField is extract from an interval. In its epoch, a year has 365¼ days and any other month 30.
func IntervalField(name string, v types.Span) (Number, error) {
	unit := FieldNamed(name)
	if n, found := clockField(unit, v.Micros); found {
		return n, nil
	}
	switch months := int64(v.Months); unit {
	case Days:
		return whole(v.Days), nil
	case Months:
		return whole(months % 12), nil
	case Quarters:
		return whole(months%12/3 + 1), nil
	case Years, Decades, Centuries, Millennia:
		return whole(months / unitMonths[unit]), nil
	case Epoch:
		quarterDays := months/12*1461 + 4*(months%12*daysPerMonth+int64(v.Days))
		return Number{Whole: quarterDays * secondsPerDay / 4, Part: v.Micros, Per: Second}, nil
	}
	return Number{}, unitError(name, unit, "interval")
}
