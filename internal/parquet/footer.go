package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"regexp"
	"slices"
)

// The numbers of fields in parquet.thrift.
const (
	fileSchema, fileRows, fileGroups                = 2, 3, 4
	fileWriter, fileOrders                          = 6, 7
	elementName, elementChildren                    = 4, 5
	groupChunks, groupBytes, groupRows              = 1, 2, 3
	chunkMetadata, chunkOffsetIndex, chunkIndexSize = 3, 4, 7
	metadataValues, metadataUncompressed            = 5, 6
	metadataCompressed, metadataData                = 7, 9
	metadataIndex, metadataDictionary               = 10, 11
	metadataBloom, metadataBloomSize                = 14, 15
)

var oldWriter = regexp.MustCompile(`^parquet-mr( version 1\.[0-2]\.|$)`)

// A file starts with Magic. TrailerBytes follow its footer: the length of that, and the magic again.
const (
	Magic        = "PAR1"
	MagicBytes   = len(Magic)
	TrailerBytes = 4 + MagicBytes
)

// Footer is what any writer's footer says of where the rows lie.
type Footer struct {
	// Schema is the list of schema elements, as it was written.
	Schema  []byte
	Columns []TopColumn
	Groups  []Group
	// MayUnderstate is set if the writer may be one that left the header of a dictionary page out of a chunk's length.
	MayUnderstate bool

	raw []byte
	// others are the fields that do not change when row groups or columns are left out.
	others []rawField
}

// TopColumn is a column that is part of no other. It has Leaves chunks in each row group, from First on.
type TopColumn struct {
	Name          string
	First, Leaves int
	elements      [][]byte
}

// Group is a row group.
type Group struct {
	Rows   int64
	Chunks []Extent
	bytes  int64
}

// Extent is a column chunk.
type Extent struct {
	Offset, Length int64
	// Decoded guesses the memory that its values take.
	Decoded int64
	// Checksum is its CRC-32C, if Weft wrote the file.
	Checksum uint32
	raw      []byte
}

// FooterLength reads the length of a footer from the end of a file.
func FooterLength(tail []byte) (int64, error) {
	if len(tail) < TrailerBytes || string(tail[len(tail)-len(Magic):]) != Magic {
		return 0, errors.New("it does not end as Parquet does")
	}
	return int64(binary.LittleEndian.Uint32(tail[len(tail)-TrailerBytes:])), nil
}

// ParseFooter reads a footer, given without its trailer. It keeps the bytes.
func ParseFooter(data []byte) (*Footer, error) {
	f, c := &Footer{raw: data, MayUnderstate: true}, &thriftCursor{rest: data}
	c.fields(func(field rawField) {
		switch field.id {
		case fileRows, fileOrders:
		case fileGroups:
			for _, raw := range field.structs() {
				f.Groups = append(f.Groups, parseGroup(raw))
			}
		case fileWriter:
			f.MayUnderstate, f.others = oldWriter.MatchString(field.text()), append(f.others, field)
		case fileSchema:
			f.Schema, f.Columns = field.value, topColumns(field.structs())
		default:
			f.others = append(f.others, field)
		}
	})
	if c.failed || f.Schema == nil {
		return nil, errThrift
	}
	for _, g := range f.Groups {
		if g.Rows < 0 || slices.ContainsFunc(g.Chunks, func(e Extent) bool { return e.Offset < 0 || e.Length < 0 || e.Length > math.MaxInt64-e.Offset }) {
			return nil, errors.New("its footer has a size or an offset that cannot be")
		}
	}
	f.takeChecksums()
	return f, nil
}

// topColumns reads a tree that is listed depth first, after its root.
func topColumns(elements [][]byte) (columns []TopColumn) {
	var leaves int
	var awaited int64
	for _, element := range elements[min(1, len(elements)):] {
		var name string
		var children int64
		eachField(element, func(f rawField) {
			switch f.id {
			case elementName:
				name = f.text()
			case elementChildren:
				children = max(0, int64(int32(f.number())))
			}
		})
		if awaited == 0 {
			columns, awaited = append(columns, TopColumn{Name: name, First: leaves}), 1
		}
		last := &columns[len(columns)-1]
		last.elements = append(last.elements, element)
		if awaited += children - 1; children == 0 {
			last.Leaves++
			leaves++
		}
	}
	return columns
}

func parseGroup(raw []byte) Group {
	var g Group
	eachField(raw, func(f rawField) {
		switch f.id {
		case groupBytes:
			g.bytes = f.number()
		case groupRows:
			g.Rows = f.number()
		case groupChunks:
			for _, chunk := range f.structs() {
				g.Chunks = append(g.Chunks, parseChunk(chunk))
			}
		}
	})
	return g
}

func parseChunk(raw []byte) Extent {
	var numbers [metadataDictionary + 1]int64
	eachField(raw, func(f rawField) {
		if f.id == chunkMetadata && f.kind == thriftStruct {
			eachField(f.value, func(f rawField) {
				if f.id >= 0 && f.id < int64(len(numbers)) {
					numbers[f.id] = f.number()
				}
			})
		}
	})
	e := Extent{raw: raw, Offset: numbers[metadataData], Length: numbers[metadataCompressed], Decoded: numbers[metadataUncompressed] + 8*numbers[metadataValues]}
	// Some writers give 0 for a page that is not there.
	if at := numbers[metadataDictionary]; at >= int64(len(Magic)) && (at < e.Offset || e.Offset < int64(len(Magic))) {
		e.Offset = at
	}
	return e
}

// DataEnd is the offset at which the last column chunk ends.
func (f *Footer) DataEnd() (end int64) {
	for _, g := range f.Groups {
		for _, e := range g.Chunks {
			end = max(end, e.Offset+e.Length)
		}
	}
	return end
}

// Size is about the memory that the footer takes.
func (f *Footer) Size() int {
	size := len(f.raw) + 96*len(f.Columns)
	for _, g := range f.Groups {
		size += 64 + 56*len(g.Chunks)
	}
	return size
}
