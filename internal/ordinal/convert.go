package ordinal

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/weftdb/weft/internal/types"
)

// Encode converts a Go value of a Decodable type, as package types holds it.
func Encode(t types.Type, value any) Value {
	switch x := value.(type) {
	case bool:
		if x {
			return Value{N: FromInt(1)}
		}
		return Value{N: FromInt(0)}
	case int64:
		return Value{N: FromInt(x)}
	case uint64:
		return Value{N: x}
	case float32:
		return Value{N: FromFloat(math.Float32bits(x))}
	case float64:
		return Value{N: FromDouble(math.Float64bits(x))}
	case *big.Int:
		if t.ID != types.UHugeInt {
			x = new(big.Int).Add(x, new(big.Int).Lsh(big.NewInt(1), 127))
		}
		return Value{S: string(x.FillBytes(make([]byte, 16)))}
	case types.Span:
		return Value{S: string(appendSpan(nil, x))}
	case types.ZonedTime:
		return Value{N: FromInt(x.Packed())}
	case [16]byte:
		return Value{S: string(x[:])}
	case []byte:
		return Value{S: string(x)}
	}
	return Value{S: value.(string)}
}

// Decode converts a value of a Decodable type to the Go type that package types gives it.
func Decode(t types.Type, v Value) any {
	switch t.ID {
	case types.Boolean:
		return ToInt(v.N) != 0
	case types.UBigInt:
		return v.N
	case types.Float:
		return math.Float32frombits(ToFloat(v.N))
	case types.Double:
		return math.Float64frombits(ToDouble(v.N))
	case types.Varchar, types.JSON:
		return v.S
	case types.Blob:
		return []byte(v.S)
	case types.UUID:
		return [16]byte([]byte(v.S))
	case types.TimeTZ:
		return types.UnpackZonedTime(ToInt(v.N))
	case types.Interval:
		part := func(i int) int64 { return ToInt(binary.BigEndian.Uint64([]byte(v.S[8*i:]))) }
		return types.Span{Months: int32(part(2)), Days: int32(part(3)), Micros: part(4)}
	}
	if Narrow(t) {
		return ToInt(v.N)
	}
	return Integer(t, v)
}

// FloorDivide rounds down, so that steps of a positive size are even on both sides of zero.
func FloorDivide(n, divisor int64) int64 {
	if n < 0 {
		return (n+1)/divisor - 1
	}
	return n / divisor
}
