package pgwire

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

func copyFormats(binary bool, columns int) (overall byte, each []uint16) {
	if binary {
		overall = 1
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, columns)
}

func (c *conn) copyOut(binary bool, columns int) io.WriteCloser {
	overall, each := copyFormats(binary, columns)
	c.out.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return &copyWriter{conn: c}
}

type copyWriter struct {
	conn    *conn
	message pgproto3.CopyData
}

func (w *copyWriter) Write(data []byte) (int, error) {
	w.message.Data = data
	w.conn.out.send(&w.message)
	return len(data), w.conn.ctx.Err()
}

func (w *copyWriter) Close() error {
	w.conn.out.send(&pgproto3.CopyDone{})
	return nil
}

func (c *conn) copyIn(ctx context.Context, binary bool, columns int) io.Reader {
	overall, each := copyFormats(binary, columns)
	c.out.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	c.out.flush()
	return &copyReader{ctx: ctx, conn: c}
}

type copyReader struct {
	ctx    context.Context
	conn   *conn
	unread []byte
	err    error
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.err = r.receive()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *copyReader) receive() error {
	c := r.conn
	c.in.busy.interrupt, c.in.busy.interrupted = r.ctx.Done(), errInterrupted
	c.in.next = c.in.busy
	message, err := c.receive()
	c.in.busy.interrupt, c.in.next.interrupt = nil, nil
	if errors.Is(err, errInterrupted) {
		return context.Cause(r.ctx)
	}
	switch m := message.(type) {
	case *pgproto3.CopyData:
		r.unread = m.Data
		return nil
	case *pgproto3.CopyDone:
		return io.EOF
	case *pgproto3.CopyFail:
		return errs.New(errs.QueryCanceled, "COPY from stdin failed: %s", m.Message)
	case *pgproto3.Flush, *pgproto3.Sync:
		// A driver sends these after Execute, not knowing that the statement was a COPY.
		return nil
	case *pgproto3.Terminate:
		err = errDisconnected
	case nil:
	default:
		err = errs.New(errs.ProtocolViolation, "unexpected message of type %T during COPY from stdin", message)
	}
	c.hangUp(err)
	return err
}
