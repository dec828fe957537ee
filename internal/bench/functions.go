package bench

import (
	"context"
	"fmt"
	"strconv"

	"github.com/weftdb/weft/internal/types"
)

const maxSummarizeShare = 0.01

const (
	halfAYear = "pickup_at >= '2025-01-01' AND pickup_at < '2025-07-01'"
	tenMonths = "pickup_at BETWEEN '2025-02-11 13:07:00' AND '2025-12-03 08:41:30'"
	theWest   = "lon < -100.3"
	oneTown   = "lat BETWEEN 31.8 AND 32.3 AND lon BETWEEN -105.1 AND -104.6"
)

// calls each have a %s for their predicate.
var calls = []struct{ name, call, predicate string }{
	{"dataset_summary, half a year", "dataset_summary('trips', predicate => %s)", halfAYear},
	{"dataset_summary, ten months cut mid-day", "dataset_summary('trips', predicate => %s)", tenMonths},
	{"dataset_summary, one town", "dataset_summary('trips', predicate => %s)", oneTown},
	{"dataset_rollup by month, half a year", "dataset_rollup('trips', group_by => 'month', measures => 'fare, tip', predicate => %s)", halfAYear},
	{"dataset_histogram of fare, the west", "dataset_histogram('trips', 'fare', predicate => %s)", theWest},
	{"dataset_frequencies of fleet, ten months", "dataset_frequencies('trips', 'fleet', predicate => %s)", tenMonths},
	{"dataset_estimate, one town", "dataset_estimate('trips', predicate => %s)", oneTown},
}

func (b *bench) measureSummary(ctx context.Context) error {
	b.report.doing("timing dataset_summary and DuckDB's SUMMARIZE")
	took, err := b.server.timeWarm(ctx, "SELECT * FROM dataset_summary('trips')")
	if err != nil {
		return err
	}
	line, err := b.runScript(ctx, "summarize.py", b.trips, strconv.Itoa(b.Runs))
	if err != nil {
		return err
	}
	var version string
	var duckDB float64
	if _, err := fmt.Sscan(line, &version, &duckDB); err != nil {
		return fmt.Errorf("summarize.py printed %q: %w", line, err)
	}
	share := took.Seconds() / duckDB
	b.report.state("peer: SUMMARIZE in DuckDB "+version, spellTime(seconds(duckDB)))
	b.report.judge("dataset_summary, warm", fmt.Sprintf("%s, %.2f%% of SUMMARIZE", spellTime(took), 100*share),
		fmt.Sprintf("under %g%%", 100*maxSummarizeShare), share < maxSummarizeShare)
	return nil
}

func (b *bench) measureFunctions(ctx context.Context) error {
	b.report.doing("timing table functions")
	for _, c := range calls {
		took, err := b.server.timeWarm(ctx, "SELECT * FROM "+fmt.Sprintf(c.call, types.QuoteText(c.predicate)))
		if err != nil {
			return err
		}
		var scanned, total int64
		if err := b.server.QueryRow(ctx, "SELECT cells_scanned, cells_total FROM weft_last_query").Scan(&scanned, &total); err != nil {
			return fmt.Errorf("weft_last_query after %s: %w", c.name, err)
		}
		b.report.state(c.name, fmt.Sprintf("%s, scans %d of %d cells", spellTime(took), scanned, total))
	}
	return nil
}
