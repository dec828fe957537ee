package datasets_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/sql"
)

func TestCreateReplaceAndDrop(t *testing.T) {
	f := newFixture(t)
	f.run("CREATE DATASET trips FROM 'lake' WITH (format = 'Parquet')")
	first := f.trips()
	f.wantError(f.try("CREATE DATASET trips FROM 'lake'"), errs.DuplicateTable, `"trips" already exists`)
	f.wantError(f.try("CREATE OR REPLACE DATASET trips FROM 'nowhere'"), errs.UndefinedFile, "nowhere")
	if !f.skips("CREATE DATASET IF NOT EXISTS trips FROM 'nowhere'") {
		t.Errorf("the notices are %q", f.notices)
	}

	must.Succeed(os.WriteFile("data/tmp/executors/leftover", nil, 0o666))
	f.restart()
	if got := f.trips(); !reflect.DeepEqual(got, first) || got.Rows() != sourceRows || len(f.files()) != 3 {
		t.Errorf("after a restart there is %+v in %q, want %+v", got, f.files(), first)
	}
	f.run("CREATE OR REPLACE DATASET trips FROM 'lake/a.parquet'")
	if got := f.trips(); got.Version != 2 || got.ID != first.ID || got.Rows() != sourceRows/2 {
		t.Errorf("it was replaced by %+v", got)
	}

	f.run("DROP DATASET trips")
	f.wantError(f.try("DROP DATASET trips"), errs.UndefinedTable, `"trips" does not exist`)
	if !f.skips("DROP DATASET IF EXISTS trips") || f.trips() != nil || len(f.List()) > 0 {
		t.Errorf("after the drop there are %v, with the notices %q", f.List(), f.notices)
	}
}

func TestConcurrentStatementsTakeTurns(t *testing.T) {
	f := newFixture(t)
	var statements sync.WaitGroup
	for range 4 {
		statements.Go(func() {
			if err := f.Create(t.Context(), parse("CREATE OR REPLACE DATASET trips FROM 'lake'").(*sql.CreateDataset), datasets.Caller{}); err != nil {
				t.Error(err)
			}
		})
	}
	statements.Wait()
	if got := f.trips().Version; got != 4 {
		t.Errorf("the version is %d", got)
	}
}

func TestADamagedManifestCanBeReplaced(t *testing.T) {
	f := newFixture(t)
	f.run("CREATE DATASET trips FROM 'lake'")
	path := must.Value(filepath.Glob("data/store/catalog/*/*.json"))[0]
	must.Succeed(os.RemoveAll("data/store/latest"))
	must.Succeed(os.WriteFile(path, []byte("{"), 0o666))
	f.restart()
	f.wantError(f.try("CREATE DATASET IF NOT EXISTS trips FROM 'lake'"), errs.DataCorrupted, path)
	f.wantError(f.try("STRUCTURE DATASET trips PARTITION BY id"), errs.DataCorrupted, path)
	f.run("STRUCTURE DATASET trips FROM 'lake' PARTITION BY id")
	if got := f.trips(); got.Version != 2 || got.Rows() != sourceRows {
		t.Errorf("it was mended as %+v", got)
	}
}

func TestMistakesStartNoJob(t *testing.T) {
	f := newFixture(t)
	f.run("CREATE DATASET trips FROM 'lake'")
	const with = "STRUCTURE DATASET trips PARTITION BY id WITH (wait = false, "
	// A caret stands before the character that the error must point at.
	for text, code := range map[string]string{
		with + "^colour = 'red')":                                       errs.InvalidParameter,
		with + "^partition_size = '15kB')":                              errs.InvalidParameter,
		with + "^partition_size = '1 parsec')":                          errs.InvalidParameter,
		with + "^partition_size = '99999999999999999999TB')":            errs.InvalidParameter,
		with + "^row_group_size = 0)":                                   errs.InvalidParameter,
		with + "^row_group_size = 1.5)":                                 errs.InvalidParameter,
		with + "^format = 'orc')":                                       errs.FeatureNotSupported,
		"STRUCTURE DATASET trips PARTITION BY id WITH (^wait = 'soon')": errs.InvalidParameter,
		"STRUCTURE DATASET trips PARTITION BY ^no WITH (wait = false)":  errs.UndefinedColumn,
		"STRUCTURE DATASET other PARTITION BY id WITH (wait = false)":   errs.UndefinedTable,
		"STRUCTURE DATASET trips FROM '..' PARTITION BY id":             errs.InsufficientPrivilege,
		"CREATE DATASET other FROM '..'":                                errs.InsufficientPrivilege,
		"CREATE DATASET other FROM 'lake' WITH (^wait = false)":         errs.InvalidParameter,
		"CANCEL JOB 1": errs.UndefinedObject,
	} {
		err := f.try(strings.Replace(text, "^", "", 1))
		if !errs.Has(err, code) || errs.From(err).Position != strings.Index(text, "^")+1 || errs.From(err).Hint == "" {
			t.Errorf("%s: got %#v, want %s with a hint", text, err, code)
		}
	}
	if len(f.Jobs()) > 0 || f.trips().Version != 1 {
		t.Errorf("there are the jobs %+v and version %d", f.Jobs(), f.trips().Version)
	}
}

func TestADefinitionMakesTheSameDataset(t *testing.T) {
	f := newFixture(t)
	must.Succeed(os.Rename("lake", "it's"))
	from := "FROM '" + must.Value(filepath.Abs("it''s")) + "'"
	for _, text := range []string{
		`CREATE DATASET "My Schema"."select" ` + from,
		`STRUCTURE DATASET trips ` + from + ` PARTITION BY id % 7 AS "Day", (x, id) WITH (partition_size = '1536kB', row_group_size = 5000)`,
	} {
		f.run(text)
		all := f.List()
		if got := datasets.Definition(all[len(all)-1]); got != text {
			t.Errorf("got  %s\nwant %s", got, text)
		}
	}
}
