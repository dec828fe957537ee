package arrowvec

import (
	"encoding/binary"
	"math"
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

var (
	errTooManyDigits = errs.New(errs.NumericOutOfRange, "has a value of over %d digits, which a decimal cannot hold", types.DecimalDigits).
				WithHint("Cast it to double precision or text.")
	errLongInterval = errs.New(errs.IntervalOverflow, "has an interval of over 292 years in its hours, which Arrow cannot hold").
			WithHint("Use justify_hours.")
)

// appendFixed writes rows of fixed width, none of which is NULL.
func appendFixed(to []byte, v *duck.Vector, start, end int) ([]byte, error) {
	order, width := binary.LittleEndian, duck.Width(v.Type)
	switch v.Type.ID {
	case types.Decimal, types.HugeInt, types.UHugeInt, types.BigNum:
		for row := start; row < end; row++ {
			n, fits := unscaled(v, width, row)
			if !fits {
				return to, errTooManyDigits
			}
			to = order.AppendUint64(order.AppendUint64(to, n.LowBits()), uint64(n.HighBits()))
		}
	case types.UUID:
		for _, words := range duck.Data[[2]uint64](v, end)[start:] {
			to = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(to, words[1]^1<<63), words[0])
		}
	case types.Interval:
		for _, span := range duck.Data[types.Span](v, end)[start:] {
			if span.Micros > math.MaxInt64/1000 || span.Micros < math.MinInt64/1000 {
				return to, errLongInterval
			}
			to = order.AppendUint64(order.AppendUint32(order.AppendUint32(to, uint32(span.Months)), uint32(span.Days)), uint64(span.Micros*1000))
		}
	default:
		to = append(to, duck.Data[byte](v, end*width)[start*width:]...)
	}
	return to, nil
}

func unscaled(v *duck.Vector, width, row int) (_ decimal128.Num, fits bool) {
	switch {
	case width == 2:
		return decimal128.FromI64(int64(duck.Data[int16](v, row+1)[row])), true
	case width == 4:
		return decimal128.FromI64(int64(duck.Data[int32](v, row+1)[row])), true
	case width == 8:
		return decimal128.FromI64(duck.Data[int64](v, row+1)[row]), true
	case v.Type.ID == types.Decimal:
		return duck.Data[decimal128.Num](v, row+1)[row], true
	}
	whole := v.Value(row).(*big.Int)
	if whole.BitLen() > 127 {
		return decimal128.Num{}, false
	}
	n := decimal128.FromBigInt(whole)
	return n, n.FitsInPrecision(types.DecimalDigits)
}

func appendText(to []byte, v *duck.Vector, row int) []byte {
	switch v.Type.ID {
	case types.Enum, types.Bit, types.Numeric:
		return append(to, v.Value(row).(string)...)
	case types.TimeTZ:
		return appendZonedTime(to, v.Value(row).(types.ZonedTime))
	}
	return append(to, v.Bytes(row)...)
}

// appendZonedTime writes ISO 8601, whose 24:00:00 package time lacks.
func appendZonedTime(to []byte, t types.ZonedTime) []byte {
	layout := "15:04:05.999999-07:00"
	if t.Offset%60 != 0 {
		layout += ":00"
	}
	hour := len(to)
	to = time.Date(1970, 1, 1, 0, 0, int(t.Micros/1e6), int(t.Micros%1e6*1e3), time.FixedZone("", int(t.Offset))).AppendFormat(to, layout)
	if t.Micros == secondsPerDay*1e6 {
		copy(to[hour:], "24")
	}
	return to
}
