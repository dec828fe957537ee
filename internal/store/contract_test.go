package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

// runContract checks what every store promises. Each call of open gives an empty one.
func runContract(t *testing.T, open func(*testing.T) store.Store) {
	for name, check := range map[string]func(*testing.T, store.Store){
		"objects appear on commit":   objectsAppearOnCommit,
		"another writer's file":      anotherWritersFile,
		"abort leaves nothing":       abortLeavesNothing,
		"one racing writer wins":     oneRacingWriterWins,
		"ranges":                     ranges,
		"missing objects":            missingObjects,
		"listings":                   listings,
		"deleting":                   deleting,
		"tidying spares others":      tidyingSparesOthers,
		"folders, times and batches": foldersTimesAndBatches,
		"bad keys":                   badKeys,
		"cancelling stops a commit":  cancellingStopsACommit,
		"verify finds what is wrong": verifyFindsWhatIsWrong,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, open(t))
		})
	}
	t.Run("an id tells stores apart", func(t *testing.T) {
		s, other := open(t), open(t)
		again := must.Value(store.Open(t.Context(), s.Locate("")+"/"))
		if id := must.Value(s.ID(t.Context())); id == "" || id != must.Value(again.ID(t.Context())) || id == must.Value(other.ID(t.Context())) {
			t.Errorf("the id is %q", id)
		}
		wantKeys(t, s, "")
	})
}

func foldersTimesAndBatches(t *testing.T, s store.Store) {
	ctx := t.Context()
	before := must.Value(s.Now(ctx)).Truncate(time.Second)
	for _, key := range []string{"a/x/1", "a/x/deep/2", "a/y/3", "a/4", "ab/z/5"} {
		write(t, s, key, nil)
	}
	after := must.Value(s.Now(ctx)).Add(time.Second)
	for _, object := range must.Value(s.List(ctx, "")) {
		if object.Modified.Before(before) || object.Modified.After(after) {
			t.Errorf("%+v was written between %v and %v", object, before, after)
		}
	}
	if got := must.Value(s.ListFolders(ctx, "a")); !slices.Equal(got, []string{"a/x", "a/y"}) || len(must.Value(s.ListFolders(ctx, "none"))) > 0 {
		t.Errorf("the folders are %q", got)
	}
	wantError(t, errors.Join(s.Sync(ctx, "a"), s.Delete(ctx), s.Delete(ctx, "a/x/1", "a/none", "a/x/deep/2", "a/4")), nil)
	wantKeys(t, s, "", "a/y/3", "ab/z/5")
}

func anotherWritersFile(t *testing.T, s store.Store) {
	for key, failure := range map[string]error{"a/kept": nil, "b/failed": io.ErrShortWrite} {
		wantError(t, s.CreateWith(t.Context(), key, func(path string) error {
			return errors.Join(os.Remove(path), os.WriteFile(path, []byte("rows"), 0o666), failure)
		}), failure)
	}
	if objects := must.Value(s.List(t.Context(), "")); len(objects) != 1 || string(must.Value(s.Get(t.Context(), "a/kept"))) != "rows" {
		t.Errorf("the store has %v", objects)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got the error %v, want %v", got, want)
	}
}

func write(t *testing.T, s store.Store, key string, data []byte) store.Ref {
	w := must.Value(s.Create(t.Context(), key))
	defer w.Abort()
	must.Value(w.Write(data))
	return must.Value(w.Commit())
}

func wantKeys(t *testing.T, s store.Store, folder string, want ...string) {
	t.Helper()
	var got []string
	for _, object := range must.Value(s.List(t.Context(), folder)) {
		got = append(got, object.Key)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q holds %q, want %q", folder, got, want)
	}
}

