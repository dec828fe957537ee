package summary

import (
	"math/bits"

	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

// Four probes into 6.6 bits for each value give 4.3% false positives.
const (
	bloomProbes       = 4
	bloomBitsPerValue = 6.6
)

// Bloom is a filter of a column's hashes. An empty one proves nothing.
type Bloom []byte

// BloomOf makes the filter of a tally.
func BloomOf(t types.Type, tally *rows.Tally) Bloom {
	b := make(Bloom, 8+int(float64(tally.Values.Len())*bloomBitsPerValue/8))
	hashes(t, &tally.Values, tally.Hashes, b.add)
	return b
}

var bitOfByte = [8]byte{1, 2, 4, 8, 16, 32, 64, 128}

func (b Bloom) add(hashes []uint64) {
	size := 8 * uint64(len(b))
	for probe := range uint64(bloomProbes) {
		for _, hash := range hashes {
			bit, _ := bits.Mul64(hash+probe*bits.RotateLeft64(hash, 32), size)
			b[bit/8] |= bitOfByte[bit%8]
		}
	}
}

// MayHold is false only if no value with this Hash is in the column.
func (b Bloom) MayHold(hash uint64) bool {
	for step, probe := bits.RotateLeft64(hash, 32), 0; probe < bloomProbes && len(b) > 0; hash, probe = hash+step, probe+1 {
		if bit, _ := bits.Mul64(hash, 8*uint64(len(b))); b[bit/8]>>(bit%8)&1 == 0 {
			return false
		}
	}
	return true
}
