// Package catalog keeps datasets and their versions in a store.
//
// A version is one immutable manifest, numbered from 1 under its dataset's name and committed by
// create-if-absent. The highest number is the dataset's state, even when it cannot be read: an
// older version is never served in its place.
package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// Catalog holds the latest manifest of each dataset in memory. It is safe for concurrent use.
// The manifests that it returns are shared, and must not be changed.
type Catalog struct {
	store store.Store
	// signature ends the commits that are drafted here.
	signature string

	mu sync.RWMutex
	// heads is keyed by folder, which is all that is known of a dataset whose manifest is damaged.
	heads map[string]head
	// bases has the heads as Refresh left them. A draft follows that one, not what Poll has found since, so a statement
	// can never commit over a version that it has not seen.
	bases map[string]head
	// pins counts the readers of each version, under a lock of its own that is taken before mu.
	pinsMu sync.Mutex
	pins   map[*manifest.Manifest]int
	// generation counts the changes to heads.
	generation atomic.Uint64
}

// head is the latest version under a name. The zero value is that of a name never used.
type head struct {
	version int64
	// live is nil after a drop, and when err says why the manifest cannot be read.
	live *manifest.Manifest
	err  error
	// outline may be set along with err. It is what the version's receipt holds.
	outline *manifest.Manifest
	// undecided means that live was renamed, and the old name's tombstone is still to come.
	undecided bool
}

// headOf is the head that a commit makes, as far as its own manifest tells.
func headOf(m *manifest.Manifest) head {
	if m.Dropped {
		return head{version: m.Version}
	}
	return head{version: m.Version, live: m, undecided: m.Renames.Version > 0}
}

func (h head) isFinal() bool { return h.err == nil && !h.undecided }

// Open reads the latest manifest of every dataset. One that is damaged fails only its own dataset.
func Open(ctx context.Context, s store.Store) (*Catalog, error) {
	c := &Catalog{store: s, heads: map[string]head{}, bases: map[string]head{}, pins: map[*manifest.Manifest]int{}}
	known, err := c.loadAll(ctx)
	if err != nil {
		return nil, err
	}
	c.confirmAll(ctx, known)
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

// WasUsed reports whether any version has been committed under a name.
func (c *Catalog) WasUsed(name manifest.Name) bool { return c.head(name).version > 0 }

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

// Draft starts the version that follows the one Refresh found, with only its identity filled in.
// It may follow a damaged manifest, which is how a dataset is mended, but not one of a newer format.
func (c *Catalog) Draft(name manifest.Name) (*manifest.Manifest, error) {
	h := c.base(name)
	if h.err != nil && !errs.Has(h.err, errs.DataCorrupted) {
		return nil, h.err
	}
	draft := newVersion(name, manifest.NewID(), h.version+1)
	if last := h.defined(); last != nil {
		draft.ID = last.ID
	}
	draft.Commit += c.signature
	return draft, nil
}

// Base returns the version that a Draft would follow, and its number. The version is nil if there is no such dataset.
func (c *Catalog) Base(name manifest.Name) (*manifest.Manifest, int64) {
	h := c.base(name)
	return h.live, h.version
}

func (c *Catalog) base(name manifest.Name) head {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if h, refreshed := c.bases[nameFolder(name)]; refreshed {
		return h
	}
	return c.heads[nameFolder(name)]
}

func newVersion(name manifest.Name, id string, version int64) *manifest.Manifest {
	return &manifest.Manifest{
		Format: manifest.Format, ID: id, Name: name, Version: version, Commit: manifest.NewID(), UpdatedAt: time.Now().UTC().Truncate(time.Microsecond),
	}
}

// Commit does what the function Commit does, and makes the outcome visible here.
func (c *Catalog) Commit(ctx context.Context, m *manifest.Manifest) error {
	if err := decideOwnFiles(ctx, c.store, m); err != nil {
		return err
	}
	err := Commit(ctx, c.store, m)
	c.mu.Lock()
	delete(c.bases, nameFolder(m.Name))
	c.mu.Unlock()
	if err == nil || errs.Has(err, errs.SerializationFailure) {
		// The outcome is known, so it stands even if the store fails now. Poll makes up for that.
		if c.take(context.WithoutCancel(ctx), map[string]news{nameFolder(m.Name): committedAt(m.Version)}) != nil && err == nil {
			c.advance([]string{nameFolder(m.Name)}, []head{headOf(m)})
		}
		return err
	}
	return cmp.Or(err, c.Load(context.WithoutCancel(ctx), m.Name))
}

// Drop commits a tombstone. The dataset's files stay, since queries may still be reading them.
func (c *Catalog) Drop(ctx context.Context, name manifest.Name) error {
	next, err := c.Draft(name)
	if err != nil {
		return err
	}
	return c.Commit(ctx, tombstone(name, next.ID, next.Version))
}

// Refresh takes in what other processes have committed under a name. It must precede each Draft,
// and only the one statement that may change the dataset may call it.
func (c *Catalog) Refresh(ctx context.Context, name manifest.Name) error {
	if err := c.Load(ctx, name); err != nil {
		return err
	}
	if err := c.finishRenames(ctx); err != nil {
		return err
	}
	if err := c.restore(ctx, name); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bases[nameFolder(name)] = c.heads[nameFolder(name)]
	return nil
}

func (c *Catalog) head(name manifest.Name) head {
	return c.headAt(nameFolder(name))
}

func (c *Catalog) headAt(folder string) head {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.heads[folder]
}

// SignAs has the commits that are drafted here end in a mark of a server's id. It must precede any other use.
func (c *Catalog) SignAs(server string) {
	hash := sha256.Sum256([]byte(server))
	c.signature = fmt.Sprintf("%x", hash[:5])
}

// Signed reports whether this server drafted a job's version, in this run or an earlier one.
func (c *Catalog) Signed(j job.Identity) bool {
	return c.signature != "" && j.Commit[manifest.IDLength:] == c.signature
}
