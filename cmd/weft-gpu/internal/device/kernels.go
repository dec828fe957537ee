package device

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weftdb/weft/functions/plugin"
)

// What a batch takes of a lane. If Thrust takes more, the lane says so and the batch is halved.
const (
	// A radix sort holds each key and row number twice, and counts digits for each tile of keys.
	sortRowBytes = 26
	// A piece has 33 sets of statistics, and a row has a bit of validity besides its ordinal.
	pieceBytes, pieceRowBytes = 2400, 9
	// spareBytes is for alignment, and for what does not grow with the rows.
	spareBytes = 64 << 10
)

// pieceRows keeps one thread's work short, and so many threads busy, however long a cell is.
const pieceRows = 2048

// Kernels are plugin.Kernels on whatever devices there are.
type Kernels struct {
	pool
	areGPUs bool
}

// NewKernels takes a function that returns at least one device, or says why it cannot. A limit other than 0 bounds the memory taken on each.
func NewKernels(find func() ([]Device, error), areGPUs bool, limit int64) *Kernels {
	return &Kernels{pool{find: find, limit: limit}, areGPUs}
}

// GPUs counts those that are short of memory too, since that may pass.
func (k *Kernels) GPUs() int {
	if !k.areGPUs {
		return 0
	}
	devices, _ := k.find()
	return len(devices)
}

// Sort sorts runs that fit the device, and merges those on the host.
func (k *Kernels) Sort(ctx context.Context, column *array.Uint64, order []int32) error {
	keys, ends := column.Uint64Values(), []int(nil)
	err := k.use(ctx, spareBytes+sortRowBytes*int64(len(keys)), func(lane Lane, size int64) error {
		return inBatches(ctx, len(keys), size, func(start int, room int64) (end int, err error) {
			end = min(len(keys), start+max(1, int(room/sortRowBytes)))
			if err = lane.Sort(keys[start:end], int32(start), order[start:end]); err == nil {
				ends = append(ends, end)
			}
			return end, err
		})
	})
	if err == nil && len(ends) > 1 {
		mergeRuns(keys, order, make([]int32, len(order)), 0, ends)
	}
	return err
}

// mergeRuns merges the adjacent runs of order that begin at start and have some ends. Of equal keys, the earlier run's come first.
func mergeRuns(keys []uint64, order, spare []int32, start int, ends []int) {
	if len(ends) == 1 {
		return
	}
	half := len(ends) / 2
	middle, end := ends[half-1], ends[len(ends)-1]
	mergeRuns(keys, order, spare, start, ends[:half])
	mergeRuns(keys, order, spare, middle, ends[half:])
	left, right := spare[:copy(spare, order[start:middle])], order[middle:end]
	for at := start; len(left) > 0; at++ {
		if len(right) > 0 && keys[right[0]] < keys[left[0]] {
			order[at], right = right[0], right[1:]
		} else {
			order[at], left = left[0], left[1:]
		}
	}
}

// Statistics measures cells in pieces, so one may be larger than the device.
func (k *Kernels) Statistics(ctx context.Context, cells arrow.RecordBatch, found [][]plugin.Statistics) error {
	for c, values := range cells.Columns() {
		column, pieces := cut(plugin.Kind(cells.ColumnName(c)), values.(*array.List))
		wanted := spareBytes + pieceBytes*int64(len(pieces)) + pieceRowBytes*int64(len(column.Ordinals))
		err := k.use(ctx, wanted, func(lane Lane, size int64) error {
			return inBatches(ctx, len(pieces), size, func(start int, room int64) (end int, err error) {
				fitting := slices.IndexFunc(pieces[start:], func(p Piece) bool {
					room -= pieceBytes + pieceRowBytes*int64(p.End-p.Start)
					return room < 0
				})
				if end = len(pieces); fitting >= 0 {
					end = start + max(1, fitting)
				}
				return end, lane.Measure(column, pieces[start:end], found[c])
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func cut(kind plugin.Kind, cells *array.List) (column Column, pieces []Piece) {
	values := cells.ListValues().(*array.Uint64)
	column = Column{Kind: kind, Ordinals: values.Uint64Values()}
	if values.NullN() > 0 {
		column.Validity, column.FirstBit = values.NullBitmapBytes(), values.Offset()
	}
	for cell := range cells.Len() {
		for start, end := cells.ValueOffsets(cell); start < end; start += pieceRows {
			pieces = append(pieces, Piece{int32(cell), int32(start), int32(min(end, start+pieceRows))})
		}
	}
	return column, pieces
}

// inBatches has run take as many of count things as fit some room in a lane of a size, and at least one, until none is left.
func inBatches(ctx context.Context, count int, size int64, run func(start int, room int64) (end int, err error)) error {
	for start, room := 0, size-spareBytes; start < count; {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch end, err := run(start, room); {
		case err == nil:
			start = end
		case errors.Is(err, ErrNoMemory) && end-start > 1:
			room /= 2
		default:
			return err
		}
	}
	return nil
}
