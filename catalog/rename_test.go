package catalog_test

import (
	"context"
	"errors"
	"testing"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

// failing is a store that takes only so many more commits.
type failing struct {
	store.Store
	commits int
}

func (f *failing) PutIfAbsent(ctx context.Context, key string, data []byte) error {
	if f.commits--; f.commits < 0 {
		return errors.New("the disk has gone")
	}
	return f.Store.PutIfAbsent(ctx, key, data)
}

func TestARenameLeavesOneNameWhereverItStops(t *testing.T) {
	rides := manifest.Name{Schema: "public", Name: "rides"}
	for commits, want := range []manifest.Name{trips, rides, rides} {
		first, s := open(t)
		m := commitNext(t, first, trips)
		c := must.Value(catalog.Open(t.Context(), &failing{s, commits}))
		if err := c.Rename(t.Context(), m, rides); (err == nil) != (want == rides) {
			t.Errorf("with %d commits, the rename gave %v", commits, err)
		}
		readOnly := must.Value(catalog.Open(t.Context(), &failing{s, 0}))
		reopened := must.Value(catalog.Open(t.Context(), s))
		for _, c := range []*catalog.Catalog{c, readOnly, reopened} {
			if all := c.List(); len(all) != 1 || all[0].Name != want || all[0].ID != m.ID {
				t.Errorf("with %d commits, the datasets are %+v", commits, all)
			}
		}
		must.Succeed(reopened.Drop(t.Context(), want))
		if all := must.Value(catalog.Open(t.Context(), s)).List(); len(all) > 0 {
			t.Errorf("with %d commits, a drop brought back %+v", commits, all[0])
		}
	}
}

func TestNothingIsCommittedAheadOfARenamesTombstone(t *testing.T) {
	first, s := open(t)
	m, disk := commitNext(t, first, trips), &failing{s, 1}
	c, rides := must.Value(catalog.Open(t.Context(), disk)), manifest.Name{Schema: "public", Name: "rides"}
	must.Succeed(c.Rename(t.Context(), m, rides))
	if c.Refresh(t.Context(), rides) == nil {
		t.Error("a change could start while the tombstone was owed")
	}
	disk.commits = 1
	must.Succeed(c.Refresh(t.Context(), rides))
	if next := must.Value(c.Draft(trips)); next.Version != 3 || next.ID == m.ID {
		t.Errorf("the old name goes on with %+v", next)
	}
}
