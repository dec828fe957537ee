package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

// lake is a temporary folder, or a bucket, and a DuckDB to fill and read it with.
type lake struct {
	*testing.T
	dir     string
	bucket  *testenv.Bucket
	conn    *duck.Conn
	options source.Options
}

func newLake(t *testing.T) *lake {
	return &lake{T: t, dir: must.Value(filepath.EvalSymlinks(t.TempDir())), conn: ducktest.Connect(t)}
}

func newBucketLake(t *testing.T) *lake {
	l := newLake(t)
	l.bucket = testenv.S3(t)
	l.dir = l.bucket.URL
	return l
}

// onDiskAndS3 holds both to the same rules.
func onDiskAndS3(t *testing.T, test func(l *lake)) {
	t.Run("disk", func(t *testing.T) { test(newLake(t)) })
	t.Run("s3", func(t *testing.T) { test(newBucketLake(t)) })
}

func (l *lake) remove(name string) {
	if l.bucket != nil {
		l.bucket.Delete(name)
	} else {
		must.Succeed(os.Remove(l.path(name)))
	}
}

func (l *lake) path(name string) string { return l.dir + "/" + name }

func (l *lake) write(name string, data []byte) {
	if l.bucket != nil {
		l.bucket.Put(name, data)
		return
	}
	must.Succeed(os.MkdirAll(filepath.Dir(l.path(name)), 0o777))
	must.Succeed(os.WriteFile(l.path(name), data, 0o666))
}

func (l *lake) parquet(query string) []byte {
	path := filepath.Join(l.TempDir(), "made.parquet")
	must.Value(l.conn.Exec(l.Context(), fmt.Sprintf("COPY (%s) TO %s (ROW_GROUP_SIZE 2048)", query, types.QuoteText(path))))
	return must.Value(os.ReadFile(path))
}

func (l *lake) put(name, query string) { l.write(name, l.parquet(query)) }

func (l *lake) discover(location string) (*manifest.Manifest, []manifest.SourceFile) {
	l.Helper()
	if !filepath.IsAbs(location) && !strings.HasPrefix(location, "s3://") {
		location = l.path(location)
	}
	src, columns, files, err := source.Discover(l.Context(), l.conn, location, &l.options)
	if err != nil {
		l.Fatal(err)
	}
	return &manifest.Manifest{Source: src, Columns: columns}, files
}

func (l *lake) rows(query string) string {
	l.Helper()
	rows, err := l.conn.All(l.Context(), query)
	if err != nil {
		l.Fatalf("%s: %v", query, err)
	}
	return fmt.Sprint(rows)
}

func (l *lake) wantRows(query, want string) {
	l.Helper()
	if got := l.rows(query); got != want {
		l.Errorf("%s\ngave %s, want %s", query, got, want)
	}
}

func (l *lake) wantFiles(location string, want ...string) {
	l.Helper()
	_, files := l.discover(location)
	var got []string
	for _, file := range files {
		got = append(got, strings.TrimPrefix(file.Path, l.path("")))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		l.Errorf("%s has %q, want %q", location, got, want)
	}
}

func (l *lake) wantRefusal(location, code string, phrases ...string) {
	l.Helper()
	_, _, _, err := source.Discover(l.Context(), l.conn, location, &l.options)
	l.wantError(err, code, phrases...)
}

func (l *lake) wantError(err error, code string, phrases ...string) {
	l.Helper()
	if !errs.Has(err, code) {
		l.Errorf("got %#v, want %s with %q", err, code, phrases)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			l.Errorf("%q lacks %q", err, phrase)
		}
	}
}
