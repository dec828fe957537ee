package plugin

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// Kernels take the place of Weft's own sort and statistics while it writes a layout. They work on ordinals: unsigned 64-bit
// integers that are ordered as the values are, whatever their SQL type.
//
// The methods are called concurrently. Their arguments view memory that is shared with Weft, and must not be used after they return.
type Kernels interface {
	// GPUs counts the devices that the kernels can run on. Servers ask too, and never run a kernel, so it should claim none.
	GPUs() int
	// Sort fills order with the row numbers of keys, by ascending key and then by ascending row. No key is NULL.
	Sort(ctx context.Context, keys *array.Uint64, order []int32) error
	// Statistics fills found[column][cell], which starts as zeros. The batch has a row for each cell, and each of its columns is a
	// list of uint64: the cell's ordinals, with NULLs among them. A column's name is its Kind.
	Statistics(ctx context.Context, cells arrow.RecordBatch, found [][]Statistics) error
}

// ErrUnavailable, wrapped with its cause, is how a kernel says that it cannot run now. The task goes on with Weft's own kernels.
// Any other error fails the statement.
var ErrUnavailable = errors.New("the kernels cannot run")

// Kind says what numbers a column's ordinals stand for.
type Kind string

// The kinds of column.
const (
	// Integer ordinals are integers or unscaled decimals plus a constant, so kernels treat them as the numbers themselves.
	Integer Kind = "integer"
	// Float and Double ordinals stand for what Real returns.
	Float  Kind = "float"
	Double Kind = "double"
)

// Real returns the number behind an ordinal of a Float or Double column.
func (k Kind) Real(n uint64) float64 {
	if k == Float {
		return ordinal.Real(types.Float, n)
	}
	return ordinal.Real(types.Double, n)
}

// Statistics describe the values of one column in one cell, without its NULLs. They are all zero if there is none.
type Statistics struct {
	Count int64
	// Min and Max are ordinals.
	Min, Max uint64
	// SumLow and SumHigh are the words of the exact sum of an Integer column's ordinals.
	SumLow, SumHigh uint64
	// Sum is that of a Float or Double column's numbers, and Lost is what rounding has taken from it, if that is known.
	Sum, Lost float64
	// Excess is the mean less the least number, and Squares the sum of squared distances from the mean.
	Excess, Squares float64
}
