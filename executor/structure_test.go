package executor

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/planner"
	"github.com/weftdb/weft/sql"
)

// trial runs a job's tasks in this process, and notes the paths that they take.
type trial struct {
	*testing.T
	conn     *duck.Conn
	executor *executor
	source   string
	draft    *manifest.Manifest

	executors int
	// before, if set, is called before each step.
	before   func(job.Task)
	phases   []string
	progress []job.Progress
	spilled  atomic.Bool
}

func newTrial(t *testing.T, selected, keys string, gatherBytes int64) *trial {
	dir := t.TempDir()
	r := &trial{T: t, source: filepath.Join(dir, "source.parquet"), executors: 1}
	r.conn = ducktest.Connect(t)
	r.query("COPY (SELECT %s FROM range(30000) t(i)) TO '%s' (ROW_GROUP_SIZE 2048)", selected, r.source)

	r.prepare(r.source, filepath.Join(dir, "store"), keys, gatherBytes)
	r.draft.Structure.CellRows = 150
	return r
}

// prepare drafts a job that reads one location and writes another.
func (r *trial) prepare(from, to, keys string, gatherBytes int64) {
	t, limits := r.T, Limits{Threads: 2, MemoryBytes: 1e9, GatherBytes: gatherBytes}
	var err error
	r.executor, err = newExecutor(t.Context(), Setup{Store: to, TempDir: t.TempDir(), Limits: limits})
	must.Check(r, err)
	datasets, err := catalog.Open(t.Context(), r.executor.store)
	must.Check(r, err)
	r.draft, err = datasets.Draft(manifest.Name{Schema: "public", Name: "d"})
	must.Check(r, err)
	r.draft.Segments = make([]manifest.Segment, 1)
	r.draft.Source, r.draft.Columns, r.draft.Segments[0].Files, err = source.Discover(t.Context(), r.conn, from, nil)
	must.Check(r, err)
	statements, err := sql.Parse("STRUCTURE DATASET d PARTITION BY " + keys)
	must.Check(r, err)
	r.draft.Structure, err = planner.Define(t.Context(), r.conn, nil, r.draft.Columns, statements[0].Command.(*sql.StructureDataset).PartitionBy, time.UTC)
	must.Check(r, err)
}

func (r *trial) must(answer bool, err error) bool {
	r.Helper()
	must.Check(r, err)
	return answer
}

func (r *trial) query(format string, args ...any) [][]any {
	r.Helper()
	rows, err := r.conn.All(r.Context(), fmt.Sprintf(format, args...))
	must.Check(r, err)
	return rows
}

func (r *trial) spillFolders() []string {
	folders, _ := filepath.Glob(filepath.Join(r.executor.TempDir, "spill-*"))
	return folders
}

func (r *trial) step(t job.Task) (job.Stage, error) {
	return r.executor.step(r.Context(), t, func(float64) { r.spilled.CompareAndSwap(false, len(r.spillFolders()) > 0) })
}

func (r *trial) runTask(_ context.Context, t job.Task, _ func(float64)) (job.Stage, error) {
	if t.Step == job.Close {
		r.phases = append(r.phases, t.Stage.Phase)
	}
	if r.before != nil {
		r.before(t)
	}
	return r.step(t)
}

func (r *trial) drive() error {
	stage, err := Start(r.Context(), r.executor.store, r.draft, planner.Fleet{Limits: r.executor.Limits, Executors: r.executors})
	must.Check(r, err)
	return Local{Store: r.executor.store, Run: r.runTask, Notice: func(string) {}, Report: func(p job.Progress) { r.progress = append(r.progress, p) }}.Drive(r.Context(), stage)
}

func (r *trial) structure() {
	r.Helper()
	must.Check(r, r.drive())
	r.checkLayouts()
}

func (r *trial) committed() *manifest.Manifest {
	datasets, err := catalog.Open(r.Context(), r.executor.store)
	must.Check(r, err)
	m, err := datasets.Get(r.draft.Name)
	must.Check(r, err)
	return m
}

// checkLayouts checks that each layout's folder has the source's rows.
func (r *trial) checkLayouts() {
	r.Helper()
	m := r.committed()
	for l := range m.Structure.Layouts() {
		differing := r.query(`SELECT count(*) FROM ((FROM '%s' EXCEPT ALL FROM '%s') UNION ALL (FROM '%[2]s' EXCEPT ALL FROM '%[1]s'))`, r.source, r.files(l))
		if differing[0][0] != int64(0) {
			r.Errorf("layout %d differs from the source in %d rows", l, differing[0][0])
		}
	}
	left, err := r.executor.store.List(r.Context(), job.ScratchFolder(m))
	if err != nil || len(left)+len(r.spillFolders()) > 0 || !r.must(inventory.Intact(r.Context(), r.executor.store, m, false)) {
		r.Errorf("the job left %v and %v behind, or its own files are not intact (%v)", left, r.spillFolders(), err)
	}
}

