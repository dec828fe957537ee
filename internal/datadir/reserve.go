package datadir

import (
	"crypto/rand"
	"os"
	"sync"
	"syscall"
)

// The statements that free space must write a little first. A reserve is a file that takes up room, and gives
// them some of it on a full disk. Nothing depends on it, so its failures are passed over.
const (
	reserveName = ".weft-reserve"
	// A portion holds a tombstone, or a few entries of DuckDB's log.
	reserveBytes, portionBytes = 1 << 20, 128 << 10
)

// reserves has one for the data folder, and one for a local store that lies elsewhere.
type reserves struct {
	mu    sync.Mutex
	paths []string
}

// DrawReserve frees a portion on each disk that has less than that left. It tells by writing, which heeds quotas too.
func (d *Dir) DrawReserve() {
	d.reserves.each(func(file *os.File, size int64) {
		if fill(file, size, portionBytes) != nil {
			size = max(0, size-portionBytes)
		}
		_ = file.Truncate(size)
	})
}

// ReplenishReserve waits until there is room to spare.
func (d *Dir) ReplenishReserve() {
	d.reserves.each(func(file *os.File, size int64) {
		var disk syscall.Statfs_t
		if size < reserveBytes && syscall.Fstatfs(int(file.Fd()), &disk) == nil && disk.Bavail*uint64(disk.Bsize) > 2*reserveBytes {
			if fill(file, size, reserveBytes-size) != nil {
				_ = file.Truncate(size)
			}
		}
	})
}

func (r *reserves) each(change func(file *os.File, size int64)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, path := range r.paths {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o666)
		if err != nil {
			continue
		}
		if info, err := file.Stat(); err == nil {
			change(file, info.Size())
		}
		_ = file.Close()
	}
}

// fill writes what no file system can compress.
func fill(file *os.File, offset, bytes int64) error {
	noise := make([]byte, bytes)
	_, _ = rand.Read(noise)
	_, err := file.WriteAt(noise, offset)
	return err
}
