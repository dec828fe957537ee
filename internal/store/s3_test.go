package store_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestS3KeepsTheContract(t *testing.T) {
	t.Parallel()
	runContract(t, func(t *testing.T) store.Store {
		bucket, staging := testenv.S3(t), t.TempDir()
		bucket.Put("a store+/neighbour", nil)
		t.Cleanup(func() {
			if left := must.Value(os.ReadDir(staging)); len(left) > 0 || bucket.Unfinished() > 0 {
				t.Errorf("%v and %d uploads are left", left, bucket.Unfinished())
			}
		})
		return must.Value(store.OpenStaged(t.Context(), bucket.URL+"/a store", staging))
	})
}

func TestS3KeepsTheContractOverABadNetwork(t *testing.T) {
	t.Parallel()
	runContract(t, func(t *testing.T) store.Store {
		bucket := testenv.S3(t)
		bucket.SetRule(services.Every(3, services.LoseReply, services.SlowDown, services.CutBody, services.Reset))
		return must.Value(store.Open(t.Context(), bucket.URL))
	})
}

func TestTheUploadsOfDeadWritersAreAborted(t *testing.T) {
	bucket := testenv.S3(t)
	s := must.Value(store.Open(t.Context(), bucket.URL+"/store"))
	for _, key := range []string{"store/a/b c+d", "store/a/e/f", "store/ab/c", "a/b"} {
		must.Value(bucket.Seaweed.Client.CreateMultipartUpload(t.Context(), &s3.CreateMultipartUploadInput{Bucket: &bucket.Name, Key: &key}))
	}
	bucket.SetRule(services.InTurn(services.CutBody, services.Pass, services.LoseReply))
	if wantError(t, s.DeleteUnfinished(t.Context(), "a"), nil); bucket.Unfinished() != 2 {
		t.Errorf("%d uploads are left, want 2", bucket.Unfinished())
	}
	if wantError(t, s.DeleteFolder(t.Context(), "ab"), nil); bucket.Unfinished() != 1 {
		t.Errorf("%d uploads are left, want 1", bucket.Unfinished())
	}
}

func TestAStoreThatIgnoresConditionsIsRefused(t *testing.T) {
	bucket := testenv.S3(t)
	bucket.Become(bucket.Seaweed.Reader)
	unchecked := must.Value(store.Open(t.Context(), bucket.URL))
	bucket.Become(bucket.Seaweed.Admin)
	bucket.SetRule(services.Always(services.IgnoreCondition))
	_, openErr := store.Open(t.Context(), bucket.URL)
	for _, err := range []error{openErr, unchecked.PutIfAbsent(t.Context(), "a", nil)} {
		if !errs.Has(err, errs.FeatureNotSupported) || !strings.Contains(err.Error(), "If-None-Match") {
			t.Errorf("got %v", err)
		}
	}
	wantKeys(t, unchecked, "")
}

func TestAStoreOpensForReadingOnly(t *testing.T) {
	bucket := testenv.S3(t)
	write(t, must.Value(store.Open(t.Context(), bucket.URL)), "a", []byte("rows"))
	bucket.Become(bucket.Seaweed.Reader)
	s := must.Value(store.Open(t.Context(), bucket.URL))
	if got := must.Value(s.Get(t.Context(), "a")); string(got) != "rows" {
		t.Errorf("read %q", got)
	}
	wantError(t, s.PutIfAbsent(t.Context(), "b", nil), fs.ErrPermission)
}

func TestAStoreThatCannotBeUsedDoesNotOpen(t *testing.T) {
	bucket := testenv.S3(t)
	wantRefusal := func(location, cause string) {
		t.Helper()
		if _, err := store.Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", location, err, cause)
		}
	}
	wantRefusal("s3://no-such-bucket/store", "does not exist")
	wantRefusal("s3://", "name of a bucket")
	wantRefusal(bucket.URL+"/a/../b", "a part of its path")
	wantRefusal("gs://lake/store", "gs://")
	bucket.Become(services.Credentials{})
	wantRefusal(bucket.URL, "no AWS credentials")
}
