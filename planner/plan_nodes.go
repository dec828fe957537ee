package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/tree"
)

// node is a segment's root, a partition or a cell.
type node struct {
	segment *manifest.Segment
	group   *tree.Group
	index   int
	rows    int64
	// partition is nil for a root, and cell is -1 for all but a cell.
	partition *tree.Partition
	cell      int
	// cells counts the cells that the node covers; a root's depend on the layout.
	cells int64
	// sets are the slices that the node has, in sliceFile.
	sets      *[]manifest.SliceSet
	sliceFile *store.Ref
}

// eachGroup calls use with every run of nodes that share a group, and with where it starts.
func eachGroup(nodes []node, use func(start int, run []node) error) error {
	for start := 0; start < len(nodes); {
		end := runEnd(nodes, start)
		if err := use(start, nodes[start:end]); err != nil {
			return err
		}
		start = end
	}
	return nil
}

func runEnd(nodes []node, start int) (end int) {
	for end = start + 1; end < len(nodes) && nodes[end].group == nodes[start].group; {
		end++
	}
	return end
}

// roots count their cells as the first layout does.
func (d *Dataset) roots(ctx context.Context, segments []*manifest.Segment) ([]node, error) {
	nodes := make([]node, len(segments))
	return nodes, d.eachAtOnce(ctx, len(segments), func(ctx context.Context, i int) error {
		s := segments[i]
		groups, err := d.Cache.Groups(ctx, s.Summary)
		if err == nil {
			nodes[i] = node{segment: s, group: groups[0], rows: s.Rows(), cell: -1, cells: s.Layouts[0].Cells, sets: &s.SliceSets, sliceFile: &s.Slices}
		}
		return err
	})
}

