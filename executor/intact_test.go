package executor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/inventory"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

// unreadableStore fails to read the keys that have some text in them.
type unreadableStore struct {
	store.Store
	text string
}

func (s unreadableStore) ReadAt(ctx context.Context, key string, into []byte, offset int64) error {
	if strings.Contains(key, s.text) {
		return errRefused
	}
	return s.Store.ReadAt(ctx, key, into, offset)
}

func TestALargeVersionIsCheckedByAListing(t *testing.T) {
	r := twoKeys(t, 0)
	r.structure()
	m := r.committed()
	m.Segments[0].Layouts[0].Bytes = inventory.MostVerifiedBytes
	intact := func() bool {
		return r.must(inventory.Intact(t.Context(), unreadableStore{r.executor.store, "/layout-"}, m, false))
	}
	if !intact() {
		t.Error("a whole version is not intact")
	}
	partitions, err := filepath.Glob(r.files(1))
	must.Check(r, err)
	whole, err := os.ReadFile(partitions[0])
	must.Check(r, err)
	whole[len(whole)/2] ^= 1
	if must.Check(r, os.WriteFile(partitions[0], whole, 0o600)); r.must(inventory.Intact(t.Context(), r.executor.store, m, true)) {
		t.Error("a thorough check misses a flipped bit")
	}
	if must.Check(r, os.Truncate(partitions[0], 100)); intact() {
		t.Error("a version with a short partition is intact")
	}
	if must.Check(r, os.Remove(partitions[0])); intact() {
		t.Error("a version that lacks a partition is intact")
	}
}

func TestAStoreThatFailsIsNotTakenForDamage(t *testing.T) {
	r := twoKeys(t, 0)
	r.structure()
	for _, text := range []string{"/layout-", "/index-"} {
		if intact, err := inventory.Intact(t.Context(), unreadableStore{r.executor.store, text}, r.committed(), false); intact || !errors.Is(err, errRefused) {
			t.Errorf("unable to read %s, the check gave %t and %v", text, intact, err)
		}
	}
}

func TestAnyDamageIsTakenForDamage(t *testing.T) {
	r := newTrial(t, "i, hash(i) AS k", "i", 0)
	r.draft.Structure.CellRows = 10_000
	r.addIndex("k")
	r.structure()
	m := r.committed()
	for _, object := range r.jobFiles() {
		path := r.executor.store.Locate(object.Key)
		whole, err := os.ReadFile(path)
		must.Check(r, err)
		flipped := func(at int) []byte { return slices.Concat(whole[:at], []byte{^whole[at]}, whole[at+1:]) }
		for _, spoiled := range [][]byte{nil, whole[:len(whole)/2], flipped(5), flipped(len(whole) / 2), flipped(len(whole) - 20), flipped(len(whole) - 6)} {
			must.Check(r, os.WriteFile(path, spoiled, 0o600))
			if r.must(inventory.Intact(t.Context(), r.executor.store, m, false)) {
				t.Errorf("damage to %s goes unnoticed", object.Key)
			}
		}
		must.Check(r, os.WriteFile(path, whole, 0o600))
	}
}
