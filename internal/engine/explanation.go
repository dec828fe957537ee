package engine

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

// explanation is what EXPLAIN says. The pointers are set by ANALYZE.
type explanation struct {
	Reads           []explainedRead `json:"reads"`
	RowsReturned    *int64          `json:"rows_returned,omitempty"`
	PlanningMillis  *float64        `json:"planning_ms,omitempty"`
	ExecutionMillis *float64        `json:"execution_ms,omitempty"`
	// DuckDBPlan is in the format that was asked for.
	DuckDBPlan json.RawMessage `json:"duckdb_plan,omitempty"`
}

type explainedRead struct {
	Dataset string `json:"dataset"`
	// Layout is nil for a dataset that is not structured.
	Layout          *string `json:"layout"`
	CellsTotal      int64   `json:"cells_total"`
	CellsSummarized int64   `json:"cells_summarized"`
	CellsScanned    int64   `json:"cells_scanned"`
	CellsSkipped    int64   `json:"cells_skipped"`
	// Batches repeats the counts of cells for an Arrow source that is read in place.
	Batches     *explainedBatches `json:"record_batches,omitempty"`
	Indexes     []string          `json:"indexes,omitempty"`
	RowsScanned *int64            `json:"rows_scanned,omitempty"`
	BytesRead   *int64            `json:"bytes_read,omitempty"`
	Requests    *int64            `json:"requests,omitempty"`
	Notes       []string          `json:"notes"`
	// Try is a statement after which the query is expected to read less.
	Try string `json:"try,omitempty"`
}

type explainedBatches struct {
	Loaded  int64 `json:"loaded"`
	Skipped int64 `json:"skipped"`
}

func newExplanation(reads []planner.Read, analyzed bool) *explanation {
	e := &explanation{Reads: make([]explainedRead, len(reads))}
	for i, read := range reads {
		r := explainedRead{
			Dataset:    types.SpellName(read.Dataset.Schema) + "." + types.SpellName(read.Dataset.Name),
			CellsTotal: read.CellsTotal, CellsSummarized: read.CellsSummarized, CellsScanned: read.CellsScanned,
			CellsSkipped: read.CellsTotal - read.CellsSummarized - read.CellsScanned,
			Notes:        []string{},
		}
		for _, index := range read.Indexes {
			r.Indexes = append(r.Indexes, types.SpellName(index))
		}
		if read.Layout != "" {
			r.Layout = &read.Layout
		} else if read.Format == decoders.Arrow {
			r.Batches = &explainedBatches{Loaded: r.CellsScanned, Skipped: r.CellsSkipped}
		}
		if analyzed {
			r.RowsScanned, r.BytesRead = &read.RowsScanned, &read.BytesRead
		}
		if read.Remote {
			r.Requests = &read.Requests
		}
		e.Reads[i] = r
	}
	return e
}

func millis(d time.Duration) *float64 {
	ms := float64(d.Microseconds()) / 1000
	return &ms
}

// lines are the rows of the result. JSON comes as one.
func (e *explanation) lines(format string) (lines []string, err error) {
	if format == "json" {
		text, err := json.MarshalIndent(e, "", "  ")
		return []string{string(text)}, err
	}
	for _, read := range e.Reads {
		lines = append(lines, read.lines()...)
	}
	if e.RowsReturned != nil {
		lines = append(lines, "Rows returned: "+humanize.Comma(*e.RowsReturned))
	}
	if e.PlanningMillis != nil {
		lines = append(lines, fmt.Sprintf("Planning time: %.3f ms", *e.PlanningMillis), fmt.Sprintf("Execution time: %.3f ms", *e.ExecutionMillis))
	}
	if len(e.Reads) > 0 && len(e.DuckDBPlan) > 0 {
		lines = append(lines, "DuckDB's plan:")
	}
	for line := range strings.Lines(string(e.DuckDBPlan)) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines, nil
}

func (r explainedRead) lines() []string {
	layout := "none, since the dataset is not structured; its source's row groups count as cells"
	if r.Layout != nil {
		layout = *r.Layout
	} else if r.CellsTotal == 0 {
		layout = "none, since the dataset has no rows"
	} else if r.Batches != nil {
		layout = "none, since the dataset is not structured; its source's record batches count as cells"
	}
	lines := []string{
		"Dataset " + r.Dataset,
		"  Layout: " + layout,
		fmt.Sprintf("  Cells: %s summarized, %s scanned, %s skipped, of %s",
			humanize.Comma(r.CellsSummarized), humanize.Comma(r.CellsScanned), humanize.Comma(r.CellsSkipped), humanize.Comma(r.CellsTotal)),
	}
	if r.Batches != nil {
		lines = append(lines, fmt.Sprintf("  Record batches: %s loaded, %s skipped", humanize.Comma(r.Batches.Loaded), humanize.Comma(r.Batches.Skipped)))
	}
	for _, index := range r.Indexes {
		lines = append(lines, "  Index: "+index)
	}
	if r.RowsScanned != nil {
		lines = append(lines, "  Rows scanned: "+humanize.Comma(*r.RowsScanned), "  Bytes read: "+humanize.Bytes(uint64(*r.BytesRead)))
	}
	if r.Requests != nil {
		lines = append(lines, "  Requests: "+humanize.Comma(*r.Requests))
	}
	for _, note := range r.Notes {
		lines = append(lines, "  Note: "+note)
	}
	if r.Try != "" {
		lines = append(lines, "  Try: "+r.Try+";")
	}
	return lines
}
