package pgcopy

import (
	"io"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/pgvalue"
)

// scanLine reads into buffer up to a line's end that is neither quoted nor escaped.
// It returns io.EOF at the end of the input, and at the end marker.
func (r *Reader) scanLine() error {
	if r.format == csv && r.atCSVEndMarker() {
		return io.EOF
	}
	for inQuotes := false; ; {
		c, err := r.scanToSpecial()
		switch {
		case err != nil:
			return err
		case (c == '\n' || c == '\r') && !inQuotes:
			return r.endLine(c)
		case r.format == text && r.skip('.'):
			return r.endData()
		}
		r.buffer = append(r.buffer, c)
		switch next, ok := r.peek(); {
		case ok && (r.format == text || inQuotes && c == r.escape && (next == r.quote || next == r.escape)):
			r.buffer = append(r.buffer, next)
			r.skip(next)
		case c == r.quote:
			inQuotes = !inQuotes
		case c == '\n':
			r.Line++
		}
	}
}

func (r *Reader) scanToSpecial() (byte, error) {
	for len(r.buffer) <= maxRowBytes {
		if _, err := r.in.Peek(1); err != nil {
			return 0, err
		}
		data, _ := r.in.Peek(r.in.Buffered())
		i := firstIn(r.lineSpecial, data)
		r.buffer = append(r.buffer, data[:i]...)
		if _, _ = r.in.Discard(i); i < len(data) {
			return r.in.ReadByte()
		}
	}
	return 0, rowTooLong()
}

// peek leaves an error for the next read to report.
func (r *Reader) peek() (byte, bool) {
	if next, err := r.in.Peek(1); err == nil {
		return next[0], true
	}
	return 0, false
}

func (r *Reader) skip(c byte) bool {
	next, ok := r.peek()
	if ok = ok && next == c; ok {
		_, _ = r.in.Discard(1)
	}
	return ok
}

func (r *Reader) atCSVEndMarker() bool {
	if c, _ := r.peek(); c != endMarker[0] {
		return false
	}
	next, _ := r.in.Peek(len(endMarker) + 1)
	return string(next) == endMarker+"\n" || string(next) == endMarker+"\r"
}

func (r *Reader) endData() error {
	switch c, err := r.in.ReadByte(); {
	case err != nil && !isEnd(err):
		return err
	case c != '\n' && c != '\r':
		return badFormat("end-of-copy marker corrupt")
	}
	return io.EOF
}

func (r *Reader) endLine(c byte) error {
	newline, name, escape := "\n", "newline", `\n`
	if c == '\r' {
		newline, name, escape = "\r", "carriage return", `\r`
		if r.newline != "\r" && r.skip('\n') {
			newline = "\r\n"
		}
	}
	switch {
	case r.newline == "" || r.newline == newline:
		r.newline = newline
		return nil
	case r.format == csv:
		return badFormat("unquoted %s found in data", name).WithHint("Quote the field, and end all lines alike.")
	}
	return badFormat("literal %s found in data", name).WithHint("Write it as %s, and end all lines alike.", escape)
}

// field is null if it was written just as the NULL option says.
type field struct {
	text string
	null bool
}

// split cuts Text into fields.
func (r *Reader) split() (err error) {
	r.fields = r.fields[:0]
	// One field too many is enough to refuse the line.
	for rest := r.Text; len(r.fields) <= len(r.names); {
		end := firstIn(r.plainEnders, rest)
		value := rest[:end]
		switch {
		case end == len(rest) || rest[end] == r.delimiter:
		case r.format == csv:
			value, end, err = r.unquote(rest)
		default:
			value, end, err = r.unescape(rest)
		}
		if err != nil {
			return err
		}
		if r.fields = append(r.fields, field{value, rest[:end] == r.null}); end == len(rest) {
			break
		}
		rest = rest[end+1:]
	}
	return nil
}

func (r *Reader) unquote(line string) (value string, end int, err error) {
	plain, inQuotes := r.buffer[:0], false
	for ; end < len(line) && (inQuotes || line[end] != r.delimiter); end++ {
		switch c := line[end]; {
		case inQuotes && c == r.escape && end+1 < len(line) && (line[end+1] == r.quote || line[end+1] == r.escape):
			end++
			plain = append(plain, line[end])
		case c == r.quote:
			inQuotes = !inQuotes
		default:
			plain = append(plain, c)
		}
	}
	if inQuotes {
		return "", 0, badFormat("unterminated CSV quoted field")
	}
	return string(plain), end, nil
}

func (r *Reader) unescape(line string) (value string, end int, err error) {
	plain := r.buffer[:0]
	for end < len(line) && line[end] != r.delimiter {
		if c := line[end]; c != '\\' {
			plain, end = append(plain, c), end+1
		} else if end++; end < len(line) {
			c, size := readEscape(line[end:])
			plain, end = append(plain, c), end+size
		}
	}
	if value = string(plain); line[:end] == r.null {
		return value, end, nil
	}
	return value, end, pgvalue.CheckText(value)
}

// readEscape reads what follows a backslash.
func readEscape(text string) (c byte, size int) {
	start, base, digits := 0, 8, "01234567"
	if text[0] == 'x' {
		start, base, digits = 1, 16, "0123456789abcdefABCDEF"
	}
	const longest = 3
	for size = start; size < min(len(text), longest) && strings.IndexByte(digits, text[size]) >= 0; {
		size++
	}
	if n, err := strconv.ParseUint(text[start:size], base, 16); err == nil {
		return byte(n), size
	}
	if i := strings.IndexByte(controlLetters, text[0]); i >= 0 {
		return controls[i], 1
	}
	return text[0], 1
}
