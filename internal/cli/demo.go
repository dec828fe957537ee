package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/types"
)

// The demo keeps its sample under two names, so that both stay to be compared.
const (
	plainName      = "demo_source"
	structuredName = "demo_rides"
)

// demoQueries take the dataset's name.
var demoQueries = []struct{ title, query string }{
	{"Statistics of every column", `SELECT column_name, min, max, round(avg::numeric, 2) AS avg, null_count, distinct_count, chart
FROM dataset_summary('%s');`},
	{"Plain SQL, answered from summaries", `SELECT date_trunc('quarter', started_at) AS quarter, bike, count(*), sum(fare), max(km)
FROM %s WHERE started_at >= '2025-07-01' GROUP BY 1, 2 ORDER BY 1, 2;`},
	{"Plain SQL that reads only the cells of one day", `SELECT count(*), median(km)
FROM %s WHERE started_at::date = '2025-07-14';`},
	{"A histogram for one region", `SELECT * FROM dataset_histogram('%s', 'km', bins => 8, predicate => 'lat > 48 AND lon < 5');`},
	{"The busiest cities in summer", `SELECT * FROM dataset_frequencies('%s', 'city', top => 5,
    predicate => 'started_at >= ''2025-06-01'' AND started_at < ''2025-09-01''');`},
}

// Demo structures a sample dataset, which it keeps beside the data folder, and times some queries.
func Demo(ctx context.Context, config engine.Config, streams Streams) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	data, err := filepath.Abs(config.Data)
	if err != nil {
		return err
	}
	sample := filepath.Join(filepath.Dir(data), "weft-demo", "rides")

	return withShell(ctx, config, streams, func(sh *shell) error {
		d := demo{shell: sh, out: streams.Out}
		d.say("-- A sample of %s bike rides, as Parquet in %s\n", humanize.Comma(sampleRides), sample)
		if err := makeSample(ctx, config, sample); err != nil {
			return err
		}
		if err := d.structure(ctx, sample); err != nil {
			return err
		}
		for _, q := range demoQueries {
			if err := d.compare(ctx, q.title, q.query); err != nil {
				return err
			}
		}
		d.say("%s", nextSteps(os.Args[0], config, sample))
		return d.err
	})
}

type demo struct {
	shell *shell
	out   io.Writer
	// err is the first failure to write.
	err error
}

func (d *demo) say(format string, args ...any) {
	if d.err == nil {
		_, d.err = fmt.Fprintf(d.out, format, args...)
	}
}

func (d *demo) time(ctx context.Context, sql string, out io.Writer) (time.Duration, error) {
	start := time.Now()
	err := d.shell.run(ctx, Script{Text: sql}, &table{w: out})
	return time.Since(start), err
}

func (d *demo) structure(ctx context.Context, sample string) error {
	sql := fmt.Sprintf("CREATE OR REPLACE DATASET %s FROM %s;\nSTRUCTURE DATASET %s FROM %[2]s\n    PARTITION BY started_at, (lat, lon) SUMMARIZE BY bike;",
		plainName, types.QuoteText(sample), structuredName)
	d.say("%s\n", sql)
	took, err := d.time(ctx, sql, io.Discard)
	if err == nil {
		d.say("-- %.1f s\n", took.Seconds())
	}
	return err
}

// compare times the second run on each dataset, so that both are warm.
func (d *demo) compare(ctx context.Context, title, query string) error {
	d.say("\n-- %s\n%s\n\n", title, fmt.Sprintf(query, structuredName))
	var answer strings.Builder
	var took [2]time.Duration
	for i, name := range [...]string{plainName, structuredName} {
		for range 2 {
			answer.Reset()
			var err error
			if took[i], err = d.time(ctx, fmt.Sprintf(query, name), &answer); err != nil {
				return err
			}
		}
	}
	d.say("%s\n-- %.1f ms on %s, %.1f ms on %s\n", strings.TrimRight(answer.String(), "\n"),
		took[0].Seconds()*1e3, plainName, took[1].Seconds()*1e3, structuredName)
	return nil
}
