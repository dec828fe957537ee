package exports

import (
	"github.com/weftdb/weft/internal/arrowvec"
	"github.com/weftdb/weft/internal/types"
)

// In PostgreSQL a numeric of no declared precision holds any number. A dataset holds it as a decimal with the scale that its
// rows need, and keeps the name numeric on the type, so that a later value is never quietly fitted to that.
const (
	// narrowDigits fit in 64 bits, which are much quicker than 128. They serve up to narrowScale, which leaves room for a trillion.
	narrowDigits, narrowScale = 18, 6
	// QuotientScale is the least that a quotient or an average has. Those are inexact anyway, so they alone may be rounded.
	QuotientScale = 16
	// FinestQuotient is as far as a scale grows. A small quotient or a product of two has more digits, but large values and sums need room too.
	FinestQuotient = 24
)

// AsUndeclared marks the stored type of a numeric of no declared scale, and makes room in it for larger values.
func AsUndeclared(t types.Type) types.Type {
	inner, precision := t.Innermost(), types.DecimalDigits
	if inner.ID == types.UBigInt {
		// Its own type tells, and holds what such a column is for.
		return t
	}
	if inner.Precision <= narrowDigits && inner.Scale <= narrowScale && (inner.ID == types.Decimal || inner.ID == types.SmallInt || inner.ID == types.Integer) {
		precision = narrowDigits
	}
	inner = types.DecimalOf(precision, inner.Scale)
	inner.As = "numeric"
	return t.WithInnermost(inner)
}

// Widened is the decimal for an undeclared numeric that is to hold values of some digits, among which Whole counts those that
// it has already. It is held itself if nothing would serve them better.
func Widened(held types.Type, digits arrowvec.Digits) types.Type {
	room := types.DecimalDigits - digits.Whole
	if digits.Special || room < held.Scale {
		return held
	}
	scale, finest := held.Scale, min(room, FinestQuotient)
	switch {
	case digits.Needed <= held.Scale:
	case digits.Needed <= finest:
		// Zeros at the end, as in 2.50, tell of the values to come.
		scale = max(digits.Needed, min(digits.Shown, QuotientScale, finest))
	case room > QuotientScale:
		// Rounding up may need one more digit in front.
		scale = max(scale, min(room-1, FinestQuotient))
	}
	return AsUndeclared(types.DecimalOf(max(held.Precision, digits.Whole+scale), scale))
}
