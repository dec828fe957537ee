package number

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// mostBits is the longest string of bits that PostgreSQL lets a type have.
const mostBits = 83886080

var errBitLength = errs.New(errs.InvalidParameter, "length for type bit must be between 1 and %d", mostBits)

// In Go a string of bits is its 0s and 1s, so most functions of them are those of text.
func bitFunctions() []def.Function {
	list := []def.Function{
		bitwise("&", func(a, b byte) byte { return a & b }),
		bitwise("|", func(a, b byte) byte { return a | b }),
		bitwise("#", func(a, b byte) byte { return a ^ b }),
		def.Macro("~(bit) bit", `CAST(translate(CAST($1 AS text), '01', '10') AS "bit")`),
		def.Go("<<(bit, int4) bit", func(args []any) (any, error) { return shift(args[0].(string), int(args[1].(int64))), nil }),
		def.Go(">>(bit, int4) bit", func(args []any) (any, error) { return shift(args[0].(string), -int(args[1].(int64))), nil }),
		def.Go("||(varbit, varbit) varbit", func(args []any) (any, error) { return args[0].(string) + args[1].(string), nil }),
		def.SQL("length(bit) int4", "CAST(bit_length($1) AS int4)"),
		def.SQL("bit_length(bit) int4", "CAST(bit_length($1) AS int4)"),
		def.SQL("octet_length(bit) int4", "CAST(octet_length($1) AS int4)"),
		def.SQL("bit_count(bit) int8", "bit_count($1)"),
		def.Macro("position(bit, bit) int4", "CASE WHEN length($1) = 0 THEN 0 * length($2) ELSE strpos(CAST($1 AS text), CAST($2 AS text)) END"),
		def.Macro("substring(bit, int4) bit", `CAST(substr(CAST($1 AS text), $2) AS "bit")`),
		def.Macro("substring(bit, int4, int4) bit", `CAST(substr(CAST($1 AS text), $2, $3) AS "bit")`),
		def.Macro("overlay(bit, bit, int4) bit", `CAST(overlay(CAST($1 AS text) PLACING CAST($2 AS text) FROM $3) AS "bit")`),
		def.Macro("overlay(bit, bit, int4, int4) bit", `CAST(overlay(CAST($1 AS text) PLACING CAST($2 AS text) FROM $3 FOR $4) AS "bit")`),
		def.Go("get_bit(bit, int4) int4", func(args []any) (any, error) {
			bits, at, err := bitAt(args)
			if err != nil {
				return nil, err
			}
			return int64(bits[at] - '0'), nil
		}),
		def.Go("set_bit(bit, int4, int4) bit", func(args []any) (any, error) {
			bits, at, err := bitAt(args)
			if err != nil {
				return nil, err
			} else if args[2].(int64)&^1 != 0 {
				return nil, errs.New(errs.InvalidParameter, "new bit must be 0 or 1")
			}
			return bits[:at] + fmt.Sprint(args[2]) + bits[at+1:], nil
		}),
		def.Go("fit_bits(varbit, int4, bool, bool) varbit", fitBits),
		def.Go("integer_bits(int8, int4) bit", func(args []any) (any, error) {
			n, length := args[0].(int64), int(args[1].(int64))
			if length < 1 || length > mostBits {
				return nil, errBitLength
			}
			bits := strings.Repeat(fmt.Sprint(uint64(n)>>63), max(length-64, 0)) + fmt.Sprintf("%064b", uint64(n))
			return bits[len(bits)-length:], nil
		}),
		def.SQL("cast(bit) varbit", "$1"),
		def.SQL("cast(varbit) bit", "$1"),
	}
	for _, name := range []string{"bit", "varbit"} {
		list = append(list,
			def.Go(of(name, "cast(text) T"), func(args []any) (any, error) { return parseBits(args[0].(string)) }),
			def.SQL(of(name, "cast(T) text"), "CAST($1 AS text)"),
			def.Built(of(name, "cast(T) T"), constrainBits))
	}
	for _, name := range integerNames[1:] {
		width := bitsOf(def.Type(name))
		list = append(list,
			def.Built(of(name, "cast(T) bit"), func(c *def.Call) (def.Expr, error) {
				return c.Lower("integer_bits($1, $2)", c.Args[0], lengthOf(c.Result))
			}),
			def.Go(of(name, "cast(bit) T"), func(args []any) (any, error) {
				if len(args[0].(string)) > width {
					return nil, errs.New(errs.NumericOutOfRange, "integer out of range")
				}
				n, err := strconv.ParseUint("0"+args[0].(string), 2, 64)
				return int64(n) << (64 - width) >> (64 - width), err
			}))
	}
	return list
}

