package catalog

import (
	"context"
	"errors"
	"io/fs"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// Commit writes m as version m.Version of its dataset. A retry succeeds, since it finds its own
// m.Commit there; losing the version to another statement is a serialization failure.
func Commit(ctx context.Context, s store.Store, m *manifest.Manifest) error {
	data, err := encode(s, m)
	if err != nil {
		return err
	}
	// The notice by which Poll finds a version comes first, so that no crash leaves a version unannounced.
	if err := put(ctx, s.CreateScratch, noticeKey(nameFolder(m.Name), m.Version), nil); err != nil {
		return err
	}
	if err = s.PutIfAbsent(ctx, manifestKey(m), data); errors.Is(err, fs.ErrExist) {
		err = Outcome(ctx, s, m)
	}
	if err == nil {
		confirm(ctx, s, m)
	}
	return err
}

func lostRace(name manifest.Name) error {
	return errs.New(errs.SerializationFailure, "dataset %q was changed by another statement in the meantime", name.Name).
		WithHint("Run the statement again.")
}

// Committed reports whether m's version exists and was made by m.Commit. A commit can take effect
// and yet fail or be cancelled, so a job's files may be removed only once this has said no.
func Committed(ctx context.Context, s store.Store, m *manifest.Manifest) (bool, error) {
	err := Outcome(ctx, s, m)
	if errors.Is(err, fs.ErrNotExist) || errs.Has(err, errs.SerializationFailure) {
		return false, nil
	}
	return err == nil, err
}

// Outcome is nil if m is committed, a serialization failure if it never can be, and fs.ErrNotExist if its version is still free.
func Outcome(ctx context.Context, s store.Store, m *manifest.Manifest) error {
	stored, err := read(ctx, s, manifestKey(m))
	if err == nil && stored.Commit != m.Commit {
		return lostRace(m.Name)
	}
	return err
}
