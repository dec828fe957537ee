package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// With more boundary partitions than this, a layout's cells are looked at only if it could well win.
const alwaysRefined = 512

// If a condition splits more partitions than this, it is unlikely to fall between the cells of most.
const manySplit = 32

// A layout that may have matches in this many times as many partitions as another is not looked at.
const hopeless = 16

// On S3, one more round trip takes about as long as reading this much, and each request in it as long as this.
const roundTripBytes, requestBytes = 512 << 10, 16 << 10

// request is what a read needs.
type request struct {
	filter Filter
	// columns are those that a scan would read.
	columns []int
	// first, if set, says that only some of the matching rows are needed.
	first *firstRows
	// rollup is the one that asks, if any does.
	rollup *rollup
	// counting is set if a node's exact number of matches may be enough.
	counting bool
	// summarize, if set, is offered nodes that may hold a match. It says how each is answered with no
	// scan, or gives nil for it.
	summarize func(ctx context.Context, nodes []node, l *level, verdicts []verdict) ([]*answer, error)
}

// answer is a node that is not scanned.
type answer struct {
	node node
	// For a rollup, rows counts the matches and keys has each field that groups, unless sliced is set and splits by it.
	rows   int64
	keys   []keyValue
	sliced *slicedAnswer
}

// choice is how a segment is read, in one of its layouts.
type choice struct {
	segment *manifest.Segment
	layout  *manifest.Layout
	answers []*answer
	// scanned has cells, and whole partitions.
	scanned []node
	bytes   int64

	// boundary has the partitions whose cells are yet to be judged, and boundaryBytes their size.
	boundary      []node
	boundaryBytes int64
	// splitBytes is the size of those in which only some rows match.
	splitBytes int64
}

// contest is the ways to read one segment.
type contest struct {
	// best is set once a choice has been judged down to its cells.
	best    *choice
	segment *manifest.Segment
	// groups are those of each layout's index that may hold a match.
	groups [][]*tree.Group
	// choices are judged down to their partitions.
	choices []*choice
}

// choose plans each segment in the layout that leaves the fewest bytes to read. The segments go down their
// trees together, so that many take no more round trips, and no more questions to DuckDB, than one does.
func (d *Dataset) choose(ctx context.Context, segments []*manifest.Segment, r *request) ([]*choice, error) {
	if r.summarize == nil {
		d.openIndexes(ctx, segments, true)
	}
	roots, err := d.roots(ctx, segments)
	if err != nil {
		return nil, err
	}
	whole, contests := make([]*choice, len(segments)), make([]contest, len(segments))
	for i, segment := range segments {
		whole[i] = &choice{segment: segment, layout: &segment.Layouts[0]}
		contests[i] = contest{segment: segment, best: whole[i]}
	}
	var open []*contest
	var openSegments []*manifest.Segment
	err = d.sift(ctx, r, whole, roots, func(_ *choice, root node, _ bool, _ int64) {
		c := &contests[slices.Index(segments, root.segment)]
		c.best, open, openSegments = nil, append(open, c), append(openSegments, c.segment)
	})
	if err == nil {
		err = d.countCovered(ctx, r.filter, whole)
	}
	if err == nil && len(open) > 0 {
		d.openIndexes(ctx, openSegments, false)
		if err = d.tryLayouts(ctx, r, open); err == nil {
			err = d.tryCells(ctx, r, open)
		}
	}
	for i, c := range contests {
		whole[i] = c.best
	}
	return whole, err
}

// tryLayouts judges the partitions of each layout that has a chance.
func (d *Dataset) tryLayouts(ctx context.Context, r *request, contests []*contest) error {
	for _, c := range contests {
		for l := range c.segment.Layouts {
			groups, err := d.groupsFor(ctx, &c.segment.Layouts[l], r.filter)
			if c.groups = append(c.groups, groups); err != nil {
				return err
			}
		}
	}
	for l := range contests[0].groups {
		var round []*choice
		var groups [][]*tree.Group
		for _, c := range contests {
			layout, count := &c.segment.Layouts[l], countNodes(c.groups[l])
			farBehind := slices.ContainsFunc(c.groups, func(other []*tree.Group) bool { return count > hopeless*max(countNodes(other), alwaysRefined) })
			if c.best == nil && !farBehind && !d.slicesCostMore(r, layout, count, c.choices) {
				next := &choice{segment: c.segment, layout: layout}
				c.choices, round, groups = append(c.choices, next), append(round, next), append(groups, c.groups[l])
			}
		}
		if err := d.siftPartitions(ctx, r, round, groups); err != nil {
			return err
		}
		for _, c := range contests {
			if last := len(c.choices) - 1; last >= 0 && c.choices[last].bytes+c.choices[last].boundaryBytes == 0 {
				c.best, c.choices = c.choices[last], nil
			}
		}
	}
	return nil
}

