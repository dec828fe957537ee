package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// local keeps each object as the file at its key. Several processes may use one folder at once.
type local struct {
	root    string
	durable durableDirs
}

// OpenLocal opens the store in a folder, which it makes if need be.
func OpenLocal(dir string) (Store, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		err = files.MakeFolder(root)
	}
	if err != nil {
		return nil, cannotOpen(dir, err)
	}
	s := &local{root: root}
	_, err = s.ID(context.Background())
	if errs.Has(err, errs.FeatureNotSupported) || errs.Has(err, errs.DataCorrupted) {
		return nil, err
	}
	// A store that cannot be written to can still be read, if there is anything to read.
	if isUnwritable(err) {
		if entries, _ := os.ReadDir(root); len(entries) == 0 {
			return nil, cannotOpen(dir, err)
		}
	}
	return s, nil
}

const unwritableHint = "Give --store a folder that Weft can write to."

func isUnwritable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

func cannotOpen(dir string, err error) error {
	failure := errs.From(fmt.Errorf("could not open the store %q: %w", dir, err))
	return failure.WithHint("%s", cmp.Or(failure.Hint, unwritableHint))
}

func (s *local) Locate(key string) string {
	return filepath.Join(s.root, filepath.FromSlash(key))
}

func (s *local) ID(ctx context.Context) (string, error) {
	path := s.Locate(idKey)
	return markerFile{path, func() ([]byte, error) {
		data, err := os.ReadFile(path)
		return data, files.LocalError("read", path, err)
	}, func(data []byte) error { return s.putIfAbsent(ctx, idKey, data) }}.findID()
}

func (s *local) path(ctx context.Context, key string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return s.Locate(key), checkKey(key)
}

func (s *local) Get(ctx context.Context, key string) ([]byte, error) {
	path, err := s.path(ctx, key)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	return data, files.LocalError("read", path, err)
}

func (s *local) ReadAt(ctx context.Context, key string, into []byte, offset int64) error {
	path, err := s.path(ctx, key)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return files.LocalError("read", path, err)
	}
	defer file.Close()
	_, err = file.ReadAt(into, offset)
	if errors.Is(err, io.EOF) {
		return errs.New(errs.DataCorrupted, "file %q ends before byte %d: %w", path, offset+int64(len(into)), io.ErrUnexpectedEOF)
	}
	return files.LocalError("read", path, err)
}

func (s *local) Size(ctx context.Context, key string) (int64, error) {
	path, err := s.path(ctx, key)
	if err != nil {
		return 0, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, files.LocalError("read", path, err)
	}
	if info.IsDir() {
		return 0, files.LocalError("read", path, fs.ErrNotExist)
	}
	return info.Size(), nil
}

func (s *local) Delete(ctx context.Context, keys ...string) error {
	folders := map[string]bool{}
	for _, key := range keys {
		path, err := s.path(ctx, key)
		if err != nil {
			return err
		}
		if err := remove(path); err != nil {
			return err
		}
		folders[filepath.Dir(path)] = true
	}
	for dir := range folders {
		s.removeIfEmpty(dir)
	}
	return nil
}

func remove(path string) error {
	if err := os.Remove(path); !files.IsAbsent(err) {
		return files.LocalError("remove", path, err)
	}
	return nil
}

func (s *local) DeleteFolder(ctx context.Context, folder string) error {
	path, err := s.path(ctx, folder)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(path); err != nil {
		return files.LocalError("remove", path, err)
	}
	s.removeIfEmpty(filepath.Dir(path))
	return nil
}

// removeIfEmpty goes on to the parents, and stops at the first that holds anything.
func (s *local) removeIfEmpty(dir string) {
	for dir != s.root && syscall.Rmdir(dir) == nil {
		dir = filepath.Dir(dir)
	}
}

func (s *local) DeleteUnfinished(ctx context.Context, folder string) error {
	return deleteUnfinished(ctx, s, folder)
}

// Now asks the file system, which may be another machine's. One that takes no new file is taken to have this machine's time.
func (s *local) Now(ctx context.Context) (time.Time, error) {
	if file, err := createHidden(s.root); err == nil {
		defer os.Remove(file.Name())
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			return info.ModTime(), ctx.Err()
		}
	}
	return time.Now(), ctx.Err()
}

func (s *local) FreeBytes(ctx context.Context) (int64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	var disk syscall.Statfs_t
	if err := syscall.Statfs(s.root, &disk); err != nil {
		return 0, files.LocalError("measure the free space at", s.root, err)
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), nil
}
