// Package format is the contract of the source formats that Weft decodes itself, and what their decoders share.
package format

import (
	"context"
	"errors"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// Decoder reads one format. It is safe for concurrent use, and its errors name the file.
type Decoder interface {
	// Read yields the selected rows in the file's order. A batch is valid until the next.
	Read(ctx context.Context, in Input, file manifest.SourceFile, wanted Selection) iter.Seq2[Batch, error]
	// Bounds has an entry for each row group, which is nil where nothing is known. The caller must not change them.
	// It calls notice about hints that it had to ignore.
	Bounds(ctx context.Context, in Input, file manifest.SourceFile, column types.Column, notice func(string)) ([]*Bounds, error)
}

// Describer is the Decoder of a format whose files state their columns.
type Describer interface {
	Decoder
	// Describe returns a file's columns, and the file with its row groups filled in.
	Describe(ctx context.Context, in Input, file manifest.SourceFile) ([]types.Column, manifest.SourceFile, error)
}

// Bounds say what a column may hold in one row group. They are good only for ruling rows out.
type Bounds struct {
	// Every value but NULL and NaN is from Min to Max, which need not occur.
	Min, Max ordinal.Value
	// Nulls and NaN are set unless it is known that there is none. With OnlyNulls, the rest is void.
	Nulls, NaN, OnlyNulls bool
}

// Input reads one state of one file, and fails if the file has changed.
type Input interface {
	// Read returns the bytes of each range, which the caller must not change. Near ranges share a request.
	Read(ctx context.Context, ranges ...files.Range) ([][]byte, error)
}

// Selection is what a scan wants of one file.
type Selection struct {
	// Columns are found by name, in any letter case.
	Columns []types.Column
	// Groups are ascending numbers of row groups. They count only if there are no Picks, and nil means all.
	Groups []int
	// Picks are in ascending order of their blocks.
	Picks []Pick
}

// GroupsOf spells out the Groups, for a file that has so many.
func (s Selection) GroupsOf(count int) []int {
	if s.Groups != nil {
		return s.Groups
	}
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

// Pick is some rows of one block, the least that can be read of a file.
type Pick struct {
	// Block is the number of a Parquet row group or an Arrow record batch, or the offset of an Avro block.
	Block int64
	// Rows are ascending, and count from the block's start.
	Rows []int64
}

// Batch is rows of one block, or of several where blocks are small.
type Batch struct {
	// Record has the selected columns in order, each of the Arrow type in which the file holds it.
	Record arrow.RecordBatch
	Block  int64
	// First numbers the first row in its block. The rest follow it, unless Rows numbers them all.
	First int64
	Rows  []int64
	// Blocks, if it is set, has each row's block in place of Block. Rows is then set too.
	Blocks []int64
}

// Emit hands a batch to the caller of a Decoder. It fails once that wants no more, which must end the reading.
type Emit func(Batch) error

var errStopped = errors.New("the caller wants no more batches")

// Batches makes the result of a Decoder's Read from a function that reads.
func Batches(read func(Emit) error) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		err := read(func(batch Batch) error {
			if !yield(batch, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Batch{}, err)
		}
	}
}
