package store

import (
	"errors"
	"os"
	"testing"
)

func TestAFolderThatIsMadeAgainIsSyncedAgain(t *testing.T) {
	opened, err := OpenLocal(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := opened.(*local)
	if err := s.PutIfAbsent(t.Context(), "a/b/c", nil); err != nil || !s.durable.has(s.Locate("a")) || !s.durable.has(s.Locate("a/b")) {
		t.Fatalf("the way to a file is not known to be durable: %v", err)
	}
	if err := errors.Join(os.RemoveAll(s.Locate("a")), os.MkdirAll(s.Locate("a/b"), 0o777)); err != nil || s.durable.has(s.Locate("a/b")) {
		t.Errorf("a new folder passes for the one that was synced: %v", err)
	}
}
