// Package bench times a real `weft serve` on made-up trips, beside what a user would do without it.
package bench

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

//go:embed scripts/*.sql scripts/*.py scripts/*.svg
var scripts embed.FS

// Options are the command's flags.
type Options struct {
	Rows int64
	// Shape names the script that makes the trips: trips or unruly.
	Shape string
	// LargerRows, unless 0, is a second size at which STRUCTURE and the rollup class are timed.
	LargerRows int64
	// Only names the sections to run; none means all.
	Only []string
	// Dir keeps the data between runs. All else that is written there is removed.
	Dir string
	// Runs is how often each long job is timed; the median is reported.
	Runs int
	// Peers are jobs of peers.py.
	Peers []string
	// Python can import duckdb, and pyspark for that peer.
	Python string
	// Weft is the program to measure. If empty, it is built from the module in the working directory.
	Weft string
	// Baseline, unless empty, is another build of it to time the queries against.
	Baseline string
	// Chart, unless empty, is an SVG file in which to draw the times of the queries as written.
	Chart string
	// Postgres, unless empty, is the URL of a database to compare fetching with. A table is made and dropped there.
	Postgres string
	// CrowdTime is the least time that many clients query during STRUCTURE.
	CrowdTime time.Duration
	// Selections is how many random selections judge the sketches, and Variations how many sets of
	// other constants the queries are timed with. Seed picks both.
	Selections, Variations int
	Seed                   uint64
	// Partitions is the size of the store that planning is timed on.
	Partitions int
	// Refreshes is how many the trips arrive in.
	Refreshes int
}

// bench is one run.
type bench struct {
	Options
	report *report
	// trips is the source's folder, and scratch one that is removed at the end.
	trips, scratch string
	// server, if there is one, holds the trips as these clauses of STRUCTURE made them.
	server  *server
	clauses string
	bucket  *bucket
}

// section is a part of the benchmark that can run by itself. Each measure adds lines to the report.
type section struct {
	name     string
	measures []measure
}

type measure = func(*bench, context.Context) error

// sections are in an order in which each can often use the server of the one before.
var sections = []section{
	{"structure", []measure{(*bench).measureStructure, (*bench).measureSizes}},
	{"functions", []measure{(*bench).needPlainStructure, (*bench).measureSummary, (*bench).measureFunctions}},
	{"sketches", []measure{(*bench).needPlainStructure, (*bench).measureSketches}},
	{"slices", []measure{(*bench).measureSlices}},
	{"scaling", []measure{(*bench).measureScaling}},
	{"queries", []measure{(*bench).measureQueries}},
	{"baseline", []measure{(*bench).measureBaseline}},
	{"fetching", []measure{(*bench).measureStreaming, (*bench).measureFetching}},
	{"crowd", []measure{(*bench).measureCrowd}},
	{"indexes", []measure{(*bench).measureIndexedLayouts, (*bench).measureIndexBuild, (*bench).measureIndexedSource,
		(*bench).measurePayloads, (*bench).measureHints, (*bench).needBucket, (*bench).measureLookupOnS3}},
	{"refresh", []measure{(*bench).measureRefresh}},
	{"s3", []measure{(*bench).needBucket, (*bench).measureS3}},
	{"cluster", []measure{(*bench).needBucket, (*bench).measureCluster}},
	{"growth", []measure{(*bench).measureLargerJob}},
	{"larger", []measure{(*bench).measureLarger}},
	{"planning", []measure{(*bench).measurePlanning}},
}

// Sections names what Options.Only can choose.
func Sections() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}

// Run measures everything and writes the report to out, and what it is doing to log.
// A missed target is a line of the report; a wrong answer is an error.
func Run(ctx context.Context, options Options, out, log io.Writer) (err error) {
	b := &bench{Options: options, report: &report{log: log}}
	if err := b.check(ctx); err != nil {
		return err
	}
	if b.Dir, err = filepath.Abs(b.Dir); err != nil {
		return err
	}
	if err := os.MkdirAll(b.Dir, 0o777); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp(b.Dir, "run-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	defer b.stopBucket()
	defer b.stopServer()

	steps := []func(context.Context) error{b.unpackScripts, b.locateBaseline, b.buildWeft}
	if !slices.Equal(b.Only, []string{"planning"}) {
		steps = append(steps, b.makeTrips)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	for _, s := range sections {
		for _, measure := range s.measures {
			if err == nil && b.runs(s.name) {
				err = measure(b, ctx)
			}
		}
	}
	// What was measured before a failure is still worth having.
	title := fmt.Sprintf("%d rows of %s.sql, %d cores, %s/%s; jobs are the median of %d, and queries of %d",
		b.Rows, b.Shape, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, b.Runs, warmRuns)
	return errors.Join(err, b.report.write(out, title))
}

func (b *bench) runs(section string) bool {
	return len(b.Only) == 0 || slices.Contains(b.Only, section)
}

// check finds in a second what would otherwise fail after minutes.
func (b *bench) check(ctx context.Context) error {
	if b.Rows < 1 || b.Runs < 1 || b.Refreshes < 1 || b.Selections < 0 || b.Variations < 0 || b.Partitions < 2 {
		return errors.New("--rows, --runs and --refreshes must be at least 1, --selections and --variations at least 0, and --partitions at least 2")
	}
	if b.LargerRows <= b.Rows && (b.LargerRows != 0 || slices.Contains(b.Only, "larger") || slices.Contains(b.Only, "growth")) {
		return errors.New("give --larger-rows a number above --rows")
	}
	if b.Shape != "trips" && b.Shape != "unruly" {
		return fmt.Errorf("unknown shape %q: choose trips or unruly", b.Shape)
	}
	if b.Baseline == "" && slices.Contains(b.Only, "baseline") {
		return errors.New("give --baseline another build of weft")
	}
	if b.Chart != "" && !b.runs("queries") {
		return errors.New("--chart draws the section queries: add it to --only")
	}
	for _, name := range b.Only {
		if !slices.Contains(Sections(), name) {
			return fmt.Errorf("unknown section %q: choose from %s", name, strings.Join(Sections(), ", "))
		}
	}
	modules := "duckdb"
	for _, peer := range b.Peers {
		if !slices.Contains([]string{"copy", "duckdb", "spark"}, peer) {
			return fmt.Errorf("unknown peer %q: choose from copy, duckdb and spark", peer)
		}
		if peer == "spark" {
			modules += ", pyspark"
		}
	}
	if _, err := output(ctx, "", b.Python, "-c", "import "+modules); err != nil {
		return fmt.Errorf("give --python a Python that can import %s: %w", modules, err)
	}
	return nil
}

func median(times []time.Duration) time.Duration {
	times = slices.Sorted(slices.Values(times))
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
