package summary

import (
	"math"
	"math/big"
	"sort"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// Histogram counts values exactly, in buckets of equal width.
type Histogram struct {
	// Step picks the width from the type's ladder. Counts starts at bucket number First, which starts at First widths.
	Step   int
	First  int64
	Counts []int64
	// These count the values that no bucket holds.
	NegativeInfinity, Infinity, NaN int64
}

// bucket makes the finest histogram of ascending values that has at most limit buckets.
func bucket(t types.Type, all *Counted, limit int) (h Histogram) {
	from, to := 0, all.Len()
	for ; from < to && !ordinal.Finite(t, all.At(from)) && negative(t, all.At(from)); from++ {
		h.NegativeInfinity += all.Counts[from]
	}
	for ; from < to && !ordinal.Finite(t, all.At(to-1)); to-- {
		if t.IsFloat() && math.IsNaN(ordinal.Real(t.ID, all.Numbers[to-1])) {
			h.NaN += all.Counts[to-1]
		} else {
			h.Infinity += all.Counts[to-1]
		}
	}
	if from == to {
		return h
	}
	l, low, high := ladderOf(t), all.At(from), all.At(to-1)
	var locate func(ordinal.Value) (int64, bool)
	for h.Step = l.firstGuess(low, high, limit); ; h.Step++ {
		locate = l.locator(h.Step)
		first, lowFits := locate(low)
		last, highFits := locate(high)
		if lowFits && highFits && uint64(last-first) < uint64(limit) {
			h.First, h.Counts = first, make([]int64, last-first+1)
			break
		}
	}
	for from < to {
		number, _ := locate(all.At(from))
		beyond := func(i int) bool { n, _ := locate(all.At(from + i)); return n != number }
		reach := 1
		for from+reach < to && !beyond(reach) {
			reach *= 4
		}
		end := from + reach/4 + sort.Search(min(reach, to-from)-reach/4, func(i int) bool { return beyond(reach/4 + i) })
		var rows int64
		for _, count := range all.Counts[from:end] {
			rows += count
		}
		h.Counts[number-h.First], from = h.Counts[number-h.First]+rows, end
	}
	return h
}

func negative(t types.Type, v ordinal.Value) bool {
	if t.IsFloat() {
		return ordinal.Real(t.ID, v.N) < 0
	}
	return ordinal.ToInt(v.N) < 0
}

// numberAt returns the bucket of a higher step that holds one of h's.
func (h *Histogram) numberAt(l ladder, step int, bucket int64) int64 {
	for s := h.Step; s < step && bucket != 0 && bucket != -1; s++ {
		bucket = ordinal.FloorDivide(bucket, l.factor(s))
	}
	return bucket
}

func mergeHistograms(t types.Type, parts []Histogram, limit int) (h Histogram) {
	l := ladderOf(t)
	var filled []*Histogram
	h.Step = l.finest()
	for i, p := range parts {
		h.NegativeInfinity, h.Infinity, h.NaN = h.NegativeInfinity+p.NegativeInfinity, h.Infinity+p.Infinity, h.NaN+p.NaN
		if len(p.Counts) > 0 {
			filled, h.Step = append(filled, &parts[i]), max(h.Step, p.Step)
		}
	}
	if len(filled) == 0 {
		return h
	}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, p := range filled {
		first, last = min(first, p.numberAt(l, h.Step, p.First)), max(last, p.numberAt(l, h.Step, p.First+int64(len(p.Counts)-1)))
	}
	for ; uint64(last-first) >= uint64(limit); h.Step++ {
		first, last = ordinal.FloorDivide(first, l.factor(h.Step)), ordinal.FloorDivide(last, l.factor(h.Step))
	}
	h.First, h.Counts = first, make([]int64, last-first+1)
	for _, p := range filled {
		for i, count := range p.Counts {
			if count > 0 {
				h.Counts[p.numberAt(l, h.Step, p.First+int64(i))-first] += count
			}
		}
	}
	return h
}

// Finest reports whether no narrower buckets could tell the values apart.
func (h *Histogram) Finest(t types.Type) bool { return h.Step == ladderOf(t).finest() }

// Bin is a range of a histogram: Lower <= value < Upper.
type Bin struct {
	// Lower and Upper are float64 for a float, and otherwise *big.Int in the type's ticks or last digit.
	Lower, Upper any
	Count        int64
}

// Bins joins the buckets, the same number to each, into at most limit bins.
func (h *Histogram) Bins(t types.Type, limit int) []Bin {
	buckets := int64(len(h.Counts))
	if buckets == 0 {
		return nil
	}
	size, lead := h.binSize(ladderOf(t), int64(limit))
	edge := func(offset int64) any { return realEdge(h.Step, h.First+offset) }
	if !t.IsFloat() {
		width := ladderOf(t).width(h.Step)
		edge = func(offset int64) any {
			n := big.NewInt(h.First)
			return n.Mul(n.Add(n, big.NewInt(offset)), width)
		}
	}
	var bins []Bin
	for start := -lead; start < buckets; start += size {
		bin := Bin{Lower: edge(start), Upper: edge(start + size)}
		for _, count := range h.Counts[max(0, start):min(buckets, start+size)] {
			bin.Count += count
		}
		bins = append(bins, bin)
	}
	return bins
}

// binSize returns the buckets in a bin, and how many of the first bin's lie before the histogram. Edges are multiples
// of a round width, such as 5, 25 or 6 hours, unless that would cost over half of the bins.
func (h *Histogram) binSize(l ladder, limit int64) (size, lead int64) {
	const mostOfOneStep = 8
	buckets := int64(len(h.Counts))
	least := (buckets-1)/limit + 1
	size = 2*least + 1
	for step, unit := h.Step, int64(1); unit < size; step, unit = step+1, unit*l.factor(step) {
		for round := unit; round <= mostOfOneStep*unit && round < size; round += unit {
			if before := (h.First%round + round) % round; (before+buckets-1)/round < limit {
				size, lead = round, before
			}
		}
	}
	if size > 2*least {
		return least, 0
	}
	return size, lead
}
