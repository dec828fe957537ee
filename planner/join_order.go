package planner

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// orderInputs puts first those of a query's datasets whose rows may narrow the others. That is by their sizes, unless an
// index makes it pay to know how many rows their own conditions leave.
func (q *selection) orderInputs(ctx context.Context) error {
	sizes := map[*input]int64{}
	for _, in := range q.inputs {
		sizes[in] = in.Manifest.Rows()
		var mostIndexed int64
		for _, other := range q.inputs {
			if other != in && len(other.indexes) > 0 {
				mostIndexed = max(mostIndexed, other.Manifest.Rows())
			}
		}
		if mostIndexed == 0 || in.NoPruning {
			continue
		}
		n, err := in.narrow(ctx)
		if err != nil {
			return err
		}
		if len(n.conjuncts) == 0 {
			continue
		}
		matches, err := in.guessMatches(ctx, n.Filter)
		if err != nil {
			return err
		}
		// Of two that are as large, as an index and its dataset are, the one with a condition goes first.
		if sizes[in]--; matches <= max(mostIndexed/rowsPerKey, fewMatches) {
			sizes[in] = min(sizes[in], matches)
		}
	}
	slices.SortStableFunc(q.inputs, func(a, b *input) int { return cmp.Compare(sizes[a], sizes[b]) })
	return nil
}

// guessMatches asks the summaries and the top of each index.
func (d *Dataset) guessMatches(ctx context.Context, filter Filter) (int64, error) {
	summarized, _, err := d.Estimate(ctx, filter)
	if err != nil {
		return 0, err
	}
	guess := summarized.Guess
	for _, h := range d.indexes {
		var entries int64
		for _, segment := range d.segments {
			l := d.newLookup(h, segment, &request{filter: filter}, nil)
			if err := l.prepare(ctx); errors.As(err, new(obstacle)) {
				l.estimate.Entries = float64(segment.Rows())
			} else if err != nil {
				return 0, err
			}
			entries += int64(l.estimate.Entries)
		}
		guess = min(guess, entries)
	}
	return guess, nil
}
