package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

const (
	clusterRows = 30_000
	// restructure makes two layouts, by several tasks in each phase.
	restructure = "STRUCTURE DATASET readings PARTITION BY ts, level WITH (partition_size = '64kB'"
	waiting     = restructure + ")"
	detached    = restructure + ", wait = false)"
)

// testCluster is a store with the dataset readings, and the processes that share it.
type testCluster struct {
	t        *testing.T
	temporal *services.Temporal
	// bucket is nil if the store and the source are local.
	bucket        *testenv.Bucket
	dir           string
	store, source string
	environment   []string
	executors     []*services.Process
}

func newLocalCluster(t *testing.T, temporal *services.Temporal) *testCluster {
	c := &testCluster{t: t, temporal: temporal, dir: withReadings(t, clusterRows), store: t.TempDir()}
	// A scatter can be split only between row groups.
	c.source = filepath.Join(c.dir, "source.parquet")
	c.askDuckDB("COPY (FROM %s) TO %s (ROW_GROUP_SIZE 4096)", filepath.Join(c.dir, "readings.parquet"), c.source)
	return c
}

func newCluster(t *testing.T, temporal *services.Temporal) *testCluster {
	c := newLocalCluster(t, temporal)
	c.bucket = testenv.S3(t)
	c.store, c.source = c.bucket.URL+"/store", c.bucket.PutFile("lake/readings.parquet", c.source)
	return c
}

func (c *testCluster) weft(args ...string) *exec.Cmd {
	cmd := weft(c.t, c.dir, args...)
	cmd.Env = slices.Concat(cmd.Env, c.temporal.Environment(), []string{
		"WEFT_STORE=" + c.store, "WEFT_HEARTBEAT_TIMEOUT=4s", "WEFT_GATHER_BYTES=512kB", "WEFT_THREADS=1", "WEFT_MEMORY_LIMIT=500MB",
		// A request that a test holds then ends only with its process.
		"WEFT_S3_TIMEOUT=10m",
	}, c.environment)
	return cmd
}

// serve starts a server with a data folder of that name, and registers the source if nobody has.
func (c *testCluster) serve(data string, args ...string) (*server, *pgx.Conn) {
	s := startServer(c.t, c.weft(append([]string{"serve", "--listen", "127.0.0.1:0", "--data", data, "--allow", c.source}, args...)...))
	conn := s.connect()
	if value[int](c.t, conn, "SELECT count(*) FROM weft_datasets") == 0 {
		execute(c.t, conn, "CREATE DATASET readings FROM "+types.QuoteText(c.source))
	}
	return s, conn
}

// addExecutor returns once the executor is listed. Its requests to S3 bear its place in executors.
func (c *testCluster) addExecutor(args ...string) *services.Process {
	c.t.Helper()
	cmd := c.weft(append([]string{"executor", "--data", filepath.Join(c.dir, "scratch")}, args...)...)
	cmd.Env = append(cmd.Env, fmt.Sprint("AWS_SDK_UA_APP_ID=executor", len(c.executors)))
	e, err := services.Start(cmd, c.t.TempDir())
	must.Check(c.t, err)
	c.t.Cleanup(func() {
		if e.Stop(); c.t.Failed() {
			c.t.Logf("the log of executor %d:\n%s", e.PID(), e.Log())
		}
	})
	c.executors = append(c.executors, e)
	c.awaitLog(e, "taking tasks")
	return e
}

func (c *testCluster) awaitLog(e *services.Process, pattern string) []string {
	c.t.Helper()
	var match []string
	must.Check(c.t, e.Await(c.t.Context(), func(context.Context) error {
		if match = regexp.MustCompile(pattern).FindStringSubmatch(e.Log()); match == nil {
			return errors.New("it has not logged " + pattern)
		}
		return nil
	}))
	return match
}

func (c *testCluster) signal(e *services.Process, signal syscall.Signal) {
	must.Check(c.t, syscall.Kill(e.PID(), signal))
}

func (c *testCluster) awaitJob(conn *pgx.Conn, id int, column, want string) {
	c.t.Helper()
	eventually(c.t, fmt.Sprintf("job %d has the %s %s", id, column, want), func() bool {
		got := value[[]string](c.t, conn, "SELECT ARRAY["+column+", state, coalesce(error, '')] FROM weft_jobs WHERE id = $1", id)
		if got[0] != want && got[1] != "running" {
			c.t.Fatalf("job %d has ended with %q, and never had the %s %s", id, got, column, want)
		}
		return got[0] == want
	})
}

