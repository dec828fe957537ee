// Package source finds the Parquet files at a location and spells the SQL that reads them.
// It never writes to them.
package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// Parquet is the name of the one source format.
const Parquet = "parquet"

// Discover lists a folder, file or glob and checks every footer. The columns are those that DuckDB
// reads from the files, Hive keys included. Each path is put to allowed before it is looked at;
// see Guard. A nil allowed permits everything.
func Discover(ctx context.Context, conn *duck.Conn, location string, allowed func(path string) error) (manifest.Source, []types.Column, []manifest.SourceFile, error) {
	if allowed == nil {
		allowed = func(string) error { return nil }
	}
	location, files, err := list(ctx, location, allowed)
	if err != nil {
		return manifest.Source{}, nil, nil, err
	}
	schemas, err := readFooters(ctx, conn, files)
	if err != nil {
		return manifest.Source{}, nil, nil, err
	}

	// A file with no rows has nothing to lose, so it has a say only when all are like that.
	voters := withRows(files)
	if len(voters) == 0 {
		voters = files[:1]
	}
	keys, err := commonHiveKeys(voters)
	if err != nil {
		return manifest.Source{}, nil, nil, err
	}
	columns, err := commonColumns(ctx, conn, voters, schemas, keys)
	if err == nil {
		// A file that was replaced since its listing would be recorded with another's row groups.
		err = Check(files)
	}
	if err != nil {
		return manifest.Source{}, nil, nil, err
	}
	return manifest.Source{Location: location, Format: Parquet, HiveKeys: keys}, columns, files, nil
}

// Check fails if a file has changed or gone since it was listed.
func Check(files []manifest.SourceFile) error {
	const hint = "Run STRUCTURE DATASET or CREATE OR REPLACE DATASET to take in the source as it is now."
	for _, file := range files {
		info, err := os.Stat(file.Path)
		switch {
		case isAbsent(err):
			return errs.New(errs.UndefinedFile, "source file %q has gone since it was listed", file.Path).WithHint(hint)
		case err != nil:
			return unreadable(file.Path, err)
		case info.Size() != file.Size || file.ETag != "" && etag(info) != file.ETag:
			return errs.New(errs.WrongState, "source file %q has changed since it was listed", file.Path).WithHint(hint)
		}
	}
	return nil
}

func etag(info fs.FileInfo) string { return info.ModTime().UTC().Format(time.RFC3339Nano) }

func withRows(files []manifest.SourceFile) []manifest.SourceFile {
	return slices.DeleteFunc(slices.Clone(files), func(f manifest.SourceFile) bool { return f.Rows() == 0 })
}

func pathsOf(files []manifest.SourceFile) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return paths
}

func unreadable(path string, err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return errs.New(errs.From(err).Code, "could not read %q: %w", path, pathErr.Err).
			WithHint("The path must be readable by the user that runs Weft.")
	}
	return err
}
