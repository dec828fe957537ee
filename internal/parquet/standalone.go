package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/DataDog/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"

	"github.com/weftdb/weft/internal/rows"
)

// Standalone decodes a row group that an Encoder made. It trusts the bytes, so the caller checks them first.
type Standalone struct {
	schema *Schema
	leaves []leafPages
}

type leafPages struct {
	dictionary, data page
}

type page struct {
	header     pageHeader
	body       []byte
	compressed bool
}

// OpenStandalone finds the pages in the bytes at a place.
func OpenStandalone(s *Schema, e Place, data []byte) (*Standalone, error) {
	g := &Standalone{schema: s, leaves: make([]leafPages, s.leaves)}
	for leaf := 0; leaf < s.leaves; {
		header, rest, err := readPageHeader(data)
		if err != nil {
			return nil, err
		}
		p := page{header: header, body: rest[:header.Compressed], compressed: e.Compressed[leaf/8]>>(leaf%8)&1 != 0}
		data = rest[header.Compressed:]
		if p.header.Type == pageDictionary {
			g.leaves[leaf].dictionary = p
		} else {
			g.leaves[leaf].data = p
			leaf++
		}
	}
	return g, nil
}

func (p *page) plain() ([]byte, error) {
	if !p.compressed {
		// The decoders may read and pad past the end of their input.
		return append(make([]byte, 0, len(p.body)+64), p.body...), nil
	}
	plain := make([]byte, p.header.Uncompressed, p.header.Uncompressed+64)
	_, err := zstd.DecompressInto(plain, p.body)
	return plain, err
}

// Column decodes a column that is not nested.
func (g *Standalone) Column(column int, into *rows.Vector) error {
	leaf := g.schema.columns[column]
	if leaf.typ.IsNested() {
		return errors.New("a nested column cannot be decoded")
	}
	pages := &g.leaves[leaf.index]
	data, err := pages.data.plain()
	if err != nil {
		return err
	}
	end, count := 4+binary.LittleEndian.Uint32(data), int(pages.data.header.Data.Values)
	defined, err := (&rle.Encoding{BitWidth: bits.Len8(leaf.defined)}).DecodeLevels(make([]byte, 0, count+8), data[4:end])
	if err != nil {
		return err
	}
	defined = defined[:count]
	present := bytes.Count(defined, []byte{1})
	if present == count {
		return decodeValues(into, leaf, pages, data[end:], count)
	}
	var values rows.Vector
	if err := decodeValues(&values, leaf, pages, data[end:], present); err != nil {
		return err
	}
	into.Reset(leaf.typ)
	next := 0
	for row, flag := range defined {
		switch defined[row] ^= 1; {
		case flag == 1:
			into.AppendFrom(&values, next)
			next++
		case into.Narrow:
			into.Len, into.Numbers = into.Len+1, append(into.Numbers, 0)
		default:
			into.AppendBytes(nil)
		}
	}
	into.Nulls = defined
	return nil
}
