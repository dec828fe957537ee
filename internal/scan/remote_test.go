package scan_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv/must"
)

const digest = "SELECT count(*), bit_xor(a), bit_xor(c) FROM ROWS"

func TestOnlyWhatIsReadIsFetched(t *testing.T) {
	const chunk, slack = 8 * 20_480, 16 << 10
	l := newLab(t, roomy)
	local, remote := l.numbers("a.parquet", 10*20_480, 20_480)
	local.Files[0].Groups, remote.Files[0].Groups = []int{2, 3, 7}, []int{2, 3, 7}
	if got := l.traffic(func() { l.rows(l.on(l.conn, remote, "EXPLAIN SELECT * FROM ROWS")) }); got.Requests > 0 {
		t.Errorf("EXPLAIN took %+v", got)
	}
	for _, c := range []struct {
		query            string
		requests, chunks int64
	}{
		{"SELECT count(*) FROM ROWS", 1, 0},
		{"SELECT bit_xor(a) FROM ROWS", 3, 3},
		// The one request asks whether the file has changed.
		{"SELECT max(a) FROM ROWS", 1, 0},
		{"SELECT max(a), max(b), max(c) FROM ROWS", 3, 6},
	} {
		got := l.traffic(func() { l.wantSame(local, remote, c.query) })
		if got.Requests != c.requests || got.BytesRead < c.chunks*chunk || got.BytesRead > c.chunks*chunk+slack {
			t.Errorf("%s took %+v, want %d requests for %d chunks", c.query, got, c.requests, c.chunks)
		}
	}
	remote.Files[0].Picks = []format.Pick{{Block: 5, Rows: []int64{77}}}
	if got := l.traffic(func() { l.rows(l.on(l.conn, remote, "SELECT * FROM ROWS")) }); got.Requests != 1 || got.BytesRead > 4*chunk+slack {
		t.Errorf("one row took %+v", got)
	}
}

func TestASmallFileTakesOneRequest(t *testing.T) {
	l := newLab(t, 1)
	local, remote := l.numbers("a.parquet", 50_000, 4096)
	if got := l.traffic(func() { l.wantSame(local, remote, "SELECT bit_xor(COLUMNS(*)) FROM ROWS") }); got.Requests != 1 {
		t.Errorf("it took %+v", got)
	}
}

func TestALimitStopsFetching(t *testing.T) {
	l := newLab(t, roomy)
	_, remote := l.numbers("a.parquet", 2_000_000, 65_536)
	got := l.traffic(func() {
		result, err := l.conn.Query(t.Context(), l.on(l.conn, remote, "SELECT * FROM ROWS LIMIT 5"))
		must.Check(l, err)
		must.Check(l, result.Await(t.Context()))
		result.Close()
		l.rows("SELECT 1")
	})
	if got.BytesRead > remote.Files[0].Size/3 {
		t.Errorf("it took %+v of %d bytes", got, remote.Files[0].Size)
	}
}

func (l *lab) diskBytes() (bytes int64) {
	for _, path := range l.cached() {
		if info, err := os.Stat(path); err == nil {
			bytes += min(info.Size(), 512*info.Sys().(*syscall.Stat_t).Blocks)
		}
	}
	return bytes
}

func TestScansLargerThanTheCacheRunSideBySide(t *testing.T) {
	// Even one row group is larger than the cache.
	const cacheBytes = 400_000
	l := newLab(t, cacheBytes)
	local, remote := l.numbers("a.parquet", 600_000, 40_960)
	stalled := l.connect()
	result, err := stalled.Query(t.Context(), l.on(stalled, remote, "SELECT * FROM ROWS"))
	must.Check(l, err)
	must.Check(l, result.Await(t.Context()))

	const join = "SELECT count(*), bit_xor(x.a), bit_xor(y.c) FROM ROWS x JOIN ROWS y USING (i)"
	want := l.rows(l.on(l.conn, local, join))
	must.Check(l, parallel.Each(t.Context(), 4, 4, func(ctx context.Context, _, _ int) error {
		conn := l.connect()
		rows, err := conn.All(ctx, l.on(conn, remote, join))
		if err == nil && fmt.Sprint(rows) != want {
			err = fmt.Errorf("got %v, want %s", rows, want)
		}
		return err
	}))
	for rows := 0; rows < 600_000; {
		chunk, err := result.Next(t.Context())
		if chunk == nil {
			t.Fatalf("the stalled scan ended after %d rows: %v", rows, err)
		}
		rows += chunk.Len
	}
	result.Close()
	stalled.Close()
	if bytes := l.diskBytes(); bytes > cacheBytes {
		t.Errorf("the cache holds %d bytes", bytes)
	}
}

