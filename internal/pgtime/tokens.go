package pgtime

import (
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// shape is what a token looks like, before its place gives it a meaning.
type shape int

const (
	numberShape shape = iota // 19990108, 1.5
	clockShape               // 04:05:06.7
	joinedShape              // 1999-01-08, jan-08-1999, america/new_york
	signedShape              // -08:00, +1.5
	wordShape                // january, -infinity
)

type token struct {
	shape shape
	text  string
}

const (
	mostTokens     = 25
	mostTokenBytes = 256
)

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyz"
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

// skip returns the first place from i on whose byte is not in the set.
func skip(s string, i int, set string) int {
	for i < len(s) && strings.IndexByte(set, s[i]) >= 0 {
		i++
	}
	return i
}

// byteAt is 0 past the end.
func byteAt(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// tokenize appends the tokens of a text, in lower case. Punctuation between them is dropped.
func tokenize(tokens []token, text string) ([]token, error) {
	size := 0
	for s := strings.ToLower(text); s != ""; {
		var t token
		var end int
		switch c := s[0]; {
		case isDigit(c):
			t.shape, end = scanNumeric(s)
		case c == '.':
			end = skip(s, 1, digits)
		case isLetter(c):
			t.shape, end = scanWord(s)
		case c == '+' || c == '-':
			start := skip(s, 1, types.Spaces)
			if t.shape, end = wordShape, skip(s, start, letters); isDigit(byteAt(s, start)) {
				t.shape, end = signedShape, skip(s, start, digits+":.-")
			}
			if end == start {
				return nil, errSyntax
			}
			if start > 1 {
				t.text = s[:1] + s[start:end]
			}
		case ' ' <= c && c <= '~' || strings.IndexByte(types.Spaces, c) >= 0:
			s = s[1:]
			continue
		default:
			return nil, errSyntax
		}
		if t.text == "" {
			t.text = s[:end]
		}
		if size += len(t.text) + 1; len(tokens) == mostTokens || size > mostTokenBytes {
			return nil, errSyntax
		}
		tokens, s = append(tokens, t), s[end:]
	}
	return tokens, nil
}

func scanNumeric(s string) (shape, int) {
	end := skip(s, 0, digits)
	switch mark := byteAt(s, end); {
	case mark == ':':
		return clockShape, skip(s, end, digits+":.")
	case mark != '-' && mark != '/' && mark != '.':
		return numberShape, end
	case !isDigit(byteAt(s, end+1)):
		return joinedShape, skip(s, end, digits+letters+string(mark))
	default:
		if end = skip(s, end+1, digits); byteAt(s, end) == mark {
			for end < len(s) && (isDigit(s[end]) || s[end] == mark) {
				end++
			}
		} else if mark == '.' {
			return numberShape, end
		}
		return joinedShape, end
	}
}

func scanWord(s string) (shape, int) {
	end := skip(s, 0, letters)
	next := byteAt(s, end)
	if next == '-' || next == '/' || next == '.' || (next == '+' || isDigit(next)) && !isKeyword(s[:end]) {
		return joinedShape, skip(s, end, digits+letters+"+-/_.:")
	}
	return wordShape, end
}

// leadingInt reads digits, which may have a sign. If there are none it gives 0 and consumes nothing.
func leadingInt(s string, bits int) (n int64, rest string, err error) {
	start := 0
	if c := byteAt(s, 0); c == '-' || c == '+' {
		start++
	}
	end := skip(s, start, digits)
	if end == start {
		return 0, s, nil
	}
	if n, err = strconv.ParseInt(s[:end], 10, bits); err != nil {
		return 0, s, errField
	}
	return n, s[end:], nil
}

// fraction reads nothing, or a point and digits.
func fraction(s string) (float64, error) {
	if s == "" || s == "." {
		return 0, nil
	}
	if s[0] != '.' || skip(s, 1, digits) < len(s) {
		return 0, errSyntax
	}
	return strconv.ParseFloat(s, 64)
}

func fractionMicros(s string) (int64, error) {
	f, err := fraction(s)
	return int64(math.RoundToEven(f * float64(Second))), err
}
