package plughost

import (
	"bytes"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
)

const maxLineBytes = 4 << 10

// output puts what a plugin prints in the log.
type output struct {
	logger *slog.Logger
	// first is its first line, which says why it did not start.
	first atomic.Pointer[string]
}

func (o *output) stream() io.Writer { return &lines{output: o} }

// lines cuts one of a plugin's streams into lines.
type lines struct {
	*output
	pending []byte
}

func (l *lines) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		l.pending = append(l.pending, piece...)
		if !bytes.HasSuffix(piece, []byte("\n")) && len(l.pending) < maxLineBytes {
			continue
		}
		if line := strings.ToValidUTF8(strings.TrimSpace(string(l.pending)), "?"); line != "" {
			l.first.CompareAndSwap(nil, &line)
			l.logger.Warn("a plugin printed", "text", line)
		}
		l.pending = l.pending[:0]
	}
	return len(data), nil
}
