package executor

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weftdb/weft/functions/plugin"
	"github.com/weftdb/weft/internal/plughost"
	"github.com/weftdb/weft/internal/plugwire"
	"github.com/weftdb/weft/internal/rows"
)

// kernels are a plugin's sort and statistics, for the length of one task.
type kernels struct {
	ctx      context.Context
	plugin   *plughost.Plugin
	fellBack *sync.Once
	// After either of these is set, the task calls the plugin no more.
	unavailable atomic.Bool
	failure     atomic.Pointer[error]

	calls, sorted, measured atomic.Int64
}

// kernelLane is one worker's use of the kernels.
type kernelLane struct {
	*kernels
	ordinals       []uint64
	validity       []byte
	before, ranked []int32
	// found has the statistics of the partition in hand by field and cell, or nil for a field that the plugin has not measured.
	found [][]plugin.Statistics
}

// useKernels has the workers use a plugin's kernels, if there are any, and returns the function that logs what those did.
func (e *executor) useKernels(ctx context.Context, workers []*worker) (report func()) {
	supplier := e.Addons.Plugins.WithKernels()
	if supplier == nil {
		return func() {}
	}
	k := &kernels{ctx: ctx, plugin: supplier, fellBack: &e.fellBack}
	for _, w := range workers {
		w.kernels = &kernelLane{kernels: k}
	}
	return func() {
		if calls := k.calls.Load(); calls > 0 {
			slog.Info("a task used a plugin's kernels", "plugin", supplier.Name, "calls", calls, "sorted", k.sorted.Load(), "measured", k.measured.Load())
		}
	}
}

func (k *kernels) usable() bool { return !k.unavailable.Load() && k.failure.Load() == nil }

// succeeded takes note of how a call ended.
func (k *kernels) succeeded(err error) bool {
	if cause, ok := plughost.Unavailable(err); ok {
		k.unavailable.Store(true)
		k.fellBack.Do(func() { slog.Warn("tasks run on the CPU", "plugin", k.plugin.Name, "cause", cause) })
	} else if err != nil {
		k.failure.CompareAndSwap(nil, &err)
	} else {
		k.calls.Add(1)
	}
	return err == nil
}

// sort is rows.Sorter's Sort, by the plugin if that takes the type. The plugin's failure is left for measureCells to return, which
// comes before anything is written.
func (w *worker) sort(order []int32, by *rows.Vector) (present int) {
	if k := w.kernels; k != nil && by.Narrow && k.usable() {
		if present, err := k.sort(order, by); k.succeeded(err) {
			return present
		}
	}
	return w.sorter.Sort(order, by)
}

// sort changes nothing if it fails.
func (k *kernelLane) sort(order []int32, by *rows.Vector) (present int, err error) {
	if len(by.Nulls) == 0 && isIdentity(order) {
		if err := k.rank(by.Numbers[:len(order)]); err != nil {
			return 0, err
		}
		return copy(order, k.ranked), nil
	}
	k.before, k.ordinals = rows.Sized(k.before, len(order)), rows.Sized(k.ordinals, len(order))
	before, keys := k.before, k.ordinals
	// The rows that are NULL fill before from its end.
	for i, row := range order {
		if by.IsNull(int(row)) {
			before[len(order)-1-(i-present)] = row
		} else {
			before[present], keys[present] = row, by.Numbers[row]
			present++
		}
	}
	if err := k.rank(keys[:present]); err != nil {
		return 0, err
	}
	for rank, i := range k.ranked {
		order[rank] = before[i]
	}
	for i := range len(order) - present {
		order[present+i] = before[len(order)-1-i]
	}
	return present, nil
}

func isIdentity(order []int32) bool {
	for i, row := range order {
		if int(row) != i {
			return false
		}
	}
	return true
}

// rank leaves the stable order of some keys in ranked.
func (k *kernelLane) rank(keys []uint64) error {
	k.ranked = rows.Sized(k.ranked, len(keys))
	column := array.MakeFromData(ordinalData(keys, nil, 0))
	schema := arrow.NewSchema([]arrow.Field{{Name: "key", Type: column.DataType()}}, nil)
	if err := plughost.Fill(k.ctx, k.plugin, plugwire.SortMethod, k.ranked, array.NewRecordBatch(schema, []arrow.Array{column}, int64(len(keys)))); err != nil {
		return err
	}
	if !isStableOrder(k.ranked, keys) {
		return k.plugin.WrongResult(plugwire.SortMethod, "something other than the stable order of %d keys", len(keys))
	}
	k.sorted.Add(int64(len(keys)))
	return nil
}

// isStableOrder takes an entry for each key. Pairs of key and row that rise strictly hold no row twice, and so hold every row.
func isStableOrder(order []int32, keys []uint64) bool {
	lastKey, lastRow := uint64(0), int32(-1)
	for _, row := range order {
		if uint(row) >= uint(len(keys)) {
			return false
		}
		key := keys[row]
		if key < lastKey || key == lastKey && row <= lastRow {
			return false
		}
		lastKey, lastRow = key, row
	}
	return true
}

func ordinalData(ordinals []uint64, validity *memory.Buffer, nulls int) *array.Data {
	return array.NewData(arrow.PrimitiveTypes.Uint64, len(ordinals), []*memory.Buffer{validity, memory.NewBufferBytes(arrow.GetBytes(ordinals))}, nil, nulls, 0)
}
