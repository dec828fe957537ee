package planner

import (
	"math"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

const (
	// Macro-partitions are planned to fill this share of a task's memory, which allows for the sample's error.
	macroFill = 0.75
	// A scatter may always make this many macro-partitions, and more while its blocks stay worth a request. Larger ones spill in the gather.
	leastMacroCap, mostMacros = 1024, 1 << 16
	worthwhileBlock           = 2 << 20
	// With this many tasks of a phase for each executor, they all end at about the same time. Smaller tasks are not worth starting.
	tasksPerExecutor = 8
	leastTaskBytes   = 32 << 20
	// listedBlockBytes is the memory that a block takes in the step that hands the blocks to the gathers.
	listedBlockBytes = 28
)

// Fleet is the executors that a job is planned for. Limits are those of the smallest.
type Fleet struct {
	Limits
	Executors int
}

// taskBytes lowers the size of a task until every executor has several.
func (f Fleet) taskBytes(most, total float64) float64 {
	if f.Executors <= 1 {
		return most
	}
	return min(most, max(leastTaskBytes, total/float64(tasksPerExecutor*f.Executors)))
}

// NeedsScatter reports whether the rows are too many for one task to hold.
func NeedsScatter(m *manifest.Manifest, sizes Sizes, fleet Fleet) bool {
	return float64(m.Rows())*sizes.Row.InMemory > 0.9*float64(fleet.HoldBytes())
}

// SampleTasks is how many tasks share the sampling of so many parts, or 0 if it is not worth sharing.
func SampleTasks(m *manifest.Manifest, sizes Sizes, fleet Fleet, parts int) int {
	if tasks := min(fleet.Executors, parts); tasks > 1 && NeedsScatter(m, sizes, fleet) {
		return tasks
	}
	return 0
}

// ScatterTasks deals a source, whose rows take rowBytes in memory, into equal tasks of a few minutes at most, so that a retry loses little.
func ScatterTasks(m *manifest.Manifest, rowBytes float64, fleet Fleet) (tasks []Span) {
	total := float64(m.Rows()) * rowBytes
	step := float64(m.Rows()) / math.Ceil(total/fleet.taskBytes(8*float64(fleet.HoldBytes()), total))
	passed, latest := int64(0), -1.0
	for part := range cutParts(m, WholeSource(m), 1) {
		// A row group goes to the step that its middle is in.
		if in := math.Floor(float64(passed+part.Rows/2) / step); in > latest {
			tasks, latest = append(tasks, Span{Start: passed}), in
		}
		passed += part.Rows
		tasks[len(tasks)-1].End = passed
	}
	return tasks
}

// ScatterRoom is the compressed bytes that a scatter holds for each of some routes before it writes them.
// As many again are being written, and a quarter of the memory is for rows that are not compressed yet.
func ScatterRoom(limits Limits, routes int) int64 {
	// GatherBytes bounds what a gather collects, and nothing else.
	limits.GatherBytes = 0
	// Beyond this, blocks are large enough, and writing sooner keeps the network busy.
	const mostForThread = 1 << 30
	return min(limits.HoldBytes()*3/8/int64(routes), mostForThread*int64(limits.Threads))
}

// ScatterFileBytes is the size of the files that a scatter writes side by side, when it holds so many bytes.
func ScatterFileBytes(held int64, threads int) int64 { return max(64<<20, held/int64(threads)) }

// StagedBytes is the rows that one thread of a scatter holds before it compresses them: enough for each group's to compress well.
func StagedBytes(limits Limits, groups int) int64 {
	return min(1<<20*int64(groups), limits.HoldBytes()/4/int64(limits.Threads))
}

// BlockMemory bounds a block, so that every thread of a gather can be loading one.
func BlockMemory(limits Limits) int64 { return limits.HoldBytes() / int64(8*limits.Threads) }

// BlocksAtOnce is how many blocks of a size an executor may be loading. They may have been cut for one with fewer threads or more memory.
func BlocksAtOnce(limits Limits, blockMemory int64) int {
	limits.GatherBytes = 0
	return int(max(1, limits.HoldBytes()/4/max(1, blockMemory)))
}

// Macros joins runs of bins, given each one's bytes in memory, and returns each bin's macro-partition.
// A bin that is too large by itself shares its macro-partition with no other.
func Macros(binBytes []float64, fleet Fleet, routes int) []int32 {
	var total, filled float64
	for _, bytes := range binBytes {
		total += bytes
	}
	most := min(max(ScatterRoom(fleet.Limits, routes)/worthwhileBlock, leastMacroCap), mostMacros)
	room := max(fleet.taskBytes(macroFill*float64(fleet.HoldBytes()), total*float64(routes)), total/float64(most))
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

// shuffle is what passes from the scatter to the gathers.
type shuffle struct {
	// writes counts the times that a task writes what it holds for a partitioning.
	bytes, writes, blocks float64
}

// CheckShuffle refuses a shuffle, into at most so many macro-partitions in all, that the executors are too small for.
func CheckShuffle(m *manifest.Manifest, sizes Sizes, fleet Fleet, macros int) error {
	return errorOf(planShuffle(m, sizes, fleet, macros))
}

func planShuffle(m *manifest.Manifest, sizes Sizes, fleet Fleet, macros int) (shuffle, error) {
	// An index has no partitioning, and one route.
	routes, rows := float64(max(1, len(m.Structure.Partitionings))), float64(m.Rows())
	tasks := float64(len(ScatterTasks(m, sizes.Row.InMemory, fleet)))
	s := shuffle{bytes: routes * rows * sizes.Row.Scattered}
	s.writes = routes * tasks * math.Ceil(s.bytes/routes/tasks/float64(ScatterRoom(fleet.Limits, int(routes))))
	s.blocks = max(s.writes*float64(macros)/routes, routes*rows*sizes.Row.InMemory/float64(max(BlockMemory(fleet.Limits), 64<<10)))
	if needed := s.blocks * listedBlockBytes; needed > float64(max(fleet.MemoryBytes, 64<<20)) {
		return s, errs.New(errs.LimitExceeded, "executors with %s of memory are too small for this dataset", humanize.IBytes(uint64(fleet.MemoryBytes))).
			WithDetail("The scatter would write up to %.0f blocks, and a list of them would take %s.", s.blocks, humanize.IBytes(uint64(needed))).
			WithHint("Raise --memory-limit on the smallest executor. With more memory, each writes fewer and larger blocks.")
	}
	return s, nil
}
