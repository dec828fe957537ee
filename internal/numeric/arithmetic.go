package numeric

import (
	"math/big"

	"github.com/weftdb/weft/internal/errs"
)

// Rounding says what becomes of digits that are dropped.
type Rounding int

// The roundings.
const (
	HalfAway Rounding = iota
	TowardZero
	Floor
	Ceiling
)

// grows reports whether the magnitude goes up by one, given what was dropped from it.
func (r Rounding) grows(minus, some, half bool) bool {
	return r == HalfAway && half || some && (r == Floor && minus || r == Ceiling && !minus)
}

// Neg changes the sign.
func (n Number) Neg() Number {
	if n.form != notANumber && n.Sign() != 0 {
		n.form = infinity - n.form
	}
	return n
}

// Abs drops the sign.
func (n Number) Abs() Number {
	if n.form < positive {
		return n.Neg()
	}
	return n
}

// Add has the larger scale.
func (n Number) Add(other Number) (Number, error) {
	switch {
	case n.IsFinite() && other.IsFinite():
		return n.plus(other).checked()
	case n.IsFinite():
		return other, nil
	case other.IsFinite() || n.form == other.form:
		return n, nil
	}
	return NaN, nil
}

// Sub has the larger scale.
func (n Number) Sub(other Number) (Number, error) { return n.Add(other.Neg()) }

func (n Number) plus(other Number) Number {
	scale := max(n.Scale(), other.Scale())
	a, aSmall := n.smallAt(scale)
	b, bSmall := other.smallAt(scale)
	switch {
	case !aSmall || !bSmall:
		sum := n.unscaled(scale)
		return FromBig(sum.Add(sum, other.unscaled(scale)), scale)
	case n.form == other.form:
		return fromWide(a.plus(b), n.form == negative, scale)
	case a.less(b):
		return fromWide(b.minus(a), other.form == negative, scale)
	}
	return fromWide(a.minus(b), n.form == negative, scale)
}

// Mul has the sum of the scales.
func (n Number) Mul(other Number) (Number, error) {
	switch sign := n.Sign() * other.Sign(); {
	case n.IsFinite() && other.IsFinite():
		return n.times(other).Round(min(n.Scale()+other.Scale(), mostScale), HalfAway).checked()
	case n.IsNaN() || other.IsNaN() || sign == 0:
		return NaN, nil
	default:
		return Infinity(sign), nil
	}
}

func (n Number) times(other Number) Number {
	scale := n.Scale() + other.Scale()
	if other.small.high != 0 {
		n, other = other, n
	}
	if product, fits := n.small.times(other.small.low); fits && other.small.high == 0 && n.large == nil && other.large == nil {
		return fromWide(product, n.form != other.form, scale)
	}
	product := n.unscaled(0)
	return FromBig(product.Mul(product, other.unscaled(0)), scale)
}

// Div keeps at least 16 significant digits, and at least the scale of either argument.
func (n Number) Div(divisor Number) (Number, error) {
	return n.DivAt(divisor, n.quotientScale(divisor), HalfAway)
}

// DivRounded is Div and then Round to a scale that is not negative.
func (n Number) DivRounded(divisor Number, scale int, r Rounding) (Number, error) {
	// A quotient of integers a/b that is not on a multiple of ½ is at least 1/2b from one, and Div moves it
	// by at most a/2b × 10⁻¹⁶. So for a short dividend, Div's own rounding changes nothing.
	if a, small := n.smallAt(max(n.Scale(), divisor.Scale()) + scale); small && a.less(tens[significantDigits]) && divisor.IsFinite() {
		return n.DivAt(divisor, scale, r)
	}
	quotient, err := n.Div(divisor)
	return quotient.Round(scale, r), err
}

// DivAt divides to a given scale, which is not negative.
func (n Number) DivAt(divisor Number, scale int, r Rounding) (Number, error) {
	switch {
	case n.IsNaN() || divisor.IsNaN() || !n.IsFinite() && !divisor.IsFinite():
		return NaN, nil
	case divisor.Sign() == 0:
		return NaN, ErrDivisionByZero
	case !n.IsFinite():
		return Infinity(n.Sign() * divisor.Sign()), nil
	case !divisor.IsFinite():
		return Zero, nil
	}
	return n.over(divisor, scale, r).checked()
}

