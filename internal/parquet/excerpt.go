package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Excerpt is the footer of a file that is put together from some columns of other files' row groups. It leads a
// reader to no Bloom filter and no page index.
type Excerpt struct {
	like *Footer
	// kept marks leaves.
	kept   map[int]bool
	groups [][]byte
	rows   int64
}

// Resembles reports whether a reader would take the chunks of two files in the same way.
func (f *Footer) Resembles(other *Footer) bool {
	return bytes.Equal(f.Schema, other.Schema) && slices.EqualFunc(f.others, other.others, func(a, b rawField) bool {
		return a.id == b.id && bytes.Equal(a.value, b.value)
	})
}

// Excerpt starts one with all the leaves of some of the columns. Nil means every column.
func (f *Footer) Excerpt(leaves []int) *Excerpt {
	e := &Excerpt{like: f}
	if leaves != nil {
		e.kept = make(map[int]bool, len(leaves))
	}
	for _, leaf := range leaves {
		e.kept[leaf] = true
	}
	return e
}

func (e *Excerpt) keeps(leaf int) bool { return e.kept == nil || e.kept[leaf] }

// Add takes a row group of a file that resembles the first. It asks place where each chunk now starts.
func (e *Excerpt) Add(group *Group, place func(Extent) int64) {
	var chunks [][]byte
	for leaf, chunk := range group.Chunks {
		if e.keeps(leaf) {
			chunks = append(chunks, movedChunk(chunk, place(chunk)))
		}
	}
	out := appendNumber(appendStructs(nil, groupChunks, chunks), groupBytes, thriftI64, group.bytes)
	e.groups, e.rows = append(e.groups, append(appendNumber(out, groupRows, thriftI64, group.Rows), thriftStop)), e.rows+group.Rows
}

func movedChunk(chunk Extent, start int64) (out []byte) {
	eachField(chunk.raw, func(f rawField) {
		switch {
		case f.id == chunkMetadata && f.kind == thriftStruct:
			out = rawField{id: f.id, kind: f.kind}.append(out)
			eachField(f.value, func(f rawField) {
				switch offset := f.number(); {
				case f.id == metadataIndex || f.id == metadataBloom || f.id == metadataBloomSize:
				case f.id == metadataData || f.id == metadataDictionary && offset >= int64(MagicBytes):
					out = appendNumber(out, f.id, thriftI64, start+max(0, offset-chunk.Offset))
				default:
					out = f.append(out)
				}
			})
			out = append(out, thriftStop)
		case f.id < chunkOffsetIndex || f.id > chunkIndexSize:
			out = f.append(out)
		}
	})
	return append(out, thriftStop)
}

func (e *Excerpt) schema() [][]byte {
	elements := rawField{kind: thriftList, value: e.like.Schema}.structs()
	if e.kept == nil || len(elements) == 0 {
		return elements
	}
	var columns int64
	kept := [][]byte{nil}
	for _, c := range e.like.Columns {
		if e.keeps(c.First) {
			kept, columns = append(kept, c.elements...), columns+1
		}
	}
	eachField(elements[0], func(f rawField) {
		if f.id != elementChildren {
			kept[0] = f.append(kept[0])
		}
	})
	kept[0] = append(appendNumber(kept[0], elementChildren, thriftI32, columns), thriftStop)
	return kept
}

// End returns what follows the chunks in the file.
func (e *Excerpt) End() (out []byte) {
	for _, field := range e.like.others {
		out = field.append(out)
	}
	out = appendNumber(appendStructs(out, fileSchema, e.schema()), fileRows, thriftI64, e.rows)
	out = append(appendStructs(out, fileGroups, e.groups), thriftStop)
	return append(binary.LittleEndian.AppendUint32(out, uint32(len(out))), Magic...)
}
