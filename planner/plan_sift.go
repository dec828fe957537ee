package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/tree"
)

// choiceOf finds, among choices for different segments, the one for a node's.
func choiceOf(choices []*choice, n node) *choice {
	return choices[slices.IndexFunc(choices, func(c *choice) bool { return c.segment == n.segment })]
}

// sift answers or sets aside each node that may hold a match, and calls leave with those that are left to scan or refine.
func (d *Dataset) sift(ctx context.Context, r *request, choices []*choice, nodes []node, leave func(c *choice, n node, inside bool, bytes int64)) error {
	if len(nodes) == 0 {
		return nil
	}
	l := d.levelOf(nodes)
	l.counting = r.counting
	verdicts, err := judgeAll(ctx, r.filter.test(), l)
	if err != nil {
		return err
	}
	var candidates, left []node
	var candidateVerdicts []verdict
	for i, v := range verdicts {
		if !v.outside() || d.NoPruning {
			candidates, candidateVerdicts = append(candidates, nodes[i]), append(candidateVerdicts, v)
		}
	}
	answers := make([]*answer, len(candidates))
	if r.summarize != nil && !d.NoSummaries && len(candidates) > 0 {
		if answers, err = r.summarize(ctx, candidates, d.levelOf(candidates), candidateVerdicts); err != nil {
			return err
		}
	}
	var inside []bool
	for i, n := range candidates {
		if answers[i] != nil {
			c := choiceOf(choices, n)
			c.answers = append(c.answers, answers[i])
		} else {
			left, inside = append(left, n), append(inside, candidateVerdicts[i].inside(n.rows))
		}
	}
	bytes, err := bytesOf(ctx, d.levelOf(left), r.columns)
	for i := range bytes {
		// Even a scan of no column costs something for each row.
		leave(choiceOf(choices, left[i]), left[i], inside[i], max(bytes[i], 1+left[i].rows/1024))
	}
	return err
}

func (c *choice) scan(n node, _ bool, bytes int64) {
	c.scanned, c.bytes = append(c.scanned, n), c.bytes+bytes
}

// siftPartitions judges, for each choice, the partitions in some groups of its layout's index.
func (d *Dataset) siftPartitions(ctx context.Context, r *request, choices []*choice, groups [][]*tree.Group) error {
	var partitions []node
	for i, c := range choices {
		var err error
		if partitions, err = d.appendPartitions(ctx, partitions, c.segment, c.layout, groups[i]); err != nil {
			return err
		}
	}
	summarizing := r.summarize != nil && !d.NoSummaries
	// Cells can do better than their partition only if some summary can tell them apart.
	divisible := source.Splittable(d.Manifest.Columns) && (summarizing || !d.NoPruning)
	decidable := slices.ContainsFunc(r.filter.conjuncts, func(c conjunct) bool { return c.test != unknownTest{} })
	return d.sift(ctx, r, choices, partitions, func(c *choice, n node, inside bool, bytes int64) {
		if divisible && (inside && summarizing && n.cells > 1 || !inside && decidable) {
			if c.boundary, c.boundaryBytes = append(c.boundary, n), c.boundaryBytes+bytes; !inside {
				c.splitBytes += bytes
			}
		} else {
			c.scan(n, inside, bytes)
		}
	})
}

func (d *Dataset) siftCells(ctx context.Context, r *request, choices ...*choice) error {
	var boundary []node
	for _, c := range choices {
		boundary, c.boundary, c.boundaryBytes = append(boundary, c.boundary...), nil, 0
	}
	cells, err := d.cells(ctx, boundary)
	if err != nil {
		return err
	}
	return d.sift(ctx, r, choices, cells, (*choice).scan)
}

// wholeIfInside is the summarize of a request that can use any node in which every row matches.
func wholeIfInside(_ context.Context, nodes []node, _ *level, verdicts []verdict) ([]*answer, error) {
	answers := make([]*answer, len(nodes))
	for i, n := range nodes {
		if verdicts[i].inside(n.rows) {
			answers[i] = &answer{node: n}
		}
	}
	return answers, nil
}
