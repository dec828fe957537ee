package pgwire

import (
	"context"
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
	// fields are what the client was told.
	fields  []Field
	formats []pgvalue.Format

	started bool
	// result is nil once it has ended, in err or else in tag.
	result   Stream
	cancel   context.CancelFunc
	encoders []pgvalue.ColumnEncoder
	err      error
	tag      string
}

func (p *portal) cannotRun() error {
	return errs.New(errs.WrongState, "portal %q cannot be run", p.name)
}

func (c *conn) start(ctx context.Context, p *portal) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// The result may outlive the message that starts it, so it gets a context of its own.
	var resultCtx context.Context
	resultCtx, p.cancel = context.WithCancel(c.ctx)
	defer context.AfterFunc(ctx, p.cancel)()
	p.started, c.running = true, p
	result, err := c.session.Execute(resultCtx, p.statement, p.args)
	if err != nil {
		p.cancel()
		p.err = p.cannotRun()
		return err
	}
	p.result = StreamOf(result)
	return nil
}

// sendRows sends up to limit rows. Fewer means that the statement is complete.
func (c *conn) sendRows(ctx context.Context, p *portal, limit int) (sent int, err error) {
	return c.readRows(ctx, p, limit, func(batch pgvalue.Batch) error { return c.sendBatch(batch, p.encoders) })
}

func (c *conn) readRows(ctx context.Context, p *portal, limit int, use func(pgvalue.Batch) error) (count int, err error) {
	defer context.AfterFunc(ctx, p.cancel)()
	c.running = p
	for count < limit && p.result != nil {
		batch, err := p.result.Read(ctx, limit-count)
		if err == nil && len(p.fields) > 0 {
			err = use(batch)
			count += batch.Len()
		}
		if err != nil {
			c.finish(p, err)
		}
	}
	if p.result != nil {
		if err := p.result.Suspend(); err != nil {
			c.finish(p, err)
		}
	}
	c.running = nil
	return count, p.err
}

// movePortal runs within the portal of a MOVE.
func (c *conn) movePortal(ctx context.Context, name string, rows int) (int, error) {
	p, mover := c.portals[name], c.running
	defer func() { c.running = mover }()
	switch {
	case p == nil:
		return 0, errs.New(errs.UndefinedCursor, "cursor %q does not exist", name)
	case p == mover || len(p.fields) == 0:
		return 0, p.cannotRun()
	case !p.started:
		if err := c.start(ctx, p); err != nil {
			return 0, err
		}
		if err := p.chooseEncoders(c.session.Location()); err != nil {
			return 0, err
		}
	}
	return c.readRows(ctx, p, rows, func(pgvalue.Batch) error { return nil })
}

// finish closes a portal's result. io.EOF is its proper end.
func (c *conn) finish(p *portal, err error) {
	defer p.cancel()
	result := p.result
	p.result = nil
	if err == io.EOF { //nolint:errorlint // A wrapped io.EOF is a file that is cut short, not the end.
		p.tag = result.Tag()
		p.err = result.Close()
		return
	}
	p.err = err
	if err := result.Close(); err != nil && !errors.Is(err, p.err) {
		c.server.Logger.Debug("cannot close an unfinished result", "connection", c.id, "error", err)
	}
}

func (c *conn) abandon(p *portal) {
	if p != nil && p.result != nil {
		c.finish(p, p.cannotRun())
	}
}

// portal finds one of the protocol's, or else makes one that stands for a cursor during one message.
func (c *conn) portal(name string) (*portal, error) {
	if p := c.portals[name]; p != nil {
		return p, nil
	}
	cursor := c.session.Cursor(name)
	if cursor == nil {
		return nil, errs.New(errs.UndefinedCursor, "portal %q does not exist", name)
	}
	p := &portal{name: name, statement: cursor, started: true, result: borrowed{cursor}, cancel: func() {}}
	p.takeFields()
	// BINARY concerns only a FETCH.
	clear(p.formats)
	return p, p.chooseEncoders(c.session.Location())
}

// borrowed is a cursor, which stays open when its rows run out.
type borrowed struct{ Stream }

func (borrowed) Close() error { return nil }

// closePortal spares the portal that is running, which has asked for this.
func (c *conn) closePortal(name string) (existed bool) {
	for other, p := range c.portals {
		if p != c.running && (name == "" || name == other) {
			c.dropPortal(other)
			existed = true
		}
	}
	return existed
}

func (c *conn) dropPortal(name string) {
	c.abandon(c.portals[name])
	delete(c.portals, name)
}

func (c *conn) dropPortals() {
	c.abandon(c.running)
	for name := range c.portals {
		c.dropPortal(name)
	}
}

// StreamOf returns a result as a Stream, whether or not it is one.
func StreamOf(result Result) Stream {
	if stream, ok := result.(Stream); ok {
		return stream
	}
	return &boxed{Result: result}
}

type boxed struct {
	Result
	unread pgvalue.Batch
}

func (b *boxed) Suspend() error { return nil }

func (b *boxed) Read(_ context.Context, limit int) (pgvalue.Batch, error) {
	for b.unread.Len() == 0 {
		rows, err := b.Next()
		if err != nil {
			return pgvalue.Batch{}, err
		}
		b.unread = pgvalue.BatchOf(rows, len(b.Fields()))
	}
	return b.unread.Take(limit), nil
}
