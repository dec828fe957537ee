package engine

import (
	"context"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/pgwire"
)

const maxCursors = 1000

// The bits of a DECLARE's options.
const (
	binaryCursor   = 0x01
	scrollCursor   = 0x02
	noScrollCursor = 0x04
	heldCursor     = 0x20
)

func (x *execution) declareCursor(d *pg.DeclareCursorStmt) error {
	if err := x.checkCursor(d); err != nil {
		return err
	}
	rows, err := x.startDetached(d.Query)
	if err != nil {
		return err
	}
	c := &cursor{stream: rows, name: d.Portalname, scroll: d.Options&scrollCursor != 0, held: d.Options&heldCursor != 0}
	c.fields = slices.Clone(c.fields)
	for i := range c.fields {
		c.fields[i].Binary = d.Options&binaryCursor != 0
	}
	if x.connection.cursors == nil {
		x.connection.cursors = map[string]*cursor{}
	}
	c.suspended, x.connection.live, x.connection.cursors[c.name] = true, rows, c
	if x.txn.open() {
		x.afterTransaction(func(committed bool) {
			if !committed || !c.held {
				c.close()
			}
		})
	}
	switch {
	case c.held && !x.txn.explicit:
		err = c.keepRest(x.ctx)
	case c.scroll:
		err = c.keep()
	}
	if err != nil {
		c.close()
	}
	return err
}

func (x *execution) checkCursor(d *pg.DeclareCursorStmt) error {
	writes := false
	pgtree.Walk(d.Query, func(n *pg.Node) bool {
		verb, _ := verbOf(n)
		writes = writes || verb != "" && verb != "SELECT"
		return !writes
	})
	switch {
	case d.Options&scrollCursor != 0 && d.Options&noScrollCursor != 0:
		return errs.New(errs.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case writes:
		return errs.New(errs.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	case d.Options&heldCursor == 0 && !x.txn.open():
		return needsBlock("DECLARE CURSOR")
	case x.connection.cursors[d.Portalname] != nil:
		return errs.New(errs.DuplicateCursor, "cursor %q already exists", d.Portalname)
	case len(x.connection.cursors) >= maxCursors:
		return errs.New(errs.LimitExceeded, "a connection can have at most %d cursors", maxCursors).WithHint("CLOSE those that are done with.")
	}
	return nil
}

// startDetached starts a query in an execution that outlasts this one.
func (x *execution) startDetached(query *pg.Node) (*stream, error) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(x.ctx))
	defer context.AfterFunc(x.ctx, func() { cancel(context.Cause(x.ctx)) })()
	inner := x.another(x.statement, x.args)
	inner.ctx = ctx
	inner.onClose(func() { cancel(nil) })
	result, err := inner.query(query)
	if err != nil {
		// Closing it cancels the look at the store that tells the cause.
		defer inner.close()
		return nil, inner.blameVacuum(err)
	}
	return result.(*stream), nil
}

func (s *Session) isHeld(rows *stream) bool {
	for _, c := range s.connection.cursors {
		if c.stream == rows {
			return c.held
		}
	}
	return false
}

func (s *Session) listCursors() (list []pgcatalog.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(s.connection.cursors)) {
		c := s.connection.cursors[name]
		list = append(list, pgcatalog.Cursor{
			Name: name, Statement: c.execution.statement.Text, Created: c.execution.started,
			Held: c.held, Scroll: c.scroll, Binary: len(c.fields) > 0 && c.fields[0].Binary,
		})
	}
	return list
}

func noCursor(name string) error {
	return errs.New(errs.UndefinedCursor, "cursor %q does not exist", name)
}

// closeCursor closes them all if name is empty.
func (x *execution) closeCursor(name string) (pgwire.Result, error) {
	wasPortal := x.client.ClosePortal != nil && x.client.ClosePortal(name)
	switch c := x.connection.cursors[name]; {
	case name == "":
		x.closeCursors()
		return done("CLOSE CURSOR ALL"), nil
	case c != nil:
		c.close()
	case !wasPortal:
		return nil, noCursor(name)
	}
	return done("CLOSE CURSOR"), nil
}

func (s *Session) closeCursors() {
	for _, c := range s.connection.cursors {
		c.close()
	}
}

// Cursor shows a cursor to the protocol, as a portal.
func (s *Session) Cursor(name string) pgwire.Stream {
	if c := s.connection.cursors[name]; c != nil {
		c.clock = fetchClock{}
		return c
	}
	return nil
}
