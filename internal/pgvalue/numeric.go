package pgvalue

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/ordinal"
)

// A binary numeric is four 16-bit words (count of digits, weight of the first, sign, scale)
// and then its digits in base 10000.
const (
	numericHeaderSize = 8
	groupSize         = 4
	maxNumericScale   = 0x3FFF

	signPositive         = 0x0000
	signNegative         = 0x4000
	signNaN              = 0xC000
	signInfinity         = 0xD000
	signNegativeInfinity = 0xF000
)

// decimal is a number as its digits, with the point after the first `whole` of them.
// That place may lie outside the digits, which are then padded with zeros.
type decimal struct {
	sign         uint16
	digits       []byte
	whole, scale int
}

// parseDecimal reads a number's text, which it overwrites.
func parseDecimal(text []byte) (decimal, error) {
	switch string(text) {
	case "NaN":
		return decimal{sign: signNaN}, nil
	case "Infinity":
		return decimal{sign: signInfinity}, nil
	case "-Infinity":
		return decimal{sign: signNegativeInfinity}, nil
	}
	var d decimal
	mantissa, negative := bytes.CutPrefix(text, []byte("-"))
	exponent := int64(0)
	var err error
	if i := bytes.IndexByte(mantissa, 'e'); i >= 0 {
		exponent, err = strconv.ParseInt(string(mantissa[i+1:]), 10, 16)
		mantissa = mantissa[:i]
	}
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	if err != nil || len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return d, errs.New(errs.InvalidText, "invalid input syntax for type numeric: %q", string(text))
	}
	d.scale = max(0, len(fraction)-int(exponent))
	d.digits = bytes.TrimLeft(append(whole, fraction...), "0")
	if len(d.digits) > 0 {
		d.whole = len(d.digits) - len(fraction) + int(exponent)
		if negative {
			d.sign = signNegative
		}
	}
	if d.scale > maxNumericScale || d.whole > groupSize<<15-groupSize {
		return d, errs.New(errs.NumericOutOfRange, "value overflows numeric format")
	}
	return d, nil
}

// scaledDecimal is the integer that text spells, divided by ten to the power of scale.
func scaledDecimal(text []byte, scale int) decimal {
	d := decimal{digits: text, scale: scale}
	if text[0] == '-' {
		d.sign, d.digits = signNegative, text[1:]
	}
	d.whole = len(d.digits) - scale
	return d
}

func allDigits(text []byte) bool {
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}

func (d decimal) digit(i int) byte {
	if i < 0 || i >= len(d.digits) {
		return '0'
	}
	return d.digits[i]
}

func (d decimal) appendText(dst []byte) []byte {
	switch d.sign {
	case signNaN:
		return append(dst, "NaN"...)
	case signInfinity:
		return append(dst, "Infinity"...)
	case signNegativeInfinity:
		return append(dst, "-Infinity"...)
	case signNegative:
		dst = append(dst, '-')
	}
	for i := min(0, d.whole-1); i < d.whole+d.scale; i++ {
		if i == d.whole {
			dst = append(dst, '.')
		}
		dst = append(dst, d.digit(i))
	}
	return dst
}

func (d decimal) appendBinary(dst []byte) []byte {
	significant := len(bytes.TrimRight(d.digits, "0"))
	var weight int64
	var first, count int
	if significant > 0 {
		weight = ordinal.FloorDivide(int64(d.whole-1), groupSize)
		first = d.whole - int(weight+1)*groupSize
		count = (significant - first + groupSize - 1) / groupSize
	}
	for _, word := range [...]uint16{uint16(count), uint16(weight), d.sign, uint16(d.scale)} {
		dst = binary.BigEndian.AppendUint16(dst, word)
	}
	for i := first; count > 0; i, count = i+groupSize, count-1 {
		var group uint16
		for j := range groupSize {
			group = group*10 + uint16(d.digit(i+j)-'0')
		}
		dst = binary.BigEndian.AppendUint16(dst, group)
	}
	return dst
}

func readBinaryDecimal(data []byte) (d decimal, ok bool) {
	word := func(i int) uint16 { return binary.BigEndian.Uint16(data[2*i:]) }
	if len(data) < numericHeaderSize || len(data) != numericHeaderSize+2*int(word(0)) {
		return d, false
	}
	d.sign, d.scale = word(2), int(word(3))
	switch d.sign {
	case signNaN, signInfinity, signNegativeInfinity:
		return d, true
	case signPositive, signNegative:
	default:
		return d, false
	}
	var padded []byte
	for i := numericHeaderSize / 2; i < len(data)/2; i++ {
		group := int64(word(i))
		if group > 9999 {
			return d, false
		}
		padded = appendPair(appendPair(padded, group/100), group%100)
	}
	if d.digits = bytes.TrimLeft(padded, "0"); len(d.digits) > 0 {
		d.whole = (int(int16(word(1)))+1)*groupSize - (len(padded) - len(d.digits))
	}
	return d, d.scale <= maxNumericScale
}
