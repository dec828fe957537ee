package bins

import (
	"time"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// Grid returns the round values on either side of an ordinal: below <= value < above.
// Where it cannot, it returns anything; a cut is checked against the data.
type Grid func(value uint64) (below, above uint64)

// CurveGrids are the corners of ever smaller boxes on a Hilbert curve. A range between
// coarse corners has tight bounds on every axis.
func CurveGrids() []Grid {
	var grids []Grid
	for shift := 63; shift >= 0; shift-- {
		grids = append(grids, func(value uint64) (uint64, uint64) {
			return value >> shift << shift, (value>>shift + 1) << shift
		})
	}
	return grids
}

// CalendarGrids are years, quarters, months, days, hours and minutes, for the types that have them.
// An instant's are those of a zone.
func CalendarGrids(t types.Type, zone *time.Location) []Grid {
	if !t.IsCalendar() {
		return nil
	}
	if !t.IsZoned() {
		zone = time.UTC
	}
	months := func(n time.Month) func(time.Time) (time.Time, time.Time) {
		return func(at time.Time) (time.Time, time.Time) {
			start := time.Date(at.Year(), at.Month()-(at.Month()-1)%n, 1, 0, 0, 0, 0, zone)
			return start, start.AddDate(0, int(n), 0)
		}
	}
	clock := func(minutes int) func(time.Time) (time.Time, time.Time) {
		return func(at time.Time) (time.Time, time.Time) {
			year, month, day := at.Date()
			start := (at.Hour()*60 + at.Minute()) / minutes * minutes
			return time.Date(year, month, day, 0, start, 0, 0, zone), time.Date(year, month, day, 0, start+minutes, 0, 0, zone)
		}
	}
	toTime := func(n int64) time.Time { return time.Unix(n*86400, 0).In(zone) }
	fromTime := func(at time.Time) int64 { return at.Unix() / 86400 }
	units := []func(time.Time) (time.Time, time.Time){months(12), months(3), months(1)}
	if ticks := t.TicksPerSecond(); ticks > 0 {
		toTime = func(n int64) time.Time { return time.Unix(n/ticks, n%ticks*(1e9/ticks)).In(zone) }
		fromTime = func(at time.Time) int64 { return at.Unix() * ticks }
		units = append(units, clock(24*60), clock(60), clock(1))
	}
	grids := make([]Grid, len(units))
	for i, unit := range units {
		grids[i] = func(value uint64) (uint64, uint64) {
			below, above := unit(toTime(ordinal.ToInt(value)))
			return ordinal.FromInt(fromTime(below)), ordinal.FromInt(fromTime(above))
		}
	}
	return grids
}
