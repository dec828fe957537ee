package text

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"math/bits"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
)

// byteStrings are the functions of bytea.
func byteStrings() []def.Function {
	return []def.Function{
		def.Go("cast(text) bytea", onBytes(parseBytea)).Unless(byteaLiteral),
		def.SQL("cast(bytea) text", `'\x' || lower(hex($1))`),
		def.SQL("||(bytea, bytea) bytea", "$1 || $2"),
		def.SQL("length(bytea) int4", "octet_length($1)::int4"),
		def.SQL("octet_length(bytea) int4", "octet_length($1)::int4"),
		def.SQL("bit_length(bytea) int4", "(octet_length($1) * 8)::int4"),
		def.Go("position(bytea, bytea) int4", func(args []any) (any, error) {
			return int64(bytes.Index(args[0].([]byte), args[1].([]byte)) + 1), nil
		}),
		def.Go("substring(bytea, int4) bytea", onBytes(inBytes.substring)),
		def.Go("substring(bytea, int4, int4) bytea", onBytes(inBytes.substring)),
		def.Go("substr(bytea, int4) bytea", onBytes(inBytes.substring)),
		def.Go("substr(bytea, int4, int4) bytea", onBytes(inBytes.substring)),
		def.Go("overlay(bytea, bytea, int4) bytea", onBytes(inBytes.overlay)),
		def.Go("overlay(bytea, bytea, int4, int4) bytea", onBytes(inBytes.overlay)),
		def.Go("btrim(bytea, bytea) bytea", trimBytes(true, true)),
		def.Go("ltrim(bytea, bytea) bytea", trimBytes(true, false)),
		def.Go("rtrim(bytea, bytea) bytea", trimBytes(false, true)),
		def.Go("get_byte(bytea, int4) int4", getField(8)),
		def.Go("get_bit(bytea, int8) int4", getField(1)),
		def.Go("set_byte(bytea, int4, int4) bytea", setField(8)),
		def.Go("set_bit(bytea, int8, int4) bytea", setField(1)),
		def.Go("bit_count(bytea) int8", countBits),
		def.SQL("md5(text) text", "md5($1)"),
		def.SQL("md5(bytea) text", "md5($1)"),
		def.Go("sha224(bytea) bytea", digest(sha256.New224)),
		def.SQL("sha256(bytea) bytea", "unhex(sha256($1))"),
		def.Go("sha384(bytea) bytea", digest(sha512.New384)),
		def.Go("sha512(bytea) bytea", digest(sha512.New)),
	}
}

func parseBytea(args []any) (any, error) {
	if digits, isHex := strings.CutPrefix(args[0].(string), `\x`); isHex {
		return decodeHex(digits)
	}
	return decodeEscapes(args[0].(string))
}

func byteaLiteral(c *def.Call) (def.Expr, error) {
	s, constant := c.Args[0].Text()
	if !constant {
		return def.Expr{}, nil
	}
	data, err := parseBytea([]any{s})
	if err != nil {
		return def.Expr{}, err
	}
	var spelled []byte
	for _, b := range []byte(data.(string)) {
		spelled = fmt.Appendf(spelled, `\x%02X`, b)
	}
	return def.Literal(string(spelled), c.Result), nil
}

func trimBytes(left, right bool) def.Impl {
	return func(args []any) (any, error) {
		data, unwanted := args[0].([]byte), args[1].([]byte)
		for left && len(data) > 0 && bytes.IndexByte(unwanted, data[0]) >= 0 {
			data = data[1:]
		}
		for right && len(data) > 0 && bytes.IndexByte(unwanted, data[len(data)-1]) >= 0 {
			data = data[:len(data)-1]
		}
		return data, nil
	}
}

func checkIndex(index, count int) error {
	if index < 0 || index >= count {
		return errs.New(errs.ArraySubscript, "index %d out of valid range, 0..%d", index, count-1)
	}
	return nil
}

func checkBit(value int) error {
	if value != 0 && value != 1 {
		return errs.New(errs.InvalidParameter, "new bit must be 0 or 1")
	}
	return nil
}

// getField reads a bit or a byte. Bits count from the low end of each byte.
func getField(width int) def.Impl {
	return func(args []any) (any, error) {
		data, index := args[0].([]byte), intOf(args[1])
		if err := checkIndex(index, len(data)*8/width); err != nil {
			return nil, err
		}
		return int64(data[index*width/8]>>(index*width%8)) & (1<<width - 1), nil
	}
}

func setField(width int) def.Impl {
	return func(args []any) (any, error) {
		data, index, value := bytes.Clone(args[0].([]byte)), intOf(args[1]), intOf(args[2])
		err := checkIndex(index, len(data)*8/width)
		if err == nil && width == 1 {
			err = checkBit(value)
		}
		if err != nil {
			return nil, err
		}
		at, shift := index*width/8, index*width%8
		data[at] = data[at]&^byte((int(1)<<width-1)<<shift) | byte(value<<shift)
		return data, nil
	}
}

func countBits(args []any) (any, error) {
	count := 0
	for _, b := range args[0].([]byte) {
		count += bits.OnesCount8(b)
	}
	return int64(count), nil
}

func digest(start func() hash.Hash) def.Impl {
	return func(args []any) (any, error) {
		h := start()
		h.Write(args[0].([]byte))
		return h.Sum(nil), nil
	}
}
