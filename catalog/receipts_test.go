package catalog_test

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

func TestAMissingManifestIsNeverAnsweredByTheOneBefore(t *testing.T) {
	c, s := open(t)
	commitNext(t, c, trips)
	watcher := must(catalog.Open(t.Context(), s))
	lost := commitNext(t, c, trips)
	path := lastFile(t, s)
	check(os.Remove(path))
	check(watcher.Poll(t.Context()))
	restarted := must(catalog.Open(t.Context(), s))
	for _, c := range []*catalog.Catalog{watcher, restarted} {
		if m, err := c.Get(trips); m != nil || !errs.Has(err, errs.DataCorrupted) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %+v, %v", m, err)
		}
		if got := c.Outline(trips); got == nil || !reflect.DeepEqual(got.Source, lost.Source) {
			t.Errorf("the outline is %+v", got)
		}
	}
	if next := must(restarted.Draft(trips)); next.Version != 3 || next.ID != lost.ID {
		t.Errorf("it would be mended by %+v", next)
	}
	// The server that still has it in memory writes it again.
	check(c.Refresh(t.Context(), trips))
	if got := must(must(catalog.Open(t.Context(), s)).Get(trips)); !reflect.DeepEqual(got, lost) {
		t.Errorf("got %+v", got)
	}
}

func TestLostReceiptsAreMadeAgain(t *testing.T) {
	c, s := open(t)
	commitNext(t, c, trips)
	stale := must(s.List(t.Context(), "latest"))[0].Key
	commitNext(t, c, trips)
	commitNext(t, c, trips)
	for _, left := range []string{"", stale} {
		check(s.DeleteFolder(t.Context(), "latest"))
		if left != "" {
			check(s.PutIfAbsent(t.Context(), left, nil))
		}
		wantDatasets(t, must(catalog.Open(t.Context(), s)), "trips 3")
	}
	check(os.Remove(lastFile(t, s)))
	if m, err := must(catalog.Open(t.Context(), s)).Get(trips); !errs.Has(err, errs.DataCorrupted) {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestAStubKeepsItsNumberAndKnowsItsCommit(t *testing.T) {
	c, s := open(t)
	c.SignAs("server")
	rival, first := must(c.Draft(trips)), commitNext(t, c, trips)
	commitNext(t, c, trips)
	check(c.Retire(t.Context(), first))
	history := must(c.History(t.Context(), must(c.Names(t.Context()))[catalog.TagOf(trips)]))
	if len(history) != 2 || history[0].Vacuumed || !history[1].Vacuumed || must(c.Read(t.Context(), history[1])) != nil {
		t.Errorf("the history is %+v", history)
	}
	check(catalog.Commit(t.Context(), s, first))
	if err := catalog.Commit(t.Context(), s, rival); !errs.Has(err, errs.SerializationFailure) {
		t.Errorf("a slow writer got %v", err)
	}
	wantDatasets(t, must(catalog.Open(t.Context(), s)), "trips 2")
}

// counting is a store that counts the entries which it lists.
type counting struct {
	store.Store
	listed int
}

func (s *counting) List(ctx context.Context, folder string) ([]store.Object, error) {
	objects, err := s.Store.List(ctx, folder)
	s.listed += len(objects)
	return objects, err
}

func TestOldVersionsCostALoadNothing(t *testing.T) {
	c, s := open(t)
	for range 30 {
		commitNext(t, c, trips)
	}
	counted := &counting{Store: s}
	check(must(catalog.Open(t.Context(), counted)).Refresh(t.Context(), trips))
	if counted.listed != 2 {
		t.Errorf("a start and a change listed %d entries", counted.listed)
	}
}

func TestAManifestOfManyFilesIsSmall(t *testing.T) {
	c, s := open(t)
	m := must(c.Draft(trips))
	m.Segments = make([]manifest.Segment, 1)
	for i := range int64(10_000) {
		m.Segments[0].Files = append(m.Segments[0].Files, manifest.SourceFile{
			Path: fmt.Sprintf("/lake/trips/day=%d/part-%05d.parquet", i/24, i), Size: 1e6 + i*i%9973,
			ETag: fmt.Sprintf("2025-06-01T10:00:00.%09dZ", i*i*7919%1e9), RowGroups: []int64{10_000 + i%97},
		})
	}
	check(c.Commit(t.Context(), m))
	if size := must(os.Stat(lastFile(t, s))).Size(); size > 30*10_000 {
		t.Errorf("it has %d bytes", size)
	}
	if got := must(must(catalog.Open(t.Context(), s)).Get(trips)); !reflect.DeepEqual(got, m) {
		t.Error("it came back changed")
	}
}

func TestAFencedStatementCannotCommitItsFiles(t *testing.T) {
	c, s := open(t)
	m := must(c.Draft(trips))
	m.Source.Query = "SELECT 1"
	m.Segments = []manifest.Segment{{Files: []manifest.SourceFile{{Path: s.Locate(catalog.JobFolder(m) + "/source/rows.parquet")}}}}
	must(catalog.Decide(t.Context(), s, catalog.JobOf(m), catalog.Decision{}))
	if err := c.Commit(t.Context(), m); !errs.Has(err, errs.SerializationFailure) || must(catalog.Committed(t.Context(), s, m)) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAJobsOwnKeysSpellIt(t *testing.T) {
	c, _ := open(t)
	j := catalog.JobOf(must(c.Draft(trips)))
	for key, want := range map[string]bool{
		j.Folder(): true, j.Folder() + "/a/b": true, j.DecisionKey(): true,
		j.Folder() + ".bak/a": false, j.DecisionKey() + ".bak": false, "my" + j.Folder(): false, "data/" + j.ID + "/mine.parquet": false,
	} {
		if got, ok := catalog.JobAt(key); ok != want || ok && got != j {
			t.Errorf("%q gave %+v, %v", key, got, ok)
		}
	}
}

func TestAReceiptSaysIfTheSourceLacksRows(t *testing.T) {
	for _, kept := range []bool{false, true} {
		c, s := open(t)
		m := must(c.Draft(trips))
		m.Segments = []manifest.Segment{{Files: []manifest.SourceFile{{Path: "/lake/a"}, {Path: "/lake/b", Kept: kept}}}}
		check(c.Commit(t.Context(), m))
		check(os.Remove(lastFile(t, s)))
		if outline := must(catalog.Open(t.Context(), s)).Outline(trips); catalog.TellsAllRows(outline) == kept {
			t.Errorf("the outline is %+v", outline)
		}
	}
}
