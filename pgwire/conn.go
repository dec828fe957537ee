package pgwire

import (
	"bufio"
	"context"
	"errors"
	"net"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

// conn is one client's connection. Only cancelMessage and out are touched by other goroutines.
type conn struct {
	server *server
	// ctx ends when the client leaves or the server gives up on it.
	ctx    context.Context
	hangUp context.CancelCauseFunc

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
	// streaming is the portal that has the session's one open Result.
	streaming *portal
	// implicit is set between BeginImplicit and EndImplicit.
	implicit bool
	// skipping is set from an error in the extended protocol until Sync.
	skipping bool
}

func newConn(ctx context.Context, s *server, socket net.Conn) *conn {
	c := &conn{
		server: s, socket: socket,
		reported: map[string]string{}, statements: map[string]Prepared{}, portals: map[string]*portal{},
	}
	c.ctx, c.hangUp = context.WithCancelCause(ctx)
	c.in = &inbox{ctx: c.ctx, stopping: s.stopping, chunks: make(chan []byte, readsAhead)}
	c.out = &outbox{hangUp: c.hangUp, writer: bufio.NewWriterSize(socket, writeBuffer)}
	c.decoder = pgproto3.NewBackend(c.in, nil)
	c.decoder.SetMaxBodyLen(s.limits.messageBytes)
	return c
}

func (c *conn) serve() {
	go c.in.fill(c.socket, c.hangUp)
	// A write to a client that has stopped reading must not outlast the connection.
	context.AfterFunc(c.ctx, func() { _ = c.socket.SetDeadline(time.Now().Add(farewellTimeout)) })

	err := c.contain(func() error {
		if err := c.startup(); err != nil {
			return err
		}
		return c.converse()
	})
	c.server.unregister(c)
	// Each step is contained apart, so that a panic in one still frees the rest.
	_ = c.contain(func() error { c.dropPortals(); return nil })
	if c.session != nil {
		if err := c.contain(c.session.Close); err != nil {
			c.server.logger.Warn("cannot close a session", "connection", c.id, "error", err)
		}
	}
	if !errors.Is(err, errDisconnected) {
		_ = c.socket.SetDeadline(time.Now().Add(farewellTimeout))
		c.sendError("FATAL", err)
		if socket, ok := c.socket.(*net.TCPConn); ok && socket.CloseWrite() == nil {
			c.in.discard()
		}
	}
	c.hangUp(errDisconnected)
	_ = c.socket.Close()
}

// contain turns a panic into an error, so that a bug costs one connection and not the server.
func (c *conn) contain(step func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			c.server.logger.Error("panic in a connection", "connection", c.id, "panic", value, "stack", string(debug.Stack()))
			err = errs.New(errs.Internal, "internal error: %v", value).
				WithHint("This is a bug, and the server's log has its stack. Connect again to go on.")
		}
	}()
	return step()
}

// converse returns the reason that the connection ends.
func (c *conn) converse() error {
	for c.ctx.Err() == nil {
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
	switch {
	case err == nil, errors.Is(err, errDisconnected), errors.Is(err, errShutdown):
		return err
	case errors.As(err, &tooLong):
		return errs.New(errs.LimitExceeded, "a message of %d bytes is over the limit of %d", tooLong.ActualBodyLen, tooLong.MaxExpectedBodyLen).
			WithHint("Split the statement, or load the data from a file.")
	}
	return errs.New(errs.ProtocolViolation, "invalid message from the client: %v", err)
}

func (c *conn) handle(message pgproto3.FrontendMessage) {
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
	default:
		c.hangUp(errs.New(errs.ProtocolViolation, "unexpected message of type %T", message))
	}
	if err != nil {
		c.skipping = true
		c.fail(err)
	}
}
