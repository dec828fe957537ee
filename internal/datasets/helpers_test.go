package datasets_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

const sourceRows = 40000

func TestMain(m *testing.M) {
	executor.ServeIfChild()
	os.Exit(testenv.Run(m))
}

// fixture is a Service with real executors. Its working directory is allowed, holds the source
// "lake", and has the store below it.
type fixture struct {
	*testing.T
	*datasets.Service
	config  datasets.Config
	conn    *duck.Conn
	notices []string
}

func newFixture(t *testing.T, adjust ...func(*datasets.Config)) *fixture {
	t.Chdir(t.TempDir())
	db := must.Value(duck.Open("", nil))
	f := &fixture{T: t, conn: must.Value(db.Connect()), config: datasets.Config{
		Store: must.Value(store.OpenLocal("data/store")), DB: db, TempDir: "data/tmp", Allow: []string{"."}, Threads: 2, MemoryBytes: 512 << 20,
	}}
	for _, change := range adjust {
		change(&f.config)
	}
	must.Succeed(os.Mkdir("lake", 0o777))
	f.addFile("lake/a.parquet", 0, sourceRows/2)
	f.addFile("lake/b.parquet", sourceRows/2, sourceRows)
	f.Service = must.Value(datasets.Open(f.config))
	t.Cleanup(func() { f.Close(); f.conn.Close(); db.Close() })
	return f
}

// forceScatter gives a job several tasks in each phase.
func forceScatter(config *datasets.Config) { config.GatherBytes = 512 << 10 }

func (f *fixture) addFile(path string, from, to int) {
	must.Value(f.conn.Exec(f.Context(), fmt.Sprintf(
		"COPY (SELECT i AS id, hash(i) %% 1000 / 10 AS x, md5(i::VARCHAR) AS note FROM range(%d, %d) t(i)) TO %s (COMPRESSION zstd)",
		from, to, types.QuoteText(path))))
}

func (f *fixture) restart() {
	f.Close()
	f.Service = must.Value(datasets.Open(f.config))
}

func parse(text string) sql.Command {
	command := must.Value(sql.Parse(text))[0].Command
	var name *manifest.Name
	switch c := command.(type) {
	case *sql.CreateDataset:
		name = &c.Name
	case *sql.StructureDataset:
		name = &c.Name
	case *sql.RefreshDataset:
		name = &c.Name
	case *sql.DropDataset:
		name = &c.Name
	}
	if name != nil && name.Schema == "" {
		name.Schema = "public"
	}
	return command
}

func (f *fixture) try(text string) (err error) {
	f.notices = nil
	caller := datasets.Caller{Statement: text, Zone: time.UTC, Notice: func(n string) { f.notices = append(f.notices, n) }}
	switch c := parse(text).(type) {
	case *sql.CreateDataset:
		return f.Create(f.Context(), c, caller)
	case *sql.DropDataset:
		return f.Drop(f.Context(), c, caller)
	case *sql.CancelJob:
		return f.CancelJob(f.Context(), c.ID)
	case *sql.StructureDataset:
		_, err = f.Structure(f.Context(), c, caller)
	case *sql.RefreshDataset:
		_, err = f.Refresh(f.Context(), c, caller)
	}
	return err
}

func (f *fixture) run(text string) {
	f.Helper()
	if err := f.try(text); err != nil {
		f.Fatalf("%s: %#v", text, err)
	}
}

func (f *fixture) skips(text string) bool {
	f.Helper()
	f.run(text)
	return len(f.notices) == 1 && strings.HasSuffix(f.notices[0], "skipping")
}

func (f *fixture) wantError(err error, code, phrase string) {
	f.Helper()
	if !errs.Has(err, code) || !strings.Contains(err.Error(), phrase) {
		f.Errorf("got %#v, want %s with %q", err, code, phrase)
	}
}

func (f *fixture) trips() *manifest.Manifest {
	return must.Value(f.Get(manifest.Name{Schema: "public", Name: "trips"}))
}

func (f *fixture) lastJob() datasets.Job {
	jobs := f.Jobs()
	return jobs[len(jobs)-1]
}

// files lists all that Weft has written, hidden and temporary files too.
func (f *fixture) files() (paths []string) {
	must.Succeed(filepath.WalkDir("data", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// leavesNoTrace structures trips, and checks that attempt then changes nothing.
func (f *fixture) leavesNoTrace(wantState string, attempt func()) {
	f.Helper()
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id")
	before, files := f.trips(), f.files()
	attempt()
	if job := f.lastJob(); job.State != wantState || job.Error == "" || job.FinishedAt.IsZero() {
		f.Errorf("the job is %+v, want it %s", job, wantState)
	}
	if f.trips().Commit != before.Commit || !must.Value(inventory.Intact(f.Context(), f.config.Store, before, false)) {
		f.Error("the earlier version is not whole")
	}
	if now := f.files(); !slices.Equal(now, files) {
		f.Errorf("the files were %q, and are now %q", files, now)
	}
}
