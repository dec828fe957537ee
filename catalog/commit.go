package catalog

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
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
	if _, err := store.Put(ctx, s.CreateScratch, noticeKey(nameFolder(m.Name), m.Version)); err != nil {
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

// Outcome is nil if m is committed, a serialization failure if it never can be, and fs.ErrNotExist if its version is still free.
// A commit can take effect and yet fail or be cancelled, so a job's files may be removed only once this has said that it did not.
func Outcome(ctx context.Context, s store.Store, m *manifest.Manifest) error {
	stored, err := read(ctx, s, manifestKey(m))
	if err == nil && stored.Commit != m.Commit {
		return lostRace(m.Name)
	}
	return err
}

// decideOwnFiles does for a version that is committed with no job what a job does for its own.
func decideOwnFiles(ctx context.Context, s store.Store, m *manifest.Manifest) error {
	folder, wroteFiles := s.Locate(job.Folder(m))+"/", false
	for i := 0; i < len(m.Segments) && m.Source.Owned(); i++ {
		for _, file := range m.Segments[i].Files {
			wroteFiles = wroteFiles || strings.HasPrefix(file.Path, folder)
		}
	}
	if !wroteFiles {
		return nil
	}
	d, err := job.Decide(ctx, s, job.Of(m), job.Decision{Commit: &job.Stage{Target: job.TargetOf(m)}})
	if err == nil && d.Commit == nil {
		return errs.New(errs.SerializationFailure, "VACUUM DATASET took the statement for dead, and has removed its files").
			WithHint("Run the statement again.")
	}
	return err
}
