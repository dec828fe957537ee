package planner

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/manifest"
)

// Lines is the result of EXPLAIN STRUCTURE.
func (f *Forecast) Lines(m *manifest.Manifest) []string {
	rows, sourceFiles := float64(m.Rows()), float64(len(m.Segments[0].Files))
	lines := []string{
		fmt.Sprintf("Structure of %s (estimated)", m.Name),
		fmt.Sprintf("  Source: %s in %s, %s, %s in memory", counted(rows, "row"), counted(sourceFiles, "file"),
			spellBytes(float64(m.SourceBytes())), spellBytes(rows*f.sizes.Row.InMemory)),
		fmt.Sprintf("  Executors: %d, each with %s and %s", f.fleet.Executors, counted(float64(f.fleet.Threads), "thread"), spellBytes(float64(f.fleet.MemoryBytes))),
	}
	for _, layout := range f.layouts {
		lines = append(lines, fmt.Sprintf("  Layout %s: %s of %s, %s of %s", layout.Name,
			counted(f.Partitions, "partition"), spellBytes(f.LayoutBytes/f.Partitions), counted(f.Cells, "cell"), counted(rows/f.Cells, "row")))
	}
	lines = append(lines, fmt.Sprintf("  Stored size: %s, of which layouts %s, summaries %s and slices at most %s",
		spellBytes(f.StoredBytes()), spellBytes(float64(len(f.layouts))*f.LayoutBytes), spellBytes(f.summaryBytes), spellBytes(f.SliceBytes)))
	if f.macros > 0 {
		lines = append(lines, fmt.Sprintf("  Scatter: %s for each partitioning, and %s in the store until the gather ends",
			counted(float64(f.macros), "macro-partition"), spellBytes(f.shuffle.bytes)))
	} else {
		lines = append(lines, "  Scatter: none, since the rows fit one executor")
	}
	if f.sizes.MemoryBound {
		lines = append(lines, "  Note: each partition must fit in memory; raise --memory-limit for larger ones")
	}
	if len(m.Indexes) > 0 {
		lines = append(lines, fmt.Sprintf("  Note: the job also builds the dataset's indexes again (%d), which these figures leave out", len(m.Indexes)))
	}
	return append(append(lines, ""), f.table()...)
}

func (f *Forecast) table() []string {
	var text strings.Builder
	table, total := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), PhaseCost{Name: "all"}
	_, _ = fmt.Fprintln(table, "  Phase\tTasks\tBytes read\tBytes written\tRead requests\tWrite requests\tPeak memory a task\tPeak disk a task")
	write := func(c PhaseCost) {
		_, _ = fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", c.Name, spellCount(float64(c.Tasks)), spellBytes(c.BytesRead), spellBytes(c.BytesWritten),
			spellCount(c.Reads), spellCount(c.Writes), spellBytes(c.memory), spellBytes(c.Disk))
	}
	for _, c := range f.Phases {
		// Closing a phase is a task too, as in weft_jobs.
		c.Tasks++
		write(c)
		total.Tasks, total.Reads, total.Writes = total.Tasks+c.Tasks, total.Reads+c.Reads, total.Writes+c.Writes
		total.BytesRead, total.BytesWritten = total.BytesRead+c.BytesRead, total.BytesWritten+c.BytesWritten
		total.memory, total.Disk = max(total.memory, c.memory), max(total.Disk, c.Disk)
	}
	write(total)
	_ = table.Flush()
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func spellBytes(bytes float64) string { return humanize.Bytes(uint64(bytes)) }

func spellCount(count float64) string { return humanize.Comma(int64(math.Round(count))) }

func counted(count float64, noun string) string {
	if math.Round(count) != 1 {
		noun += "s"
	}
	return spellCount(count) + " " + noun
}
