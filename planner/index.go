package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// heldColumns are those of the dataset that an index holds, in the order of its keyindex.Shape.
type heldColumns struct {
	index *manifest.Index
	keys  keyColumns
	// held has the keys, and then the included columns.
	held []int
}

func indexesOf(m *manifest.Manifest) []heldColumns {
	all := make([]heldColumns, len(m.Indexes))
	for i := range all {
		h := &all[i]
		add := func(name string) {
			if column := types.Find(m.Columns, name); !slices.Contains(h.held, column) {
				h.held = append(h.held, column)
			}
		}
		h.index = &m.Indexes[i]
		for _, key := range h.index.Keys {
			add(key.Column)
		}
		h.keys = slices.Clone(h.held)
		for _, name := range h.index.Include {
			add(name)
		}
	}
	return all
}

func (h heldColumns) holds(columns []int) bool {
	return !slices.ContainsFunc(columns, func(column int) bool { return !slices.Contains(h.held, column) })
}

func (d *Dataset) isIndexed(field int) bool {
	return slices.ContainsFunc(d.indexes, func(h heldColumns) bool { return slices.Contains(h.held, field) })
}

// Why an index is not used.
const (
	errNoKey        obstacle = "no condition narrows its first key"
	errManyMatches  obstacle = "too many rows match"
	errSpread       obstacle = "the matches lie in nearly every row group that is read without it"
	errLessWithout  obstacle = "summaries or pruning leave less to read"
	errOtherIndex   obstacle = "another index does better"
	errNotBuilt     obstacle = "it is not built for some of the rows"
	errPruningOff   obstacle = "weft.pruning is off"
	errNotEvaluated obstacle = "a condition fails on some of its entries"
)

// addIndexed plans the segments that an index may help with, and returns the others.
func (p *Plan) addIndexed(ctx context.Context, r *request) (others []*manifest.Segment, err error) {
	if len(p.d.indexes) == 0 {
		return p.d.segments, nil
	}
	ahead := p.d.aheadToEntries(r.filter)
	for i, segment := range p.d.segments {
		var planned bool
		if ahead.reach(ctx, i); p.d.indexed[p.d.Manifest] != nil {
			err = p.addIndexTable(ctx, segment, r)
		} else if planned, err = p.addSegment(ctx, segment, r); !planned {
			others = append(others, segment)
		}
		if err != nil {
			return nil, err
		}
	}
	return others, nil
}

// aheadToEntries loads the nodes that lead to a filter's keys in each segment, and their pages if those are few.
func (d *Dataset) aheadToEntries(filter Filter) *lookAhead {
	type selected struct {
		index     *manifest.Index
		shape     *keyindex.Shape
		selection keyindex.Selection
	}
	var wanted []selected
	for i := 0; i < len(d.indexes) && d.Cache.Remote() && len(d.segments) > 1 && !d.NoPruning; i++ {
		cases := d.indexes[i].keys.casesOf(filter)
		shape, err := keyindex.NewShape(d.Manifest.Columns, d.indexes[i].index)
		if err == nil && depthOf(cases) > 0 {
			wanted = append(wanted, selected{d.indexes[i].index, shape, shape.Select(rangesOf(cases)...)})
		}
	}
	return d.ahead(len(d.segments)*min(1, len(wanted)), func(ctx context.Context, i int) error {
		for _, w := range wanted {
			if built := d.segments[i].Built(w.index); built != nil {
				reader := keyindex.NewReader(d.Cache, w.shape, built)
				if e, err := reader.Estimate(ctx, w.selection); err == nil && e.Pages <= mostHeldPages {
					reader.Read(ctx, w.selection, nil)(func(_ *keyindex.Entries, err error) bool { return err == nil })
				}
			}
		}
		return nil
	})
}

// addSegment plans a segment through the best index that helps, or without one if that had to be planned to tell.
func (p *Plan) addSegment(ctx context.Context, segment *manifest.Segment, r *request) (planned bool, err error) {
	// Planning the usual way can take longer than a whole lookup, so it waits until it is needed.
	var usual *Plan
	rival := sync.OnceValues(func() (*Plan, error) {
		usual = p.d.newPlan(r.filter)
		return usual, usual.addUnindexed(ctx, []*manifest.Segment{segment}, r)
	})
	var lookups []*lookup
	for _, h := range p.d.indexes {
		l := p.d.newLookup(h, segment, r, rival)
		if err := l.prepare(ctx); err == nil {
			lookups = append(lookups, l)
		} else if err := p.noteUnused(h, err); err != nil {
			return false, err
		}
	}
	slices.SortStableFunc(lookups, func(a, b *lookup) int { return cmp.Compare(a.cost(), b.cost()) })
	used := false
	for _, l := range lookups {
		var err error = errOtherIndex
		if !used {
			err = l.addTo(ctx, p)
			used = err == nil
		}
		if err := p.noteUnused(l.heldColumns, err); err != nil {
			return false, err
		}
	}
	if !used && usual != nil {
		p.absorb(usual)
	}
	return used || usual != nil, nil
}

// noteUnused turns an obstacle into a note, and returns any other error.
func (p *Plan) noteUnused(h heldColumns, err error) error {
	var why obstacle
	if !errors.As(err, &why) {
		return err
	}
	if note := fmt.Sprintf("Index %s is not used: %s.", describe(pgtree.Column(h.index.Name)), why); !slices.Contains(p.unusedIndexes, note) {
		p.unusedIndexes = append(p.unusedIndexes, note)
	}
	return nil
}

// absorb adds the plan of another segment.
func (p *Plan) absorb(other *Plan) {
	if other.Layout != "" {
		p.nameLayout(other.Layout)
	}
	p.CellsTotal += other.CellsTotal
	p.CellsSummarized += other.CellsSummarized
	p.addScan(other.Read)
	p.answers, p.scanned = append(p.answers, other.answers...), append(p.scanned, other.scanned...)
	for _, r := range other.scans {
		p.addRequest(r)
	}
}
