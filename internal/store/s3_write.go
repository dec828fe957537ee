package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

type remoteWriter struct {
	*files.Upload
	ref Ref
}

func (s *remote) Create(ctx context.Context, key string) (Writer, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	upload, err := files.Create(ctx, s.Locate(key))
	if err != nil {
		return nil, err
	}
	return &remoteWriter{Upload: upload, ref: Ref{Key: key}}, nil
}

func (s *remote) CreateScratch(ctx context.Context, key string) (Writer, error) {
	return s.Create(ctx, key)
}

func (w *remoteWriter) Write(data []byte) (int, error) {
	n, err := w.Upload.Write(data)
	w.ref.extend(data[:n])
	return n, err
}

func (w *remoteWriter) Written() Ref { return w.ref }

func (w *remoteWriter) Commit() (Ref, error) {
	if err := w.Upload.Commit(); err != nil {
		return Ref{}, err
	}
	return w.ref, nil
}

func (s *remote) CreateWith(ctx context.Context, key string, write func(path string) error) error {
	w, err := s.Create(ctx, key)
	if err != nil {
		return err
	}
	defer w.Abort()
	staged, err := createHidden(s.tempDir)
	if err != nil {
		return files.LocalError("create a file in", s.tempDir, err)
	}
	defer os.Remove(staged.Name())
	if err := errors.Join(staged.Close(), write(staged.Name())); err != nil {
		return err
	}
	written, err := os.Open(staged.Name())
	if err != nil {
		return err
	}
	defer written.Close()
	if _, err := io.Copy(w, written); err != nil {
		return err
	}
	_, err = w.Commit()
	return err
}

func (s *remote) PutIfAbsent(ctx context.Context, key string, data []byte) error {
	if err := checkKey(key); err != nil {
		return err
	}
	if err := s.checkConditions(ctx); err != nil {
		return err
	}
	return files.PutIfAbsent(ctx, s.Locate(key), data)
}

func (s *remote) ID(ctx context.Context) (id string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.id == "" {
		s.id, err = s.marker(ctx).findID()
	}
	return s.id, err
}

func (s *remote) marker(ctx context.Context) markerFile {
	url := s.Locate(idKey)
	return markerFile{url, func() ([]byte, error) { return files.Get(ctx, url) }, func(data []byte) error { return files.PutIfAbsent(ctx, url, data) }}
}

// checkConditions writes the store's id a second time, which must be refused, and does no harm if it is not.
func (s *remote) checkConditions(ctx context.Context) error {
	s.mutex.Lock()
	known := s.conditional
	s.mutex.Unlock()
	if known {
		return nil
	}
	id, err := s.ID(ctx)
	if err == nil {
		err = s.marker(ctx).write(id)
	}
	switch {
	case err == nil, errors.Is(err, files.ErrUnconditional):
		return errs.New(errs.FeatureNotSupported, "%q does not honour conditional writes (If-None-Match), so two commits could overwrite each other", s.root).
			WithHint("Keep the store on a service that does, such as Amazon S3. This one can still hold sources and exports.")
	case !errors.Is(err, fs.ErrExist):
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.conditional = true
	return nil
}
