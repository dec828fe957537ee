package executor

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/plughost"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/types"
)

// The kernels measure the first narrowNumbers of hardColumns, and sort all but the last three.
const (
	hardColumns = `(hash(i) % 200)::UTINYINT, nullif(hash(i) % 7, 1)::SMALLINT - 3::SMALLINT, hash(i), 18446744073709551615::UBIGINT - i::UBIGINT % 3,
		(hash(i)::HUGEINT - 9223372036854775808)::BIGINT, 9223372036854775807 - i % 2, -9223372036854775807 - i % 2, 7, NULL::INTEGER, -i,
		CASE WHEN i % 5000 = 0 THEN i END, ((hash(i) % 100000)::BIGINT / 100 - 300)::DECIMAL(18, 2),
		(hash(i) % 9999 / 7 - 500)::FLOAT, CASE WHEN i % 3 > 0 THEN hash(i) / 1e15 - 9000 END, 1e15 + hash(i) % 8 / 8, 0.1::DOUBLE,
		([1e16, 1, -1e16]::DOUBLE[])[1 + i % 3], (['-0', '0']::DOUBLE[])[1 + i % 2], (hash(i) % 99) * 5e-324, ((hash(i) % 99) * 1e-44)::FLOAT,
		(hash(i) % 99) * 1e130, (['1e308', '-1e308', '1']::DOUBLE[])[1 + i % 3],
		CASE i % 9001 WHEN 1 THEN 'nan'::DOUBLE WHEN 2 THEN -'nan'::DOUBLE WHEN 3 THEN 'inf' WHEN 4 THEN '-inf' WHEN 5 THEN '-0' ELSE i % 9 END,
		CASE i % 9001 WHEN 1 THEN 'nan'::FLOAT WHEN 3 THEN 'inf' WHEN 4 THEN '-inf' WHEN 5 THEN '-0' ELSE i % 9 END,
		timestamp '2025-01-01' + to_seconds(hash(i) % 99999), i % 3 = 0, md5(i::VARCHAR), -hash(i)::HUGEINT, i::DECIMAL(30, 2)`
	narrowNumbers = 24

	benchmarkColumns = `timestamp '2025-01-01' + to_microseconds((hash(i) % 1000000000000)::BIGINT), i, (hash(i) % 6)::INTEGER, hash(i, 1) / 1e17, hash(i, 2) / 1e17,
		(hash(i) % 10000 / 100)::DECIMAL(9, 2), CASE WHEN i % 3 > 0 THEN (hash(i) % 2000 / 100)::DECIMAL(9, 2) END, (hash(i) % 3000 / 100)::FLOAT`
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func loadColumns(t testing.TB, columns string, count int) (rows.Runs, []types.Column) {
	var b *rows.Batch
	fields := ducktest.EachChunk(t, fmt.Sprintf("SELECT %s FROM range(%d) t(i)", columns, count), func(schema []types.Type, chunk *duck.Chunk) error {
		if b == nil {
			b = rows.NewBatch(schema)
		}
		return b.Append(chunk)
	})
	return rows.Runs{b.All()}, fields
}

// withKernels returns workers that use a plugin.
func withKernels(t testing.TB, path string, count int) []*worker {
	plugins, err := plughost.StartAll([]string{path}, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(plugins.Close)
	workers := newWorkers(count)
	(&executor{Setup: Setup{Addons: addon.Set{Plugins: plugins}}}).useKernels(t.Context(), workers)
	t.Cleanup(func() {
		if k := workers[0].kernels; !k.usable() {
			t.Errorf("the kernels fell back, or failed: %v", k.failure.Load())
		}
	})
	return workers
}

func TestTheGPUPluginAgreesWithTheBuiltInKernels(t *testing.T) {
	const count, callers = 60_000, 6
	runs, fields := loadColumns(t, hardColumns, count)
	for _, backend := range testenv.GPUBackends() {
		t.Run(backend, func(t *testing.T) {
			path := testenv.GPUPlugin(t, backend)
			// The small devices have one lane and four, which each hold an eighth of a sort and less than the largest cell.
			for _, memory := range []string{"", "256KiB", "1MiB"} {
				t.Run("memory="+memory, func(t *testing.T) {
					t.Setenv("WEFT_GPU_MEMORY", memory)
					workers := withKernels(t, path, callers)
					err := parallel.Each(t.Context(), callers, callers, func(ctx context.Context, lane, seed int) error {
						order := rows.Identity(nil, count)
						if seed > 0 {
							rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(count, func(a, b int) { order[a], order[b] = order[b], order[a] })
						}
						compareSorts(t, workers[lane], runs, fields, order[:[callers]int{count, count - 1, 9000, 33, 1, 0}[seed]])
						return compareStatistics(ctx, t, workers[lane], runs, fields, cutUnevenly(order, seed))
					})
					if err != nil {
						t.Fatal(err)
					}
					if k := workers[0].kernels; k.measured.Load() != callers*narrowNumbers*count || k.sorted.Load() < 40*count {
						t.Errorf("the plugin measured %d values, and sorted %d", k.measured.Load(), k.sorted.Load())
					}
				})
			}
		})
	}
}

// cutUnevenly makes cells that are empty, about as long as a warp or a piece, and long.
func cutUnevenly(order []int32, seed int) (cells [][]int32) {
	sizes := []int{0, 1, 2, 3, 31, 32, 33, 0, 2047, 2048, 2049, 4097, 40_000}
	if seed == 0 {
		sizes = slices.Repeat([]int{1, 0, 5}, 300)
	}
	for i := range sizes {
		size := sizes[(i+seed)%len(sizes)]
		cells, order = append(cells, order[:size]), order[size:]
	}
	return append(cells, order, nil)
}

func compareSorts(t *testing.T, w *worker, runs rows.Runs, fields []types.Column, order []int32) {
	for field, f := range fields {
		w.column.Load(runs, field)
		got, want := slices.Clone(order), slices.Clone(order)
		if w.sort(got, &w.column) != w.sorter.Sort(want, &w.column) || !slices.Equal(got, want) {
			t.Errorf("%d rows of %s are in another order", len(order), f.Name)
		}
	}
}

func compareStatistics(ctx context.Context, t *testing.T, w *worker, runs rows.Runs, fields []types.Column, cells [][]int32) error {
	if err := measureCells(ctx, []*worker{w}, fields, runs, cells); err != nil {
		return err
	}
	for field, f := range fields[:narrowNumbers] {
		w.column.Load(runs, field)
		for c, cell := range cells {
			w.takeCell(cell)
			nulls := int64(len(cell) - w.values.Len)
			got, err := w.summarize(f.Type, field, c, nulls)
			if err != nil {
				return fmt.Errorf("%s, %+v: %w", f.Name, w.kernels.found[field][c], err)
			}
			if want := summary.Of(f.Type, &w.tally, nulls, summary.CellLimits); !agree(f.Type, &got.Stats, &want.Stats) {
				return fmt.Errorf("%d rows of %s: got %+v, want %+v", len(cell), f.Name, got.Stats, want.Stats)
			}
			// Weft does not take such a sum from the plugin, which should still have it right.
			found := w.kernels.found[field][c]
			if want := got.Sum.Real(); f.Type.IsFloat() && (!ordinal.Finite(f.Type, got.Min) || !ordinal.Finite(f.Type, got.Max)) && fmt.Sprint(found.Sum) != fmt.Sprint(want) {
				t.Errorf("the sum of %s is %v, want %v", f.Name, found.Sum, want)
			}
		}
	}
	return nil
}

func agree(t types.Type, got, want *summary.Stats) bool {
	near := func(a, b, slack float64) bool { return a == b || a != a && b != b || math.Abs(a-b) <= slack+1e-320 }
	sums := got.Sum == want.Sum
	if t.IsFloat() {
		magnitude := max(-ordinal.Real(t.ID, want.Min.N), ordinal.Real(t.ID, want.Max.N))
		sums = near(got.Sum.Real(), want.Sum.Real(), 1e-15*float64(want.Count())*magnitude)
	}
	return sums && got.Rows == want.Rows && got.Nulls == want.Nulls && got.Min == want.Min && got.Max == want.Max &&
		near(got.Excess, want.Excess, 1e-11*want.Excess) && near(got.Squares, want.Squares, 1e-11*want.Squares)
}

// BenchmarkKernels has each core work on a partition, as a gather does. A plugin's time includes every copy and check. The statistics
// include the tally, from which the built-in ones are read and which the sketches need either way.
func BenchmarkKernels(b *testing.B) {
	const count, cellRows = 2 << 20, 32 << 10
	runs, fields := loadColumns(b, benchmarkColumns, count)
	cores, cells := runtime.GOMAXPROCS(0), slices.Collect(slices.Chunk(rows.Identity(nil, count), cellRows))
	sort := func(_ context.Context, w *worker) error {
		w.column.Load(runs, 0)
		w.order = rows.Identity(w.order, count)
		w.sort(w.order, &w.column)
		return nil
	}
	statistics := func(ctx context.Context, w *worker) error {
		err := measureCells(ctx, []*worker{w}, fields, runs, cells)
		for field := 1; field < len(fields); field++ {
			w.column.Load(runs, field)
			for c := 0; c < len(cells) && err == nil; c++ {
				w.takeCell(cells[c])
				_, err = w.summarize(fields[field].Type, field, c, int64(cellRows-w.values.Len))
			}
		}
		return err
	}
	for _, backend := range append([]string{"built-in"}, testenv.GPUBackends()...) {
		workers := newWorkers(cores)
		if backend != "built-in" {
			workers = withKernels(b, testenv.GPUPlugin(b, backend), cores)
		}
		measure := func(kernel func(context.Context, *worker) error) func(*testing.B) {
			return func(b *testing.B) {
				round := func() {
					if err := parallel.Each(b.Context(), cores, cores, func(ctx context.Context, lane, _ int) error { return kernel(ctx, workers[lane]) }); err != nil {
						b.Fatal(err)
					}
				}
				// The first round opens the device and sizes the buffers.
				round()
				for b.Loop() {
					round()
				}
				b.ReportMetric(float64(b.N*cores*count)/1e6/b.Elapsed().Seconds(), "Mrows/s")
			}
		}
		b.Run("sort/"+backend, measure(sort))
		b.Run("statistics/"+backend, measure(statistics))
	}
}
