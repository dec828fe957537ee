package pgwire

import (
	"context"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/pgvalue"
)

func (c *conn) simpleQuery(ctx context.Context, text string) error {
	delete(c.statements, "")
	c.dropPortal("")
	if err := pgvalue.CheckText(text); err != nil {
		return err
	}
	statements, err := c.session.Parse(ctx, text)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		c.out.send(&pgproto3.EmptyQueryResponse{})
	}
	for i, statement := range statements {
		if err := c.runSimple(ctx, statement, i == len(statements)-1); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) runSimple(ctx context.Context, statement Statement, last bool) error {
	if !last {
		if err := c.beginImplicit(ctx); err != nil {
			return err
		}
	}
	before := c.session.Status()
	p := &portal{statement: statement}
	if err := c.start(ctx, p); err != nil {
		return err
	}
	p.takeFields()
	if len(p.fields) > 0 {
		if err := c.sendRowDescription(p.fields, p.formats); err != nil {
			return err
		}
	}
	if err := p.chooseEncoders(c.session.Location()); err != nil {
		return err
	}
	if _, err := c.sendRows(ctx, p, noLimit); err != nil {
		return err
	}
	if err := c.afterStatement(ctx, before); err != nil {
		return err
	}
	if last {
		// A client takes the last tag for success, so the commit comes first.
		if err := c.commit(ctx); err != nil {
			return err
		}
	}
	c.out.send(&pgproto3.CommandComplete{CommandTag: []byte(p.tag)})
	return nil
}
