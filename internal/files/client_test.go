package files_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
)

var someone = services.Credentials{AccessKey: "someone", SecretKey: "a-secret-key"}

// everyCallFails checks that each kind of request names the location and the cause, and does not pass for a missing file.
func everyCallFails(t *testing.T, url, code, cause string) {
	t.Helper()
	_, statErr := files.Stat(t.Context(), url)
	_, listErr := files.List(t.Context(), url)
	for _, err := range []error{
		statErr, listErr, files.ReadAt(t.Context(), files.File{Path: url}, make([]byte, 1), 0),
		upload(t.Context(), url, nil), files.PutIfAbsent(t.Context(), url, nil),
	} {
		wantFailure(t, err, code, url, cause)
		if errors.Is(err, fs.ErrNotExist) || strings.Contains(fmt.Sprintf("%#v", err), someone.SecretKey) {
			t.Errorf("got %#v", err)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	bucket := testenv.S3(t)
	url := bucket.Put("a", []byte("x"))
	_, statErr := files.Stat(t.Context(), "s3://no-such-bucket/a")
	_, listErr := files.List(t.Context(), "s3://no-such-bucket")
	for _, err := range []error{statErr, listErr} {
		if wantFailure(t, err, errs.UndefinedFile, `bucket "no-such-bucket" does not exist`); errors.Is(err, fs.ErrNotExist) {
			t.Error("a missing bucket passes for a missing file")
		}
	}

	bucket.Become(someone)
	everyCallFails(t, url, errs.InsufficientPrivilege, "rejected the credentials (InvalidAccessKeyId)")
	bucket.Become(services.Credentials{AccessKey: bucket.Seaweed.Admin.AccessKey, SecretKey: someone.SecretKey})
	everyCallFails(t, url, errs.InsufficientPrivilege, "rejected the credentials (SignatureDoesNotMatch)")
	bucket.Become(services.Credentials{})
	everyCallFails(t, url, errs.InsufficientPrivilege, "access denied, and no AWS credentials were found")
	bucket.Become(bucket.Seaweed.Reader)
	wantFailure(t, upload(t.Context(), url, nil), errs.InsufficientPrivilege, "access denied")
	if requests := bucket.Traffic().Requests; requests != 16 {
		t.Errorf("16 refusals took %d requests", requests)
	}

	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	bucket.SetRule(services.Always(services.SlowDown))
	everyCallFails(t, url, errs.IOError, "503 SlowDown")

	t.Setenv("AWS_PROFILE", "nobody")
	_, err := files.Stat(t.Context(), url)
	wantFailure(t, err, errs.InvalidParameter, "nobody")
}

func TestAnUnreachableEndpointIsGivenUpSoon(t *testing.T) {
	closed := services.ClosedAddress
	testenv.Setenv(t, someone.Environment("http://"+closed))
	var meter files.Meter
	_, err := files.Stat(files.WithMeter(t.Context(), &meter), "s3://lake/a")
	if wantFailure(t, err, errs.IOError, closed, "connection refused"); meter.Traffic().Requests != 3 {
		t.Errorf("it took %+v", meter.Traffic())
	}
}

func TestAURLWithCredentialsIsRefusedAndNotRepeated(t *testing.T) {
	for _, url := range []string{"s3://", "s3:///a", "s3://someone:" + someone.SecretKey + "@lake/a", "s3://lake?key=" + someone.SecretKey} {
		if _, _, err := files.Split(url); !errs.Has(err, errs.InvalidParameter) || strings.Contains(err.Error(), someone.SecretKey) {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestAPublicBucketNeedsNoCredentials(t *testing.T) {
	bucket := testenv.PublicS3(t)
	url := bucket.Put("a", []byte("rows"))
	bucket.Become(services.Credentials{})
	wantObject(t, url, []byte("rows"))
}

func TestAProfileGivesCredentials(t *testing.T) {
	bucket, config := testenv.S3(t), filepath.Join(t.TempDir(), "config")
	url, reader := bucket.Put("a", []byte("rows")), bucket.Seaweed.Reader
	profile := fmt.Sprintf("[profile lake]\naws_access_key_id=%s\naws_secret_access_key=%s\n", reader.AccessKey, reader.SecretKey)
	wantError(t, os.WriteFile(config, []byte(profile), 0o600), nil)
	testenv.Setenv(t, append(bucket.Environment(services.Credentials{}), "AWS_CONFIG_FILE="+config, "AWS_PROFILE=lake"))
	wantObject(t, url, []byte("rows"))
}

func TestCredentialsThatCannotBeHadAreAnError(t *testing.T) {
	missing := httptest.NewServer(http.NotFoundHandler())
	defer missing.Close()
	config := filepath.Join(t.TempDir(), "config")
	wantError(t, os.WriteFile(config, []byte("[profile lake]\ncredential_process=echo "+someone.SecretKey+"\n"), 0o600), nil)
	nobody := services.Credentials{}.Environment(missing.URL)

	testenv.Setenv(t, append(nobody, "AWS_CONFIG_FILE="+config, "AWS_PROFILE=lake"))
	everyCallFails(t, "s3://lake/a", errs.InsufficientPrivilege, "credential_process")
	testenv.Setenv(t, append(nobody, "AWS_ENDPOINT_URL_STS="+missing.URL, "AWS_WEB_IDENTITY_TOKEN_FILE="+os.DevNull, "AWS_ROLE_ARN=arn:aws:iam::000000000000:role/weft"))
	everyCallFails(t, "s3://lake/a", errs.IOError, "no credentials could be obtained")
}

// SeaweedFS has no regions, so a handler gives the answers that S3 documents for a request to the wrong one.
func TestTheRegionOfABucketIsFoundOnce(t *testing.T) {
	for _, refusal := range []struct {
		status   int
		code     string
		requests int64
	}{{301, "PermanentRedirect", 3}, {307, "TemporaryRedirect", 3}, {400, "AuthorizationHeaderMalformed", 4}} {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1); strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/s3/") {
				fmt.Fprint(w, "rows")
				return
			}
			if refusal.status != 400 || r.Method == http.MethodHead {
				w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			}
			w.WriteHeader(refusal.status)
			fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", refusal.code)
		}))
		defer server.Close()
		testenv.Setenv(t, append(someone.Environment(server.URL), "AWS_REGION=", "AWS_DEFAULT_REGION="))
		for range 2 {
			if got, err := files.Get(t.Context(), "s3://lake/a"); string(got) != "rows" {
				t.Errorf("after %s, got %q and %v", refusal.code, got, err)
			}
		}
		if requests.Load() != refusal.requests {
			t.Errorf("%s took %d requests", refusal.code, requests.Load())
		}
	}
}

func TestAWebPageIsNoBucket(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><p>Welcome</p></html>") }))
	defer server.Close()
	testenv.Setenv(t, append(someone.Environment(server.URL), "AWS_MAX_ATTEMPTS=1"))
	_, err := files.List(t.Context(), "s3://lake")
	wantFailure(t, err, errs.IOError, "not S3's")
	wantFailure(t, files.ReadAt(t.Context(), files.File{Path: "s3://lake/a"}, make([]byte, 2), 1), errs.IOError, "other bytes")
}
