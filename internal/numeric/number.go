// Package numeric is PostgreSQL's numeric: decimal numbers of any size, each with its own display scale.
package numeric

import (
	"cmp"
	"math"
	"math/big"

	"github.com/weftdb/weft/internal/errs"
)

// PostgreSQL's limits on the digits before and after the point, and on a scale that it picks itself.
const (
	mostWholeDigits = 131072
	mostScale       = 16383
	mostChosenScale = 1000
)

// form is ordered as the numbers are.
type form uint8

const (
	negativeInfinity form = iota
	negative
	positive // or zero
	infinity
	notANumber
)

// Number is a magnitude divided by ten to its scale. It is never changed, and its zero value is not a valid 0.
type Number struct {
	// The magnitude is small if it has up to smallDigits digits, which takes no allocation, and otherwise large.
	small wide
	large *big.Int
	scale int32
	form  form
}

// The numbers that need a name.
var (
	Zero = FromInt(0)
	One  = FromInt(1)
	NaN  = Number{form: notANumber}

	errOverflow = errs.New(errs.NumericOutOfRange, "value overflows numeric format")
	// ErrDivisionByZero is shared by all kinds of number.
	ErrDivisionByZero = errs.New(errs.DivisionByZero, "division by zero")
)

// Infinity has the sign of its argument.
func Infinity(sign int) Number {
	if sign < 0 {
		return Number{form: negativeInfinity}
	}
	return Number{form: infinity}
}

// FromInt has scale 0.
func FromInt(n int64) Number { return FromUnscaled(n, 0) }

// FromUnscaled is n divided by ten to the scale, which is not negative.
func FromUnscaled(n int64, scale int) Number {
	if n < 0 {
		return Number{small: wide{low: -uint64(n)}, scale: int32(scale), form: negative}
	}
	return Number{small: wide{low: uint64(n)}, scale: int32(scale), form: positive}
}

// FromWords is FromUnscaled for 128 bits.
func FromWords(low, high uint64, signed bool, scale int) Number {
	w, minus := wide{high, low}, signed && int64(high) < 0
	if minus {
		w = wide{}.minus(w)
	}
	return fromWide(w, minus, scale)
}

func fromWide(w wide, minus bool, scale int) Number {
	n := Number{small: w, scale: int32(scale), form: positive}
	if minus && w != (wide{}) {
		n.form = negative
	}
	if !w.less(tens[smallDigits]) {
		n.small, n.large = wide{}, w.big()
	}
	return n
}

// FromBig is FromUnscaled for any size and scale. It keeps its argument.
func FromBig(unscaled *big.Int, scale int) Number {
	if scale < 0 {
		unscaled, scale = new(big.Int).Mul(unscaled, tenTo(-scale)), 0
	}
	if unscaled.BitLen() <= 128 {
		return fromWide(wideOf(unscaled), unscaled.Sign() < 0, scale)
	}
	if unscaled.Sign() < 0 {
		return Number{large: new(big.Int).Neg(unscaled), scale: int32(scale), form: negative}
	}
	return Number{large: unscaled, scale: int32(scale), form: positive}
}

// unscaled returns a new integer, which is the number times ten to a scale no less than its own.
func (n Number) unscaled(scale int) *big.Int {
	z := n.small.big()
	if n.large != nil {
		z.Set(n.large)
	}
	if scale > n.Scale() {
		z.Mul(z, tenTo(scale-n.Scale()))
	}
	if n.form == negative {
		z.Neg(z)
	}
	return z
}

// smallAt is the magnitude at a scale no less than the number's own, if that is small.
func (n Number) smallAt(scale int) (wide, bool) {
	if n.large != nil {
		return wide{}, false
	}
	return n.small.shifted(scale - n.Scale())
}

// Words returns the unscaled value of a finite number in two's complement, if it has at most so many digits, up to 38.
func (n Number) Words(digits int) (low, high uint64, fits bool) {
	w := n.small
	if n.form == negative {
		w = wide{}.minus(w)
	}
	return w.low, w.high, n.IsFinite() && n.large == nil && n.small.less(tens[digits])
}

// Int rounds to an integer, if that has 64 bits.
func (n Number) Int() (int64, bool) {
	low, high, fits := n.Round(0, HalfAway).Words(smallDigits)
	return int64(low), fits && int64(high) == int64(low)>>63
}

// Scale is the count of digits that are shown after the point.
func (n Number) Scale() int { return int(n.scale) }

// Shift moves the point so many places to the right.
func (n Number) Shift(places int) Number {
	if n.IsFinite() {
		n = n.Round(max(n.Scale(), places), TowardZero)
		n.scale -= int32(places)
	}
	return n
}

// IsFinite is false for NaN too.
func (n Number) IsFinite() bool { return n.form == positive || n.form == negative }

// IsNaN reports whether n is not a number.
func (n Number) IsNaN() bool { return n.form == notANumber }

// Sign is -1, 0 or 1; that of NaN is 1.
func (n Number) Sign() int {
	switch {
	case n.form < positive:
		return -1
	case n.form == positive && n.large == nil && n.small == wide{}:
		return 0
	}
	return 1
}

// Digits counts the digits of the unscaled value, of which zero has none.
func (n Number) Digits() int {
	if n.large == nil {
		return n.small.digits()
	}
	digits := int(float64(n.large.BitLen()) * (math.Ln2 / math.Ln10))
	if n.large.Cmp(tenTo(digits)) >= 0 {
		digits++
	}
	return digits
}

// checked refuses a result that PostgreSQL could not store.
func (n Number) checked() (Number, error) {
	if n.scale > mostScale || n.large != nil && n.large.BitLen() > 3*mostWholeDigits && n.Digits()-n.Scale() > mostWholeDigits {
		return n, errOverflow
	}
	return n, nil
}

// Compare ignores the scales, and puts NaN last.
func (n Number) Compare(other Number) int {
	if n.form != other.form || !n.IsFinite() {
		return cmp.Compare(n.form, other.form)
	}
	return n.plus(other.Neg()).Sign()
}
