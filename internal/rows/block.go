package rows

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/weftdb/weft/internal/types"
)

// AppendBlock writes runs as one batch, for ReadBlock on a machine of the same byte order. After
// the number of rows, each column has three sized sections: NULL flags, offsets and values.
func AppendBlock(dst []byte, runs Runs) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(runs.Len()))
	for column := range runs[0].Batch.Columns {
		nullable := slices.ContainsFunc(runs, func(r Run) bool { return len(r.Batch.Columns[column].nulls) > 0 })
		dst = appendSection(dst, runs, column, func(dst []byte, c *Column, r Run) []byte {
			if len(c.nulls) > 0 {
				return append(dst, c.nulls[r.Start:r.End]...)
			} else if nullable {
				return append(dst, make([]byte, r.Len())...)
			}
			return dst
		})
		// Lengths compress far better than offsets.
		dst = appendSection(dst, runs, column, func(dst []byte, c *Column, r Run) []byte {
			for row := r.Start; c.width == 0 && row < r.End; row++ {
				dst = binary.NativeEndian.AppendUint32(dst, c.offsets[row+1]-c.offsets[row])
			}
			return dst
		})
		dst = appendSection(dst, runs, column, func(dst []byte, c *Column, r Run) []byte {
			return append(dst, c.bytes(r.Start, r.End)...)
		})
	}
	return dst
}

// appendSection pads to eight bytes, so that values can be used where they lie.
func appendSection(dst []byte, runs Runs, column int, write func([]byte, *Column, Run) []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, 0)
	start := len(dst)
	for _, r := range runs {
		dst = write(dst, &r.Batch.Columns[column], r)
	}
	size := len(dst) - start
	binary.LittleEndian.PutUint64(dst[start-8:], uint64(size))
	return append(dst, make([]byte, -size&7)...)
}

// ReadBlock makes a batch out of a block's own memory.
func ReadBlock(block []byte, schema []types.Type) (*Batch, error) {
	malformed := errors.New("malformed block of rows")
	if len(block) < 8 || len(block)%8 != 0 {
		return nil, malformed
	}
	b := NewBatch(schema)
	b.Len = int(binary.LittleEndian.Uint64(block))
	at := 8
	for i := range b.Columns {
		var starts, sizes [3]int
		for s := range sizes {
			if at+8 > len(block) || binary.LittleEndian.Uint64(block[at:]) > uint64(len(block)-at-8) {
				return nil, malformed
			}
			starts[s], sizes[s] = at+8, int(binary.LittleEndian.Uint64(block[at:]))
			at += 8 + (sizes[s]+7)&^7
		}
		c := &b.Columns[i]
		c.nulls, c.data = block[starts[0]:][:sizes[0]:sizes[0]], block[starts[2]:][:sizes[2]:sizes[2]]
		if c.width == 0 {
			// The section's size field, now read, makes room for the first offset.
			c.offsets = view[uint32](block[starts[1]-4 : starts[1]+sizes[1]])
			c.offsets[0] = 0
			for row := 1; row < len(c.offsets); row++ {
				c.offsets[row] += c.offsets[row-1]
			}
		}
	}
	return b, nil
}
