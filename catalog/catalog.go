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
	"sync/atomic"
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
	// generation counts the changes to heads.
	generation atomic.Uint64
}

// head is the latest version under a name. The zero value is that of a name never used.
type head struct {
	version int64
	// live is nil after a drop, and when err says why the manifest cannot be read.
	live *manifest.Manifest
	err  error
	// renamed is the version here if one under another name has taken its place, and its tombstone is still to come.
	renamed *manifest.Manifest
}

// Open reads the latest manifest of every dataset. One that is unreadable fails only its own dataset.
func Open(ctx context.Context, s store.Store) (*Catalog, error) {
	c := &Catalog{store: s, heads: map[string]head{}}
	if err := c.load(ctx, rootFolder); err != nil {
		return nil, err
	}
	// A store that cannot be written to can still be read, and the next change tries again.
	_ = c.finishRenames(ctx)
	return c, nil
}

// Generation changes whenever any dataset does.
func (c *Catalog) Generation() uint64 { return c.generation.Load() }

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
	if h.live != nil {
		return newVersion(name, h.live.ID, h.version+1), nil
	}
	return newVersion(name, newID(), h.version+1), nil
}

func newVersion(name manifest.Name, id string, version int64) *manifest.Manifest {
	return &manifest.Manifest{
		Format: manifest.Format, ID: id, Name: name, Version: version, Commit: newID(), UpdatedAt: time.Now().UTC().Truncate(time.Microsecond),
	}
}

// Commit does what the function Commit does, and makes the outcome visible here.
func (c *Catalog) Commit(ctx context.Context, m *manifest.Manifest) error {
	err := Commit(ctx, c.store, m)
	return cmp.Or(err, c.load(context.WithoutCancel(ctx), nameFolder(m.Name)))
}

// Drop commits a tombstone. The dataset's files stay, since queries may still be reading them.
func (c *Catalog) Drop(ctx context.Context, name manifest.Name) error {
	next, err := c.Draft(name)
	if err != nil {
		return err
	}
	return c.Commit(ctx, tombstone(name, next.ID, next.Version))
}

// Refresh takes in what other processes have committed under a name. It must precede each Draft.
func (c *Catalog) Refresh(ctx context.Context, name manifest.Name) error {
	if err := c.load(ctx, nameFolder(name)); err != nil {
		return err
	}
	return c.finishRenames(ctx)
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
	loaded := map[string]head{}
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
		loaded[folder] = head{version: version, live: m, err: err}
	}
	c.advance(loaded)
	return nil
}

// advance never goes back, whichever of two refreshes ends last.
func (c *Catalog) advance(loaded map[string]head) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for folder, to := range loaded {
		if from := c.heads[folder]; to.version > from.version || to.version == from.version && from.err != nil {
			c.heads[folder] = to
			c.generation.Add(1)
		}
	}
	for _, h := range loaded {
		if h.live != nil {
			c.hideRenamed(h.live.Renames)
		}
	}
}

// newID has 80 random bits, in one letter case.
func newID() string { return strings.ToLower(rand.Text()[:16]) }
