package slicing

import (
	"encoding/binary"
	"math"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// A slice's numbers are written one kind at a time, which compresses best. The layouts are set out in docs/format.md.

// Append writes the keys.
func (k *Keys) Append(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(k.Units)))
	var before Unit
	for _, u := range k.Units {
		dst = binary.AppendVarint(binary.AppendVarint(dst, u.Number-before.Number), int64(u.Min-before.Max))
		dst, before = binary.AppendUvarint(dst, u.Max-u.Min), u
	}
	dst = binary.AppendUvarint(dst, uint64(len(k.Values)))
	for _, v := range k.Values {
		dst = append(binary.AppendUvarint(dst, uint64(len(v))), v...)
	}
	dst = binary.AppendUvarint(dst, uint64(len(k.Slices)))
	var unit int32
	for _, s := range k.Slices {
		dst, unit = binary.AppendUvarint(binary.AppendUvarint(binary.AppendVarint(dst, int64(s.Unit-unit)), uint64(s.Value)), uint64(s.Rows)), s.Unit
	}
	return dst
}

// ReadKeys undoes Append.
func ReadKeys(data []byte) (k Keys, err error) {
	r := ordinal.NewReader(data)
	k.Units = make([]Unit, r.Length())
	var before Unit
	for i := range k.Units {
		u := Unit{Number: before.Number + r.Signed(), Min: before.Max + uint64(r.Signed())}
		u.Max = u.Min + r.Unsigned()
		k.Units[i], before = u, u
	}
	k.Values = make([]Tuple, r.Length())
	for i := range k.Values {
		k.Values[i] = Tuple(r.Bytes(r.Length()))
	}
	k.Slices = make([]Slice, r.Length())
	var unit int32
	for i := range k.Slices {
		unit += int32(r.Signed())
		k.Slices[i] = Slice{unit, int32(r.Unsigned()), int64(r.Unsigned())}
		r.Check(uint(unit) < uint(len(k.Units)) && uint(k.Slices[i].Value) < uint(len(k.Values)))
	}
	return k, r.End()
}

// column is one number of a slice's statistics.
type column struct {
	write func(dst []byte, s, before *summary.Stats) []byte
	read  func(r *ordinal.Reader, s, before *summary.Stats)
}

func word(field func(*summary.Stats) *uint64) column {
	return column{
		func(dst []byte, s, _ *summary.Stats) []byte { return binary.LittleEndian.AppendUint64(dst, *field(s)) },
		func(r *ordinal.Reader, s, _ *summary.Stats) { *field(s) = r.Word() },
	}
}

func double(field func(*summary.Stats) *float64) column {
	return column{
		func(dst []byte, s, _ *summary.Stats) []byte {
			return binary.LittleEndian.AppendUint64(dst, math.Float64bits(*field(s)))
		},
		func(r *ordinal.Reader, s, _ *summary.Stats) { *field(s) = math.Float64frombits(r.Word()) },
	}
}

// offset writes a number as its distance from one that is already known.
func offset(field func(*summary.Stats) *uint64, from func(s, before *summary.Stats) uint64) column {
	return column{
		func(dst []byte, s, before *summary.Stats) []byte {
			return binary.AppendVarint(dst, int64(*field(s)-from(s, before)))
		},
		func(r *ordinal.Reader, s, before *summary.Stats) { *field(s) = from(s, before) + uint64(r.Signed()) },
	}
}

func columnsOf(t types.Type) []column {
	least, greatest := func(s *summary.Stats) *uint64 { return &s.Min.N }, func(s *summary.Stats) *uint64 { return &s.Max.N }
	sum := func(i int) func(*summary.Stats) *uint64 { return func(s *summary.Stats) *uint64 { return &s.Sum[i] } }
	excess, squares := double(func(s *summary.Stats) *float64 { return &s.Excess }), double(func(s *summary.Stats) *float64 { return &s.Squares })
	sums := []column{
		offset(sum(0), func(_, _ *summary.Stats) uint64 { return 0 }),
		offset(sum(1), func(s, _ *summary.Stats) uint64 { return uint64(int64(s.Sum[0]) >> 63) }),
		offset(sum(2), func(s, _ *summary.Stats) uint64 { return uint64(int64(s.Sum[1]) >> 63) }),
	}
	bounds := []column{
		offset(least, func(_, before *summary.Stats) uint64 { return before.Min.N }),
		offset(greatest, func(s, _ *summary.Stats) uint64 { return s.Min.N }),
	}
	switch {
	case !summary.HasGroupedBounds(t):
		return nil
	case t.IsFloat():
		return append(bounds, word(sum(0)), word(sum(1)), excess, squares)
	case !t.IsNumber():
		return bounds
	case ordinal.Narrow(t):
		return append(append(bounds, sums...), squares)
	}
	return append(sums, excess, squares, column{
		func(dst []byte, s, _ *summary.Stats) []byte { return append(append(dst, s.Min.S...), s.Max.S...) },
		func(r *ordinal.Reader, s, _ *summary.Stats) {
			s.Min.S, s.Max.S = string(r.Bytes(16)), string(r.Bytes(16))
		},
	})
}

// eachFilled calls use for the slices that have values, with the one before.
func eachFilled(stats []summary.Stats, use func(s, before *summary.Stats)) {
	before := new(summary.Stats)
	for i := range stats {
		if s := &stats[i]; s.Count() > 0 {
			use(s, before)
			before = s
		}
	}
}

// AppendStats writes one field's statistics.
func AppendStats(dst []byte, t types.Type, stats []summary.Stats) []byte {
	for i := range stats {
		dst = binary.AppendUvarint(dst, uint64(stats[i].Nulls))
	}
	for _, c := range columnsOf(t) {
		eachFilled(stats, func(s, before *summary.Stats) { dst = c.write(dst, s, before) })
	}
	return dst
}

// ReadStats undoes AppendStats.
func ReadStats(data []byte, t types.Type, keys *Keys) ([]summary.Stats, error) {
	r, stats := ordinal.NewReader(data), make([]summary.Stats, len(keys.Slices))
	for i := range stats {
		stats[i].Rows, stats[i].Nulls = keys.Slices[i].Rows, int64(r.Unsigned())
	}
	for _, c := range columnsOf(t) {
		eachFilled(stats, func(s, before *summary.Stats) { c.read(&r, s, before) })
	}
	if t.IsExact() && ordinal.Narrow(t) {
		eachFilled(stats, func(s, _ *summary.Stats) { s.DeriveExcess(t) })
	}
	return stats, r.End()
}