func objectsAppearOnCommit(t *testing.T, s store.Store) {
	for folder, create := range map[string]func(context.Context, string) (store.Writer, error){
		"durable": s.Create, "scratch": s.CreateScratch,
	} {
		key := folder + "/a b/織.bin"
		w := must.Value(create(t.Context(), key))
		must.Value(w.Write([]byte("1234")))
		must.Value(w.Write([]byte("56789")))
		wantKeys(t, s, folder)
		_, err := s.Get(t.Context(), key)
		wantError(t, err, fs.ErrNotExist)

		// The checksum is CRC-32C's published check value.
		if got, want := must.Value(w.Commit()), (store.Ref{Key: key, Size: 9, Checksum: 0xE3069283}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		w.Abort()
		if got := must.Value(s.Get(t.Context(), key)); string(got) != "123456789" || must.Value(s.Size(t.Context(), key)) != 9 {
			t.Errorf("read back %q", got)
		}
	}
}

func abortLeavesNothing(t *testing.T, s store.Store) {
	w := must.Value(s.Create(t.Context(), "a/b"))
	must.Value(w.Write([]byte("x")))
	w.Abort()
	if _, err := w.Commit(); err == nil {
		t.Error("an aborted object was committed")
	}
	wantKeys(t, s, "")
}

func oneRacingWriterWins(t *testing.T, s store.Store) {
	results := make([]error, 8)
	if strings.HasPrefix(s.Locate(""), "s3://") {
		// SeaweedFS keeps each loser waiting for seconds.
		results = results[:4]
	}
	var writers sync.WaitGroup
	for i := range results {
		writers.Go(func() { results[i] = s.PutIfAbsent(t.Context(), "a/b/c", fmt.Append(nil, i)) })
	}
	writers.Wait()
	winner := string(must.Value(s.Get(t.Context(), "a/b/c")))
	for i, err := range results {
		if fmt.Sprint(i) == winner {
			wantError(t, err, nil)
		} else {
			wantError(t, err, fs.ErrExist)
		}
	}
	wantKeys(t, s, "", "a/b/c")
}

func ranges(t *testing.T, s store.Store) {
	write(t, s, "a", []byte("0123456789"))
	got := make([]byte, 3)
	if err := s.ReadAt(t.Context(), "a", got, 7); err != nil || string(got) != "789" {
		t.Errorf("read %q, %v", got, err)
	}
	wantError(t, s.ReadAt(t.Context(), "a", got, 8), io.ErrUnexpectedEOF)
	wantError(t, s.ReadAt(t.Context(), "a", got, 20), io.ErrUnexpectedEOF)
	wantError(t, s.ReadAt(t.Context(), "a", nil, 10), nil)
}

func missingObjects(t *testing.T, s store.Store) {
	_, getErr := s.Get(t.Context(), "no/such")
	_, sizeErr := s.Size(t.Context(), "no/such")
	for _, err := range []error{getErr, sizeErr, s.ReadAt(t.Context(), "no/such", make([]byte, 1), 0)} {
		if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), s.Locate("no/such")) {
			t.Errorf("got %v", err)
		}
	}
}

func listings(t *testing.T, s store.Store) {
	for _, key := range []string{"a/b/c", "a/b-c", "ab/c", "a/b0"} {
		write(t, s, key, []byte(key))
	}
	wantKeys(t, s, "a", "a/b-c", "a/b/c", "a/b0")
	wantKeys(t, s, "none")
	wantKeys(t, s, "ab/c")
	if got := must.Value(s.List(t.Context(), "ab")); got[0].Size != 4 {
		t.Errorf("listed %+v", got)
	}
}

func deleting(t *testing.T, s store.Store) {
	for _, key := range []string{"a/b/c", "a/d", "ab/c", "e"} {
		write(t, s, key, nil)
	}
	for range 2 {
		wantError(t, s.DeleteFolder(t.Context(), "a"), nil)
		wantError(t, s.Delete(t.Context(), "e"), nil)
	}
	wantKeys(t, s, "", "ab/c")
}

func tidyingSparesOthers(t *testing.T, s store.Store) {
	write(t, s, "a/whole", nil)
	w := must.Value(s.Create(t.Context(), "ab/c"))
	defer w.Abort()
	must.Value(w.Write(make([]byte, 8<<20+1)))
	wantError(t, s.DeleteUnfinished(t.Context(), "a"), nil)
	must.Value(w.Commit())
	wantKeys(t, s, "", "a/whole", "ab/c")
}

func badKeys(t *testing.T, s store.Store) {
	for _, key := range []string{"", ".", "..", "../a", "a/../b", "/a", "a/", "a//b", "a/.b", `a\b`, "a\x00"} {
		_, err := s.Create(t.Context(), key)
		wantError(t, err, fs.ErrInvalid)
		_, err = s.Get(t.Context(), key)
		wantError(t, err, fs.ErrInvalid)
		wantError(t, s.PutIfAbsent(t.Context(), key, nil), fs.ErrInvalid)
	}
}

func cancellingStopsACommit(t *testing.T, s store.Store) {
	ctx, cancel := context.WithCancel(t.Context())
	w := must.Value(s.Create(ctx, "a"))
	cancel()
	_, err := w.Commit()
	wantError(t, err, context.Canceled)
	wantError(t, s.PutIfAbsent(ctx, "b", nil), context.Canceled)
	wantKeys(t, s, "")
}

func verifyFindsWhatIsWrong(t *testing.T, s store.Store) {
	data := bytes.Repeat([]byte("weft!"), 1<<20)
	ref := write(t, s, "a", data)
	wantError(t, store.Verify(t.Context(), s, ref), nil)

	data[len(data)-1]++
	for _, damaged := range [][]byte{data, data[:100]} {
		write(t, s, "a", damaged)
		if err := store.Verify(t.Context(), s, ref); !errs.Has(err, errs.DataCorrupted) || !strings.Contains(err.Error(), s.Locate("a")) {
			t.Errorf("with %d bytes, got %v", len(damaged), err)
		}
	}
}
