package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/weftdb/weft/internal/files"
)

// mostDurableDirs is enough for a job's folders and the catalog's.
const mostDurableDirs = 32

// durableDirs remembers folders whose own names have been synced, with those of all their parents. It holds each
// open, so that one which any process removes and makes again cannot get its inode and pass for it.
type durableDirs struct {
	mu     sync.Mutex
	recent []*os.File
}

func (d *durableDirs) has(path string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := len(d.recent) - 1; i >= 0; i-- {
		if dir := d.recent[i]; dir.Name() == path {
			then, thenErr := dir.Stat()
			now, nowErr := os.Stat(path)
			d.recent = append(append(d.recent[:i], d.recent[i+1:]...), dir)
			return thenErr == nil && nowErr == nil && os.SameFile(then, now)
		}
	}
	return false
}

func (d *durableDirs) add(dir *os.File) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.recent = append(d.recent, dir); len(d.recent) > mostDurableDirs {
		_ = d.recent[0].Close()
		d.recent = d.recent[1:]
	}
}

func (s *local) Sync(ctx context.Context, folder string) error {
	path, err := s.path(ctx, folder)
	if err != nil {
		return err
	}
	return files.LocalError("sync", path, s.syncFolder(path))
}

// syncFolder makes a folder's entries durable, and the way to it: another writer may have made a parent and not synced it.
func (s *local) syncFolder(path string) error {
	if path == s.root || s.durable.has(path) {
		return files.SyncFolder(path)
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	if err := errors.Join(files.SyncOpenFolder(dir), s.syncFolder(filepath.Dir(path))); err != nil {
		return errors.Join(err, dir.Close())
	}
	s.durable.add(dir)
	return nil
}
