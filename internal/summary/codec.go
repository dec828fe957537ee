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
		return s.Stats.Append(dst, t)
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
	r := reader{data: data}
	switch {
	case part == PartStats:
		s.read(&r, t)
	case part == PartValues:
		s.Values = Frequencies{Slack: int64(r.unsigned()), Counted: r.counted(), Errors: r.counts()}
		r.check(len(s.Values.Errors) == 0 || len(s.Values.Errors) == s.Values.Len())
	case len(data) == 0:
	case part == PartDistinct:
		s.Distinct = r.bytes(1 << registerBits)
	case part == PartQuantiles:
		s.Quantiles = r.counted()
	default:
		s.Histogram = Histogram{Step: int(r.signed()), First: r.signed(), Counts: r.counts()}
		if others := r.counts(); r.check(len(others) == 3) {
			s.Histogram.NegativeInfinity, s.Histogram.Infinity, s.Histogram.NaN = others[0], others[1], others[2]
		}
	}
	if r.failed || len(r.data) > 0 {
		return ordinal.ErrMalformed
	}
	return nil
}

// Append writes the statistics.
func (s *Stats) Append(dst []byte, t types.Type) []byte {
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

func (s *Stats) read(r *reader, t types.Type) {
	*s = Stats{Rows: int64(r.unsigned()), Nulls: int64(r.unsigned()), Bytes: int64(r.unsigned())}
	if s.Count() == 0 {
		return
	}
	for _, v := range []*ordinal.Value{&s.Min, &s.Max} {
		if ordinal.Narrow(t) {
			v.N = r.word()
		} else {
			v.S = string(r.bytes(r.unsigned()))
		}
	}
	if t.IsNumber() {
		s.Sum = Sum{r.word(), r.word(), r.word()}
		s.Excess, s.Squares = math.Float64frombits(r.word()), math.Float64frombits(r.word())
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

// reader gives zeros once it has failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) check(ok bool) bool {
	r.failed = r.failed || !ok
	return !r.failed
}

func (r *reader) bytes(n uint64) (taken []byte) {
	if r.check(n <= uint64(len(r.data))) {
		taken, r.data = r.data[:n:n], r.data[n:]
	}
	return taken
}

func (r *reader) word() uint64 {
	if b := r.bytes(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

func (r *reader) unsigned() uint64 {
	n, width := binary.Uvarint(r.data)
	if !r.check(width > 0) {
		return 0
	}
	r.data = r.data[width:]
	return n
}

func (r *reader) signed() int64 {
	n := r.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

func (r *reader) counts() []int64 {
	n := r.unsigned()
	if n == 0 || !r.check(n <= uint64(len(r.data))) {
		return nil
	}
	counts := make([]int64, n)
	for i := range counts {
		counts[i] = int64(r.unsigned())
	}
	return counts
}

func (r *reader) counted() (c Counted) {
	var err error
	c.List, r.data, err = ordinal.ReadList(r.data)
	r.check(err == nil)
	c.Counts = r.counts()
	r.check(len(c.Counts) == c.Len())
	return c
}
