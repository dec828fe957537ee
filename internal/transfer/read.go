// Package transfer reads and writes the files that COPY names, on a disk or on S3. DuckDB takes only local paths,
// so a file or a pipe in a scratch folder stands in for what is on S3. The caller has checked each location.
package transfer

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// Open opens a file that a client has named. On S3, reading fails if the object is replaced meanwhile.
func Open(ctx context.Context, location string) (io.ReadCloser, error) {
	if !files.IsRemote(location) {
		return os.Open(location)
	}
	file, err := files.Stat(ctx, location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errs.From(err).WithHint("COPY reads one object from S3. For a folder or a glob, run CREATE DATASET and INSERT from it.")
	} else if err != nil {
		return nil, err
	}
	return files.Open(ctx, file, files.Range{Length: file.Size})
}

// Import runs a COPY FROM of DuckDB's. It takes only local paths, so it gets a copy of what is on S3.
func Import(ctx context.Context, scratch, location string, run func(ctx context.Context, path string) (int64, error)) (int64, error) {
	if !files.IsRemote(location) {
		return run(ctx, location)
	}
	from, err := Open(ctx, location)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	path := standInFor(scratch, location)
	to, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer os.Remove(path)
	_, err = io.Copy(to, from)
	if err := errors.Join(err, to.Close()); err != nil {
		return 0, err
	}
	count, err := run(ctx, path)
	return count, errs.Naming(location, path, err)
}

// extensions tell DuckDB a file's format and compression.
var extensions = regexp.MustCompile(`(\.\w{1,16}){1,2}$`)

// standInFor is a new local path that DuckDB may use in the place of a URL, and that clients cannot read.
func standInFor(scratch, url string) string {
	return filepath.Join(scratch, "copy-"+rand.Text()+extensions.FindString(url))
}
