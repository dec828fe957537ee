package datasets

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/manifest"
)

// pile is segments under the merge policy, each with the most times that any of its rows was written again.
type pile struct {
	sizes         []int64
	rewrites      []int
	rows, written int64
}

func (p *pile) add(rows int64) {
	size, rewrites := rows, 0
	for _, i := range slices.Backward(slices.Sorted(slices.Values(toMerge(p.sizes, rows)))) {
		size, rewrites = size+p.sizes[i], max(rewrites, p.rewrites[i]+1)
		p.sizes, p.rewrites = slices.Delete(p.sizes, i, i+1), slices.Delete(p.rewrites, i, i+1)
	}
	p.sizes, p.rewrites, p.rows, p.written = append(p.sizes, size), append(p.rewrites, rewrites), p.rows+rows, p.written+size
}

func TestSegmentsAndRewritesStayLogarithmic(t *testing.T) {
	const additions = 1000
	random := rand.New(rand.NewPCG(1, 0))
	for name, size := range map[string]func(i int64) int64{
		"equal":      func(int64) int64 { return 10_000 },
		"one row":    func(int64) int64 { return 1 },
		"near equal": func(int64) int64 { return 9500 + random.Int64N(1000) },
		"growing":    func(i int64) int64 { return 1 + i*i },
		"shrinking":  func(i int64) int64 { return 10_000 - i },
		"halving":    func(i int64) int64 { return 1 << (30 - i%31) },
		"any size":   func(int64) int64 { return 1 + random.Int64N(1<<random.IntN(24)) },
		"sawtooth":   func(i int64) int64 { return 1 + i%2*1_000_000 },
	} {
		var p pile
		for i := range int64(additions) {
			p.add(size(i))
			if log := bits.Len64(uint64(p.rows)); len(p.sizes) > log || slices.Max(p.rewrites) >= log {
				t.Fatalf("%s: %d rows are in %d segments, and some were rewritten %d times", name, p.rows, len(p.sizes), slices.Max(p.rewrites))
			}
		}
		if times := float64(p.written) / float64(p.rows); times > 7.5 {
			t.Errorf("%s: each row was written %.1f times", name, times)
		}
	}
}

func TestAnAdditionLeavesLargerAndHugeSegmentsAlone(t *testing.T) {
	built := func(rows, bytes int64) manifest.Segment {
		return manifest.Segment{Files: []manifest.SourceFile{{RowGroups: []int64{rows}}}, Layouts: []manifest.Layout{{Bytes: bytes}}}
	}
	for name, c := range map[string]struct {
		old   manifest.Segment
		added int64
		want  int
	}{
		"a sixth": {built(5000, 1), 1000, 2},
		"a half":  {built(5000, 1), 5000, 1},
		"huge":    {built(5000, hugeSegmentBytes), 5000, 2},
		"no rows": {built(5000, 1), 0, 1},
	} {
		draft := &manifest.Manifest{Structure: &manifest.Structure{}, Segments: []manifest.Segment{c.old}}
		addSegment(draft, nil, []manifest.SourceFile{{RowGroups: []int64{c.added}}})
		if len(draft.Segments) != c.want || draft.Rows() != 5000+c.added || len(sourceFiles(draft)) != 2 {
			t.Errorf("%s: %d segments with %d rows", name, len(draft.Segments), draft.Rows())
		}
	}
}
