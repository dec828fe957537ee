package squeeze

import (
	"encoding/binary"
	"math/bits"
)

const (
	wordBytes = 8
	// A block is at most 128 KiB, and a match may reach back as far as the smallest window that zstd gives such an input.
	blockBytes, farthest = 128<<10 - wordBytes, 256 << 10
	shortestMatch        = 4
	tableBits            = 14
)

// match is zstd's ZSTD_Sequence: some literal bytes, and then some that are copied. With none copied, it ends a block.
type match struct{ distance, literals, length, _ uint32 }

type matcher struct {
	matches []match
	// latest has the end of the latest word whose first bytes have each hash.
	latest [1 << tableBits]uint32
}

func (m *matcher) matchNothing(size int) {
	for ; size > 0; size -= blockBytes {
		m.matches = append(m.matches, match{literals: uint32(min(size, blockBytes))})
	}
}

// matchWords tries one earlier word for each. A decimal fraction is a repeating pattern of bits, so doubles that were decimals share
// their low bytes. zstd finds that too, but only by trying every byte.
func (m *matcher) matchWords(src []byte) {
	clear(m.latest[:])
	matches, covered := m.matches, 0
	for at := len(src) % wordBytes; covered < len(src); {
		end := min(len(src), at+blockBytes)
		for ; at < end; at += wordBytes {
			word := binary.LittleEndian.Uint64(src[at:])
			slot := &m.latest[uint32(word)*0x9E3779B1>>(32-tableBits)]
			earlier := int(*slot) - wordBytes
			if *slot = uint32(at + wordBytes); earlier < wordBytes || at-earlier >= farthest {
				continue
			}
			ahead := bits.TrailingZeros64(word^binary.LittleEndian.Uint64(src[earlier:])) / 8
			if ahead < shortestMatch {
				continue
			}
			before := binary.LittleEndian.Uint64(src[at-wordBytes:]) ^ binary.LittleEndian.Uint64(src[earlier-wordBytes:])
			back := min(at-covered, bits.LeadingZeros64(before)/8)
			matches = append(matches, match{distance: uint32(at - earlier), literals: uint32(at - back - covered), length: uint32(back + ahead)})
			covered = at + ahead
		}
		matches, covered = append(matches, match{literals: uint32(end - covered)}), end
	}
	m.matches = matches
}
