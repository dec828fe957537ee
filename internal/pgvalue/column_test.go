package pgvalue

import (
	"testing"
	"time"

	"github.com/weftdb/weft/internal/types"
)

// BenchmarkRow encodes a row of twenty columns of the usual types.
func BenchmarkRow(b *testing.B) {
	text := []byte("Midtown Center")
	kinds := []struct {
		types.Type
		Column
	}{
		{types.Of(types.BigInt), Column{Int: func(row int) int64 { return int64(row) }}},
		{types.Of(types.Double), Column{Float: func(row int) float64 { return float64(row) / 7 }}},
		{types.DecimalOf(9, 2), Column{Int: func(row int) int64 { return int64(row % 10000) }}},
		{types.Of(types.TimestampTZ), Column{Int: func(row int) int64 { return 1.7e15 + int64(row)*1e6 }}},
		{types.Of(types.Varchar), Column{Bytes: func(int) []byte { return text }}},
	}
	for name, format := range map[string]Format{"text": Text, "binary": Binary} {
		encoders, columns := make([]ColumnEncoder, 20), make([]Column, 20)
		for i := range columns {
			kind := kinds[i%len(kinds)]
			encoders[i], _ = NewColumnEncoder(kind.Type, OID(kind.Type), format, time.UTC)
			columns[i] = kind.Column
		}
		b.Run(name, func(b *testing.B) {
			var buffer []byte
			for row := 0; b.Loop(); row++ {
				var err error
				if buffer, err = AppendRow(buffer[:0], encoders, columns, row); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
