package rows

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/internal/types"
)

// unpacker is the rest of what Append wrote.
type unpacker struct {
	data  []byte
	rows  int
	codes []uint16
}

// Unpack reads exactly what a Packer wrote of rows of a schema, which a checksum must have shown.
func Unpack(data []byte, schema []types.Type) (*Batch, error) {
	u, b := &unpacker{data: data}, NewBatch(schema)
	b.Len = u.count()
	u.rows = b.Len
	for i := range b.Columns {
		c := &b.Columns[i]
		if u.count() == 1 {
			c.nulls = unpack[byte](u, b.Len)
		}
		switch c.width {
		case 0:
			if err := u.readTexts(c); err != nil {
				return nil, err
			}
		case 1:
			c.data = readNarrow[uint8](u, false)
		case 2:
			c.data = readNarrow[uint16](u, false)
		case 4:
			c.data = readNarrow[uint32](u, false)
		default:
			c.data = readNarrow[uint64](u, c.typ.ID == types.Double && u.count() == 1)
		}
	}
	return b, nil
}

func (u *unpacker) count() int {
	n, size := binary.Uvarint(u.data)
	u.data = u.data[size:]
	return int(n)
}

func unpack[T unsigned](u *unpacker, count int) []T {
	numbers := make([]T, count)
	u.data = readNumbers(numbers, u.data)
	return numbers
}

func readNarrow[T unsigned](u *unpacker, scaled bool) []byte {
	count, coded := u.rows, u.count() == 1
	if coded {
		count, u.codes = u.count(), Sized(u.codes, u.rows)
		u.data = readNumbers(u.codes, u.data)
	}
	values := unpack[T](u, count)
	for i := 0; scaled && i < count; i++ {
		values[i] = T(unscaled(uint64(values[i])))
	}
	if !coded {
		return view[byte](values)
	}
	all := make([]T, len(u.codes))
	for row, code := range u.codes {
		all[row] = values[code]
	}
	return view[byte](all)
}

func (u *unpacker) readTexts(c *Column) (err error) {
	count, coded := u.rows, u.count() == 1
	var codes []uint16
	if coded {
		count = u.count()
		codes = unpack[uint16](u, u.rows)
	}
	c.offsets = make([]uint32, count+1)
	u.data = readNumbers(c.offsets[1:], u.data)
	var longest, end uint32
	for i, length := range c.offsets {
		longest, end = max(longest, length), end+length
		c.offsets[i] = end
	}
	size := u.count()
	c.data, err = s2.Decode(nil, u.data[:size])
	if u.data = u.data[size:]; !coded || err != nil {
		return err
	}
	c.dictionary = dictionary{origin: new(byte), data: c.data, offsets: c.offsets, longest: int(longest)}
	c.data, c.offsets = view[byte](codes), nil
	for _, code := range codes {
		c.codedBytes += len(c.dictionary.entry(int(code)))
	}
	return nil
}
