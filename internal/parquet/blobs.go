package parquet

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/DataDog/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// BlobFile is the footer of a file that was written with a BlobSchema.
type BlobFile struct {
	Names []string
	// Rows and Chunks have an entry for each row group.
	Rows   []int
	Chunks [][]BlobChunk
}

// BlobChunk is one column of one row group.
type BlobChunk struct {
	files.Range
	codec int32
}

// ParseBlobs reads a file's end, from its footer on.
func ParseBlobs(footer []byte, checksum uint32) (*BlobFile, error) {
	if _, err := FooterLength(footer); err != nil || crc32.ChecksumIEEE(footer) != checksum {
		return nil, errors.New("its footer fails its checksum")
	}
	var metadata fileMetadata
	if err := thrift.Unmarshal(compact, footer[:len(footer)-TrailerBytes], &metadata); err != nil {
		return nil, err
	}
	f := new(BlobFile)
	for _, element := range metadata.Schema[1:] {
		f.Names = append(f.Names, element.Name)
	}
	for _, group := range metadata.RowGroups {
		chunks := make([]BlobChunk, len(group.Columns))
		for i, c := range group.Columns {
			chunks[i] = BlobChunk{files.Range{Offset: c.Metadata.DataOffset, Length: c.Metadata.Compressed}, c.Metadata.Codec}
		}
		f.Rows, f.Chunks = append(f.Rows, int(group.Rows)), append(f.Chunks, chunks)
	}
	return f, nil
}

// Size is about the memory that the footer takes.
func (f *BlobFile) Size() int {
	return 128 + 32*len(f.Names) + len(f.Chunks)*(32+40*len(f.Names))
}

// RebuildHint is the next step when a stored file is damaged or missing.
const RebuildHint = "Restore the file, or run STRUCTURE DATASET again to rebuild it; above 8 GB, add WITH (verify = true)."

// Damaged makes the error for a stored file that is not as it was written.
func Damaged(location string, cause error) error {
	return errs.New(errs.DataCorrupted, "stored file %q is damaged: %w", location, cause).WithHint(RebuildHint)
}

// Decode takes the chunk's bytes, and the number of rows in its row group.
func (c BlobChunk) Decode(data []byte, rows int) ([][]byte, error) {
	values, err := decodeBlobs(data, c.codec)
	if err == nil && len(values) != rows {
		err = errors.New("a page has the wrong number of values")
	}
	return values, err
}

func decodeBlobs(chunk []byte, codec int32) (values [][]byte, err error) {
	header, page, err := readPageHeader(chunk)
	if err != nil {
		return nil, err
	}
	if int32(crc32.ChecksumIEEE(page)) != header.CRC || header.Uncompressed < 0 {
		return nil, errors.New("a page fails its checksum")
	}
	if codec == codecZstd {
		if page, err = zstd.Decompress(make([]byte, header.Uncompressed), page); err != nil {
			return nil, err
		}
	}
	for len(page) > 0 {
		if len(page) < 4 || int(binary.LittleEndian.Uint32(page)) > len(page)-4 {
			return nil, errors.New("a value runs past its page")
		}
		end := 4 + int(binary.LittleEndian.Uint32(page))
		values, page = append(values, page[4:end:end]), page[end:]
	}
	return values, nil
}
