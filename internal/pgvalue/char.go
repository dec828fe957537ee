package pgvalue

import (
	"fmt"
	"strconv"
	"unicode/utf8"
)

// ParseChar reads a "char": the first byte of a text, or one that is written as ShowChar does.
func ParseChar(s string) byte {
	if len(s) == 4 && s[0] == '\\' {
		if code, err := strconv.ParseUint(s[1:], 8, 16); err == nil {
			return byte(code)
		}
	}
	if s == "" {
		return 0
	}
	return s[0]
}

// ShowChar spells a "char": nothing for 0, and a backslash and three octal digits above 127.
func ShowChar(c byte) string {
	switch {
	case c == 0:
		return ""
	case c >= utf8.RuneSelf:
		return fmt.Sprintf(`\%03o`, c)
	}
	return string(rune(c))
}
