package pgcopy

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/errs"
)

const (
	maxRowBytes = 64 << 20
	readBuffer  = 64 << 10
)

// Place is where a Reader is in its input.
type Place struct {
	Line int64
	// Column is set if the last error was about one. Text is the line, if it was read whole.
	Column, Text string
}

// Reader gives each value as PostgreSQL's text for it, whatever the format.
type Reader struct {
	*Options
	Place
	names                    []string
	oids                     []uint32
	forceNull, forceNotNull  []bool
	lineSpecial, plainEnders *byteSet

	in           *bufio.Reader
	begun, ended bool
	// newline is how the first line ended, as all must.
	newline string
	buffer  []byte
	fields  []field
	// Bytes counts the rows' bytes so far.
	Bytes int64
}

// NewReader takes the columns' names and types.
func (o *Options) NewReader(names []string, oids []uint32) (*Reader, error) {
	r := &Reader{Options: o, names: names, oids: oids, lineSpecial: setOf('\n', '\r', '\\'), plainEnders: setOf(o.delimiter, '\\')}
	if o.format == csv {
		r.lineSpecial, r.plainEnders = setOf('\n', '\r', o.quote, o.escape), setOf(o.delimiter, o.quote)
	}
	var err, notErr error
	r.forceNull, err = o.forced("force_null", names)
	r.forceNotNull, notErr = o.forced("force_not_null", names)
	return r, cmp.Or(err, notErr)
}

// Begin precedes Next.
func (r *Reader) Begin(in io.Reader) {
	r.in = bufio.NewReaderSize(&sticky{in: in}, readBuffer)
}

// sticky repeats a reader's error, which bufio reports only once, even to a Peek.
type sticky struct {
	in  io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.in.Read(p)
	}
	return n, s.err
}

// Next returns a row of strings and nils, or nil when the input has been read to its end.
func (r *Reader) Next() (row []any, err error) {
	if !r.begun {
		r.begun, err = true, r.readHeader()
	}
	switch {
	case err != nil:
	case r.Binary():
		row, err = r.readBinaryRow()
	default:
		row, err = r.readTextRow()
	}
	if isEnd(err) {
		// A client may still give up after the end marker.
		_, err = io.Copy(io.Discard, r.in)
	}
	return row, err
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) }

func badFormat(format string, args ...any) *errs.Error {
	return errs.New(errs.BadFileFormat, format, args...)
}

func rowTooLong() error {
	return errs.New(errs.LimitExceeded, "a row of COPY data is over the limit of %s", humanize.IBytes(maxRowBytes))
}

func (r *Reader) readHeader() error {
	if r.Binary() {
		return r.readBinaryHeader()
	}
	if !r.header {
		return nil
	}
	if err := r.readLine(); !r.matchHeader || err != nil && !isEnd(err) {
		return err
	}
	if err := r.split(); err != nil {
		return err
	}
	if len(r.fields) != len(r.names) {
		return badFormat("wrong number of fields in header line: got %d, expected %d", len(r.fields), len(r.names))
	}
	for i, f := range r.fields {
		if f.null || f.text != r.names[i] {
			return badFormat("column name mismatch in header line field %d: got %q, expected %q", i+1, f.text, r.names[i])
		}
	}
	return nil
}

func (r *Reader) readTextRow() ([]any, error) {
	if err := r.readLine(); err != nil {
		return nil, err
	}
	if err := r.split(); err != nil {
		return nil, err
	}
	if len(r.fields) > len(r.names) {
		return nil, badFormat("extra data after last expected column")
	}
	if len(r.fields) < len(r.names) {
		return nil, badFormat("missing data for column %q", r.names[len(r.fields)])
	}
	row := make([]any, len(r.names))
	for i, f := range r.fields {
		if f.null && r.forceNotNull[i] || !f.null && (!r.forceNull[i] || f.text != r.null) {
			row[i] = f.text
		}
	}
	return row, nil
}

// readLine puts one row's text in Text.
func (r *Reader) readLine() error {
	r.Line++
	r.Text, r.buffer = "", r.buffer[:0]
	if r.ended {
		return io.EOF
	}
	err := r.scanLine()
	if isEnd(err) && len(r.buffer) > 0 {
		r.ended, err = true, nil
	}
	if err != nil {
		return err
	}
	line, err := r.encoding.Decode(r.buffer)
	if err != nil {
		return err
	}
	r.Text, r.Bytes = line, r.Bytes+int64(len(line))
	return nil
}
