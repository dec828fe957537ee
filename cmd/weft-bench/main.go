// Weft-bench times Weft beside DuckDB and Spark on made-up trips, and says which targets it meets.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/bench"
)

func main() {
	var options bench.Options
	pflag.Int64Var(&options.Rows, "rows", 10_000_000, "number of trips")
	pflag.StringVar(&options.Shape, "shape", "trips", "trips, or unruly for shuffled, skewed ones with long texts")
	pflag.Int64Var(&options.LargerRows, "larger-rows", 0, "a second number of trips at which to time STRUCTURE and the rollup class (default: none)")
	pflag.StringSliceVar(&options.Only, "only", nil, "sections to run: "+strings.Join(bench.Sections(), ", ")+" (default: all)")
	pflag.StringVar(&options.Dir, "dir", "weft-bench", "folder that keeps the trips between runs")
	pflag.IntVar(&options.Runs, "runs", 1, "times to run each long job; the median is reported")
	pflag.StringSliceVar(&options.Peers, "peers", []string{"copy", "duckdb"}, "jobs to compare STRUCTURE with: copy, duckdb, spark")
	pflag.StringVar(&options.Python, "python", "python3", "Python that can import duckdb, and pyspark for that peer")
	pflag.StringVar(&options.Weft, "weft", "", "weft program to measure (default: build it)")
	pflag.StringVar(&options.Baseline, "baseline", "", "another build of weft to time the queries against (default: none)")
	pflag.StringVar(&options.Chart, "chart", "", "SVG file in which to draw the queries' times (default: none)")
	pflag.StringVar(&options.Postgres, "postgres", "", "URL of a PostgreSQL database to compare fetching with (default: none)")
	pflag.DurationVar(&options.CrowdTime, "crowd-time", time.Minute, "least time that 64 clients query during STRUCTURE")
	pflag.IntVar(&options.Selections, "selections", 100, "random selections that judge the sketches")
	pflag.IntVar(&options.Variations, "variations", 1, "sets of other constants to time the queries with")
	pflag.IntVar(&options.Partitions, "partitions", 100_000, "partitions of the generated store that planning is timed on")
	pflag.IntVar(&options.Refreshes, "refreshes", 1000, "refreshes in which the trips arrive, in the section refresh")
	pflag.Uint64Var(&options.Seed, "seed", 1, "seed of the selections and the other constants")
	pflag.Parse()
	if pflag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "weft-bench: unexpected argument %q; see --help\n", pflag.Arg(0))
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := bench.Run(ctx, options, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "weft-bench:", err)
		os.Exit(1)
	}
}
