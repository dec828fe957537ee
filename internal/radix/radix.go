// Package radix sorts 64-bit keys by counting.
package radix

import (
	"math/bits"
	"slices"
)

const (
	maxDigitBits = 11
	// Up to this many keys, insertion beats counting.
	fewKeys = 48
)

// Sorter holds buffers that are reused from sort to sort.
type Sorter struct {
	keys  []uint64
	items []int32
}

// Sort orders keys, stably, and moves items along with them.
func (s *Sorter) Sort(keys []uint64, items []int32) { sortWith(keys, items, &s.keys, &s.items) }

// SortKeys is Sort with no items, which is quicker.
func (s *Sorter) SortKeys(keys []uint64) {
	sortWith(keys, make([]struct{}, len(keys)), &s.keys, new([]struct{}))
}

func sortWith[T any](keys []uint64, items []T, spareKeys *[]uint64, spareItems *[]T) {
	if len(keys) <= fewKeys {
		insert(keys, items)
		return
	}
	if slices.IsSorted(keys) {
		return
	}
	// Two passes order the top bits of the keys' range, which leaves few ties to settle.
	low, high := Bounds(keys)
	width := uint(bits.Len64(high - low))
	digit := min(maxDigitBits, uint(bits.Len(uint(len(keys)))+7)/2, (width+1)/2)
	shift := width - min(width, 2*digit)
	*spareKeys, *spareItems = slices.Grow((*spareKeys)[:0], len(keys)), slices.Grow((*spareItems)[:0], len(keys))
	twoPasses(keys, *spareKeys, items, *spareItems, low, shift, digit)
	if shift == 0 {
		return
	}
	for i := 1; i < len(keys); i++ {
		if keys[i-1] <= keys[i] {
			continue
		}
		prefix := (keys[i] - low) >> shift
		start := i - 1
		for start > 0 && (keys[start-1]-low)>>shift == prefix {
			start--
		}
		for i+1 < len(keys) && (keys[i+1]-low)>>shift == prefix {
			i++
		}
		sortWith(keys[start:i+1], items[start:i+1], spareKeys, spareItems)
	}
}

// Bounds returns the least and greatest of some keys.
func Bounds(keys []uint64) (low, high uint64) {
	// Two chains of comparisons run side by side.
	low, high = keys[0], keys[0]
	otherLow, otherHigh := low, high
	for keys = keys[len(keys)%2:]; len(keys) >= 2; keys = keys[2:] {
		low, high, otherLow, otherHigh = min(low, keys[0]), max(high, keys[0]), min(otherLow, keys[1]), max(otherHigh, keys[1])
	}
	return min(low, otherLow), max(high, otherHigh)
}

func twoPasses[T any](keys, spareKeys []uint64, items, spareItems []T, low uint64, shift, digit uint) {
	const maxMask = 1<<maxDigitBits - 1
	var lower, upper [1 << maxDigitBits]int32
	mask, shift, upperShift := (uint64(1)<<digit-1)&maxMask, shift&63, (shift+digit)&63
	for _, key := range keys {
		lower[(key-low)>>shift&mask&maxMask]++
		upper[(key-low)>>upperShift&maxMask]++
	}
	var lowerStart, upperStart int32
	for d := range mask + 1 {
		lower[d], lowerStart = lowerStart, lowerStart+lower[d]
		upper[d], upperStart = upperStart, upperStart+upper[d]
	}
	spareKeys, spareItems, items = spareKeys[:len(keys)], spareItems[:len(keys)], items[:len(keys)]
	for i, key := range keys {
		next := &lower[(key-low)>>shift&mask&maxMask]
		spareKeys[*next], spareItems[*next] = key, items[i]
		*next++
	}
	for i, key := range spareKeys {
		next := &upper[(key-low)>>upperShift&maxMask]
		keys[*next], items[*next] = key, spareItems[i]
		*next++
	}
}

func insert[T any](keys []uint64, items []T) {
	for i := 1; i < len(keys); i++ {
		key, item, j := keys[i], items[i], i
		for ; j > 0 && keys[j-1] > key; j-- {
			keys[j], items[j] = keys[j-1], items[j-1]
		}
		keys[j], items[j] = key, item
	}
}
