package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

func openLocal(t *testing.T) store.Store {
	return must.Value(store.OpenLocal(filepath.Join(t.TempDir(), "new", "store")))
}

func TestLocalKeepsTheContract(t *testing.T) { runContract(t, openLocal) }

func TestDeleteFolderRemovesUnfinishedFilesAndEmptyParents(t *testing.T) {
	s := openLocal(t)
	w := must.Value(s.Create(t.Context(), "a/b/c/d"))
	defer w.Abort()
	wantError(t, s.DeleteFolder(t.Context(), "a/b"), nil)
	if left := must.Value(os.ReadDir(s.Locate(""))); len(left) != 1 {
		t.Errorf("%v is left", left)
	}
}

func TestTheFilesOfDeadWritersAreRemoved(t *testing.T) {
	s := openLocal(t)
	w := must.Value(s.Create(t.Context(), "a/b/c"))
	defer w.Abort()
	wantError(t, s.DeleteUnfinished(t.Context(), "a"), nil)
	if left := must.Value(os.ReadDir(s.Locate("a/b"))); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestAFullDiskNamesTheFile(t *testing.T) {
	s := openLocal(t)
	var before syscall.Rlimit
	wantError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before), nil)
	wantError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: before.Max}), nil)
	err := s.PutIfAbsent(t.Context(), "big", make([]byte, 2<<20))
	wantError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before), nil)

	if !errs.Has(err, errs.DiskFull) || !strings.Contains(err.Error(), s.Locate("big")) {
		t.Errorf("got %v", err)
	}
	if left := must.Value(os.ReadDir(s.Locate(""))); len(left) != 1 {
		t.Errorf("%v is left", left)
	}
	if free := must.Value(s.FreeBytes(t.Context())); free <= 0 {
		t.Errorf("%d bytes are free", free)
	}
}

func TestAFileIsNoStore(t *testing.T) {
	s := openLocal(t)
	write(t, s, "file", nil)
	if _, err := store.OpenLocal(s.Locate("file")); err == nil || !strings.Contains(err.Error(), "not a directory") {
		t.Errorf("got %v", err)
	}
}
