// Package tree stores summaries as a tree of Parquet files: a root for a segment, an index with a
// node for each partition of a layout, and for each partition a file with a node for each cell.
package tree

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"

	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/squeeze"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// A row group is what a reader loads and caches, one column at a time.
const (
	groupNodes = 1024
	groupBytes = 16 << 20
)

const bloomName, keysName = "bloom", "keys"

var partNames = [...]string{"stats", "values", "distinct", "quantiles", "histogram"}

// A node's statistics follow a byte that says which of its values it lists.
const someValues, allValues byte = 0, 1

// Partition names the files of one partition.
type Partition struct {
	Data store.Ref `json:"data"`
	// Summaries has a node for each cell, and Blooms, if there is one, a row for each.
	Summaries store.Ref `json:"summaries"`
	Blooms    store.Ref `json:"blooms,omitzero"`
	// Slices has the sets that its layout lists.
	Slices store.Ref `json:"slices,omitzero"`
	Rows   int64     `json:"rows"`
	Cells  int       `json:"cells"`
}

// Node is the summaries of some rows, one for each field.
type Node struct {
	// Partition is set in an index.
	Partition *Partition
	Fields    []*summary.Summary
}

// columnOf places a part of one of so many fields' summaries. The more a part is needed, the nearer it is to the
// footer: last come all the statistics, and then the column that names partitions.
func columnOf(fields, field int, part summary.Part) int {
	return (len(partNames)-1-bits.TrailingZeros8(uint8(part)))*fields + field
}

// Writer writes one file of nodes.
type Writer struct {
	blobs  *blobWriter
	fields []types.Column
	buffer []byte
	nodes  int
}

// NewWriter starts a file. The caller aborts out if it does not reach Commit.
func NewWriter(out store.Writer, encoder *parquet.Encoder, fields []types.Column) *Writer {
	names := append(make([]string, len(fields)*len(partNames)), "partition")
	for i := range fields {
		for p, part := range partNames {
			names[columnOf(len(fields), i, 1<<p)] = fmt.Sprintf("%s_%d", part, i)
		}
	}
	w := &Writer{blobs: newBlobWriter(out, encoder, names), fields: fields}
	// Hashes make the registers, so a search for repeats would only lose time and bytes.
	for i := range fields {
		w.blobs.methods[columnOf(len(fields), i, summary.PartDistinct)] = squeeze.Entropy
	}
	w.blobs.near = columnOf(len(fields), 0, summary.PartStats)
	return w
}

// Add writes the next node.
func (w *Writer) Add(node Node) (err error) {
	var partition []byte
	if node.Partition != nil {
		if partition, err = json.Marshal(node.Partition); err != nil {
			return err
		}
	}
	w.blobs.columns[len(w.blobs.columns)-1].AppendBytes(partition)
	for i, s := range node.Fields {
		for p := range partNames {
			if w.buffer = w.buffer[:0]; 1<<p == summary.PartStats {
				if w.buffer = append(w.buffer, someValues); s.Values.Complete() {
					w.buffer[0] = allValues
				}
			}
			w.buffer = s.Append(w.buffer, w.fields[i].Type, 1<<p)
			w.blobs.columns[columnOf(len(w.fields), i, 1<<p)].AppendBytes(w.buffer)
		}
	}
	w.nodes++
	return w.blobs.endRow()
}

// Commit publishes the file.
func (w *Writer) Commit() (store.Ref, error) { return w.blobs.commit(w.nodes == 1) }

// WriteBlooms writes the filters of a partition, which are given by field and then by cell.
func WriteBlooms(out store.Writer, encoder *parquet.Encoder, blooms [][]summary.Bloom) (store.Ref, error) {
	names := make([]string, len(blooms))
	for i := range names {
		names[i] = fmt.Sprintf("%s_%d", bloomName, i)
	}
	w := newBlobWriter(out, encoder, names)
	w.methods = slices.Repeat([]squeeze.Method{squeeze.Stored}, len(names))
	for cell := range blooms[0] {
		for field := range blooms {
			w.columns[field].AppendBytes(blooms[field][cell])
		}
		if err := w.endRow(); err != nil {
			return store.Ref{}, err
		}
	}
	return w.commit(false)
}

// blobWriter cuts rows of bytes into row groups.
type blobWriter struct {
	file    *parquet.Writer
	schema  *parquet.Schema
	encoder *parquet.Encoder
	columns []rows.Vector
	methods []squeeze.Method
	// The columns from near on are to be read with the footer. nearBytes is their size in the last row group.
	near      int
	nearBytes int64
}

func newBlobWriter(out store.Writer, encoder *parquet.Encoder, names []string) *blobWriter {
	schema := parquet.BlobSchema(names)
	w := &blobWriter{file: parquet.NewWriter(out, schema), schema: schema, encoder: encoder, columns: make([]rows.Vector, len(names)), near: len(names)}
	for i := range w.columns {
		w.columns[i].Reset(types.Of(types.Blob))
	}
	w.methods = slices.Repeat([]squeeze.Method{squeeze.Quick}, len(names))
	return w
}

func (w *blobWriter) endRow() error {
	size := 0
	for i := range w.columns {
		size += w.columns[i].TextBytes()
	}
	if w.columns[0].Len < groupNodes && size < groupBytes {
		return nil
	}
	return w.flush()
}

func (w *blobWriter) flush() (err error) {
	count := w.columns[0].Len
	if count == 0 {
		return nil
	}
	chunks := make([]parquet.Chunk, len(w.columns))
	for i := range w.columns {
		if chunks[i], err = w.encoder.EncodeBlobs(w.schema, i, &w.columns[i], w.methods[i]); err != nil {
			return err
		}
		w.columns[i].Reset(types.Of(types.Blob))
	}
	w.nearBytes = 0
	for _, chunk := range chunks[w.near:] {
		w.nearBytes += chunk.Size()
	}
	return w.file.Add(count, chunks)
}

// commit may mark a file to be read whole, if it is small.
func (w *blobWriter) commit(whole bool) (store.Ref, error) {
	if err := w.flush(); err != nil {
		return store.Ref{}, err
	}
	ref, err := w.file.Commit()
	if whole && ref.Size <= windowBytes {
		ref.Near = int64(parquet.MagicBytes)
	} else if w.nearBytes > 0 {
		ref.Near = ref.Footer - w.nearBytes
	}
	return ref, err
}
