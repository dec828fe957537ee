package doc

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
)

// The letter after a backslash stands for the character at the same place.
const (
	escapeLetters = `"\bfnrt/`
	escaped       = "\"\\\b\f\n\r\t/"
)

// Quote spells a JSON string.
func Quote(text string) string {
	return string(pgvalue.AppendJSONString(make([]byte, 0, len(text)+2), text))
}

// Unquote returns the characters of a JSON string.
func Unquote(quoted string) (string, error) {
	if len(quoted) < 2 {
		return "", malformed("A string is not closed.")
	}
	rest := quoted[1 : len(quoted)-1]
	if strings.IndexByte(rest, '\\') < 0 {
		return rest, nil
	}
	text := make([]byte, 0, len(rest))
	for rest != "" {
		if rest[0] != '\\' {
			text, rest = append(text, rest[0]), rest[1:]
			continue
		}
		char, size := escapeAt(rest)
		if rest = rest[size:]; utf16.IsSurrogate(char) {
			low, lowSize := escapeAt(rest)
			if char, rest = utf16.DecodeRune(char, low), rest[lowSize:]; char == utf8.RuneError {
				return "", malformed("Unicode surrogates must come in pairs, the high one first.")
			}
		}
		if size == 0 {
			return "", errEscape
		}
		if char == 0 {
			return "", errs.New(errs.UntranslatableCharacter, "unsupported Unicode escape sequence").WithDetail(`\u0000 cannot be converted to text.`)
		}
		text = utf8.AppendRune(text, char)
	}
	return string(text), nil
}

var errEscape = malformed("An escape sequence is invalid.")

// escapeAt reads the escape sequence that a text starts with. Its size is 0 if there is none.
func escapeAt(text string) (char rune, size int) {
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	if i := strings.IndexByte(escapeLetters, text[1]); i >= 0 {
		return rune(escaped[i]), 2
	}
	if len(text) >= 6 && text[1] == 'u' {
		if code, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
			return rune(code), 6
		}
	}
	return 0, 0
}
