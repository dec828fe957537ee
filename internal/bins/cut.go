// Package bins cuts keys into ordered ranges, and tells which range a row is in.
package bins

import (
	"math"
	"slices"
	"sort"

	"github.com/weftdb/weft/internal/ordinal"
)

// leeway is the least share of the target that a piece may have so that it can end on a round value.
const leeway = 0.6

// Cut divides sorted values into pieces of about target values, and returns the index at which each
// piece but the first starts. Equal values stay together, so a heavy one makes a large piece of its
// own. Cuts fall on the coarsest of the grids that keeps the sizes near the target.
func Cut(sorted *ordinal.List, target float64, grids []Grid) []int {
	c := cutter{sorted: sorted, target: max(target, 1), grids: grids}
	c.divide(0, sorted.Len())
	return c.starts
}

// Edges returns the value at which each of Cut's pieces starts: the roundest that lies in the gap.
// A piece of one repeated value is fenced in on both sides, so that its bin holds no value that the
// sample missed, and its rows can be divided in any way.
func Edges(sorted *ordinal.List, starts []int, grids []Grid) (edges ordinal.List) {
	from := 0
	for _, to := range append(slices.Clone(starts), sorted.Len()) {
		if from > 0 {
			edges.AppendFrom(sorted, from)
			for _, grid := range grids {
				if line, _ := grid(sorted.Numbers[from]); line > sorted.Numbers[from-1] && line <= sorted.Numbers[from] {
					edges.Numbers[len(edges.Numbers)-1] = line
					break
				}
			}
		}
		if to-from > 1 && sorted.At(from) == sorted.At(to-1) {
			edges.AppendFrom(sorted, from)
			if value := sorted.At(from); len(sorted.Texts) > 0 {
				edges.Texts = append(edges.Texts, value.S+"\x00")
			} else if value.N < math.MaxUint64 {
				edges.Numbers = append(edges.Numbers, value.N+1)
			}
		}
		from = to
	}
	return ordinal.List{Numbers: slices.Compact(edges.Numbers), Texts: slices.Compact(edges.Texts)}
}

type cutter struct {
	sorted *ordinal.List
	target float64
	grids  []Grid
	starts []int
}

func (c *cutter) divide(from, to int) {
	size := float64(to - from)
	if size <= (2-leeway)*c.target || c.sorted.At(from) == c.sorted.At(to-1) {
		return
	}
	pieces := max(2, math.Round(size/c.target))
	margin := int(math.Ceil(leeway * c.target))
	wanted := from + max(1, int(size*math.Floor(pieces/2)/pieces))
	at, found := c.roundCut(from+margin, wanted, to-margin)
	if !found {
		at = c.nearestCut(from, wanted, to)
	}
	c.divide(from, at)
	c.starts = append(c.starts, at)
	c.divide(at, to)
}

// roundCut looks between first and last for a line of the coarsest grid that has one there.
func (c *cutter) roundCut(first, wanted, last int) (at int, found bool) {
	if first > last {
		return 0, false
	}
	numbers := c.sorted.Numbers
	for _, grid := range c.grids {
		below, above := grid(numbers[wanted])
		for _, line := range []uint64{below, above} {
			if line <= numbers[first-1] || line > numbers[last] {
				continue
			}
			i := first + sort.Search(last-first, func(i int) bool { return numbers[first+i] >= line })
			if !found || max(i-wanted, wanted-i) < max(at-wanted, wanted-at) {
				at, found = i, true
			}
		}
		if found {
			break
		}
	}
	return at, found
}

// nearestCut returns the nearer end of the run of equal values around wanted.
func (c *cutter) nearestCut(from, wanted, to int) int {
	value := c.sorted.At(wanted)
	before := from + sort.Search(wanted-from, func(i int) bool { return c.sorted.At(from+i) == value })
	after := wanted + sort.Search(to-wanted, func(i int) bool { return c.sorted.At(wanted+i) != value })
	if before == from || after < to && after-wanted < wanted-before {
		return after
	}
	return before
}
