package executor

import (
	"context"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/planner"
)

// merged is a merge task's result. Every layout has the same rows, so only the first has a Root.
type merged struct {
	Layout manifest.Layout `json:"layout"`
	Root   store.Ref       `json:"root,omitzero"`
	// Files are the first layout's, if they are to be the dataset's source.
	Files []manifest.SourceFile `json:"files,omitempty"`
}

func (a *attempt) merge(ctx context.Context) (any, error) { return a.mergeLayout(ctx, a.task.Number) }

// mergeHere does the whole merge in the step in hand. Additions are many and mostly small, and a stage would cost more than the work.
func (a *attempt) mergeHere(ctx context.Context) (next, error) {
	all := make([]merged, len(a.Draft.Structure.Layouts()))
	err := parallel.Each(ctx, a.Limits.Threads, len(all), func(ctx context.Context, _, l int) (err error) {
		all[l], err = a.mergeLayout(ctx, l)
		return err
	})
	if err != nil {
		return next{}, err
	}
	return a.finishLayouts(ctx, all)
}

// mergeLayout joins the gathers' nodes into one layout's index. It holds the nodes of a few gathers at a time, and no cell's.
func (a *attempt) mergeLayout(ctx context.Context, l int) (_ merged, err error) {
	fields := a.Draft.Fields()
	r := merged{Layout: a.Draft.Structure.Layouts()[l]}
	if l > 0 {
		err = a.writeIndex(ctx, l, &r.Layout, func(tree.Node) error { return nil })
		return r, err
	}
	mergers := make([]summary.Merger, len(fields))
	for i, f := range fields {
		mergers[i] = summary.Merger{Type: f.Type, Wanted: summary.AllParts, Limits: summary.DatasetLimits}
	}
	var waiting []tree.Node
	root := tree.Node{Fields: make([]*summary.Summary, len(fields))}
	mergeWaiting := func(last bool) error {
		defer func() { waiting = nil }()
		return parallel.Each(ctx, a.Limits.Threads, len(mergers), func(_ context.Context, _, i int) error {
			for _, node := range waiting {
				mergers[i].Add(node.Fields[i])
			}
			if last {
				root.Fields[i] = mergers[i].Result()
			}
			return nil
		})
	}
	err = a.writeIndex(ctx, l, &r.Layout, func(node tree.Node) error {
		if p := node.Partition; a.Draft.Source.Owned() {
			r.Files = append(r.Files, manifest.SourceFile{Path: a.store.Locate(p.Data.Key), Size: p.Data.Size, RowGroups: []int64{p.Rows},
				Footer: p.Data.Footer, FooterChecksum: p.Data.FooterChecksum})
		}
		if waiting = append(waiting, node); len(waiting) < summary.FanIn {
			return nil
		}
		return mergeWaiting(false)
	})
	if err == nil {
		err = mergeWaiting(true)
	}
	if err != nil {
		return r, err
	}
	r.Root, err = a.create(ctx, job.Folder(a.Draft)+"/root-"+a.name+".parquet", func(out store.Writer) (store.Ref, error) {
		file := tree.NewWriter(out, parquet.NewEncoder(), fields)
		if err := file.Add(root); err != nil {
			return store.Ref{}, err
		}
		return file.Commit()
	})
	return r, err
}

func (a *attempt) closeMerge(ctx context.Context) (next, error) {
	var all []merged
	err := eachResult(ctx, a, func(_ string, r merged) error {
		all = append(all, r)
		return nil
	})
	if err != nil {
		return next{}, err
	}
	return a.finishLayouts(ctx, all)
}

// finishLayouts completes the segment in hand, but for its indexes.
func (a *attempt) finishLayouts(ctx context.Context, all []merged) (n next, err error) {
	segment, first := &a.Draft.Segments[0], all[0]
	for _, r := range all {
		segment.Layouts = append(segment.Layouts, r.Layout)
	}
	segment.Summary = first.Root
	if err := a.mergeSlices(ctx, segment); err != nil {
		return n, err
	}
	read := segment.FreshFiles()
	added := segment.IsAdded()
	if a.Nodes, a.Slices, segment.Making = nil, nil, nil; a.Draft.Source.Owned() {
		// A layout has every row, so the query's result need not be kept beside it.
		a.Draft.Source.Location, segment.Files = a.store.Locate(layoutFolder(a.Draft, 0)), first.Files
	}
	if n, err = a.afterReading(ctx, read); !added {
		n.notices = planner.CoarsenedSlices(a.Draft, a.Slicing)
	}
	return n, err
}

func (a *attempt) writeIndex(ctx context.Context, l int, layout *manifest.Layout, each func(tree.Node) error) (err error) {
	fields, rows := a.Draft.Fields(), int64(0)
	layout.SliceSets = a.Slicing.Partitions[l]
	layout.Index, err = a.create(ctx, summaryFolder(a.Draft, l)+"/index-"+a.name+".parquet", func(out store.Writer) (store.Ref, error) {
		index := tree.NewWriter(out, parquet.NewEncoder(), fields)
		a.total.Add(int64(len(a.Nodes[l])))
		err := a.eachScratchFile(ctx, len(a.Nodes[l]), func(i int) store.Ref { return a.Nodes[l][i] }, func(_ int, groups []*tree.Group) error {
			a.advance(1)
			return eachNode(ctx, groups, a.Draft, func(node tree.Node) error {
				p := node.Partition
				rows += p.Rows
				layout.Partitions++
				layout.Cells += int64(p.Cells)
				layout.Bytes += p.Data.Size
				layout.SummaryBytes += p.Summaries.Size
				layout.BloomBytes += p.Blooms.Size
				layout.SliceBytes += p.Slices.Size
				if err := each(node); err != nil {
					return err
				}
				return index.Add(node)
			})
		})
		if err != nil {
			return store.Ref{}, err
		}
		return index.Commit()
	})
	layout.SummaryBytes += layout.Index.Size
	if err == nil && rows != a.Draft.Rows() {
		return errs.New(errs.Internal, "layout %s has %d rows, but the source has %d", layout.Name, rows, a.Draft.Rows())
	}
	return err
}

func eachNode(ctx context.Context, groups []*tree.Group, m *manifest.Manifest, use func(tree.Node) error) error {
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
