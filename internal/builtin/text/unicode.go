package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
)

// unicodeForms are the functions of code points.
func unicodeForms() []def.Function {
	return []def.Function{
		def.SQL("ascii(text) int4", "ascii($1)"),
		def.Go("chr(int4) text", chr).Unless(func(c *def.Call) (def.Expr, error) {
			if code, _ := c.Args[0].Int(); within(c.Args[0], 1, lastBeforeSurrogates) {
				return literal(string(rune(code)), textType), nil
			}
			return guard(c, "chr($1)", "$1 NOT BETWEEN 1 AND "+strconv.Itoa(lastBeforeSurrogates)), nil
		}),
		def.Go("normalize(text, text = 'NFC') text", normalize),
		def.Go("is_normalized(text, text = 'NFC') bool", func(args []any) (any, error) {
			normal, err := normalize(args)
			return normal == args[0], err
		}),
		def.Go("unistr(text) text", unistr),
	}
}

const lastBeforeSurrogates = 0xd7ff

func chr(args []any) (any, error) {
	switch code := rune(intOf(args[0])); {
	case code < 0:
		return nil, errs.New(errs.InvalidParameter, "character number must be positive")
	case code == 0:
		return nil, errs.New(errs.LimitExceeded, "null character not permitted")
	case !utf8.ValidRune(code):
		return nil, errs.New(errs.LimitExceeded, "requested character not valid for encoding: %d", code)
	default:
		return string(code), nil
	}
}

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func normalize(args []any) (any, error) {
	form, known := normalForms[upper(args[1].(string))]
	if !known {
		return nil, errs.New(errs.InvalidParameter, "invalid normalization form: %s", args[1]).WithHint("Use NFC, NFD, NFKC or NFKD.")
	}
	// The library would break up a long run of marks by adding joiners.
	normal := form.String(args[0].(string))
	if strings.Count(normal, norm.GraphemeJoiner) > strings.Count(args[0].(string), norm.GraphemeJoiner) {
		return nil, errs.New(errs.LimitExceeded, "cannot normalize more than 30 combining marks in a row")
	}
	return normal, nil
}

var errSurrogates = errs.New(errs.Syntax, "invalid Unicode surrogate pair")

func unistr(args []any) (any, error) {
	var out strings.Builder
	for rest := args[0].(string); ; {
		at := strings.IndexByte(rest, '\\')
		if at < 0 {
			return out.String() + rest, nil
		}
		out.WriteString(rest[:at])
		c, after, err := unicodeEscape(rest[at+1:])
		if err != nil {
			return nil, err
		}
		if rest = after; utf16.IsSurrogate(c) {
			var second rune
			if !strings.HasPrefix(rest, `\`) {
				return nil, errSurrogates
			}
			if second, rest, err = unicodeEscape(rest[1:]); err != nil {
				return nil, err
			}
			if c = utf16.DecodeRune(c, second); c == unicode.ReplacementChar {
				return nil, errSurrogates
			}
		}
		out.WriteRune(c)
	}
}

var escapeDigits = map[string]int{"+": 6, "u": 4, "U": 8}

// unicodeEscape reads what follows a backslash.
func unicodeEscape(s string) (c rune, rest string, err error) {
	lead, digits := s[:min(len(s), 1)], 4
	if lead == `\` {
		return '\\', s[1:], nil
	}
	if escapeDigits[lead] > 0 {
		s, digits = s[1:], escapeDigits[lead]
	}
	code, err := strconv.ParseUint(s[:min(len(s), digits)], 16, 32)
	if err != nil || len(s) < digits {
		return 0, "", errs.New(errs.Syntax, "invalid Unicode escape").WithHint(`Write \XXXX, \+XXXXXX, \uXXXX or \UXXXXXXXX.`)
	}
	if code == 0 || code > unicode.MaxRune {
		return 0, "", errs.New(errs.InvalidParameter, "invalid Unicode code point: %04X", code)
	}
	return rune(code), s[digits:], nil
}
