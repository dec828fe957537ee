package store

import (
	"context"
	"hash/crc32"

	"github.com/weftdb/weft/internal/errs"
)

const verifyBlockBytes = 4 << 20

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Extend makes a reference cover further bytes.
func (r *Ref) Extend(data []byte) {
	r.Size, r.Checksum = r.Size+int64(len(data)), crc32.Update(r.Checksum, castagnoli, data)
}

// Checksum is the CRC-32C that a Ref carries.
func Checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// Verify reads an object through and checks it against the size and checksum in its Ref.
func Verify(ctx context.Context, s Store, ref Ref) error {
	size, err := s.Size(ctx, ref.Key)
	if err != nil {
		return err
	}
	if size != ref.Size {
		return errs.New(errs.DataCorrupted, "file %q is damaged: it has %d bytes, not %d", s.Locate(ref.Key), size, ref.Size)
	}
	var checksum uint32
	buffer := make([]byte, min(size, verifyBlockBytes))
	for offset := int64(0); offset < size; offset += verifyBlockBytes {
		block := buffer[:min(size-offset, verifyBlockBytes)]
		if err := s.ReadAt(ctx, ref.Key, block, offset); err != nil {
			return err
		}
		checksum = crc32.Update(checksum, castagnoli, block)
	}
	if checksum != ref.Checksum {
		return errs.New(errs.DataCorrupted, "file %q is damaged: its checksum is wrong", s.Locate(ref.Key))
	}
	return nil
}
