package rows

import (
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/radix"
)

// Tally is a vector's distinct values and how often each occurs. One pass serves both the
// dictionary of a Parquet column and every summary of it.
type Tally struct {
	// Values are ascending if they are narrow; texts are in order of appearance, and view the vector.
	Values ordinal.List
	Counts []int64
	// Codes has, for each row, the index of its value.
	Codes []int32
	// Hashes has the XXH3 hash of each text.
	Hashes []uint64

	sorter radix.Sorter
	slots  []int32
	keys   []uint64
	items  []int32
}

// Count tallies a vector with no NULLs.
func (t *Tally) Count(v *Vector) {
	t.Values.Numbers, t.Values.Texts, t.Counts, t.Hashes = t.Values.Numbers[:0], t.Values.Texts[:0], t.Counts[:0], t.Hashes[:0]
	t.Codes = Sized(t.Codes, v.Len)
	switch {
	case v.Len == 0:
	case !v.Narrow:
		t.hashTexts(v)
	default:
		low, high := v.Numbers[0], v.Numbers[0]
		for _, n := range v.Numbers {
			low, high = min(low, n), max(high, n)
		}
		if high-low < uint64(4*v.Len) {
			t.countDense(v.Numbers, low, int(high-low)+1)
		} else if !t.hashNumbers(v.Numbers) {
			t.sortNumbers(v.Numbers)
		}
	}
}

func (t *Tally) clearSlots(n int) []int32 {
	t.slots = Sized(t.slots, n)
	clear(t.slots)
	return t.slots
}

func (t *Tally) countDense(numbers []uint64, low uint64, span int) {
	slots := t.clearSlots(span)
	for _, n := range numbers {
		slots[n-low]++
	}
	room := min(span, len(numbers)) + 1
	values, counts, distinct := Sized(t.Values.Numbers, room), Sized(t.Counts, room), 0
	for i, count := range slots {
		// Written without a branch, which would be taken at random.
		values[distinct], counts[distinct], slots[i] = low+uint64(i), int64(count), int32(distinct)
		distinct += int(uint32(-count) >> 31)
	}
	t.Values.Numbers, t.Counts = values[:distinct], counts[:distinct]
	codes := t.Codes[:len(numbers)]
	for i, n := range numbers {
		codes[i] = slots[n-low]
	}
}

// hashNumbers gives up when there are so many values that sorting is quicker.
func (t *Tally) hashNumbers(numbers []uint64) bool {
	const trial = 512
	limit := len(numbers)/4 + 1
	shift := 64 - bits.Len(uint(2*limit))
	slots, keys, codes := t.clearSlots(1<<(64-shift)), t.keys[:0], t.Codes[:len(numbers)]
	for i, n := range numbers {
		slot := int((n ^ n>>32) * 0x9E3779B97F4A7C15 >> (shift & 63))
		for slots[slot] != 0 && keys[slots[slot]-1] != n {
			slot = (slot + 1) & (len(slots) - 1)
		}
		if slots[slot] == 0 {
			if len(keys) == limit || len(keys) == trial && i < trial+trial/32 {
				return false
			}
			keys = append(keys, n)
			slots[slot] = int32(len(keys))
		}
		codes[i] = slots[slot] - 1
	}
	t.keys, t.items = keys, Identity(t.items, len(keys))
	t.sorter.Sort(keys, t.items)
	ranks := slots[:len(keys)]
	for rank, code := range t.items {
		ranks[code] = int32(rank)
	}
	t.Values.Numbers, t.Counts = append(t.Values.Numbers, keys...), Sized(t.Counts, len(keys))
	counts := t.Counts
	clear(counts)
	for i, code := range codes {
		codes[i] = ranks[code]
		counts[ranks[code]]++
	}
	return true
}

func (t *Tally) sortNumbers(numbers []uint64) {
	keys, items := append(t.Values.Numbers, numbers...), Identity(t.items, len(numbers))
	t.sorter.Sort(keys, items)
	counts, codes := Sized(t.Counts, len(keys)), t.Codes
	clear(counts)
	last, previous := 0, keys[0]
	for i, key := range keys {
		step := 0
		if key != previous {
			step = 1
		}
		last, previous = last+step, key
		keys[last], codes[items[i]] = key, int32(last)
		counts[last]++
	}
	t.Values.Numbers, t.Counts, t.items = keys[:last+1], counts[:last+1], items
}

func (t *Tally) hashTexts(v *Vector) {
	slots := t.clearSlots(1 << bits.Len(uint(2*v.Len)))
	texts, hashes, counts := t.Values.Texts, t.Hashes, t.Counts
	for row := range t.Codes {
		text := v.Text(row)
		hash := xxh3.HashString(text)
		slot := int(hash) & (len(slots) - 1)
		for slots[slot] != 0 && (hashes[slots[slot]-1] != hash || texts[slots[slot]-1] != text) {
			slot = (slot + 1) & (len(slots) - 1)
		}
		if slots[slot] == 0 {
			texts, hashes, counts = append(texts, text), append(hashes, hash), append(counts, 0)
			slots[slot] = int32(len(texts))
		}
		t.Codes[row] = slots[slot] - 1
		counts[slots[slot]-1]++
	}
	t.Values.Texts, t.Hashes, t.Counts = texts, hashes, counts
}

// Bounds returns the least and greatest value of a tally that has some. Texts view the vector.
func (t *Tally) Bounds() (low, high ordinal.Value) {
	if texts := t.Values.Texts; len(texts) > 0 {
		return ordinal.Value{S: slices.Min(texts)}, ordinal.Value{S: slices.Max(texts)}
	}
	return t.Values.At(0), t.Values.At(t.Values.Len() - 1)
}
