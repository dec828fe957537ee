package catalog

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/sealed"
	"github.com/weftdb/weft/internal/store"
)

// A receipt follows each commit. That it exists tells a manifest that has gone from one that was never written. It holds the
// version's outline, which is the manifest without its rows, so that the dataset can be made again as it was defined.
// It is not synced, and may fail: the commit stands without it, and Open makes up for one that is lacking.

// confirm writes a version's receipt, and removes what that outdates.
func confirm(ctx context.Context, s store.Store, m *manifest.Manifest) {
	outline, folder := *m, nameFolder(m.Name)
	outline.Columns, outline.Segments, outline.Source.Shapes = nil, nil, nil
	for _, segment := range m.Segments {
		// One is enough to tell that the source no longer has all of the rows.
		if i := slices.IndexFunc(segment.Files, func(f manifest.SourceFile) bool { return f.Kept }); i >= 0 {
			outline.Segments = []manifest.Segment{{Files: segment.Files[i : i+1]}}
		}
	}
	data, err := encode(s, &outline)
	if err == nil {
		_, err = store.Put(ctx, s.CreateScratch, receiptKey(folder, m.Version), data)
	}
	if err == nil {
		_ = s.Delete(ctx, noticeKey(folder, m.Version), noticeKey(folder, m.Version-1), receiptKey(folder, m.Version-1))
	}
}

// unreadableHead is that of a version whose manifest cannot be read.
func (c *Catalog) unreadableHead(ctx context.Context, folder string, version int64, cause error) (head, error) {
	h, outline := head{version: version, err: cause}, new(manifest.Manifest)
	switch err := sealed.Read(ctx, c.store, "receipt", receiptKey(folder, version), outline); {
	case err == nil && manifestKey(outline) == versionKey(folder, version):
		h.outline = relocated(outline, c.store.Locate)
	case err != nil && !errs.IsUnreadable(err) && !errors.Is(err, fs.ErrNotExist):
		return head{}, err
	}
	if errs.Has(cause, errs.DataCorrupted) && !TellsAllRows(h.defined()) {
		h.err = errs.From(cause).WithHint("Restore the file, or make the dataset again with STRUCTURE DATASET … FROM or AS. DROP DATASET gives it up.")
	}
	return h, nil
}

// Outline returns a dataset's latest version or, if that is damaged, what is known of it: all but its columns and segments.
// It is nil if there is no such dataset, or nothing is known.
func (c *Catalog) Outline(name manifest.Name) *manifest.Manifest { return c.head(name).defined() }

// TellsAllRows reports whether the outline of a damaged version, which may be nil, names a source that has all of the rows.
func TellsAllRows(outline *manifest.Manifest) bool {
	return outline != nil && !outline.Source.Owned() && len(outline.Segments) == 0
}

func (h head) defined() *manifest.Manifest {
	if h.outline != nil && !h.outline.Dropped && errs.Has(h.err, errs.DataCorrupted) {
		return h.outline
	}
	return h.live
}

// confirmAll writes the receipts that a crash has cost.
func (c *Catalog) confirmAll(ctx context.Context, known map[string]news) {
	for folder, n := range known {
		if h := c.headAt(folder); h.isFinal() && h.version > n.committed {
			if m, err := read(ctx, c.store, versionKey(folder, h.version)); err == nil && !isStub(m) {
				confirm(ctx, c.store, m)
			}
		}
	}
}

// restore writes a dataset's latest manifest again if it has been damaged or removed since it was read.
func (c *Catalog) restore(ctx context.Context, name manifest.Name) error {
	m := c.head(name).live
	if m == nil {
		return nil
	}
	err := sealed.Check(ctx, c.store, manifestFile, manifestKey(m))
	if !errors.Is(err, fs.ErrNotExist) && !errs.Has(err, errs.DataCorrupted) {
		return err
	}
	data, err := encode(c.store, m)
	if err != nil {
		return err
	}
	_, err = store.Put(ctx, c.store.Create, manifestKey(m), data)
	return err
}
