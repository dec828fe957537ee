package planner

import (
	"context"
	"math"

	"github.com/weftdb/weft/internal/manifest"
)

// Estimate is a number of rows that is known to lie between two bounds.
type Estimate struct {
	Least, Guess, Most int64
}

// Estimate counts the rows that match a filter, from summaries alone. Each layout gives bounds
// that hold, so the tightest of each are taken, with the guess of the layout that knows most.
func (d *Dataset) Estimate(ctx context.Context, filter Filter) (e Estimate, read Read, err error) {
	p := d.newPlan(filter)
	roots := make([]node, len(d.segments))
	if d.layouts() != nil {
		if roots, err = d.roots(ctx, d.segments); err != nil {
			return e, read, err
		}
	}
	for i, segment := range d.segments {
		known, err := d.estimateSegment(ctx, segment, roots[i], p)
		if err != nil {
			return e, read, err
		}
		e.Least, e.Most = e.Least+known.least, e.Most+known.most
		e.Guess += min(max(int64(math.Round(known.guess)), known.least), known.most)
	}
	return e, p.Read, nil
}

func (d *Dataset) estimateSegment(ctx context.Context, segment *manifest.Segment, root node, p *Plan) (count, error) {
	if len(segment.Layouts) == 0 {
		for _, file := range segment.Files {
			p.CellsTotal += int64(len(file.RowGroups))
		}
		if len(p.filter.conjuncts) == 0 {
			return exactly(segment.Rows()), nil
		}
		return d.estimateSource(ctx, segment, p.filter)
	}
	known, open, err := d.estimateNodes(ctx, p.filter, []node{root})
	if err != nil {
		return known, err
	}
	best, doubt := &segment.Layouts[0], int64(math.MaxInt64)
	if len(open) > 0 {
		known = count{most: root.rows}
		d.openIndexes(ctx, d.segments, false)
	}
	for i := 0; i < len(segment.Layouts) && len(open) > 0 && doubt > 0; i++ {
		found, err := d.estimateLayout(ctx, p.filter, segment, i)
		if err != nil {
			return known, err
		}
		known.least, known.most = max(known.least, found.least), min(known.most, found.most)
		if found.most-found.least < doubt {
			best, doubt, known.guess = &segment.Layouts[i], found.most-found.least, found.guess
		}
	}
	p.nameLayout(best.Name)
	p.CellsTotal, p.CellsSummarized = p.CellsTotal+best.Cells, p.CellsSummarized+best.Cells
	return known, nil
}

func (d *Dataset) estimateLayout(ctx context.Context, filter Filter, segment *manifest.Segment, layout int) (count, error) {
	nodes, err := d.partitions(ctx, layout, filter, segment)
	if err != nil {
		return count{}, err
	}
	total, open, err := d.estimateNodes(ctx, filter, nodes)
	if err != nil {
		return total, err
	}
	if len(open) <= 8*alwaysRefined {
		if open, err = d.cells(ctx, open); err != nil {
			return total, err
		}
	}
	verdicts, err := judgeAll(ctx, filter.test(), d.withSamples(d.levelOf(open), open))
	for _, v := range verdicts {
		total = count{total.least + v.yes.least, total.most + v.yes.most, total.guess + v.yes.guess}
	}
	return total, err
}

// estimateNodes adds up the nodes whose count is known exactly, and returns the others.
func (d *Dataset) estimateNodes(ctx context.Context, filter Filter, nodes []node) (total count, open []node, err error) {
	verdicts, err := judgeAll(ctx, filter.test(), d.withSamples(d.levelOf(nodes), nodes))
	for i, v := range verdicts {
		if v.yes.least == v.yes.most {
			total = exactly(total.least + v.yes.least)
		} else {
			open = append(open, nodes[i])
		}
	}
	return total, open, err
}

// estimateSource is sure of the files whose Hive keys prove a match, and guesses half of the row groups that may hold one.
func (d *Dataset) estimateSource(ctx context.Context, segment *manifest.Segment, filter Filter) (known count, err error) {
	byFile := d.fileLevel(segment.Files)
	verdicts, err := judgeAll(ctx, filter.test(), byFile)
	if err != nil {
		return known, err
	}
	for _, v := range verdicts {
		known.least += v.yes.least
	}
	parts, err := d.pruneSource(ctx, segment.Files, filter)
	for _, part := range parts {
		known.most += part.rows
	}
	known.guess = float64(known.least+known.most) / 2
	return known, err
}
