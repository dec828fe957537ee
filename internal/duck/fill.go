package duck

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

// fill writes Go values into a vector, from a row on.
func fill(handle capi.Vector, t *types.Type, start int, values []any) {
	out := wrapOutput(handle, t)
	v := &out.Vector
	width := Width(t)
	var elements []any
	held := 0
	if t.ID == types.List {
		held = int(capi.ListVectorGetSize(handle))
	}
	for i, value := range values {
		i += start
		switch {
		case value == nil:
			out.SetNull(i)
		case t.ID == types.List:
			*at[[2]uint64](v, i) = [2]uint64{uint64(held + len(elements)), uint64(len(value.([]any)))}
			elements = append(elements, value.([]any)...)
		case t.ID == types.Struct:
		case width == 0:
			out.SetBytes(i, heldBytes(t, value))
		default:
			words := fixedWords(t, value)
			copy(Data[byte](v, (i+1)*width)[i*width:], unsafe.Slice((*byte)(unsafe.Pointer(&words)), width))
		}
	}
	switch t.ID {
	case types.List:
		capi.ListVectorReserve(handle, capi.IdxT(held+len(elements)))
		capi.ListVectorSetSize(handle, capi.IdxT(held+len(elements)))
		fill(capi.ListVectorGetChild(handle), &t.Fields[0].Type, held, elements)
	case types.Struct:
		for m := range t.Fields {
			members := make([]any, len(values))
			for i, value := range values {
				if value != nil {
					members[i] = value.([]any)[m]
				}
			}
			fill(capi.StructVectorGetChild(handle, capi.IdxT(m)), &t.Fields[m].Type, start, members)
		}
	}
}

func heldBytes(t *types.Type, value any) []byte {
	if data, isBytes := value.([]byte); isBytes {
		return data
	}
	if t.ID == types.Numeric {
		return numeric.MustParse(value.(string)).AppendStored(nil)
	}
	return []byte(strings.ToValidUTF8(value.(string), "\uFFFD"))
}

// fixedWords returns a value's bits, low word first.
func fixedWords(t *types.Type, value any) [2]uint64 {
	switch x := value.(type) {
	case bool:
		if x {
			return [2]uint64{1}
		}
		return [2]uint64{}
	case int64:
		return [2]uint64{uint64(x), uint64(x >> 63)}
	case int:
		return fixedWords(t, int64(x))
	case uint64:
		return [2]uint64{x}
	case float32:
		return [2]uint64{uint64(math.Float32bits(x))}
	case float64:
		return [2]uint64{math.Float64bits(x)}
	case *big.Int:
		mask := new(big.Int).SetUint64(math.MaxUint64)
		high := new(big.Int).Rsh(x, 64)
		return [2]uint64{new(big.Int).And(x, mask).Uint64(), high.And(high, mask).Uint64()}
	case [16]byte:
		return [2]uint64{binary.BigEndian.Uint64(x[8:]), binary.BigEndian.Uint64(x[:]) ^ 1<<63}
	case types.Span:
		return [2]uint64{uint64(uint32(x.Months)) | uint64(uint32(x.Days))<<32, uint64(x.Micros)}
	case types.ZonedTime:
		return [2]uint64{uint64(x.Packed())}
	case string:
		if label := slices.Index(t.Labels, x); label >= 0 {
			return [2]uint64{uint64(label)}
		}
	}
	panic(fmt.Sprintf("duck: a %T is no value of type %s", value, t))
}
