package bins

import (
	"math/bits"
	"sort"

	"github.com/weftdb/weft/internal/hilbert"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
)

// Count is the number of bins that edges make: one before the first edge, one from each, and one for NULL.
func Count(edges *ordinal.List) int { return edges.Len() + 2 }

// Assign returns the bin of each row, in buffer's memory if it is large enough.
func Assign(buffer []int32, edges *ordinal.List, keys *rows.Vector) []int32 {
	ids := rows.Sized(buffer, keys.Len)
	if keys.Narrow {
		countAtMost(ids, edges.Numbers, keys.Numbers)
	} else {
		for row := range ids {
			text := keys.Text(row)
			ids[row] = int32(sort.Search(len(edges.Texts), func(i int) bool { return edges.Texts[i] > text }))
		}
	}
	for row, null := range keys.Nulls {
		if null != 0 {
			ids[row] = int32(Count(edges) - 1)
		}
	}
	return ids
}

// countAtMost finds how many edges are at most each key. It takes one step of the binary search
// for many keys at a time, with no branch, so that the loads overlap.
func countAtMost(counts []int32, edges, keys []uint64) {
	const stride = 512
	if clear(counts); len(edges) == 0 {
		return
	}
	candidates := int32(len(edges)) + 1
	if len(keys) > max(guideSlots, 4*len(edges)) {
		candidates = startNear(counts, edges, keys)
	}
	for ; len(keys) > 0; keys, counts = keys[min(stride, len(keys)):], counts[min(stride, len(keys)):] {
		some := keys[:min(stride, len(keys))]
		found := counts[:len(some)]
		for size := candidates; size > 1; size -= size / 2 {
			half := size / 2
			for i, key := range some {
				var passed int32
				if edges[found[i]+half-1] <= key {
					passed = 1
				}
				found[i] += half & -passed
			}
		}
	}
}

const (
	guideBits  = 13
	guideSlots = 1 << guideBits
)

// startNear spares the search its first steps by a table of equal ranges. Each count is then one of so many from where it starts.
func startNear(counts []int32, edges, keys []uint64) (candidates int32) {
	low, high := edges[0], edges[len(edges)-1]
	shift := max(0, bits.Len64(high-low)-guideBits) & 63
	var before [guideSlots]int32
	for _, edge := range edges {
		before[(edge-low)>>shift]++
	}
	var passed, crowd int32
	for _, count := range before {
		crowd = max(crowd, count)
	}
	for slot, count := range before {
		before[slot], passed = min(passed, int32(len(edges))-crowd), passed+count
	}
	counts = counts[:len(keys)]
	for i, key := range keys {
		counts[i] = before[(min(max(key, low), high)-low)>>shift%guideSlots]
	}
	return crowd + 1
}

// Axis returns the quantiles of a sorted sample, which scale one key of a curve by rank.
func Axis(sorted *ordinal.List) (quantiles ordinal.List) {
	const steps = 1024
	for i := 0; i <= steps && sorted.Len() > 0; i++ {
		quantiles.AppendFrom(sorted, i*(sorted.Len()-1)/steps)
	}
	return quantiles
}

// Curve places rows on a Hilbert curve. It holds buffers, so each goroutine has its own.
type Curve struct {
	keys   rows.Vector
	ranks  [hilbert.MaxAxes][]int32
	places []uint64
}

// Places returns the place of each row, valid until the next call. Each axis scales one column.
func (c *Curve) Places(run rows.Run, columns []int, axes []ordinal.List) []uint64 {
	for a, column := range columns {
		c.keys.Load(rows.Runs{run}, column)
		c.ranks[a] = scale(c.ranks[a], &axes[a], &c.keys, hilbert.Bits(len(axes)))
	}
	c.places = rows.Sized(c.places, run.Len())
	point := make([]uint32, len(axes))
	for row := range c.places {
		for a := range point {
			point[a] = uint32(c.ranks[a][row])
		}
		c.places[row] = hilbert.Index(point)
	}
	return c.places
}

// scale maps keys to their rank out of 2^bits, with NULL at the top. Numbers are interpolated
// between quantiles, which keeps points apart where they cluster.
func scale(buffer []int32, quantiles *ordinal.List, keys *rows.Vector, bits uint) []int32 {
	ranks := Assign(buffer, quantiles, keys)
	top, last := int32(1)<<bits-1, int32(quantiles.Len())
	step := float64(top+1) / float64(max(1, last-1))
	for row, passed := range ranks {
		switch {
		case passed >= last:
			ranks[row] = top
		case passed > 0:
			rank := float64(passed - 1)
			if keys.Narrow {
				low, high := quantiles.Numbers[passed-1], quantiles.Numbers[passed]
				rank += float64(int64((keys.Numbers[row]-low)>>1)) / float64(int64((high-low)>>1)|1)
			}
			ranks[row] = min(top, int32(rank*step))
		}
	}
	return ranks
}