func (r *trial) files(layout int) string {
	return r.executor.store.Locate(layoutFolder(r.draft, layout)) + "/*.parquet"
}

// The sample takes all rows to be equally wide, so the macro-partition of the wide ones comes out too large.
func TestAMacroPartitionThatDoesNotFitSpills(t *testing.T) {
	const columns = "(hash(i) % 30000)::INT AS k, nullif(i % 500, 7) AS a, md5(i::VARCHAR) AS b, repeat('wide', CASE WHEN k < 6000 THEN 60 END) AS payload"
	for _, keys := range []string{"k", "k, (a, b)", "k, a, b"} {
		r := newTrial(t, columns, keys, 1_000_000)
		r.structure()
		overlaps := r.query(`SELECT file FROM (SELECT file_index AS file, min(k) AS low, max(k) AS high FROM read_parquet('%s') GROUP BY 1)
			QUALIFY low < lag(high) OVER (ORDER BY low, high)`, r.files(0))
		if !r.spilled.Load() || len(overlaps) > 0 {
			t.Errorf("by %s: spilled is %t, and the partitions %v overlap", keys, r.spilled.Load(), overlaps)
		}
	}
}

// Rows are measured at a few places, and the one wide row group is at none of them.
func TestASourceLargerThanItsSampleIsScatteredAfterAll(t *testing.T) {
	r := newTrial(t, "i, hash(i) AS k, repeat('wide', CASE WHEN i < 2000 THEN 500 END) AS payload", "k", 3_000_000)
	r.structure()
	if !slices.Equal(r.phases, []string{sampling, gathering, sampling, scattering, gathering, merging, committing}) {
		t.Errorf("the phases were %v", r.phases)
	}
}

func TestExecutorsThatShareTheSamplingChooseTheSameBins(t *testing.T) {
	var bins [][]manifest.Bins
	for _, executors := range []int{1, 3} {
		r := newTrial(t, "i, hash(i, unnest(range(7))) AS k", "i, k", 1_000_000)
		r.executors, r.draft.Structure.CellRows = executors, 5000
		r.structure()
		if shared := r.phases[1] == sampling; shared != (executors > 1) {
			t.Errorf("with %d executors, the phases were %v", executors, r.phases)
		}
		bins = append(bins, r.committed().Segments[0].Bins)
	}
	if !reflect.DeepEqual(bins[0], bins[1]) {
		t.Error("the bins differ")
	}
}

func TestAFileThatAKilledAttemptWasWritingIsRemoved(t *testing.T) {
	r := newTrial(t, "i", "i", 0)
	folder := layoutFolder(r.draft, 0)
	unfinished, err := r.executor.store.Create(t.Context(), folder+"/killed.parquet")
	must.Check(r, err)
	defer unfinished.Abort()
	r.structure()
	all, _ := filepath.Glob(r.executor.store.Locate(folder) + "/*")
	if partitions, _ := filepath.Glob(r.files(0)); !slices.Equal(all, partitions) {
		t.Errorf("the layout's folder holds %v", all)
	}
}

func TestWideKeysAreSampledAndReadWithinMemory(t *testing.T) {
	const hold, keyBytes = 32 << 20, 1600
	r := newTrial(t, "i, repeat(md5(i::VARCHAR), 50) AS k", "k", hold)
	a := &attempt{executor: r.executor, plan: &plan{Draft: r.draft, Fleet: planner.Fleet{Limits: r.executor.Limits}}, report: func(float64) {}}
	row, err := a.measureRows(t.Context(), []int{1})
	must.Check(r, err)
	measured := row.Keys
	a.Sizes, err = planner.ChooseSizes(r.draft, row, a.Limits)
	must.Check(r, err)
	sample, err := a.sampleKeys(t.Context(), []int{1}, a.sampleParts(measured), 0, measured)
	must.Check(r, err)
	if bytes := sample.All().Bytes(); measured < keyBytes || bytes < hold/4 || bytes > hold*6/10 {
		t.Errorf("keys measure %.0f bytes, and their sample %d", measured, bytes)
	}
	if narrow, wide := a.readLanes(100), a.readLanes(10_000); narrow != 2 || wide != 1 {
		t.Errorf("narrow rows get %d lanes, and wide ones %d", narrow, wide)
	}
	if a.Limits = (Limits{Threads: 64, MemoryBytes: 256 << 20}); a.readLanes(100) > 3 {
		t.Errorf("many threads with little memory get %d lanes", a.readLanes(100))
	}
}
