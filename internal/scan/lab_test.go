package scan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const roomy = 1 << 30

// A lab has a scanner, and a DuckDB that reads through it and is its judge too.
type lab struct {
	*testing.T
	dir     string
	bucket  *testenv.Bucket
	db      *duck.DB
	conn    *duck.Conn
	scanner *scan.Scanner
}

func newLab(t *testing.T, cacheBytes int64) *lab {
	t.Parallel()
	l := &lab{T: t, dir: t.TempDir(), bucket: testenv.S3(t)}
	var err error
	l.db, err = duck.Open("", map[string]string{"threads": "3"})
	must.Check(l, err)
	t.Cleanup(l.db.Close)
	l.restart(cacheBytes)
	l.conn = l.connect()
	return l
}

// restart takes up what the last scanner left in the cache.
func (l *lab) restart(cacheBytes int64) {
	l.scanner = scan.New(scan.Config{Dir: l.path("cache"), CacheBytes: cacheBytes, Threads: 3})
	l.Cleanup(l.scanner.Close)
}

func (l *lab) connect() *duck.Conn {
	conn, err := l.db.Connect()
	must.Check(l, err)
	l.Cleanup(conn.Close)
	_, err = conn.Exec(l.Context(), "SET TimeZone = 'UTC'")
	must.Check(l, err)
	return conn
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) rows(query string) string {
	l.Helper()
	rows, err := l.conn.All(l.Context(), query)
	if err != nil {
		l.Fatalf("%s\n%v", query, err)
	}
	return fmt.Sprint(rows)
}

// write makes a local Parquet file and returns its path.
func (l *lab) write(name, query, options string) string {
	l.Helper()
	must.Check(l, os.MkdirAll(filepath.Dir(l.path(name)), 0o700))
	l.rows(fmt.Sprintf("COPY (%s) TO '%s' (FORMAT parquet%s)", query, l.path(name), options))
	return l.path(name)
}

// numbers puts a file of 8-byte columns that do not compress, and one of small numbers, both here and in the bucket.
func (l *lab) numbers(name string, rows, groupRows int) (local, remote scan.Request) {
	path := l.write(name, fmt.Sprintf("SELECT i, hash(i) AS a, hash(i, 1) AS b, hash(i, 2) AS c FROM range(%d) t(i)", rows),
		fmt.Sprint(", COMPRESSION uncompressed, ROW_GROUP_SIZE ", groupRows))
	return l.discover(path), l.discover(l.bucket.PutFile(name, path))
}

// discover asks for all of a source.
func (l *lab) discover(location string) scan.Request {
	l.Helper()
	src, columns, listed, err := source.Discover(l.Context(), l.conn, location, nil)
	must.Check(l, err)
	r := scan.Request{Manifest: &manifest.Manifest{Source: src, Columns: columns}}
	for i, file := range listed {
		r.Files = append(r.Files, scan.File{SourceFile: file, Number: i})
	}
	return r
}

// on puts a request's rows in the place of each ROWS in a query.
func (l *lab) on(conn *duck.Conn, r scan.Request, query string) string {
	from, release := l.scanner.Open(l.Context(), conn, r)
	l.Cleanup(release)
	return strings.ReplaceAll(query, "ROWS", "("+from+")")
}

func (l *lab) wantSame(local, remote scan.Request, query string) {
	l.Helper()
	if got, want := l.rows(l.on(l.conn, remote, query)), l.rows(l.on(l.conn, local, query)); got != want {
		l.Errorf("%s of %s\n got %.300s\nwant %.300s", query, remote.Files[0].Path, got, want)
	}
}

func (l *lab) wantError(r scan.Request, query, code, path string) {
	l.Helper()
	_, err := l.conn.All(l.Context(), l.on(l.conn, r, query))
	if !errs.Has(err, code) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), l.path("cache")) {
		l.Errorf("got %v, want an error %s that names %s", err, code, path)
	}
}

// traffic is what the proxy counts while something is done.
func (l *lab) traffic(do func()) files.Traffic {
	before := l.bucket.Traffic()
	do()
	after := l.bucket.Traffic()
	return files.Traffic{Requests: after.Requests - before.Requests, BytesRead: after.BytesRead - before.BytesRead}
}

func (l *lab) cached() []string {
	paths, err := filepath.Glob(l.path("cache/*"))
	must.Check(l, err)
	return paths
}
