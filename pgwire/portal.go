package pgwire

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
)

const noLimit = math.MaxInt

// portal is a statement with its arguments, and how far its rows have been sent.
type portal struct {
	name      string
	statement Statement
	args      []Arg
	// fields are what the client was told. formats is nil if all are text.
	fields  []Field
	formats []pgvalue.Format

	started  bool
	result   Result
	cancel   context.CancelFunc
	encoders []pgvalue.Encoder
	batch    [][]any

	// held has the DataRow messages that were read ahead to free the session.
	// After them comes err, or else tag.
	held []byte
	err  error
	tag  string
}

func (p *portal) cannotRun() error {
	return errs.New(errs.WrongState, "portal %q cannot be run", p.name)
}

func (c *conn) start(ctx context.Context, p *portal) error {
	if err := c.freeSession(ctx); err != nil {
		return err
	}
	// The result may outlive the message that starts it, so it gets a context of its own.
	var resultCtx context.Context
	resultCtx, p.cancel = context.WithCancel(c.ctx)
	defer context.AfterFunc(ctx, p.cancel)()
	p.started = true
	result, err := c.session.Execute(resultCtx, p.statement, p.args)
	if err != nil {
		p.cancel()
		p.err = p.cannotRun()
		return err
	}
	p.result, c.streaming = result, p
	return nil
}

// sendRows sends up to limit rows. Fewer means that the statement is complete.
func (c *conn) sendRows(ctx context.Context, p *portal, limit int) (sent int, err error) {
	defer context.AfterFunc(ctx, p.cancel)()
	size := 0
	for ; sent < limit && size < len(p.held); sent++ {
		size += 1 + int(binary.BigEndian.Uint32(p.held[size+1:]))
	}
	c.out.write(p.held[:size])
	if p.held = p.held[size:]; len(p.held) == 0 {
		p.held = nil
	}

	var buffer []byte
	for sent < limit && p.result != nil {
		var count int
		buffer, count = c.readRows(buffer[:0], p, limit-sent)
		c.out.write(buffer)
		sent += count
	}
	if sent == limit {
		return sent, nil
	}
	return sent, p.err
}

// readRows appends up to limit rows, about a buffer's worth. It closes a result that ends or fails.
func (c *conn) readRows(dst []byte, p *portal, limit int) (_ []byte, count int) {
	if len(p.batch) == 0 {
		batch, err := p.result.Next()
		if err != nil {
			c.finish(p, err)
		} else if len(p.fields) > 0 {
			p.batch = batch
		}
	}
	for start := len(dst); count < limit && len(p.batch) > 0 && len(dst)-start < writeBuffer; count++ {
		longer, err := appendDataRow(dst, p.batch[0], p.encoders)
		if err != nil {
			c.finish(p, err)
			break
		}
		dst, p.batch = longer, p.batch[1:]
	}
	return dst, count
}

// finish closes the open result. io.EOF is its proper end.
func (c *conn) finish(p *portal, err error) {
	defer p.cancel()
	result := p.result
	p.result, p.batch, c.streaming = nil, nil, nil
	if err == io.EOF { //nolint:errorlint // A wrapped io.EOF is a file that is cut short, not the end.
		p.tag = result.Tag()
		p.err = result.Close()
		return
	}
	p.err = err
	if err := result.Close(); err != nil && !errors.Is(err, p.err) {
		c.server.logger.Debug("cannot close an unfinished result", "connection", c.id, "error", err)
	}
}

func (c *conn) abandon(p *portal) { c.finish(p, p.cannotRun()) }

// freeSession reads a suspended portal's other rows into memory, so that another statement can run.
// Too many rows fail that portal and not the statement, which is often the COMMIT that drops it anyway.
func (c *conn) freeSession(ctx context.Context) error {
	p := c.streaming
	if p == nil {
		return ctx.Err()
	}
	defer context.AfterFunc(ctx, p.cancel)()
	room := c.server.limits.heldBytes
	for _, other := range c.portals {
		room -= len(other.held)
	}
	for p.result != nil {
		if p.held, _ = c.readRows(p.held, p, noLimit); len(p.held) > room {
			if p.result != nil {
				c.abandon(p)
			}
			p.held = nil
			p.err = errs.New(errs.LimitExceeded, "portal %q had too many rows left to keep while another statement ran", p.name).
				WithDetail("A connection keeps at most %d bytes of such rows.", c.server.limits.heldBytes).
				WithHint("Fetch all of the rows first, or run the other statement on a second connection.")
			return ctx.Err()
		}
	}
	// The query's own failure has spoiled the transaction, so it cannot wait for the next fetch.
	return p.err
}

func (c *conn) dropPortal(name string) {
	if p := c.portals[name]; p != nil && p == c.streaming {
		c.abandon(p)
	}
	delete(c.portals, name)
}

func (c *conn) dropPortals() {
	if c.streaming != nil {
		c.abandon(c.streaming)
	}
	clear(c.portals)
}
