package pgcopy

import (
	"io"
	"strings"

	"github.com/weftdb/weft/internal/pgvalue"
)

const (
	signature = "PGCOPY\n\xff\r\n\x00"
	// binaryHeader has no flags and no extension.
	binaryHeader  = signature + "\x00\x00\x00\x00\x00\x00\x00\x00"
	binaryTrailer = "\xff\xff"
	endMarker     = `\.`

	// Each of controls is written as a backslash and its letter.
	controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"
)

// Writer makes one Write for each row, since drivers take a message for a row.
type Writer struct {
	*Options
	names    []string
	encoders []pgvalue.ColumnEncoder
	quoted   []bool
	special  *byteSet

	out          io.Writer
	row, scratch []byte
}

// NewWriter takes the columns' names, and their encoders for the format.
func (o *Options) NewWriter(names []string, encoders []pgvalue.ColumnEncoder) (w *Writer, err error) {
	w = &Writer{Options: o, names: names, encoders: encoders, special: setOf(append([]byte(controls), '\\', o.delimiter)...)}
	if o.format == csv {
		w.special = setOf('\n', '\r', o.delimiter, o.quote)
	}
	w.quoted, err = o.forced("force_quote", names)
	return w, err
}

// Begin precedes the rows.
func (w *Writer) Begin(out io.Writer) error {
	if w.out = out; w.Binary() {
		// Drivers expect this in one message with what follows it.
		w.row = append(w.row, binaryHeader...)
	}
	if !w.header {
		return nil
	}
	for i, name := range w.names {
		start := w.separate(i)
		w.row = append(w.row, name...)
		w.protect(start, false)
	}
	return w.send("\n")
}

// Write writes some rows.
func (w *Writer) Write(batch pgvalue.Batch) (err error) {
	for row := batch.Start; row < batch.End && err == nil; row++ {
		if !w.Binary() {
			err = w.writeLine(batch.Columns, row)
		} else if w.row, err = pgvalue.AppendRow(w.row, w.encoders, batch.Columns, row); err == nil {
			err = w.send("")
		}
	}
	return err
}

// End follows the last row.
func (w *Writer) End() error {
	if w.Binary() {
		return w.send(binaryTrailer)
	}
	return nil
}

func (w *Writer) send(ending string) error {
	w.row = append(w.row, ending...)
	_, err := w.out.Write(w.row)
	w.row = w.row[:0]
	return err
}

func (w *Writer) writeLine(columns []pgvalue.Column, row int) (err error) {
	for i := range w.encoders {
		start := w.separate(i)
		if columns[i].Null(row) {
			w.row = append(w.row, w.null...)
			continue
		}
		if w.row, err = w.encoders[i].Append(w.row, &columns[i], row); err != nil {
			return err
		}
		w.protect(start, w.quoted[i])
	}
	return w.send("\n")
}

func (w *Writer) separate(column int) (start int) {
	if column > 0 {
		w.row = append(w.row, w.delimiter)
	}
	return len(w.row)
}

// protect escapes or quotes the value at the end of the row, if a reader would otherwise mistake it.
func (w *Writer) protect(start int, quoted bool) {
	value := w.row[start:]
	if w.format == csv {
		quoted = quoted || string(value) == w.null || len(w.names) == 1 && string(value) == endMarker
	}
	if !quoted && firstIn(w.special, value) == len(value) {
		return
	}
	w.scratch = append(w.scratch[:0], value...)
	if w.format == csv {
		w.row = w.appendQuoted(w.row[:start], w.scratch)
	} else {
		w.row = w.appendEscaped(w.row[:start], w.scratch)
	}
}

func (w *Writer) appendQuoted(dst, value []byte) []byte {
	dst = append(dst, w.quote)
	for _, c := range value {
		if c == w.quote || c == w.escape {
			dst = append(dst, w.escape)
		}
		dst = append(dst, c)
	}
	return append(dst, w.quote)
}

func (w *Writer) appendEscaped(dst, value []byte) []byte {
	for _, c := range value {
		if w.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controls, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
