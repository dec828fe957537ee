package catalog_test

import (
	"bytes"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

var trips = manifest.Name{Schema: "public", Name: "trips"}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T) (*catalog.Catalog, store.Store) {
	s := must(store.OpenLocal(t.TempDir()))
	return must(catalog.Open(t.Context(), s)), s
}

func commitNext(t *testing.T, c *catalog.Catalog, name manifest.Name) *manifest.Manifest {
	m := must(c.Draft(name))
	m.Source = manifest.Source{Location: "/lake/<a&b>", Format: "parquet"}
	check(c.Commit(t.Context(), m))
	return m
}

func lastFile(t *testing.T, s store.Store) string {
	objects := must(s.List(t.Context(), "catalog"))
	return s.Locate(objects[len(objects)-1].Key)
}

func TestVersionsSurviveARestart(t *testing.T) {
	c, s := open(t)
	first, second := commitNext(t, c, trips), commitNext(t, c, trips)
	if second.Version != 2 || second.ID != first.ID || catalog.JobFolder(second) == catalog.JobFolder(first) {
		t.Errorf("%+v follows %+v", second, first)
	}
	if got := must(must(catalog.Open(t.Context(), s)).Get(trips)); !reflect.DeepEqual(got, second) {
		t.Errorf("got %+v, want %+v", got, second)
	}
}

func TestADropUsesUpAVersionAndAnID(t *testing.T) {
	c, s := open(t)
	first := commitNext(t, c, trips)
	check(c.Drop(t.Context(), trips))
	for _, c := range []*catalog.Catalog{c, must(catalog.Open(t.Context(), s))} {
		if got := must(c.Get(trips)); got != nil || len(c.List()) > 0 {
			t.Errorf("%+v is still there", got)
		}
	}
	if again := commitNext(t, c, trips); again.Version != 3 || again.ID == first.ID {
		t.Errorf("%+v follows the drop", again)
	}
}

func TestARetryWinsAndARivalLoses(t *testing.T) {
	c, s := open(t)
	winner, rival := must(c.Draft(trips)), must(c.Draft(trips))
	if must(catalog.Committed(t.Context(), s, winner)) {
		t.Error("a draft counts as committed")
	}
	check(catalog.Commit(t.Context(), s, winner))
	check(catalog.Commit(t.Context(), s, winner))
	if err := c.Commit(t.Context(), rival); !errs.Has(err, errs.SerializationFailure) {
		t.Errorf("the rival got %v", err)
	}
	if got := must(c.Get(trips)); got.Commit != winner.Commit || must(catalog.Committed(t.Context(), s, rival)) {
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
	for _, m := range must(catalog.Open(t.Context(), s)).List() {
		got = append(got, m.Name)
	}
	if !reflect.DeepEqual(got, names) {
		t.Errorf("got %q, want %q", got, names)
	}
	plain := regexp.MustCompile(`^(catalog/[a-z0-9_-]{1,80}/0+1\.json|latest/[a-z0-9_-]{1,80}\.1\.done)$`)
	for _, object := range must(s.List(t.Context(), "")) {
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
			previous := must(os.ReadFile(lastFile(t, s)))
			commitNext(t, c, trips)
			path := lastFile(t, s)
			check(os.WriteFile(path, test.spoil(previous, must(os.ReadFile(path))), 0o666))
			other := commitNext(t, c, manifest.Name{Schema: "public", Name: "other"})

			c = must(catalog.Open(t.Context(), s))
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
	check(os.WriteFile(lastFile(t, s)+".bak", nil, 0o666))
	check(s.PutIfAbsent(t.Context(), "catalog/000000000007.json", nil))
	c = must(catalog.Open(t.Context(), s))
	if got := must(c.Get(trips)); got.Commit != want.Commit || len(c.Unreadable()) > 0 {
		t.Errorf("got %+v and %v", got, c.Unreadable())
	}
}
