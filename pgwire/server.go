package pgwire

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

type limits struct {
	messageBytes int
	// heldBytes bounds the rows that one connection keeps for its suspended portals.
	heldBytes int
	startup   time.Duration
	// drain is how long running statements may go on once the server is told to stop.
	drain time.Duration
}

var defaultLimits = limits{messageBytes: 64 << 20, heldBytes: 128 << 20, startup: 30 * time.Second, drain: 3 * time.Second}

const (
	acceptRetryDelay = 100 * time.Millisecond
	// farewellTimeout is how long a connection that is ending waits for its client to read why.
	farewellTimeout = time.Second
)

var errShutdown = errs.New(errs.AdminShutdown, "terminating connection because the server is shutting down")

type server struct {
	backend Backend
	logger  *slog.Logger
	limits  limits
	// stopping is closed when no more statements may start.
	stopping <-chan struct{}

	mu     sync.Mutex
	conns  map[uint32]*conn
	lastID uint32
}

// Serve answers clients until ctx ends, and closes the listener. Running statements then get
// three seconds before they are cancelled. It returns when every session is closed.
// A nil logger is slog's default.
func Serve(ctx context.Context, listener net.Listener, backend Backend, logger *slog.Logger) error {
	s := &server{backend: backend, logger: cmp.Or(logger, slog.Default()), limits: defaultLimits}
	return s.serve(ctx, listener)
}

func (s *server) serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	s.stopping, s.conns = ctx.Done(), map[uint32]*conn{}
	context.AfterFunc(ctx, func() { _ = listener.Close() })

	connCtx, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abort(nil)
	var running sync.WaitGroup
	err := s.accept(ctx, listener, func(socket net.Conn) {
		running.Go(func() { newConn(connCtx, s, socket).serve() })
	})

	stop()
	deadline := time.AfterFunc(s.limits.drain, func() { abort(errShutdown) })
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
			s.logger.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptRetryDelay)
		}
	}
}

// register gives a connection the id by which a cancel request finds it.
func (s *server) register(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c.id == 0 || s.conns[c.id] != nil {
		// Clients hold the id in a signed integer.
		s.lastID = (s.lastID + 1) % (1 << 31)
		c.id = s.lastID
	}
	s.conns[c.id] = c
}

func (s *server) unregister(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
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
