package catalog

import (
	"context"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

// Rename gives the latest version of a dataset a name that is free, and keeps its id and files.
//
// It takes effect with one commit, under the new name, which says what version it takes the place of.
// Whoever reads that takes the old name for dropped, so a crash leaves neither both names nor none.
// The old name's tombstone follows, at the latest before any other commit could replace that word.
func (c *Catalog) Rename(ctx context.Context, m *manifest.Manifest, to manifest.Name) error {
	draft, err := c.Draft(to)
	if err != nil {
		return err
	}
	renamed := *m
	renamed.Name, renamed.Version, renamed.Commit = to, draft.Version, draft.Commit
	renamed.Renames = manifest.Place{Name: m.Name, Version: m.Version}
	if err := c.Commit(ctx, &renamed); err != nil {
		// A commit may fail and yet take effect.
		if now, _ := c.Get(to); now == nil || now.Commit != draft.Commit {
			return err
		}
	}
	_ = c.finishRenames(context.WithoutCancel(ctx))
	return nil
}

// hideRenamed is called with the lock held.
func (c *Catalog) hideRenamed(old manifest.Place) {
	folder := nameFolder(old.Name)
	if h := c.heads[folder]; h.live != nil && h.version == old.Version {
		c.heads[folder] = head{version: h.version, renamed: h.live}
	}
}

// finishRenames commits the tombstones that are owed.
func (c *Catalog) finishRenames(ctx context.Context) error {
	var owed []*manifest.Manifest
	c.mu.RLock()
	for _, h := range c.heads {
		if h.renamed != nil {
			owed = append(owed, h.renamed)
		}
	}
	c.mu.RUnlock()
	for _, m := range owed {
		// If the version is taken, somebody else has done it.
		if err := c.Commit(ctx, tombstone(m.Name, m.ID, m.Version+1)); err != nil && !errs.Has(err, errs.SerializationFailure) {
			return err
		}
	}
	return nil
}

func tombstone(name manifest.Name, id string, version int64) *manifest.Manifest {
	m := newVersion(name, id, version)
	m.Dropped = true
	return m
}
