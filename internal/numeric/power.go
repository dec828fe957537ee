package numeric

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/weftdb/weft/internal/errs"
)

// The errors that floats share.
var (
	ErrZeroToNegative = errs.New(errs.InvalidPower, "zero raised to a negative power is undefined")
	ErrComplexPower   = errs.New(errs.InvalidPower, "a negative number raised to a non-integer power yields a complex result")
)

// Pow raises to a power.
func (n Number) Pow(exponent Number) (Number, error) {
	whole := exponent.Round(0, TowardZero).Compare(exponent) == 0
	switch {
	case (!n.IsFinite() || !exponent.IsFinite()) && (exponent.Sign() == 0 || n.Compare(One) == 0):
		return One, nil
	case n.IsNaN() || exponent.IsNaN():
		return NaN, nil
	case n.Sign() == 0 && exponent.Sign() < 0:
		return NaN, ErrZeroToNegative
	case n.Sign() < 0 && !whole:
		return NaN, ErrComplexPower
	}
	power, err := n.Abs().positivePow(exponent, whole)
	if parity, _ := exponent.Mod(FromInt(2)); n.Sign() < 0 && parity.IsFinite() && parity.Sign() != 0 {
		power = power.Neg()
	}
	return power, err
}

func (n Number) positivePow(exponent Number, whole bool) (Number, error) {
	if !n.IsFinite() || !exponent.IsFinite() {
		return [...]Number{Zero, One, Infinity(1)}[1+n.Compare(One)*exponent.Sign()], nil
	}
	if times, fits := exponent.Int(); whole && fits && int64(int32(times)) == times {
		return n.wholePow(int(times))
	}
	if n.Sign() == 0 {
		return FromUnscaled(0, significantDigits), nil
	}
	logarithm := func(digits int) *big.Float {
		precision := bitsFor(digits + max(0, exponent.Digits()-exponent.Scale()))
		product := ln(n.binary(precision))
		return product.Mul(product, exponent.binary(precision))
	}
	if n.Compare(One) == 0 {
		return One.Round(chosenScale(significantDigits, n, exponent), HalfAway), nil
	}
	// This spares a logarithm to as many digits as a vast exponent has.
	rough := math.Inf(n.Compare(One) * exponent.Sign())
	if exponent.Digits()-exponent.Scale()+n.lnExponent() < 10 {
		rough, _ = fromBinary(logarithm(0), max(0, 8-n.lnExponent())).Float(64)
	}
	if rough > mostExponent {
		return NaN, errOverflow
	} else if rough < -mostExponent {
		return FromUnscaled(0, mostChosenScale), nil
	}
	digits := int(rough * math.Log10E)
	scale := chosenScale(significantDigits-digits, n, exponent)
	return fromBinary(exp(logarithm(digits+scale)), scale), nil
}

// mostExactDigits bounds a power that is computed whole, so that a half is rounded as one.
const mostExactDigits = 2000

func (n Number) wholePow(times int) (Number, error) {
	scale, count := chosenScale(significantDigits, n, n), max(times, -times)
	if n.Sign() == 0 && times > 0 {
		return FromUnscaled(0, scale), nil
	}
	if count*max(n.Digits(), n.Scale()) <= mostExactDigits {
		power := One
		for bit := bits.Len(uint(count)) - 1; bit >= 0; bit-- {
			if power = power.times(power); count>>bit&1 == 1 {
				power = power.times(n)
			}
		}
		if times < 0 {
			return One.DivAt(power, scale, HalfAway)
		}
		return power.Round(scale, HalfAway), nil
	}
	digits := float64(times) * roughLn(n.binary(64)) * math.Log10E
	if digits > mostWholeDigits+1 {
		return NaN, errOverflow
	} else if digits < float64(-scale-2) {
		return FromUnscaled(0, scale), nil
	}
	precision := bitsFor(int(digits) + scale)
	power := big.NewFloat(1).SetPrec(precision)
	for square := n.binary(precision); count > 0; count >>= 1 {
		if count&1 == 1 {
			power.Mul(power, square)
		}
		square.Mul(square, square)
	}
	if times < 0 {
		power.Quo(big.NewFloat(1), power)
	}
	return fromBinary(power, scale).checked()
}

// mostFactorial is the last number whose factorial does not overflow.
const mostFactorial = 32177

// Factorial is the product of 1 to n.
func Factorial(n int64) (Number, error) {
	if n < 0 {
		return NaN, errs.New(errs.NumericOutOfRange, "factorial of a negative number is undefined")
	} else if n > mostFactorial {
		return NaN, errOverflow
	}
	return FromBig(new(big.Int).MulRange(1, n), 0), nil
}

// GCD is the greatest common divisor, with the larger scale.
func (n Number) GCD(other Number) (Number, error) {
	if !n.IsFinite() || !other.IsFinite() {
		return NaN, nil
	}
	scale := max(n.Scale(), other.Scale())
	return FromBig(new(big.Int).GCD(nil, nil, n.unscaled(scale), other.unscaled(scale)), scale), nil
}

// LCM is the least common multiple, with the larger scale.
func (n Number) LCM(other Number) (Number, error) {
	divisor, err := n.GCD(other)
	if !divisor.IsFinite() || divisor.Sign() == 0 {
		return divisor, err
	}
	return n.over(divisor, 0, TowardZero).times(other).Abs().Round(divisor.Scale(), HalfAway).checked()
}

// Variance is that of so many values with a sum and a sum of squares, or with root their standard deviation.
// A sample must have more than one.
func Variance(count, sum, squares Number, sample, root bool) (Number, error) {
	if !sum.IsFinite() {
		return NaN, nil
	}
	spread, freedom := count.times(squares).plus(sum.times(sum).Neg()), count
	if spread.Sign() <= 0 {
		return Zero, nil
	}
	if sample {
		freedom = count.plus(One.Neg())
	}
	variance, err := spread.Div(count.times(freedom))
	if root && err == nil {
		variance = variance.sqrtAt(variance.Scale())
	}
	return variance, err
}
