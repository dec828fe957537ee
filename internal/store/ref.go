package store

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/weftdb/weft/internal/errs"
)

// Ref names a stored file and carries what a reader would otherwise have to ask for.
type Ref struct {
	Key  string `json:"key"`
	Size int64  `json:"size"`
	// Checksum is the CRC-32C of all its bytes.
	Checksum uint32 `json:"crc32c"`
	// Footer is the offset at which its index starts, if it has one, and FooterChecksum the CRC-32 of the bytes from there.
	Footer         int64  `json:"footer,omitempty"`
	FooterChecksum uint32 `json:"footer_crc32,omitempty"`
	// Near is where the bytes start that lie before the footer and that a reader is likely to want with it.
	Near int64 `json:"near,omitempty"`
}

const verifyBlockBytes = 4 << 20

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// extend makes a reference cover further bytes.
func (r *Ref) extend(data []byte) {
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

// IsDamage tells a file that is not as it was written from a store that is out of reach.
func IsDamage(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.ErrUnexpectedEOF) || errs.Has(err, errs.DataCorrupted)
}
