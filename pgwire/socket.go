package pgwire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"

	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	readSize    = 16 << 10
	readsAhead  = 256
	writeBuffer = 64 << 10
)

var errDisconnected = errors.New("the client has disconnected")

// inbox reads ahead of the session, which is how a client that leaves in mid-statement is noticed.
type inbox struct {
	ctx      context.Context
	stopping <-chan struct{}
	chunks   chan []byte
	unread   []byte
}

// fill runs until the socket fails or ctx ends.
func (in *inbox) fill(socket net.Conn, hangUp context.CancelCauseFunc) {
	defer close(in.chunks)
	defer hangUp(errDisconnected)
	buffer := make([]byte, readSize)
	for {
		n, err := socket.Read(buffer)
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
}

// Read still delivers what a client sent before it left, such as a cancel request.
func (in *inbox) Read(p []byte) (int, error) {
	if len(in.unread) == 0 {
		select {
		case in.unread = <-in.chunks:
		case <-in.stopping:
			return 0, errShutdown
		}
		if in.unread == nil {
			return 0, errDisconnected
		}
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

// discard reads until the client leaves. Closing a socket with unread input resets it,
// and the client may then lose the error that it was sent.
func (in *inbox) discard() { _, _ = io.Copy(io.Discard, in) }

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
	if err != nil {
		out.hangUp(errDisconnected)
	}
}
