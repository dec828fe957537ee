package datasets_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/sql"
)

var tripsName = manifest.Name{Schema: "public", Name: "trips"}

func keepIdentity(config *datasets.Config) { config.ServerID = "this server" }

// vacuum returns the notices.
func vacuum(t *testing.T, s *datasets.Service, name *manifest.Name, retain time.Duration) (said string, err error) {
	err = s.Vacuum(t.Context(), name, retain, datasets.Caller{Notice: func(n string) { said += n + "\n" }})
	return said, err
}

func (f *fixture) anotherServer(files store.Store) *datasets.Service {
	config := f.config
	config.Store, config.TempDir, config.ServerID = files, f.TempDir(), ""
	s := must.Value(datasets.Open(config))
	f.Cleanup(s.Close)
	return s
}

func (f *fixture) wantIntact(m *manifest.Manifest) {
	f.Helper()
	if !must.Value(inventory.Intact(f.Context(), f.config.Store, m, false)) {
		f.Errorf("version %d is not whole", m.Version)
	}
}

// deadJob leaves a file and an unfinished one, as a job of a server's does when that is killed.
func (f *fixture) deadJob(server string, name manifest.Name) (*manifest.Manifest, job.Stage) {
	ctx, s := f.Context(), f.config.Store
	c := must.Value(catalog.Open(ctx, s))
	c.SignAs(server)
	draft := must.Value(c.Draft(name))
	must.Succeed(s.PutIfAbsent(ctx, job.Folder(draft)+"/layout-0/a.parquet", []byte("rows")))
	f.Cleanup(must.Value(s.Create(ctx, job.ScratchFolder(draft)+"/plan")).Abort)
	return draft, job.Stage{Target: job.Target{Name: name, Version: draft.Version, ID: draft.ID, Commit: draft.Commit}}
}

func (f *fixture) wantLeavings(draft *manifest.Manifest, want bool) {
	f.Helper()
	if _, err := os.Stat(f.config.Store.Locate(job.Folder(draft))); (err == nil) != want {
		f.Errorf("of the job's folder, the system says %v", err)
	}
}

