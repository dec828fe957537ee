package slicing

import (
	"math"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

func calendarIn(t *testing.T, zone string) Calendar {
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	return Calendar{types.Of(types.TimestampTZ), location}
}

func instant(t *testing.T, text string) uint64 {
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		t.Fatal(err)
	}
	return ordinal.FromInt(at.UnixMicro())
}

func TestUnitsStartAndEndOnTheCalendar(t *testing.T) {
	for _, c := range []struct {
		zone       string
		grain      Grain
		start, end string
	}{
		{"UTC", "minute", "1969-12-31T23:59:00Z", "1970-01-01T00:00:00Z"},
		{"UTC", "day", "1969-12-31T00:00:00Z", "1970-01-01T00:00:00Z"},
		{"UTC", "week", "1969-12-29T00:00:00Z", "1970-01-05T00:00:00Z"},
		{"UTC", "month", "2024-02-01T00:00:00Z", "2024-03-01T00:00:00Z"},
		{"UTC", "quarter", "2023-10-01T00:00:00Z", "2024-01-01T00:00:00Z"},
		{"Asia/Kathmandu", "hour", "2024-01-01T00:00:00+05:45", "2024-01-01T01:00:00+05:45"},
		{"Asia/Kathmandu", "year", "2024-01-01T00:00:00+05:45", "2025-01-01T00:00:00+05:45"},
		{"America/New_York", "day", "2024-03-10T00:00:00-05:00", "2024-03-11T00:00:00-04:00"},
		{"America/New_York", "day", "2024-11-03T00:00:00-04:00", "2024-11-04T00:00:00-05:00"},
		{"America/New_York", "hour", "2024-11-03T01:00:00-04:00", "2024-11-03T01:00:00-05:00"},
		{"Australia/Lord_Howe", "day", "2024-10-06T00:00:00+10:30", "2024-10-07T00:00:00+11:00"},
	} {
		calendar, start, end := calendarIn(t, c.zone), instant(t, c.start), instant(t, c.end)
		before, _ := calendar.unit(c.grain, start-1)
		first, until := calendar.unit(c.grain, start)
		last, _ := calendar.unit(c.grain, end-1)
		after, _ := calendar.unit(c.grain, end)
		if before >= first || first != last || last >= after {
			t.Errorf("%v: the units before, at the start, at the end and after are %d, %d, %d and %d", c, before, first, last, after)
		}
		if until <= calendar.Seconds(start) || until > calendar.Seconds(end) {
			t.Errorf("%v: the unit is said to last until %v", c, time.Unix(until, 0).UTC())
		}
	}
}

func TestInfinitiesHaveUnitsOfTheirOwn(t *testing.T) {
	calendar := calendarIn(t, "America/New_York")
	earliest, _ := calendar.unit("year", ordinal.FromInt(-math.MaxInt64))
	latest, _ := calendar.unit("year", ordinal.FromInt(math.MaxInt64))
	if earliest != earliestUnit || latest != latestUnit {
		t.Errorf("their units are %d and %d", earliest, latest)
	}
}

func TestOnlyAnInstantHeedsTheZone(t *testing.T) {
	zone := calendarIn(t, "America/New_York").Zone
	local, _ := Calendar{types.Of(types.Timestamp), zone}.unit("day", instant(t, "1970-01-03T01:00:00Z"))
	date, _ := Calendar{types.Of(types.Date), zone}.unit("day", ordinal.FromInt(2))
	if local != 2 || date != 2 {
		t.Errorf("3 January is day %d of a timestamp and %d of a date", local, date)
	}
}

func TestACoarserUnitIsMadeOfWholeFinerOnes(t *testing.T) {
	calendar, start := calendarIn(t, "Asia/Kolkata"), instant(t, "2023-12-20T00:00:00Z")
	for _, grain := range Grains {
		within := map[int64]int64{}
		for step := range uint64(20_000) {
			fine, _ := calendar.unit(grain, start+step*600e6)
			coarse, _ := calendar.unit(grain.Coarser(), start+step*600e6)
			if other, seen := within[fine]; seen && other != coarse {
				t.Fatalf("a %s is in two units of %q", grain, grain.Coarser())
			}
			within[fine] = coarse
		}
	}
}