// partitions lists those of one layout in some segments, less the groups that hold no match of the filter.
func (d *Dataset) partitions(ctx context.Context, layout int, filter Filter, segments ...*manifest.Segment) (nodes []node, err error) {
	ahead := d.ahead(len(segments), func(ctx context.Context, i int) error {
		return errorOf(d.Cache.Groups(ctx, segments[i].Layouts[layout].Index))
	})
	for i, segment := range segments {
		ahead.reach(ctx, i)
		groups, err := d.groupsFor(ctx, &segment.Layouts[layout], filter)
		if err == nil {
			nodes, err = d.appendPartitions(ctx, nodes, segment, &segment.Layouts[layout], groups)
		}
		if err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// groupsFor lists the groups of a layout's index that may hold a match. They are a level of the
// tree above the partitions, which spares a selective query from judging 100,000 of those.
func (d *Dataset) groupsFor(ctx context.Context, layout *manifest.Layout, filter Filter) ([]*tree.Group, error) {
	groups, err := d.Cache.Groups(ctx, layout.Index)
	if err != nil || len(groups) < 2 || len(filter.conjuncts) == 0 || d.NoPruning {
		return groups, err
	}
	l := &level{stats: func(ctx context.Context, field int) (stats []*summary.Stats, err error) {
		stats = make([]*summary.Stats, len(groups))
		return stats, d.eachAtOnce(ctx, len(groups), func(ctx context.Context, i int) (err error) {
			stats[i], err = groups[i].Total(ctx, field, d.fields[field].Type)
			return err
		})
	}}
	first, err := l.stats(ctx, 0)
	if err != nil {
		return nil, err
	}
	for _, s := range first {
		l.rows = append(l.rows, s.Rows)
	}
	verdicts, err := judgeAll(ctx, filter.test(), l)
	var kept []*tree.Group
	for i, v := range verdicts {
		if !v.outside() {
			kept = append(kept, groups[i])
		}
	}
	return kept, err
}

func countNodes(groups []*tree.Group) (nodes int) {
	for _, group := range groups {
		nodes += group.Len
	}
	return nodes
}

func (d *Dataset) appendPartitions(ctx context.Context, nodes []node, segment *manifest.Segment, layout *manifest.Layout, groups []*tree.Group) ([]node, error) {
	nodes = slices.Grow(nodes, countNodes(groups))
	ahead := d.ahead(len(groups), func(ctx context.Context, g int) error { return errorOf(groups[g].Partitions(ctx)) })
	for g, group := range groups {
		ahead.reach(ctx, g)
		partitions, err := group.Partitions(ctx)
		if err != nil {
			return nil, err
		}
		for i := range partitions {
			p := &partitions[i]
			nodes = append(nodes, node{
				segment: segment, group: group, index: i, rows: p.Rows, partition: p, cell: -1, cells: int64(p.Cells), sets: &layout.SliceSets, sliceFile: &p.Slices,
			})
		}
	}
	return nodes, nil
}

func (d *Dataset) aheadToCells(partitions []node) *lookAhead {
	return d.ahead(len(partitions), func(ctx context.Context, p int) error {
		return errorOf(d.Cache.Groups(ctx, partitions[p].partition.Summaries))
	})
}

func (d *Dataset) cells(ctx context.Context, partitions []node) (nodes []node, err error) {
	ahead := d.aheadToCells(partitions)
	for p, parent := range partitions {
		ahead.reach(ctx, p)
		groups, err := d.Cache.Groups(ctx, parent.partition.Summaries)
		if err != nil {
			return nil, err
		}
		for _, group := range groups {
			stats, err := group.Stats(ctx, 0, d.fields[0].Type)
			if err != nil {
				return nil, err
			}
			for i := range stats {
				nodes = append(nodes, node{segment: parent.segment, group: group, index: i, rows: stats[i].Rows, partition: parent.partition, cell: group.First + i, cells: 1})
			}
		}
	}
	return nodes, nil
}

func (d *Dataset) statsOf(ctx context.Context, nodes []node, field int) ([]*summary.Stats, error) {
	all := make([]*summary.Stats, len(nodes))
	ahead := d.aheadByGroup(nodes, func(ctx context.Context, run []node) error {
		return errorOf(run[0].group.Stats(ctx, field, d.fields[field].Type))
	})
	return all, eachGroup(nodes, func(start int, run []node) error {
		ahead.reach(ctx, start)
		stats, err := run[0].group.Stats(ctx, field, d.fields[field].Type)
		for i := 0; err == nil && i < len(run); i++ {
			all[start+i] = &stats[run[i].index]
		}
		return err
	})
}

// levelOf judges nodes by their bounds, value sets and Bloom filters.
func (d *Dataset) levelOf(nodes []node) *level {
	l := &level{rows: make([]int64, len(nodes))}
	for i, n := range nodes {
		l.rows[i] = n.rows
	}
	l.stats = oncePerField(func(ctx context.Context, field int) ([]*summary.Stats, error) { return d.statsOf(ctx, nodes, field) })
	l.values = loadingAhead(d, nodes, func(ctx context.Context, n node, field int) (*summary.Counted, error) {
		return n.group.AllValues(ctx, field, d.fields[field].Type, n.index)
	})
	l.bloom = loadingAhead(d, nodes, func(ctx context.Context, n node, field int) (summary.Bloom, error) {
		if n.cell >= 0 && n.partition.Blooms.Key != "" {
			return d.bloomOf(ctx, n.partition.Blooms, n.cell, field)
		}
		return nil, nil
	})
	return l
}

func (d *Dataset) bloomOf(ctx context.Context, file store.Ref, cell, field int) (summary.Bloom, error) {
	groups, err := d.Cache.Groups(ctx, file)
	for _, group := range groups {
		if cell < group.First+group.Len {
			blooms, err := group.Blooms(ctx, field)
			if err != nil {
				return nil, err
			}
			return blooms[cell-group.First], nil
		}
	}
	return nil, err
}

// withSamples lets a level guess how much of a node matches, from its quantiles.
func (d *Dataset) withSamples(l *level, nodes []node) *level {
	l.counting = true
	l.sample = loadingAhead(d, nodes, func(ctx context.Context, n node, field int) (*summary.Counted, error) {
		s, err := n.group.Summaries(ctx, field, d.fields[field].Type, summary.PartValues|summary.PartQuantiles, []int{n.index})
		if err != nil || s[0].Quantiles.Len() == 0 {
			return nil, err
		}
		return &s[0].Quantiles, nil
	})
	l.common = loadingAhead(d, nodes, func(ctx context.Context, n node, field int) (*summary.Counted, error) {
		s, err := n.group.Summaries(ctx, field, d.fields[field].Type, summary.PartValues|summary.PartQuantiles, []int{n.index})
		if err != nil {
			return nil, err
		}
		return &s[0].Values.Counted, nil
	})
	return l
}

// bytesOf is the size of some columns in each node.
func bytesOf(ctx context.Context, l *level, columns []int) ([]int64, error) {
	bytes := make([]int64, len(l.rows))
	for _, column := range columns {
		stats, err := l.stats(ctx, column)
		if err != nil {
			return nil, err
		}
		for i, s := range stats {
			bytes[i] += s.Bytes
		}
	}
	return bytes, nil
}
