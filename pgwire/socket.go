package pgwire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

const (
	readSize    = 16 << 10
	readsAhead  = 256
	writeBuffer = 64 << 10
)

var (
	errDisconnected = errors.New("the client has disconnected")
	errInterrupted  = errors.New("the wait for the client was interrupted")
	errStalled      = errs.New(errs.ConnectionFailure, "terminating connection because the client has stalled in a statement").
			WithHint("Start the server with a longer --stall-timeout if such a pause is meant.")
)

// wait says how a wait for the client may end, other than by its input.
type wait struct {
	// limit is 0 for none.
	limit   time.Duration
	timeout error
	// interrupt may be nil.
	interrupt   <-chan struct{}
	interrupted error
}

// inbox reads ahead of the session, which is how a client that leaves in mid-statement is noticed.
type inbox struct {
	ctx    context.Context
	socket net.Conn
	// chunks is nil until the client has authenticated. Nothing is read ahead before that.
	chunks chan []byte
	unread []byte
	// next holds until some input comes, and busy after that.
	next, busy wait
}

func (in *inbox) readAhead(hangUp context.CancelCauseFunc) {
	in.chunks = make(chan []byte, readsAhead)
	go func() {
		defer close(in.chunks)
		defer hangUp(errDisconnected)
		buffer := make([]byte, readSize)
		for {
			n, err := in.socket.Read(buffer)
			if n > 0 {
				select {
				case in.chunks <- bytes.Clone(buffer[:n]):
				case <-in.ctx.Done():
					return
				}
			}
			if err != nil {
				return
			}
		}
	}()
}

func (in *inbox) Read(p []byte) (n int, err error) {
	if in.chunks == nil {
		if n, err = in.socket.Read(p); n > 0 || err == nil {
			return n, nil
		}
		return 0, errDisconnected
	}
	if len(in.unread) == 0 {
		if err := in.await(); err != nil {
			return 0, err
		}
	}
	n = copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

func (in *inbox) await() error {
	var expired <-chan time.Time
	if in.next.limit > 0 {
		timer := time.NewTimer(in.next.limit)
		defer timer.Stop()
		expired = timer.C
	}
	select {
	case in.unread = <-in.chunks:
	case <-in.ctx.Done():
	case <-expired:
		return in.next.timeout
	case <-in.next.interrupt:
		return in.next.interrupted
	}
	if in.next = in.busy; len(in.unread) == 0 {
		return errDisconnected
	}
	return nil
}

// discard reads until the client leaves or the socket's deadline passes. Closing a socket with
// unread input resets it, and the client may then lose the error that it was sent.
func (in *inbox) discard() {
	if in.chunks != nil {
		for range in.chunks { //nolint:revive // Taking each is all the work.
		}
	}
	_, _ = io.Copy(io.Discard, in.socket)
}

// patientWriter gives up on a client that takes nothing for too long.
type patientWriter struct {
	ctx    context.Context
	socket net.Conn
	stall  time.Duration
}

func (w *patientWriter) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		if w.ctx.Err() == nil {
			_ = w.socket.SetWriteDeadline(time.Now().Add(w.stall))
		}
		// This also mends a deadline that was set just as the connection ended.
		if w.ctx.Err() != nil {
			_ = w.socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
		}
		var n int
		n, err = w.socket.Write(p[written:min(len(p), written+4*writeBuffer)])
		written += n
	}
	return written, err
}

// outbox takes whole messages from any goroutine. Its first failure ends the connection,
// so callers need not check each write.
type outbox struct {
	hangUp context.CancelCauseFunc

	mu     sync.Mutex
	writer *bufio.Writer
}

func (out *outbox) send(messages ...pgproto3.BackendMessage) {
	out.mu.Lock()
	defer out.mu.Unlock()
	for _, message := range messages {
		encoded, err := message.Encode(out.writer.AvailableBuffer())
		if err != nil {
			out.hangUp(err)
			return
		}
		out.check(out.writer.Write(encoded))
	}
}

func (out *outbox) write(encoded []byte) {
	out.mu.Lock()
	defer out.mu.Unlock()
	out.check(out.writer.Write(encoded))
}

func (out *outbox) flush() {
	out.mu.Lock()
	defer out.mu.Unlock()
	out.check(0, out.writer.Flush())
}

func (out *outbox) check(_ int, err error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		out.hangUp(errStalled)
	} else if err != nil {
		out.hangUp(errDisconnected)
	}
}
