package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/store"
)

type faultKind string

const (
	// failBefore fails one operation, and failAfter reports failure for one change that took effect.
	failBefore faultKind = "before"
	failAfter  faultKind = "after"
	// crash fails a change and all that follows, tidying included. fullDisk fails a write and all later ones.
	crash    faultKind = "crash"
	fullDisk faultKind = "full"
)

type operation int

const (
	reading operation = iota
	writing
	deleting
)

// fault is kept in a file beside the store, so that the engine and its executor count together.
type fault struct {
	Kind faultKind
	// Left counts down the operations. Hit describes the one that failed first, and Op is its class.
	Left int
	Hit  string
	Op   operation
}

func faultPath(storeDir string) string { return filepath.Join(storeDir, "..", "fault.json") }

// strikes counts an operation, and says whether it fails.
func (f *fault) strikes(op operation, description string) bool {
	if f.Hit != "" {
		return f.Kind == crash || f.Kind == fullDisk && op == writing
	}
	if f.Left--; f.Left != 0 {
		return false
	}
	// After a read, the kinds would differ in nothing.
	if f.Hit, f.Op = description, op; op == reading || op == deleting && f.Kind == fullDisk {
		f.Kind = failBefore
	}
	return true
}

// changeFault works on the file under a lock.
func changeFault(path string, change func(*fault)) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	var f fault
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err == nil {
		_ = json.NewDecoder(file).Decode(&f)
		change(&f)
		err = json.NewEncoder(io.NewOffsetWriter(file, 0)).Encode(f)
	}
	if err != nil {
		panic(err)
	}
}

type faultyStore struct {
	store.Store
	path string
}

// withFaults leaves alone a store that has no file of faults.
func withFaults(s store.Store) store.Store {
	path := faultPath(s.Locate(""))
	if _, err := os.Stat(path); err != nil {
		return s
	}
	return faultyStore{s, path}
}

func (s faultyStore) do(op operation, verb, key string, apply func() error) error {
	var kind faultKind
	changeFault(s.path, func(f *fault) {
		if f.strikes(op, verb+" "+key) {
			kind = f.Kind
		}
	})
	switch kind {
	case "":
		return apply()
	case fullDisk:
		return files.LocalError(verb, s.Locate(key), syscall.ENOSPC)
	case failAfter:
		_ = apply()
	}
	return files.LocalError(verb, s.Locate(key), syscall.EIO)
}

func fetched[T any](s faultyStore, verb, key string, get func() (T, error)) (value T, err error) {
	err = s.do(reading, verb, key, func() (err error) {
		value, err = get()
		return err
	})
	return value, err
}

func (s faultyStore) Get(ctx context.Context, key string) ([]byte, error) {
	return fetched(s, "get", key, func() ([]byte, error) { return s.Store.Get(ctx, key) })
}

func (s faultyStore) Size(ctx context.Context, key string) (int64, error) {
	return fetched(s, "measure", key, func() (int64, error) { return s.Store.Size(ctx, key) })
}

func (s faultyStore) List(ctx context.Context, folder string) ([]store.Object, error) {
	return fetched(s, "list", folder, func() ([]store.Object, error) { return s.Store.List(ctx, folder) })
}

func (s faultyStore) FreeBytes(ctx context.Context) (int64, error) {
	return fetched(s, "measure", "", func() (int64, error) { return s.Store.FreeBytes(ctx) })
}

func (s faultyStore) ReadAt(ctx context.Context, key string, into []byte, offset int64) error {
	return s.do(reading, "read", key, func() error { return s.Store.ReadAt(ctx, key, into, offset) })
}

func (s faultyStore) CreateWith(ctx context.Context, key string, write func(string) error) error {
	return s.do(writing, "write", key, func() error { return s.Store.CreateWith(ctx, key, write) })
}

func (s faultyStore) PutIfAbsent(ctx context.Context, key string, data []byte) error {
	return s.do(writing, "put", key, func() error { return s.Store.PutIfAbsent(ctx, key, data) })
}

func (s faultyStore) Delete(ctx context.Context, keys ...string) error {
	return s.do(deleting, "delete", fmt.Sprint(keys), func() error { return s.Store.Delete(ctx, keys...) })
}

func (s faultyStore) ListFolders(ctx context.Context, folder string) ([]string, error) {
	return fetched(s, "list", folder, func() ([]string, error) { return s.Store.ListFolders(ctx, folder) })
}

func (s faultyStore) ListUnfinished(ctx context.Context, folder string) ([]store.Unfinished, error) {
	return fetched(s, "list", folder, func() ([]store.Unfinished, error) { return s.Store.ListUnfinished(ctx, folder) })
}

func (s faultyStore) Now(ctx context.Context) (time.Time, error) {
	return fetched(s, "date", "", func() (time.Time, error) { return s.Store.Now(ctx) })
}

func (s faultyStore) Sync(ctx context.Context, folder string) error {
	return s.do(reading, "sync", folder, func() error { return s.Store.Sync(ctx, folder) })
}

func (s faultyStore) DeleteFolder(ctx context.Context, folder string) error {
	return s.do(deleting, "delete all of", folder, func() error { return s.Store.DeleteFolder(ctx, folder) })
}

func (s faultyStore) DeleteUnfinished(ctx context.Context, folder string) error {
	return s.do(deleting, "tidy", folder, func() error { return s.Store.DeleteUnfinished(ctx, folder) })
}

func (s faultyStore) Create(ctx context.Context, key string) (store.Writer, error) {
	return s.writer(key, func() (store.Writer, error) { return s.Store.Create(ctx, key) })
}

func (s faultyStore) CreateScratch(ctx context.Context, key string) (store.Writer, error) {
	return s.writer(key, func() (store.Writer, error) { return s.Store.CreateScratch(ctx, key) })
}

// writer counts the start of an object as a read, since it changes nothing that can be seen.
func (s faultyStore) writer(key string, start func() (store.Writer, error)) (store.Writer, error) {
	w, err := fetched(s, "create", key, start)
	if err != nil {
		return nil, err
	}
	return faultyWriter{w, s, key}, nil
}

type faultyWriter struct {
	store.Writer
	store faultyStore
	key   string
}

func (w faultyWriter) Commit() (ref store.Ref, err error) {
	err = w.store.do(writing, "commit", w.key, func() (err error) {
		ref, err = w.Writer.Commit()
		return err
	})
	return ref, err
}

// Abort leaves the unfinished file after a crash.
func (w faultyWriter) Abort() {
	crashed := false
	if changeFault(w.store.path, func(f *fault) { crashed = f.Kind == crash && f.Hit != "" }); !crashed {
		w.Writer.Abort()
	}
}
