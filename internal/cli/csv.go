package cli

import (
	"bytes"
	"io"

	"github.com/weftdb/weft/pgwire"
)

const csvBufferSize = 64 << 10

// csvOutput prints a header and rows, and no command tags. As in PostgreSQL's COPY, NULL is
// nothing and empty text is "", a difference that encoding/csv cannot write.
type csvOutput struct {
	w      io.Writer
	buffer []byte
}

func (c *csvOutput) begin(fields []pgwire.Field) error {
	if len(fields) == 0 {
		return nil
	}
	names := make([][]byte, len(fields))
	for i, f := range fields {
		names[i] = []byte(f.Name)
	}
	return c.row(names)
}

func (c *csvOutput) row(values [][]byte) error {
	for i, value := range values {
		if i > 0 {
			c.buffer = append(c.buffer, ',')
		}
		if value != nil && len(value) == 0 || bytes.ContainsAny(value, ",\"\r\n") {
			c.buffer = append(c.buffer, '"')
			c.buffer = append(c.buffer, bytes.ReplaceAll(value, []byte(`"`), []byte(`""`))...)
			c.buffer = append(c.buffer, '"')
		} else {
			c.buffer = append(c.buffer, value...)
		}
	}
	if c.buffer = append(c.buffer, '\n'); len(c.buffer) < csvBufferSize {
		return nil
	}
	return c.flush()
}

func (c *csvOutput) end(string) error { return c.flush() }

func (c *csvOutput) flush() error {
	_, err := c.w.Write(c.buffer)
	c.buffer = c.buffer[:0]
	return err
}
