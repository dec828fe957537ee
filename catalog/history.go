package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/sealed"
	"github.com/weftdb/weft/internal/store"
)

// Version is one entry in the history of a name.
type Version struct {
	folder string
	Number int64
	// Superseded is when the next was committed, by the store's clock. It is zero for the latest.
	Superseded time.Time
	// Vacuumed is set if the manifest is as small as a stub. It may also have been cut short.
	Vacuumed bool
}

// Name is one that has been used, as far as the catalog's keys tell it.
type Name struct{ folder string }

// Names lists them by their tags.
func (c *Catalog) Names(ctx context.Context) (map[job.Tag]Name, error) {
	folders, err := c.store.ListFolders(ctx, rootFolder)
	c.mu.RLock()
	defer c.mu.RUnlock()
	for folder := range c.heads {
		folders = append(folders, folder)
	}
	names := map[job.Tag]Name{}
	for _, folder := range folders {
		names[job.TagAtEnd(folder)] = Name{folder}
	}
	return names, err
}

// History lists a name's versions, the latest first. Of a run of missing manifests, it has the last.
// The versions are durable when it returns.
func (c *Catalog) History(ctx context.Context, name Name) (versions []Version, err error) {
	next := c.headAt(name.folder).version
	objects, err := c.store.List(ctx, name.folder)
	if err == nil && len(objects) > 0 {
		err = c.store.Sync(ctx, name.folder)
	}
	var superseded time.Time
	for _, object := range slices.Backward(objects) {
		folder, number, ok := parseKey(object.Key)
		if !ok {
			continue
		}
		if number < next {
			versions = append(versions, Version{folder, next, superseded, false})
		}
		versions, next = append(versions, Version{folder, number, superseded, object.Size <= mostStubBytes}), number-1
		// A stub or a restored manifest is younger than its commit, so the earliest of all later times is the best.
		if superseded.IsZero() || object.Modified.Before(superseded) {
			superseded = object.Modified
		}
	}
	if next > 0 {
		versions = append(versions, Version{name.folder, next, superseded, false})
	}
	return versions, err
}

// Read returns a version's manifest, or nil if it has been vacuumed. A rename that is void, and the latest, reads as a tombstone.
func (c *Catalog) Read(ctx context.Context, v Version) (*manifest.Manifest, error) {
	key := versionKey(v.folder, v.Number)
	switch m, err := read(ctx, c.store, key); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, missing(c.store, key)
	case err != nil:
		return nil, err
	case isStub(m) && v.Superseded.IsZero():
		return nil, missing(c.store, versionKey(v.folder, v.Number+1))
	case isStub(m):
		return nil, nil
	case v.Superseded.IsZero() && !m.Dropped && m.Renames.Version > 0:
		if h, err := c.judgeRename(ctx, m); h.live == nil {
			return tombstone(m.Name, m.ID, m.Version), err
		}
		return m, nil
	default:
		return m, nil
	}
}

// Retire puts a stub in the place of a manifest, which must not be the latest of its name.
func (c *Catalog) Retire(ctx context.Context, m *manifest.Manifest) error {
	body, err := json.Marshal(stub{m.Commit})
	if err != nil {
		return err
	}
	_, err = store.Put(ctx, c.store.Create, manifestKey(m), sealed.Wrap(body))
	return err
}

// StaleNotices returns the notices and receipts that a later receipt outdates, which a crash has left.
func (c *Catalog) StaleNotices(ctx context.Context) ([]store.Object, error) {
	objects, err := c.store.List(ctx, noticeFolder)
	confirmed := map[string]int64{}
	for _, object := range objects {
		if folder, version, isReceipt, ok := parseNoticeKey(object.Key); ok && isReceipt {
			confirmed[folder] = max(confirmed[folder], version)
		}
	}
	return slices.DeleteFunc(objects, func(object store.Object) bool {
		folder, version, isReceipt, ok := parseNoticeKey(object.Key)
		return !ok || version > confirmed[folder] || version == confirmed[folder] && isReceipt
	}), err
}

// Folders are all of the store's that the catalog writes to, but for the jobs'.
func Folders() []string { return []string{rootFolder, noticeFolder} }
