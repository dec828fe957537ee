package acceptance

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

func TestSketchesAreAccurate(t *testing.T) {
	t.Parallel()
	const rows = 100_000
	selections := 25 * int(*seeds)
	l := newLab(t, inMemory)
	source := l.write("source", rows, `i AS id, (hash(i, 1) % 1000000)::BIGINT AS other, (hash(i, 2) % 30000)::BIGINT AS repeated,
		exp((hash(i, 3) % 100000) / 5000)::BIGINT AS skewed, (i + hash(i, 4) % 3000)::BIGINT AS drifting, 'w' || hash(i, 5) % 20000 AS word`)
	l.structure(source, []key{{"id"}, {"other"}}, "")
	type entry struct{ id, other, value int64 }
	// Each column's rows are sorted once, so a selection's values come out in order.
	var sorted [][]entry
	for c, column := range []string{"id", "other", "repeated", "skewed", "drifting", "word[2:]::BIGINT"} {
		sorted = append(sorted, nil)
		for _, r := range l.duck("SELECT id, other, %s FROM '%s' ORDER BY 3", column, source) {
			sorted[c] = append(sorted[c], entry{r[0].(int64), r[1].(int64), r[2].(int64)})
		}
	}

	var distinct, quartiles misses
	d, summarized := newDice(*firstSeed), 0
	for range selections {
		from, below := d.Int64N(rows*3/4), pick(d, 1_000_000, 300_000+d.Int64N(700_000))
		to := from + rows/10 + d.Int64N(rows)
		predicate := fmt.Sprintf("id BETWEEN %d AND %d AND other < %d", from, to, below)
		got := l.weft("SELECT column_name, distinct_count, p25, p50, p75 FROM dataset_summary('d', '%s')", predicate)
		summarized += min(1, int(l.lastRead().summarized))
		for c, row := range got {
			var values []int64
			for _, r := range sorted[c] {
				if from <= r.id && r.id <= to && r.other < below {
					values = append(values, r.value)
				}
			}
			for q := 1; q <= 3 && row[0] != "word"; q++ {
				value, err := strconv.ParseInt(row[1+q].(string), 10, 64)
				must.Check(l, err)
				quartiles.add(rankError(values, value, float64(q)/4), 0.01, row[0], predicate)
			}
			distinct.add(math.Abs(float64(row[1].(int64))/float64(len(slices.Compact(values)))-1), 0.05, row[0], predicate)
		}
	}
	distinct.check(t, "distinct counts")
	quartiles.check(t, "quartiles")
	if summarized < selections*9/10 {
		t.Errorf("only %d of %d selections used summaries", summarized, selections)
	}
}

// rankError is how far a fraction lies from the ranks that a value takes.
func rankError(sorted []int64, value int64, fraction float64) float64 {
	first, _ := slices.BinarySearch(sorted, value)
	end, _ := slices.BinarySearch(sorted, value+1)
	return max(0, float64(first)/float64(len(sorted))-fraction, fraction-float64(end)/float64(len(sorted)))
}

type misses struct {
	tries  int
	missed []string
}

func (m *misses) add(off, allowed float64, column any, predicate string) {
	if m.tries++; !(off <= allowed) {
		m.missed = append(m.missed, fmt.Sprintf("%s is %.4f off where %s", column, off, predicate))
	}
}

func (m *misses) check(t *testing.T, what string) {
	if m.tries == 0 || len(m.missed) > m.tries/100 {
		t.Errorf("%d of %d %s are too far off: %q", len(m.missed), m.tries, what, m.missed)
	}
}
