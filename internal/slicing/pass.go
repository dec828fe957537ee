package slicing

import (
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// Merging one group into a slice costs about as much as adding this many rows to it.
const rowsPerMerge = 8

// Pass fills in sets with one pass over a column. It computes groups that are fine enough for
// all of its sets, and merges those into each.
type Pass struct {
	groupOf Coded
	sizes   []int64
	groups  func() [][]int32
	sets    []*Set
	// sliceOf gives, for each set, the slice of each group.
	sliceOf [][]int32
}

// Plan adds a set, given each row's slice, to a pass that it can share, or to a new one.
func (s *Slicer) Plan(passes []*Pass, set *Set, sliceOf Coded) []*Pass {
	for _, p := range passes {
		if min(len(p.sizes), len(set.Slices)) > len(sliceOf)/rowsPerMerge/(len(p.sets)+1) {
			continue
		}
		var before, mine []int32
		var sizes []int64
		s.cross(p.groupOf, sliceOf, len(set.Slices), func(group, slice int32, rows int64) {
			before, mine, sizes = append(before, group), append(mine, slice), append(sizes, rows)
		})
		if len(sizes)*(len(p.sets)+1)*rowsPerMerge > len(sliceOf) {
			continue
		}
		for i, old := range p.sliceOf {
			p.sliceOf[i] = pick(old, before)
		}
		copy(p.groupOf, s.tally.Codes)
		p.sizes, p.sets, p.sliceOf = sizes, append(p.sets, set), append(p.sliceOf, mine)
		return passes
	}
	p := &Pass{groupOf: sliceOf, sizes: set.sizes(), sets: []*Set{set}, sliceOf: [][]int32{rows.Identity(nil, len(set.Slices))}}
	p.groups = sync.OnceValue(func() [][]int32 { return rows.ByGroup(p.groupOf, p.sizes) })
	return append(passes, p)
}

// Fill computes one field's statistics in every set.
func (p *Pass) Fill(grouper *summary.Grouper, field int, t types.Type, column *rows.Vector) {
	groups := grouper.Stats(t, column, p.groups())
	for i, set := range p.sets {
		if len(p.sets) == 1 {
			set.Stats[field] = groups
			return
		}
		stats := slices.Grow(set.Stats[field], len(set.Slices))[:len(set.Slices)]
		for group, slice := range p.sliceOf[i] {
			stats[slice].Add(t, &groups[group])
		}
		set.Stats[field] = stats
	}
}
