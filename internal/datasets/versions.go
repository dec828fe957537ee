package datasets

import (
	"cmp"
	"context"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

// WasUsed reports whether a dataset has ever had a name. It does no I/O.
func (s *Service) WasUsed(name manifest.Name) bool { return s.catalog.WasUsed(name) }

// Pin is Get for a reader. VACUUM leaves the files of a version that it returns until that is given to Unpin.
func (s *Service) Pin(name manifest.Name) (*manifest.Manifest, error) { return s.catalog.Pin(name) }

// Unpin ends one Pin.
func (s *Service) Unpin(m *manifest.Manifest) { s.catalog.Unpin(m) }

// Get returns a dataset's latest version, or nil if there is no such dataset. It does no I/O.
func (s *Service) Get(name manifest.Name) (*manifest.Manifest, error) { return s.catalog.Get(name) }

// List returns the latest version of each readable dataset, ordered by schema and name.
func (s *Service) List() []*manifest.Manifest { return s.catalog.List() }

// Poll takes in what other servers have committed.
func (s *Service) Poll(ctx context.Context) error { return s.catalog.Poll(ctx) }

// Generation changes whenever any dataset does.
func (s *Service) Generation() uint64 { return s.catalog.Generation() }

// revision starts a version that has all of the latest one, and whose lists of indexes may be changed.
func (s *Service) revision(name manifest.Name) (*manifest.Manifest, error) {
	latest, err := s.catalog.Get(name)
	if latest == nil {
		return nil, cmp.Or(err, error(noSuchDataset(name)))
	}
	next, err := s.catalog.Draft(name)
	if err != nil {
		return nil, err
	}
	draft := *latest
	// The draft follows the version that it copies, even if another server's has just come in.
	draft.Version, draft.Commit, draft.UpdatedAt, draft.Renames = latest.Version+1, next.Commit, next.UpdatedAt, manifest.Place{}
	draft.Indexes, draft.Segments = slices.Clone(latest.Indexes), slices.Clone(latest.Segments)
	for i := range draft.Segments {
		draft.Segments[i].Indexes = slices.Clone(draft.Segments[i].Indexes)
	}
	return &draft, nil
}

// change runs apply with the dataset claimed and its latest version loaded.
func (s *Service) change(ctx context.Context, name manifest.Name, apply func(context.Context) error) error {
	c, err := s.claim(ctx, name)
	if err != nil {
		return err
	}
	defer s.claims.release(c)
	if err = s.catalog.Refresh(c.ctx, name); err == nil {
		err = apply(c.ctx)
	}
	return c.explain(err)
}

func noSuchDataset(name manifest.Name) *errs.Error {
	return errs.New(errs.UndefinedTable, "dataset %q does not exist", name.Name)
}

func sourceFiles(m *manifest.Manifest) []manifest.SourceFile { return manifest.FilesIn(m.Segments) }
