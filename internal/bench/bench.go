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
	"time"
)

//go:embed scripts/*.sql scripts/*.py
var scripts embed.FS

// Options are the command's flags.
type Options struct {
	Rows int64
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
	// Selections is how many random selections judge the sketches, and Seed picks them.
	Selections int
	Seed       uint64
}

// bench is one run.
type bench struct {
	Options
	report *report
	// trips is the source's folder, and scratch one that is removed at the end.
	trips, scratch string
	// server holds the structured dataset once measureStructure has run.
	server *server
}

// measures run in order, and each adds lines to the report.
var measures = []func(*bench, context.Context) error{
	(*bench).measureStructure,
	(*bench).measureSizes,
	(*bench).measureSummary,
	(*bench).measureFunctions,
	(*bench).measureSketches,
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
	defer func() { b.server.stop() }()

	for _, step := range []func(context.Context) error{b.unpackScripts, b.buildWeft, b.makeTrips} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	for _, measure := range measures {
		if err = measure(b, ctx); err != nil {
			break
		}
	}
	// What was measured before a failure is still worth having.
	title := fmt.Sprintf("%d trips, %d cores, %s/%s, median of %d", b.Rows, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, b.Runs)
	return errors.Join(err, b.report.write(out, title))
}

// check finds in a second what would otherwise fail after minutes.
func (b *bench) check(ctx context.Context) error {
	if b.Rows < 1 || b.Runs < 1 || b.Selections < 0 {
		return errors.New("--rows and --runs must be at least 1, and --selections at least 0")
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
