// Package ordinal gives every value a form whose plain order is DuckDB's order, so that one
// kernel sorts, bins and summarizes all types.
package ordinal

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"

	"github.com/weftdb/weft/internal/types"
)

// Value is a value that is not NULL. Narrow types use N and the others S.
type Value struct {
	N uint64
	S string
}

// Compare orders two values of one type.
func Compare(a, b Value) int {
	if a.N != b.N {
		return cmp.Compare(a.N, b.N)
	}
	return cmp.Compare(a.S, b.S)
}

// Narrow reports whether a type's values fit 64 bits.
func Narrow(t types.Type) bool {
	switch t.ID {
	case types.HugeInt, types.UHugeInt:
		return false
	case types.Decimal:
		return t.Precision <= 18
	case types.Boolean, types.TimeTZ, types.Null:
		return true
	}
	return t.IsNumber() || t.IsTime()
}

// Ordered reports whether two values are equal in SQL only when their Canonical forms are, and
// are otherwise ordered as these. Only then do bounds prove anything about a comparison.
func Ordered(t types.Type) bool {
	return t.IsNumber() || t.IsTime() || t.ID == types.Boolean || t.ID == types.Varchar || t.ID == types.Blob || t.ID == types.UUID
}

// Decodable reports whether Decode works on a type.
func Decodable(t types.Type) bool {
	return Ordered(t) || t.ID == types.JSON || t.ID == types.Interval || t.ID == types.TimeTZ
}

const (
	signBit = 1 << 63
	// negativeInfinity is the flipped bits of -Inf. Subtracting it wraps negative NaNs round to
	// the top, so every NaN is above +Inf, as in DuckDB, and keeps its bits.
	negativeInfinity   = 0x000FFFFFFFFFFFFF
	negativeInfinity32 = 0x007FFFFF
)

// FromInt is the ordinal of a signed integer, or of anything stored as one.
func FromInt(n int64) uint64 { return uint64(n) ^ signBit }

// ToInt undoes FromInt.
func ToInt(ordinal uint64) int64 { return int64(ordinal ^ signBit) }

// FromDouble is the ordinal of a DOUBLE's bits.
func FromDouble(bits uint64) uint64 {
	return bits ^ (uint64(int64(bits)>>63) | signBit) - negativeInfinity
}

// ToDouble undoes FromDouble.
func ToDouble(ordinal uint64) uint64 {
	flipped := ordinal + negativeInfinity
	return flipped ^ (uint64(int64(^flipped)>>63) | signBit)
}

// FromFloat is the ordinal of a FLOAT's bits.
func FromFloat(bits uint32) uint64 {
	return uint64(bits ^ (uint32(int32(bits)>>31) | 1<<31) - negativeInfinity32)
}

// ToFloat undoes FromFloat.
func ToFloat(ordinal uint64) uint32 {
	flipped := uint32(ordinal) + negativeInfinity32
	return flipped ^ (uint32(int32(^flipped)>>31) | 1<<31)
}

// Real returns the number behind the ordinal of a FLOAT or DOUBLE.
func Real(id types.ID, ordinal uint64) float64 {
	if id == types.Float {
		return float64(math.Float32frombits(ToFloat(ordinal)))
	}
	return math.Float64frombits(ToDouble(ordinal))
}

// Canonical maps -0 to 0 and all NaNs to one, since SQL holds them equal. It keeps the order.
func Canonical(t types.Type, v Value) Value {
	if !t.IsFloat() {
		return v
	}
	switch x := Real(t.ID, v.N); {
	case x == 0 && math.Signbit(x):
		v.N++
	case x != x && t.ID == types.Float:
		v.N = FromFloat(0x7FC00000)
	case x != x:
		v.N = FromDouble(0x7FF8000000000000)
	}
	return v
}

// Finite is false for NaN and for an infinite number, date or timestamp.
func Finite(t types.Type, v Value) bool {
	switch {
	case t.IsFloat():
		x := Real(t.ID, v.N)
		return x-x == 0
	case t.ID == types.Date:
		return -math.MaxInt32 < ToInt(v.N) && ToInt(v.N) < math.MaxInt32
	case t.IsCalendar():
		return -math.MaxInt64 < ToInt(v.N) && ToInt(v.N) < math.MaxInt64
	}
	return true
}

// AppendWide appends the ordered form of a 128-bit value as DuckDB holds it.
func AppendWide(dst []byte, id types.ID, low, high uint64) []byte {
	switch id {
	case types.Interval:
		return appendSpan(dst, types.Span{Months: int32(low), Days: int32(low >> 32), Micros: int64(high)})
	case types.UHugeInt:
	default:
		high ^= signBit
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, high), low)
}

// appendSpan writes an interval's length, with months of 30 days, and then its parts.
func appendSpan(dst []byte, s types.Span) []byte {
	const day = 86400e6
	for _, n := range []int64{int64(s.Months)*30 + int64(s.Days) + s.Micros/day, s.Micros % day, int64(s.Months), int64(s.Days), s.Micros} {
		dst = binary.BigEndian.AppendUint64(dst, FromInt(n))
	}
	return dst
}

// Integer returns the integer behind a value of an exact number or a time; a decimal is unscaled.
func Integer(t types.Type, v Value) *big.Int {
	switch {
	case t.ID == types.UBigInt:
		return new(big.Int).SetUint64(v.N)
	case Narrow(t):
		return big.NewInt(ToInt(v.N))
	}
	n := new(big.Int).SetBytes([]byte(v.S))
	if t.ID == types.UHugeInt {
		return n
	}
	return n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 127))
}
