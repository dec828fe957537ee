package files

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// MakeFolder syncs the folders above a new one, or a power cut could take all that is in it.
func MakeFolder(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	}
	parent := filepath.Dir(path)
	if err := MakeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	return SyncFolder(parent)
}

// SyncFolder makes the names in a folder outlast a power cut.
func SyncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return SyncOpenFolder(dir)
}

// SyncOpenFolder is SyncFolder for one that is open.
func SyncOpenFolder(dir *os.File) error {
	// Some network file systems have no such call.
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
