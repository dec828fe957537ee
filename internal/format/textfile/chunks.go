package textfile

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
)

const (
	// groupBytes is about the text of a chunk, and so of a row group.
	groupBytes   = 4 << 20
	mostRowBytes = 64 << 20
	stepBytes    = 128 << 10
)

// chunk is some whole rows, as UTF-8.
type chunk struct {
	text []byte
	// offset is where it starts in the stream.
	offset int64
	// row is where the row that is being read starts. Lines have been counted up to counted, which is on line.
	row, counted int
	line         int64
	last         bool
}

func (c *chunk) rowLine() int64 {
	c.line, c.counted = c.line+countLines(c.text[c.counted:c.row]), c.row
	return c.line
}

// countLines counts the ends of lines: LF, CRLF and CR.
func countLines(text []byte) int64 {
	n := bytes.Count(text, []byte{'\n'})
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 {
			return int64(n)
		}
		if text = text[i+1:]; len(text) == 0 || text[0] != '\n' {
			n++
		}
	}
}

// wholeLines measures the lines that have surely ended. A last CR may be half of a CRLF.
func wholeLines(text []byte) int {
	return bytes.LastIndexAny(bytes.TrimSuffix(text, []byte{'\r'}), "\r\n") + 1
}

// firstLine measures the first line with its end.
func firstLine(text []byte) int {
	i := bytes.IndexAny(text, "\r\n")
	switch {
	case i < 0:
		return len(text)
	case bytes.HasPrefix(text[i:], []byte("\r\n")):
		return i + 2
	}
	return i + 1
}

// chunker cuts a stream into chunks.
type chunker struct {
	transcoder
	ctx context.Context
	// text is what has been decoded and not yet taken. It starts at place, and at offset in the stream.
	text []byte
	place
	offset int64
	ended  bool
	// step is how much to decode at a time.
	step int
}

func newChunker(ctx context.Context, s *stream, path, encoding string, size int64) *chunker {
	c := &chunker{transcoder: transcoder{stream: s, encoding: encoding}, ctx: ctx, place: place{path, 1}, step: int(min(stepBytes, 8*size+1))}
	c.text = make([]byte, 0, int(min(size, groupBytes))+2*c.step)
	return c
}

// want decodes until there are n bytes of text, or no more.
func (c *chunker) want(n int) error {
	for len(c.text) < n && !c.ended {
		if c.ctx.Err() != nil {
			return context.Cause(c.ctx)
		}
		var err error
		c.text, err = c.more(c.text, c.step)
		if c.ended = errors.Is(err, io.EOF); err != nil && !c.ended {
			return place{c.path, c.line + countLines(c.text)}.blame(err)
		}
		c.step = min(stepBytes, 2*c.step)
	}
	return nil
}

// peek returns about size bytes of whole rows, or one row if that is longer. The function measures the whole rows of a text.
func (c *chunker) peek(size int, whole func(text []byte) int) ([]byte, error) {
	for ; ; size = min(2*size, mostRowBytes) {
		if err := c.want(size + 1); err != nil {
			return nil, err
		}
		if len(c.text) <= size {
			return c.text, nil
		}
		if n := whole(c.text[:size]); n > 0 {
			return c.text[:n], nil
		}
		if size >= mostRowBytes {
			return nil, c.blame(format.Flawed(errs.LimitExceeded, "Look for a quote or a bracket that is opened there and not closed.",
				"the row is longer than %d MiB", mostRowBytes>>20))
		}
	}
}

// skip passes over text that peek has given.
func (c *chunker) skip(n int) {
	c.line, c.offset, c.text = c.line+countLines(c.text[:n]), c.offset+c.storedBytes(c.text[:n]), c.text[n:]
}

// next takes a chunk. The last one may be empty.
func (c *chunker) next(size int, whole func(text []byte) int) (*chunk, error) {
	text, err := c.peek(size, whole)
	if err != nil {
		return nil, err
	}
	taken := &chunk{text: text, offset: c.offset, line: c.line, last: c.ended && len(text) == len(c.text)}
	if taken.last {
		return taken, nil
	}
	if c.skip(len(text)); !c.ended && len(c.text) < size {
		c.text = append(make([]byte, 0, size+2*stepBytes), c.text...)
	}
	return taken, nil
}
