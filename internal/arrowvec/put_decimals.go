package arrowvec

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

// decimals reports whether every value has the digits that the vector has room for.
func (t *transfer) decimals(stored arrow.DecimalType) (ok bool) {
	read, wide := unscaledReader(t.data, stored.ID()), t.out.Type
	if wide.ID == types.Double {
		t.roundDecimals(stored, read)
		return true
	}
	shift := wide.Scale - int(stored.GetScale())
	factor, limit := decimal128.GetScaleMultiplier(shift), decimal128.GetScaleMultiplier(wide.Precision-shift)
	floor, width := limit.Negate(), duck.Width(wide)
	for i := range t.count {
		row := t.row(i)
		if row == null {
			continue
		}
		n, ok := read(row)
		if !ok || !n.Less(limit) || !floor.Less(n) {
			return false
		}
		if shift > 0 {
			n = n.Mul(factor)
		}
		switch width {
		case 2:
			target[int16](t)[i] = int16(n.LowBits())
		case 4:
			target[int32](t)[i] = int32(n.LowBits())
		case 8:
			target[uint64](t)[i] = n.LowBits()
		default:
			target[decimal128.Num](t)[i] = n
		}
	}
	return true
}

// unscaledReader returns what reads a row, and fails if it needs over 128 bits.
func unscaledReader(data arrow.ArrayData, id arrow.Type) func(row int) (decimal128.Num, bool) {
	switch id {
	case arrow.DECIMAL32:
		all := values[int32](data, 1)
		return func(row int) (decimal128.Num, bool) { return decimal128.FromI64(int64(all[row])), true }
	case arrow.DECIMAL64:
		all := values[int64](data, 1)
		return func(row int) (decimal128.Num, bool) { return decimal128.FromI64(all[row]), true }
	case arrow.DECIMAL128:
		all := values[decimal128.Num](data, 1)
		return func(row int) (decimal128.Num, bool) { return all[row], true }
	}
	all := values[[4]int64](data, 1)
	return func(row int) (decimal128.Num, bool) {
		words := all[row]
		return decimal128.New(words[1], uint64(words[0])), words[2] == words[1]>>63 && words[3] == words[2]
	}
}

// roundDecimals is for a type of more digits than DuckDB's decimals have.
func (t *transfer) roundDecimals(stored arrow.DecimalType, read func(row int) (decimal128.Num, bool)) {
	to := target[float64](t)
	for i := range to {
		row := t.row(i)
		if row == null {
			continue
		}
		n, fits := read(row)
		unscaled := n.BigInt()
		if !fits {
			unscaled = values[decimal256.Num](t.data, 1)[row].BigInt()
		}
		// No decimal of Arrow's is out of a double's range.
		to[i], _ = numeric.FromBig(unscaled, int(stored.GetScale())).Float(64)
	}
}
