package bench

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// maxTimesSmaller bounds the rollup class's time on the larger dataset.
const maxTimesSmaller = 2

// classes have the least speed-up that each must reach, or 0.
var classes = []struct {
	name   string
	target float64
}{{"rollup", 40}, {"bi", 35}, {"ragged", 6}, {"window", 10}, {"scan", 0.9}, {"lookup", 0}}

// timing is one query's median, in Weft and in what it is compared with.
type timing struct {
	query
	weft, peer time.Duration
	cells      string
}

func (t timing) speedUp() float64 { return t.peer.Seconds() / t.weft.Seconds() }

func (t timing) spell() string {
	return fmt.Sprintf("%s against %s, %.1f x; %s", spellTime(t.weft), spellTime(t.peer), t.speedUp(), t.cells)
}

func geometricMean(timings []timing, class string, of func(timing) float64) float64 {
	var logs, count float64
	for _, t := range timings {
		if t.class == class {
			logs, count = logs+math.Log(of(t)), count+1
		}
	}
	return math.Exp(logs / count)
}

// variations yields the queries as written, and then with other constants, each time with a label for the report.
func (b *bench) variations(written []query) iter.Seq2[string, []query] {
	return func(yield func(string, []query) bool) {
		random, more := rand.New(rand.NewPCG(b.Seed, 0)), yield("", written)
		for variation := 1; more && variation <= b.Variations; variation++ {
			more = yield(fmt.Sprintf(", other constants %d", variation), varied(written, random, b.Rows))
		}
	}
}

func (b *bench) measureQueries(ctx context.Context) error {
	written, err := readQueries()
	if err != nil {
		return err
	}
	for label, queries := range b.variations(written) {
		version, timings, err := b.timeQueries(ctx, queries, warmRuns)
		if err != nil {
			return err
		}
		if b.Chart != "" && label == "" {
			title := fmt.Sprintf("Each query's time on %s trips, warm, with %d cores", humanize.Comma(b.Rows), runtime.NumCPU())
			if err := layOutChart(title, "DuckDB "+version+" on the source files", timings).write(b.Chart); err != nil {
				return err
			}
		}
		for _, class := range classes {
			mean := geometricMean(timings, class.name, timing.speedUp)
			measure, result := "class "+class.name+label, fmt.Sprintf("%.2f x as fast as DuckDB %s", mean, version)
			if class.target > 0 {
				b.report.judge(measure, result, fmt.Sprintf("at least %g x", class.target), mean >= class.target)
			} else {
				b.report.state(measure, result)
			}
			for _, t := range timings {
				if t.class == class.name {
					b.report.state("  "+t.name, t.spell())
				}
			}
		}
	}
	return nil
}

// timeQueries checks each answer against that of DuckDB, whose version it returns.
func (b *bench) timeQueries(ctx context.Context, queries []query, duckDBRuns int) (version string, timings []timing, err error) {
	if err := b.needStructure(ctx, partitionBy+" "+summarizeBy); err != nil {
		return "", nil, err
	}
	b.report.doing("timing %d queries on %d trips, in DuckDB and in Weft", len(queries), b.Rows)
	version, answers, err := b.askDuckDB(ctx, queries, duckDBRuns)
	if err != nil {
		return "", nil, err
	}
	for i, q := range queries {
		t, err := b.timeAgainst(ctx, q, answers[i])
		if err != nil {
			return "", nil, err
		}
		timings = append(timings, t)
	}
	return version, timings, nil
}

func (b *bench) timeAgainst(ctx context.Context, q query, wanted answer) (t timing, err error) {
	t = timing{query: q, peer: seconds(wanted.Seconds)}
	if t.weft, err = b.server.timeWarm(ctx, q.text); err != nil {
		return t, err
	}
	if err := checkAnswer(ctx, b.server.PgConn(), q, wanted); err != nil {
		return t, err
	}
	t.cells, err = b.server.lastCells(ctx)
	return t, err
}

// lastCells adds up the latest statement's reads.
func (s *server) lastCells(ctx context.Context) (string, error) {
	var summarized, scanned, total int64
	err := s.QueryRow(ctx, "SELECT sum(cells_summarized)::bigint, sum(cells_scanned)::bigint, sum(cells_total)::bigint FROM weft_last_query").
		Scan(&summarized, &scanned, &total)
	return fmt.Sprintf("%d summarized, %d scanned of %d cells", summarized, scanned, total), err
}

// measureLarger times the rollup class at both sizes.
func (b *bench) measureLarger(ctx context.Context) error {
	if b.LargerRows == 0 {
		return nil
	}
	queries, err := readQueries()
	if err != nil {
		return err
	}
	queries = slices.DeleteFunc(queries, func(q query) bool { return q.class != "rollup" })
	_, small, err := b.timeQueries(ctx, queries, 0)
	if err != nil {
		return err
	}
	larger, err := b.larger(ctx)
	if err != nil {
		return err
	}
	defer larger.stopServer()
	_, large, err := larger.timeQueries(ctx, queries, 0)
	if err != nil {
		return err
	}
	took := func(t timing) float64 { return t.weft.Seconds() }
	ratio := geometricMean(large, "rollup", took) / geometricMean(small, "rollup", took)
	b.report.judge(fmt.Sprintf("class rollup at %d trips", b.LargerRows), fmt.Sprintf("%.2f x as long as at %d", ratio, b.Rows),
		fmt.Sprintf("at most %d x", maxTimesSmaller), ratio <= maxTimesSmaller)
	for i, t := range large {
		b.report.state("  "+t.name, fmt.Sprintf("%s against %s; %s", spellTime(t.weft), spellTime(small[i].weft), t.cells))
	}
	return nil
}
