package planner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/hilbert"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/slicing"
)

// sliceAdviser foresees the slices of other structures, by the rules that STRUCTURE plans them with.
type sliceAdviser struct {
	*explainer
	clock int
	// seconds is the span of the clock, and calendars are the zones to try, starting with the dataset's own.
	seconds   float64
	calendars []servingGrains
	sizes     Sizes
	// values has the number of each entry's.
	values map[int]float64
}

// servingGrains are those whose slices, counted in a zone, would answer most of the query.
type servingGrains struct {
	zone   string
	grains []slicing.Grain
}

func (x *explainer) newSliceAdviser(ctx context.Context, clock int) (*sliceAdviser, error) {
	a := &sliceAdviser{explainer: x, clock: clock, values: map[int]float64{-1: 1}}
	for e, entry := range x.Manifest.Structure.Entries {
		s, err := x.splitFor(ctx, []use{{fields: entry.Fields}}, false)
		if a.values[e] = s.values; err != nil {
			return nil, err
		}
	}
	if err := a.measureSlices(ctx); err != nil {
		return nil, err
	}
	err := a.findGrains(ctx)
	// STRUCTURE goes by a sample. If it coarsened a set that would seem to fit, it takes a slice to be larger.
	const mostSteps, step = 8, 1.25
	for i := 0; i < mostSteps && coarsens(a.foresee(x.Manifest.Structure, a.values).Root, x.largestSegment().SliceSets); i++ {
		a.sizes.Row.Slice *= step
	}
	return a, err
}

// coarsens reports whether some entry has a longer unit in the second sets than in the first.
func coarsens(before, after []manifest.SliceSet) bool {
	return slices.ContainsFunc(before, func(set manifest.SliceSet) bool {
		return slices.ContainsFunc(after, func(other manifest.SliceSet) bool {
			return other.Entry == set.Entry && slicing.Grain(other.Grain).Seconds() > slicing.Grain(set.Grain).Seconds()
		})
	})
}

// measureSlices sizes a slice by those of the root, or by the types if those are too few. It errs on the large side.
func (a *sliceAdviser) measureSlices(ctx context.Context) error {
	const enough, margin = 100, 1.5
	const keyBytes, numberBytes, otherBytes = 12, 20, 4
	segment, count := a.largestSegment(), 0
	for i, set := range segment.SliceSets {
		groups, err := a.Cache.Groups(ctx, segment.Slices)
		if err != nil {
			return err
		}
		keys, err := groups[i].SliceKeys(ctx)
		if err != nil {
			return err
		}
		count, a.values[set.Entry] = count+len(keys.Slices), float64(len(keys.Values))
	}
	layout, rows := segment.Layouts[0], float64(segment.Rows())
	a.sizes = Sizes{PartitionRows: rows / float64(layout.Partitions)}
	a.sizes.Row.Encoded, a.sizes.Row.Slice = float64(layout.Bytes)/rows, keyBytes
	for _, field := range a.fields {
		if a.sizes.Row.Slice += otherBytes; field.Type.IsNumber() {
			a.sizes.Row.Slice += numberBytes
		}
	}
	if count >= enough {
		a.sizes.Row.Slice = margin * float64(segment.Slices.Size) / float64(count)
	}
	return nil
}

// stored returns the root's set that splits by some fields and by the finest unit, or nil.
func (a *sliceAdviser) stored(s split) *manifest.SliceSet {
	sets := a.largestSegment().SliceSets
	if i := a.rollup.bestSet(&sets, s.fields); i >= 0 {
		return &sets[i]
	}
	return nil
}

// has reports whether the root has slices that serve a split.
func (a *sliceAdviser) has(s split) bool {
	set := a.stored(s)
	return set != nil && a.clock == a.timeField() && slices.Contains(a.calendars[0].grains, slicing.Grain(set.Grain))
}

// noteMissing says what the slices lack. Confined is set if a condition on some other key than time narrows the query.
func (a *sliceAdviser) noteMissing(needed split, confined bool) {
	subject := "Slices"
	if len(needed.fields) > 0 {
		subject += " of " + needed.String()
	}
	switch set := a.stored(needed); {
	case a.clock != a.timeField():
		a.note("Slices are split by time only if one is in PARTITION BY, which %s is not.", a.fieldName(a.clock))
	case set == nil && len(needed.fields) > 0:
		a.note("No summary is split by %s.", needed)
	case set == nil:
	case !a.has(needed) && set.Grain == "":
		a.note("%s are not split by time.", subject)
	case !a.has(needed) && a.Manifest.Structure.CalendarZone != "":
		a.note("%s are by %s in %s, and the query cuts through them.", subject, set.Grain, a.Manifest.Structure.CalendarZone)
	case !a.has(needed):
		a.note("%s are by %s, and the query cuts through them.", subject, set.Grain)
	case confined:
		a.note("%s are for all of the dataset, or of a partition if there was room, and the query takes a part.", subject)
	case slices.ContainsFunc(a.segments, func(s *manifest.Segment) bool { return !slices.Contains(s.SliceSets, *set) }):
		a.note("%s are coarser or missing in a segment that was added later.", subject)
	default:
		a.note("The query cuts through some slices, and their rows are scanned.")
	}
}

