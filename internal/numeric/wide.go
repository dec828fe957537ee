package numeric

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// wide is an unsigned integer of 128 bits.
type wide struct{ high, low uint64 }

const (
	smallDigits = 38
	// wordDigits is how many digits always fit in 64 bits.
	wordDigits = 19
)

var tens = func() (powers [smallDigits + 1]wide) {
	powers[0].low = 1
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].times(10)
	}
	return powers
}()

func tenTo(power int) *big.Int {
	if power <= smallDigits {
		return tens[power].big()
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(power)), nil)
}

func wideOf(n *big.Int) wide {
	var b [16]byte
	n.FillBytes(b[:])
	return wide{binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])}
}

func (w wide) big() *big.Int {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], w.high)
	binary.BigEndian.PutUint64(b[8:], w.low)
	return new(big.Int).SetBytes(b[:])
}

func (w wide) less(other wide) bool {
	return w.high < other.high || w.high == other.high && w.low < other.low
}

func (w wide) plus(other wide) wide {
	low, carry := bits.Add64(w.low, other.low, 0)
	return wide{w.high + other.high + carry, low}
}

func (w wide) minus(other wide) wide {
	low, borrow := bits.Sub64(w.low, other.low, 0)
	return wide{w.high - other.high - borrow, low}
}

func (w wide) times(factor uint64) (product wide, fits bool) {
	carry, low := bits.Mul64(w.low, factor)
	lost, high := bits.Mul64(w.high, factor)
	high, carry = bits.Add64(high, carry, 0)
	return wide{high, low}, lost|carry == 0
}

func (w wide) over(divisor uint64) (quotient wide, remainder uint64) {
	if w.high >= divisor {
		quotient.high, w.high = w.high/divisor, w.high%divisor
	}
	quotient.low, remainder = bits.Div64(w.high, w.low, divisor)
	return quotient, remainder
}

// shifted appends zeros, unless the result would not be small.
func (w wide) shifted(zeros int) (wide, bool) {
	if zeros == 0 {
		return w, true
	}
	if zeros > smallDigits || !w.less(tens[smallDigits-zeros]) {
		return w, false
	}
	carry, low := bits.Mul64(w.low, tens[zeros].low)
	return wide{carry + w.high*tens[zeros].low + w.low*tens[zeros].high, low}, true
}

// digits is for small values.
func (w wide) digits() int {
	length := bits.Len64(w.low)
	if w.high != 0 {
		length = 64 + bits.Len64(w.high)
	}
	// 1233/4096 is just under the decimal logarithm of 2.
	digits := length * 1233 >> 12
	if !w.less(tens[digits]) {
		digits++
	}
	return digits
}
