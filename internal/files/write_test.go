package files_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const partBytes = 8 << 20

func upload(ctx context.Context, url string, data []byte) error {
	u, err := files.Create(ctx, url)
	if err != nil {
		return err
	}
	defer u.Abort()
	for piece := range slices.Chunk(data, 1_000_003) {
		if _, err := u.Write(piece); err != nil {
			return err
		}
	}
	return u.Commit()
}

func wantObject(t *testing.T, url string, data []byte) {
	t.Helper()
	listed := must.Value(files.List(t.Context(), url))
	got := make([]byte, listed[0].Size)
	if err := files.ReadAt(t.Context(), listed[0], got, 0); err != nil || !bytes.Equal(got, data) {
		t.Errorf("read back %d bytes for %d, or other ones: %v", len(got), len(data), err)
	}
}

func TestUploadsTakeFewRequests(t *testing.T) {
	bucket := testenv.S3(t)
	for _, checksums := range []string{"when_supported", "when_required"} {
		t.Setenv("AWS_REQUEST_CHECKSUM_CALCULATION", checksums)
		for size, requests := range map[int]int64{0: 1, partBytes: 1, partBytes + 1: 4} {
			var meter files.Meter
			data := noise(size, 1)
			wantError(t, upload(files.WithMeter(t.Context(), &meter), bucket.URL+"/a", data), nil)
			if got := meter.Traffic(); got.Requests != requests || got.BytesWritten < int64(size) || got.BytesWritten > int64(size)+1000 {
				t.Errorf("%d bytes took %+v", size, got)
			}
			wantObject(t, bucket.URL+"/a", data)
		}
	}
}

func TestAnUploadOutlastsFaults(t *testing.T) {
	bucket, data := testenv.S3(t), noise(2*partBytes+5, 1)
	parts := services.InTurn(services.SlowDown, services.Reset, services.LoseReply).On(http.MethodPut)
	ends := services.InTurn(services.SlowDown, services.Pass, services.LoseReply).On(http.MethodPost)
	bucket.SetRule(func(r *http.Request) services.Fault { return max(parts(r), ends(r)) })
	wantError(t, upload(t.Context(), bucket.URL+"/a", data), nil)
	wantObject(t, bucket.URL+"/a", data)
}

func TestAFailedUploadLeavesTheOldObjectAndNoParts(t *testing.T) {
	bucket, data := testenv.S3(t), noise(partBytes+5, 1)
	url := bucket.Put("a", []byte("old"))
	for failing := range 4 {
		for _, cancelled := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			faults := services.InTurn(append(make([]services.Fault, failing), services.Deny)...)
			bucket.SetRule(func(r *http.Request) services.Fault {
				fault := faults(r)
				if fault == services.Deny && cancelled {
					cancel()
					return []services.Fault{services.Pass, services.Stall}[min(failing, 1)]
				}
				return fault
			})
			wantError(t, upload(ctx, url, data), map[bool]error{false: fs.ErrPermission, true: context.Canceled}[cancelled])
			cancel()
			wantObject(t, url, []byte("old"))
			if left := bucket.Unfinished(); left > 0 {
				t.Fatalf("a failure of request %d left %d uploads", failing, left)
			}
		}
	}
}

// S3 refuses a body that does not match this header. SeaweedFS does not look.
func TestEachBodyHasASignedChecksum(t *testing.T) {
	bucket := testenv.S3(t)
	var checked atomic.Int64
	bucket.SetRule(services.Rule(func(r *http.Request) services.Fault {
		body := must.Value(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		sum := binary.BigEndian.AppendUint32(nil, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
		if r.Header.Get("X-Amz-Checksum-Crc32c") == base64.StdEncoding.EncodeToString(sum) &&
			strings.Contains(r.Header.Get("Authorization"), "x-amz-checksum-crc32c") && r.Header.Get("X-Amz-Content-Sha256") == "UNSIGNED-PAYLOAD" {
			checked.Add(1)
		}
		return services.Pass
	}).On(http.MethodPut))
	for _, size := range []int{100, partBytes + 1} {
		wantError(t, upload(t.Context(), bucket.URL+"/a", noise(size, 1)), nil)
	}
	if checked.Load() != 3 {
		t.Errorf("%d of 3 bodies had one", checked.Load())
	}
}

func TestPutIfAbsentKnowsItsOwnWrite(t *testing.T) {
	bucket, data := testenv.S3(t), []byte("the same for every writer")
	t.Setenv("AWS_MAX_ATTEMPTS", "3")
	for name, faults := range map[string][]services.Fault{
		"reply lost":      {services.LoseReply},
		"conflict":        {services.Conflict, services.Conflict},
		"all else failed": {services.LoseReply, services.SlowDown, services.Reset},
	} {
		for _, want := range []error{nil, fs.ErrExist} {
			if bucket.SetRule(services.InTurn(faults...)); want != nil && len(faults) == 3 {
				wantFailure(t, files.PutIfAbsent(t.Context(), bucket.URL+"/"+name, data), errs.IOError, "connection")
			} else {
				wantError(t, files.PutIfAbsent(t.Context(), bucket.URL+"/"+name, data), want)
			}
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	bucket.SetRule(func(*http.Request) services.Fault { cancel(); return services.Pass })
	wantError(t, files.PutIfAbsent(ctx, bucket.URL+"/cancelled on its way", data), nil)
}
