package engine_test

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/pgwire"
)

func TestMain(m *testing.M) {
	executor.ServeIfChild()
	os.Exit(testenv.Run(m))
}

// newFolder returns a path with no links in it, so that Weft reports it as it is given.
func newFolder(t testing.TB) string { return must.Checked(filepath.EvalSymlinks(t.TempDir()))(t) }

func configIn(dir string) engine.Config {
	return engine.Config{Data: filepath.Join(dir, "data"), Allow: []string{dir}, Threads: 2, MemoryBytes: 1e9}
}

// server is an engine behind the real protocol, on loopback.
type server struct {
	engine *engine.Engine
	url    string
	stop   func()
}

func startServer(t testing.TB, config engine.Config) *server {
	t.Helper()
	e := must.Checked(engine.Open(config))(t)
	listener := must.Checked(net.Listen("tcp", "127.0.0.1:0"))(t)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- pgwire.Config{Logger: slog.New(slog.DiscardHandler)}.Serve(ctx, listener, e) }()
	s := &server{engine: e, url: "postgres://weft@" + listener.Addr().String() + "/weft?sslmode=disable"}
	s.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(s.stop)
	return s
}

// connect takes more of the URL's query, such as "&TimeZone=UTC".
func (s *server) connect(t testing.TB, query string, onNotice func(*pgconn.Notice)) (*pgconn.PgConn, error) {
	t.Helper()
	config := must.Checked(pgconn.ParseConfig(s.url + query))(t)
	if onNotice != nil {
		config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { onNotice(n) }
	}
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	if err == nil {
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
	}
	return conn, err
}
