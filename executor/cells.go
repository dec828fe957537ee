package executor

import (
	"math"
	"slices"

	"github.com/weftdb/weft/internal/bins"
	"github.com/weftdb/weft/internal/rows"
)

// cutCells orders a partition's rows by a partitioning, and returns the row numbers of each cell.
// The cuts come from the partition's own keys, so cells are even however the partitionings correlate.
func (g *gatherer) cutCells(w *worker, runs rows.Runs, by *key) (cells [][]int32) {
	w.column.Load(runs, by.column)
	w.order = rows.Identity(w.order, runs.Len())
	present := w.sort(w.order, &w.column)
	w.values.Take(&w.column, w.order[:present])
	target := g.Sizes.CellRows
	ends := append(bins.Cut(new(w.values.List()), target, by.grids), present, len(w.order))

	var rowBytes []int64
	if runs.Bytes() > g.Sizes.CellMemory {
		rowBytes = runs.RowBytes()
	}
	start := 0
	for _, end := range slices.Compact(ends) {
		tiny := int(math.Ceil(undersize * target))
		if end < len(w.order) && (end-start < tiny || len(w.order)-end < tiny) {
			continue
		}
		size, pieces := end-start, 1
		if float64(size) > oversize*target {
			pieces = int(math.Round(float64(size) / target))
		}
		for piece := range pieces {
			cells = appendCapped(cells, w.order[start+size*piece/pieces:start+size*(piece+1)/pieces], rowBytes, g.Sizes.CellMemory)
		}
		start = end
	}
	return cells
}

// orderCells puts the rows of each cell in the order of a key. That beats the order of a curve for
// compression, as it keeps the differences of that key, and of all that goes with it, small.
func (w *worker) orderCells(runs rows.Runs, cells [][]int32, by *key) {
	w.ids = rows.Sized(w.ids, runs.Len())
	for c, cell := range cells {
		for _, row := range cell {
			w.ids[row] = int32(c)
		}
		cells[c] = cell[:0]
	}
	w.column.Load(runs, by.column)
	w.kept = rows.Identity(w.kept, runs.Len())
	w.sort(w.kept, &w.column)
	for _, row := range w.kept {
		cells[w.ids[row]] = append(cells[w.ids[row]], row)
	}
}

// appendCapped adds a cell, in pieces if its rows are too large.
func appendCapped(cells [][]int32, cell []int32, rowBytes []int64, limit int64) [][]int32 {
	start, bytes := 0, int64(0)
	for i := 0; i < len(cell) && rowBytes != nil; i++ {
		if bytes += rowBytes[cell[i]]; bytes > limit && i > start {
			cells, start, bytes = append(cells, cell[start:i]), i, rowBytes[cell[i]]
		}
	}
	return append(cells, cell[start:])
}
