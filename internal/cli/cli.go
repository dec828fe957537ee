// Package cli does the work of the weft command.
package cli

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/weftdb/weft/internal/engine"
)

// The first user, and the one database.
const (
	user     = "weft"
	database = "weft"
)

// DefaultData is the folder of local state, unless --data names another.
const DefaultData = "weft-data"

// Streams are a command's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// LogFormat is one of LogFormats once the flags are read. By default it is text.
	LogFormat *string
}

// LogFormats are the forms that the log can take.
var LogFormats = []string{"text", "json"}

// startLog returns the process's logger, which writes to Err.
func (s Streams) startLog(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	logger := slog.New(slog.NewTextHandler(s.Err, options))
	if s.LogFormat != nil && *s.LogFormat == "json" {
		logger = slog.New(slog.NewJSONHandler(s.Err, options))
	}
	slog.SetDefault(logger)
	return logger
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
func withEngine(config engine.Config, logger *slog.Logger, use func(*engine.Engine) error) (err error) {
	config.Logger = logger
	e, err := engine.Open(config)
	if err != nil {
		return err
	}
	defer closeInto(e, &err)
	return use(e)
}

func closeInto(closer io.Closer, err *error) {
	if closeErr := closer.Close(); *err == nil {
		*err = closeErr
	}
}