func TestTheCacheStaysInItsBoundDuringAScan(t *testing.T) {
	const cacheBytes = 12 << 20
	l := newLab(t, cacheBytes)
	local, remote := l.numbers("a.parquet", 1_000_000, 20_480)
	var mu sync.Mutex
	var most int64
	l.bucket.SetRule(func(*http.Request) services.Fault {
		mu.Lock()
		defer mu.Unlock()
		most = max(most, l.diskBytes())
		return services.Pass
	})
	l.wantSame(local, remote, "SELECT bit_xor(COLUMNS(*)) FROM ROWS")
	// The files are not all measured at one instant.
	if most < cacheBytes/2 || most > cacheBytes+cacheBytes/4 {
		t.Errorf("the cache held %d bytes", most)
	}
}

func TestTheCacheOutlivesItsProcessAndHeals(t *testing.T) {
	l := newLab(t, roomy)
	local, remote := l.numbers("a.parquet", 200_000, 20_480)
	l.wantSame(local, remote, digest)
	l.restart(roomy)
	if got := l.traffic(func() { l.wantSame(local, remote, digest) }); got.Requests != 1 || got.BytesRead > 1 {
		t.Errorf("after a restart it took %+v", got)
	}
	for i, path := range l.cached() {
		data, err := os.ReadFile(path)
		must.Check(l, err)
		switch i % 4 {
		case 0:
			clear(data)
		case 1:
			data = data[:len(data)/2]
		case 2:
			data[len(data)/2] ^= 1
		}
		if must.Check(l, os.WriteFile(path, data, 0o600)); i%4 == 3 {
			must.Check(l, os.Remove(path))
		}
	}
	must.Check(l, os.WriteFile(l.path("cache/1.work"), []byte("left by a crash"), 0o600))
	l.wantSame(local, remote, digest)
	l.restart(roomy)
	if strings.Contains(fmt.Sprint(l.cached()), ".work") {
		t.Errorf("after a restart it holds %v", l.cached())
	}
	if got := l.traffic(func() { l.wantSame(local, remote, digest) }); got.Requests > 2 {
		t.Errorf("once healed it took %+v", got)
	}
}

func TestFaultsThatPassAreRiddenOut(t *testing.T) {
	l := newLab(t, roomy)
	local, remote := l.numbers("a.parquet", 200_000, 20_480)
	l.bucket.SetRule(services.Every(3, services.SlowDown, services.CutBody, services.Reset))
	l.wantSame(local, remote, digest)
}

func TestAStalledScanCanBeCancelled(t *testing.T) {
	l := newLab(t, roomy)
	local, remote := l.numbers("a.parquet", 200_000, 20_480)
	for _, fault := range []services.Fault{services.Stall, services.StallBody} {
		ctx, cancel := context.WithCancel(t.Context())
		var seen atomic.Int64
		l.bucket.SetRule(func(*http.Request) services.Fault {
			if seen.Add(1) == 1 {
				return services.Pass
			}
			defer cancel()
			return fault
		})
		if _, err := l.conn.All(ctx, l.on(l.conn, remote, digest)); !errs.Has(err, errs.QueryCanceled) {
			t.Errorf("got %v", err)
		}
	}
	l.bucket.SetRule(nil)
	l.wantSame(local, remote, digest)
}

func TestASourceThatChangesIsAnError(t *testing.T) {
	l := newLab(t, roomy)
	local, remote := l.numbers("a.parquet", 200_000, 20_480)
	url := remote.Files[0].Path
	l.wantSame(local, remote, "SELECT max(b) FROM ROWS")
	data, err := os.ReadFile(local.Files[0].Path)
	must.Check(l, err)
	data[len(data)/2] ^= 1
	var seen atomic.Int64
	var replace sync.Once
	l.bucket.SetRule(func(*http.Request) services.Fault {
		if seen.Add(1) > 3 {
			replace.Do(func() { l.bucket.Put("a.parquet", data) })
		}
		return services.Pass
	})
	l.wantError(remote, digest, errs.WrongState, url)
	// All of this is in the cache.
	l.wantError(remote, "SELECT max(b) FROM ROWS", errs.WrongState, url)
	l.wantError(remote, "SELECT count(*) FROM ROWS", errs.WrongState, url)
	l.bucket.Delete("a.parquet")
	l.wantError(remote, digest, errs.UndefinedFile, url)

	must.Check(l, os.WriteFile(local.Files[0].Path, data, 0o600))
	local.Files[0].Picks = []format.Pick{{Block: 1, Rows: []int64{1}}}
	l.wantError(local, digest, errs.WrongState, local.Files[0].Path)
}

func TestErrorsNameTheObject(t *testing.T) {
	l := newLab(t, roomy)
	path := l.write("a.parquet", "SELECT i AS a, i AS c FROM range(100000) t(i)", ", COMPRESSION zstd")
	data, err := os.ReadFile(path)
	must.Check(l, err)
	clear(data[4:2000])
	url := l.bucket.Put("a.parquet", data)
	remote := l.discover(url)
	l.wantError(remote, digest, errs.BadFileFormat, url)
	l.bucket.SetRule(services.Always(services.Deny))
	l.wantError(remote, digest, errs.InsufficientPrivilege, url)
}
