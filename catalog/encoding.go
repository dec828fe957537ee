package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/sealed"
	"github.com/weftdb/weft/internal/store"
)

const (
	manifestFile = "manifest"
	mendHint     = "Restore the file, or make the dataset again with STRUCTURE DATASET. DROP DATASET gives it up."
)

func encode(s store.Store, m *manifest.Manifest) ([]byte, error) {
	if m.Format != manifest.Format || m.Version < 1 || m.ID == "" || m.Commit == "" {
		return nil, errs.New(errs.Internal, "the manifest of dataset %q lacks its format, version, id or commit", m.Name.Name)
	}
	body, err := json.Marshal(relocated(m, func(path string) string { return store.KeyOf(s, path) }))
	if err != nil {
		return nil, err
	}
	return sealed.Wrap(body), nil
}

// stub is all that VACUUM leaves of a manifest. It keeps the number taken, and lets a late retry of the commit know its own work.
type stub struct {
	Commit string `json:"commit"`
}

// mostStubBytes is less than any manifest has.
const mostStubBytes = 128

func isStub(m *manifest.Manifest) bool { return m.Version == 0 }

// read returns a manifest or a stub.
func read(ctx context.Context, s store.Store, key string) (*manifest.Manifest, error) {
	var m manifest.Manifest
	err := sealed.Read(ctx, s, manifestFile, key, &m)
	switch {
	case err != nil, isStub(&m) && m.Commit != "":
	case m.Format != manifest.Format:
		err = sealed.Damaged(s, manifestFile, key, "it states two formats")
	case manifestKey(&m) != key:
		err = sealed.Damaged(s, manifestFile, key, fmt.Sprintf("it holds version %d of dataset %q", m.Version, m.Name))
	}
	if errs.Has(err, errs.DataCorrupted) {
		return nil, errs.From(err).WithHint(mendHint)
	}
	if err != nil {
		return nil, err
	}
	return relocated(&m, s.Locate), nil
}

// missing is damage, and no fs.ErrNotExist, which would say that the version is free.
func missing(s store.Store, key string) error {
	return errs.New(errs.DataCorrupted, "manifest %q is missing", s.Locate(key)).WithHint(mendHint)
}

// relocated changes the paths of an owned source, which are stored as keys so that the store can be moved.
func relocated(m *manifest.Manifest, move func(string) string) *manifest.Manifest {
	if !m.Source.Owned() {
		return m
	}
	moved := *m
	moved.Source.Location, moved.Segments = move(m.Source.Location), slices.Clone(m.Segments)
	for i := range moved.Segments {
		files := slices.Clone(moved.Segments[i].Files)
		for f := range files {
			files[f].Path = move(files[f].Path)
		}
		moved.Segments[i].Files = files
	}
	return &moved
}
