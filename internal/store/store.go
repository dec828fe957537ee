// Package store is the one contract between Weft and wherever its files are kept.
package store

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// RequestsAtOnce is how many small requests hide an object store's latency.
const RequestsAtOnce = 16

// Store holds immutable objects under keys separated by slashes.
// A missing object is an error that wraps fs.ErrNotExist.
type Store interface {
	// Create starts an object, which stays invisible until its writer commits. The context must last until then.
	Create(ctx context.Context, key string) (Writer, error)
	// CreateScratch is Create for an object that need not survive a power cut.
	CreateScratch(ctx context.Context, key string) (Writer, error)
	// CreateWith makes a durable object of the file that write leaves at a local path. Other files that it
	// makes must have names that begin with that path, and it must remove them.
	CreateWith(ctx context.Context, key string, write func(path string) error) error
	// PutIfAbsent writes an object durably and whole, or fails with an error that wraps fs.ErrExist.
	// After an errs.IOError the object may be there, or still appear.
	PutIfAbsent(ctx context.Context, key string, data []byte) error
	// Get reads a whole object.
	Get(ctx context.Context, key string) ([]byte, error)
	// ReadAt fills into from an offset; an object that ends first is an error that wraps io.ErrUnexpectedEOF.
	ReadAt(ctx context.Context, key string, into []byte, offset int64) error
	// Size returns an object's bytes.
	Size(ctx context.Context, key string) (int64, error)
	// List returns the objects below a folder, at any depth, ordered by key.
	List(ctx context.Context, folder string) ([]Object, error)
	// ListFolders returns the keys of the folders directly below one, in order. On a disk, some may be empty.
	ListFolders(ctx context.Context, folder string) ([]string, error)
	// ListUnfinished returns what has been begun below a folder, and neither committed nor aborted.
	ListUnfinished(ctx context.Context, folder string) ([]Unfinished, error)
	// Delete removes those of some objects that are there, in no set order.
	Delete(ctx context.Context, keys ...string) error
	// DeleteFolder removes everything below a folder, unfinished objects too.
	DeleteFolder(ctx context.Context, folder string) error
	// DeleteUnfinished removes what writers that died left below a folder. No writer may still be at work there.
	DeleteUnfinished(ctx context.Context, folder string) error
	// Sync makes the objects that are seen directly in a folder durable, though their writers may not have yet.
	Sync(ctx context.Context, folder string) error
	// Now reads the clock that dates the objects, which need not agree with this machine's.
	Now(ctx context.Context) (time.Time, error)
	// FreeBytes is the room left, or math.MaxInt64 where there is no limit.
	FreeBytes(ctx context.Context) (int64, error)
	// Locate returns the absolute path or URL at which other tools open an object.
	Locate(key string) string
	// ID tells this store from any other, however their locations are spelled. A copy of a store has its id.
	ID(ctx context.Context) (string, error)
}

// Writer is an object being written.
type Writer interface {
	io.Writer
	// Written has the key, and the size and checksum so far.
	Written() Ref
	// Commit makes the object visible and durable, and returns what was Written.
	Commit() (Ref, error)
	// Abort discards the object. After Commit it does nothing, so it can be deferred.
	Abort()
}

// Object is an entry of a listing.
type Object struct {
	Key      string
	Size     int64
	Modified time.Time
}

// Unfinished is an object whose writer is still at work, or has died.
type Unfinished struct {
	// Object has a key in the right folder. Its size and time are zero if the store does not tell them.
	Object
	Discard func(context.Context) error
}

func deleteUnfinished(ctx context.Context, s Store, folder string) error {
	if err := checkKey(folder); err != nil {
		return err
	}
	found, err := s.ListUnfinished(ctx, folder)
	for i := 0; i < len(found) && err == nil; i++ {
		err = found[i].Discard(ctx)
	}
	return err
}

// Open opens the store in a folder, or below an s3:// URL.
func Open(ctx context.Context, location string) (Store, error) {
	return OpenStaged(ctx, location, os.TempDir())
}

// OpenStaged is Open with a folder for the files of CreateWith that are on their way to S3.
func OpenStaged(ctx context.Context, location, tempDir string) (Store, error) {
	if files.IsRemote(location) {
		return openRemote(ctx, location, tempDir)
	}
	if scheme, _, isURL := strings.Cut(location, "://"); isURL && !strings.Contains(scheme, "/") {
		return nil, errs.New(errs.FeatureNotSupported, "a store cannot be at a %s:// URL", scheme).WithHint("Give a folder or an s3:// URL.")
	}
	return OpenLocal(location)
}

// Put writes an object in the place of any that is there, by a store's Create or CreateScratch.
func Put(ctx context.Context, create func(context.Context, string) (Writer, error), key string, pieces ...[]byte) (Ref, error) {
	out, err := create(ctx, key)
	if err != nil {
		return Ref{}, err
	}
	defer out.Abort()
	for _, piece := range pieces {
		if _, err := out.Write(piece); err != nil {
			return Ref{}, err
		}
	}
	return out.Commit()
}
