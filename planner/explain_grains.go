package planner

import (
	"context"
	"slices"
	"sort"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/summary"
)

const (
	// A grain is tried on this many units in a row, and may be cut in one of unitsPerCut, as when the clocks change.
	triedUnits, unitsPerCut = 64, 48
	// Slices spare a scan only if a range of time holds about this many of their units, since those at its ends are cut.
	unitsPerRange = 4
)

// findGrains tries the query's keys and conditions of time on units of each grain, from the longest.
func (a *sliceAdviser) findGrains(ctx context.Context) error {
	a.calendars = []servingGrains{{grains: []slicing.Grain{""}}}
	if a.clock < 0 {
		return nil
	}
	whole, err := a.wholeColumn(ctx, a.clock)
	if err != nil || whole.Count() == 0 {
		return err
	}
	calendar := slicing.Calendar{Type: a.fields[a.clock].Type}
	first, last := whole.Ranks().Quantile(0.001), whole.Ranks().Quantile(0.999)
	if !ordinal.Finite(calendar.Type, first) || !ordinal.Finite(calendar.Type, last) {
		return nil
	}
	a.seconds, a.calendars = float64(calendar.Seconds(last.N)-calendar.Seconds(first.N)), nil
	grains := append(slices.Clone(slicing.Grains), "")
	slices.Reverse(grains)
	for _, calendar.Zone = range a.zones() {
		var serving servingGrains
		if calendar.Type.IsZoned() {
			serving.zone = calendar.Zone.String()
		}
		for _, grain := range grains {
			if serves, err := a.serves(ctx, grain, unitsOf(calendar, grain, first.N, last.N)); err != nil {
				return err
			} else if serves {
				serving.grains = append(serving.grains, grain)
			}
		}
		a.calendars = append(a.calendars, serving)
	}
	return nil
}

// unitsOf returns the bounds of the first units of a grain between two times.
func unitsOf(calendar slicing.Calendar, grain slicing.Grain, first, last uint64) (units []*summary.Stats) {
	for low := first; low <= last && len(units) < triedUnits; {
		length := last - low + 1
		if grain != "" {
			number := calendar.Number(grain, low)
			length = uint64(sort.Search(int(length), func(n int) bool { return calendar.Number(grain, low+uint64(n)) != number }))
		}
		units = append(units, &summary.Stats{Rows: 1, Min: ordinal.Value{N: low}, Max: ordinal.Value{N: low + length - 1}})
		low += length
	}
	return units
}

// serves reports whether the keys are constant, and the conditions decided, in nearly all of some units.
func (a *sliceAdviser) serves(ctx context.Context, grain slicing.Grain, units []*summary.Stats) (bool, error) {
	l := &level{rows: slices.Repeat([]int64{1}, len(units)), stats: func(context.Context, int) ([]*summary.Stats, error) { return units, nil }}
	cut := make([]bool, len(units))
	if slices.Contains(a.rollup.keyFields, a.clock) {
		keys, err := a.rollup.keyValues(ctx, l, a.clock, slices.Repeat([]bool{true}, len(units)))
		if err != nil {
			return false, err
		}
		for i, key := range keys {
			cut[i] = key.varies()
		}
	}
	for _, c := range a.conditions {
		if !slices.Equal(c.fields, []int{a.clock}) {
			continue
		}
		if share := float64(a.read.RowsScanned) / float64(a.Manifest.Rows()); c.served && unitsPerRange*grain.Seconds() > share*a.seconds {
			return false, nil
		}
		verdicts, err := judgeAll(ctx, c.test, l)
		if err != nil {
			return false, err
		}
		for i, v := range verdicts {
			cut[i] = cut[i] || !c.served && !v.inside(1) && !v.outside()
		}
	}
	return unitsPerCut*len(slices.DeleteFunc(cut, func(is bool) bool { return !is })) <= len(units), nil
}
