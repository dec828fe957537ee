package number

import (
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

// An aggregate that is written in Go cannot have OVER. So in a window a numeric is cut into limbs,
// which DuckDB sums in any frame. Limb i ends i × limbDigits places after the point.
const (
	firstLimb, lastLimb = -1, 3
	limbDigits          = types.DecimalDigits - rowDigits
	// rowDigits leaves a sum room for any count of rows.
	rowDigits = 14

	mostWindowWhole, mostWindowScale = (1 - firstLimb) * limbDigits, lastLimb * limbDigits
)

var errLongInWindow = errs.New(errs.LimitExceeded, "a window cannot sum a numeric with over %d digits before the point or %d after it",
	mostWindowWhole, mostWindowScale).WithHint("Round the values first, or cast them to float8.")

func windowSum(c *def.Call, e def.Expr) def.Expr {
	parts := []def.Expr{aggregated(c, "min", numericType, e), aggregated(c, "max", numericType, e), aggregated(c, "max", integerType, scaleOf.of(e))}
	for i := int64(firstLimb); i <= lastLimb; i++ {
		parts = append(parts, sumOf(c, limb.of(e, integerConstant(i, integerType))))
	}
	return fromLimbs.of(parts...)
}

var limb = binary("limb", func(n, index number) (_ number, err error) {
	i, _ := index.Int()
	end, whole := int(i)*limbDigits, n.Digits()-n.Scale()
	switch {
	case whole > mostWindowWhole || n.Scale() > mostWindowScale:
		return n, errLongInWindow
	case !n.IsFinite() || whole <= -end || n.Scale() <= end-limbDigits:
		return numeric.Zero, nil
	case whole > limbDigits-end:
		n, err = n.Sub(n.Round(end-limbDigits, numeric.TowardZero))
	}
	return n.Shift(end).Round(0, numeric.TowardZero), err
}).giving(types.DecimalOf(types.DecimalDigits, 0))

// fromLimbs takes the least and greatest values, the largest scale, and the sum of each limb.
var fromLimbs = nary("from_limbs", 4+lastLimb-firstLimb, func(args []number) (sum number, err error) {
	if !args[0].IsFinite() || !args[1].IsFinite() {
		return args[0].Add(args[1])
	}
	sum = numeric.Zero
	for i, part := range args[3:] {
		if part.Sign() != 0 && err == nil {
			sum, err = sum.Add(part.Shift(-(firstLimb + i) * limbDigits))
		}
	}
	scale, _ := args[2].Int()
	return sum.Round(int(scale), numeric.TowardZero), err
})
