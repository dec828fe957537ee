package store

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

const (
	writeBufferBytes = 64 << 10
	unfinishedPrefix = ".tmp-"
)

// localWriter fills a hidden file beside the object's path, so that one rename publishes it and
// deleting the folder removes it.
type localWriter struct {
	ctx     context.Context
	store   *local
	file    *os.File
	buffer  *bufio.Writer
	ref     Ref
	durable bool
}

func (s *local) Create(ctx context.Context, key string) (Writer, error) {
	return s.create(ctx, key, true)
}

func (s *local) CreateScratch(ctx context.Context, key string) (Writer, error) {
	return s.create(ctx, key, false)
}

func (s *local) create(ctx context.Context, key string, durable bool) (Writer, error) {
	w, err := s.newWriter(ctx, key, durable)
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (s *local) CreateWith(ctx context.Context, key string, write func(path string) error) error {
	w, err := s.newWriter(ctx, key, true)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := write(w.file.Name()); err != nil {
		return err
	}
	// The file may have been replaced, and it is the new one that must be synced.
	written, err := os.OpenFile(w.file.Name(), os.O_WRONLY, 0)
	if err != nil {
		return files.LocalError("write", s.Locate(key), err)
	}
	_ = w.file.Close()
	w.file = written
	return w.finish(os.Rename)
}

func (s *local) PutIfAbsent(ctx context.Context, key string, data []byte) error {
	if _, err := s.path(ctx, key); err != nil {
		return err
	}
	return s.putIfAbsent(ctx, key, data)
}

func (s *local) putIfAbsent(ctx context.Context, key string, data []byte) error {
	w, err := s.startWriter(ctx, key, true)
	if err != nil {
		return err
	}
	if _, err := w.Write(data); err != nil {
		w.Abort()
		return err
	}
	// Unlike a rename, a link never replaces.
	return w.finish(os.Link)
}

func (s *local) newWriter(ctx context.Context, key string, durable bool) (*localWriter, error) {
	if _, err := s.path(ctx, key); err != nil {
		return nil, err
	}
	return s.startWriter(ctx, key, durable)
}

func (s *local) startWriter(ctx context.Context, key string, durable bool) (*localWriter, error) {
	path := s.Locate(key)
	file, err := createHidden(filepath.Dir(path))
	if isUnwritable(err) {
		return nil, errs.From(files.LocalError("create", path, err)).WithHint(unwritableHint)
	}
	if err != nil {
		return nil, files.LocalError("create", path, err)
	}
	buffer := bufio.NewWriterSize(file, writeBufferBytes)
	return &localWriter{ctx: ctx, store: s, file: file, buffer: buffer, ref: Ref{Key: key}, durable: durable}, nil
}

// createHidden tries again when a deletion takes away a parent that is still empty.
func createHidden(dir string) (file *os.File, err error) {
	for range 10 {
		if err = os.MkdirAll(dir, 0o777); err == nil {
			file, err = os.OpenFile(filepath.Join(dir, unfinishedPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return file, err
}

func (w *localWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.buffer.Write(data)
	w.ref.extend(data[:n])
	return n, files.LocalError("write", w.store.Locate(w.ref.Key), err)
}

func (w *localWriter) Written() Ref { return w.ref }

func (w *localWriter) Commit() (Ref, error) {
	if err := w.finish(os.Rename); err != nil {
		return Ref{}, err
	}
	return w.ref, nil
}

func (w *localWriter) Abort() {
	_ = w.file.Close()
	_ = os.Remove(w.file.Name())
}

func (w *localWriter) finish(publish func(from, to string) error) error {
	defer w.Abort()
	if err := w.ctx.Err(); err != nil {
		return err
	}
	path := w.store.Locate(w.ref.Key)
	if err := w.flush(); err != nil {
		return files.LocalError("write", path, err)
	}
	err := publish(w.file.Name(), path)
	// An object that exists may be that of a writer who died before it could sync.
	if w.durable && (err == nil || errors.Is(err, fs.ErrExist)) {
		if err := w.store.syncFolder(filepath.Dir(path)); err != nil {
			return files.LocalError("sync the folder of", path, err)
		}
	}
	return files.LocalError("write", path, err)
}

func (w *localWriter) flush() error {
	if err := w.buffer.Flush(); err != nil {
		return err
	}
	if w.durable {
		if err := w.file.Sync(); err != nil {
			return err
		}
	}
	return w.file.Close()
}
