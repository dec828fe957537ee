package numeric

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/weftdb/weft/internal/errs"
)

// FromFloat keeps the digits that a float of so many bits is sure of: 15 or 6.
func FromFloat(f float64, size int) Number {
	switch {
	case math.IsNaN(f):
		return NaN
	case math.IsInf(f, 0):
		return Infinity(int(math.Copysign(1, f)))
	}
	unscaled, scale := sureDigits(math.Abs(f), size)
	for scale > 0 && unscaled%10 == 0 {
		unscaled, scale = unscaled/10, scale-1
	}
	if f < 0 {
		unscaled = -unscaled
	}
	if scale < 0 {
		return FromBig(big.NewInt(unscaled), scale)
	}
	return FromUnscaled(unscaled, scale)
}

func sureDigits(f float64, size int) (unscaled int64, scale int) {
	kept := 15
	if size == 32 {
		kept = 6
	} else if millionths := math.Round(f * 1e6); millionths < 1e15 && millionths/1e6 == f {
		// The double nearest to a decimal of up to 15 digits gives that decimal back.
		return int64(millionths), 6
	}
	var room [32]byte
	text := strconv.AppendFloat(room[:0], f, 'e', kept-1, 64)
	unscaled = int64(text[0] - '0')
	for _, digit := range text[2 : kept+1] {
		unscaled = unscaled*10 + int64(digit-'0')
	}
	exponent, _ := strconv.Atoi(string(text[kept+2:]))
	return unscaled, kept - 1 - exponent
}

// Float returns the nearest float of 32 or 64 bits.
func (n Number) Float(size int) (float64, error) {
	if size == 64 && n.IsFinite() && n.large == nil && n.Scale() < len(fives) {
		return math.Copysign(n.small.overTenTo(n.Scale()), float64(n.Sign())), nil
	}
	var room [smallDigits + 4]byte
	f, err := strconv.ParseFloat(string(n.AppendText(room[:0])), size)
	if err != nil || f == 0 && n.Sign() != 0 {
		return f, errs.New(errs.NumericOutOfRange, "value is out of range for a float of %d bits", size)
	}
	return f, nil
}

// fives are the powers of five that fit in 63 bits.
var fives = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// overTenTo rounds only once: it divides by the power's fives to 63 bits, with the last set if any more would follow.
func (w wide) overTenTo(power int) float64 {
	if w.high == 0 && w.low < 1<<53 && power <= wordDigits {
		return float64(w.low) / float64(tens[power].low)
	}
	exponent := -power
	if w.high == 0 {
		w, exponent = wide{high: w.low}, exponent-64
	}
	zeros := bits.LeadingZeros64(w.high)
	quotient, rest := wide{w.high<<zeros | w.low>>(64-zeros), w.low << zeros}.over(fives[power])
	extra := bits.Len64(quotient.high)
	top := quotient.high<<(64-extra) | quotient.low>>extra
	if rest != 0 || quotient.low<<(64-extra) != 0 {
		top |= 1
	}
	return math.Ldexp(float64(top), exponent-zeros+extra)
}
