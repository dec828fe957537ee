package acceptance

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/weftdb/weft/internal/types"
)

// The reference computes statistics from scanned values in plain, slow arithmetic.

const precision = 600

// exact converts a number or a time, unscaled. It returns nil for NaN.
func exact(value any) *big.Float {
	x := new(big.Float).SetPrec(precision)
	switch v := value.(type) {
	case int64:
		return x.SetInt64(v)
	case uint64:
		return x.SetUint64(v)
	case *big.Int:
		return x.SetInt(v)
	case float32:
		return exact(float64(v))
	}
	if math.IsNaN(value.(float64)) {
		return nil
	}
	return x.SetFloat64(value.(float64))
}

// compareValues is SQL's order, in which NaN is greatest.
func compareValues(a, b any) int {
	switch a := a.(type) {
	case string:
		return cmp.Compare(a, b.(string))
	case bool:
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	case [16]byte:
		b := b.([16]byte)
		return bytes.Compare(a[:], b[:])
	case int64:
		if b, same := b.(int64); same {
			return cmp.Compare(a, b)
		}
	}
	switch x, y := exact(a), exact(b); {
	case x != nil && y != nil:
		return x.Cmp(y)
	case x != nil:
		return -1
	case y != nil:
		return 1
	}
	return 0
}

// sample is one column of some rows.
type sample struct {
	typ  types.Type
	rows int64
	// values are those that are not NULL, ascending.
	values []any
}

func sampleOf(rows [][]any, column int, t types.Type) sample {
	s := sample{typ: t, rows: int64(len(rows))}
	for _, row := range rows {
		if row[column] != nil {
			s.values = append(s.values, row[column])
		}
	}
	slices.SortFunc(s.values, compareValues)
	return s
}

func (s sample) count() int64 { return int64(len(s.values)) }

// bounds are nil if there are no values.
func (s sample) bounds() (low, high any) {
	if len(s.values) == 0 {
		return nil, nil
	}
	return s.values[0], s.values[len(s.values)-1]
}

// below counts the values less than a bound, and atMost those that are not greater.
func (s sample) below(bound any) int64 {
	at, _ := slices.BinarySearchFunc(s.values, bound, compareValues)
	return int64(at)
}

func (s sample) atMost(bound any) int64 {
	at, _ := slices.BinarySearchFunc(s.values, bound, func(value, bound any) int { return cmp.Or(compareValues(value, bound), -1) })
	return int64(at)
}

type moments struct {
	// sum is unscaled, and nil if some value is not finite.
	sum *big.Float
	// largest is the greatest magnitude, against which a float's rounding is measured.
	mean, deviation, largest float64
}

// moments are those of a number with at least one value.
func (s sample) moments() moments {
	low, high := exact(s.values[0]), exact(s.values[len(s.values)-1])
	if high == nil {
		return moments{mean: math.NaN(), deviation: math.NaN()}
	}
	if low.IsInf() || high.IsInf() {
		return moments{mean: toFloat(low) + toFloat(high), deviation: math.NaN()}
	}
	sum, squares, count, unit := exact(0.0), exact(0.0), exact(s.count()), math.Pow10(s.typ.Scale)
	for _, value := range s.values {
		sum.Add(sum, exact(value))
	}
	mean := exact(0.0).Quo(sum, count)
	for _, value := range s.values {
		d := exact(value)
		d.Sub(d, mean)
		squares.Add(squares, d.Mul(d, d))
	}
	return moments{sum, toFloat(mean) / unit, math.Sqrt(toFloat(squares)/float64(s.count()-1)) / unit, max(-toFloat(low), toFloat(high)) / unit}
}

func toFloat(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// near allows the rounding of arithmetic in doubles, and a further slack.
func near(got any, want, slack float64) bool {
	x, isFloat := got.(float64)
	return isFloat && (x == want || math.IsNaN(x) && math.IsNaN(want) || !math.IsInf(want, 0) && math.Abs(x-want) <= 1e-11*math.Abs(want)+slack)
}

// sameValue is IS NOT DISTINCT FROM.
func sameValue(a, b any) bool {
	if a == nil || b == nil {
		return a == b
	}
	return compareValues(a, b) == 0
}

// groupName is the same for values that GROUP BY puts together.
func groupName(value any) string {
	if value == any(0.0) || value == any(float32(0)) {
		return "0"
	}
	return fmt.Sprintf("%#v", value)
}
