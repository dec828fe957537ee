package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestAMissingManifestIsNeverAnsweredByTheOneBefore(t *testing.T) {
	c, s := open(t)
	commitNext(t, c, trips)
	watcher := must.Value(catalog.Open(t.Context(), s))
	lost := commitNext(t, c, trips)
	path := lastFile(t, s)
	must.Succeed(os.Remove(path))
	must.Succeed(watcher.Poll(t.Context()))
	restarted := must.Value(catalog.Open(t.Context(), s))
	for _, c := range []*catalog.Catalog{watcher, restarted} {
		if m, err := c.Get(trips); m != nil || !errs.Has(err, errs.DataCorrupted) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %+v, %v", m, err)
		}
		if got := c.Outline(trips); got == nil || !reflect.DeepEqual(got.Source, lost.Source) {
			t.Errorf("the outline is %+v", got)
		}
	}
	if next := must.Value(restarted.Draft(trips)); next.Version != 3 || next.ID != lost.ID {
		t.Errorf("it would be mended by %+v", next)
	}
	// The server that still has it in memory writes it again.
	must.Succeed(c.Refresh(t.Context(), trips))
	if got := must.Value(must.Value(catalog.Open(t.Context(), s)).Get(trips)); !reflect.DeepEqual(got, lost) {
		t.Errorf("got %+v", got)
	}
}

func TestLostReceiptsAreMadeAgain(t *testing.T) {
	c, s := open(t)
	commitNext(t, c, trips)
	stale := must.Value(s.List(t.Context(), "latest"))[0].Key
	commitNext(t, c, trips)
	commitNext(t, c, trips)
	for _, left := range []string{"", stale} {
		must.Succeed(s.DeleteFolder(t.Context(), "latest"))
		if left != "" {
			must.Succeed(s.PutIfAbsent(t.Context(), left, nil))
		}
		wantDatasets(t, must.Value(catalog.Open(t.Context(), s)), "trips 3")
	}
	must.Succeed(os.Remove(lastFile(t, s)))
	if m, err := must.Value(catalog.Open(t.Context(), s)).Get(trips); !errs.Has(err, errs.DataCorrupted) {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestAStubKeepsItsNumberAndKnowsItsCommit(t *testing.T) {
	c, s := open(t)
	c.SignAs("server")
	rival, first := must.Value(c.Draft(trips)), commitNext(t, c, trips)
	commitNext(t, c, trips)
	must.Succeed(c.Retire(t.Context(), first))
	history := must.Value(c.History(t.Context(), must.Value(c.Names(t.Context()))[job.TagOf(trips)]))
	if len(history) != 2 || history[0].Vacuumed || !history[1].Vacuumed || must.Value(c.Read(t.Context(), history[1])) != nil {
		t.Errorf("the history is %+v", history)
	}
	must.Succeed(catalog.Commit(t.Context(), s, first))
	if err := catalog.Commit(t.Context(), s, rival); !errs.Has(err, errs.SerializationFailure) {
		t.Errorf("a slow writer got %v", err)
	}
	wantDatasets(t, must.Value(catalog.Open(t.Context(), s)), "trips 2")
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
	must.Succeed(must.Value(catalog.Open(t.Context(), counted)).Refresh(t.Context(), trips))
	if counted.listed != 2 {
		t.Errorf("a start and a change listed %d entries", counted.listed)
	}
}

func TestAManifestOfManyFilesIsSmall(t *testing.T) {
	c, s := open(t)
	m := must.Value(c.Draft(trips))
	m.Segments = make([]manifest.Segment, 1)
	for i := range int64(10_000) {
		m.Segments[0].Files = append(m.Segments[0].Files, manifest.SourceFile{
			Path: fmt.Sprintf("/lake/trips/day=%d/part-%05d.parquet", i/24, i), Size: 1e6 + i*i%9973,
			ETag: fmt.Sprintf("2025-06-01T10:00:00.%09dZ", i*i*7919%1e9), RowGroups: []int64{10_000 + i%97},
		})
	}
	must.Succeed(c.Commit(t.Context(), m))
	if size := must.Value(os.Stat(lastFile(t, s))).Size(); size > 30*10_000 {
		t.Errorf("it has %d bytes", size)
	}
	if got := must.Value(must.Value(catalog.Open(t.Context(), s)).Get(trips)); !reflect.DeepEqual(got, m) {
		t.Error("it came back changed")
	}
}

func TestAFencedStatementCannotCommitItsFiles(t *testing.T) {
	c, s := open(t)
	m := must.Value(c.Draft(trips))
	m.Source.Query = "SELECT 1"
	m.Segments = []manifest.Segment{{Files: []manifest.SourceFile{{Path: s.Locate(job.Folder(m) + "/source/rows.parquet")}}}}
	must.Value(job.Decide(t.Context(), s, job.Of(m), job.Decision{}))
	if err := c.Commit(t.Context(), m); !errs.Has(err, errs.SerializationFailure) || !errors.Is(catalog.Outcome(t.Context(), s, m), fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAJobsOwnKeysSpellIt(t *testing.T) {
	c, _ := open(t)
	j := job.Of(must.Value(c.Draft(trips)))
	for key, want := range map[string]bool{
		j.Folder(): true, j.Folder() + "/a/b": true, j.DecisionKey(): true,
		j.Folder() + ".bak/a": false, j.DecisionKey() + ".bak": false, "my" + j.Folder(): false, "data/" + j.ID + "/mine.parquet": false,
	} {
		if got, ok := job.At(key); ok != want || ok && got != j {
			t.Errorf("%q gave %+v, %v", key, got, ok)
		}
	}
}

func TestAReceiptSaysIfTheSourceLacksRows(t *testing.T) {
	for _, kept := range []bool{false, true} {
		c, s := open(t)
		m := must.Value(c.Draft(trips))
		m.Segments = []manifest.Segment{{Files: []manifest.SourceFile{{Path: "/lake/a"}, {Path: "/lake/b", Kept: kept}}}}
		must.Succeed(c.Commit(t.Context(), m))
		must.Succeed(os.Remove(lastFile(t, s)))
		if outline := must.Value(catalog.Open(t.Context(), s)).Outline(trips); catalog.TellsAllRows(outline) == kept {
			t.Errorf("the outline is %+v", outline)
		}
	}
}
