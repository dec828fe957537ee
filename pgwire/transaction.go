package pgwire

import (
	"context"

	"github.com/weftdb/weft/internal/errs"
)

// beginImplicit is called before a statement that others follow ahead of the next ReadyForQuery.
func (c *conn) beginImplicit(ctx context.Context) error {
	if c.implicit || c.session.Status() != Idle {
		return nil
	}
	c.implicit = true
	return c.session.BeginImplicit(ctx)
}

func (c *conn) endImplicit(ctx context.Context) error {
	if !c.implicit {
		return nil
	}
	c.implicit = false
	return c.session.EndImplicit(ctx)
}

// afterStatement follows a statement that began or ended an explicit transaction.
func (c *conn) afterStatement(ctx context.Context, before Status) error {
	if c.session.Status() != Idle {
		// Ending it now and not at Sync lets a portal that follows BEGIN stream across that Sync.
		return c.endImplicit(ctx)
	}
	if before != Idle {
		c.dropPortals()
	}
	return nil
}

// commit ends the implicit transaction, and with it the portals that were bound in it.
func (c *conn) commit(ctx context.Context) error {
	if c.session.Status() != Idle {
		return nil
	}
	c.dropPortals()
	return c.endImplicit(ctx)
}

// finishCycle ends a simple query, or the extended messages up to a Sync.
func (c *conn) finishCycle(ctx context.Context, err error) {
	if err == nil {
		err = c.commit(ctx)
	}
	if err != nil {
		c.fail(err)
	}
	if c.ctx.Err() == nil {
		c.sendReady()
	}
}

func (c *conn) fail(err error) {
	if errs.Has(err, errs.AdminShutdown) || errs.Has(err, errs.CrashShutdown) {
		c.hangUp(err)
	}
	if c.ctx.Err() != nil {
		// The connection is ending, and says why as it does.
		return
	}
	c.abandon(c.running)
	c.running = nil
	c.session.Fail()
	if err := c.endImplicit(c.ctx); err != nil {
		c.server.Logger.Warn("cannot end a failed transaction", "connection", c.id, "error", err)
	}
	if c.session.Status() == Idle {
		c.dropPortals()
	}
	c.sendError("ERROR", err)
}
