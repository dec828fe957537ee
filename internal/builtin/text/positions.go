package text

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
)

// measures are the functions that count characters, or pick them by position.
func measures() []def.Function {
	functions := []def.Function{
		def.SQL("octet_length(text) int4", "strlen($1)::int4"),
		def.SQL("octet_length(bpchar) int4", "strlen($1)::int4"),
		def.SQL("bit_length(text) int4", "(strlen($1) * 8)::int4"),
		def.SQL("position(text, text) int4", "strpos($1, $2)::int4"),
		def.SQL("strpos(text, text) int4", "strpos($1, $2)::int4"),
		def.SQL("starts_with(text, text) bool", "starts_with($1, $2)"),
		def.SQL("^@(text, text) bool", "starts_with($1, $2)"),
		def.SQL("left(text, int4) text", "left($1, $2)"),
		def.SQL("right(text, int4) text", "right($1, $2)"),
		def.Go("overlay(text, text, int4) text", inCharacters.overlay),
		def.Go("overlay(text, text, int4, int4) text", inCharacters.overlay),
		plainIf(func(args []def.Expr) bool {
			separator, _ := args[1].Text()
			return separator != "" && within(args[2], 1, math.MaxInt32)
		}, "split_part(text, text, int4) text", splitPart, "split_part($1, $2, $3)", "$2 = '' OR $3 = 0"),
	}
	for _, name := range []string{"length", "char_length", "character_length"} {
		functions = append(functions, def.SQL(name+"(text) int4", "length($1)::int4"), def.SQL(name+"(bpchar) int4", "length(rtrim($1, ' '))::int4"))
	}
	inside := func(args []def.Expr) bool {
		return within(args[1], 1, math.MaxInt32) && (len(args) == 2 || within(args[2], 0, math.MaxInt32))
	}
	for _, name := range []string{"substring", "substr"} {
		functions = append(functions,
			plainIf(inside, name+"(text, int4) text", inCharacters.substring, "substr($1, $2)", "$2 < 1"),
			plainIf(inside, name+"(text, int4, int4) text", inCharacters.substring, "substr($1, $2, $3)", "$2 < 1 OR $3 < 0"))
	}
	return functions
}

// unit is what positions count. Bits are held one to a byte.
type unit bool

const inCharacters, inBytes unit = true, false

func (u unit) length(s string) int {
	if u == inCharacters {
		return utf8.RuneCountInString(s)
	}
	return len(s)
}

// offset is the byte that follows so many units, or the nearer end.
func (u unit) offset(s string, count int) int {
	if u == inBytes {
		return min(max(count, 0), len(s))
	}
	for at := range s {
		if count--; count < 0 {
			return at
		}
	}
	return len(s)
}

var errNegativeLength = errs.New(errs.SubstringError, "negative substring length not allowed")

// substring counts positions before the first too, though nothing is there.
func (u unit) substring(args []any) (any, error) {
	s, skipped := stringOf(args[0]), intOf(args[1])-1
	count := int(optional[int64](args, 2, math.MaxUint32))
	if count < 0 {
		return nil, errNegativeLength
	}
	return s[u.offset(s, skipped):u.offset(s, skipped+count)], nil
}

func (u unit) overlay(args []any) (any, error) {
	s, placed, start := stringOf(args[0]), stringOf(args[1]), intOf(args[2])
	resume := start + int(optional(args, 3, int64(u.length(placed))))
	if start < 1 {
		return nil, errNegativeLength
	}
	if resume > math.MaxInt32 {
		return nil, errs.New(errs.NumericOutOfRange, "integer out of range")
	}
	return s[:u.offset(s, start-1)] + placed + s[u.offset(s, resume-1):], nil
}

// split leaves a string whole if the separator is empty.
func split(s, separator string) []string {
	if separator == "" {
		return []string{s}
	}
	return strings.Split(s, separator)
}

func splitPart(args []any) (any, error) {
	fields, n := split(args[0].(string), args[1].(string)), intOf(args[2])
	if n == 0 {
		return nil, errs.New(errs.InvalidParameter, "field position must not be zero")
	}
	if n < 0 {
		n += len(fields) + 1
	}
	if n < 1 || n > len(fields) {
		return "", nil
	}
	return fields[n-1], nil
}
