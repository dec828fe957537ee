package catalog_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

var trips = manifest.Name{Schema: "public", Name: "trips"}

func open(t *testing.T) (*catalog.Catalog, store.Store) {
	s := must.Value(store.OpenLocal(t.TempDir()))
	return must.Value(catalog.Open(t.Context(), s)), s
}

func commitNext(t *testing.T, c *catalog.Catalog, name manifest.Name) *manifest.Manifest {
	m := must.Value(c.Draft(name))
	m.Source = manifest.Source{Location: "/lake/<a&b>", Format: "parquet"}
	must.Succeed(c.Commit(t.Context(), m))
	return m
}

func lastFile(t *testing.T, s store.Store) string {
	objects := must.Value(s.List(t.Context(), "catalog"))
	return s.Locate(objects[len(objects)-1].Key)
}

func TestVersionsSurviveARestart(t *testing.T) {
	c, s := open(t)
	first, second := commitNext(t, c, trips), commitNext(t, c, trips)
	if second.Version != 2 || second.ID != first.ID || job.Folder(second) == job.Folder(first) {
		t.Errorf("%+v follows %+v", second, first)
	}
	if got := must.Value(must.Value(catalog.Open(t.Context(), s)).Get(trips)); !reflect.DeepEqual(got, second) {
		t.Errorf("got %+v, want %+v", got, second)
	}
}

func TestADropUsesUpAVersionAndAnID(t *testing.T) {
	c, s := open(t)
	first := commitNext(t, c, trips)
	must.Succeed(c.Drop(t.Context(), trips))
	for _, c := range []*catalog.Catalog{c, must.Value(catalog.Open(t.Context(), s))} {
		if got := must.Value(c.Get(trips)); got != nil || len(c.List()) > 0 {
			t.Errorf("%+v is still there", got)
		}
	}
	if again := commitNext(t, c, trips); again.Version != 3 || again.ID == first.ID {
		t.Errorf("%+v follows the drop", again)
	}
}

func TestARetryWinsAndARivalLoses(t *testing.T) {
	c, s := open(t)
	winner, rival := must.Value(c.Draft(trips)), must.Value(c.Draft(trips))
	if !errors.Is(catalog.Outcome(t.Context(), s, winner), fs.ErrNotExist) {
		t.Error("a draft counts as committed")
	}
	must.Succeed(catalog.Commit(t.Context(), s, winner))
	must.Succeed(catalog.Commit(t.Context(), s, winner))
	if err := c.Commit(t.Context(), rival); !errs.Has(err, errs.SerializationFailure) {
		t.Errorf("the rival got %v", err)
	}
	if got := must.Value(c.Get(trips)); got.Commit != winner.Commit || !errs.Has(catalog.Outcome(t.Context(), s, rival), errs.SerializationFailure) {
		t.Errorf("the latest is %+v", got)
	}
}

func TestAnyNameIsSafe(t *testing.T) {
	c, s := open(t)
	names := []manifest.Name{
		{Schema: "a", Name: "../../x"}, {Schema: "a", Name: "B.c"}, {Schema: "a", Name: "b.c"},
		{Schema: "a", Name: "k=v'\"\n"}, {Schema: "a", Name: strings.Repeat("織", 500)}, {Schema: "a.b", Name: "c"},
	}
	for _, name := range names {
		commitNext(t, c, name)
	}
	var got []manifest.Name
	for _, m := range must.Value(catalog.Open(t.Context(), s)).List() {
		got = append(got, m.Name)
	}
	if !reflect.DeepEqual(got, names) {
		t.Errorf("got %q, want %q", got, names)
	}
	plain := regexp.MustCompile(`^(catalog/[a-z0-9_-]{1,80}/0+1\.json|latest/[a-z0-9_-]{1,80}\.1\.done)$`)
	for _, object := range must.Value(s.List(t.Context(), "")) {
		if !plain.MatchString(object.Key) {
			t.Errorf("the key %q is not plain", object.Key)
		}
	}
}

func TestAnUnreadableManifestFailsItsDatasetOnly(t *testing.T) {
	replace := func(old, with string) func(_, latest []byte) []byte {
		return func(_, latest []byte) []byte { return bytes.Replace(latest, []byte(old), []byte(with), 1) }
	}
	for name, test := range map[string]struct {
		spoil func(previous, latest []byte) []byte
		code  string
	}{
		"empty":          {func(_, _ []byte) []byte { return nil }, errs.DataCorrupted},
		"cut short":      {func(_, latest []byte) []byte { return latest[:len(latest)/2] }, errs.DataCorrupted},
		"no members":     {func(_, _ []byte) []byte { return []byte("{}") }, errs.DataCorrupted},
		"misplaced":      {func(previous, _ []byte) []byte { return previous }, errs.DataCorrupted},
		"one byte off":   {replace("lake", "lace"), errs.DataCorrupted},
		"a newer Weft's": {replace(`"format":1`, `"format":2`), errs.FeatureNotSupported},
	} {
		t.Run(name, func(t *testing.T) {
			c, s := open(t)
			commitNext(t, c, trips)
			previous := must.Value(os.ReadFile(lastFile(t, s)))
			commitNext(t, c, trips)
			path := lastFile(t, s)
			must.Succeed(os.WriteFile(path, test.spoil(previous, must.Value(os.ReadFile(path))), 0o666))
			other := commitNext(t, c, manifest.Name{Schema: "public", Name: "other"})

			c = must.Value(catalog.Open(t.Context(), s))
			if m, err := c.Get(trips); m != nil || !errs.Has(err, test.code) || !strings.Contains(err.Error(), path) {
				t.Errorf("got %+v, %v", m, err)
			}
			if got := c.List(); len(got) != 1 || got[0].Name != other.Name || len(c.Unreadable()) != 1 {
				t.Errorf("listed %+v and %v", got, c.Unreadable())
			}
			if err := c.Drop(t.Context(), trips); (err == nil) != (test.code == errs.DataCorrupted) {
				t.Errorf("dropping it gave %v", err)
			}
		})
	}
}

func TestStrayFilesAreIgnored(t *testing.T) {
	c, s := open(t)
	want := commitNext(t, c, trips)
	must.Succeed(os.WriteFile(lastFile(t, s)+".bak", nil, 0o666))
	must.Succeed(s.PutIfAbsent(t.Context(), "catalog/000000000007.json", nil))
	c = must.Value(catalog.Open(t.Context(), s))
	if got := must.Value(c.Get(trips)); got.Commit != want.Commit || len(c.Unreadable()) > 0 {
		t.Errorf("got %+v and %v", got, c.Unreadable())
	}
}
