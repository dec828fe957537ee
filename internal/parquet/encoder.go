package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/squeeze"
)

// The pages of a chunk. Only the dictionary's encoding has the first.
const dictionaryPage, dataPage = 0, 1

// Chunk is one leaf of one row group, ready to be written.
type Chunk struct {
	data     []byte
	metadata columnMetadata
}

// Size is the chunk's bytes in the file.
func (c Chunk) Size() int64 { return int64(len(c.data)) }

// FooterSize is at least the bytes that the chunk adds to the footer.
func (c Chunk) FooterSize() int64 {
	size := 80
	for _, name := range c.metadata.Path {
		size += 2 * len(name)
	}
	if s := c.metadata.Statistics; s != nil && s.Min != nil {
		size += len(*s.Min) + len(*s.Max)
	}
	return int64(size)
}

// Encoder turns values into chunks. It holds buffers, so each goroutine has its own.
type Encoder struct {
	compressor *squeeze.Compressor
	choices    map[*node]*choice
	shreds     shreds
	tally      rows.Tally

	pages                                    [2][]byte
	levels, plain, packed, compressed, chunk []byte
	offsets                                  []uint32
}

// NewEncoder returns an encoder for any schema.
func NewEncoder() *Encoder {
	return &Encoder{compressor: squeeze.New(), choices: map[*node]*choice{}}
}

// Encode makes a row group's chunks for one column, given its values that are not NULL, their
// tally, and a 1 or 0 for each row that says whether it has one.
func (e *Encoder) Encode(s *Schema, column int, values *rows.Vector, tally *rows.Tally, present []byte) ([]Chunk, error) {
	root := s.columns[column]
	if root.typ.IsNested() {
		return e.encodeNested(root, values, present)
	}
	chunk, err := e.encodeLeaf(root, values, tally, present, nil)
	chunk.metadata.Statistics = describe(root, tally, len(present)-values.Len)
	return []Chunk{chunk}, err
}

// EncodeBlobs makes the chunk of one column of a BlobSchema.
func (e *Encoder) EncodeBlobs(s *Schema, column int, values *rows.Vector, method squeeze.Method) (Chunk, error) {
	const tooShortToCompress = 128
	e.levels = e.levels[:0]
	if values.TextBytes() < tooShortToCompress {
		method = squeeze.Stored
	}
	return e.encodeAs(s.columns[column], plainly(method), values, nil, values.Len)
}

func plainly(method squeeze.Method) *choice {
	return &choice{encoding: encodingPlain, methods: [2]squeeze.Method{dataPage: method}}
}

func (e *Encoder) encodeLeaf(leaf *node, values *rows.Vector, tally *rows.Tally, definitions, repetitions []byte) (Chunk, error) {
	if err := checkIntervals(leaf, values); err != nil {
		return Chunk{}, err
	}
	e.levels = e.levels[:0]
	if err := e.appendLevels(repetitions, leaf.depth); err != nil {
		return Chunk{}, err
	}
	if err := e.appendLevels(definitions, leaf.defined); err != nil {
		return Chunk{}, err
	}
	if values.Len == 0 {
		return e.encodeAs(leaf, plainly(squeeze.Quick), values, tally, len(definitions))
	}
	variety := float64(tally.Values.Len()) / float64(values.Len)
	c := e.choices[leaf]
	if !c.suits(variety) {
		var err error
		if c, err = e.choose(leaf, variety, values, tally); err != nil {
			return Chunk{}, err
		}
		e.choices[leaf] = c
	}
	chunk, err := e.encodeAs(leaf, c, values, tally, len(definitions))
	c.used(float64(chunk.Size()) / float64(values.Len))
	return chunk, err
}

func (e *Encoder) appendLevels(levels []byte, highest byte) (err error) {
	if highest == 0 {
		return nil
	}
	e.packed, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(e.packed, levels)
	e.levels = append(binary.LittleEndian.AppendUint32(e.levels, uint32(len(e.packed))), e.packed...)
	return err
}

// fillPages encodes the values, after the levels that are in e.levels.
func (e *Encoder) fillPages(leaf *node, encoding int32, values *rows.Vector, tally *rows.Tally) (err error) {
	dictionary, data := e.pages[dictionaryPage][:0], append(e.pages[dataPage][:0], e.levels...)
	if encoding == encodingDictionary {
		if len(tally.Codes) < values.Len {
			tally.Count(values)
		}
		if values.Narrow {
			dictionary = appendNumbers(dictionary, leaf, tally.Values.Numbers)
		}
		for _, text := range tally.Values.Texts {
			dictionary = appendText(dictionary, leaf, text)
		}
		width := max(1, bits.Len(uint(tally.Values.Len()-1)))
		e.packed, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(e.packed, tally.Codes)
		data = append(append(data, byte(width)), e.packed...)
	} else {
		data, err = e.appendValues(data, leaf, encoding, values)
	}
	if e.pages = [2][]byte{dictionary, data}; squeeze.Bound(max(len(dictionary), len(data))) > math.MaxInt32 {
		return errs.New(errs.LimitExceeded, "column %q holds over 2 GB in one cell", leaf.path[0])
	}
	return err
}

// encodeAs writes a chunk with one data page.
func (e *Encoder) encodeAs(leaf *node, c *choice, values *rows.Vector, tally *rows.Tally, entries int) (Chunk, error) {
	m := columnMetadata{Physical: leaf.physical, Encodings: []int32{encodingRLE, c.encoding}, Path: leaf.path, Codec: codecZstd, Values: int64(entries)}
	if max(c.methods[dictionaryPage], c.methods[dataPage]) == squeeze.Stored {
		m.Codec = codecNone
	}
	e.chunk = e.chunk[:0]
	err := e.fillPages(leaf, c.encoding, values, tally)
	if err == nil && c.encoding == encodingDictionary {
		err = e.appendPage(&m, dictionaryPage, c, pageHeader{Type: pageDictionary, Dictionary: &dictionaryHeader{int32(tally.Values.Len()), encodingPlain}})
		m.Encodings, m.DictionaryOffset, m.DataOffset = append(m.Encodings, encodingPlain), new(int64), int64(len(e.chunk))
	}
	if err == nil {
		err = e.appendPage(&m, dataPage, c, pageHeader{Type: pageData, Data: &dataHeader{int32(entries), c.encoding, encodingRLE, encodingRLE}})
	}
	m.Compressed = int64(len(e.chunk))
	return Chunk{data: slices.Clone(e.chunk), metadata: m}, err
}

// appendPage adds one of e.pages to e.chunk.
func (e *Encoder) appendPage(m *columnMetadata, page int, c *choice, header pageHeader) (err error) {
	body := e.pages[page]
	header.Uncompressed = int32(len(body))
	if m.Codec == codecZstd {
		if e.compressed, err = e.compressor.Append(e.compressed[:0], body, c.methods[page]); err != nil {
			return err
		}
		body = e.compressed
	}
	header.Compressed, header.CRC = int32(len(body)), int32(crc32.ChecksumIEEE(body))
	encoded, err := thrift.Marshal(compact, &header)
	e.chunk = append(append(e.chunk, encoded...), body...)
	m.Uncompressed += int64(len(encoded)) + int64(header.Uncompressed)
	return err
}
