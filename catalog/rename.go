package catalog

import (
	"context"
	"errors"
	"io/fs"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

// Rename gives the latest version of a dataset a name that is free, and keeps its id and files.
//
// It takes effect with one commit, under the new name, which says what version it takes the place of.
// Whoever reads that takes the old name for dropped, so a crash leaves neither both names nor none.
// The old name's tombstone follows, at the latest before any other commit could replace that word, and names
// the new one. If another server wins the tombstone's version, the rename has lost and every reader takes it for void.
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
	ctx = context.WithoutCancel(ctx)
	_ = c.finishRenames(ctx)
	if outcome, err := c.judgeRename(ctx, &renamed); err == nil && outcome.live == nil {
		return lostRace(m.Name)
	}
	return nil
}

// judgeRename returns the head that a renamed version makes, which depends on what followed under the old name.
func (c *Catalog) judgeRename(ctx context.Context, m *manifest.Manifest) (head, error) {
	next, err := read(ctx, c.store, versionKey(nameFolder(m.Renames.Name), m.Renames.Version+1))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return head{version: m.Version, live: m, undecided: true}, nil
	case errs.IsUnreadable(err), err == nil && next.Dropped && next.Renames.Name == m.Name:
		return head{version: m.Version, live: m}, nil
	case err != nil:
		return head{}, err
	}
	return head{version: m.Version}, nil
}

// hideRenamed is called with the lock held.
func (c *Catalog) hideRenamed() {
	for _, h := range c.heads {
		if h.live != nil && h.live.Renames.Version > 0 {
			if old := h.live.Renames; c.heads[nameFolder(old.Name)].version == old.Version {
				c.heads[nameFolder(old.Name)] = head{version: old.Version}
			}
		}
	}
}

func (c *Catalog) undecidedRenames() (renamed []*manifest.Manifest) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, h := range c.heads {
		if h.undecided {
			renamed = append(renamed, h.live)
		}
	}
	return renamed
}

// finishRenames commits the tombstones that are owed.
func (c *Catalog) finishRenames(ctx context.Context) error {
	for _, m := range c.undecidedRenames() {
		end := tombstone(m.Renames.Name, m.ID, m.Renames.Version+1)
		end.Renames = manifest.Place{Name: m.Name, Version: m.Version}
		// If the version is taken, somebody else has decided.
		if err := Commit(ctx, c.store, end); err != nil && !errs.Has(err, errs.SerializationFailure) {
			return err
		}
		if err := c.take(ctx, map[string]news{nameFolder(end.Name): committedAt(end.Version), nameFolder(m.Name): committedAt(m.Version)}); err != nil {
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
