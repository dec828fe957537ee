package summary

import (
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// With 2^12 registers, 5% is three standard errors.
const registerBits = 12

// Registers is a HyperLogLog sketch, a byte to a register, or empty.
type Registers []byte

// Hash is the hash that sketches and Bloom filters store. Values that SQL holds equal share it.
func Hash(t types.Type, v ordinal.Value) uint64 {
	if ordinal.Narrow(t) {
		return mix(ordinal.Canonical(t, v).N)
	}
	return xxh3.HashString(v.S)
}

// mix is SplitMix64's output function.
func mix(n uint64) uint64 {
	n += 0x9E3779B97F4A7C15
	n = (n ^ n>>30) * 0xBF58476D1CE4E5B9
	n = (n ^ n>>27) * 0x94D049BB133111EB
	return n ^ n>>31
}

// hashes calls use with the Hash of each of some ascending numbers, or of texts whose hashes may be known.
func hashes(t types.Type, values *ordinal.List, known []uint64, use func([]uint64)) {
	if len(known) > 0 {
		use(known)
		return
	}
	plain := len(values.Texts) == 0 && (!t.IsFloat() || !hasTwins(t, values.Numbers))
	var buffer [256]uint64
	for start := 0; start < values.Len(); start += len(buffer) {
		some := buffer[:min(len(buffer), values.Len()-start)]
		if plain {
			for i, n := range values.Numbers[start:][:len(some)] {
				some[i] = mix(n)
			}
		}
		for i := 0; !plain && i < len(some); i++ {
			some[i] = Hash(t, values.At(start+i))
		}
		use(some)
	}
}

func sketchDistinct(t types.Type, values *ordinal.List, known []uint64) Registers {
	r := new([1 << registerBits]byte)
	hashes(t, values, known, func(some []uint64) {
		for _, hash := range some {
			register := &r[hash>>(64-registerBits)]
			*register = byte(max(int(*register), bits.LeadingZeros64(hash<<registerBits|1<<(registerBits-1))+1))
		}
	})
	return r[:]
}

// absorb adds another sketch to one that the caller owns.
func (r Registers) absorb(other Registers) Registers {
	if len(r) == 0 {
		return slices.Clone(other)
	}
	for i, rank := range other {
		r[i] = byte(max(int(r[i]), int(rank)))
	}
	return r
}

// estimate is that of Ertl, "New cardinality estimation algorithms for HyperLogLog sketches"
// (2017), which has no bias at small counts. No dataset is large enough to need its upper correction.
func (r Registers) estimate() int64 {
	var tally [256]float64
	for _, rank := range r {
		tally[rank]++
	}
	m := float64(len(r))
	if tally[0] == m {
		return 0
	}
	z := 0.0
	for rank := 64; rank > 0; rank-- {
		z = (z + tally[rank]) / 2
	}
	x, weight := tally[0]/m, 1.0
	sigma := x
	for before := -1.0; sigma != before; weight *= 2 {
		x *= x
		before, sigma = sigma, sigma+x*weight
	}
	return int64(math.Round(m * m / (2 * math.Ln2) / (z + m*sigma)))
}
