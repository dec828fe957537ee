package executor

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weftdb/weft/functions/plugin"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/plughost"
	"github.com/weftdb/weft/internal/plugwire"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

const (
	// valuesPerCall bounds the columns that share a call. A longer column has one to itself.
	valuesPerCall = 1 << 20
	// Past tame, a sum or a square may overflow, or not, by the order of its terms.
	tame = 1e140
)

// measureCells has the plugin, if there is one, compute the statistics of a partition's narrow numbers for the crew to summarize.
// The other types have no sum, or one that is too wide.
func measureCells(ctx context.Context, crew []*worker, fields []types.Column, runs rows.Runs, cells [][]int32) error {
	if crew[0].kernels == nil {
		return nil
	}
	k, found := crew[0].kernels.kernels, make([][]plugin.Statistics, len(fields))
	for _, w := range crew {
		w.kernels.found = found
	}
	numbers := slices.DeleteFunc(upTo(len(fields)), func(f int) bool { return !fields[f].Type.IsNumber() || !ordinal.Narrow(fields[f].Type) })
	calls := slices.Collect(slices.Chunk(numbers, max(1, valuesPerCall/runs.Len())))
	err := parallel.Each(ctx, len(crew), len(calls), func(ctx context.Context, lane, call int) error {
		if !k.usable() {
			return nil
		}
		all := make([]plugin.Statistics, len(calls[call])*len(cells))
		if k.succeeded(plughost.Fill(ctx, k.plugin, plugwire.StatisticsMethod, all, crew[lane].batchOfCells(fields, calls[call], runs, cells))) {
			for i, field := range calls[call] {
				found[field] = all[i*len(cells):][:len(cells)]
			}
			k.measured.Add(int64(len(calls[call]) * runs.Len()))
		}
		return nil
	})
	if failure := k.failure.Load(); failure != nil {
		return *failure
	}
	return err
}

// shareMeasures gives a worker what measureCells found for another's partition.
func (w *worker) shareMeasures(of *worker) {
	if w.kernels != nil {
		w.kernels.found = of.kernels.found
	}
}

func kindOf(t types.Type) plugin.Kind {
	switch t.ID {
	case types.Float:
		return plugin.Float
	case types.Double:
		return plugin.Double
	}
	return plugin.Integer
}

// batchOfCells lays some fields out as plugin.Kernels takes them, in the lane's buffers.
func (w *worker) batchOfCells(fields []types.Column, chosen []int, runs rows.Runs, cells [][]int32) arrow.RecordBatch {
	k, offsets := w.kernels, make([]int32, 1, len(cells)+1)
	k.before = k.before[:0]
	for _, cell := range cells {
		k.before = append(k.before, cell...)
		offsets = append(offsets, int32(len(k.before)))
	}
	count, bitmapBytes := len(k.before), (len(k.before)+7)/8
	k.ordinals, k.validity = rows.Sized(k.ordinals, len(chosen)*count), rows.Sized(k.validity, len(chosen)*bitmapBytes)
	list := arrow.ListOf(arrow.PrimitiveTypes.Uint64)
	schema, columns := make([]arrow.Field, len(chosen)), make([]arrow.Array, len(chosen))
	for c, field := range chosen {
		w.column.Load(runs, field)
		ordinals, numbers := k.ordinals[c*count:][:count], w.column.Numbers
		for i, row := range k.before {
			ordinals[i] = numbers[row]
		}
		validity, nulls := markPresent(k.validity[c*bitmapBytes:][:bitmapBytes], w.column.Nulls, k.before)
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(offsets))}
		columns[c] = array.MakeFromData(array.NewData(list, len(cells), buffers, []arrow.ArrayData{ordinalData(ordinals, validity, nulls)}, 0, 0))
		schema[c] = arrow.Field{Name: string(kindOf(fields[field].Type)), Type: list}
	}
	return array.NewRecordBatch(arrow.NewSchema(schema, nil), columns, int64(len(cells)))
}

