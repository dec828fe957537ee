// Package files reads, lists and writes files by their location: an absolute path, or an s3:// URL whose key is not escaped.
//
// A missing file is an error that wraps fs.ErrNotExist. A missing bucket is not, since it says nothing of the file.
package files

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// Scheme starts a location on S3.
const Scheme = "s3://"

// ErrChanged is wrapped by the error for a file that is no longer in the state asked for.
var ErrChanged = errors.New("has changed")

// File is one state of a file.
type File struct {
	Path string
	Size int64
	// ETag changes when the file does. It is empty for a file that never changes, whose Size may then be 0 for unknown.
	ETag string
}

// Range is some bytes of a file.
type Range struct{ Offset, Length int64 }

// IsRemote reports whether a location is on S3.
func IsRemote(location string) bool { return strings.HasPrefix(location, Scheme) }

// Stat returns the present state of a file. A folder is no file.
func Stat(ctx context.Context, path string) (File, error) {
	if !IsRemote(path) {
		return statLocal(path)
	}
	o, err := locate(ctx, path)
	if err != nil {
		return File{}, err
	}
	file, _, err := o.stat(ctx)
	return file, err
}

// Open streams a range of one state of a file, in one request unless that breaks off. Reading fails with ErrChanged
// if the file is in another state, and with io.ErrUnexpectedEOF if it ends before the range does.
func Open(ctx context.Context, file File, part Range) (io.ReadCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if part.Length == 0 {
		return io.NopCloser(strings.NewReader("")), nil
	}
	if part.Offset < 0 || part.Length < 0 {
		return nil, errs.New(errs.DataCorrupted, "file %q has no %d bytes at offset %d", file.Path, part.Length, part.Offset)
	}
	if !IsRemote(file.Path) {
		return openLocal(file, part)
	}
	o, err := locate(ctx, file.Path)
	if err != nil {
		return nil, err
	}
	return &download{ctx: ctx, object: o, file: file, offset: part.Offset, end: part.Offset + part.Length}, nil
}

// ReadAt fills into from an offset of one state of a file. It fails as Open does.
func ReadAt(ctx context.Context, file File, into []byte, offset int64) error {
	reader, err := Open(ctx, file, Range{Offset: offset, Length: int64(len(into))})
	if err != nil {
		return err
	}
	defer reader.Close()
	_, err = io.ReadFull(reader, into)
	return err
}

// check compares the state in which a file was found with the one asked for.
func (f File) check(found File) error {
	switch {
	case f.ETag != "" && (f.ETag != found.ETag || f.Size != found.Size):
		return changed(f.Path)
	case f.Size != 0 && f.Size != found.Size:
		return errs.New(errs.DataCorrupted, "file %q is damaged: it has %d bytes, not %d", f.Path, found.Size, f.Size)
	}
	return nil
}

func changed(path string) error {
	return errs.New(errs.WrongState, "file %q %w since it was listed", path, ErrChanged)
}

func endsBefore(path string, end int64) error {
	return errs.New(errs.DataCorrupted, "file %q ends before byte %d: %w", path, end, io.ErrUnexpectedEOF)
}
