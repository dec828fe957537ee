// Package acceptance tests structuring and the table functions end to end, with DuckDB on the source as the judge.
package acceptance

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/pgwire"
)

func TestMain(m *testing.M) {
	executor.ServeIfChild(withFaults)
	os.Exit(testenv.Run(m))
}

// A lab is an engine in this process, and a DuckDB beside it that shares nothing with it but files.
type lab struct {
	*testing.T
	dir     string
	session pgwire.Session
	judge   *duck.Conn
	// bucket is nil unless the store is on S3.
	bucket *testenv.Bucket
	// restart opens the engine again, and connect gives a lab with another session. They are not for a subtest.
	restart func()
	connect func() *lab
}

// inMemory is the gatherBytes that forces no scatter.
const inMemory = 0

func newLab(t *testing.T, gatherBytes int64) *lab { return newLabFor(t, gatherBytes, nil) }

// newLabFor is for a client that hears notices.
func newLabFor(t *testing.T, gatherBytes int64, notify func(pgwire.Notice)) *lab {
	return openLab(t, nil, engine.Config{GatherBytes: gatherBytes}, notify)
}

// openLab keeps the store in a bucket, unless that is nil.
func openLab(t *testing.T, bucket *testenv.Bucket, config engine.Config, notify func(pgwire.Notice)) *lab {
	l := &lab{T: t, dir: t.TempDir(), bucket: bucket}
	if config.Data, config.AllowAll, config.Threads, config.MemoryBytes = l.path("data"), true, 2, 2e9; bucket != nil {
		config.Store = bucket.URL + "/store"
	}
	var e *engine.Engine
	start := func() {
		var err error
		e, err = engine.Open(config)
		must.Check(l, err)
		l.session, err = e.Connect(t.Context(), pgwire.Client{Parameters: map[string]string{"timezone": "UTC"}, Notify: notify})
		must.Check(l, err)
	}
	stop := func() { must.Check(l, errors.Join(l.session.Close(), e.Close())) }
	start()
	t.Cleanup(stop)
	l.restart = func() { stop(); start() }
	l.connect = func() *lab {
		other := *l
		var err error
		other.session, err = e.Connect(t.Context(), pgwire.Client{})
		must.Check(l, err)
		t.Cleanup(func() { must.Check(l, other.session.Close()) })
		return &other
	}

	l.judge = ducktest.ConnectOneThread(t)
	l.duck("SET TimeZone = 'UTC'")
	return l
}

// run is a subtest in the same lab.
func (l *lab) run(name string, test func(*lab)) {
	l.Run(name, func(t *testing.T) { test(&lab{T: t, dir: l.dir, session: l.session, judge: l.judge, bucket: l.bucket}) })
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

// try runs one statement in Weft.
func (l *lab) try(text string) (all [][]any, err error) {
	defer func() {
		if err != nil {
			l.session.Fail()
		}
	}()
	statements, err := l.session.Parse(l.Context(), text)
	if err != nil {
		return nil, err
	}
	result, err := l.session.Execute(l.Context(), statements[0], nil)
	if err != nil {
		return nil, err
	}
	for {
		rows, err := result.Next()
		if errors.Is(err, io.EOF) {
			return all, result.Close()
		} else if err != nil {
			return nil, errors.Join(err, result.Close())
		}
		all = append(all, rows...)
	}
}

// weft runs a statement that must succeed.
func (l *lab) weft(format string, args ...any) [][]any {
	l.Helper()
	text := fmt.Sprintf(format, args...)
	rows, err := l.try(text)
	if err != nil {
		l.Fatalf("%s\n%v", text, err)
	}
	return rows
}

var dialects = []string{"postgres", "duckdb"}

// speak sets the dialect. The planner gets PostgreSQL's statements lowered, and DuckDB's as they were written.
func (l *lab) speak(dialect string) { l.weft("SET weft.dialect = '%s'", dialect) }

// copyPlain makes the table plain with a source's own types, which PostgreSQL's dialect would change.
func (l *lab) copyPlain(source string) {
	l.Helper()
	dialect := l.weft("SHOW weft.dialect")[0][0].(string)
	l.speak("duckdb")
	l.weft("DROP TABLE IF EXISTS plain CASCADE")
	l.weft("CREATE TABLE plain AS SELECT * FROM read_parquet('%s')", source)
	l.speak(dialect)
}

// duck runs a statement in the judge.
func (l *lab) duck(format string, args ...any) [][]any {
	l.Helper()
	text := fmt.Sprintf(format, args...)
	rows, err := l.judge.All(l.Context(), text)
	if err != nil {
		l.Fatalf("%s\n%v", text, err)
	}
	return rows
}

// write makes a source file with small row groups from a select list over i, and returns its path.
func (l *lab) write(name string, rows int, selected string) string {
	l.Helper()
	path := l.path(name + ".parquet")
	l.duck("COPY (SELECT %s FROM range(%d) t(i)) TO '%s' (ROW_GROUP_SIZE 4096, GEOPARQUET_VERSION 'NONE')", selected, rows, path)
	return path
}

// publish returns the location from which Weft is to read a file: a copy in the lab's bucket, if it has one.
func (l *lab) publish(path string) string {
	if l.bucket == nil {
		return path
	}
	return l.bucket.PutFile("sources/"+filepath.Base(path), path)
}

// read is the row of weft_last_query.
type read struct {
	layout                                  any
	total, summarized, scanned, rowsScanned int64
}

func (l *lab) lastRead() read {
	l.Helper()
	row := l.weft("SELECT layout, cells_total, cells_summarized, cells_scanned, rows_scanned FROM weft_last_query")[0]
	return read{row[0], row[1].(int64), row[2].(int64), row[3].(int64), row[4].(int64)}
}
