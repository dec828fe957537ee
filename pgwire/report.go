package pgwire

import (
	"cmp"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

func (c *conn) sendError(severity string, err error) {
	e := errs.From(err)
	if e.Code == errs.Internal || e.Code == errs.DataCorrupted {
		c.server.logger.Error("a statement failed", "connection", c.id, "code", e.Code, "error", e.Message)
	}
	c.out.send(&pgproto3.ErrorResponse{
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
}

func (c *conn) reportParameters() {
	for name, value := range c.session.Parameters() {
		if last, ok := c.reported[name]; !ok || last != value {
			c.reported[name] = value
			c.out.send(&pgproto3.ParameterStatus{Name: name, Value: cString(value)})
		}
	}
}

// cString makes text from files and data fit for a field that NUL ends and clients read as UTF-8.
func cString(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
