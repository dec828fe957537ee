package summary

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"github.com/weftdb/weft/internal/types"
)

// Sum is a signed 192-bit integer, low word first, which no dataset of 128-bit values can
// overflow. For a float, the first two words are a total and what rounding has lost from it.
type Sum [3]uint64

func (s *Sum) add(isFloat bool, other Sum) {
	if isFloat {
		s.addReal(math.Float64frombits(other[0]))
		s[1] = math.Float64bits(math.Float64frombits(s[1]) + math.Float64frombits(other[1]))
		return
	}
	s.addInteger(other)
}

func (s *Sum) addInteger(other Sum) {
	var carry uint64
	s[0], carry = bits.Add64(s[0], other[0], 0)
	s[1], carry = bits.Add64(s[1], other[1], carry)
	s[2] += other[2] + carry
}

func (s *Sum) addReal(x float64) {
	total, lost := twoSum(math.Float64frombits(s[0]), math.Float64frombits(s[1]), x)
	s[0], s[1] = math.Float64bits(total), math.Float64bits(lost)
}

// twoSum is Knuth's: it adds x to a total, and what rounding takes from that to lost.
func twoSum(before, lost, x float64) (_, _ float64) {
	total := before + x
	taken := total - before
	return total, lost + ((before - (total - taken)) + (x - taken))
}

// sumOrdinals adds up narrow integers, whose ordinals are 2^63 too large if they are signed.
func sumOrdinals(t types.Type, ordinals []uint64, counts []int64) (s Sum) {
	var rows, lows, highs, carry uint64
	for i, count := range counts[:len(ordinals)] {
		high, low := bits.Mul64(ordinals[i], uint64(count))
		lows, carry = bits.Add64(lows, low, 0)
		highs, _ = bits.Add64(highs, high, carry)
		rows += uint64(count)
	}
	if s[0], s[1] = lows, highs; t.ID != types.UBigInt {
		s.addInteger(Sum{rows << 63, uint64(-int64(rows) >> 1), uint64(-int64(rows) >> 63)})
	}
	return s
}

// SumOfOrdinals is the sum of so many narrow integers, given the words of the sum of their ordinals.
func SumOfOrdinals(t types.Type, low, high uint64, count int64) Sum {
	s := sumOrdinals(t, []uint64{0}, []int64{count})
	s.addInteger(Sum{low, high})
	return s
}

func wideWords(text string) (low, high uint64) {
	return binary.BigEndian.Uint64([]byte(text[8:16])), binary.BigEndian.Uint64([]byte(text[:8]))
}

// addWide adds count times a 128-bit ordinal, which is 2^127 too large if it is signed.
func (s *Sum) addWide(t types.Type, text string, count int64) {
	low, high := wideWords(text)
	a, b := bits.Mul64(low, uint64(count))
	c, d := bits.Mul64(high, uint64(count))
	s.addInteger(Sum{b, a, 0})
	s.addInteger(Sum{0, d, c})
	if t.ID != types.UHugeInt {
		s.addInteger(Sum{0, uint64(count) << 63, uint64(-count >> 1)})
	}
}

func wideDistance(from, to string) float64 {
	fromLow, fromHigh := wideWords(from)
	toLow, toHigh := wideWords(to)
	low, borrow := bits.Sub64(toLow, fromLow, 0)
	return float64(toHigh-fromHigh-borrow)*0x1p64 + float64(low)
}

// Integer is the sum of an exact number; a decimal's is unscaled.
func (s Sum) Integer() *big.Int {
	n := big.NewInt(int64(s[2]))
	for _, word := range []uint64{s[1], s[0]} {
		n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(word))
	}
	return n
}

// Real is the sum of a float.
func (s Sum) Real() float64 {
	total := math.Float64frombits(s[0])
	if total-total != 0 {
		return total
	}
	return total + math.Float64frombits(s[1])
}
