package datasets_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/sql"
)

const restructure = "STRUCTURE DATASET trips PARTITION BY x, id WITH (partition_size = '128kB')"

// structureAnd runs restructure, and calls act once, when a phase first reports.
func (f *fixture) structureAnd(ctx context.Context, phase string, act func()) error {
	act = sync.OnceFunc(act)
	_, err := f.Structure(ctx, parse(restructure).(*sql.StructureDataset), datasets.Caller{Progress: func(now string, _ float64) {
		if now == phase {
			act()
		}
	}})
	return err
}

func (f *fixture) signalExecutor(signal syscall.Signal) {
	must.Succeed(syscall.Kill(must.Value(f.Executors(f.Context()))[0].PID, signal))
}

// layoutFiles lists the partitions of the latest version.
func (f *fixture) layoutFiles() (paths []string) {
	for _, object := range must.Value(f.config.Store.List(f.Context(), job.Folder(f.trips()))) {
		if strings.Contains(object.Key, "/layout-") {
			paths = append(paths, f.config.Store.Locate(object.Key))
		}
	}
	return paths
}

// wantCopies checks that the stored files hold each row of the source once for each layout.
func (f *fixture) wantCopies(layouts int) {
	f.Helper()
	got := must.Value(f.conn.All(f.Context(), "SELECT count(*), min(n), max(n) FROM (SELECT count(*) AS n FROM read_parquet("+
		source.FileList(f.layoutFiles())+") GROUP BY id)"))
	if want := fmt.Sprintf("[[%d %d %[2]d]]", f.trips().Rows(), layouts); fmt.Sprint(got) != want {
		f.Errorf("the ids, and their fewest and most copies, are %v, want %s", got, want)
	}
}

func TestStructureWorksOnlyWhenSomethingChanged(t *testing.T) {
	var busy []bool
	f := newFixture(t, func(c *datasets.Config) { c.OnBusy = func(now bool) { busy = append(busy, now) } })
	const first = "STRUCTURE DATASET trips FROM '.' PARTITION BY (id, x)"
	f.run(first)
	f.wantCopies(1)
	if job := f.lastJob(); job.ID != 1 || job.State != datasets.Succeeded || job.Statement != first || job.TasksTotal == 0 || job.TasksDone != job.TasksTotal {
		t.Errorf("the job is %+v", job)
	}
	f.wantError(f.try("CANCEL JOB 1"), errs.WrongState, "succeeded")
	f.restart()
	if !f.skips("structure dataset trips partition by (ID,x)") || f.trips().Version != 1 || !slices.Equal(busy, []bool{true, false}) {
		t.Errorf("the same again gave %q, version %d and the busy spells %v", f.notices, f.trips().Version, busy)
	}

	const again = "STRUCTURE DATASET trips PARTITION BY (id, x) WITH (row_group_size = 3000)"
	for i, change := range []func(){
		func() {},
		func() { f.addFile("lake/c.parquet", sourceRows, sourceRows+10) },
		func() { must.Succeed(os.Truncate(f.layoutFiles()[0], 100)) },
	} {
		change()
		if f.skips(again) || f.trips().Version != int64(i+2) {
			t.Errorf("change %d went unnoticed", i)
		}
		f.wantCopies(1)
	}
	if got := f.trips().Rows(); got != sourceRows+10 {
		t.Errorf("there are %d rows", got)
	}
}

func TestAJobThatDoesNotWaitOutlivesItsStatement(t *testing.T) {
	f := newFixture(t)
	f.run("CREATE DATASET trips FROM 'lake'")
	f.signalExecutor(syscall.SIGSTOP)
	statement := parse("STRUCTURE DATASET trips PARTITION BY x WITH (wait = off)").(*sql.StructureDataset)
	ctx, cancel := context.WithCancel(t.Context())
	id := must.Value(f.Structure(ctx, statement, datasets.Caller{Notice: func(n string) { t.Errorf("a late notice: %s", n) }}))
	cancel()

	for _, text := range []string{restructure, "CREATE OR REPLACE DATASET trips FROM 'lake'", "DROP DATASET trips"} {
		f.wantError(f.try(text), errs.ObjectInUse, fmt.Sprint("job ", id))
	}
	f.run("CREATE DATASET other FROM 'lake'")
	if datasets.Waits(statement.Options) || f.lastJob().State != datasets.Running || f.trips().Version != 1 {
		t.Errorf("the job is %+v, and the version %d", f.lastJob(), f.trips().Version)
	}

	f.signalExecutor(syscall.SIGCONT)
	for f.lastJob().State == datasets.Running {
		time.Sleep(10 * time.Millisecond)
	}
	f.wantCopies(1)
	f.run("DROP DATASET trips")
}

