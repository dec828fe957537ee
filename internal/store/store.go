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
	// Commit makes the object visible and durable. The Ref has its key, size and checksum.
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

// Ref names a stored file and carries what a reader would otherwise have to ask for.
type Ref struct {
	Key  string `json:"key"`
	Size int64  `json:"size"`
	// Checksum is the CRC-32C of all its bytes.
	Checksum uint32 `json:"crc32c"`
	// Footer is the offset at which its index starts, if it has one, and FooterChecksum the CRC-32 of the bytes from there.
	Footer         int64  `json:"footer,omitempty"`
	FooterChecksum uint32 `json:"footer_crc32,omitempty"`
	// Near is where the bytes start that lie before the footer and that a reader is likely to want with it.
	Near int64 `json:"near,omitempty"`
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
