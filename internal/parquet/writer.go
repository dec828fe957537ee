// Package parquet writes Parquet files whose row groups are cut where the caller chooses, from
// the same tallies that feed the summaries. It also reads back Weft's own side files and
// index pages, and takes any writer's footer apart, so that a scan can fetch some chunks alone.
//
// It uses only what pyarrow, DuckDB and Spark's vectorized reader all decode: version 1 pages;
// plain, dictionary and delta encodings; and zstd.
package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/weftdb/weft/internal/store"
)

// Writer puts row groups into a stored file.
type Writer struct {
	out       store.Writer
	metadata  fileMetadata
	offset    int64
	checksums []byte
}

// NewWriter starts a file. The caller aborts out if it does not reach Commit.
func NewWriter(out store.Writer, s *Schema) *Writer {
	// Java readers distrust delta-encoded texts from a writer whose name they cannot parse.
	metadata := fileMetadata{Version: 1, Schema: s.elements, RowGroups: []rowGroup{}, CreatedBy: "weft version 1.0.0 (build format-1)"}
	for range s.leaves {
		metadata.ColumnOrders = append(metadata.ColumnOrders, columnOrder{ByType: &marker{}})
	}
	return &Writer{out: out, metadata: metadata}
}

func (w *Writer) start() error {
	if w.offset > 0 {
		return nil
	}
	w.offset = int64(len(Magic))
	_, err := io.WriteString(w.out, Magic)
	return err
}

// Add writes a row group, given a chunk for each leaf.
func (w *Writer) Add(rows int, chunks []Chunk) error {
	if err := w.start(); err != nil {
		return err
	}
	group := rowGroup{Rows: int64(rows), Offset: w.offset}
	for _, chunk := range chunks {
		m := chunk.metadata
		m.DataOffset += w.offset
		if m.DictionaryOffset != nil {
			m.DictionaryOffset = new(w.offset)
		}
		if _, err := w.out.Write(chunk.data); err != nil {
			return err
		}
		w.offset += chunk.Size()
		w.checksums = binary.LittleEndian.AppendUint32(w.checksums, store.Checksum(chunk.data))
		group.Columns = append(group.Columns, columnChunk{Metadata: m})
		group.Uncompressed += m.Uncompressed
		group.Compressed += m.Compressed
	}
	w.metadata.Rows += group.Rows
	w.metadata.RowGroups = append(w.metadata.RowGroups, group)
	return nil
}

// Commit writes the footer and publishes the file.
func (w *Writer) Commit() (store.Ref, error) {
	if err := w.start(); err != nil {
		return store.Ref{}, err
	}
	w.metadata.KeyValues = checksumsPair(w.checksums)
	footer, err := thrift.Marshal(compact, &w.metadata)
	if err != nil {
		return store.Ref{}, err
	}
	footer = append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), Magic...)
	if _, err := w.out.Write(footer); err != nil {
		return store.Ref{}, err
	}
	ref, err := w.out.Commit()
	ref.Footer, ref.FooterChecksum = w.offset, crc32.ChecksumIEEE(footer)
	return ref, err
}

// Place is where a row group lies, with all that it takes to read it without the file's footer.
type Place struct {
	Offset, Size int64
	// Checksum is the CRC-32 of its bytes.
	Checksum uint32
	// Compressed has a bit for each leaf, from the low end of each byte.
	Compressed string
}

// AddPlaced is Add for a row group that will be read by itself.
func (w *Writer) AddPlaced(rows int, chunks []Chunk) (Place, error) {
	if err := w.start(); err != nil {
		return Place{}, err
	}
	e, compressed := Place{Offset: w.offset}, make([]byte, (len(chunks)+7)/8)
	for leaf, chunk := range chunks {
		e.Size, e.Checksum = e.Size+chunk.Size(), crc32.Update(e.Checksum, crc32.IEEETable, chunk.data)
		if chunk.metadata.Codec == codecZstd {
			compressed[leaf/8] |= 1 << (leaf % 8)
		}
	}
	e.Compressed = string(compressed)
	return e, w.Add(rows, chunks)
}

// AddAside writes bytes that the footer does not mention, and so other readers pass over.
func (w *Writer) AddAside(data []byte) (Place, error) {
	if err := w.start(); err != nil {
		return Place{}, err
	}
	e := Place{Offset: w.offset, Size: int64(len(data)), Checksum: crc32.ChecksumIEEE(data)}
	w.offset += e.Size
	_, err := w.out.Write(data)
	return e, err
}
