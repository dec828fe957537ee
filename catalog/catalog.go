// Package catalog keeps datasets and their versions in a store.
//
// A version is one immutable manifest, numbered from 1 under its dataset's name and committed by
// create-if-absent. The highest number is the dataset's state, even when it cannot be read: an
// older version is never served in its place.
package catalog

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// Catalog holds the latest manifest of each dataset in memory. It is safe for concurrent use.
// The manifests that it returns are shared, and must not be changed.
type Catalog struct {
	store store.Store

	mu sync.RWMutex
	// heads is keyed by folder, which is all that is known of a dataset whose manifest is damaged.
	heads map[string]head
}

// head is the latest version under a name. The zero value is that of a name never used.
type head struct {
	version int64
	// live is nil after a drop, and when err says why the manifest cannot be read.
	live *manifest.Manifest
	err  error
}

// Open reads the latest manifest of every dataset. One that is unreadable fails only its own dataset.
func Open(ctx context.Context, s store.Store) (*Catalog, error) {
	c := &Catalog{store: s, heads: map[string]head{}}
	if err := c.load(ctx, rootFolder); err != nil {
		return nil, err
	}
	return c, nil
}

// Get returns a dataset's latest version, or nil if there is no such dataset. It does no I/O.
func (c *Catalog) Get(name manifest.Name) (*manifest.Manifest, error) {
	h := c.head(name)
	return h.live, h.err
}

// List returns the latest version of each readable dataset, ordered by schema and name.
func (c *Catalog) List() []*manifest.Manifest {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var all []*manifest.Manifest
	for _, h := range c.heads {
		if h.live != nil {
			all = append(all, h.live)
		}
	}
	slices.SortFunc(all, func(a, b *manifest.Manifest) int {
		return cmp.Or(strings.Compare(a.Name.Schema, b.Name.Schema), strings.Compare(a.Name.Name, b.Name.Name))
	})
	return all
}

// Unreadable returns an error for each dataset that List leaves out.
func (c *Catalog) Unreadable() []error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var all []error
	for _, h := range c.heads {
		if h.err != nil {
			all = append(all, h.err)
		}
	}
	return all
}

// Draft starts the version that follows the latest one, with only its identity filled in.
// It may follow a damaged manifest, which is how a dataset is mended, but not one of a newer format.
func (c *Catalog) Draft(name manifest.Name) (*manifest.Manifest, error) {
	h := c.head(name)
	if h.err != nil && !errs.Has(h.err, errs.DataCorrupted) {
		return nil, h.err
	}
	draft := &manifest.Manifest{
		Format:    manifest.Format,
		ID:        newID(),
		Name:      name,
		Version:   h.version + 1,
		Commit:    newID(),
		UpdatedAt: time.Now().UTC().Truncate(time.Microsecond),
	}
	if h.live != nil {
		draft.ID = h.live.ID
	}
	return draft, nil
}

// Commit does what the function Commit does, and makes the outcome visible here.
func (c *Catalog) Commit(ctx context.Context, m *manifest.Manifest) error {
	err := Commit(ctx, c.store, m)
	return cmp.Or(err, c.Refresh(context.WithoutCancel(ctx), m.Name))
}

// Drop commits a tombstone. The dataset's files stay, since queries may still be reading them.
func (c *Catalog) Drop(ctx context.Context, name manifest.Name) error {
	tombstone, err := c.Draft(name)
	if err != nil {
		return err
	}
	tombstone.Dropped = true
	return c.Commit(ctx, tombstone)
}

// Refresh takes in what other processes have committed under a name.
func (c *Catalog) Refresh(ctx context.Context, name manifest.Name) error {
	return c.load(ctx, nameFolder(name))
}

func (c *Catalog) head(name manifest.Name) head {
	return c.headAt(nameFolder(name))
}

func (c *Catalog) headAt(folder string) head {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.heads[folder]
}

func (c *Catalog) load(ctx context.Context, below string) error {
	objects, err := c.store.List(ctx, below)
	if err != nil {
		return err
	}
	latest := map[string]int64{}
	for _, object := range objects {
		if folder, version, ok := parseKey(object.Key); ok {
			latest[folder] = max(latest[folder], version)
		}
	}
	for folder, version := range latest {
		if known := c.headAt(folder); known.version == version && known.err == nil {
			continue
		}
		m, err := read(ctx, c.store, versionKey(folder, version))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if m != nil && m.Dropped {
			m = nil
		}
		c.advance(folder, head{version: version, live: m, err: err})
	}
	return nil
}

// advance never goes back, whichever of two refreshes ends last.
func (c *Catalog) advance(folder string, to head) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if from := c.heads[folder]; to.version > from.version || to.version == from.version && from.err != nil {
		c.heads[folder] = to
	}
}

// newID has 80 random bits, in one letter case.
func newID() string { return strings.ToLower(rand.Text()[:16]) }
