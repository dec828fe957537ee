package datasets_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/sql"
)

func (f *fixture) index(name, column string, with ...sql.Option) error {
	index := manifest.Index{Name: name, Keys: []manifest.IndexKey{{Column: column}}}
	_, err := f.CreateIndex(f.Context(), f.trips().Name, index, with, datasets.Caller{})
	return err
}

func TestStructureMendsADamagedIndex(t *testing.T) {
	const structure = "STRUCTURE DATASET trips PARTITION BY id"
	f := newFixture(t)
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id")
	must.Succeed(f.index("by_x", "x"))
	if !f.skips(structure) {
		t.Fatal("an intact dataset was structured again")
	}
	path := must.Value(filepath.Glob("data/store/data/*/*/index-*/*.parquet"))[0]
	data := must.Value(os.ReadFile(path))
	data[len(data)/2]++
	must.Succeed(os.Remove(path))
	must.Succeed(os.WriteFile(path, data, 0o666))
	before := f.trips()
	if f.skips(structure) || f.trips().Version != before.Version+1 || f.trips().Indexes[0].ID != before.Indexes[0].ID ||
		!must.Value(inventory.Intact(t.Context(), f.config.Store, f.trips(), false)) {
		t.Errorf("after the damage, the dataset is %+v", f.trips())
	}
}

func TestAReplacementWhoseIndexFailsLeavesTheOldVersion(t *testing.T) {
	f := newFixture(t)
	f.run("CREATE DATASET trips FROM 'lake'")
	must.Succeed(f.index("by_note", "note"))
	before, files := f.trips(), f.files()
	f.addFile("lake/c.parquet", 0, sourceRows)
	data := must.Value(os.ReadFile("lake/c.parquet"))
	clear(data[len(data)/10 : len(data)*9/10])
	must.Succeed(os.WriteFile("lake/c.parquet", data, 0o666))
	if err := f.try("CREATE OR REPLACE DATASET trips FROM 'lake'"); err == nil || !strings.Contains(err.Error(), "lake/c.parquet") {
		t.Errorf("got %#v", err)
	}
	if f.trips().Commit != before.Commit || !slices.Equal(f.files(), files) {
		t.Errorf("the dataset is %+v, with the files %q", f.trips(), f.files())
	}
}

func TestAJobHoldsItsIndexsNameUntilItEnds(t *testing.T) {
	f := newFixture(t, forceScatter)
	f.run("CREATE DATASET trips FROM 'lake'")
	name := manifest.Name{Schema: "public", Name: "by_note"}
	f.wantError(f.index(name.Name, "nothing"), errs.UndefinedColumn, "nothing")
	must.Succeed(f.index(name.Name, "note", sql.Option{Name: "wait", Value: "false"}))
	// Whether or not the job has ended by now, the name is taken.
	f.wantError(f.index(name.Name, "x"), errs.DuplicateTable, name.Name)
	_ = f.try("CANCEL JOB 1")
	_, exists := f.IndexOwner(name)
	if f.IndexInProgress(name) || exists != (f.lastJob().State == datasets.Succeeded) {
		t.Errorf("after the job %+v, the name is held, or whether the index exists is %t", f.lastJob(), exists)
	}
}
