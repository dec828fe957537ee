package bench

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

const (
	maxDistinctError = 0.05
	maxRankError     = 0.01
	minAccurateShare = 0.99
	// columnsPerSelection is few, because the exact answers cost far more than Weft's.
	columnsPerSelection = 3
)

var quartiles = [3]float64{0.25, 0.5, 0.75}

// tally counts the answers that are within a bound.
type tally struct {
	bound       float64
	within, all int
	worst       float64
}

func (t *tally) add(err float64) {
	t.all++
	t.worst = max(t.worst, err)
	if err <= t.bound {
		t.within++
	}
}

func (t *tally) judge(r *report, measure string) {
	if t.all > 0 {
		share := float64(t.within) / float64(t.all)
		r.judge(fmt.Sprintf(measure, 100*t.bound), fmt.Sprintf("%.1f%% of %d, worst %.2f%%", 100*share, t.all, 100*t.worst),
			fmt.Sprintf("at least %g%%", 100*minAccurateShare), share >= minAccurateShare)
	}
}

// sketchCheck compares dataset_summary with DuckDB's exact answers on the source.
type sketchCheck struct {
	server          *server
	conn            *duck.Conn
	scan            string
	distinct, ranks tally
}

func (b *bench) measureSketches(ctx context.Context) error {
	b.report.doing("checking the sketches of %d selections", b.Selections)
	return b.withDuckDB(func(conn *duck.Conn) error {
		src, columns, files, err := source.Discover(ctx, conn, b.trips, nil)
		if err != nil {
			return err
		}
		check := sketchCheck{
			server: b.server, conn: conn, scan: source.ScanSQL(&manifest.Manifest{Source: src, Columns: columns}, files),
			distinct: tally{bound: maxDistinctError}, ranks: tally{bound: maxRankError},
		}
		random := rand.New(rand.NewPCG(b.Seed, 0))
		for range b.Selections {
			predicate := randomSelection(random)
			for _, i := range random.Perm(len(columns))[:columnsPerSelection] {
				if err := check.compare(ctx, predicate, columns[i]); err != nil {
					return fmt.Errorf("column %s where %s: %w", columns[i].Name, predicate, err)
				}
			}
		}
		check.distinct.judge(b.report, "distinct_count within %g%%")
		check.ranks.judge(b.report, "quartiles within %g%% of rank")
		return nil
	})
}

// randomSelection is a span of time, a box on the map, or both.
func randomSelection(random *rand.Rand) string {
	span := func(low, high float64) (float64, float64) {
		a, b := low+(high-low)*random.Float64(), low+(high-low)*random.Float64()
		return min(a, b), max(a, b)
	}
	day := func(days float64) string {
		return time.Date(2025, 1, 1, 0, 0, int(days*86400), 0, time.UTC).Format(time.DateTime)
	}
	first, last := span(0, 365)
	south, north := span(22, 52)
	west, east := span(-130, -64)
	when := fmt.Sprintf("pickup_at BETWEEN '%s' AND '%s'", day(first), day(last))
	where := fmt.Sprintf("lat BETWEEN %.2f AND %.2f AND lon BETWEEN %.2f AND %.2f", south, north, west, east)
	return []string{when, where, when + " AND " + where}[random.IntN(3)]
}

func (c *sketchCheck) compare(ctx context.Context, predicate string, column types.Column) error {
	var rows int64
	var distinct *int64
	var values [3]*string
	if err := c.server.QueryRow(ctx, fmt.Sprintf(
		"SELECT row_count, distinct_count, p25::text, p50::text, p75::text FROM dataset_summary('trips', predicate => %s) WHERE column_name = %s",
		types.QuoteText(predicate), types.QuoteText(column.Name),
	)).Scan(&rows, &distinct, &values[0], &values[1], &values[2]); err != nil {
		return err
	}

	ranked := column.Type.IsNumber() || column.Type.IsTime()
	counts := []string{"count(*)", "count(x)", "count(DISTINCT x)"}
	for _, value := range values {
		if ranked && value != nil {
			literal := fmt.Sprintf("CAST(%s AS %s)", types.QuoteText(*value), column.Type)
			counts = append(counts, "count(*) FILTER (x < "+literal+")", "count(*) FILTER (x <= "+literal+")")
		}
	}
	exact, err := c.conn.All(ctx, fmt.Sprintf("SELECT %s FROM (SELECT %s AS x FROM (%s) WHERE %s)",
		strings.Join(counts, ", "), types.QuoteName(column.Name), c.scan, predicate))
	if err != nil {
		return err
	}
	count := func(i int) float64 { return float64(exact[0][i].(int64)) }
	switch {
	case exact[0][0] != rows:
		return fmt.Errorf("dataset_summary counts %d rows, and DuckDB %d", rows, exact[0][0])
	case count(1) == 0:
		return nil
	case distinct == nil || ranked && len(counts) < 3+2*len(quartiles):
		return fmt.Errorf("dataset_summary gives NULL for a sketch of %.0f values", count(1))
	}
	c.distinct.add(math.Abs(float64(*distinct)/count(2) - 1))
	if ranked {
		var worst float64
		for i, quartile := range quartiles {
			worst = max(worst, rankError(quartile, count(3+2*i), count(4+2*i), count(1)))
		}
		c.ranks.add(worst)
	}
	return nil
}

// rankError is how far a quantile lies from the ranks of a value, which with ties are a range.
func rankError(quantile, below, atOrBelow, all float64) float64 {
	return max(0, below/all-quantile, quantile-atOrBelow/all)
}
