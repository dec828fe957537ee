package planner

import (
	"fmt"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/types"
)

const (
	// Slices may take this share of the layouts' bytes, and in a tiny dataset this many bytes.
	sliceShare      = 0.05
	leastSliceBytes = 64 << 10
	// The root of a small added segment may take this share, since one segment without slices makes a rollup scan.
	addedRootShare = 0.5
	// plannedShare of the budget is planned for, since the sizes are estimates.
	plannedShare = 0.85
	// A set of the root is merged in memory and read whole, so its slices times the fields are bounded.
	mostRootStats = 1 << 21
	// The default grain is the finest with at most this many units, of at least this many rows.
	mostDefaultUnits, fewestUnitRows = 4000, 64
	// sliceFileOverhead is the metadata of one field of one set in a partition's file.
	sliceFileOverhead = 80
)

// Slicing says which sets of slices a job computes.
type Slicing struct {
	// Grain is the one that was asked for or chosen. A set that does not fit has a coarser one.
	Grain string `json:"grain,omitempty"`
	// Root starts with the set by time alone, if there is one. It is merged from the partitions of RootLayout.
	Root       []manifest.SliceSet `json:"root,omitempty"`
	RootLayout int                 `json:"root_layout"`
	// TimeSource indexes a set of Root from which the one by time alone follows, or is -1.
	TimeSource int `json:"time_source"`
	// MostSlices bounds each set of Root.
	MostSlices int `json:"most_slices"`
	// Partitions has, for each layout, the sets that its partitions store.
	Partitions map[int][]manifest.SliceSet `json:"partitions,omitempty"`
}

// RootSliceRoom is what is left of a finished segment's budget for the slices of its root.
func RootSliceRoom(segment *manifest.Segment) int64 {
	var layouts, used int64
	for _, l := range segment.Layouts {
		layouts, used = layouts+l.Bytes, used+l.SliceBytes
	}
	return int64(rootBudget(segment, float64(layouts))) - used
}

// rootBudget is what a segment's slices may take if the root needs it. It is never more than the whole dataset's.
func rootBudget(segment *manifest.Segment, layoutBytes float64) float64 {
	share := sliceShare
	if making := segment.Making; making != nil && making.Added {
		share = min(addedRootShare, sliceShare*(1+float64(making.OtherRows)/float64(max(1, segment.Rows()))))
	}
	return max(share*layoutBytes, leastSliceBytes)
}

// TooManyValues refuses an entry that does not fit even with no split by time. It returns nil for an added segment, whose
// rows must be taken in whatever they hold: that does without the set, or with a larger one than was planned.
func TooManyValues(m *manifest.Manifest, entry, values, room int) error {
	if m.Segments[0].IsAdded() {
		return nil
	}
	return errs.New(errs.LimitExceeded, "SUMMARIZE BY %s has at least %d values, and there is room for %d", m.Structure.Entries[entry].Text, values, room).
		WithDetail("Slices may take 5%% of the layouts' bytes.").
		WithHint("Summarize by something coarser, or put this key in PARTITION BY.")
}

// slicePlanner spends a budget on sets, each at the finest grain that fits.
type slicePlanner struct {
	m     *manifest.Manifest
	sizes Sizes
	// seconds is the span of the time field, and values the number of each entry's, from the sample.
	seconds float64
	values  map[int]float64
	// left is what the sets so far leave of the budget.
	layoutBytes, budget, left float64
}

// ChooseSlices plans the slices, given a sample with a column for each field of each entry, and then the time field.
// The root's sets come first. What they leave goes to the partitions of layouts that are not cut by time already.
func ChooseSlices(m *manifest.Manifest, sizes Sizes, sample rows.Run, columns []int) (Slicing, error) {
	p, s := newSlicePlanner(m, sizes)
	structure := m.Structure
	var entries []int
	for e, entry := range structure.Entries {
		values, _ := new(slicing.Slicer).Values(rows.Runs{sample}, columns[:len(entry.Fields)])
		if columns = columns[len(entry.Fields):]; len(values) <= s.MostSlices {
			entries, p.values[e] = append(entries, e), float64(len(values))
		} else if err := TooManyValues(m, e, len(values), s.MostSlices); err != nil {
			return s, err
		}
	}
	if structure.TimeField != nil {
		p.measureTime(sample, columns[0])
	}
	return p.plan(s, entries), nil
}

// newSlicePlanner also returns a Slicing that has only its bounds.
func newSlicePlanner(m *manifest.Manifest, sizes Sizes) (*slicePlanner, Slicing) {
	p := &slicePlanner{m: m, sizes: sizes, values: map[int]float64{-1: 1}}
	p.layoutBytes = float64(m.Rows()) * sizes.Row.Encoded * float64(len(m.Structure.Layouts()))
	p.budget = rootBudget(&m.Segments[0], p.layoutBytes)
	p.left = plannedShare * p.budget
	most := max(16, int(min(p.budget/sizes.Row.Slice, mostRootStats/float64(len(m.Fields())))))
	return p, Slicing{TimeSource: -1, MostSlices: most, Partitions: map[int][]manifest.SliceSet{}}
}

