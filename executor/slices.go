package executor

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/planner"
)

// startSlices makes the sets that a partition stores and those that it adds to the root, and the passes that will fill them in.
func (g *gatherer) startSlices(w *worker, runs rows.Runs, layout int) (own, forRoot []*slicing.Set, passes []*slicing.Pass) {
	structure := g.Draft.Structure
	units, unitOf := map[string][]slicing.Unit{}, map[string]slicing.Coded{}
	start := func(spec manifest.SliceSet) *slicing.Set {
		if units[spec.Grain] == nil {
			column := 0
			if structure.TimeField != nil {
				column = *structure.TimeField
			}
			units[spec.Grain], unitOf[spec.Grain] = w.slicer.Units(runs, column, slicing.CalendarOf(g.Draft), slicing.Grain(spec.Grain))
		}
		values, valueOf := w.slicer.Values(runs, g.Draft.EntryFields(spec))
		keys, sliceOf := w.slicer.Cross(units[spec.Grain], unitOf[spec.Grain], values, valueOf)
		set := &slicing.Set{Keys: keys, Stats: make([][]summary.Stats, len(g.fields))}
		passes = w.slicer.Plan(passes, set, sliceOf)
		return set
	}
	for _, spec := range g.Slicing.Partitions[layout] {
		own = append(own, start(spec))
	}
	for i := 0; i < len(g.Slicing.Root) && layout == g.Slicing.RootLayout; i++ {
		if spec := g.Slicing.Root[i]; spec.Entry >= 0 || g.Slicing.TimeSource < 0 {
			forRoot = append(forRoot, start(spec))
		}
	}
	return own, forRoot, passes
}

// rootSlices merges sets into those of the root, coarsening any that outgrows its limit.
type rootSlices struct {
	*plan
	mu     sync.Mutex
	tables []*slicing.Table
}

func (a *attempt) newRootSlices() *rootSlices {
	r := &rootSlices{plan: a.plan}
	for _, spec := range a.Slicing.Root {
		r.tables = append(r.tables, &slicing.Table{Fields: a.Draft.Fields(), Calendar: slicing.CalendarOf(a.Draft), Grain: slicing.Grain(spec.Grain)})
	}
	return r
}

// add takes a partition's sets, less the one by time alone if that follows from another.
func (r *rootSlices) add(sets []*slicing.Set) error {
	if len(sets) == 0 {
		return nil
	}
	if source := r.Slicing.TimeSource; source >= 0 {
		byTime := *sets[source-1]
		byTime.Values, byTime.Slices = []slicing.Tuple{""}, slices.Clone(byTime.Slices)
		for i := range byTime.Slices {
			byTime.Slices[i].Value = 0
		}
		sets = slices.Insert(sets, 0, &byTime)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, set := range sets {
		if err := r.merge(i, set, slicing.Grain(r.Slicing.Root[i].Grain)); err != nil {
			return err
		}
	}
	return nil
}

func (r *rootSlices) merge(i int, set *slicing.Set, grain slicing.Grain) error {
	table := r.tables[i]
	if grain.Seconds() > table.Grain.Seconds() {
		table.Coarsen(grain)
	}
	for table.Add(set); table.Len() > r.Slicing.MostSlices; table.Coarsen(table.Grain.Coarser()) {
		if table.Grain == "" {
			return planner.TooManyValues(r.Draft, r.Slicing.Root[i].Entry, table.ValueCount(), r.Slicing.MostSlices)
		}
	}
	return nil
}

func (r *rootSlices) write(ctx context.Context, to store.Store, key string) (sliceShare, error) {
	var share sliceShare
	var sets []*slicing.Set
	for i, table := range r.tables {
		sets, share.Sets = append(sets, table.Set()), append(share.Sets, manifest.SliceSet{Entry: r.Slicing.Root[i].Entry, Grain: string(table.Grain)})
	}
	out, err := to.Create(ctx, key)
	if err != nil {
		return share, err
	}
	defer out.Abort()
	share.File, err = tree.WriteSlices(out, parquet.NewEncoder(), r.Draft.Fields(), sets)
	return share, err
}

// sliceShare is a file of the root's sets, for some of the rows or all.
type sliceShare struct {
	File store.Ref           `json:"file"`
	Sets []manifest.SliceSet `json:"sets"`
}

func (g *gatherer) saveRootShare(ctx context.Context) ([]sliceShare, error) {
	if len(g.root.tables) == 0 || g.root.tables[0].Len() == 0 {
		return nil, nil
	}
	share, err := g.root.write(ctx, g.store, fmt.Sprintf("%s/slices-%s.parquet", job.ScratchFolder(g.Draft), g.name))
	return []sliceShare{share}, err
}

// mergeSlices writes the root's slices, coarsening the largest set for as long as they are over budget.
func (a *attempt) mergeSlices(ctx context.Context, segment *manifest.Segment) error {
	root := a.newRootSlices()
	err := a.eachScratchFile(ctx, len(a.Slices), func(i int) store.Ref { return a.Slices[i].File }, func(share int, groups []*tree.Group) error {
		for i, group := range groups {
			set, err := group.SliceSet(ctx, a.Draft.Fields())
			if err == nil {
				err = root.merge(i, set, slicing.Grain(a.Slices[share].Sets[i].Grain))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	for round := 0; err == nil && len(a.Slices) > 0; round++ {
		var whole sliceShare
		whole, err = root.write(ctx, a.store, fmt.Sprintf("%s/slices-%s-%d.parquet", job.Folder(a.Draft), a.name, round))
		segment.Slices, segment.SliceSets = whole.File, whole.Sets
		if err != nil || whole.File.Size <= planner.RootSliceRoom(segment) {
			return err
		}
		var largest *slicing.Table
		for _, table := range root.tables {
			if table.Grain != "" && (largest == nil || table.Len() > largest.Len()) {
				largest = table
			}
		}
		// With no time left to give up, each set is within MostSlices, which the budget allowed for.
		if largest == nil {
			return nil
		}
		largest.Coarsen(largest.Grain.Coarser())
		err = a.store.Delete(ctx, whole.File.Key)
	}
	return err
}
