package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/weftdb/weft/internal/errs"
)

// Local is the state of a file on disk, whose ETag is its modification time.
func Local(path string, info fs.FileInfo) File {
	return File{Path: path, Size: info.Size(), ETag: info.ModTime().UTC().Format(time.RFC3339Nano)}
}

// LocalError gives a failure of the system a SQLSTATE, and names path in place of whatever file the system would name.
func LocalError(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	var errno syscall.Errno
	if errors.As(err, &errno) {
		err = errno
	}
	failure := errs.From(fmt.Errorf("could not %s %q: %w", verb, path, err))
	if failure.Code == errs.Internal {
		failure.Code = errs.IOError
	}
	return failure
}

func statLocal(path string) (File, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = fs.ErrNotExist
	}
	if err != nil {
		return File{}, LocalError("read", path, err)
	}
	return Local(path, info), nil
}

type localReader struct {
	handle      *os.File
	file        File
	offset, end int64
}

func openLocal(file File, part Range) (io.ReadCloser, error) {
	handle, err := os.Open(file.Path)
	if err != nil {
		return nil, LocalError("read", file.Path, err)
	}
	return &localReader{handle: handle, file: file, offset: part.Offset, end: part.Offset + part.Length}, nil
}

// Read looks at the file's state afterwards, which also catches a write during the read.
func (r *localReader) Read(into []byte) (int, error) {
	if r.offset == r.end {
		return 0, io.EOF
	}
	n, readErr := r.handle.ReadAt(into[:min(int64(len(into)), r.end-r.offset)], r.offset)
	info, err := r.handle.Stat()
	if err != nil {
		return 0, LocalError("read", r.file.Path, err)
	}
	if err := r.file.check(Local(r.file.Path, info)); err != nil {
		return 0, err
	}
	if errors.Is(readErr, io.EOF) {
		return 0, endsBefore(r.file.Path, r.end)
	}
	r.offset += int64(n)
	return n, LocalError("read", r.file.Path, readErr)
}

func (r *localReader) Close() error { return r.handle.Close() }

// IsAbsent reports whether nothing is at a path, be it that a part of the path is a file.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
