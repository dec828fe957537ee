package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/pgwire"
)

// output shows results, one after another.
type output interface {
	begin(fields []pgwire.Field) error
	// row takes nil for NULL, and must not keep the values.
	row(values [][]byte) error
	end(tag string) error
}

// shell is a session with no server.
type shell struct {
	session pgwire.Session
	status  *statusLine
	// in is the data of COPY FROM STDIN, and out takes that of COPY TO STDOUT.
	in  io.Reader
	out *bufio.Writer
	// copied is set by a COPY TO STDOUT, after which no tag is shown.
	copied bool
}

func (sh *shell) copyIn(context.Context, bool, int) io.Reader { return sh.in }

func (sh *shell) copyOut(bool, int) io.WriteCloser {
	sh.status.clear()
	sh.copied = true
	return flusher{sh.out}
}

type flusher struct{ *bufio.Writer }

func (f flusher) Close() error { return f.Flush() }

func withShell(ctx context.Context, config engine.Config, streams Streams, use func(*shell) error) error {
	config.AllowAll = true
	status := &statusLine{w: streams.Err}
	return withEngine(config, Streams{Err: status, LogFormat: streams.LogFormat}.startLog(slog.LevelWarn), func(e *engine.Engine) (err error) {
		sh := &shell{status: status, in: streams.In, out: bufio.NewWriter(streams.Out)}
		client := pgwire.Client{User: user, Database: database, Notify: status.notice, CopyOut: sh.copyOut}
		if streams.In != nil {
			client.CopyIn = sh.copyIn
		}
		session, err := e.Connect(ctx, client)
		if err != nil {
			return err
		}
		defer closeInto(session, &err)
		if isTerminal(streams.Err) {
			session.(*engine.Session).OnProgress(status.progress)
		}
		sh.session = session
		return use(sh)
	})
}

func (sh *shell) run(ctx context.Context, script Script, out output) error {
	statements, err := sh.session.Parse(ctx, script.Text)
	if err != nil {
		return script.blame(err)
	}
	for i, statement := range statements {
		if err := sh.execute(ctx, statement, out); err != nil {
			if e := errs.From(err); e.Position == 0 && len(statements) > 1 {
				err = fmt.Errorf("statement %d: %w", i+1, e)
			}
			return script.blame(err)
		}
	}
	return nil
}

func (sh *shell) execute(ctx context.Context, statement pgwire.Statement, out output) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	sh.copied = false
	result, err := sh.session.Execute(ctx, statement, nil)
	sh.status.clear()
	if err != nil {
		return err
	}
	if sh.copied {
		return result.Close()
	}
	tag, err := copyRows(out, result, sh.session.Location())
	if err != nil {
		return err
	}
	return out.end(tag)
}

// copyRows closes the result.
func copyRows(out output, result pgwire.Result, zone *time.Location) (tag string, err error) {
	defer closeInto(result, &err)
	fields := result.Fields()
	if err := out.begin(fields); err != nil {
		return "", err
	}
	values := make([][]byte, len(fields))
	// The buffer is never nil, so that empty text differs from NULL.
	buffer := []byte{}
	for {
		batch, err := result.Next()
		if err == io.EOF { //nolint:errorlint // A wrapped io.EOF is a file that is cut short, not the end.
			return result.Tag(), nil
		}
		if err != nil {
			return "", err
		}
		for _, row := range batch {
			buffer = buffer[:0]
			for i, field := range fields {
				start := len(buffer)
				buffer = pgvalue.AppendText(buffer, field.Type, row[i], zone)
				if values[i] = buffer[start:]; row[i] == nil {
					values[i] = nil
				}
			}
			if err := out.row(values); err != nil {
				return "", err
			}
		}
	}
}
