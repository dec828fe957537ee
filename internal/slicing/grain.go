// Package slicing splits exact statistics by calendar unit and by the values of some fields.
package slicing

import (
	"math"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// Grain is a calendar unit. The empty one is all of time.
type Grain string

// Grains are in order, from the finest.
var Grains = []Grain{"minute", "hour", "day", "week", "month", "quarter", "year"}

// Coarser is the next grain whose units are made of whole units of this one.
func (g Grain) Coarser() Grain {
	switch g {
	case "day":
		return "month"
	case "week", "year", "":
		return ""
	}
	return Grains[slices.Index(Grains, g)+1]
}

// Seconds is about the length of a unit.
func (g Grain) Seconds() float64 {
	const day = 86400
	if g == "" {
		return math.Inf(1)
	}
	return []float64{60, 3600, day, 7 * day, 30.4 * day, 91.3 * day, 365.25 * day}[slices.Index(Grains, g)]
}

// Calendar numbers the units of a field's values. Which rows share a unit affects only how useful
// slices are: what a query concludes about a unit comes from the unit's measured bounds.
type Calendar struct {
	Type types.Type
	// Zone counts only for an instant.
	Zone *time.Location
}

// These number the units of NULL and of the infinities.
const (
	nullUnit                 = math.MinInt64
	earliestUnit, latestUnit = math.MinInt64 + 1, math.MaxInt64
)

// Seconds is a finite value's distance from 1970.
func (c Calendar) Seconds(value uint64) int64 {
	if c.Type.ID == types.Date {
		return ordinal.ToInt(value) * 86400
	}
	return ordinal.FloorDivide(ordinal.ToInt(value), c.Type.TicksPerSecond())
}

// Number is that of a value's unit.
func (c Calendar) Number(grain Grain, value uint64) int64 {
	number, _ := c.unit(grain, value)
	return number
}

// unit returns the number of a value's unit, and a second before which later values are in it too.
func (c Calendar) unit(grain Grain, value uint64) (number, until int64) {
	switch {
	case grain == "":
		return 0, math.MaxInt64
	case !ordinal.Finite(c.Type, ordinal.Value{N: value}) && ordinal.ToInt(value) < 0:
		return earliestUnit, math.MinInt64
	case !ordinal.Finite(c.Type, ordinal.Value{N: value}):
		return latestUnit, math.MinInt64
	}
	second, offset, change := c.Seconds(value), 0, int64(math.MaxInt64)
	if c.Type.IsZoned() {
		at := time.Unix(second, 0).In(c.Zone)
		_, offset = at.Zone()
		if _, end := at.ZoneBounds(); !end.IsZero() {
			change = end.Unix()
		}
	}
	local := second + int64(offset)
	if grain == "minute" || grain == "hour" {
		// These are numbered by the instant that they start, so an hour that is repeated is two units.
		length := int64(grain.Seconds())
		start := ordinal.FloorDivide(local, length)*length - int64(offset)
		return start, min(change, start+length)
	}
	day := ordinal.FloorDivide(local, 86400)
	until = min(change, (day+1)*86400-int64(offset))
	year, month, _ := time.Unix(local, 0).UTC().Date()
	switch months := int64(year)*12 + int64(month) - 1; grain {
	case "day":
		return day, until
	case "week":
		// Weeks start on Monday, and 1970 on a Thursday.
		return ordinal.FloorDivide(day+3, 7), until
	case "month":
		return months, until
	case "quarter":
		return ordinal.FloorDivide(months, 3), until
	}
	return int64(year), until
}
