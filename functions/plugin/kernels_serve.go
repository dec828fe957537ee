package plugin

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weftdb/weft/internal/plugwire"
)

func offerKernels(k Kernels, methods map[string]plugwire.Handler) {
	methods[plugwire.GPUsMethod] = func(context.Context, []arrow.RecordBatch) ([]arrow.RecordBatch, error) {
		return plugwire.Packed([]int32{int32(k.GPUs())}), nil
	}
	methods[plugwire.SortMethod] = func(ctx context.Context, batches []arrow.RecordBatch) ([]arrow.RecordBatch, error) {
		order := make([]int32, batches[0].NumRows())
		return filled(order, k.Sort(ctx, batches[0].Column(0).(*array.Uint64), order))
	}
	methods[plugwire.StatisticsMethod] = func(ctx context.Context, batches []arrow.RecordBatch) ([]arrow.RecordBatch, error) {
		cells := batches[0]
		all := make([]Statistics, cells.NumCols()*cells.NumRows())
		return filled(all, k.Statistics(ctx, cells, slices.Collect(slices.Chunk(all, int(cells.NumRows())))))
	}
}

func filled[T any](values []T, err error) ([]arrow.RecordBatch, error) {
	switch {
	case errors.Is(err, ErrUnavailable):
		return nil, errors.New(plugwire.Unavailable + err.Error())
	case err != nil:
		return nil, err
	}
	return plugwire.Packed(values), nil
}