// plan gives sets to some entries, whose values have been counted.
func (p *slicePlanner) plan(s Slicing, entries []int) Slicing {
	m := p.m
	slices.SortStableFunc(entries, func(a, b int) int { return int(p.values[a] - p.values[b]) })
	if m.Structure.TimeField != nil {
		s.Grain, entries = string(p.chooseGrain()), append([]int{-1}, entries...)
	}
	s.Root = p.fit(entries, slicing.Grain(s.Grain), 1, float64(s.MostSlices), true)
	if len(s.Root) > 1 && s.Root[0].Entry < 0 && s.Root[1].Grain == s.Root[0].Grain {
		s.TimeSource = 1
	}

	p.left -= plannedShare * (p.budget - max(sliceShare*p.layoutBytes, leastSliceBytes))
	firsts := map[int]bool{}
	for l, layout := range m.Structure.Layouts() {
		if p.cutsByTime(layout.First) {
			s.RootLayout = l
		} else if !firsts[layout.First] {
			firsts[layout.First] = true
			s.Partitions[l] = p.fit(entries, slicing.Grain(s.Grain), math.Ceil(float64(m.Rows())/p.sizes.PartitionRows), p.sizes.PartitionRows/fewestUnitRows, false)
		}
	}
	return s
}

// cutsByTime reports whether a partitioning is the time field, or computed from it alone.
func (p *slicePlanner) cutsByTime(partitioning int) bool {
	fields, field := p.m.Structure.Partitionings[partitioning].Fields, p.m.Structure.TimeField
	return field != nil && len(fields) == 1 && (fields[0] == *field || fields[0] >= len(p.m.Columns) && p.m.Fields()[fields[0]].Type.IsCalendar())
}

func (p *slicePlanner) measureTime(sample rows.Run, column int) {
	calendar := slicing.CalendarOf(p.m)
	var times rows.Vector
	times.Load(rows.Runs{sample}, column)
	sorted := slices.DeleteFunc(times.SortedValues().Numbers, func(n uint64) bool { return !ordinal.Finite(calendar.Type, ordinal.Value{N: n}) })
	// A few stray times add a few units, not the years between.
	if stray := len(sorted) / 1000; len(sorted) > 0 {
		p.seconds = float64(calendar.Seconds(sorted[len(sorted)-1-stray]) - calendar.Seconds(sorted[stray]))
	}
}

func (p *slicePlanner) chooseGrain() slicing.Grain {
	if asked := p.m.Structure.TimeGrain; asked != "" {
		return slicing.Grain(asked)
	}
	// Finer units than most of the rows have would slow every rollup and serve few.
	grain := slicing.Grains[0]
	if p.m.Segments[0].IsAdded() && p.m.Segments[0].Making.Grain != "" {
		if grain = slicing.Grain(p.m.Segments[0].Making.Grain); grain.Seconds() > slicing.Grain("day").Seconds() {
			grain = "day"
		}
	}
	if slicing.CalendarOf(p.m).Type.ID == types.Date {
		grain = "day"
	}
	// Days are kept even when they are small, since more queries ask for them than for any other unit.
	for ; grain != "year"; grain = grain.Coarser() {
		if units := p.units(grain); units <= mostDefaultUnits && (grain == "day" || units*fewestUnitRows <= float64(p.m.Rows())) {
			break
		}
	}
	return grain
}

func (p *slicePlanner) units(grain slicing.Grain) float64 {
	if grain == "" {
		return 1
	}
	return math.Ceil(p.seconds/grain.Seconds()) + 1
}

// fit gives each entry a set in each of some nodes. It coarsens the largest set until all fit, and
// leaves one out that is too large even with no time, unless all are needed.
func (p *slicePlanner) fit(entries []int, grain slicing.Grain, nodes, mostSlices float64, needed bool) (sets []manifest.SliceSet) {
	count := func(s manifest.SliceSet) float64 {
		return min(p.units(slicing.Grain(s.Grain))*p.values[s.Entry], float64(p.m.Rows())/nodes)
	}
	size := func(s manifest.SliceSet) float64 {
		return nodes * (count(s)*p.sizes.Row.Slice + sliceFileOverhead*float64(len(p.m.Columns)))
	}
	for _, entry := range entries {
		sets = append(sets, manifest.SliceSet{Entry: entry, Grain: string(grain)})
	}
	for {
		total, largest := 0.0, -1
		for i, s := range sets {
			total += size(s)
			// Time alone serves more queries than any entry, so it gives way later.
			weight := func(s manifest.SliceSet) float64 { return count(s) * float64(1+3*min(1, s.Entry+1)) }
			if (s.Grain != "" || !needed) && (largest < 0 || weight(s) > weight(sets[largest])) {
				largest = i
			}
		}
		if largest < 0 || total <= p.left && count(sets[largest]) <= mostSlices {
			p.left -= total
			return sets
		}
		s := &sets[largest]
		coarser := string(slicing.Grain(s.Grain).Coarser())
		if s.Grain == "" || coarser == "" && s.Entry < 0 {
			sets = slices.Delete(sets, largest, largest+1)
		} else {
			s.Grain = coarser
		}
	}
}

// CoarsenedSlices says which sets of a finished version are coarser than was asked.
func CoarsenedSlices(m *manifest.Manifest, planned Slicing) (notices []string) {
	if m.Segments[0].IsAdded() && m.Segments[0].Making.OtherRows > m.Rows() {
		return nil
	}
	for _, set := range m.Segments[0].SliceSets {
		if set.Grain == planned.Grain || set.Entry < 0 && m.Structure.TimeGrain == "" {
			continue
		}
		what, how := "time", "by "+set.Grain
		if set.Entry >= 0 {
			what = m.Structure.Entries[set.Entry].Text
		}
		if set.Grain == "" {
			how = "for all time"
		}
		notices = append(notices, fmt.Sprintf("slices of %s are stored %s, since by %s they would not fit their budget", what, how, planned.Grain))
	}
	return notices
}