func TestStoppingAJobThatDoesNotWait(t *testing.T) {
	for name, stop := range map[string]func(*fixture){
		"CANCEL JOB": func(f *fixture) { f.run("CANCEL JOB 2") },
		"Close":      func(f *fixture) { f.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.leavesNoTrace(datasets.Cancelled, func() {
				f.signalExecutor(syscall.SIGSTOP)
				f.run("STRUCTURE DATASET trips PARTITION BY x WITH (wait = false)")
				stop(f)
			})
		})
	}
}

func TestMishapsInEachPhase(t *testing.T) {
	for _, phase := range []string{"scatter", "gather"} {
		t.Run(phase, func(t *testing.T) {
			f := newFixture(t, forceScatter)
			f.leavesNoTrace(datasets.Cancelled, func() {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				f.wantError(f.structureAnd(ctx, phase, cancel), errs.QueryCanceled, "")
			})

			first := must.Value(f.Executors(f.Context()))[0]
			must.Succeed(f.structureAnd(t.Context(), phase, func() { f.signalExecutor(syscall.SIGKILL) }))
			if must.Value(f.Executors(f.Context()))[0].PID == first.PID {
				t.Error("the executor was not killed")
			}
			f.wantCopies(2)
		})
	}
}

func TestASourceThatChangesDuringTheJob(t *testing.T) {
	f := newFixture(t, forceScatter)
	f.leavesNoTrace(datasets.Failed, func() {
		err := f.structureAnd(t.Context(), "scatter", func() { f.addFile("lake/b.parquet", sourceRows, sourceRows*3/2) })
		f.wantError(err, errs.WrongState, "lake/b.parquet")
	})
}

func TestDamagedDataPagesNameTheFile(t *testing.T) {
	f := newFixture(t)
	f.leavesNoTrace(datasets.Failed, func() {
		data := must.Value(os.ReadFile("lake/b.parquet"))
		clear(data[len(data)/10 : len(data)/2])
		must.Succeed(os.WriteFile("lake/b.parquet", data, 0o666))
		if err := f.try(restructure); err == nil || !strings.Contains(err.Error(), "lake/b.parquet") || errs.Has(err, errs.Internal) {
			t.Errorf("got %#v", err)
		}
	})
}

type crampedStore struct{ store.Store }

func (crampedStore) FreeBytes(context.Context) (int64, error) { return 1536, nil }

func TestTooLittleDiskStartsNoJob(t *testing.T) {
	f := newFixture(t, func(c *datasets.Config) { c.Store = crampedStore{c.Store} })
	f.wantError(f.try("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id WITH (wait = false)"), errs.DiskFull, "has 1.5 KiB free")
	if len(f.Jobs()) > 0 || len(f.files()) > 1 {
		t.Errorf("there are the jobs %+v and the files %q", f.Jobs(), f.files())
	}
}

func TestADiskThatFillsDuringTheJob(t *testing.T) {
	// The limit would also hit the log that go test caches results by, so a process without one takes over.
	if flag.Lookup("test.testlogfile").Value.String() != "" {
		if out, err := exec.CommandContext(t.Context(), must.Value(os.Executable()), "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	f := newFixture(t)
	f.leavesNoTrace(datasets.Failed, func() {
		// The new executor inherits the limit, and keeps it.
		var usual syscall.Rlimit
		must.Succeed(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		must.Succeed(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 32 << 10, Max: usual.Max}))
		f.restart()
		must.Value(f.Executors(f.Context()))
		must.Succeed(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		f.wantError(f.try(restructure), errs.DiskFull, "")
	})
	f.restart()
	f.run(restructure)
	f.wantCopies(2)
}
