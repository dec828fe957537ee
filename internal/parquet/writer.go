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
	w.offset = int64(len(magic))
	_, err := io.WriteString(w.out, magic)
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
	footer = append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...)
	if _, err := w.out.Write(footer); err != nil {
		return store.Ref{}, err
	}
	ref, err := w.out.Commit()
	ref.Footer, ref.FooterChecksum = w.offset, crc32.ChecksumIEEE(footer)
	return ref, err
}
