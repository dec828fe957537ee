package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
)

const (
	// A search judges about this many pieces at a time, each round in one query.
	searchPieces = 256
	// It ends when this few entries are in doubt, or when they lie in this many places.
	fewDoubtful, mostDoubtfulPieces = 64, 64
)

// witnessed reports whether DuckDB has to be asked about a test, and can then rule out a range of values by its ends.
func witnessed(t test) bool {
	switch t := t.(type) {
	case *probe:
		return t.witnessed && !t.failed
	case *comparison:
		return witnessed(t.test)
	case notTest:
		return witnessed(t.of)
	case andTest:
		return slices.ContainsFunc(t, witnessed)
	}
	return false
}

// firstKeyTests are those of the conjuncts on the first key alone.
func (l *lookup) firstKeyTests() (tests andTest) {
	for _, c := range l.request.filter.conjuncts {
		if slices.Equal(c.fields, l.keys[:1]) {
			tests = append(tests, c.test)
		}
	}
	return tests
}

func (l *lookup) searchable() bool {
	return !l.NoPruning && ordinal.Narrow(l.fields[l.keys[0]].Type) && witnessed(l.firstKeyTests())
}

// search finds the values of the first key that may meet conditions which name none outright, such as at::date = '2025-03-01'
// or id < 2.5. It cuts the key's range into pieces, judges them as it would cells, and cuts again those that are in doubt.
func (l *lookup) search(ctx context.Context) ([]keyCase, error) {
	field, tests := l.keys[0], l.firstKeyTests()
	least, most, found, err := l.reader.Extent(ctx)
	if err != nil || !found {
		return l.keys.anything(), err
	}
	kept := []allowance{{span: span{low: end{most, true, true}}, limited: true}}
	nulls := &summary.Stats{Rows: 1, Nulls: 1}
	for doubtful := []*summary.Stats{nulls, {Rows: 1, Min: least, Max: most}}; len(doubtful) > 0; {
		pieces := cutPieces(doubtful)
		verdicts, err := judgeAll(ctx, tests, &level{rows: slices.Repeat([]int64{1}, len(pieces)),
			stats: func(context.Context, int) ([]*summary.Stats, error) { return pieces, nil }})
		if err != nil {
			return nil, err
		}
		var open []allowance
		doubtful = nil
		for i, piece := range pieces {
			a := allowance{limited: true, null: true}
			if piece != nulls {
				a = allowance{span: span{end{piece.Min, true, false}, end{piece.Max, true, false}}, limited: true}
			}
			if v := verdicts[i]; !v.outside() && (v.inside(1) || piece.Min == piece.Max) {
				kept = append(kept, a)
			} else if !v.outside() {
				open, doubtful = append(open, a), append(doubtful, piece)
			}
		}
		estimate, err := l.reader.Estimate(ctx, l.reader.Select(rangesOf(l.keys.limit(field, open...))...))
		if err != nil {
			return nil, err
		}
		if estimate.Entries <= fewDoubtful || len(open) > mostDoubtfulPieces {
			kept, doubtful = append(kept, open...), nil
		}
	}
	return l.keys.limit(field, kept...), nil
}

func cutPieces(wholes []*summary.Stats) (pieces []*summary.Stats) {
	for _, whole := range wholes {
		if whole.Min == whole.Max {
			pieces = append(pieces, whole)
			continue
		}
		step := (whole.Max.N - whole.Min.N) / uint64(searchPieces/len(wholes))
		for from := whole.Min.N; ; from += step + 1 {
			to := from + min(step, whole.Max.N-from)
			if pieces = append(pieces, &summary.Stats{Rows: 1, Min: ordinal.Value{N: from}, Max: ordinal.Value{N: to}}); to == whole.Max.N {
				break
			}
		}
	}
	return pieces
}
