package rows

import (
	"encoding/binary"
	"math/bits"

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

	// low and high are the bounds of the texts, once bounded is set.
	low, high ordinal.Value
	bounded   bool

	sorter radix.Sorter
	slots  []int32
	keys   []uint64
	items  []int32
}

// Count tallies a vector with no NULLs.
func (t *Tally) Count(v *Vector) { t.count(v, true) }

// CountUncoded is Count, but leaves Codes empty where they would cost more, since values that must be sorted seldom get a dictionary.
func (t *Tally) CountUncoded(v *Vector) { t.count(v, false) }

func (t *Tally) count(v *Vector, coded bool) {
	t.Values.Numbers, t.Values.Texts, t.Counts, t.Hashes = t.Values.Numbers[:0], t.Values.Texts[:0], t.Counts[:0], t.Hashes[:0]
	t.Codes, t.bounded = Sized(t.Codes, v.Len), false
	switch {
	case v.Len == 0:
	case v.dictionary != nil && v.dictionary.len() < 4*v.Len:
		t.countEntries(v)
	case !v.Narrow:
		t.hashTexts(v)
	default:
		low, high := radix.Bounds(v.Numbers)
		if high-low < uint64(4*v.Len) {
			t.countDense(v.Numbers, low, int(high-low)+1)
		} else if !t.hashNumbers(v.Numbers) {
			t.sortNumbers(v.Numbers, coded)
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

func (t *Tally) sortNumbers(numbers []uint64, coded bool) {
	keys := append(t.Values.Numbers, numbers...)
	if coded {
		t.items = Identity(t.items, len(keys))
		t.sorter.Sort(keys, t.items)
	} else {
		t.sorter.SortKeys(keys)
	}
	// Each count is at first where its value's rows end.
	counts, last, previous := Sized(t.Counts, len(keys)), 0, keys[0]
	for i, key := range keys {
		step := 0
		if key != previous {
			step = 1
		}
		last, previous = last+step, key
		keys[last], counts[last] = key, int64(i+1)
	}
	t.Values.Numbers, t.Counts = keys[:last+1], counts[:last+1]
	var start int64
	for code, end := range t.Counts {
		for i := start; coded && i < end; i++ {
			t.Codes[t.items[i]] = int32(code)
		}
		counts[code], start = end-start, end
	}
	if !coded {
		t.Codes = t.Codes[:0]
	}
}

func (t *Tally) countEntries(v *Vector) {
	slots, codes, counts := t.clearSlots(v.dictionary.len()), t.Codes[:len(v.entries)], t.Counts
	for row, entry := range v.entries {
		if slots[entry] == 0 {
			text := v.Text(row)
			t.Values.Texts, t.Hashes, counts = append(t.Values.Texts, text), append(t.Hashes, xxh3.HashString(text)), append(counts, 0)
			slots[entry] = int32(len(counts))
		}
		codes[row] = slots[entry] - 1
		counts[slots[entry]-1]++
	}
	t.Counts = counts
}

func (t *Tally) hashTexts(v *Vector) {
	// With the hashes known beforehand, the loads of the slots overlap.
	t.keys = Sized(t.keys, v.Len)
	for row := range t.keys {
		t.keys[row] = xxh3.Hash(v.Bytes(row))
	}
	slots, distinct := t.clearSlots(1<<bits.Len(uint(3*v.Len))), int32(0)
	firsts, hashes, counts := Sized(t.items, v.Len), Sized(t.Hashes, v.Len), Sized(t.Counts, v.Len)
	for row, hash := range t.keys {
		slot := int(hash) & (len(slots) - 1)
		for slots[slot] != 0 && (hashes[slots[slot]-1] != hash || v.Text(int(firsts[slots[slot]-1])) != v.Text(row)) {
			slot = (slot + 1) & (len(slots) - 1)
		}
		if slots[slot] == 0 {
			firsts[distinct], hashes[distinct], counts[distinct] = int32(row), hash, 0
			distinct++
			slots[slot] = distinct
		}
		t.Codes[row] = slots[slot] - 1
		counts[slots[slot]-1]++
	}
	t.Values.Texts, t.Hashes, t.Counts, t.items = Sized(t.Values.Texts, int(distinct)), hashes[:distinct], counts[:distinct], firsts
	for i, row := range firsts[:distinct] {
		t.Values.Texts[i] = v.Text(int(row))
	}
}

// Bounds returns the least and greatest value of a tally that has some. Texts view the vector.
func (t *Tally) Bounds() (low, high ordinal.Value) {
	texts := t.Values.Texts
	if len(texts) == 0 {
		return t.Values.At(0), t.Values.At(t.Values.Len() - 1)
	}
	if t.bounded {
		return t.low, t.high
	}
	low.S, high.S = texts[0], texts[0]
	lowHead, highHead := head(low.S), head(high.S)
	for _, text := range texts {
		if h := head(text); h <= lowHead && text < low.S {
			low.S, lowHead = text, h
		} else if h >= highHead && text > high.S {
			high.S, highHead = text, h
		}
	}
	t.low, t.high, t.bounded = low, high, true
	return low, high
}

// head is a text's first eight bytes as a number, which spares most comparisons a call.
func head(text string) uint64 {
	if len(text) >= 8 {
		return binary.BigEndian.Uint64([]byte(text[:8]))
	}
	var padded [8]byte
	copy(padded[:], text)
	return binary.BigEndian.Uint64(padded[:])
}
