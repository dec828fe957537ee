package rows

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/internal/types"
)

// Packer compresses rows for a journey between tasks. By knowing the columns, it is both quicker and tighter than a general compressor.
// A column is its NULL flags and its values, or a dictionary and their codes in it. The zero value is ready, and reuses its buffers.
type Packer struct {
	numbers, codes, distinct []uint64
	texts                    Vector
	compressed               []byte
	// slots has one more than the code of each value, at its hash.
	slots [1 << slotBits]uint16
}

const (
	slotBits = 13
	// A dictionary stays small enough for its slots, and pays only if values repeat.
	mostCodes, leastRepeats = 1 << (slotBits - 1), 4
	// Numbers of up to this many bits gain too little from one.
	narrowBits = 16
)

// Append writes runs as one batch, for Unpack.
func (p *Packer) Append(dst []byte, runs Runs) []byte {
	dst = binary.AppendUvarint(dst, uint64(runs.Len()))
	for column, first := range runs[0].Batch.Columns {
		p.numbers = p.numbers[:0]
		anyNull := false
		for _, r := range runs {
			anyNull = anyNull || len(r.Batch.Columns[column].nulls) > 0
		}
		if dst = appendFlag(dst, anyNull); anyNull {
			dst = p.appendNulls(dst, runs, column)
		}
		if first.width > 0 {
			dst = p.appendNarrow(dst, runs, column)
		} else {
			dst = p.appendWide(dst, runs, column)
		}
	}
	// Reading takes eight bytes at a time.
	return append(dst, make([]byte, 8)...)
}

func appendFlag(dst []byte, flag bool) []byte {
	if flag {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func (p *Packer) appendNulls(dst []byte, runs Runs, column int) []byte {
	for _, r := range runs {
		if c := &r.Batch.Columns[column]; len(c.nulls) > 0 {
			p.numbers = appendSigned(p.numbers, c.nulls[r.Start:r.End], 1)
		} else {
			p.numbers = append(p.numbers, make([]uint64, r.Len())...)
		}
	}
	return appendNumbers(dst, p.numbers, spreadOf(p.numbers))
}

func (p *Packer) appendNarrow(dst []byte, runs Runs, column int) []byte {
	p.numbers, p.distinct = p.numbers[:0], p.distinct[:0]
	for _, r := range runs {
		c := &r.Batch.Columns[column]
		p.numbers = appendSigned(p.numbers, c.bytes(r.Start, r.End), c.width)
	}
	if runs[0].Batch.Columns[column].typ.ID == types.Double {
		var scaled bool
		if p.codes, scaled = scaleDoubles(p.codes, p.numbers); scaled {
			p.numbers, p.codes = p.codes, p.numbers
		}
		dst = appendFlag(dst, scaled)
	}
	s := spreadOf(p.numbers)
	coded := s.width > narrowBits && p.encode()
	if dst = appendFlag(dst, coded); !coded {
		return appendNumbers(dst, p.numbers, s)
	}
	return appendNumbers(p.appendCodes(dst, len(p.distinct)), p.distinct, s)
}

func (p *Packer) appendWide(dst []byte, runs Runs, column int) []byte {
	v := &p.texts
	v.Load(runs, column)
	coded := v.dictionary != nil && v.Len > 0 && v.dictionary.len() <= math.MaxUint16
	var plain []byte
	if dst = appendFlag(dst, coded); coded {
		p.codes = appendWidened(p.codes[:0], v.entries)
		dst, plain = p.appendCodes(dst, v.dictionary.len()), v.dictionary.data
		p.numbers = lengths(p.numbers, v.dictionary.offsets)
	} else {
		v.spellOut()
		plain, p.numbers = v.data, lengths(p.numbers, v.offsets)
	}
	p.compressed = s2.Encode(p.compressed[:cap(p.compressed)], plain)
	dst = appendNumbers(dst, p.numbers, spreadOf(p.numbers))
	return append(binary.AppendUvarint(dst, uint64(len(p.compressed))), p.compressed...)
}

func lengths[O int | uint32](buffer []uint64, offsets []O) []uint64 {
	buffer = Sized(buffer, len(offsets)-1)
	for i := range buffer {
		buffer[i] = uint64(offsets[i+1] - offsets[i])
	}
	return buffer
}

// encode fills in the codes and the distinct values of the numbers, or gives up if those are too many.
func (p *Packer) encode() bool {
	const trial = 256
	most := min(mostCodes, len(p.numbers)/leastRepeats)
	clear(p.slots[:])
	p.codes = Sized(p.codes, len(p.numbers))
	for i, n := range p.numbers {
		slot := n * 0x9e3779b97f4a7c15 >> (64 - slotBits)
		for p.slots[slot] != 0 && p.distinct[p.slots[slot]-1] != n {
			slot = (slot + 1) % uint64(len(p.slots))
		}
		if p.slots[slot] == 0 {
			if len(p.distinct) == most || len(p.distinct) == trial && i < trial+trial/64 {
				return false
			}
			p.distinct = append(p.distinct, n)
			p.slots[slot] = uint16(len(p.distinct))
		}
		p.codes[i] = uint64(p.slots[slot] - 1)
	}
	return len(p.numbers) > 0
}

func (p *Packer) appendCodes(dst []byte, count int) []byte {
	return appendNumbers(binary.AppendUvarint(dst, uint64(count)), p.codes, spread{width: bits.Len(uint(count - 1))})
}
