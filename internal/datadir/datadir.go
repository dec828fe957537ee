// Package datadir is a server's data folder: where each thing lies in it, the lock that keeps it to one process,
// and some room that is held back for a full disk.
package datadir

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/weftdb/weft/internal/files"
)

// Dir is a data folder that this process has locked.
type Dir struct {
	path     string
	lock     folderLock
	reserves reserves
}

// Open makes the folder if need be, and locks it. Both it and the store's location are absolute.
func Open(path, store string) (_ *Dir, err error) {
	d := &Dir{path: path}
	if d.lock, err = lockFolder(path); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.reserves.paths = []string{d.join(reserveName)}
	if !files.IsRemote(store) && !d.Holds(store) {
		d.reserves.paths = append(d.reserves.paths, filepath.Join(store, reserveName))
	}
	// On a full disk, the folders and the database could not be opened without.
	d.DrawReserve()
	return d, nil
}

// Close frees the folder. It may be called twice.
func (d *Dir) Close() error { return d.lock.release() }

func (d *Dir) join(name string) string { return filepath.Join(d.path, name) }

// Path is absolute.
func (d *Dir) Path() string { return d.path }

// Holds reports whether an absolute location is below the folder.
func (d *Dir) Holds(location string) bool { return strings.HasPrefix(location, d.path+"/") }

// Database is DuckDB's file, which has the tables and views.
func (d *Dir) Database() string { return d.join("weft.duckdb") }

// Users is the file of users and their passwords' verifiers.
func (d *Dir) Users() string { return d.join("weft.users") }

// Cache is the folder for ranges of files on S3.
func (d *Dir) Cache() string { return d.join("cache") }

// Temp is the folder for what need not outlast the process.
func (d *Dir) Temp() string { return d.join("tmp") }

// Spill is the part of Temp that DuckDB may use.
func (d *Dir) Spill() string { return filepath.Join(d.Temp(), "spill") }

// Private lists what in the folder no client may read.
func (d *Dir) Private() []string {
	private := []string{d.Users(), d.Temp(), d.Cache()}
	for _, suffix := range []string{"", ".wal", ".wal.checkpoint", ".wal.recovery"} {
		private = append(private, d.Database()+suffix)
	}
	return private
}

// Sync makes the names in the folder outlast a power cut.
func (d *Dir) Sync() error { return files.SyncFolder(d.path) }

// Announce records the server's address, for the hint that a second process gets.
func (d *Dir) Announce(address string) { d.lock.describe(address) }

// ExecutorLock is for local executors to inherit.
func (d *Dir) ExecutorLock() *os.File { return d.lock.executors }
