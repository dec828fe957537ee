package numeric

import (
	"math"
	"math/big"

	"github.com/weftdb/weft/internal/errs"
)

// Each function here picks its scale from the same rough estimate of its result as PostgreSQL, and
// then computes well past that scale in binary.

// The errors that floats share.
var (
	ErrNegativeRoot      = errs.New(errs.InvalidPower, "cannot take square root of a negative number")
	ErrZeroLogarithm     = errs.New(errs.InvalidLogarithm, "cannot take logarithm of zero")
	ErrNegativeLogarithm = errs.New(errs.InvalidLogarithm, "cannot take logarithm of a negative number")
)

// mostExponent is where e to the power is taken to overflow, or to vanish.
const mostExponent = 6000

// Sqrt is the square root.
func (n Number) Sqrt() (Number, error) {
	if n.Sign() < 0 {
		return n, ErrNegativeRoot
	} else if !n.IsFinite() {
		return n, nil
	}
	weight, _ := n.leadingGroup()
	return n.sqrtAt(chosenScale(significantDigits-2*weight-1, n, n)), nil
}

func (n Number) sqrtAt(scale int) Number {
	root := n.Round(2*scale+2, TowardZero).unscaled(0)
	return FromBig(root.Sqrt(root), scale+1).Round(scale, HalfAway)
}

// Exp is e to the power.
func (n Number) Exp() (Number, error) {
	x, _ := n.Float(64)
	switch {
	case n.form == negativeInfinity:
		return Zero, nil
	case !n.IsFinite():
		return n, nil
	case x >= mostExponent:
		return n, errOverflow
	case x <= -mostExponent:
		return FromUnscaled(0, mostChosenScale), nil
	}
	whole := int(x * math.Log10E)
	scale := chosenScale(significantDigits-whole, n, n)
	return fromBinary(exp(n.binary(bitsFor(whole+scale))), scale), nil
}

// Ln is the natural logarithm.
func (n Number) Ln() (Number, error) {
	if err := n.checkLogarithm(); err != nil || !n.IsFinite() {
		return n, err
	}
	scale := chosenScale(significantDigits-n.lnExponent(), n, n)
	return fromBinary(ln(n.binary(bitsFor(scale))), scale), nil
}

// Log is the logarithm to a base.
func (n Number) Log(base Number) (Number, error) {
	if n.IsNaN() || base.IsNaN() {
		return NaN, nil
	}
	for _, err := range []error{base.checkLogarithm(), n.checkLogarithm()} {
		if err != nil {
			return NaN, err
		}
	}
	switch {
	case !base.IsFinite():
		return n.DivAt(base, 0, HalfAway)
	case !n.IsFinite():
		return n, nil
	case base.Compare(One) == 0:
		return NaN, ErrDivisionByZero
	}
	whole := n.lnExponent() - base.lnExponent()
	scale := chosenScale(significantDigits-whole, n, base)
	bits := bitsFor(scale + max(whole, 0) - min(base.lnExponent(), 0))
	quotient := ln(n.binary(bits))
	return fromBinary(quotient.Quo(quotient, ln(base.binary(bits))), scale), nil
}

func (n Number) checkLogarithm() error {
	switch n.Sign() {
	case 0:
		return ErrZeroLogarithm
	case -1:
		return ErrNegativeLogarithm
	}
	return nil
}

// lnExponent is about the power of ten of the first digit of a positive number's logarithm.
func (n Number) lnExponent() int {
	if distance := n.plus(One.Neg()); distance.Sign() == 0 {
		return 0
	} else if distance.Abs().Compare(FromUnscaled(1, 1)) <= 0 {
		return distance.Digits() - distance.Scale() - 1
	}
	return int(math.Log10(math.Abs(roughLn(n.binary(64)))))
}

// bitsFor leaves room for the errors of a long computation.
func bitsFor(digits int) uint { return uint(max(digits, 0))*10/3 + 128 }

func (n Number) binary(bits uint) *big.Float {
	return new(big.Float).SetPrec(bits).Quo(new(big.Float).SetInt(n.unscaled(0)), new(big.Float).SetInt(tenTo(n.Scale())))
}

func fromBinary(x *big.Float, scale int) Number {
	unscaled, _ := x.Mul(x, new(big.Float).SetInt(tenTo(scale+1))).Int(nil)
	return FromBig(unscaled, scale+1).Round(scale, HalfAway)
}

func roughLn(x *big.Float) float64 {
	var mantissa big.Float
	exponent := x.MantExp(&mantissa)
	f, _ := mantissa.Float64()
	return math.Log(f) + float64(exponent)*math.Ln2
}

// exp halves its argument until the series is short, and squares the sum as often.
func exp(x *big.Float) *big.Float {
	halvings := max(0, x.MantExp(nil)+int(math.Sqrt(float64(x.Prec()))))
	bits := x.Prec() + uint(halvings)
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := big.NewFloat(1).SetPrec(bits), big.NewFloat(1).SetPrec(bits)
	var divisor big.Float
	for i := int64(1); term.Sign() != 0 && term.MantExp(nil) > -int(bits); i++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), divisor.SetInt64(i)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// ln is Halley's method, which triples the right digits after the point at each step.
func ln(x *big.Float) *big.Float {
	y := big.NewFloat(roughLn(x))
	for right := uint(30); right < x.Prec(); right *= 3 {
		power := exp(y.SetPrec(min(3*right+64, x.Prec())))
		step := new(big.Float).Sub(x, power)
		step.Quo(step, power.Add(power, x))
		y.Add(y, step.Add(step, step))
	}
	return y
}
