package parquet

import (
	"encoding/base64"
	"encoding/binary"
)

// checksumsKey names a footer's CRC-32C of each column chunk. Parquet's own checksums leave out the pages' headers.
const checksumsKey = "weft.crc32c"

// The numbers of fields in parquet.thrift.
const fileKeyValues, pairKey, pairValue = 5, 1, 2

type keyValue struct {
	Key   string `thrift:"1,required"`
	Value string `thrift:"2,optional"`
}

// checksumsPair takes four little-endian bytes for each chunk, in the footer's order.
func checksumsPair(checksums []byte) []keyValue {
	return []keyValue{{checksumsKey, base64.StdEncoding.EncodeToString(checksums)}}
}

// takeChecksums gives the chunks their checksums, if the file has them.
func (f *Footer) takeChecksums() {
	for i, field := range f.others {
		if field.id != fileKeyValues {
			continue
		}
		pairs, texts := field.structs(), map[int64]string{}
		if len(pairs) != 1 {
			return
		}
		if eachField(pairs[0], func(f rawField) { texts[f.id] = f.text() }); texts[pairKey] != checksumsKey {
			return
		}
		// They differ between files that are otherwise alike.
		f.others = append(f.others[:i], f.others[i+1:]...)
		checksums, _ := base64.StdEncoding.DecodeString(texts[pairValue])
		for _, group := range f.Groups {
			for c := 0; c < len(group.Chunks) && len(checksums) >= 4; c++ {
				group.Chunks[c].Checksum, checksums = binary.LittleEndian.Uint32(checksums), checksums[4:]
			}
		}
		return
	}
}
