package summary

import (
	"encoding/binary"
	"math"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/types"
)

// Append writes one part of a summary. The layouts are set out in docs/format.md.
func (s *Summary) Append(dst []byte, t types.Type, part Part) []byte {
	switch {
	case part == PartStats:
		return s.appendStats(dst, t)
	case part == PartValues:
		return appendCounts(s.Values.append(binary.AppendUvarint(dst, uint64(s.Values.Slack))), s.Values.Errors)
	case s.Values.Complete():
		return dst
	case part == PartDistinct:
		return append(dst, s.Distinct...)
	case !HasRanks(t):
		return dst
	case part == PartQuantiles:
		return s.Quantiles.append(dst)
	}
	h := &s.Histogram
	dst = binary.AppendVarint(binary.AppendVarint(dst, int64(h.Step)), h.First)
	return appendCounts(appendCounts(dst, h.Counts), []int64{h.NegativeInfinity, h.Infinity, h.NaN})
}

// Read fills in one part from what Append wrote. It may keep a view of data.
func (s *Summary) Read(data []byte, t types.Type, part Part) error {
	r := ordinal.NewReader(data)
	switch {
	case part == PartStats:
		s.readStats(&r, t)
	case part == PartValues:
		s.Values = Frequencies{Slack: int64(r.Unsigned()), Counted: readCounted(&r), Errors: readCounts(&r)}
		r.Check(len(s.Values.Errors) == 0 || len(s.Values.Errors) == s.Values.Len())
	case len(data) == 0:
	case part == PartDistinct:
		s.Distinct = r.Bytes(1 << registerBits)
	case part == PartQuantiles:
		s.Quantiles = readCounted(&r)
	default:
		s.Histogram = Histogram{Step: int(r.Signed()), First: r.Signed(), Counts: readCounts(&r)}
		if others := readCounts(&r); r.Check(len(others) == 3) {
			s.Histogram.NegativeInfinity, s.Histogram.Infinity, s.Histogram.NaN = others[0], others[1], others[2]
		}
	}
	return r.End()
}

func (s *Stats) appendStats(dst []byte, t types.Type) []byte {
	for _, n := range []int64{s.Rows, s.Nulls, s.Bytes} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	if s.Count() == 0 {
		return dst
	}
	for _, v := range []ordinal.Value{s.Min, s.Max} {
		if ordinal.Narrow(t) {
			dst = binary.LittleEndian.AppendUint64(dst, v.N)
		} else {
			dst = append(binary.AppendUvarint(dst, uint64(len(v.S))), v.S...)
		}
	}
	if t.IsNumber() {
		for _, word := range []uint64{s.Sum[0], s.Sum[1], s.Sum[2], math.Float64bits(s.Excess), math.Float64bits(s.Squares)} {
			dst = binary.LittleEndian.AppendUint64(dst, word)
		}
	}
	return dst
}

func (s *Stats) readStats(r *ordinal.Reader, t types.Type) {
	*s = Stats{Rows: int64(r.Unsigned()), Nulls: int64(r.Unsigned()), Bytes: int64(r.Unsigned())}
	if s.Count() == 0 {
		return
	}
	for _, v := range []*ordinal.Value{&s.Min, &s.Max} {
		if ordinal.Narrow(t) {
			v.N = r.Word()
		} else {
			v.S = string(r.Bytes(r.Length()))
		}
	}
	if t.IsNumber() {
		s.Sum = Sum{r.Word(), r.Word(), r.Word()}
		s.Excess, s.Squares = math.Float64frombits(r.Word()), math.Float64frombits(r.Word())
	}
}

// Size is about the memory that the summary takes.
func (s *Summary) Size() int {
	const fixed = 400
	return fixed + len(s.Min.S) + len(s.Max.S) + s.Values.Size() + s.Quantiles.Size() + len(s.Distinct) +
		8*(len(s.Values.Counts)+len(s.Values.Errors)+len(s.Quantiles.Counts)+len(s.Histogram.Counts))
}

func (c *Counted) append(dst []byte) []byte { return appendCounts(c.AppendBinary(dst), c.Counts) }

func appendCounts(dst []byte, counts []int64) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(counts)))
	for _, count := range counts {
		dst = binary.AppendUvarint(dst, uint64(count))
	}
	return dst
}

func readCounts(r *ordinal.Reader) []int64 {
	n := r.Length()
	if n == 0 {
		return nil
	}
	counts := make([]int64, n)
	for i := range counts {
		counts[i] = int64(r.Unsigned())
	}
	return counts
}

func readCounted(r *ordinal.Reader) Counted {
	c := Counted{List: r.List(), Counts: readCounts(r)}
	r.Check(len(c.Counts) == c.Len())
	return c
}
