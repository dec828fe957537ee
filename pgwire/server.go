package pgwire

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

// Config is how a server is set up. Every zero value has a default.
type Config struct {
	Logger *slog.Logger
	// Certificate lets clients ask for TLS.
	Certificate    *tls.Certificate
	MaxConnections int
	// Stall is how long a client may keep a statement waiting, by reading or by sending nothing.
	Stall time.Duration
	// Drain is how long running statements may go on once the server is told to stop.
	Drain time.Duration
}

// The defaults of a Config.
const (
	DefaultMaxConnections = 100
	DefaultStall          = 10 * time.Minute
	DefaultDrain          = 5 * time.Second
)

const (
	maxMessageBytes = 64 << 20
	// maxLoginBytes bounds each message of a client that has not authenticated.
	maxLoginBytes = 10_000
	loginTimeout  = 30 * time.Second
	// spareArrivals is how many more sockets than sessions may be logging in.
	spareArrivals = 100

	acceptRetryDelay = 100 * time.Millisecond
	// farewellTimeout is how long a connection that is ending waits for its client to read why.
	farewellTimeout = time.Second
)

var (
	errShutdown = errs.New(errs.AdminShutdown, "terminating connection because the server is shutting down")
	errCrowded  = errs.New(errs.TooManyConnections, "too many clients are logging in at once").WithHint("Connect again.")
)

type server struct {
	Config
	backend      Backend
	messageBytes int
	loginTimeout time.Duration
	maxArrivals  int
	// saltKey makes up the salts of users who do not exist.
	saltKey []byte
	// stopping ends when no more statements may start.
	stopping context.Context

	mu sync.Mutex
	// arrivals have not authenticated yet. The oldest is first.
	arrivals []*conn
	conns    map[uint32]*conn
	lastID   uint32
}

// Serve answers clients until ctx ends, and closes the listener. It returns when every session is closed.
func (c Config) Serve(ctx context.Context, listener net.Listener, backend Backend) error {
	return newServer(backend, c).serve(ctx, listener)
}

func newServer(backend Backend, c Config) *server {
	c.Logger, c.MaxConnections = cmp.Or(c.Logger, slog.Default()), cmp.Or(c.MaxConnections, DefaultMaxConnections)
	c.Stall, c.Drain = cmp.Or(c.Stall, DefaultStall), cmp.Or(c.Drain, DefaultDrain)
	return &server{
		Config: c, backend: backend, saltKey: []byte(rand.Text()), conns: map[uint32]*conn{},
		messageBytes: maxMessageBytes, loginTimeout: loginTimeout, maxArrivals: c.MaxConnections + spareArrivals,
	}
}

func (s *server) serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	s.stopping = ctx
	context.AfterFunc(ctx, func() { _ = listener.Close() })

	connCtx, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abort(nil)
	var running sync.WaitGroup
	err := s.accept(ctx, listener, func(socket net.Conn) {
		c := newConn(connCtx, s, socket)
		s.arrive(c)
		running.Go(c.serve)
	})

	stop()
	deadline := time.AfterFunc(s.Drain, func() { abort(errShutdown) })
	defer deadline.Stop()
	running.Wait()
	return err
}

func (s *server) accept(ctx context.Context, listener net.Listener, handle func(net.Conn)) error {
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			handle(socket)
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return fmt.Errorf("accepting connections: %w", err)
		default:
			// Running out of file descriptors passes when a connection closes.
			s.Logger.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptRetryDelay)
		}
	}
}

// arrive makes room by dropping the oldest arrival, so that silent sockets cannot lock users out.
func (s *server) arrive(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.arrivals) >= s.maxArrivals {
		s.arrivals[0].hangUp(errCrowded)
		s.arrivals = slices.Delete(s.arrivals, 0, 1)
	}
	s.arrivals = append(s.arrivals, c)
}

// admit gives an authenticated client a place, and the id by which a cancel request finds it.
func (s *server) admit(c *conn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.conns) >= s.MaxConnections {
		return errs.New(errs.TooManyConnections, "sorry, too many clients already").
			WithDetail("The server takes %d connections.", s.MaxConnections).
			WithHint("Close some, or start the server with a higher --max-connections.")
	}
	s.forgetArrival(c)
	for c.id == 0 || s.conns[c.id] != nil {
		// Clients hold the id in a signed integer.
		s.lastID = (s.lastID + 1) % (1 << 31)
		c.id = s.lastID
	}
	s.conns[c.id] = c
	return nil
}

func (s *server) forgetArrival(c *conn) {
	s.arrivals = slices.DeleteFunc(s.arrivals, func(other *conn) bool { return other == c })
}

func (s *server) leave(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgetArrival(c)
	delete(s.conns, c.id)
}

func (s *server) cancel(request *pgproto3.CancelRequest) {
	s.mu.Lock()
	c := s.conns[request.ProcessID]
	s.mu.Unlock()
	if c == nil || subtle.ConstantTimeCompare(c.secret[:], request.SecretKey) != 1 {
		return
	}
	if cancel := c.cancelMessage.Load(); cancel != nil {
		(*cancel)()
	}
}
