package files_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got the error %v, want %v", got, want)
	}
}

func wantFailure(t *testing.T, err error, code string, words ...string) {
	t.Helper()
	if !errs.Has(err, code) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		t.Errorf("got the error %v, want %s with %q", err, code, words)
	}
}

func noise(size int, seed byte) []byte {
	data := make([]byte, size)
	must.Value(rand.NewChaCha8([32]byte{seed}).Read(data))
	return data
}

func TestReadsAreOfOneState(t *testing.T) {
	check := func(t *testing.T, put func([]byte) string, remove func()) {
		path, into := put([]byte("0123456789")), make([]byte, 3)
		file := must.Value(files.Stat(t.Context(), path))
		if err := files.ReadAt(t.Context(), file, into, 7); err != nil || string(into) != "789" || file.Size != 10 {
			t.Errorf("read %q of %+v: %v", into, file, err)
		}
		wantError(t, files.ReadAt(t.Context(), file, into, 8), io.ErrUnexpectedEOF)
		wantError(t, files.ReadAt(t.Context(), file, into, 10), io.ErrUnexpectedEOF)
		wantFailure(t, files.ReadAt(t.Context(), files.File{Path: path, Size: 11}, into, 0), errs.DataCorrupted, path)

		for _, other := range []string{"9876543210", "0", ""} {
			put([]byte(other))
			err := files.ReadAt(t.Context(), file, into, 7)
			wantError(t, err, files.ErrChanged)
			wantFailure(t, err, errs.WrongState, path)
			if now := must.Value(files.Stat(t.Context(), path)); now.Size != int64(len(other)) || now.ETag == "" {
				t.Errorf("%q has the state %+v", other, now)
			}
		}
		_, err := files.Stat(t.Context(), path[:strings.LastIndex(path, "/")])
		wantError(t, err, fs.ErrNotExist)
		remove()
		err = files.ReadAt(t.Context(), file, into, 0)
		wantError(t, err, fs.ErrNotExist)
		wantFailure(t, err, errs.UndefinedFile, path)
	}
	t.Run("local", func(t *testing.T) {
		path, writes := filepath.Join(t.TempDir(), "a"), 0
		check(t, func(data []byte) string {
			writes++
			wantError(t, os.WriteFile(path, data, 0o666), nil)
			// The clock of the file system may not have moved.
			wantError(t, os.Chtimes(path, must.Value(os.Stat(path)).ModTime(), must.Value(os.Stat(path)).ModTime().AddDate(0, 0, -writes)), nil)
			return path
		}, func() { wantError(t, os.Remove(path), nil) })
	})
	for name, fault := range map[string]services.Fault{"S3": services.Pass, "S3 that ignores If-Match": services.IgnoreCondition} {
		t.Run(name, func(t *testing.T) {
			bucket := testenv.S3(t)
			bucket.SetRule(services.Always(fault))
			check(t, func(data []byte) string { return bucket.Put("folder/a", data) }, func() { bucket.Delete("folder/a") })
		})
	}
}

func TestABrokenBodyIsResumed(t *testing.T) {
	bucket, data := testenv.S3(t), noise(1<<20, 1)
	t.Setenv("WEFT_S3_TIMEOUT", "1s")
	file := must.Value(files.Stat(t.Context(), bucket.Put("a", data)))
	bucket.SetRule(services.InTurn(services.SlowDown, services.CutBody, services.Stall, services.StallBody, services.SlowDown, services.CutBody))
	var outer, inner files.Meter
	before, got := bucket.Traffic(), make([]byte, len(data)-100)
	if err := files.ReadAt(files.WithMeter(files.WithMeter(t.Context(), &outer), &inner), file, got, 100); err != nil || !bytes.Equal(got, data[100:]) {
		t.Fatalf("the bytes differ, or %v", err)
	}
	traffic := inner.Traffic()
	if traffic != outer.Traffic() || traffic.Requests != bucket.Traffic().Requests-before.Requests || traffic.Retries != traffic.Requests-1 ||
		traffic.Retries < 6 || traffic.BytesRead < int64(len(got)) || traffic.BytesRead > int64(len(got))+1000 {
		t.Errorf("counted %+v and %+v", traffic, outer.Traffic())
	}
}