func (n Number) over(divisor Number, scale int, r Rounding) Number {
	minus := n.form != divisor.form
	below := max(divisor.Scale(), n.Scale()-scale)
	a, aSmall := n.smallAt(below + scale)
	if b, bSmall := divisor.smallAt(below); aSmall && bSmall && b.high == 0 {
		quotient, rest := a.over(b.low)
		if r.grows(minus, rest > 0, rest >= b.low-rest) {
			quotient = quotient.plus(tens[0])
		}
		return fromWide(quotient, minus, scale)
	}
	b := divisor.Abs().unscaled(below)
	quotient, rest := new(big.Int).QuoRem(n.Abs().unscaled(below+scale), b, new(big.Int))
	if r.grows(minus, rest.Sign() > 0, rest.Lsh(rest, 1).Cmp(b) >= 0) {
		quotient.Add(quotient, big.NewInt(1))
	}
	if minus {
		quotient.Neg(quotient)
	}
	return FromBig(quotient, scale)
}

// significantDigits is the least that an inexact result keeps.
const significantDigits = 16

// quotientScale guesses the quotient's size from leading groups of four digits, since that is how PostgreSQL holds them.
func (n Number) quotientScale(divisor Number) int {
	weight, group := n.leadingGroup()
	divisorWeight, divisorGroup := divisor.leadingGroup()
	if weight -= divisorWeight; group <= divisorGroup {
		weight--
	}
	return chosenScale(significantDigits-4*weight, n, divisor)
}

func chosenScale(wanted int, a, b Number) int {
	return min(max(wanted, a.Scale(), b.Scale()), mostChosenScale)
}

// leadingGroup returns the first digit in base 10000 that is not zero, and the power that it stands for.
func (n Number) leadingGroup() (weight int, group uint64) {
	digits := n.Digits()
	if digits == 0 {
		return 0, 0
	}
	weight = (digits - n.Scale() - 1) >> 2
	switch after := n.Scale() + 4*weight; {
	case after <= 0:
		return weight, n.small.low * tens[-after].low
	case n.large == nil && after <= wordDigits:
		leading, _ := n.small.over(tens[after].low)
		return weight, leading.low
	default:
		return weight, new(big.Int).Quo(n.Abs().unscaled(0), tenTo(after)).Uint64()
	}
}

// Mod has the sign of n, and the larger scale.
func (n Number) Mod(divisor Number) (Number, error) {
	quotient, err := n.DivAt(divisor, 0, TowardZero)
	switch {
	case !quotient.IsFinite():
		return NaN, err
	case !divisor.IsFinite():
		return n, nil
	}
	return n.plus(quotient.times(divisor).Neg()), nil
}

// Round keeps so many digits after the point, or if that is negative, drops some before it.
func (n Number) Round(scale int, r Rounding) Number {
	if !n.IsFinite() || scale == n.Scale() {
		return n
	}
	if scale >= 0 {
		return n.over(One, scale, r)
	}
	unit := FromBig(big.NewInt(1), scale)
	return n.over(unit, 0, r).times(unit)
}

// RoundAsked is Round for digits that a user gave, which may be out of all proportion.
func (n Number) RoundAsked(scale int64, r Rounding) (Number, error) {
	return n.Round(int(min(max(scale, -mostWholeDigits-1), mostScale)), r).checked()
}

// TrimScale drops the zeros that end the fraction.
func (n Number) TrimScale() Number {
	if n.large != nil {
		digits := n.large.String()
		zeros := 0
		for zeros < n.Scale() && digits[len(digits)-1-zeros] == '0' {
			zeros++
		}
		return n.Round(n.Scale()-zeros, TowardZero)
	}
	for n.scale > 0 {
		shorter, last := n.small.over(10)
		if last != 0 {
			break
		}
		n.small, n.scale = shorter, n.scale-1
	}
	return n
}

// Fit converts to numeric(precision, scale).
func (n Number) Fit(precision, scale int) (Number, error) {
	rounded := n.Round(scale, HalfAway)
	if n.IsNaN() || rounded.Sign() == 0 || n.IsFinite() && rounded.Digits()-rounded.Scale() <= precision-scale {
		return rounded, nil
	}
	return n, errs.New(errs.NumericOutOfRange, "numeric field overflow").
		WithDetail("After rounding, a numeric(%d,%d) must be nearer to zero than 10^%d.", precision, scale, precision-scale)
}
