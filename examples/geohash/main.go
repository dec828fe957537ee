// Command geohash is a plugin that adds geohash(latitude, longitude, length) to Weft.
package main

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weftdb/weft/functions/plugin"
)

const (
	alphabet  = "0123456789bcdefghjkmnpqrstuvwxyz"
	maxLength = 12
	// steps is how many parts an axis has at that length: each letter has five bits, which the axes share.
	steps = 1 << (maxLength * 5 / 2)
)

func main() {
	plugin.Serve(plugin.Plugin{
		Name:    "geohash",
		Version: "1",
		Functions: []plugin.Function{{
			Name:   "geohash",
			Params: []arrow.DataType{arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Int32},
			Result: arrow.BinaryTypes.String,
			Call:   geohashes,
		}},
	})
}

func geohashes(_ context.Context, args arrow.RecordBatch) (arrow.Array, error) {
	lats, lons := args.Column(0).(*array.Float64).Float64Values(), args.Column(1).(*array.Float64).Float64Values()
	hashes := array.NewStringBuilder(memory.DefaultAllocator)
	defer hashes.Release()
	hashes.Reserve(len(lats))
	for row, length := range args.Column(2).(*array.Int32).Int32Values() {
		if length < 1 || length > maxLength {
			return nil, fmt.Errorf("the length is %d, and must be from 1 to %d", length, maxLength)
		}
		// A place that is not on Earth gives NULL, so that one bad row does not fail a whole job.
		if lat, lon := lats[row], lons[row]; lat >= -90 && lat <= 90 && lon >= -180 && lon <= 180 {
			hash := encode(lat, lon)
			hashes.BinaryBuilder.Append(hash[:length])
		} else {
			hashes.AppendNull()
		}
	}
	return hashes.NewArray(), nil
}

func encode(lat, lon float64) (hash [maxLength]byte) {
	bits := spread(step(lon, 180))<<1 | spread(step(lat, 90))
	for i := range hash {
		hash[i] = alphabet[bits>>(5*(maxLength-1-i))&31]
	}
	return hash
}

// step numbers the part of the range from -limit to limit that holds a value.
func step(value, limit float64) uint64 {
	width := 2 * limit / steps
	n := uint64((value + limit) / width)
	// The sum may have been rounded up to an edge. The edges themselves are exact.
	if n == steps || float64(n)*width-limit > value {
		n--
	}
	return n
}

// spread puts a zero before each bit.
func spread(n uint64) uint64 {
	n = (n | n<<16) & 0x0000ffff0000ffff
	n = (n | n<<8) & 0x00ff00ff00ff00ff
	n = (n | n<<4) & 0x0f0f0f0f0f0f0f0f
	n = (n | n<<2) & 0x3333333333333333
	return (n | n<<1) & 0x5555555555555555
}
