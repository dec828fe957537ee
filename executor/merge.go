package executor

import (
	"context"
	"strings"
	"time"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/planner"
)

// merge joins the gathers' nodes into an index for each layout and a root, and completes the draft.
func (a *attempt) merge(ctx context.Context) (r result, err error) {
	segment, fields := &a.Draft.Segments[0], a.Draft.Fields()
	if err := source.Check(segment.Files); err != nil {
		return r, err
	}
	segment.Layouts = planner.Layouts(a.Draft.Structure)
	mergers := make([]summary.Merger, len(fields))
	for i, f := range fields {
		mergers[i] = summary.Merger{Type: f.Type, Wanted: summary.AllParts, Limits: summary.DatasetLimits}
	}
	named := make([][]string, len(segment.Layouts))
	var firstLayout []manifest.SourceFile
	err = parallel.Each(ctx, a.Limits.Threads, len(segment.Layouts), func(ctx context.Context, _, l int) error {
		return a.writeIndex(ctx, l, func(node tree.Node) {
			named[l] = append(named[l], node.Partition.Data.Key, node.Partition.Summaries.Key, node.Partition.Blooms.Key, node.Partition.Slices.Key)
			// Every layout has the same rows, so one is enough for the root.
			if l > 0 {
				return
			}
			for i := range mergers {
				mergers[i].Add(node.Fields[i])
			}
			p := node.Partition
			firstLayout = append(firstLayout, manifest.SourceFile{Path: a.store.Locate(p.Data.Key), Size: p.Data.Size, RowGroups: []int64{p.Rows}})
		})
	})
	if err != nil {
		return r, err
	}
	segment.Summary, err = a.create(ctx, catalog.JobFolder(a.Draft)+"/root-"+a.name+".parquet", func(out store.Writer) (store.Ref, error) {
		var root tree.Node
		for i := range mergers {
			root.Fields = append(root.Fields, mergers[i].Result())
		}
		file := tree.NewWriter(out, parquet.NewEncoder(), fields)
		if err := file.Add(root); err != nil {
			return store.Ref{}, err
		}
		return file.Commit()
	})
	if err == nil {
		err = a.mergeSlices(ctx, segment)
	}
	if err == nil {
		err = a.removeStrays(ctx, segment, named)
	}
	if a.Draft.Source.Owned() {
		// A layout has every row, so the query's result need not be kept beside it.
		a.Draft.Source.Location, segment.Files = a.store.Locate(layoutFolder(a.Draft, 0)), firstLayout
	}
	if err == nil {
		r.Plan, err = a.save(ctx, a.store)
	}
	return r, err
}

func (a *attempt) writeIndex(ctx context.Context, l int, each func(tree.Node)) (err error) {
	layout, fields, rows := &a.Draft.Segments[0].Layouts[l], a.Draft.Fields(), int64(0)
	layout.SliceSets = a.Slicing.Partitions[l]
	layout.Index, err = a.create(ctx, summaryFolder(a.Draft, l)+"/index-"+a.name+".parquet", func(out store.Writer) (store.Ref, error) {
		index := tree.NewWriter(out, parquet.NewEncoder(), fields)
		for _, ref := range a.task.Indexes[l] {
			err := eachNode(ctx, tree.NewCache(a.store, 0), ref, a.Draft, func(node tree.Node) error {
				p := node.Partition
				rows += p.Rows
				layout.Partitions++
				layout.Cells += int64(p.Cells)
				layout.Bytes += p.Data.Size
				layout.SummaryBytes += p.Summaries.Size
				layout.BloomBytes += p.Blooms.Size
				layout.SliceBytes += p.Slices.Size
				each(node)
				return index.Add(node)
			})
			if err != nil {
				return store.Ref{}, err
			}
		}
		return index.Commit()
	})
	layout.SummaryBytes += layout.Index.Size
	if err == nil && rows != a.Draft.Rows() {
		return errs.New(errs.Internal, "layout %s has %d rows, but the source has %d", layout.Name, rows, a.Draft.Rows())
	}
	return err
}

func eachNode(ctx context.Context, cache *tree.Cache, index store.Ref, m *manifest.Manifest, use func(tree.Node) error) error {
	groups, err := cache.Groups(ctx, index)
	if err != nil {
		return err
	}
	for _, group := range groups {
		partitions, err := group.Partitions(ctx)
		if err != nil {
			return err
		}
		nodes, err := group.Nodes(ctx, m.Fields())
		if err != nil {
			return err
		}
		for i, node := range nodes {
			node.Partition = &partitions[i]
			if err := use(node); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeStrays deletes what failed attempts wrote, so that a layout's folder holds each row once.
func (a *attempt) removeStrays(ctx context.Context, segment *manifest.Segment, named [][]string) error {
	kept := map[string]bool{segment.Summary.Key: true, segment.Slices.Key: true}
	for l, keys := range named {
		kept[segment.Layouts[l].Index.Key] = true
		for _, key := range keys {
			kept[key] = true
		}
	}
	objects, err := a.store.List(ctx, catalog.JobFolder(a.Draft))
	for _, object := range objects {
		if err == nil && !kept[object.Key] && !strings.HasPrefix(object.Key, catalog.ScratchFolder(a.Draft)+"/") {
			err = a.store.Delete(ctx, object.Key)
		}
	}
	if err != nil {
		return err
	}
	return a.store.DeleteUnfinished(ctx, catalog.JobFolder(a.Draft))
}

func (a *attempt) commit(ctx context.Context) error {
	a.Draft.UpdatedAt = time.Now().UTC()
	return catalog.Commit(ctx, a.store, a.Draft)
}
