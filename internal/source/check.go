package source

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
)

const (
	// RemoteLanes is how many small requests are under way at once.
	RemoteLanes = 32
	// listedPerFile is how many keys of a listing cost about as much time and money as asking for one file.
	listedPerFile = 50
)

// Check fails if a file has changed or gone since it was listed. The files are of one source.
func Check(ctx context.Context, listed []manifest.SourceFile) error {
	lanes := 1
	if len(listed) > 0 && files.IsRemote(listed[0].Path) {
		// What has no ETag is in the store, and never changes.
		listed = slices.DeleteFunc(slices.Clone(listed), func(f manifest.SourceFile) bool { return f.ETag == "" })
		if lanes = RemoteLanes; len(listed) > lanes {
			listed = notInListing(ctx, listed)
		}
	}
	return parallel.Each(ctx, lanes, len(listed), func(ctx context.Context, _, i int) error {
		file := listed[i]
		found, err := files.Stat(ctx, file.Path)
		if err == nil && (found.Size != file.Size || file.ETag != "" && found.ETag != file.ETag) {
			err = files.ErrChanged
		}
		return Explain(file.Path, err)
	})
}

// Explain gives the next step for a source file that has changed or gone. Any other error stays as it is.
func Explain(path string, err error) error {
	switch {
	case files.IsAbsent(err):
		return errs.New(errs.UndefinedFile, "source file %q has gone since it was listed", path).
			WithHint("Put it back, or run REFRESH DATASET with the option missing = 'drop' or 'keep'.")
	case errors.Is(err, files.ErrChanged):
		return errs.New(errs.WrongState, "source file %q %w since it was listed", path, files.ErrChanged).
			WithHint("Run REFRESH DATASET to take in the source as it is now.")
	}
	return err
}

// notInListing returns the files that a listing does not vouch for. It gives up on one that is refused or mostly of other keys.
func notInListing(ctx context.Context, listed []manifest.SourceFile) []manifest.SourceFile {
	doubted, prefix := make(map[files.File]bool, len(listed)), listed[0].Path
	for _, file := range listed {
		doubted[file.State()] = true
		for !strings.HasPrefix(file.Path, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	budget := listedPerFile * len(listed)
	// The prefix may end within a character.
	for file, err := range files.Walk(ctx, strings.ToValidUTF8(prefix, "")) {
		delete(doubted, file)
		if budget--; err != nil || budget == 0 || len(doubted) == 0 {
			break
		}
	}
	return slices.DeleteFunc(listed, func(f manifest.SourceFile) bool { return !doubted[f.State()] })
}

func unreadable(path string, err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return errs.From(files.LocalError("read", path, err)).WithHint("The path must be readable by the user that runs Weft.")
	}
	return err
}
