package plugwire

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// The methods of a plugin with kernels. Each takes what its namesake in plugin.Kernels does, and gives what that fills in, Packed.
const (
	GPUsMethod       = "GPUs"
	SortMethod       = "Sort"
	StatisticsMethod = "Statistics"

	// Unavailable starts the text of an error after which Weft uses its own kernels.
	Unavailable = "unavailable: "
)

// Packed views values that hold no pointers as a reply.
func Packed[T any](values []T) []arrow.RecordBatch {
	var value T
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(value))
	packed := &arrow.FixedSizeBinaryType{ByteWidth: int(unsafe.Sizeof(value))}
	column := array.MakeFromData(array.NewData(packed, len(values), []*memory.Buffer{nil, memory.NewBufferBytes(bytes)}, nil, 0, 0))
	return []arrow.RecordBatch{array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Type: packed}}, nil), []arrow.Array{column}, int64(len(values)))}
}

// Unpack copies what was Packed, if that has just the size of into.
func Unpack[T any](into []T, reply []arrow.RecordBatch) bool {
	if len(reply) != 1 || reply[0].NumCols() != 1 {
		return false
	}
	from, to := reply[0].Column(0).Data(), Packed(into)[0].Column(0).Data()
	if !arrow.TypeEqual(from.DataType(), to.DataType()) || from.Len() != len(into) {
		return false
	}
	return len(into) == 0 || from.Buffers()[1] != nil && copy(to.Buffers()[1].Bytes(), from.Buffers()[1].Bytes()) == to.Buffers()[1].Len()
}
