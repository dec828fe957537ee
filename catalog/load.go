package catalog

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/store"
)

// news is what is known of a name before its latest manifest is read.
type news struct {
	// announced is the highest version that may exist, and committed the highest that is known to have.
	announced, committed int64
	// unsure means that there may be later versions, whose notices are lost.
	unsure bool
}

func committedAt(version int64) news { return news{announced: version, committed: version} }

// listNews makes one listing, with an entry for each name however many versions there are.
func (c *Catalog) listNews(ctx context.Context) (map[string]news, error) {
	objects, err := c.store.List(ctx, noticeFolder)
	all := map[string]news{}
	for _, object := range objects {
		if folder, version, isReceipt, ok := parseNoticeKey(object.Key); ok {
			n := all[folder]
			// The writer of a notice has seen the version before.
			if n.announced, n.committed = max(n.announced, version), max(n.committed, version-1); isReceipt {
				n.committed = max(n.committed, version)
			}
			all[folder] = n
		}
	}
	return all, err
}

// Poll takes in what other processes have committed. It writes nothing, and if nothing has changed it costs one listing.
// After an error, whatever could not be read is as it was, and the next Poll tries again.
func (c *Catalog) Poll(ctx context.Context) error {
	latest, err := c.listNews(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(latest, func(folder string, n news) bool { return n.announced <= c.headAt(folder).version })
	for _, m := range c.undecidedRenames() {
		if _, changed := latest[nameFolder(m.Name)]; !changed {
			latest[nameFolder(m.Name)] = committedAt(m.Version)
		}
	}
	return c.take(ctx, latest)
}

// Load is Poll for one name, and also finds a version whose notice is lost. Its cost does not grow with the versions.
func (c *Catalog) Load(ctx context.Context, name manifest.Name) error {
	latest, err := c.listNews(ctx)
	if err != nil {
		return err
	}
	n := latest[nameFolder(name)]
	n.unsure = true
	return c.take(ctx, map[string]news{nameFolder(name): n})
}

// loadAll is Load for every name. It returns what the notices said.
func (c *Catalog) loadAll(ctx context.Context) (map[string]news, error) {
	latest, err := c.listNews(ctx)
	if err != nil {
		return nil, err
	}
	folders, err := c.store.ListFolders(ctx, rootFolder)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		n := latest[folder]
		n.unsure = true
		latest[folder] = n
	}
	return latest, c.take(ctx, latest)
}

// take reads the latest version in each folder. One that fails does not hold up the others.
func (c *Catalog) take(ctx context.Context, latest map[string]news) error {
	folders := slices.Collect(maps.Keys(latest))
	heads, failures := make([]head, len(folders)), make([]error, len(folders))
	err := parallel.Each(ctx, store.RequestsAtOnce, len(folders), func(ctx context.Context, _, i int) error {
		heads[i], failures[i] = c.findHead(ctx, folders[i], latest[folders[i]])
		return nil
	})
	c.advance(folders, heads)
	return cmp.Or(err, cmp.Or(failures...))
}

// findHead returns the zero head if there is nothing new, or the store fails. A failure says nothing about the manifest.
func (c *Catalog) findHead(ctx context.Context, folder string, n news) (head, error) {
	if known := c.headAt(folder).version; known >= n.announced {
		n.announced, n.committed = known, known
	}
	if n.unsure {
		_, err := c.store.Size(ctx, versionKey(folder, n.announced+1))
		if err == nil || n.announced == 0 && errors.Is(err, fs.ErrNotExist) {
			n, err = c.listLatest(ctx, folder, n)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return head{}, err
		}
	}
	return c.readHead(ctx, folder, n)
}

// listLatest goes by the manifests themselves.
func (c *Catalog) listLatest(ctx context.Context, folder string, n news) (news, error) {
	objects, err := c.store.List(ctx, folder)
	for _, object := range objects {
		if _, version, ok := parseKey(object.Key); ok && version >= n.announced {
			n = committedAt(version)
		}
	}
	return n, err
}

func (c *Catalog) readHead(ctx context.Context, folder string, n news) (head, error) {
	version := n.announced
	if known := c.headAt(folder); version < known.version || version == known.version && known.isFinal() {
		return head{}, nil
	}
	m, err := read(ctx, c.store, versionKey(folder, version))
	switch {
	case errors.Is(err, fs.ErrNotExist) && version > n.committed:
		// A notice goes ahead of its commit, which may never come.
		return c.readHead(ctx, folder, committedAt(version-1))
	case errors.Is(err, fs.ErrNotExist):
		return c.unreadableHead(ctx, folder, version, missing(c.store, versionKey(folder, version)))
	case errs.IsUnreadable(err):
		return c.unreadableHead(ctx, folder, version, err)
	case err != nil:
		return head{}, err
	case isStub(m):
		// Only a version that has a later one is vacuumed.
		if n, err = c.listLatest(ctx, folder, committedAt(version+1)); err != nil {
			return head{}, err
		}
		return c.readHead(ctx, folder, n)
	case m.Dropped:
		return head{version: version}, nil
	case m.Renames.Version > 0:
		return c.judgeRename(ctx, m)
	}
	return head{version: version, live: m}, nil
}

// advance never goes back, whichever of two loads ends last.
func (c *Catalog) advance(folders []string, heads []head) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed := false
	for i, to := range heads {
		from := c.heads[folders[i]]
		if to.version > from.version || to.version == from.version && (from.err != nil && to.err == nil || from.undecided && !to.undecided) {
			c.heads[folders[i]], changed = to, true
		}
	}
	if changed {
		c.hideRenamed()
		c.generation.Add(1)
	}
}
