package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/types"
)

const (
	partitionBy = "PARTITION BY pickup_at, (lat, lon)"
	summarizeBy = "SUMMARIZE BY payment, fleet"
	smallMemory = "1GB"

	// The targets.
	maxTimesDuckDB      = 0.9
	maxTimesSpark       = 0.2
	maxTightTimesDuckDB = 1.5
	maxTimesUnsliced    = 1.2
	maxPeakBytes        = 1.5e9
	maxTimesSource      = 1.1
	maxSummaryShare     = 0.15
)

// measureStructure takes turns between the peers and Weft, so a slow spell of the machine hits both.
// It leaves the last server running, with its default memory.
func (b *bench) measureStructure(ctx context.Context) error {
	peers := map[string][]time.Duration{}
	var roomy, tight []time.Duration
	var peaks []int64
	for range b.Runs {
		b.stopServer()
		for _, peer := range b.Peers {
			took, err := b.timePeer(ctx, peer)
			if err != nil {
				return err
			}
			peers[peer] = append(peers[peer], took)
		}
		took, peak, err := b.structure(ctx, partitionBy, "--memory-limit", smallMemory)
		if err != nil {
			return err
		}
		tight, peaks = append(tight, took), append(peaks, peak)
		if took, _, err = b.structure(ctx, partitionBy); err != nil {
			return err
		}
		roomy = append(roomy, took)
	}

	for _, peer := range b.Peers {
		b.report.state("peer: "+peer, spellTime(median(peers[peer])))
	}
	b.judgeStructure("STRUCTURE", roomy, peers, map[string]float64{"duckdb": maxTimesDuckDB, "spark": maxTimesSpark})
	b.judgeStructure("STRUCTURE, --memory-limit "+smallMemory, tight, peers, map[string]float64{"duckdb": maxTightTimesDuckDB})
	b.report.judgeMemory("peak memory of all processes, --memory-limit "+smallMemory, slices.Max(peaks), maxPeakBytes)
	return nil
}

// measureSlices takes turns between STRUCTURE without SUMMARIZE BY and with it.
func (b *bench) measureSlices(ctx context.Context) error {
	took, _, err := b.timeRecipes(ctx, recipe{clauses: partitionBy}, recipe{clauses: partitionBy + " " + summarizeBy})
	if err == nil {
		b.judgeTimes("STRUCTURE with "+summarizeBy+", against without", took[1], took[0], maxTimesUnsliced)
	}
	return err
}

func (b *bench) needPlainStructure(ctx context.Context) error {
	return b.needStructure(ctx, partitionBy)
}

// needStructure keeps the server if it has the trips structured that way.
func (b *bench) needStructure(ctx context.Context, clauses string) (err error) {
	if b.clauses != clauses {
		_, _, err = b.structure(ctx, clauses)
	}
	return err
}

func (b *bench) judgeStructure(measure string, weft []time.Duration, peers map[string][]time.Duration, targets map[string]float64) {
	b.report.state(measure, spellTime(median(weft)))
	for _, peer := range b.Peers {
		if most := targets[peer]; most > 0 && median(peers[peer]) > 0 {
			b.judgeTimes("  against "+peer, median(weft), median(peers[peer]), most)
		}
	}
}

func (b *bench) timePeer(ctx context.Context, peer string) (time.Duration, error) {
	b.report.doing("timing the peer %s", peer)
	out := filepath.Join(b.scratch, "peers")
	defer os.RemoveAll(out)
	line, err := b.runScript(ctx, "peers.py", peer, b.trips, out)
	if err != nil {
		return 0, err
	}
	var took float64
	if _, err := fmt.Sscanf(line, peer+" %f", &took); err != nil {
		return 0, fmt.Errorf("peers.py printed %q: %w", line, err)
	}
	return seconds(took), nil
}

// structure replaces the server with one on a fresh store, and structures the trips there.
func (b *bench) structure(ctx context.Context, clauses string, flags ...string) (took time.Duration, peakBytes int64, err error) {
	b.stopServer()
	b.report.doing("timing STRUCTURE of %d trips, %s, with the flags %q", b.Rows, clauses, flags)
	if b.server, err = b.startServer(ctx, flags...); err != nil {
		return 0, 0, err
	}
	before, err := b.server.processes(ctx)
	if err != nil {
		return 0, 0, err
	}
	if took, err = b.server.timeOnce(ctx, "STRUCTURE DATASET trips FROM "+types.QuoteText(b.trips)+" "+clauses); err != nil {
		return 0, 0, err
	}
	b.clauses = clauses
	after, err := b.server.processes(ctx)
	if err == nil && !slices.Equal(before, after) {
		err = errors.New("an executor died during STRUCTURE, so its time and memory mean nothing")
	}
	return took, peakMemory(after), err
}

func (b *bench) measureSizes(ctx context.Context) error {
	var source, stored, all int64
	if err := b.server.QueryRow(ctx, "SELECT source_bytes, stored_bytes FROM weft_datasets WHERE name = 'trips'").Scan(&source, &stored); err != nil {
		return err
	}
	layouts, err := b.layouts(ctx)
	if err != nil {
		return err
	}
	b.report.state("source", spellBytes(source))
	for _, l := range layouts {
		if l.rows != b.Rows {
			return fmt.Errorf("layout %s has %d rows, not %d", l.name, l.rows, b.Rows)
		}
		all += l.bytes
		ratio := float64(l.bytes) / float64(source)
		b.report.judge(fmt.Sprintf("layout %s (%d files, %d cells)", l.name, l.files, l.cells),
			fmt.Sprintf("%s, %.2f x source", spellBytes(l.bytes), ratio), fmt.Sprintf("at most %g x", maxTimesSource), ratio <= maxTimesSource)
	}
	share := float64(stored-all) / float64(all)
	b.report.judge("summaries and Bloom filters", fmt.Sprintf("%s, %.1f%% of layouts", spellBytes(stored-all), 100*share),
		fmt.Sprintf("at most %g%%", 100*maxSummaryShare), share <= maxSummaryShare)
	return nil
}

type layout struct {
	name                      string
	files, cells, rows, bytes int64
}

// layouts takes the bytes from the files themselves, so that footers count.
func (b *bench) layouts(ctx context.Context) ([]layout, error) {
	rows, err := b.server.Query(ctx, "SELECT layout, file, count(*), sum(row_count)::bigint FROM dataset_cells('trips') GROUP BY 1, 2 ORDER BY 1")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var layouts []layout
	for rows.Next() {
		var name, file string
		var cells, count int64
		if err := rows.Scan(&name, &file, &cells, &count); err != nil {
			return nil, err
		}
		info, err := os.Stat(file)
		if err != nil {
			return nil, err
		}
		if len(layouts) == 0 || layouts[len(layouts)-1].name != name {
			layouts = append(layouts, layout{name: name})
		}
		l := &layouts[len(layouts)-1]
		l.files, l.cells, l.rows, l.bytes = l.files+1, l.cells+cells, l.rows+count, l.bytes+info.Size()
	}
	return layouts, rows.Err()
}
