// Package device shares devices among the callers of the kernels, and cuts their work into batches that fit.
package device

import (
	"errors"

	"github.com/weftdb/weft/functions/plugin"
)

// ErrNoMemory says that a device, or a lane on it, has too little. A smaller request may succeed.
var ErrNoMemory = errors.New("no device memory is free")

// Device is a GPU, or what stands in for one.
type Device struct {
	// Free is the memory that lanes may take together.
	Free int64
	Open func(bytes int64) (Lane, error)
}

// Lane is memory on a device, in which one caller at a time runs kernels. A kernel that fails has added nothing to its cells.
type Lane interface {
	// Sort fills order with the numbers from first on, in the stable order of their keys.
	Sort(keys []uint64, first int32, order []int32) error
	// Measure adds some adjacent pieces of a column to their cells.
	Measure(column Column, pieces []Piece, cells []plugin.Statistics) error
	Close()
}

// Column is the values of all cells, end to end.
type Column struct {
	Kind     plugin.Kind
	Ordinals []uint64
	// Validity is Arrow's bitmap, in which the first row has the bit FirstBit. It is nil if no row is NULL.
	Validity []byte
	FirstBit int
}

// Piece is some consecutive rows of one cell.
type Piece struct{ Cell, Start, End int32 }
