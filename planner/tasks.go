package planner

import (
	"math"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
)

const (
	// Macro-partitions are planned to fill this share of a task's memory, which allows for the sample's error.
	macroFill = 0.75
	// More macro-partitions would make the scatter's blocks too small; larger ones spill in the gather.
	mostMacros = 1024
	// Up to this many rows, every row group is sampled.
	fullySampledRows = 32 << 20
)

// Part is some row groups of one source file.
type Part struct {
	File int `json:"file"`
	// Groups is nil for the whole file.
	Groups []int `json:"groups,omitempty"`
	Rows   int64 `json:"rows"`
	// Take is how many of the rows a sample takes.
	Take float64 `json:"take,omitempty"`
}

// Parts cuts the source, in order, into parts of about size rows, as far as its row groups allow.
func Parts(m *manifest.Manifest, size int64) (parts []Part) {
	for f, file := range m.Segments[0].Files {
		if file.Rows() == 0 {
			continue
		}
		if file.Rows() <= size || !source.Splittable(m.Columns) {
			parts = append(parts, Part{File: f, Rows: file.Rows()})
			continue
		}
		part := Part{File: f}
		for g, rows := range file.RowGroups {
			if part.Rows > 0 && part.Rows+rows > size {
				parts, part = append(parts, part), Part{File: f}
			}
			if rows > 0 {
				part.Groups, part.Rows = append(part.Groups, g), part.Rows+rows
			}
		}
		if part.Rows > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// ReadParts are parts small enough to keep every thread busy to the end, and large enough to repay opening a file.
func ReadParts(m *manifest.Manifest, limits Limits) []Part {
	return Parts(m, min(1<<20, max(1<<16, m.Rows()/int64(16*limits.Threads))))
}

// SpreadParts picks up to count row groups at even steps through the rows. Take counts the steps that fell in each.
func SpreadParts(m *manifest.Manifest, count int) (picked []Part) {
	step := float64(m.Rows()) / float64(count)
	var passed float64
	for _, part := range Parts(m, 1) {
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
func SampleParts(m *manifest.Manifest, sizes Sizes, limits Limits) []Part {
	bins := float64(m.Rows()) / sizes.PartitionRows
	wanted := min(max(1<<17, 512*bins), max(64*bins, float64(limits.HoldBytes())/1024))
	parts := ReadParts(m, limits)
	if m.Rows() > fullySampledRows {
		parts = SpreadParts(m, int(max(256, 3*bins)))
	}
	var total float64
	for i := range parts {
		if m.Rows() <= fullySampledRows {
			parts[i].Take = float64(parts[i].Rows)
		}
		total += parts[i].Take
	}
	for i := range parts {
		parts[i].Take = min(float64(parts[i].Rows), wanted*parts[i].Take/total)
	}
	return parts
}

// ScatterTasks deals the source into tasks of some seconds each, so that a retry loses little.
func ScatterTasks(m *manifest.Manifest, sizes Sizes, limits Limits) (tasks [][]Part) {
	room := 0.0
	for _, part := range ReadParts(m, limits) {
		if room <= 0 {
			tasks, room = append(tasks, nil), 8*float64(limits.HoldBytes())
		}
		tasks[len(tasks)-1] = append(tasks[len(tasks)-1], part)
		room -= float64(part.Rows) * sizes.Row.InMemory
	}
	return tasks
}

// Macros joins runs of bins, given each one's bytes in memory, and returns each bin's macro-partition.
// A bin that is too large by itself shares its macro-partition with no other.
func Macros(binBytes []float64, limits Limits) []int32 {
	var total, filled float64
	for _, bytes := range binBytes {
		total += bytes
	}
	room := max(macroFill*float64(limits.HoldBytes()), total/mostMacros)
	macros := make([]int32, len(binBytes))
	for bin, bytes := range binBytes {
		if bin > 0 {
			macros[bin] = macros[bin-1]
		}
		if bin > 0 && (filled > 0 || bytes > room) && filled+bytes > room {
			macros[bin], filled = macros[bin]+1, 0
		}
		filled += bytes
	}
	return macros
}

// Gather is one macro-partition, or the part of a heavy one that lies in some of the scatter's files.
type Gather struct {
	Macro int32
	// Files index the scatter's files.
	Files []int
	Bytes int64
}

// GatherTasks plans the gathers of one partitioning, given the bytes of each macro-partition in each
// file. The rows of one bin can be divided in any way, so a heavy bin is spread over several tasks.
func GatherTasks(macros []int32, files [][]int64, limits Limits) (tasks []Gather) {
	bins := make([]int, macros[len(macros)-1]+1)
	for _, macro := range macros {
		bins[macro]++
	}
	for macro := range bins {
		task := Gather{Macro: int32(macro)}
		for f, bytes := range files {
			if bytes[macro] == 0 {
				continue
			}
			if bins[macro] == 1 && task.Bytes >= limits.HoldBytes() {
				tasks, task = append(tasks, task), Gather{Macro: int32(macro)}
			}
			task.Files, task.Bytes = append(task.Files, f), task.Bytes+bytes[macro]
		}
		if task.Bytes > 0 {
			tasks = append(tasks, task)
		}
	}
	return tasks
}
