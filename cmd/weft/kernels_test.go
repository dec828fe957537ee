package main

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const (
	mixedRows = 40_000
	// mixed has two narrow keys, a curve, a text key, and five narrow numbers. Its floats are such that no order of adding rounds.
	mixed = `STRUCTURE DATASET mixed AS (SELECT id, ts, sensor, level, 9223372036854775807 - id AS huge, nullif(id % 17, 3) / 4::float8 AS x,
		CASE id WHEN 5 THEN 'NaN' WHEN 9000 THEN '-Infinity' ELSE (id * 7919 % 1000)::float4 END AS y FROM read_parquet('readings.parquet'))
		PARTITION BY ts, (x, y), sensor WITH (partition_size = '128kB', row_group_size = 1500)`
	mixedLayouts, mixedNumbers = 6, 5

	usedKernels = `msg="a task used a plugin's kernels"`
	fellBack    = `msg="tasks run on the CPU"`
)

func serveWith(t *testing.T, dir, plugin string, environment ...string) (*server, *pgx.Conn) {
	cmd := weft(t, dir, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--plugin", plugin)
	cmd.Env = append(cmd.Env, environment...)
	s := startServer(t, cmd)
	return s, s.connect()
}

// structureMixed returns every cell's summaries, and a digest of the order of each partition's rows.
func structureMixed(t *testing.T, conn *pgx.Conn) string {
	execute(t, conn, mixed)
	found := value[string](t, conn, `SELECT string_agg(concat_ws(' ', layout, partition, row_group, column_name, row_count, null_count, min, max, sum,
		avg, stddev::float4, distinct_count, p50), E'\n' ORDER BY layout, partition, row_group, column_name) FROM dataset_summary('mixed', level => 'cell')`)
	rows, _ := conn.Query(t.Context(), "SELECT min(file) FROM dataset_cells('mixed') GROUP BY layout ORDER BY layout")
	files, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must.Check(t, err)
	equal(t, len(files), mixedLayouts)
	for _, file := range files {
		found += "\n" + (&testCluster{t: t}).askDuckDB(`SELECT md5(string_agg(id::VARCHAR, %s ORDER BY file_row_number))
			FROM read_parquet(%s, filename = true, file_row_number = true) GROUP BY filename ORDER BY 1`, " ", filepath.Join(filepath.Dir(file), "*.parquet"))
	}
	return found
}

func sameLines(t *testing.T, got, want string) {
	t.Helper()
	wanted := strings.Split(want, "\n")
	for i, line := range strings.Split(got, "\n") {
		if i >= len(wanted) || line != wanted[i] {
			t.Fatalf("line %d is %q, want %q", i, line, wanted[min(i, len(wanted)-1)])
		}
	}
	equal(t, len(got), len(want))
}

// kernelWork adds up one figure over a log's tasks.
func kernelWork(log, figure string) (total int) {
	for _, match := range regexp.MustCompile(usedKernels+`.* `+figure+`=(\S+)`).FindAllStringSubmatch(log, -1) {
		n, _ := strconv.Atoi(match[1])
		total += n
	}
	return total
}

func TestTheGPUPluginChangesNoAnswer(t *testing.T) {
	t.Parallel()
	dir := withReadings(t, mixedRows)
	want := structureMixed(t, serve(t, dir).connect())
	wantFallback := func(t *testing.T, plugin, cause string, environment ...string) (gpus int) {
		s, conn := serveWith(t, dir, plugin, environment...)
		execute(t, conn, "STRUCTURE DATASET readings FROM 'readings.parquet' PARTITION BY ts")
		sameLines(t, structureMixed(t, conn), want)
		gpus = value[int](t, conn, "SELECT gpus FROM weft_executors")
		log := s.stop(syscall.SIGTERM).stderr
		contains(t, log, cause)
		equal(t, strings.Count(log, fellBack), 1)
		equal(t, strings.Count(log, usedKernels), 0)
		return gpus
	}

	for _, backend := range []string{"cpu", "cuda"} {
		t.Run(backend, func(t *testing.T) {
			plugin := testenv.GPUPlugin(t, backend)
			wantLinked(t, plugin)
			if !slices.Contains(testenv.GPUBackends(), backend) {
				equal(t, wantFallback(t, plugin, "there is no NVIDIA driver"), 0)
			} else {
				s, conn := serveWith(t, dir, plugin, "WEFT_GPU_MEMORY=256KiB")
				sameLines(t, structureMixed(t, conn), want)
				equal(t, value[bool](t, conn, "SELECT gpus > 0 FROM weft_executors"), backend == "cuda")
				log := s.stop(syscall.SIGTERM).stderr
				equal(t, strings.Contains(log, fellBack), false)
				// Four of the layouts have a narrow second key. A partition that comes out too large is measured again.
				if sorted, measured := kernelWork(log, "sorted"), kernelWork(log, "measured"); sorted < 4*mixedRows || measured < mixedLayouts*mixedNumbers*mixedRows {
					t.Errorf("the plugin sorted %d rows and measured %d values", sorted, measured)
				}
				wantFallback(t, plugin, "no device memory is free", "WEFT_GPU_MEMORY=1kB")
			}
			if backend == "cuda" {
				equal(t, wantFallback(t, plugin, "there is no GPU", pretendDriver(t, 0)), 0)
				equal(t, wantFallback(t, plugin, "GPU 0: ", pretendDriver(t, 1)), 0)
			}
			cmd := weft(t, dir, "sql", "--data", t.TempDir(), "--plugin", plugin, "-c", "SELECT 1")
			cmd.Env = append(cmd.Env, "WEFT_GPU_MEMORY=plenty")
			contains(t, run(t, cmd).stderr, "cannot start the plugin", "WEFT_GPU_MEMORY must be a size")
		})
	}
}

// wantLinked is needed because go-nvml has the linker overlook every missing symbol, and not only NVML's.
func wantLinked(t *testing.T, path string) {
	program, err := elf.Open(path)
	must.Check(t, err)
	defer program.Close()
	symbols, err := program.Symbols()
	must.Check(t, err)
	for _, s := range symbols {
		if s.Section == elf.SHN_UNDEF && elf.ST_BIND(s.Info) == elf.STB_GLOBAL && !strings.Contains(s.Name, "@") && !strings.HasPrefix(s.Name, "nvml") {
			t.Errorf("no library has %s", s.Name)
		}
	}
}

// pretendDriver returns the variable that has NVML list some GPUs, of which CUDA knows nothing.
func pretendDriver(t *testing.T, gpus int) string {
	dir := t.TempDir()
	succeed(t, command(t, ".", testenv.Program(t, "cc"), "-shared", "-fPIC", fmt.Sprint("-DGPUS=", gpus), "-o", filepath.Join(dir, "libnvidia-ml.so.1"), "testdata/nvml.c"))
	return "LD_LIBRARY_PATH=" + dir
}

func TestKernelsInPlainGo(t *testing.T) {
	t.Parallel()
	plugin := testenv.Build(t, "cmd/weft/testdata/kernels")
	t.Run("faults", func(t *testing.T) { testKernelFaults(t, plugin) })
	t.Run("Temporal", func(t *testing.T) { testGathersGoToGPUs(t, plugin) })
}

func testKernelFaults(t *testing.T, plugin string) {
	dir := withReadings(t, 1000)
	fault := filepath.Join(dir, "fault")
	s, conn := serveWith(t, dir, plugin, "WEFT_PLUGIN_FAULT="+fault)
	equal(t, value[int](t, conn, "SELECT gpus FROM weft_executors"), 2)
	const structure = "STRUCTURE DATASET readings AS (SELECT * FROM read_parquet('readings.parquet')) PARTITION BY level"
	// A short timeout has a server of its own, where no call needs to be in time.
	_, impatient := serveWith(t, dir, plugin, "WEFT_PLUGIN_FAULT="+fault, "WEFT_PLUGIN_TIMEOUT=500ms")
	must.Check(t, os.WriteFile(fault, []byte("sort hangs"), 0o666))
	refused(t, impatient, structure, errs.ExternalInvocation, `plugin "pretender"`, "did not answer")
	equal(t, value[int](t, impatient, "SELECT count(*) FROM weft_datasets"), 0)
	for name, phrase := range map[string]string{
		"sort crashes": "crashed", "statistics crashes": "crashed", "statistics fails": "on fire",
		"unstable": "stable order", "repeats a row": "stable order", "miscounts": "a count of", "narrows the bounds": "bounds other", "drops a carry": "a sum",
	} {
		must.Check(t, os.WriteFile(fault, []byte(name), 0o666))
		code := errs.ExternalInvocation
		if name == "statistics fails" {
			code = errs.ExternalRoutine
		}
		refused(t, conn, structure, code, `plugin "pretender"`, phrase)
		equal(t, value[int](t, conn, "SELECT count(*) FROM weft_datasets"), 0)
	}
	// A task that has fallen back leaves the next to try again.
	for _, name := range []string{"sort gives up", "statistics gives up", ""} {
		must.Check(t, os.WriteFile(fault, []byte(name), 0o666))
		execute(t, conn, structure)
		equal(t, value[float64](t, conn, "SELECT sum FROM dataset_summary('readings') WHERE column_name = 'level'"), 12375)
	}
	log := s.stop(syscall.SIGTERM).stderr
	equal(t, strings.Count(log, fellBack), 1)
	equal(t, kernelWork(log[strings.Index(log, fellBack):], "measured"), 2*1000)
}

func testGathersGoToGPUs(t *testing.T, plugin string) {
	c := newLocalCluster(t, testenv.Temporal(t))
	// No gather is then split, and a reservation outlasts a pause of a busy machine.
	c.environment = []string{"WEFT_GATHER_BYTES=100MB", "WEFT_HEARTBEAT_TIMEOUT=15s"}
	others := c.addExecutor()
	withGPUs := c.addExecutor("--plugin", plugin)
	_, conn := c.serve("server")
	equal(t, value[string](t, conn, "SELECT string_agg(gpus::text, ' ' ORDER BY gpus) FROM weft_executors"), "0 2")
	for _, key := range []string{"ts", "level", "id"} {
		execute(t, conn, "STRUCTURE DATASET readings PARTITION BY "+key)
	}
	gathered := regexp.MustCompile(`"task done" .*phase=gather step=run`)
	equal(t, len(gathered.FindAllString(withGPUs.Log(), -1)), 3)
	equal(t, kernelWork(withGPUs.Log(), "measured"), 3*2*clusterRows)
	equal(t, strings.Count(others.Log(), "phase=gather step=run"), 0)

	// It stays listed for a while yet.
	c.signal(withGPUs, syscall.SIGKILL)
	execute(t, conn, waiting)
	c.wantWhole(conn, 5, 2)
}
