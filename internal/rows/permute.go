package rows

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/radix"
)

// Sorter orders rows. It holds buffers, so each goroutine has its own.
type Sorter struct {
	radix   radix.Sorter
	keys    []uint64
	order   []int32
	data    []byte
	offsets []uint32
}

// Identity returns the numbers 0 to n-1, in buffer's memory if it is large enough.
func Identity(buffer []int32, n int) []int32 {
	buffer = Sized(buffer, n)
	for i := range buffer {
		buffer[i] = int32(i)
	}
	return buffer
}

// ByGroup lists the rows of each group, given each row's group and each group's number of rows.
func ByGroup(groupOf []int32, sizes []int64) [][]int32 {
	order, groups, next := make([]int32, len(groupOf)), make([][]int32, len(sizes)), make([]int64, len(sizes))
	var start int64
	for i, size := range sizes {
		groups[i], next[i], start = order[start:start+size], start, start+size
	}
	for row, group := range groupOf {
		order[next[group]] = int32(row)
		next[group]++
	}
	return groups
}

// Sort orders row numbers by their values, stably and with NULLs last, and counts those that are not NULL.
func (s *Sorter) Sort(order []int32, by *Vector) (present int) {
	present = len(order)
	if len(by.Nulls) > 0 {
		present, s.order = 0, s.order[:0]
		for _, row := range order {
			if by.Nulls[row] != 0 {
				s.order = append(s.order, row)
			} else {
				order[present] = row
				present++
			}
		}
		copy(order[present:], s.order)
	}
	s.keys = Sized(s.keys, present)
	switch {
	case by.Narrow:
		gather(s.keys, by.Numbers, order[:present])
		s.radix.Sort(s.keys, order[:present])
	case by.dictionary != nil && by.dictionary.len() < present/4:
		ranks := by.dictionary.ranks()
		for i, row := range order[:present] {
			s.keys[i] = ranks[by.entries[row]]
		}
		s.radix.Sort(s.keys, order[:present])
	default:
		s.sortTexts(s.keys, order[:present], by, 0)
	}
	return present
}

// ranks numbers entries, which must all differ, in the order of their texts.
func (d *dictionary) ranks() []uint64 {
	order, ranks := Identity(nil, d.len()), make([]uint64, d.len())
	slices.SortFunc(order, func(a, b int32) int { return bytes.Compare(d.entry(int(a)), d.entry(int(b))) })
	for rank, entry := range order {
		ranks[entry] = uint64(rank)
	}
	return ranks
}

// sortTexts orders texts that agree before depth, seven bytes at a time. A key's last byte
// counts the bytes that were left, so that a text sorts before its extensions.
func (s *Sorter) sortTexts(keys []uint64, order []int32, by *Vector, depth int) {
	const step, fewTexts, deepest = 7, 16, 70
	if len(order) <= fewTexts || depth >= deepest {
		slices.SortStableFunc(order, func(a, b int32) int { return strings.Compare(by.Text(int(a))[depth:], by.Text(int(b))[depth:]) })
		return
	}
	for i, row := range order {
		var key [8]byte
		key[step] = byte(copy(key[:], by.Bytes(int(row))[depth:]))
		keys[i] = binary.BigEndian.Uint64(key[:])
	}
	s.radix.Sort(keys, order)
	var end int
	for start := 0; start < len(keys); start = end {
		for end = start + 1; end < len(keys) && keys[end] == keys[start]; {
			end++
		}
		if end-start > 1 && byte(keys[start]) > step {
			s.sortTexts(keys[start:end], order[start:end], by, depth+step)
		}
	}
}

// Group moves a run's rows, in place, so that those with the same id are together, in the order
// of the ids and otherwise as they were. It calls found with each group.
func (s *Sorter) Group(r Run, ids []int32, found func(id int, group Run)) {
	s.keys = Sized(s.keys, len(ids))
	for i, id := range ids {
		s.keys[i] = uint64(id)
	}
	if !slices.IsSorted(s.keys) {
		s.order = Identity(s.order, len(ids))
		s.radix.Sort(s.keys, s.order)
		for i := range r.Batch.Columns {
			s.permute(&r.Batch.Columns[i], r.Start, r.End)
		}
	}
	var end int
	for start := 0; start < len(ids); start = end {
		for end = start + 1; end < len(ids) && s.keys[end] == s.keys[start]; {
			end++
		}
		found(int(s.keys[start]), Run{r.Batch, r.Start + start, r.Start + end})
	}
}

// permute writes nothing outside the rows, so other goroutines may use the rest of the batch.
func (s *Sorter) permute(c *Column, start, end int) {
	if len(c.nulls) > 0 {
		permuteFixed[byte](s, c.nulls[start:end])
	}
	if c.isCoded() {
		permuteFixed[uint16](s, c.data[start*codeWidth:end*codeWidth])
		return
	}
	switch data := c.bytes(start, end); c.width {
	case 1:
		permuteFixed[uint8](s, data)
	case 2:
		permuteFixed[uint16](s, data)
	case 4:
		permuteFixed[uint32](s, data)
	case 8:
		permuteFixed[uint64](s, data)
	default:
		s.offsets = Sized(s.offsets, end-start+1)
		s.data = gatherBytes(s.data, s.offsets, c.data[:c.offsets[end]], c.offsets[start:end+1], s.order)
		copy(data, s.data)
		for i := 1; i < end-start; i++ {
			c.offsets[start+i] = c.offsets[start] + s.offsets[i]
		}
	}
}

func permuteFixed[T any](s *Sorter, data []byte) {
	s.data = append(s.data[:0], data...)
	gather(view[T](data), view[T](s.data), s.order)
}

func gather[T any](dst, src []T, order []int32) {
	dst = dst[:len(order)]
	for i, row := range order {
		dst[i] = src[row]
	}
}

// gatherBytes copies values in a new order into buffer's memory, and fills in their offsets.
func gatherBytes[To, From int | uint32, Row int32 | uint16](buffer []byte, offsets []To, src []byte, srcOffsets []From, order []Row) []byte {
	const short = 16
	var size To
	offsets[0] = 0
	for i, row := range order {
		size += To(srcOffsets[int(row)+1] - srcOffsets[row])
		offsets[i+1] = size
	}
	dst := Sized(buffer, int(size)+short)
	for i, row := range order {
		from, at, length := int(srcOffsets[row]), int(offsets[i]), int(offsets[i+1]-offsets[i])
		// One fixed move is much cheaper than a call; the next value overwrites the excess.
		if length <= short && from+short <= len(src) {
			*(*[short]byte)(dst[at:]) = [short]byte(src[from:])
		} else {
			copy(dst[at:], src[from:from+length])
		}
	}
	return dst[:size]
}