func bitwise(op string, combine func(a, b byte) byte) def.Function {
	return def.Go(op+"(bit, bit) bit", func(args []any) (any, error) {
		a, b := []byte(args[0].(string)), args[1].(string)
		if len(a) != len(b) {
			return nil, errs.New(errs.StringLengthMismatch, "cannot combine bit strings of different sizes")
		}
		for i := range a {
			a[i] = '0' | combine(a[i], b[i])
		}
		return string(a), nil
	})
}

func shift(bits string, left int) string {
	zeros := strings.Repeat("0", min(max(left, -left), len(bits)))
	if left < 0 {
		return zeros + bits[:len(bits)-len(zeros)]
	}
	return bits[len(zeros):] + zeros
}

func bitAt(args []any) (bits string, at int, err error) {
	if bits, at = args[0].(string), int(args[1].(int64)); at < 0 || at >= len(bits) {
		err = errs.New(errs.ArraySubscript, "bit index %d out of valid range (0..%d)", at, len(bits)-1)
	}
	return bits, at, err
}

// parseBits reads binary digits, which may follow a b, or hexadecimal ones after an x.
func parseBits(text string) (string, error) {
	digits, width := strings.ToLower(text), 1
	if rest, hexadecimal := strings.CutPrefix(digits, "x"); hexadecimal {
		digits, width = rest, 4
	} else {
		digits = strings.TrimPrefix(digits, "b")
	}
	var bits []byte
	for _, digit := range digits {
		value, err := strconv.ParseUint(string(digit), 1<<width, 8)
		if err != nil {
			return "", errs.New(errs.InvalidText, `"%c" is not a valid digit in a string of bits`, digit)
		}
		bits = fmt.Appendf(bits, "%0*b", width, value)
	}
	return string(bits), nil
}

func lengthOf(t types.Type) def.Expr {
	if len(t.Modifiers) == 0 {
		return integerConstant(1, integerType)
	}
	return integerConstant(int64(t.Modifiers[0]), integerType)
}

func constrainBits(c *def.Call) (def.Expr, error) {
	if len(c.Result.Modifiers) == 0 {
		return def.Held(c.Args[0], c.Result), nil
	}
	e, err := c.Lower(fmt.Sprintf("fit_bits($1, $2, %t, %t)", c.Result.As == "bit", c.Assigned), c.Args[0], lengthOf(c.Result))
	return def.Expr{Node: e.Node, Type: c.Result}, err
}

func fitBits(args []any) (any, error) {
	bits, length, padded, assigned := args[0].(string), int(args[1].(int64)), args[2].(bool), args[3].(bool)
	switch {
	case length < 1 || length > mostBits:
		return nil, errBitLength
	case assigned && padded && len(bits) != length:
		return nil, errs.New(errs.StringLengthMismatch, "bit string length %d does not match type bit(%d)", len(bits), length)
	case assigned && len(bits) > length:
		return nil, errs.New(errs.StringTooLong, "bit string too long for type bit varying(%d)", length)
	case padded && len(bits) < length:
		return bits + strings.Repeat("0", length-len(bits)), nil
	}
	return bits[:min(len(bits), length)], nil
}
