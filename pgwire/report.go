package pgwire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

func (c *conn) sendError(severity string, err error) {
	e := errs.From(err)
	if e.Code == errs.Internal || e.Code == errs.DataCorrupted {
		c.server.Logger.Error("a statement failed", "connection", c.id, "code", e.Code, "error", e.Message)
	}
	var routine string
	if e.Message == resultChanged().Message {
		// JDBC and asyncpg know by this name that preparing the statement again will help.
		routine = "RevalidateCachedQuery"
	}
	c.out.send(&pgproto3.ErrorResponse{
		Where: cString(errs.Where(err)), Routine: routine,
		Severity: severity, SeverityUnlocalized: severity, Code: e.Code,
		Message: cString(e.Message), Detail: cString(e.Detail), Hint: cString(e.Hint), Position: int32(e.Position),
	})
	c.out.flush()
}

func (c *conn) notify(n Notice) {
	severity := cmp.Or(n.Severity, "NOTICE")
	c.out.send(&pgproto3.NoticeResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: cmp.Or(n.Code, errs.Success),
		Message: cString(n.Message), Detail: cString(n.Detail), Hint: cString(n.Hint),
	})
	c.out.flush()
}

func (c *conn) sendReady() {
	c.reportParameters()
	c.out.send(&pgproto3.ReadyForQuery{TxStatus: byte(c.session.Status())})
	c.out.flush()
	c.awaitQuery()
}

func (c *conn) reportParameters() {
	var changed []string
	for name, value := range c.session.Parameters() {
		if last, ok := c.reported[name]; !ok || last != value {
			c.reported[name], changed = value, append(changed, name)
		}
	}
	slices.Sort(changed)
	for _, name := range changed {
		c.out.send(&pgproto3.ParameterStatus{Name: name, Value: cString(c.reported[name])})
	}
}

// cString makes text from files and data fit for a field that NUL ends and clients read as UTF-8.
func cString(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
