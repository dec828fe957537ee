package summary

import (
	"math"
	"math/big"
	"strconv"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// largestBucket keeps five times a bucket's number exact in a float.
const largestBucket = 1 << 49

// ladder is the bucket widths of a type. Each is a whole multiple of the one before, and buckets
// are counted from zero, so histograms that were made apart still merge exactly.
// Numbers climb 1, 5, 10, 50; times climb that way to a second, then by the clock, then by days.
type ladder struct {
	typ types.Type
	// clock is the step at which a timestamp's width is one second, or -1.
	clock int
}

// clockFactors lead from a second, through 15 s, a minute, 15 min, an hour and 6 h, to a day.
var clockFactors = [...]int64{5, 3, 4, 5, 3, 4, 3, 2, 2, 2}

func ladderOf(t types.Type) ladder {
	if ticks := t.TicksPerSecond(); ticks > 0 {
		return ladder{t, 2 * int(math.Round(math.Log10(float64(ticks))))}
	}
	return ladder{t, -1}
}

// finest is the lowest step. An exact number's unit is its last digit.
func (l ladder) finest() int {
	if l.typ.IsFloat() {
		return -2 * 300
	}
	return 0
}

// factor is how many buckets of a step make one of the next.
func (l ladder) factor(step int) int64 {
	if l.clock >= 0 && step >= l.clock && step < l.clock+len(clockFactors) {
		return clockFactors[step-l.clock]
	}
	if step&1 == 0 {
		return 5
	}
	return 2
}

func (l ladder) width(step int) *big.Int {
	width := big.NewInt(1)
	for s := range step {
		width.Mul(width, big.NewInt(l.factor(s)))
	}
	return width
}

// realEdge is the double nearest to where a float's bucket starts. It depends on that number alone, not on the step.
func realEdge(step int, bucket int64) float64 {
	digits, exponent := bucket*int64(1+4*(step&1)), step>>1
	switch {
	case exponent >= 0 && exponent <= 22:
		return float64(digits) * math.Pow10(exponent)
	case exponent < 0 && exponent >= -22:
		return float64(digits) / math.Pow10(-exponent)
	}
	// Past the range of a double this is ±Inf, which is the right edge.
	edge, _ := strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e"+strconv.Itoa(exponent), 64)
	return edge
}

// locator returns a function that numbers a finite value's bucket at a step, or says it is too large.
func (l ladder) locator(step int) func(ordinal.Value) (int64, bool) {
	t := l.typ
	if t.IsFloat() {
		width := realEdge(step, 1)
		return func(v ordinal.Value) (int64, bool) {
			x := ordinal.Real(t.ID, v.N)
			if math.Abs(x/width) > largestBucket {
				return 0, false
			}
			bucket := int64(math.Floor(x / width))
			for x < realEdge(step, bucket) {
				bucket--
			}
			for x >= realEdge(step, bucket+1) {
				bucket++
			}
			return bucket, true
		}
	}
	width := l.width(step)
	if ordinal.Narrow(t) && t.ID != types.UBigInt && width.IsInt64() {
		small := width.Int64()
		return func(v ordinal.Value) (int64, bool) { return ordinal.FloorDivide(ordinal.ToInt(v.N), small), true }
	}
	return func(v ordinal.Value) (int64, bool) {
		bucket := ordinal.Integer(t, v)
		bucket.Div(bucket, width)
		return bucket.Int64(), bucket.IsInt64()
	}
}

// firstGuess is a step at or below the one that spans two values in limit buckets.
func (l ladder) firstGuess(low, high ordinal.Value, limit int) int {
	if !l.typ.IsFloat() {
		step := 0
		for span := distance(l.typ, low, high) / float64(limit); span >= float64(l.factor(step)); step++ {
			span /= float64(l.factor(step))
		}
		return step
	}
	a, b := ordinal.Real(l.typ.ID, low.N), ordinal.Real(l.typ.ID, high.N)
	width := max((b/2-a/2)/float64(limit), max(-a, b)/largestBucket, 1e-300)
	return max(l.finest(), 2*int(math.Floor(math.Log10(width))))
}