func (f *fixture) ageFiles(by time.Duration) {
	for _, path := range f.files() {
		must.Succeed(os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
	}
}

func TestVacuumSparesARunningJobInEachPhase(t *testing.T) {
	f := newFixture(t, forceScatter, keepIdentity)
	other, phases := f.anotherServer(f.config.Store), map[string]bool{}
	caller := datasets.Caller{Progress: func(phase string, _ float64) {
		phases[phase] = true
		must.Value(vacuum(t, f.Service, &tripsName, 0))
		must.Value(vacuum(t, other, nil, 0))
	}}
	for _, key := range []string{"id", "x"} {
		must.Value(f.Structure(t.Context(), parse("STRUCTURE DATASET trips FROM 'lake' PARTITION BY "+key).(*sql.StructureDataset), caller))
		f.wantIntact(f.trips())
	}
	if !phases["scatter"] || !phases["commit"] {
		t.Errorf("the phases were %v", phases)
	}
}

func TestADeadJobIsFencedBeforeItsFilesGo(t *testing.T) {
	f := newFixture(t, keepIdentity)
	me := f.config.ServerID
	mine, _ := f.deadJob(me, tripsName)
	theirs, _ := f.deadJob("another", tripsName)
	if said := must.Value(vacuum(t, f.Service, &tripsName, 0)); said != "removed the leavings of 1 job: freed 4 B in 2 files\nkept the files of 1 job that another server may be running\n" {
		t.Errorf("it said %q", said)
	}
	f.wantLeavings(mine, false)
	f.wantLeavings(theirs, true)
	f.ageFiles(25 * time.Hour)
	must.Value(vacuum(t, f.Service, nil, 0))
	f.wantLeavings(theirs, false)
	for _, draft := range []*manifest.Manifest{mine, theirs} {
		if must.Value(job.Decide(t.Context(), f.config.Store, job.Of(draft), job.Decision{Commit: new(job.Stage)})).Commit != nil {
			t.Error("a job whose files are gone may still commit")
		}
	}

	// One whose version is taken needs no fence, and then no decision.
	late, _ := f.deadJob("another", tripsName)
	f.run("CREATE DATASET trips FROM 'lake'")
	must.Value(vacuum(t, f.Service, &tripsName, time.Hour))
	if f.wantLeavings(late, false); len(must.Value(f.config.Store.List(t.Context(), job.DecisionFolder))) > 0 {
		t.Error("decisions are left")
	}
}

func TestAJobThatDiedAfterItsDecisionLosesItsVersion(t *testing.T) {
	f := newFixture(t, keepIdentity)
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id")
	for _, name := range []manifest.Name{tripsName, {Schema: "public", Name: "first"}} {
		draft, stage := f.deadJob(f.config.ServerID, name)
		must.Value(job.Decide(t.Context(), f.config.Store, job.Of(draft), job.Decision{Commit: &stage}))
		must.Value(vacuum(t, f.Service, &name, 0))
		f.wantLeavings(draft, false)
		f.wantError(catalog.Commit(t.Context(), f.config.Store, draft), errs.SerializationFailure, "another statement")
	}
	if f.wantIntact(f.trips()); len(f.List()) != 1 || f.trips().Rows() != sourceRows {
		t.Errorf("the datasets are %+v", f.List())
	}
}

func TestAJobUnderTemporalKeepsItsFilesAndThoseItReads(t *testing.T) {
	f := newFixture(t, keepIdentity)
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id")
	base := f.trips()
	draft, stage := f.deadJob(f.config.ServerID, tripsName)
	record := cluster.Record{Format: 1, ID: 1, Dataset: tripsName, First: stage}
	must.Succeed(f.config.Store.PutIfAbsent(t.Context(), "jobs/000000000001/start.json", must.Value(json.Marshal(record))))
	f.ageFiles(1000 * time.Hour)
	f.run("STRUCTURE DATASET trips PARTITION BY x")
	must.Value(vacuum(t, f.Service, nil, 0))
	f.wantLeavings(draft, true)
	f.wantIntact(base)

	must.Succeed(f.config.Store.PutIfAbsent(t.Context(), "jobs/000000000001/end.json", nil))
	must.Value(vacuum(t, f.Service, nil, 0))
	f.wantLeavings(draft, false)
	f.wantLeavings(base, false)
}

func TestVacuumRemovesNothingOfADatasetThatItCannotRead(t *testing.T) {
	f := newFixture(t)
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id")
	old := f.trips()
	f.run("STRUCTURE DATASET trips PARTITION BY x")
	index := f.config.Store.Locate(f.trips().Segments[0].Layouts[0].Index.Key)
	for _, spoil := range []func(string) error{func(path string) error { return os.Truncate(path, 100) }, os.Remove} {
		must.Succeed(spoil(index))
		before := f.files()
		if _, err := vacuum(t, f.Service, nil, 0); err == nil || !strings.Contains(err.Error(), index) || !slices.Equal(f.files(), before) {
			t.Errorf("got %v, and the files %q", err, f.files())
		}
	}
	// Once it is superseded, a version that has lost files stands in nobody's way. A VACUUM that is cut off leaves such.
	f.run("STRUCTURE DATASET trips PARTITION BY x")
	must.Value(vacuum(t, f.Service, nil, time.Hour))
	f.wantIntact(old)
	must.Value(vacuum(t, f.Service, nil, 0))
	f.wantLeavings(old, false)
}

func TestVacuumRemovesOnlyWhatIsWefts(t *testing.T) {
	f := newFixture(t)
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id")
	old := f.trips()
	f.run("CREATE DATASET borrowed FROM '" + f.config.Store.Locate(job.Folder(old)) + "/layout-0'")
	f.run("STRUCTURE DATASET trips PARTITION BY x")
	must.Succeed(os.Symlink(f.config.Store.Locate(job.Folder(f.trips()))+"/layout-0", "link"))
	f.run("CREATE DATASET linked FROM 'link'")
	kept := []string{"data/store/data/mine.parquet", "data/store/data/" + old.ID + "/notes", "data/store/decisions/notes"}
	gone := []string{"data/store/latest/.tmp-A", "data/store/jobs/probe-a", strings.TrimSuffix(must.Value(filepath.Glob("data/store/latest/trips*"))[0], ".done")}
	f.run("DROP DATASET trips")
	for _, path := range append(kept, gone...) {
		must.Succeed(os.MkdirAll(filepath.Dir(path), 0o777))
		must.Succeed(os.WriteFile(path, nil, 0o666))
	}
	f.ageFiles(2 * time.Hour)
	kept = append(kept, "data/store/latest/.tmp-B")
	for _, m := range f.List() {
		kept = append(kept, m.Segments[0].Files[0].Path)
	}
	must.Succeed(os.WriteFile("data/store/latest/.tmp-B", nil, 0o666))
	must.Value(vacuum(t, f.Service, nil, 0))
	for _, path := range append(append(kept, gone...), f.config.Store.Locate(old.Segments[0].Summary.Key)) {
		if _, err := os.Stat(path); (err == nil) != slices.Contains(kept, path) {
			t.Errorf("of %s, the system says %v", path, err)
		}
	}
}

// overtaken is a store that lets something happen just before a name's versions are listed.
type overtaken struct {
	store.Store
	happen func()
}

func (s *overtaken) List(ctx context.Context, folder string) ([]store.Object, error) {
	if happen := s.happen; happen != nil && strings.HasPrefix(folder, "catalog/") {
		s.happen = nil
		happen()
	}
	return s.Store.List(ctx, folder)
}

func TestARenameDuringAVacuumLosesNothing(t *testing.T) {
	f := newFixture(t)
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id")
	files, rides := &overtaken{Store: f.config.Store}, manifest.Name{Schema: "public", Name: "rides"}
	other := f.anotherServer(files)
	// The vacuuming server learns of the tombstone, and not of the new name.
	files.happen = func() {
		must.Succeed(f.Rename(t.Context(), tripsName, rides))
		must.Succeed(f.config.Store.Delete(t.Context(), "latest/"+filepath.Base(must.Value(filepath.Glob("data/store/latest/rides*"))[0])))
		must.Succeed(other.Poll(t.Context()))
	}
	if said := must.Value(vacuum(t, other, nil, 0)); !strings.Contains(said, "being renamed") {
		t.Errorf("it said %q", said)
	}
	f.wantIntact(must.Value(f.Get(rides)))
}
