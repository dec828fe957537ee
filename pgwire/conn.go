package pgwire

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

var (
	errIdle              = errs.New(errs.IdleSessionTimeout, "terminating connection due to idle-session timeout")
	errIdleInTransaction = errs.New(errs.IdleInTransaction, "terminating connection due to idle-in-transaction timeout")
)

// conn is one client's connection. Only cancelMessage and out are touched by other goroutines.
type conn struct {
	server *server
	// ctx ends when the client leaves or the server gives up on it.
	ctx    context.Context
	hangUp context.CancelCauseFunc

	// socket is the one below any TLS.
	socket  net.Conn
	in      *inbox
	out     *outbox
	decoder *pgproto3.Backend
	peeked  pgproto3.FrontendMessage

	id            uint32
	secret        [4]byte
	cancelMessage atomic.Pointer[context.CancelFunc]

	session    Session
	reported   map[string]string
	statements map[string]Prepared
	portals    map[string]*portal
	// running is the portal whose Result is neither closed nor suspended.
	running *portal
	// rows is where DataRow messages are built.
	rows []byte
	// implicit is set between BeginImplicit and EndImplicit.
	implicit bool
	// skipping is set from an error in the extended protocol until Sync.
	skipping bool
	// idle is set from ReadyForQuery until the next message.
	idle bool
}

func newConn(ctx context.Context, s *server, socket net.Conn) *conn {
	c := &conn{
		server: s, socket: socket,
		reported: map[string]string{}, statements: map[string]Prepared{}, portals: map[string]*portal{},
	}
	c.ctx, c.hangUp = context.WithCancelCause(ctx)
	_, _ = rand.Read(c.secret[:]) // It never fails.
	c.talkOver(socket)
	return c
}

func (c *conn) talkOver(socket net.Conn) {
	c.in = &inbox{ctx: c.ctx, socket: socket, busy: wait{limit: c.server.Stall, timeout: errStalled}}
	c.out = &outbox{hangUp: c.hangUp, writer: bufio.NewWriterSize(&patientWriter{c.ctx, socket, c.server.Stall}, writeBuffer)}
	c.decoder = pgproto3.NewBackend(c.in, nil)
	c.decoder.SetMaxBodyLen(maxLoginBytes)
}

func (c *conn) serve() {
	// Neither a read nor a write to a client that has stopped reading may outlast the connection.
	unblocked := make(chan struct{})
	context.AfterFunc(c.ctx, func() {
		defer close(unblocked)
		_ = c.socket.SetReadDeadline(time.Now())
		_ = c.socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
	})
	c.hangUp(c.contain(func() error {
		if err := c.startup(); err != nil {
			return err
		}
		return c.converse()
	}))
	// Each step is contained apart, so that a panic in one still frees the rest.
	_ = c.contain(func() error { c.dropPortals(); return nil })
	if c.session != nil {
		if err := c.contain(c.session.Close); err != nil {
			c.server.Logger.Warn("cannot close a session", "connection", c.id, "error", err)
		}
	}
	if c.id != 0 {
		// The place is free by the time that the client learns of the end.
		c.server.leave(c)
	}
	<-unblocked
	c.sayFarewell(context.Cause(c.ctx))
	_ = c.in.socket.Close()
	c.server.leave(c)
}

func (c *conn) sayFarewell(reason error) {
	if errors.Is(reason, errDisconnected) {
		return
	}
	if errors.Is(reason, errStalled) {
		c.server.Logger.Warn("dropped a client that had stalled", "connection", c.id, "address", c.socket.RemoteAddr())
	}
	c.sendError("FATAL", reason)
	socket, ok := c.in.socket.(interface{ CloseWrite() error })
	if ok && !errors.Is(reason, errCrowded) && socket.CloseWrite() == nil {
		_ = c.socket.SetReadDeadline(time.Now().Add(farewellTimeout))
		c.in.discard()
	}
}

// contain turns a panic into an error, so that a bug costs one connection and not the server.
func (c *conn) contain(step func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			c.server.Logger.Error("panic in a connection", "connection", c.id, "panic", value, "stack", string(debug.Stack()))
			err = errs.New(errs.Internal, "internal error: %v", value).
				WithHint("This is a bug, and the server's log has its stack. Connect again to go on.")
		}
	}()
	return step()
}

// converse returns the reason that the connection ends.
func (c *conn) converse() error {
	for c.ctx.Err() == nil {
		if c.idle && c.server.stopping.Err() != nil {
			return errShutdown
		}
		message, err := c.receive()
		if err != nil {
			return err
		}
		if _, ok := message.(*pgproto3.Terminate); ok {
			return errDisconnected
		}
		c.handle(message)
	}
	return context.Cause(c.ctx)
}

// awaitQuery sets how long the client may take over its next message, when nothing is under way.
func (c *conn) awaitQuery() {
	c.idle = true
	c.in.next = wait{limit: c.session.IdleTimeout(), timeout: errIdle, interrupt: c.server.stopping.Done(), interrupted: errShutdown}
	if c.session.Status() != Idle {
		c.in.next.timeout = errIdleInTransaction
	}
}

func (c *conn) receive() (pgproto3.FrontendMessage, error) {
	if message := c.peeked; message != nil {
		c.peeked = nil
		return message, nil
	}
	message, err := c.decoder.Receive()
	return message, explainReadError(err)
}

// peek overwrites the message that was received last.
func (c *conn) peek() (pgproto3.FrontendMessage, error) {
	message, err := c.receive()
	c.peeked = message
	return message, err
}

func explainReadError(err error) error {
	var tooLong *pgproto3.ExceededMaxBodyLenErr
	var explained *errs.Error
	switch {
	case err == nil, errors.Is(err, errDisconnected), errors.Is(err, errInterrupted), errors.As(err, &explained):
		return err
	case errors.As(err, &tooLong):
		return errs.New(errs.LimitExceeded, "a message of %d bytes is over the limit of %d", tooLong.ActualBodyLen, tooLong.MaxExpectedBodyLen).
			WithHint("Split the statement, or load the data with COPY.")
	}
	return errs.New(errs.ProtocolViolation, "invalid message from the client: %v", err)
}

func (c *conn) handle(message pgproto3.FrontendMessage) {
	wasIdle := c.idle
	c.idle, c.in.next = false, c.in.busy
	if _, isSync := message.(*pgproto3.Sync); c.skipping && !isSync {
		return
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	c.cancelMessage.Store(&cancel)

	var err error
	switch m := message.(type) {
	case *pgproto3.Query:
		c.finishCycle(ctx, c.simpleQuery(ctx, m.String))
	case *pgproto3.Sync:
		c.skipping = false
		c.finishCycle(ctx, nil)
	case *pgproto3.FunctionCall:
		c.finishCycle(ctx, errs.New(errs.FeatureNotSupported, "the function call message is not supported").
			WithHint("Call the function in a SELECT."))
	case *pgproto3.Parse:
		err = c.parse(ctx, m)
	case *pgproto3.Bind:
		err = c.bind(m)
	case *pgproto3.Describe:
		err = c.describe(m)
	case *pgproto3.Execute:
		err = c.execute(ctx, *m)
	case *pgproto3.Close:
		err = c.close(m)
	case *pgproto3.Flush:
		c.out.flush()
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		// A client may still be sending these after its COPY was refused.
		if wasIdle {
			c.awaitQuery()
		}
	default:
		c.hangUp(errs.New(errs.ProtocolViolation, "unexpected message of type %T", message))
	}
	if err != nil {
		c.skipping = true
		c.fail(err)
	}
}
