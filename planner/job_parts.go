package planner

import (
	"iter"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
)

const (
	// Up to this many rows, every row group is sampled.
	fullySampledRows = 32 << 20
	// MeasuredPlaces is how many row groups are opened to size a row.
	MeasuredPlaces = 6
	// mostFilesInPart bounds the small files that share a query.
	mostFilesInPart = 256
)

// Part is some row groups of one source file, or several whole files.
type Part struct {
	// More counts the files that follow File.
	File, More int
	// Groups is nil for the whole file.
	Groups []int
	Rows   int64
	// Take is how many of the rows a sample takes.
	Take float64
}

// Span is the row groups whose first rows, counted through all of the source, lie from Start up to End.
type Span struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// WholeSource spans every row group.
func WholeSource(m *manifest.Manifest) Span { return Span{End: m.Rows()} }

func (s Span) has(row int64) bool { return s.Start <= row && row < s.End }

// cutParts cuts a span, in order, into parts of about size rows, as far as its row groups allow.
func cutParts(m *manifest.Manifest, span Span, size int64) iter.Seq[Part] {
	splittable := source.Splittable(m.Columns)
	return func(yield func(Part) bool) {
		var end int64
		for f, file := range m.Segments[0].Files {
			start := end
			end += file.Rows()
			switch {
			case start >= span.End:
				return
			case start == end || end <= span.Start:
			case !splittable || end-start <= size && span.has(start) && span.has(end-1):
				if span.has(start) && !yield(Part{File: f, Rows: end - start}) {
					return
				}
			default:
				if !cutFile(file, f, Span{span.Start - start, span.End - start}, size, yield) {
					return
				}
			}
		}
	}
}

func cutFile(file manifest.SourceFile, number int, span Span, size int64, yield func(Part) bool) bool {
	part, passed := Part{File: number}, int64(0)
	for g, rows := range file.RowGroups {
		if passed += rows; rows == 0 || !span.has(passed-rows) {
			continue
		}
		if part.Rows > 0 && part.Rows+rows > size {
			if !yield(part) {
				return false
			}
			part = Part{File: number}
		}
		part.Groups, part.Rows = append(part.Groups, g), part.Rows+rows
	}
	return part.Rows == 0 || yield(part)
}

// ReadParts are parts small enough to keep every thread busy to the end, and large enough to repay opening a file.
func ReadParts(m *manifest.Manifest, span Span, limits Limits) (parts []Part) {
	size, firsts := readRows(span, limits), firstFiles(&m.Segments[0])
	for part := range cutParts(m, span, size) {
		if len(parts) > 0 && part.Groups == nil {
			last := &parts[len(parts)-1]
			alike := !slices.ContainsFunc(firsts, func(first int) bool { return last.File < first && first <= part.File })
			if alike && last.Groups == nil && last.Rows+part.Rows <= size && part.File-last.File < mostFilesInPart {
				last.More, last.Rows = part.File-last.File, last.Rows+part.Rows
				continue
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// firstFiles are those of a segment in hand that are read in another way than the file before: they follow a merged segment's.
func firstFiles(inHand *manifest.Segment) (firsts []int) {
	if inHand.Making != nil {
		passed := 0
		for _, from := range inHand.Making.From {
			passed += from.Layouts[0].Partitions
			firsts = append(firsts, passed)
		}
	}
	return firsts
}

func readRows(span Span, limits Limits) int64 {
	parts := 16 * limits.Threads
	// A lone thread waits for no other.
	if limits.Threads == 1 {
		parts = 1
	}
	return min(1<<20, max(1<<16, (span.End-span.Start)/int64(parts)))
}

// SpreadParts picks up to count row groups at even steps through the rows. Take counts the steps that fell in each.
func SpreadParts(m *manifest.Manifest, count int) (picked []Part) {
	step := float64(m.Rows()) / float64(count)
	var passed float64
	for part := range cutParts(m, WholeSource(m), 1) {
		before := math.Round(passed / step)
		passed += float64(part.Rows)
		if part.Take = math.Round(passed/step) - before; part.Take > 0 {
			picked = append(picked, part)
		}
	}
	return picked
}

// SampleParts picks what to read for a sample that gives each bin enough rows. A large source may
// be sorted by a key, so each bin also gets several row groups.
func SampleParts(m *manifest.Manifest, sizes Sizes, limits Limits) (parts []Part) {
	bins := float64(m.Rows()) / sizes.PartitionRows
	least := float64(1 << 17)
	if m.Segments[0].IsAdded() {
		// Sampling every row of a small addition would be much of its cost.
		least = 1 << 14
	}
	wanted := min(max(least, 512*bins), max(64*bins, float64(limits.HoldBytes())/1024))
	if m.Rows() > fullySampledRows {
		parts = SpreadParts(m, int(max(256, 3*bins)))
	} else {
		parts = ReadParts(m, WholeSource(m), limits)
		for i := range parts {
			parts[i].Take = float64(parts[i].Rows)
		}
	}
	var total float64
	for _, part := range parts {
		total += part.Take
	}
	for i := range parts {
		parts[i].Take = min(float64(parts[i].Rows), wanted*parts[i].Take/total)
	}
	return parts
}