// foresee plans the slices of a structure.
func (a *sliceAdviser) foresee(s *manifest.Structure, values map[int]float64) Slicing {
	m := *a.Manifest
	m.Structure = s
	p, planned := newSlicePlanner(&m, a.sizes)
	p.seconds, p.values = a.seconds, values
	entries := make([]int, len(s.Entries))
	for e := range entries {
		entries[e] = e
	}
	return p.plan(planned, entries)
}

func (a *sliceAdviser) mostSlices() float64 {
	_, planned := newSlicePlanner(a.Manifest, a.sizes)
	return float64(planned.MostSlices)
}

// advise looks for the least change that gives a split slices of a grain that serves: in the root, or in partitions.
func (a *sliceAdviser) advise(wanted split, inPartitions bool) bool {
	s, entry := a.withEntry(wanted)
	if s == nil || wanted.values > a.mostSlices() {
		return false
	}
	values := map[int]float64{entry: wanted.values}
	for e, count := range a.values {
		values[e] = count
	}
	for _, calendar := range a.calendars {
		serves := func(set manifest.SliceSet) bool {
			return set.Entry == entry && slices.Contains(calendar.grains, slicing.Grain(set.Grain))
		}
		for _, grain := range append([]slicing.Grain{slicing.Grain(a.Manifest.Structure.TimeGrain)}, calendar.grains...) {
			s.TimeGrain, s.CalendarZone = string(grain), calendar.zone
			planned := a.foresee(s, values)
			sets := planned.Root
			if inPartitions {
				sets = planned.Partitions[slices.IndexFunc(s.Layouts(), func(l manifest.Layout) bool { return l.Name == a.read.Layout })]
			}
			if slices.ContainsFunc(sets, serves) && a.changes(s, planned, entry) {
				if coarsens(a.largestSegment().SliceSets, planned.Root) && coarsens(a.foresee(a.Manifest.Structure, a.values).Root, planned.Root) {
					a.note("To make room for more slices, others may be kept by a longer unit.")
				}
				a.adviseStructure(s)
				return true
			}
		}
	}
	return false
}

// withEntry returns a copy of the structure that has the clock and an entry for a split, or nil if it has no room for them.
func (a *sliceAdviser) withEntry(wanted split) (s *manifest.Structure, entry int) {
	s = new(*a.Manifest.Structure)
	if a.clock != a.timeField() {
		if s = a.withPartitioning(a.clock); s == nil {
			return nil, 0
		}
		s.TimeField = &a.clock
	}
	entry = slices.IndexFunc(s.Entries, func(e manifest.Partitioning) bool {
		return slices.Equal(slices.Sorted(slices.Values(e.Fields)), slices.Sorted(slices.Values(wanted.fields)))
	})
	if entry >= 0 || len(wanted.fields) == 0 {
		return s, entry
	}
	if len(s.Entries) == mostEntries || len(wanted.fields) > hilbert.MaxAxes {
		return nil, 0
	}
	s.Entries = append(slices.Clone(s.Entries), manifest.Partitioning{Text: wanted.String(), Fields: wanted.fields})
	return s, len(s.Entries) - 1
}

// changes is false for a structure that asks no more of an entry than the present one did. What did not fit then would not now.
func (a *sliceAdviser) changes(s *manifest.Structure, planned Slicing, entry int) bool {
	now := a.Manifest.Structure
	if entry == len(now.Entries) || len(s.Partitionings) > len(now.Partitionings) || s.CalendarZone != now.CalendarZone {
		return true
	}
	return slicing.Grain(planned.Grain).Seconds() < slicing.Grain(a.foresee(now, a.values).Grain).Seconds()
}

// zones are the dataset's own, and the connection's if the clock is an instant.
func (a *sliceAdviser) zones() []*time.Location {
	if !a.fields[a.clock].Type.IsZoned() {
		return []*time.Location{time.UTC}
	}
	own, err := time.LoadLocation(cmp.Or(a.Manifest.Structure.CalendarZone, a.Zone.String()))
	if err != nil || own.String() == a.Zone.String() {
		return []*time.Location{a.Zone}
	}
	return []*time.Location{own, a.Zone}
}
