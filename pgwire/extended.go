package pgwire

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
)

const (
	aStatement = 'S'
	aPortal    = 'P'
)

var errAborted = errs.New(errs.FailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")

func (c *conn) parse(ctx context.Context, m *pgproto3.Parse) error {
	if m.Name == "" {
		delete(c.statements, "")
	} else if _, exists := c.statements[m.Name]; exists {
		return errs.New(errs.DuplicateStatement, "prepared statement %q already exists", m.Name)
	}
	if err := pgvalue.CheckText(m.Query); err != nil {
		return err
	}
	prepared, err := c.session.Prepare(ctx, m.Query, m.ParameterOIDs)
	if err != nil {
		return err
	}
	if len(prepared.ParamOIDs) > maxCount {
		return errs.New(errs.LimitExceeded, "a statement can have at most %d parameters", maxCount)
	}
	if err := ctx.Err(); err != nil {
		// The cancel request was meant for the Execute that follows.
		return err
	}
	c.statements[m.Name] = prepared
	c.out.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(m *pgproto3.Bind) error {
	prepared, err := c.statement(m.PreparedStatement)
	if err != nil {
		return err
	}
	if prepared.Statement != nil {
		if err := c.session.CheckBind(prepared.Statement); err != nil {
			return err
		}
	}
	if name := m.DestinationPortal; name != "" && (c.portals[name] != nil || c.session.Cursor(name) != nil) {
		return errs.New(errs.DuplicateCursor, "portal %q already exists", m.DestinationPortal)
	}
	p := &portal{name: m.DestinationPortal, statement: prepared.Statement, fields: prepared.Fields}
	if p.args, err = decodeArgs(m, prepared.ParamOIDs); err != nil {
		return err
	}
	if len(p.fields) > 0 {
		if p.formats, err = expandFormats(m.ResultFormatCodes, len(p.fields), "columns"); err != nil {
			return err
		}
	}
	c.dropPortal(p.name)
	c.portals[p.name] = p
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

func decodeArgs(m *pgproto3.Bind, oids []uint32) ([]Arg, error) {
	if len(m.Parameters) != len(oids) {
		return nil, errs.New(errs.ProtocolViolation, "bind message supplies %d parameters, but prepared statement %q requires %d",
			len(m.Parameters), m.PreparedStatement, len(oids))
	}
	formats, err := expandFormats(m.ParameterFormatCodes, len(oids), "parameters")
	if err != nil {
		return nil, err
	}
	args := make([]Arg, len(oids))
	for i, data := range m.Parameters {
		if args[i] = (Arg{OID: oids[i], Null: data == nil}); data == nil {
			continue
		}
		if args[i].Text, err = pgvalue.Decode(oids[i], formats[i], data); err != nil {
			return nil, fmt.Errorf("%w in parameter $%d", err, i+1)
		}
	}
	return args, nil
}

// expandFormats reads no codes as text for all, and one code as that format for all.
func expandFormats(codes []int16, count int, things string) ([]pgvalue.Format, error) {
	if len(codes) > 1 && len(codes) != count {
		return nil, errs.New(errs.ProtocolViolation, "bind message has %d formats for %d %s", len(codes), count, things)
	}
	formats := make([]pgvalue.Format, count)
	if len(codes) == 0 {
		return formats, nil
	}
	for i := range formats {
		formats[i] = pgvalue.Format(codes[i%len(codes)])
		if formats[i] != pgvalue.Text && formats[i] != pgvalue.Binary {
			return nil, errs.New(errs.InvalidParameter, "unsupported format code: %d", formats[i])
		}
	}
	return formats, nil
}

func (c *conn) describe(m *pgproto3.Describe) error {
	switch m.ObjectType {
	case aStatement:
		prepared, err := c.statement(m.Name)
		if err != nil {
			return err
		}
		if len(prepared.Fields) > 0 && c.session.Status() == Failed {
			return errAborted
		}
		c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: prepared.ParamOIDs})
		return c.sendRowDescription(prepared.Fields, nil)
	case aPortal:
		p, err := c.portal(m.Name)
		if err != nil {
			return err
		}
		if len(p.fields) > 0 && c.session.Status() == Failed {
			return errAborted
		}
		return c.sendRowDescription(p.fields, p.formats)
	}
	return errs.New(errs.ProtocolViolation, "invalid DESCRIBE message subtype %d", m.ObjectType)
}

func (c *conn) execute(ctx context.Context, m pgproto3.Execute) error {
	p, err := c.portal(m.Portal)
	if err != nil {
		return err
	}
	if p.statement == nil {
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	before, resumed := c.session.Status(), p.started
	switch {
	case !resumed:
		err = c.startExtended(ctx, p)
	case before == Failed:
		err = errAborted
	case len(p.fields) == 0:
		err = p.cannotRun()
	}
	if err != nil {
		return err
	}

	limit := noLimit
	if rows := int32(m.MaxRows); rows > 0 {
		limit = int(rows)
	}
	sent, err := c.sendRows(ctx, p, limit)
	if err != nil {
		return err
	}
	if sent == limit {
		c.out.send(&pgproto3.PortalSuspended{})
		return nil
	}
	tag := p.tag
	if counted := strings.TrimRight(tag, "0123456789"); resumed && counted != tag {
		tag = fmt.Sprint(counted, sent)
	}
	c.out.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	return c.afterStatement(ctx, before)
}

func (c *conn) startExtended(ctx context.Context, p *portal) error {
	// A client must send Flush or Sync before it waits for an answer, so looking ahead cannot deadlock.
	next, err := c.peek()
	if err != nil {
		c.hangUp(err)
		return err
	}
	if _, alone := next.(*pgproto3.Sync); !alone {
		if err := c.beginImplicit(ctx); err != nil {
			return err
		}
	}
	if err := c.start(ctx, p); err != nil {
		return err
	}
	return p.chooseEncoders(c.session.Location())
}

func (c *conn) close(m *pgproto3.Close) error {
	switch m.ObjectType {
	case aStatement:
		delete(c.statements, m.Name)
	case aPortal:
		c.dropPortal(m.Name)
		if cursor := c.session.Cursor(m.Name); cursor != nil {
			if err := cursor.Close(); err != nil {
				return err
			}
		}
	default:
		return errs.New(errs.ProtocolViolation, "invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}

func (c *conn) statement(name string) (Prepared, error) {
	prepared, ok := c.statements[name]
	if !ok {
		return prepared, errs.New(errs.UndefinedStatement, "prepared statement %q does not exist", name)
	}
	return prepared, nil
}