// tryCells judges the cells of each segment's likeliest choice, and then of those that may still beat it.
func (d *Dataset) tryCells(ctx context.Context, r *request, contests []*contest) error {
	// Of layouts that look alike so far, the first goes first: it has the Bloom filters.
	roughly := func(c *choice) int64 {
		if c.layout.BloomBytes > 0 {
			return (c.bytes + c.boundaryBytes) / 2
		}
		return c.bytes + c.boundaryBytes
	}
	for _, c := range contests {
		slices.SortStableFunc(c.choices, func(a, b *choice) int { return cmp.Compare(roughly(a), roughly(b)) })
	}
	for rank := range contests[0].groups {
		var round []*choice
		var tried []*contest
		for _, c := range contests {
			if rank < len(c.choices) && (rank == 0 || d.mayWin(c.choices[rank], c.best)) {
				round, tried = append(round, c.choices[rank]), append(tried, c)
			}
		}
		if err := d.siftCells(ctx, r, round...); err != nil {
			return err
		}
		for i, c := range tried {
			if rank == 0 || round[i].bytes < c.best.bytes {
				c.best = round[i]
			}
		}
	}
	return nil
}

// openIndexes reads the footers of some segments' indexes, and perhaps their roots, in one round trip.
func (d *Dataset) openIndexes(ctx context.Context, segments []*manifest.Segment, withRoots bool) {
	var refs []store.Ref
	for i := 0; i < len(segments) && d.Cache.Remote(); i++ {
		if withRoots {
			refs = append(refs, segments[i].Summary)
		}
		for _, layout := range segments[i].Layouts {
			refs = append(refs, layout.Index)
		}
	}
	d.ahead(len(refs), func(ctx context.Context, i int) error { return errorOf(d.Cache.Groups(ctx, refs[i])) }).reach(ctx, 0)
}

// slicesCostMore reports whether an earlier choice reads far less than the slices of so many of a layout's partitions take to fetch.
func (d *Dataset) slicesCostMore(r *request, layout *manifest.Layout, partitions int, earlier []*choice) bool {
	// Slices are fetched once and serve many queries.
	const reuses = 8
	if !d.Cache.Remote() || r.summarize == nil || d.NoSummaries || layout.SliceBytes == 0 {
		return false
	}
	cost := layout.SliceBytes / int64(layout.Partitions) * int64(partitions) / reuses
	return slices.ContainsFunc(earlier, func(c *choice) bool { return c.bytes+c.boundaryBytes < cost })
}

// mayWin reports whether it is worth judging the cells of a choice's boundary, given the best choice so far.
func (d *Dataset) mayWin(c, best *choice) bool {
	likely := c.bytes
	oneCellEach := func(bytes int64) int64 { return bytes * int64(c.layout.Partitions) / c.layout.Cells }
	switch {
	case len(c.boundary) > alwaysRefined:
		likely += oneCellEach(c.boundaryBytes)
	case d.Cache.Remote() && len(c.boundary) > 0:
		likely += oneCellEach(c.splitBytes) + roundTripBytes + requestBytes*int64(len(c.boundary))
	case len(c.boundary) > manySplit && c.layout.BloomBytes == 0:
		likely += oneCellEach(c.splitBytes) / 2
	}
	return likely < best.bytes
}

// countCovered credits slices of a root with only the cells that lie in the times asked for.
func (d *Dataset) countCovered(ctx context.Context, filter Filter, choices []*choice) error {
	onTime := Filter{slices.DeleteFunc(slices.Clone(filter.conjuncts), func(c conjunct) bool { return !slices.Equal(c.fields, []int{d.timeField()}) })}
	layout := slices.IndexFunc(choices[0].segment.Layouts, func(l manifest.Layout) bool {
		return slices.Equal(d.Manifest.Structure.Partitionings[l.First].Fields, []int{d.timeField()})
	})
	if len(onTime.conjuncts) == 0 || layout < 0 || d.NoPruning {
		return nil
	}
	var counted []*manifest.Segment
	for _, c := range choices {
		if c.layout = &c.segment.Layouts[layout]; len(c.answers) == 0 {
			continue
		}
		// A count is not worth judging a large index for.
		if c.answers[0].node.cells = c.layout.Cells; c.answers[0].sliced != nil && c.layout.Partitions <= 2*alwaysRefined {
			counted = append(counted, c.segment)
		}
	}
	partitions, err := d.partitions(ctx, layout, Filter{}, counted...)
	if err != nil || len(partitions) == 0 {
		return err
	}
	verdicts, err := judgeAll(ctx, onTime.test(), d.levelOf(partitions))
	for p, v := range verdicts {
		if v.outside() {
			choiceOf(choices, partitions[p]).answers[0].node.cells -= partitions[p].cells
		}
	}
	return err
}
