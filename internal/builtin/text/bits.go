package text

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
)

// bitStrings are the functions of bit and varbit. These are held as text of 0s and 1s, which sorts as they do, since DuckDB's BIT cannot be empty.
func bitStrings() []def.Function {
	functions := []def.Function{
		folded(def.Go("cast(text) bit", parseBits)),
		folded(def.Go("cast(text) varbit", parseBits)),
		def.Built("cast(bit) text", relabel),
		def.Built("cast(varbit) text", relabel),
		def.Built("cast(bit) varbit", relabel),
		def.Built("cast(varbit) bit", relabel),
		def.Built("cast(bit) bit", fitBits),
		def.Built("cast(varbit) varbit", fitBits),
		def.Built("cast(int4) bit", integerToBits),
		def.Built("cast(int8) bit", integerToBits),
		def.Go("cast(bit) int4", bitsToInteger(32)),
		def.Go("cast(bit) int8", bitsToInteger(64)),
		def.SQL("||(varbit, varbit) varbit", "$1 || $2"),
		def.Go("&(bit, bit) bit", bitwise("AND", func(a, b byte) byte { return a & b })),
		def.Go("|(bit, bit) bit", bitwise("OR", func(a, b byte) byte { return a | b })),
		def.Go("#(bit, bit) bit", bitwise("XOR", func(a, b byte) byte { return a ^ b })),
		def.Go("~(bit) bit", ofText(strings.NewReplacer("0", "1", "1", "0").Replace)),
		def.Go("<<(bit, int4) bit", shiftBits(1)),
		def.Go(">>(bit, int4) bit", shiftBits(-1)),
		def.SQL("length(bit) int4", "strlen($1)::int4"),
		def.SQL("bit_length(bit) int4", "strlen($1)::int4"),
		def.SQL("octet_length(bit) int4", "((strlen($1) + 7) >> 3)::int4"),
		def.SQL("bit_count(bit) int8", "strlen(replace($1, '0', ''))"),
		def.SQL("position(bit, bit) int4", "(strpos($1, $2) * ($1 <> '')::int4)::int4"),
		def.Go("substring(bit, int4) bit", inBytes.substring),
		def.Go("substring(bit, int4, int4) bit", inBytes.substring),
		def.Go("overlay(bit, bit, int4) bit", inBytes.overlay),
		def.Go("overlay(bit, bit, int4, int4) bit", inBytes.overlay),
		def.Go("get_bit(bit, int4) int4", getBit),
		def.Go("set_bit(bit, int4, int4) bit", setBit),
	}
	for _, name := range []string{"bit_and", "bit_or", "bit_xor"} {
		// A bit in front keeps the value from being empty.
		functions = append(functions, def.SQL("aggregate "+name+"(bit) bit", "substr(agg."+name+"(('0' || $1)::bitstring)::text, 2)"))
	}
	return functions
}

// parseBits reads binary digits, with a b before them or not, or an x and hexadecimal ones.
func parseBits(args []any) (any, error) {
	s, base, width, kind := args[0].(string), 2, 1, "binary"
	switch upper(s[:min(len(s), 1)]) {
	case "X":
		s, base, width, kind = s[1:], 16, 4, "hexadecimal"
	case "B":
		s = s[1:]
	}
	var out []byte
	for digit := range strings.SplitSeq(s, "") {
		value, err := strconv.ParseUint(digit, base, 8)
		if err != nil {
			return nil, errs.New(errs.InvalidText, `"%s" is not a valid %s digit`, digit, kind)
		}
		for i := width - 1; i >= 0; i-- {
			out = append(out, '0'+byte(value>>i&1))
		}
	}
	return string(out), nil
}

// fitBits cuts or pads on the right. A value that is being stored must fit as it is.
func fitBits(c *def.Call) (def.Expr, error) {
	if len(c.Result.Modifiers) == 0 {
		return relabel(c)
	}
	fit, check, message := "left($1, $2)", "strlen($1) > $2 THEN raise('22001', $3)", "bit string too long for type "
	if pgtypes.Name(c.Result) == "bit" {
		fit, check, message = "rpad($1, $2, '0')", "strlen($1) <> $2 THEN raise('22026', $3)", "bit string length does not match type "
	}
	if c.Assigned {
		fit = "CASE WHEN " + check + " ELSE $1 END"
	}
	return c.SQL(fit, c.Result, def.Held(c.Args[0], textType), compose.Integer(int(c.Result.Modifiers[0])), literal(message+withLength(c.Result), textType)), nil
}

// integerToBits takes the low bits, and repeats the sign if more are wanted than there are.
func integerToBits(c *def.Call) (def.Expr, error) {
	length := 1
	if len(c.Result.Modifiers) > 0 {
		length = int(c.Result.Modifiers[0])
	}
	return c.SQL("right(repeat(CASE WHEN $1 < 0 THEN '1' ELSE '0' END, $2) || bin($1::int8), $2)", c.Result, c.Args[0], compose.Integer(length)), nil
}

func bitsToInteger(width int) def.Impl {
	return func(args []any) (any, error) {
		s := args[0].(string)
		if len(s) > width {
			return nil, errs.New(errs.NumericOutOfRange, "integer out of range").WithDetail("%d bits do not fit in %d.", len(s), width)
		}
		value, err := strconv.ParseUint("0"+s, 2, width)
		return int64(value) << (64 - width) >> (64 - width), err
	}
}

func bitwise(name string, combine func(a, b byte) byte) def.Impl {
	return func(args []any) (any, error) {
		out, other := []byte(args[0].(string)), args[1].(string)
		if len(out) != len(other) {
			return nil, errs.New(errs.StringLengthMismatch, "cannot %s bit strings of different sizes", name)
		}
		for i := range out {
			out[i] = '0' | combine(out[i], other[i])
		}
		return string(out), nil
	}
}

func shiftBits(leftwards int) def.Impl {
	return func(args []any) (any, error) {
		s, by := args[0].(string), leftwards*intOf(args[1])
		zeros := strings.Repeat("0", min(max(by, -by), len(s)))
		if by < 0 {
			return zeros + s[:len(s)-len(zeros)], nil
		}
		return s[len(zeros):] + zeros, nil
	}
}

func getBit(args []any) (any, error) {
	s, index := args[0].(string), intOf(args[1])
	if err := checkIndex(index, len(s)); err != nil {
		return nil, err
	}
	return int64(s[index] - '0'), nil
}

func setBit(args []any) (any, error) {
	s, index, value := args[0].(string), intOf(args[1]), intOf(args[2])
	if err := checkIndex(index, len(s)); err != nil {
		return nil, err
	}
	return fmt.Sprint(s[:index], value, s[index+1:]), checkBit(value)
}
