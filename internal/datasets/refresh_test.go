package datasets_test

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestRefreshWritesOnlyWhatIsNew(t *testing.T) {
	f := newFixture(t)
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id, x")
	before, files := f.trips(), f.files()
	if !f.skips("REFRESH DATASET trips") || !slices.Equal(f.files(), files) {
		t.Errorf("with nothing changed, the files went from %q to %q", files, f.files())
	}

	f.addFile("lake/c.parquet", sourceRows, sourceRows+sourceRows/5)
	f.run("REFRESH DATASET trips")
	after := f.trips()
	if after.Version != before.Version+1 || len(after.Segments) != 2 || !reflect.DeepEqual(after.Segments[0], before.Segments[0]) {
		t.Fatalf("version %d has the segments %+v", after.Version, after.Segments)
	}
	if added := after.StoredBytes() - before.StoredBytes(); added > before.StoredBytes()/3 {
		t.Errorf("a fifth more rows added %d bytes to %d", added, before.StoredBytes())
	}
}

func TestLayoutsInsideASourceAreNoPartOfIt(t *testing.T) {
	f := newFixture(t, func(c *datasets.Config) { c.Store = must.Value(store.OpenLocal("shared")) })
	must.Succeed(os.Rename("lake", "shared/data"))
	for _, location := range []string{"shared/data", "shared/data/**/*.parquet"} {
		f.run(fmt.Sprintf("STRUCTURE DATASET trips FROM '%s' PARTITION BY id", location))
		if !f.skips("REFRESH DATASET trips") || f.trips().Rows() != sourceRows {
			t.Errorf("%s gives %d rows", location, f.trips().Rows())
		}
	}

	// Nor are those of a store that is no longer the server's.
	f.config.Store = must.Value(store.OpenLocal("data/store"))
	f.restart()
	if f.run("CREATE DATASET trips FROM 'shared'"); f.trips().Rows() != sourceRows {
		t.Errorf("another store gives %d rows", f.trips().Rows())
	}
}

func TestKeptRowsAreNotLostUnawares(t *testing.T) {
	f := newFixture(t)
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id")
	must.Succeed(os.Remove("lake/a.parquet"))
	f.run("REFRESH DATASET trips WITH (missing = 'keep')")
	must.Succeed(os.Symlink("lake", "link"))
	if f.run("STRUCTURE DATASET trips FROM 'link/' PARTITION BY x"); f.trips().Rows() != sourceRows {
		t.Errorf("%d rows are left", f.trips().Rows())
	}

	must.Value(f.conn.Exec(t.Context(), "COPY (SELECT 'text' AS id) TO 'lake/c.parquet'"))
	if err := f.try("REFRESH DATASET trips"); !errs.Has(err, errs.DatatypeMismatch) || !strings.Contains(errs.From(err).Hint, "lose the dataset's kept rows") {
		t.Errorf("a conflict of types gave %#v", err)
	}
}

func TestAFailedRefreshNamesOneOfManySmallFiles(t *testing.T) {
	f := newFixture(t)
	f.leavesNoTrace(datasets.Failed, func() {
		for i := range 20 {
			f.addFile(fmt.Sprintf("lake/small-%02d.parquet", i), i*100, i*100+100)
		}
		// The measuring of rows does not come upon this one.
		const spoiled = "lake/small-19.parquet"
		data := must.Value(os.ReadFile(spoiled))
		clear(data[4:200])
		must.Succeed(os.WriteFile(spoiled, data, 0o666))
		if err := f.try("REFRESH DATASET trips"); !strings.Contains(fmt.Sprint(err), spoiled) {
			t.Errorf("the damaged file gave %v", err)
		}
	})
}
