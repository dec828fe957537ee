package scan_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

const lakeFiles = 7

// lake puts small files here and in the bucket. One has its columns in another order, and of another type.
func (l *lab) lake() (local, remote scan.Request) {
	for n := range lakeFiles {
		name, columns := fmt.Sprintf("lake/%d.parquet", n), "i, hash(i) AS a, {'s': 'row ' || i % 5, 'l': [i]} AS b, hash(i, 2) AS c"
		if n == 2 {
			columns = "hash(i, 2) AS c, hash(i) AS a, {'s': 'other', 'l': [i]} AS b, i::INT AS i"
		}
		query := fmt.Sprintf("SELECT %s FROM range(%d, %d) t(i)", columns, n*7000, (n+1)*7000)
		l.bucket.PutFile(name, l.write(name, query, ", ROW_GROUP_SIZE 2048, COMPRESSION zstd"))
	}
	return l.discover(l.path("lake")), l.discover(l.bucket.URL + "/lake/")
}

func TestSmallFilesAreReadTogether(t *testing.T) {
	l := newLab(t, roomy)
	local, remote := l.lake()
	for _, r := range []scan.Request{local, remote} {
		r.Files[lakeFiles-1].Groups = []int{1, 3}
	}
	for _, query := range []string{"SELECT * FROM ROWS", "SELECT b FROM ROWS", "SELECT c, i FROM ROWS", digest} {
		l.wantSame(local, remote, query)
	}
	l.bucket.Delete("lake/4.parquet")
	l.wantError(remote, digest, errs.UndefinedFile, remote.Files[4].Path)
}

func TestFilesThatAreReadTogetherAreFetchedTogether(t *testing.T) {
	l := newLab(t, roomy)
	local, remote := l.lake()
	// These have the same columns, and so make one piece.
	local.Files, remote.Files = local.Files[3:], remote.Files[3:]
	l.wantSame(local, remote, "SELECT count(*) FROM ROWS")
	var waiting atomic.Int64
	together := make(chan struct{})
	l.bucket.SetRule(func(*http.Request) services.Fault {
		if waiting.Add(1) == int64(len(remote.Files)) {
			close(together)
		}
		select {
		case <-together:
			return services.Pass
		case <-time.After(time.Minute):
			t.Errorf("only %d requests came together", waiting.Load())
			return services.Deny
		}
	})
	if l.wantSame(local, remote, "SELECT max(a) FROM ROWS"); waiting.Load() == 0 {
		t.Error("nothing was fetched")
	}
}

func TestADamagedLayoutFileIsNamedAndNotKept(t *testing.T) {
	l := newLab(t, roomy)
	local, remote := l.lake()
	local.Files, remote.Files, remote.Stored = local.Files[3:], remote.Files[3:], true
	for i, file := range remote.Files {
		remote.Files[i] = scan.StoredFile(file.Path, store.Ref{Size: file.Size})
	}
	const name, query = "lake/5.parquet", "SELECT sum(i) FROM ROWS"
	data, err := os.ReadFile(l.path(name))
	must.Check(l, err)
	clear(data[4:2000])
	l.wantError(remote, query, errs.DataCorrupted, l.bucket.Put(name, data))
	l.bucket.PutFile(name, l.path(name))
	l.wantSame(local, remote, query)
}

func TestARepeatedScanUsesItsWorkFilesAgain(t *testing.T) {
	l := newLab(t, roomy)
	local, remote := l.numbers("a.parquet", 200_000, 20_480)
	l.wantSame(local, remote, digest)
	for _, path := range l.cached() {
		if filepath.Ext(path) != ".work" {
			must.Check(l, os.Remove(path))
		}
	}
	if got := l.traffic(func() { l.wantSame(local, remote, digest) }); got.BytesRead > 1 {
		t.Errorf("it took %+v", got)
	}
	l.wantSame(local, remote, "SELECT bit_xor(a), bit_xor(b) FROM ROWS")
	for _, groups := range [][]int{{1, 2}, {1, 3}} {
		local.Files[0].Groups, remote.Files[0].Groups = groups, groups
		l.wantSame(local, remote, digest)
	}
	must.Check(l, os.RemoveAll(l.path("cache")))
	l.wantSame(local, remote, digest)
}

func TestTheCacheMayBeClearedUnderACursor(t *testing.T) {
	const rows = 600_000
	l := newLab(t, roomy)
	l.scanner = scan.New(scan.Config{Dir: l.path("cache"), CacheBytes: roomy, Threads: 1})
	l.Cleanup(l.scanner.Close)
	local, remote := l.numbers("a.parquet", rows, 40_960)
	l.wantSame(local, remote, "SELECT max(a) FROM ROWS")
	result, err := l.conn.Query(t.Context(), l.on(l.conn, remote, "SELECT a FROM ROWS"))
	must.Check(l, err)
	defer result.Close()
	must.Check(l, result.Await(t.Context()))
	must.Check(l, os.Rename(l.path("cache"), l.path("gone")))
	for seen := 0; seen < rows; {
		chunk, err := result.Next(t.Context())
		if chunk == nil {
			t.Fatalf("the scan ended after %d rows: %v", seen, err)
		}
		seen += chunk.Len
	}
}

func TestAStalledCursorHoldsNoCore(t *testing.T) {
	l := newLab(t, roomy)
	l.scanner = scan.New(scan.Config{Dir: l.path("one"), CacheBytes: 1, Threads: 1})
	l.Cleanup(l.scanner.Close)
	local, remote := l.numbers("a.parquet", 600_000, 40_960)
	for range 2 {
		stalled := l.connect()
		result, err := stalled.Query(t.Context(), l.on(stalled, remote, "SELECT * FROM ROWS"))
		must.Check(l, err)
		defer result.Close()
		must.Check(l, result.Await(t.Context()))
	}
	l.wantSame(local, remote, "SELECT count(*), bit_xor(x.a), bit_xor(y.c) FROM ROWS x JOIN ROWS y USING (i)")
}
