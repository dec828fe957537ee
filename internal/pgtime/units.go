package pgtime

import "strings"

// Unit is a field of a time, by the name that DuckDB's date_part also knows.
type Unit string

// The units that an interval may be written in, or a time cut down to.
const (
	Microseconds Unit = "microsecond"
	Milliseconds Unit = "millisecond"
	Seconds      Unit = "second"
	Minutes      Unit = "minute"
	Hours        Unit = "hour"
	Days         Unit = "day"
	Weeks        Unit = "week"
	Months       Unit = "month"
	Quarters     Unit = "quarter"
	Years        Unit = "year"
	Decades      Unit = "decade"
	Centuries    Unit = "century"
	Millennia    Unit = "millennium"
)

// The other fields.
const (
	Zones       Unit = "timezone"
	ZoneHours   Unit = "timezone_hour"
	ZoneMinutes Unit = "timezone_minute"
	Weekday     Unit = "dow"
	ISODay      Unit = "isodow"
	YearDay     Unit = "doy"
	ISOYear     Unit = "isoyear"
	Julian      Unit = "julian"
	Epoch       Unit = "epoch"
)

// significantLetters is how much of a unit's name PostgreSQL looks at.
const significantLetters = 10

var unitNames = spellings(map[Unit]string{
	Microseconds: "us usec usecs usecond useconds", Milliseconds: "ms msec msecs msecond mseconds", Seconds: "s sec secs seconds",
	Minutes: "m min mins minutes", Hours: "h hr hrs hours", Days: "d days", Weeks: "w weeks", Months: "mon mons months", Quarters: "qtr",
	Years: "y yr yrs years", Decades: "dec decs decades", Centuries: "c cent centuries", Millennia: "mil mils millennia",
	Zones: "", ZoneHours: "", ZoneMinutes: "",
})

var fieldNames = spellings(map[Unit]string{Weekday: "", ISODay: "", YearDay: "", ISOYear: "", Julian: "j jd", Epoch: "", Minutes: "mm"})

func spellings(others map[Unit]string) map[string]Unit {
	names := map[string]Unit{}
	for unit, list := range others {
		for _, name := range append(strings.Fields(list), string(unit)) {
			names[significant(name)] = unit
		}
	}
	return names
}

func significant(name string) string {
	return strings.ToLower(name[:min(len(name), significantLetters)])
}

// UnitNamed reads a unit of date_trunc or of an interval, and returns "" for any other word.
func UnitNamed(name string) Unit { return unitNames[significant(name)] }

// FieldNamed reads a field of extract, and returns "" for any other word.
func FieldNamed(name string) Unit {
	if unit := UnitNamed(name); unit != "" {
		return unit
	}
	return fieldNames[significant(name)]
}

// The lengths of the units that have one, in microseconds, days or months.
var (
	unitMicros = map[Unit]int64{Microseconds: 1, Milliseconds: Millisecond, Seconds: Second, Minutes: Minute, Hours: Hour}
	unitDays   = map[Unit]int64{Days: 1, Weeks: 7}
	unitMonths = map[Unit]int64{Months: 1, Quarters: 3, Years: 12, Decades: 120, Centuries: 1200, Millennia: 12000}
)
