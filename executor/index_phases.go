package executor

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/planner"
)

// A job builds the indexes that a segment lacks one after another, once any layouts are written.
const (
	indexSampling   = "index sample"
	indexScattering = "index scatter"
	indexGathering  = "index gather"
)

// fewRows cost as much to measure as to read, so they are measured only if they turn out not to fit.
const fewRows = 2048

// indexing is the part of the plan that is about the index in hand.
type indexing struct {
	Index int `json:"index"`
	// Partitions are what is read, if the segment has layouts.
	Partitions []manifest.SourceFile `json:"partitions,omitempty"`
	// Entry is the size of one entry.
	Entry planner.RowSize `json:"entry"`
	// Edges cut the spelled keys into the scatter's macro-partitions.
	Edges []byte `json:"edges,omitempty"`
}

// unbuilt lists the indexes that the segment in hand lacks.
func (p *plan) unbuilt() (all []indexing) {
	for i := range p.Draft.Indexes {
		if p.Draft.Segments[0].Built(&p.Draft.Indexes[i]) == nil {
			all = append(all, indexing{Index: i})
		}
	}
	return all
}

// toIndexes starts on the next index, or commits if there is none.
func (p *plan) toIndexes() next {
	previous, unbuilt := p.Indexing, p.unbuilt()
	if p.Indexing = nil; len(unbuilt) == 0 {
		return next{phase: committing, share: 1}
	}
	if p.Indexing = &unbuilt[0]; previous != nil {
		p.Indexing.Partitions = previous.Partitions
	}
	return next{phase: indexSampling, later: 3, share: 0.05}
}

// leaveRoomForIndexes adjusts a stage's progress for the indexes that are yet to be started.
func (p *plan) leaveRoomForIndexes(n next) next {
	// This is an index's share of the time that layouts take.
	waiting, weight := len(p.unbuilt()), 0.15
	if p.Indexing != nil {
		waiting, weight = waiting-1, 1
	}
	n.later, n.share = n.later+3*waiting, n.share/(1+weight*float64(waiting))
	return n
}

func (a *attempt) closeIndexSample(ctx context.Context) (n next, err error) {
	a.settleFleet()
	if segment := &a.Draft.Segments[0]; len(segment.Layouts) > 0 && a.Indexing.Partitions == nil {
		if a.Indexing.Partitions, err = inventory.AsSource(ctx, a.store, segment.Layouts[manifest.IndexedLayout], false); err != nil {
			return n, err
		}
	}
	x, err := a.newIndexer()
	if err != nil {
		return n, err
	}
	switch count := x.Draft.Rows(); {
	case count == 0:
		return a.finishIndex(ctx, x, nil)
	case count <= fewRows:
		return toIndexGather(1), nil
	}
	if a.Indexing.Entry, err = x.measure(ctx); err != nil {
		return n, err
	}
	if planner.NeedsScatter(x.Draft, planner.Sizes{Row: a.Indexing.Entry}, a.Fleet) {
		return a.toIndexScatter(ctx, x)
	}
	return toIndexGather(1), a.checkFree(ctx, float64(x.Draft.Rows())*a.Indexing.Entry.Encoded)
}

func (a *attempt) toIndexScatter(ctx context.Context, x *indexer) (_ next, err error) {
	if x.Draft.Rows() <= fewRows {
		if a.Indexing.Entry, err = x.measure(ctx); err != nil {
			return next{}, err
		}
	}
	edges, err := x.chooseEdges(ctx)
	if err != nil {
		return next{}, err
	}
	entry := a.Indexing.Entry
	if err := planner.CheckShuffle(x.Draft, planner.Sizes{Row: entry}, a.Fleet, edges.Len()+1); err != nil {
		return next{}, err
	}
	a.Indexing.Edges, a.Spans = edges.AppendBinary(nil), planner.ScatterTasks(x.Draft, entry.InMemory, a.Fleet)
	n := next{phase: indexScattering, tasks: len(a.Spans), later: edges.Len() + 3, share: 0.45}
	return n, a.checkFree(ctx, float64(x.Draft.Rows())*(entry.Encoded+entry.Scattered))
}

func toIndexGather(tasks int) next {
	return next{phase: indexGathering, tasks: tasks, later: 1, share: 0.97}
}

// scatterIndex deals the entries of a span of the rows into ranges of keys.
func (a *attempt) scatterIndex(ctx context.Context) (any, error) {
	x, err := a.newIndexer()
	if err != nil {
		return nil, err
	}
	router := x.newRouter(ctx, a.store, x.workers, route{&x.key, x.key.eachBin(), a.scatterPrefix(a.task.Stage.Number, a.name, 0)})
	parts := planner.ReadParts(x.Draft, a.Spans[a.task.Number], a.Limits)
	if err := x.read(ctx, parts, func(lane, _ int, b *rows.Batch) error { return router.add(lane, b) }); err != nil {
		return nil, err
	}
	return finishScatter(ctx, router)
}

func (a *attempt) closeIndexScatter(ctx context.Context) (next, error) {
	x, err := a.newIndexer()
	if err == nil {
		err = a.planGathers(ctx, [][]int32{x.key.eachBin()}, func(_ int, macro int32) bool { return keyindex.OneKey(&x.key.edges, int(macro)) })
	}
	if err != nil {
		return next{}, err
	}
	return toIndexGather(len(a.Shuffle.Gathers)), nil
}

func (a *attempt) closeIndexGather(ctx context.Context) (next, error) {
	x, err := a.newIndexer()
	if err != nil {
		return next{}, err
	}
	var all gatheredIndex
	err = eachResult(ctx, a, func(_ string, r gatheredIndex) error {
		all.Files, all.Overflow = append(all.Files, r.Files...), all.Overflow || r.Overflow
		return nil
	})
	switch {
	case err != nil:
		return next{}, err
	case all.Overflow:
		return a.toIndexScatter(ctx, x)
	}
	n, err := a.finishIndex(ctx, x, all.Files)
	if err != nil {
		return n, err
	}
	return n, a.dropShuffle(ctx)
}

// finishIndex puts the top on an index's files, and adds it to the draft.
func (a *attempt) finishIndex(ctx context.Context, x *indexer, files []keyindex.File) (next, error) {
	key := fmt.Sprintf("%s/index-top-%s.nodes", job.Folder(a.Draft), a.name)
	built, err := keyindex.WriteTop(ctx, a.store, key, x.shape, keyindex.UsualSizes(), files, x.Draft.Rows())
	if err != nil {
		return next{}, err
	}
	segment := &a.Draft.Segments[0]
	built.ID = a.Draft.Indexes[a.Indexing.Index].ID
	if segment.Indexes = append(segment.Indexes, built); len(segment.Layouts) > 0 {
		return a.toIndexes(), nil
	}
	return a.afterReading(ctx, segment.Files)
}
