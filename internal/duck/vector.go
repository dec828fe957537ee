package duck

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"slices"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/weftdb/weft/internal/types"
)

// Vector is one column of a Chunk, in DuckDB's memory.
type Vector struct {
	Type *types.Type
	// Children are a list's or array's elements, a map's keys and values, or a struct's or union's members.
	Children []Vector

	data, validity unsafe.Pointer
}

// text is DuckDB's string: up to 12 bytes inline, else a prefix and a pointer.
type text struct {
	length uint32
	prefix [4]byte
	rest   [8]byte
}

func wrapVector(handle capi.Vector, t *types.Type) Vector {
	v := Vector{Type: t, validity: capi.VectorGetValidity(handle)}
	members := func(parent capi.Vector, skip int) {
		for i := range t.Fields {
			v.Children = append(v.Children, wrapVector(capi.StructVectorGetChild(parent, capi.IdxT(i+skip)), &t.Fields[i].Type))
		}
	}
	switch t.ID {
	case types.Struct:
		members(handle, 0)
	case types.Union:
		members(handle, 1)
	case types.Array:
		v.Children = []Vector{wrapVector(capi.ArrayVectorGetChild(handle), &t.Fields[0].Type)}
	case types.List:
		v.data = capi.VectorGetData(handle)
		v.Children = []Vector{wrapVector(capi.ListVectorGetChild(handle), &t.Fields[0].Type)}
	case types.Map:
		v.data = capi.VectorGetData(handle)
		members(capi.ListVectorGetChild(handle), 0)
	case types.Variant, types.Unknown:
	default:
		v.data = capi.VectorGetData(handle)
	}
	return v
}

// Opaque reports whether a column holds a type whose vectors cannot be read.
func Opaque(c types.Column) bool {
	return c.Type.ID == types.Variant || c.Type.ID == types.Unknown || slices.ContainsFunc(c.Type.Fields, Opaque)
}

// Data views the first n values of a vector of fixed width.
func Data[T any](v *Vector, n int) []T { return unsafe.Slice((*T)(v.data), n) }

func at[T any](v *Vector, row int) *T {
	var zero T
	return (*T)(unsafe.Add(v.data, uintptr(row)*unsafe.Sizeof(zero)))
}

// MayHaveNulls is false when no row is NULL.
func (v *Vector) MayHaveNulls() bool { return v.validity != nil || v.Type.ID == types.Null }

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool {
	if v.validity == nil {
		return v.Type.ID == types.Null
	}
	return *(*uint64)(unsafe.Add(v.validity, row>>6<<3))>>(row&63)&1 == 0
}

// Bytes views a row of text or bytes, which must not be NULL.
func (v *Vector) Bytes(row int) []byte {
	s := at[text](v, row)
	if s.length <= 12 {
		return unsafe.Slice(&s.prefix[0], s.length)
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&s.rest)), s.length)
}

// Elements returns where a list's, array's or map's row lies in its Children.
func (v *Vector) Elements(row int) (start, count int) {
	if v.Type.ID == types.Array {
		return row * v.Type.Length, v.Type.Length
	}
	entry := at[[2]uint64](v, row)
	return int(entry[0]), int(entry[1])
}

// Value copies a row into the Go type that package types gives it. A VARIANT must be cast first.
func (v *Vector) Value(row int) any {
	if v.IsNull(row) {
		return nil
	}
	switch v.Type.ID {
	case types.Boolean:
		return *at[bool](v, row)
	case types.Varchar, types.JSON:
		return string(v.Bytes(row))
	case types.Numeric:
		return v.numericText(row)
	case types.Double:
		return *at[float64](v, row)
	case types.Float:
		return *at[float32](v, row)
	case types.UBigInt:
		return *at[uint64](v, row)
	case types.UTinyInt, types.USmallInt, types.UInteger:
		return v.unsigned(row)
	case types.Enum:
		return v.Type.Labels[v.unsigned(row)]
	case types.Blob, types.Geometry:
		return bytes.Clone(v.Bytes(row))
	case types.Bit:
		return bitString(v.Bytes(row))
	case types.BigNum:
		return bigNumber(v.Bytes(row))
	case types.Interval:
		return *at[types.Span](v, row)
	case types.TimeTZ:
		return types.UnpackZonedTime(*at[int64](v, row))
	case types.UUID:
		var id [16]byte
		words := at[[2]uint64](v, row)
		binary.BigEndian.PutUint64(id[:], words[1]^1<<63)
		binary.BigEndian.PutUint64(id[8:], words[0])
		return id
	case types.List, types.Array, types.Map, types.Struct, types.Union:
		return v.nested(row)
	}
	return v.signed(row)
}

func (v *Vector) unsigned(row int) int64 {
	switch Width(v.Type) {
	case 1:
		return int64(*at[uint8](v, row))
	case 2:
		return int64(*at[uint16](v, row))
	}
	return int64(*at[uint32](v, row))
}

func (v *Vector) signed(row int) any {
	switch Width(v.Type) {
	case 1:
		return int64(*at[int8](v, row))
	case 2:
		return int64(*at[int16](v, row))
	case 4:
		return int64(*at[int32](v, row))
	case 8:
		return *at[int64](v, row)
	case 16:
		words := at[[2]uint64](v, row)
		n := big.NewInt(int64(words[1]))
		if v.Type.ID == types.UHugeInt {
			n.SetUint64(words[1])
		}
		return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(words[0]))
	}
	panic("duck: cannot read a value of type " + v.Type.String())
}

func (v *Vector) nested(row int) []any {
	members := func(row int) []any {
		values := make([]any, len(v.Children))
		for i := range values {
			values[i] = v.Children[i].Value(row)
		}
		return values
	}
	if v.Type.ID == types.Struct || v.Type.ID == types.Union {
		return members(row)
	}
	start, count := v.Elements(row)
	values := make([]any, count)
	for i := range values {
		if v.Type.ID == types.Map {
			values[i] = members(start + i)
		} else {
			values[i] = v.Children[0].Value(start + i)
		}
	}
	return values
}

// bitString reads a count of padding bits, then the bits.
func bitString(data []byte) string {
	var digits []byte
	for i := int(data[0]); i < 8*(len(data)-1); i++ {
		digits = append(digits, '0'+data[1+i/8]>>(7-i%8)&1)
	}
	return string(digits)
}

// bigNumber reads a three-byte header, then a magnitude whose bits are flipped if it is negative.
func bigNumber(data []byte) *big.Int {
	magnitude := bytes.Clone(data[3:])
	if data[0]&0x80 != 0 {
		return new(big.Int).SetBytes(magnitude)
	}
	for i := range magnitude {
		magnitude[i] = ^magnitude[i]
	}
	n := new(big.Int).SetBytes(magnitude)
	return n.Neg(n)
}
