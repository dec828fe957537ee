package engine

import (
	"context"
	"fmt"
	"io"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/pgwire"
)

// cursor stands before the first row, on the last one that was read, or past the end.
type cursor struct {
	*stream
	name         string
	scroll, held bool
	pastEnd      bool
}

// Read is how the protocol fetches.
func (c *cursor) Read(ctx context.Context, limit int) (pgvalue.Batch, error) {
	ctx, cancel := c.clock.bound(ctx, c.execution.settings.Timeout)
	defer cancel()
	return c.forward(ctx, int64(limit))
}

func (c *cursor) Close() error {
	c.close()
	return nil
}

func (c *cursor) close() {
	if cursors := c.execution.connection.cursors; cursors[c.name] == c {
		delete(cursors, c.name)
	}
	c.drop(noCursor(c.name))
}

// position counts rows from 1.
func (c *cursor) position() int64 {
	if c.pastEnd {
		return c.count + 1
	}
	return c.count
}

func (c *cursor) forward(ctx context.Context, limit int64) (pgvalue.Batch, error) {
	batch, err := c.read(ctx, int(limit))
	c.pastEnd = isEnd(err)
	return batch, err
}

// moveTo stops before the first row or past the end, if it must.
func (c *cursor) moveTo(ctx context.Context, position int64) error {
	if position = max(position, 0); position < c.position() {
		if !c.scroll {
			return errs.New(errs.WrongState, "cursor can only scan forward").WithHint("Declare it with SCROLL.")
		}
		c.count, c.pastEnd, c.unread = position, false, pgvalue.Batch{}
	}
	for c.count < position && !c.pastEnd {
		if _, err := c.forward(ctx, position-c.count); err != nil && !isEnd(err) {
			return err
		}
	}
	return nil
}

// rowAt moves to a row and returns it, or io.EOF if there is none.
func (c *cursor) rowAt(ctx context.Context, position int64) (pgvalue.Batch, error) {
	if err := c.moveTo(ctx, position-1); err != nil {
		return pgvalue.Batch{}, err
	}
	if position < 1 {
		return pgvalue.Batch{}, io.EOF
	}
	return c.forward(ctx, 1)
}

// step gives some of a FETCH's rows, at most so many.
type step func(ctx context.Context, limit int64) (pgvalue.Batch, error)

// plan returns how a FETCH gets its rows, and how many it wants.
func (c *cursor) plan(ctx context.Context, f *pg.FetchStmt) (_ step, wanted int64, err error) {
	n := f.HowMany
	if f.Direction == pg.FetchDirection_FETCH_BACKWARD {
		n = -n
	}
	isRun := f.Direction == pg.FetchDirection_FETCH_FORWARD || f.Direction == pg.FetchDirection_FETCH_BACKWARD
	target := c.position() + n
	switch {
	case isRun && n > 0:
		return c.forward, n, nil
	case isRun && n < 0:
		return func(ctx context.Context, _ int64) (pgvalue.Batch, error) { return c.rowAt(ctx, c.position()-1) }, -n, nil
	case f.Direction == pg.FetchDirection_FETCH_ABSOLUTE && n >= 0:
		target = n
	case f.Direction == pg.FetchDirection_FETCH_ABSOLUTE:
		err = c.moveTo(ctx, allRows)
		target = c.position() + n
	case n == 0 && (c.pastEnd || c.count == 0):
		return nil, 0, nil
	case n == 0 && f.Ismove:
		return func(context.Context, int64) (pgvalue.Batch, error) { return pgvalue.Batch{End: 1}, nil }, 1, nil
	}
	return func(ctx context.Context, _ int64) (pgvalue.Batch, error) { return c.rowAt(ctx, target) }, 1, err
}

// fetch runs FETCH and MOVE.
func (x *execution) fetch(f *pg.FetchStmt) (pgwire.Result, error) {
	c := x.connection.cursors[f.Portalname]
	if c == nil && f.Ismove && f.Direction == pg.FetchDirection_FETCH_FORWARD && f.HowMany > 0 && x.client.MovePortal != nil {
		moved, err := x.client.MovePortal(x.ctx, f.Portalname, int(f.HowMany))
		return done(fmt.Sprint("MOVE ", moved)), err
	}
	if c == nil {
		return nil, noCursor(f.Portalname)
	}
	next, wanted, err := c.plan(x.ctx, f)
	if err != nil {
		return nil, err
	}
	rows := &stream{execution: x, fields: c.fields, verb: "FETCH", source: func(ctx context.Context) (pgvalue.Batch, error) {
		if wanted == 0 {
			return pgvalue.Batch{}, io.EOF
		}
		batch, err := next(ctx, wanted)
		wanted -= int64(batch.Len())
		return batch, err
	}}
	// A FETCH that cannot be done fails before its rows are described.
	rows.unread, err = rows.make(x.ctx)
	for f.Ismove && err == nil {
		_, err = rows.read(x.ctx, allRows)
	}
	switch {
	case err != nil && !isEnd(err):
		return nil, err
	case f.Ismove:
		return done(fmt.Sprint("MOVE ", rows.count)), nil
	}
	return rows, nil
}
