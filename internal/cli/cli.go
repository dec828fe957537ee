// Package cli does the work of the weft command.
package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/pgwire"
)

// The one user and the one database.
const (
	user     = "weft"
	database = "weft"
)

// Streams are a command's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Report prints an error as psql does.
func Report(w io.Writer, err error) {
	e := errs.From(err)
	_, _ = io.WriteString(w, formatMessage("ERROR", e.Message, excerptOf(err), e.Detail, e.Hint))
	if where := pgwire.Where(err); where != "" {
		_, _ = fmt.Fprintln(w, "CONTEXT: ", printable(where))
	}
}

func formatMessage(severity, message, excerpt, detail, hint string) string {
	text := fmt.Sprintf("%s:  %s\n%s", severity, message, excerpt)
	if detail != "" {
		text += "DETAIL:  " + detail + "\n"
	}
	if hint != "" {
		text += "HINT:  " + hint + "\n"
	}
	return text
}

// untilSignal ends at the first SIGINT or SIGTERM. A second one kills the process.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(signalled, stop)
	return signalled, stop
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// withEngine returns the error of use, or else that of closing the engine.
func withEngine(config engine.Config, log io.Writer, level slog.Level, use func(*engine.Engine, *slog.Logger) error) (err error) {
	config.Logger = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: level}))
	e, err := engine.Open(config)
	if err != nil {
		return err
	}
	defer closeInto(e, &err)
	return use(e, config.Logger)
}

func closeInto(closer io.Closer, err *error) {
	if closeErr := closer.Close(); *err == nil {
		*err = closeErr
	}
}
