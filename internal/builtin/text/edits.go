package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/types"
)

// notASCII picks the strings in which DuckDB would see letters, or clusters of characters, that locale C does not.
const notASCII = "strlen($1) <> length($1)"

// A constant length up to shortPadding, or a constant replacement up to shortReplacement, needs no check on the result's size.
const shortPadding, shortReplacement = 1 << 16, 32

// edits are the functions that make one string from another.
func edits() []def.Function {
	functions := []def.Function{
		folded(guarded("lower(text) text", ofText(types.FoldName), "lower($1)", notASCII)),
		folded(guarded("upper(text) text", ofText(upper), "upper($1)", notASCII)),
		def.Go("initcap(text) text", ofText(initcap)),
		guarded("reverse(text) text", ofText(reverse), "reverse($1)", notASCII),
		def.Go("translate(text, text, text) text", translate),
		guarded("repeat(text, int4) text", repeat, "repeat($1, $2)", fmt.Sprint("strlen($1) * $2 > ", mostBytes)),
		plainIf(func(args []def.Expr) bool {
			replacement, constant := args[2].Text()
			return constant && len(replacement) <= shortReplacement
		}, "replace(text, text, text) text", replace, "replace($1, $2, $3)", fmt.Sprint("strlen($1) * strlen($3) > ", mostBytes)),
	}
	for _, name := range []string{"btrim", "ltrim", "rtrim"} {
		// Left to itself, DuckDB trims every kind of space.
		functions = append(functions, def.SQL(name+"(text) text", name+"($1, ' ')"), def.SQL(name+"(text, text) text", name+"($1, $2)"))
	}
	short := func(args []def.Expr) bool {
		filler := " "
		if len(args) > 2 {
			filler, _ = args[2].Text()
		}
		return filler != "" && within(args[1], 0, shortPadding)
	}
	long := fmt.Sprint("$2 > ", shortPadding)
	for _, name := range []string{"lpad", "rpad"} {
		functions = append(functions,
			plainIf(short, name+"(text, int4) text", pad(name == "lpad"), name+"($1, $2, ' ')", long),
			plainIf(short, name+"(text, int4, text) text", pad(name == "lpad"), name+"($1, $2, $3)", long+" OR $3 = ''"))
	}
	return functions
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func upper(s string) string {
	out := []byte(s)
	for i, c := range out {
		if isLower(c) {
			out[i] -= 'a' - 'A'
		}
	}
	return string(out)
}

func initcap(s string) string {
	out, inWord := []byte(types.FoldName(s)), false
	for i, c := range out {
		if isLower(c) && !inWord {
			out[i] -= 'a' - 'A'
		}
		inWord = isLower(c) || isDigit(c)
	}
	return string(out)
}

func reverse(s string) string {
	characters := []rune(s)
	slices.Reverse(characters)
	return string(characters)
}

func translate(args []any) (any, error) {
	from, to := []rune(args[1].(string)), []rune(args[2].(string))
	return strings.Map(func(c rune) rune {
		switch i := slices.Index(from, c); {
		case i < 0:
			return c
		case i < len(to):
			return to[i]
		}
		return -1
	}, args[0].(string)), nil
}

func repeat(args []any) (any, error) {
	s, count := args[0].(string), max(intOf(args[1]), 0)
	if len(s)*count > mostBytes {
		return nil, errTooLong
	}
	return strings.Repeat(s, count), nil
}

func replace(args []any) (any, error) {
	s, from, to := args[0].(string), args[1].(string), args[2].(string)
	if from == "" {
		return s, nil
	}
	if strings.Count(s, from)*(len(to)-len(from)) > mostBytes {
		return nil, errTooLong
	}
	return strings.ReplaceAll(s, from, to), nil
}

func pad(onLeft bool) def.Impl {
	return func(args []any) (any, error) {
		s, length, filler := args[0].(string), intOf(args[1]), optional(args, 2, " ")
		missing := length - inCharacters.length(s)
		if missing <= 0 || filler == "" {
			return s[:inCharacters.offset(s, length)], nil
		}
		each := inCharacters.length(filler)
		if missing/each*len(filler) > mostBytes {
			return nil, errTooLong
		}
		padding := strings.Repeat(filler, missing/each) + filler[:inCharacters.offset(filler, missing%each)]
		if onLeft {
			return padding + s, nil
		}
		return s + padding, nil
	}
}
