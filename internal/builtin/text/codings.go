package text

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// codings write bytes and numbers as text, and read them back.
func codings() []def.Function {
	return []def.Function{
		def.Go("encode(bytea, text) text", encode).Unless(func(c *def.Call) (def.Expr, error) {
			if name, _ := c.Args[1].Text(); name == "hex" {
				return c.SQL("lower(hex($1))", textType, c.Args[0]), nil
			}
			return def.Expr{}, nil
		}),
		def.Go("decode(text, text) bytea", onBytes(decode)),
		def.SQL("to_hex(int4) text", "lower(hex($1::int8 & 4294967295))"),
		def.SQL("to_hex(int8) text", "lower(hex($1))"),
	}
}

const codingSpace = " \t\n\r"

func unknownCoding(name any) error {
	return errs.New(errs.InvalidParameter, `unrecognized encoding: "%s"`, name).WithHint("Use base64, escape or hex.")
}

func encode(args []any) (any, error) {
	const bytesPerLine = 57
	var out []byte
	switch data := args[0].([]byte); types.FoldName(args[1].(string)) {
	case "hex":
		out = hex.AppendEncode(out, data)
	case "base64":
		for line := range slices.Chunk(data, bytesPerLine) {
			if out = base64.StdEncoding.AppendEncode(out, line); len(line) == bytesPerLine {
				out = append(out, '\n')
			}
		}
	case "escape":
		for _, b := range data {
			if b == 0 || b >= utf8.RuneSelf {
				out = fmt.Appendf(out, `\%03o`, b)
			} else if out = append(out, b); b == '\\' {
				out = append(out, b)
			}
		}
	default:
		return nil, unknownCoding(args[1])
	}
	return string(out), nil
}

func decode(args []any) (any, error) {
	switch s := args[0].(string); types.FoldName(args[1].(string)) {
	case "hex":
		return decodeHex(s)
	case "base64":
		return decodeBase64(s)
	case "escape":
		return decodeEscapes(s)
	}
	return nil, unknownCoding(args[1])
}

// decodeHex allows space between bytes.
func decodeHex(s string) (string, error) {
	var data []byte
	for digits := range strings.FieldsFuncSeq(s, func(c rune) bool { return strings.ContainsRune(codingSpace, c) }) {
		var err error
		if data, err = hex.AppendDecode(data, []byte(digits)); err != nil {
			return "", errs.New(errs.InvalidParameter, "invalid hexadecimal data").WithHint("Write two hexadecimal digits for each byte.")
		}
	}
	return string(data), nil
}

func decodeBase64(s string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(strings.Map(func(c rune) rune {
		if strings.ContainsRune(codingSpace, c) {
			return -1
		}
		return c
	}, s))
	if err != nil {
		return "", errs.New(errs.InvalidParameter, "invalid base64 data").WithHint("It may be cut short, or lack its padding.")
	}
	return string(data), nil
}

func decodeEscapes(s string) (string, error) {
	var data []byte
	for {
		plain, rest, escaped := strings.Cut(s, `\`)
		if data = append(data, plain...); !escaped {
			return string(data), nil
		}
		if strings.HasPrefix(rest, `\`) {
			data, s = append(data, '\\'), rest[1:]
			continue
		}
		code, err := strconv.ParseUint(rest[:min(len(rest), 3)], 8, 8)
		if err != nil || len(rest) < 3 {
			return "", errs.New(errs.InvalidText, "invalid input syntax for type bytea").
				WithHint(`Follow a backslash with another, or with three octal digits.`)
		}
		data, s = append(data, byte(code)), rest[3:]
	}
}
