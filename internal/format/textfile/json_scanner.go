package textfile

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
)

const (
	mostDepth = 500
	jsonHint  = "Mend or remove the line. A file holds one object on each line, or one array of objects."

	inLines, inValues, inArray = "lines", "values", "array"
)

// jsonScanner walks through a chunk. Where it fails, it leaves the chunk's row at the fault.
type jsonScanner struct {
	*chunk
	framing   string
	at, depth int
	scratch   []byte
}

// peek passes over space, and gives 0 at the end. Within an object of JSON Lines, a line's end is not space.
func (s *jsonScanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if b := s.text[s.at]; b > ' ' || b != ' ' && b != '\t' && (b != '\n' && b != '\r' || s.depth > 0 && s.framing == inLines) {
			return b
		}
	}
	return 0
}

func (s *jsonScanner) take(b byte) bool {
	taken := s.peek() == b
	if taken {
		s.at++
	}
	return taken
}

func (s *jsonScanner) expected(what string) error {
	s.row = min(s.at, len(s.text))
	rest, found := s.text[s.row:], "the end of the line"
	if rest = bytes.TrimSpace(rest[:firstLine(rest)]); len(rest) > 0 {
		found = show(rest)
	}
	return badRow(jsonHint, "the JSON is not valid: expected %s, but found %s", what, found)
}

// items reads an object or an array, whose opening is next.
func (s *jsonScanner) items(closing byte, each func() error) error {
	if s.at, s.depth = s.at+1, s.depth+1; s.depth > mostDepth {
		return format.Flawed(errs.TooComplex, jsonHint, "the JSON is nested more than %d levels deep", mostDepth)
	}
	for first := true; !s.take(closing); first = false {
		if !first && !s.take(',') {
			return s.expected("a comma or " + string(closing))
		}
		if err := each(); err != nil {
			return err
		}
	}
	s.depth--
	return nil
}

// key is valid until the next string is read.
func (s *jsonScanner) key() (key []byte, err error) {
	if s.peek() != '"' {
		return nil, s.expected("a key")
	}
	if key, err = s.quoted(); err == nil && !s.take(':') {
		err = s.expected("a colon")
	}
	return key, err
}

func (s *jsonScanner) quoted() (value []byte, err error) {
	escaped := false
	s.scratch = s.scratch[:0]
	for s.at++; ; escaped = true {
		text, start, at := s.text, s.at, s.at
		for at < len(text) && text[at] != '"' && text[at] != '\\' && text[at] >= ' ' {
			at++
		}
		if s.at = at; at == len(text) || text[at] < ' ' {
			return nil, s.expected("a closing quote")
		}
		if text[at] == '"' {
			if s.at++; !escaped {
				return text[start:at], nil
			}
			s.scratch = append(s.scratch, text[start:at]...)
			return s.scratch, nil
		}
		r := s.escape()
		if utf16.IsSurrogate(r) {
			if r = utf16.DecodeRune(r, s.escape()); r == utf8.RuneError {
				r = -1
			}
		}
		if r < 0 {
			s.at = at
			return nil, s.expected("a whole escape")
		}
		s.scratch = utf8.AppendRune(append(s.scratch, text[start:at]...), r)
	}
}

// escape is negative if none is next.
func (s *jsonScanner) escape() rune {
	rest := s.text[s.at:]
	if len(rest) < 2 || rest[0] != '\\' {
		return -1
	}
	if i := bytes.IndexByte([]byte(`"\/bfnrt`), rest[1]); i >= 0 {
		s.at += 2
		return rune("\"\\/\b\f\n\r\t"[i])
	}
	if len(rest) >= 6 && rest[1] == 'u' {
		if unit, err := strconv.ParseUint(string(rest[2:6]), 16, 16); err == nil {
			s.at += 6
			return rune(unit)
		}
	}
	return -1
}

// bare reads a number, a boolean, or null, whose kind is 0. NaN and Infinity are what Python writes.
func (s *jsonScanner) bare() (value []byte, kind traits, err error) {
	c := cursor{text: s.text[s.at:]}
	digits := func() bool {
		start := c.at
		for isDigit(c.peek()) {
			c.at++
		}
		return c.at > start
	}
	if c.take('-'); c.take('0') || digits() {
		ok := !c.take('.') || digits()
		if ok && (c.take('e') || c.take('E')) {
			_ = c.take('+') || c.take('-')
			ok = digits()
		}
		if ok {
			s.at += c.at
			return c.text[:c.at], isNumber, nil
		}
	}
	for c.peek()|0x20-'a' < 26 {
		c.at++
	}
	switch value = c.text[:c.at]; string(value) {
	case "null":
	case "true", "false":
		kind = isBoolean
	case "NaN", "Infinity", "-Infinity":
		kind = isNumber
	default:
		return nil, 0, s.expected("a value")
	}
	s.at += c.at
	return value, kind, nil
}

// skip checks a value and gives its text.
func (s *jsonScanner) skip() (text []byte, err error) {
	first := s.peek()
	start := s.at
	switch first {
	case '{', '[':
		// In ASCII, each closing bracket comes two after its opening one.
		err = s.items(first+2, func() (err error) {
			if first == '{' {
				_, err = s.key()
			}
			if err == nil {
				_, err = s.skip()
			}
			return err
		})
	case '"':
		_, err = s.quoted()
	default:
		_, _, err = s.bare()
	}
	return s.text[start:s.at], err
}

// rows calls each at the start of every object of the chunk.
func (s *jsonScanner) rows(each func() error) error {
	for s.peek() != 0 {
		if s.framing == inArray && s.take(']') {
			if s.peek() != 0 {
				return s.expected("nothing after the array")
			}
			return nil
		}
		if s.row = s.at; s.peek() != '{' {
			return s.expected("an object")
		}
		if err := each(); err != nil {
			return err
		}
		if s.framing == inArray && !s.take(',') && s.peek() != ']' {
			return s.expected("a comma or ]")
		}
	}
	if s.framing == inArray && s.last {
		return s.expected("the array's closing ]")
	}
	return nil
}

// wholeObjects measures the rows that end in a text, each with its comma if they are in an array.
func wholeObjects(framing string, text []byte) (n int) {
	if framing == inLines {
		return wholeLines(text)
	}
	for at, depth, quoted := 0, 0, false; at < len(text) && depth >= 0; at++ {
		switch b := text[at]; {
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			at++
		case quoted:
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			if depth--; depth == 0 && framing == inValues {
				n = at + 1
			}
		case b == ',' && depth == 0:
			n = at + 1
		}
	}
	return n
}
