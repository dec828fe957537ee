// Package summary computes, merges and encodes the statistics of one column over some rows.
package summary

import (
	"strings"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

// Summary describes one column. Where Values is Complete the sketches are empty, since all that
// they would say follows from it.
type Summary struct {
	Stats
	Values    Frequencies
	Distinct  Registers
	Quantiles Counted
	Histogram Histogram
}

// Part is a piece of a summary that is stored, loaded and merged by itself. Parts combine with |.
type Part uint8

// The parts. A sketch is of no use without PartValues, nor any part without PartStats.
const (
	PartStats Part = 1 << iota
	PartValues
	PartDistinct
	PartQuantiles
	PartHistogram

	AllParts = PartStats | PartValues | PartDistinct | PartQuantiles | PartHistogram
)

// Limits sizes a summary.
type Limits struct {
	// Values and ValueBytes bound a complete set; past them only the Top values are kept.
	Values, ValueBytes, Top int
	Quantiles, Buckets      int
}

// Each level of the tree is finer than the one below, so that the errors of rank add up to under
// 1%: half a step is 0.39% in a cell, 0.1% in a partition and 0.02% in each merge above that.
var (
	CellLimits      = Limits{Values: 1024, ValueBytes: 4096, Top: 32, Quantiles: 128, Buckets: 256}
	PartitionLimits = Limits{Values: 1024, ValueBytes: 32 << 10, Top: 64, Quantiles: 512, Buckets: 256}
	DatasetLimits   = Limits{Values: 8192, ValueBytes: 256 << 10, Top: 1024, Quantiles: 2048, Buckets: 1024}
)

// Of summarizes a tally of a column's values, and its number of NULLs.
func Of(t types.Type, tally *rows.Tally, nulls int64, limits Limits) *Summary {
	return OfMeasured(t, tally, nulls, limits, nil)
}

// OfMeasured is Of, but takes a number's sum and spread from measured, unless that is nil.
func OfMeasured(t types.Type, tally *rows.Tally, nulls int64, limits Limits, measured *Stats) *Summary {
	all := Counted{List: tally.Values, Counts: tally.Counts}
	s := &Summary{Stats: Stats{Rows: nulls, Nulls: nulls}}
	for _, count := range all.Counts {
		s.Rows += count
	}
	if all.Len() == 0 {
		return s
	}
	if ordinal.Decodable(t) {
		s.Min, s.Max = tally.Bounds()
		s.Min.S, s.Max.S = strings.Clone(s.Min.S), strings.Clone(s.Max.S)
	}
	complete := ordinal.Decodable(t) && all.fits(t, limits)
	if !ordinal.Narrow(t) && (complete || t.IsNumber()) {
		all = all.sorted()
	}
	if measured != nil {
		s.Sum, s.Excess, s.Squares = measured.Sum, measured.Excess, measured.Squares
	} else if t.IsNumber() {
		s.measure(t, &all)
	}
	if complete {
		s.Values.Counted = all.clone()
		return s
	}
	s.Values = top(t, &Frequencies{Counted: all}, limits.Top)
	s.Distinct = sketchDistinct(t, &tally.Values, tally.Hashes)
	if HasRanks(t) {
		s.Quantiles, s.Histogram = all.thinned(limits.Quantiles), bucket(t, &all, limits.Buckets)
	}
	return s
}

// HasRanks reports whether a type has quantiles and a histogram.
func HasRanks(t types.Type) bool { return t.IsNumber() || t.IsTime() }

// Merge summarizes the rows of several summaries, which it leaves as they are. It fills in only the wanted parts.
func Merge(t types.Type, parts []*Summary, wanted Part, limits Limits) *Summary {
	merged := &Summary{}
	var complete, sketched []*Frequencies
	var quantiles []*Frequencies
	var histograms []Histogram
	for _, p := range parts {
		merged.Add(t, &p.Stats)
		if p.Values.Complete() {
			complete = append(complete, &p.Values)
			continue
		}
		sketched = append(sketched, &p.Values)
		merged.Distinct = merged.Distinct.absorb(p.Distinct)
		quantiles, histograms = append(quantiles, &Frequencies{Counted: p.Quantiles}), append(histograms, p.Histogram)
	}
	if wanted&PartValues == 0 {
		return merged
	}
	known := combine(complete)
	if len(sketched) == 0 && known.fits(t, limits) {
		merged.Values.Counted = known.clone()
		return merged
	}
	merged.Values = top(t, combine(append(sketched, known)), limits.Top)
	if wanted&PartDistinct != 0 && known.Len() > 0 {
		merged.Distinct = merged.Distinct.absorb(sketchDistinct(t, &known.List, nil))
	}
	if wanted&PartQuantiles != 0 && HasRanks(t) {
		merged.Quantiles = combine(append(quantiles, known)).thinned(limits.Quantiles)
	}
	if wanted&PartHistogram != 0 && HasRanks(t) {
		merged.Histogram = mergeHistograms(t, append(histograms, bucket(t, &known.Counted, limits.Buckets)), limits.Buckets)
	}
	return merged
}

// DistinctCount is exact for a complete set of values, and otherwise has a standard error of 1.6%.
func (s *Summary) DistinctCount(t types.Type) int64 {
	if s.Values.Complete() {
		return int64(s.Values.Canonical(t).Len())
	}
	return min(s.Count(), max(1, s.Distinct.estimate()))
}

// Ranks returns the values that quantiles are read from: all of them if they are known.
func (s *Summary) Ranks() *Counted {
	if s.Values.Complete() {
		return &s.Values.Counted
	}
	return &s.Quantiles
}

// Buckets returns the histogram, with up to limit buckets if all values are known.
func (s *Summary) Buckets(t types.Type, limit int) Histogram {
	if s.Values.Complete() {
		return bucket(t, &s.Values.Counted, limit)
	}
	return s.Histogram
}

// FanIn is how many summaries a Merger merges at a time.
const FanIn = 64

// Merger merges any number of summaries in bounded memory. It merges in a tree, because each
// level of merging adds to the error of the quantiles.
type Merger struct {
	Type   types.Type
	Wanted Part
	Limits Limits
	levels [][]*Summary
}

// Add includes a summary, which must not change afterwards.
func (m *Merger) Add(s *Summary) {
	for level := 0; ; level++ {
		if level == len(m.levels) {
			m.levels = append(m.levels, nil)
		}
		if m.levels[level] = append(m.levels[level], s); len(m.levels[level]) < FanIn {
			return
		}
		s, m.levels[level] = Merge(m.Type, m.levels[level], m.Wanted, m.Limits), nil
	}
}

// Result summarizes all that was added.
func (m *Merger) Result() *Summary {
	var parts []*Summary
	for _, level := range m.levels {
		parts = append(parts, level...)
	}
	return Merge(m.Type, parts, m.Wanted, m.Limits)
}