// markPresent makes Arrow's bitmap for some rows, unless there are no flags, and counts their NULLs.
func markPresent(bitmap, isNull []byte, order []int32) (*memory.Buffer, int) {
	if len(isNull) == 0 {
		return nil, 0
	}
	clear(bitmap)
	for i, row := range order {
		bitmap[i/8] |= (isNull[row] ^ 1) << (i % 8)
	}
	return memory.NewBufferBytes(bitmap), len(order) - bitutil.CountSetBits(bitmap, 0, len(order))
}

// summarize describes the cell that the worker has tallied, with the plugin's sum and spread if it has measured the field.
func (w *worker) summarize(t types.Type, field, cell int, nulls int64) (*summary.Summary, error) {
	if w.kernels == nil || w.kernels.found[field] == nil {
		return summary.Of(t, &w.tally, nulls, summary.CellLimits), nil
	}
	found, kind := &w.kernels.found[field][cell], kindOf(t)
	measured := &summary.Stats{Excess: found.Excess, Squares: found.Squares}
	if kind == plugin.Integer {
		measured.Sum = summary.SumOfOrdinals(t, found.SumLow, found.SumHigh, found.Count)
	} else if isTame(kind, found) {
		measured.Sum = summary.Sum{math.Float64bits(found.Sum), math.Float64bits(found.Lost)}
	} else {
		measured = nil
	}
	s := summary.OfMeasured(t, &w.tally, nulls, summary.CellLimits, measured)
	switch {
	case found.Count != s.Count():
		return nil, w.kernels.plugin.WrongResult(plugwire.StatisticsMethod, "a count of %d for %d values", found.Count, s.Count())
	case found.Count == 0:
	case found.Min != s.Min.N || found.Max != s.Max.N:
		return nil, w.kernels.plugin.WrongResult(plugwire.StatisticsMethod, "bounds other than those of its values")
	case measured != nil && !isPlausible(kind, found):
		return nil, w.kernels.plugin.WrongResult(plugwire.StatisticsMethod, "a sum or a spread that no values within its bounds have")
	}
	return s, nil
}

func isTame(kind plugin.Kind, s *plugin.Statistics) bool {
	return math.Abs(kind.Real(s.Min)) <= tame && math.Abs(kind.Real(s.Max)) <= tame
}

// isPlausible holds the sum and the moments against each other, and against a count and bounds that are right. A NaN fails each test.
func isPlausible(kind plugin.Kind, s *plugin.Statistics) bool {
	// Rounding may cost a share of a magnitude, and underflow a little more.
	const underflow = 1e-300
	count := float64(s.Count)
	share := 1e-9 + count*0x1p-50
	var span, excess, slack float64
	if kind == plugin.Integer {
		// Both bounds occur, so the sum is at least the span above that of so many minimums, and as far below that of so many maximums.
		above, ok := difference([2]uint64{s.SumLow, s.SumHigh}, product(s.Min, s.Count))
		below, fits := difference(product(s.Max, s.Count), [2]uint64{s.SumLow, s.SumHigh})
		if span = float64(s.Max - s.Min); !ok || !fits || above < span || below < span {
			return false
		}
		excess, slack = above/count, share*span
	} else {
		low, high := kind.Real(s.Min), kind.Real(s.Max)
		span, excess, slack = high-low, (s.Sum+s.Lost)/count-low, share*max(-low, high)+underflow
	}
	// The bounds alone give the least spread, and the inequality of Bhatia and Davis the most.
	rest, squaresSlack := span-s.Excess, share*count*span*span+underflow
	return math.Abs(excess-s.Excess) <= slack && s.Excess >= 0 && s.Excess <= span && s.Squares >= 0 &&
		s.Squares >= s.Excess*s.Excess+rest*rest-squaresSlack && s.Squares <= count*s.Excess*rest+squaresSlack
}

// product has its low word first.
func product(n uint64, count int64) [2]uint64 {
	high, low := bits.Mul64(n, uint64(count))
	return [2]uint64{low, high}
}

// difference is a - b, unless that is negative.
func difference(a, b [2]uint64) (float64, bool) {
	low, borrow := bits.Sub64(a[0], b[0], 0)
	high, borrow := bits.Sub64(a[1], b[1], borrow)
	return float64(high)*0x1p64 + float64(low), borrow == 0
}