// inBackground runs a statement on a connection of its own. The result has its notices too.
func (c *testCluster) inBackground(s *server, sql string) (conn *pgx.Conn, result func() (notices string, err error)) {
	config, err := pgx.ParseConfig(s.url())
	must.Check(c.t, err)
	var notices string
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { notices += n.Message + "\n" }
	conn, err = pgx.ConnectConfig(c.t.Context(), config)
	must.Check(c.t, err)
	socket, done := conn.PgConn().Conn(), make(chan error, 1)
	c.t.Cleanup(func() { _ = socket.Close() })
	go func() {
		_, err := conn.Exec(context.Background(), sql)
		done <- err
	}()
	return conn, func() (string, error) {
		err := <-done
		return notices, err
	}
}

func (c *testCluster) openStore() store.Store {
	files, err := store.Open(c.t.Context(), c.store)
	must.Check(c.t, err)
	return files
}

func (c *testCluster) keysBelow(folder string) (keys []string) {
	objects, err := c.openStore().List(c.t.Context(), folder)
	must.Check(c.t, err)
	for _, object := range objects {
		keys = append(keys, object.Key)
	}
	return keys
}

// wantWhole checks that each layout's folder has just the files of its cells, that these hold the source's rows, and that no job
// has left its scratch files.
func (c *testCluster) wantWhole(conn *pgx.Conn, version, layouts int) {
	c.t.Helper()
	equal(c.t, value[int](c.t, conn, "SELECT version FROM weft_datasets WHERE name = 'readings'"), version)
	equal(c.t, value[string](c.t, conn, "SELECT count(*) || ' ' || sum(id) FROM readings"), fmt.Sprint(clusterRows, clusterRows*(clusterRows-1)/2))
	rows, _ := conn.Query(c.t.Context(), "SELECT array_agg(DISTINCT file ORDER BY file) FROM dataset_cells('readings') GROUP BY layout")
	byLayout, err := pgx.CollectRows(rows, pgx.RowTo[[]string])
	must.Check(c.t, err)
	equal(c.t, len(byLayout), layouts)
	files := c.openStore()
	for _, keys := range byLayout {
		copies := c.t.TempDir()
		for i := range keys {
			keys[i] = strings.TrimPrefix(keys[i], c.store+"/")
			data, err := files.Get(c.t.Context(), keys[i])
			must.Check(c.t, errors.Join(err, os.WriteFile(filepath.Join(copies, path.Base(keys[i])), data, 0o666)))
		}
		equal(c.t, fmt.Sprint(c.keysBelow(path.Dir(keys[0]))), fmt.Sprint(keys))
		equal(c.t, c.askDuckDB(countDifferences, copies+"/*.parquet", filepath.Join(c.dir, "readings.parquet")), "[[0]]")
	}
	for _, key := range c.keysBelow("data") {
		if strings.Contains(key, "/scratch/") {
			c.t.Errorf("%s was left behind", key)
		}
	}
}

const countDifferences = "SELECT count(*) FROM ((FROM %s EXCEPT ALL FROM %s) UNION ALL (FROM %[2]s EXCEPT ALL FROM %[1]s))"

// askDuckDB runs a statement about two local paths.
func (c *testCluster) askDuckDB(format, first, second string) string {
	rows, err := ducktest.Connect(c.t).All(c.t.Context(), fmt.Sprintf(format, types.QuoteText(first), types.QuoteText(second)))
	must.Check(c.t, err)
	return fmt.Sprint(rows)
}

// leavesNoTrace structures readings, and checks that attempt then changes none of its files.
func (c *testCluster) leavesNoTrace(conn *pgx.Conn, attempt func()) {
	c.t.Helper()
	execute(c.t, conn, "STRUCTURE DATASET readings PARTITION BY id")
	before := c.keysBelow("data")
	attempt()
	equal(c.t, strings.Join(c.keysBelow("data"), "\n"), strings.Join(before, "\n"))
	c.wantWhole(conn, 2, 1)
}