func TestAFileThatChangesMidReadIsNeverMixed(t *testing.T) {
	bucket := testenv.S3(t)
	for _, then := range []services.Fault{services.Pass, services.IgnoreCondition} {
		// With no ETag given, the first reply's must hold.
		file := files.File{Path: bucket.Put("a", noise(1<<16, 1))}
		faults := services.InTurn(services.CutBody, then)
		bucket.SetRule(func(r *http.Request) services.Fault {
			fault := faults(r)
			if fault != services.CutBody {
				bucket.Put("a", noise(1<<16, 2))
			}
			return fault
		})
		wantError(t, files.ReadAt(t.Context(), file, make([]byte, 1<<16), 0), files.ErrChanged)
	}
}

func TestABurstOfRefusalsIsOutlasted(t *testing.T) {
	bucket := testenv.S3(t)
	url := bucket.Put("a", []byte("x"))
	bucket.SetRule(services.InTurn(slices.Repeat([]services.Fault{services.SlowDown, services.Reset}, 150)...))
	var readers errgroup.Group
	for range 100 {
		readers.Go(func() error { _, err := files.Get(t.Context(), url); return err })
	}
	wantError(t, readers.Wait(), nil)
}

func TestKeysAreTakenAsWritten(t *testing.T) {
	bucket := testenv.S3(t)
	keys := []string{"a b/c d", "a+b/c+d", "a%20b/100%", "織/données.parquet", "q?x=1&y#z/<'\">", "t/year=2025/*[1]", "tab\t/x"}
	slices.Sort(keys)
	var want []files.File
	for _, key := range keys {
		url := bucket.URL + "/" + key
		wantError(t, upload(t.Context(), url, []byte(key)), nil)
		want = append(want, must.Value(files.Stat(t.Context(), url)))
		folder := url[:strings.LastIndex(url, "/")+1]
		if got := must.Value(files.List(t.Context(), folder)); !slices.Equal(got, want[len(want)-1:]) || string(must.Value(files.Get(t.Context(), url))) != key {
			t.Errorf("%q holds %v", folder, got)
		}
	}
	bucket.Put("marker/", nil)
	if got := must.Value(files.List(t.Context(), bucket.URL)); !slices.Equal(got, want) {
		t.Errorf("listed %v, want %v", got, want)
	}
	found, folders, err := files.ListLevel(t.Context(), bucket.URL+"/a")
	if want := []string{bucket.URL + "/a b/", bucket.URL + "/a%20b/", bucket.URL + "/a+b/"}; err != nil || len(found) > 0 || !slices.Equal(folders, want) {
		t.Errorf("listed %v and %q: %v", found, folders, err)
	}
}

func TestListingsAndDeletesGoInPages(t *testing.T) {
	bucket := testenv.S3(t)
	var want []string
	for i := range 1100 {
		// SeaweedFS lists a/0 before a-1, which is not the order of their bytes.
		want = append(want, bucket.Put(fmt.Sprintf("a%c%d", "/-"[i%2], i), nil))
	}
	slices.Sort(want)
	bucket.SetRule(services.InTurn(services.CutBody, services.Pass, services.SlowDown))
	listed := must.Value(files.List(t.Context(), bucket.URL+"/"))
	if !slices.EqualFunc(listed, want, func(file files.File, url string) bool { return file.Path == url }) {
		t.Errorf("listed %d files of %d, or out of order", len(listed), len(want))
	}
	var meter files.Meter
	ctx := files.WithMeter(t.Context(), &meter)
	for _, err := range files.Walk(ctx, bucket.URL) {
		wantError(t, err, nil)
		break
	}
	wantError(t, files.Delete(ctx, want[1:]...), nil)
	if left := must.Value(files.List(t.Context(), bucket.URL)); len(left) != 1 || meter.Traffic().Requests != 3 {
		t.Errorf("%d files are left after %+v", len(left), meter.Traffic())
	}
}
