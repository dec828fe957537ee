package pgvalue

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

// appendFloat writes the fewest digits that tell v from its neighbours, as PostgreSQL does.
func appendFloat(dst []byte, v float64, size int) []byte {
	switch {
	case math.IsNaN(v):
		return append(dst, "NaN"...)
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	}
	low, high, significand := 1e-4, 1e15, 53
	if size == 32 {
		low, high, significand = float64(float32(1e-4)), 1e6, 24
	}
	magnitude := math.Abs(v)
	notation := byte('e')
	if magnitude == 0 || low <= magnitude && magnitude < high {
		notation = 'f'
	}
	text := strconv.AppendFloat(dst, v, notation, -1, size)
	if isPowerOfTwo := math.Float64bits(v)<<12 == 0; isPowerOfTwo && magnitude > 0 && magnitude < 1e-3 {
		return roundToEven(text, len(dst), v, notation, size)
	}
	if magnitude < high {
		return text
	}
	// Go may choose digits that lie just halfway to a neighbour, such as 1e+23. PostgreSQL adds more.
	for {
		digits, halfway := isHalfway(text[len(dst):], significand)
		if !halfway {
			return text
		}
		for shorter := len(text); len(text) <= shorter || text[bytes.LastIndexByte(text, 'e')-1] == '0'; digits++ {
			text = strconv.AppendFloat(text[:len(dst)], v, 'e', digits, size)
		}
	}
}

// roundToEven settles a tie between two spellings of the same length at text[start:], which Go
// rounds up for a power of two.
func roundToEven(text []byte, start int, v float64, notation byte, size int) []byte {
	mantissa, _, _ := bytes.Cut(text[start:], []byte("e"))
	_, fraction, _ := bytes.Cut(mantissa, []byte("."))
	even := strconv.FormatFloat(v, notation, len(fraction), size)
	if same, _ := strconv.ParseFloat(even, size); same == v {
		return append(text[:start], even...)
	}
	return text
}

// isHalfway reports whether a whole number in scientific notation lies midway between two floats,
// which is when it needs exactly one bit more than they have.
func isHalfway(text []byte, significand int) (digits int, halfway bool) {
	mantissa, exponent, _ := bytes.Cut(text, []byte("e"))
	var n uint64
	for _, c := range mantissa {
		if '0' <= c && c <= '9' {
			n, digits = n*10+uint64(c-'0'), digits+1
		}
	}
	power, _ := strconv.Atoi(string(exponent))
	n >>= bits.TrailingZeros64(n)
	for power -= digits - 1; power > 0 && bits.Len64(n) <= significand; power-- {
		n *= 5
	}
	return digits, power == 0 && bits.Len64(n) == significand+1
}
