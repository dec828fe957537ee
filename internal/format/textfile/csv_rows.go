package textfile

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/weftdb/weft/internal/manifest"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080

	quoteHint = `Mend the line. If quotes in this file are plain text, give quote = ''; if a backslash escapes them, give escape = '\'.`
)

var (
	errOpenQuote  = badRow(quoteHint, "a quote is opened and not closed")
	errAfterQuote = badRow(quoteHint, "a quoted field goes on after its closing quote")
)

// field is where a value lies in a chunk, without its quotes.
type field struct {
	start, end      int32
	quoted, escaped bool
}

// csvRows splits a chunk into rows and fields. The text has no zero byte, which stands for no quote, escape or comment.
type csvRows struct {
	*chunk
	dialect                *manifest.Text
	quote, escape, comment byte
	at                     int
	fields                 []field
	failure                error
	scratch                []byte
}

func newCSVRows(c *chunk, dialect *manifest.Text) *csvRows {
	first := func(s string) byte { return (s + "\x00")[0] }
	return &csvRows{chunk: c, dialect: dialect, quote: first(dialect.Quote), escape: first(dialect.Escape), comment: first(dialect.Comment)}
}

// wholeRows measures the rows that end in a text, or all its lines if one of them is bad.
func wholeRows(dialect *manifest.Text, text []byte) int {
	if text = text[:wholeLines(text)]; dialect.Quote == "" || bytes.IndexByte(text, dialect.Quote[0]) < 0 {
		return len(text)
	}
	r := newCSVRows(&chunk{text: text}, dialect)
	for r.next() {
	}
	if r.failure == errOpenQuote { //nolint:errorlint // It is never wrapped.
		return r.row
	}
	return len(text)
}

// next reads a row, which may be blank. At the end, failure says whether all was well.
func (r *csvRows) next() bool {
	text, delimiter := r.text, r.dialect.Delimiter
	for r.at < len(text) && text[r.at] == r.comment {
		r.at += firstLine(text[r.at:])
	}
	if r.at >= len(text) {
		return false
	}
	r.row, r.fields = r.at, r.fields[:0]
	for at := r.at; ; at += len(delimiter) {
		f, open := field{start: int32(at)}, r.afterSpaces(at)
		if open < len(text) && text[open] == r.quote {
			if f, at = r.quotedField(open + 1); r.failure != nil {
				return false
			}
		} else {
			for at = nextStop(text, at, delimiter[0]); len(delimiter) > 1 && !r.endsField(at); {
				at = nextStop(text, at+1, delimiter[0])
			}
			f.end = int32(at)
		}
		if r.fields = append(r.fields, f); len(r.fields) > 4*mostColumns {
			r.failure = errTooWide
			return false
		}
		if at == len(text) || text[at] != delimiter[0] {
			if r.at = min(len(text), at+1); r.at < len(text) && text[at] == '\r' && text[r.at] == '\n' {
				r.at++
			}
			return true
		}
	}
}

func (r *csvRows) afterSpaces(at int) int {
	for at < len(r.text) && r.text[at] == ' ' && r.dialect.Delimiter[0] != ' ' {
		at++
	}
	return at
}

func (r *csvRows) endsField(at int) bool {
	rest, delimiter := r.text[at:], r.dialect.Delimiter
	return len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r' || len(rest) >= len(delimiter) && string(rest[:len(delimiter)]) == delimiter
}

// nextStop finds a byte or the end of a line, eight bytes at a time.
func nextStop(text []byte, at int, stop byte) int {
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		a, b, c := word^lowBits*uint64(stop), word^lowBits*'\n', word^lowBits*'\r'
		if zeros := ((a-lowBits)&^a | (b-lowBits)&^b | (c-lowBits)&^c) & highBits; zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	for at < len(text) && text[at] != stop && text[at] != '\n' && text[at] != '\r' {
		at++
	}
	return at
}

// isEscape reports whether a byte in quotes only says that the next is plain.
func (r *csvRows) isEscape(text []byte, at int) bool {
	return at+1 < len(text) && (text[at] == r.quote && text[at+1] == r.quote || text[at] == r.escape && (text[at+1] == r.quote || text[at+1] == r.escape))
}

func (r *csvRows) quotedField(start int) (f field, end int) {
	f = field{start: int32(start), quoted: true}
	for text, at := r.text, start; at < len(text); at++ {
		switch b := text[at]; {
		case b != r.quote && b != r.escape:
		case r.isEscape(text, at):
			f.escaped, at = true, at+1
		case b == r.quote:
			if f.end, end = int32(at), r.afterSpaces(at+1); !r.endsField(end) {
				r.failure = errAfterQuote
			}
			return f, end
		}
	}
	r.failure = errOpenQuote
	return f, 0
}

// value is valid until the next call.
func (r *csvRows) value(i int) []byte {
	f := r.fields[i]
	text := r.text[f.start:f.end]
	if !f.escaped {
		return text
	}
	r.scratch = r.scratch[:0]
	for at := 0; at < len(text); at++ {
		if r.isEscape(text, at) {
			at++
		}
		r.scratch = append(r.scratch, text[at])
	}
	return r.scratch
}

// joinsRows reports whether the row has several lines with a row's fields each, as when ditto marks are taken for quotes.
func (r *csvRows) joinsRows() bool {
	row, delimiter := r.text[r.row:r.fields[len(r.fields)-1].end], r.dialect.Delimiter
	if len(r.fields) < 2 || bytes.IndexByte(row, '\n') < 0 && bytes.IndexByte(row, '\r') < 0 {
		return false
	}
	for row = r.text[r.row:r.at]; len(row) > 0; row = row[firstLine(row):] {
		if bytes.Count(row[:firstLine(row)], []byte(delimiter)) != len(r.fields)-1 {
			return false
		}
	}
	return true
}

// filled counts the fields up to the last that is not blank.
func (r *csvRows) filled() int {
	n := len(r.fields)
	for n > 0 && len(trim(r.text[r.fields[n-1].start:r.fields[n-1].end])) == 0 {
		n--
	}
	return n
}

// isBlank reports whether the row is none. A lone "" is how writers keep the NULL of a single column.
func (r *csvRows) isBlank() bool {
	return r.filled() == 0 && (len(r.fields) > 1 || !r.fields[0].quoted)
}

func (r *csvRows) isNull(i int, value []byte) bool {
	if r.dialect.QuotedText && r.fields[i].quoted || i < len(r.dialect.Columns) && r.dialect.Columns[i].NotNull {
		return false
	}
	for _, null := range r.dialect.Nulls {
		if string(value) == null {
			return true
		}
	}
	return len(value) == 0 && r.dialect.Nulls == nil
}
