package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/types"
)

func decodeValues(into *rows.Vector, leaf *node, pages *leafPages, data []byte, count int) (err error) {
	into.Reset(leaf.typ)
	var texts []byte
	var offsets []uint32
	switch pages.data.header.Data.Encoding {
	case encodingPlain:
		decodePlain(into, leaf, data, count)
	case encodingDictionary:
		return decodeCoded(into, leaf, &pages.dictionary, data, count)
	case encodingDelta:
		if leaf.physical == physicalInt64 {
			numbers, err := new(delta.BinaryPackedEncoding).DecodeInt64(make([]int64, 0, count), data)
			setIntegers(into, leaf, numbers)
			return err
		}
		numbers, err := new(delta.BinaryPackedEncoding).DecodeInt32(make([]int32, 0, count), data)
		setIntegers(into, leaf, numbers)
		return err
	case encodingDeltaLength:
		texts, offsets, err = new(delta.LengthByteArrayEncoding).DecodeByteArray(nil, data, nil)
	case encodingDeltaPrefix:
		texts, offsets, err = new(delta.ByteArrayEncoding).DecodeByteArray(nil, data, nil)
	}
	for i := 1; i < len(offsets) && err == nil; i++ {
		into.AppendBytes(texts[offsets[i-1]:offsets[i]])
	}
	return err
}

func decodeCoded(into *rows.Vector, leaf *node, dictionary *page, data []byte, count int) error {
	plain, err := dictionary.plain()
	if err != nil {
		return err
	}
	var values rows.Vector
	values.Reset(leaf.typ)
	decodePlain(&values, leaf, plain, int(dictionary.header.Dictionary.Values))
	codes, err := (&rle.Encoding{BitWidth: int(data[0])}).DecodeInt32(make([]int32, 0, count+8), data[1:])
	if err == nil {
		into.Take(&values, codes[:count])
	}
	return err
}

func setIntegers[T int32 | int64](into *rows.Vector, leaf *node, integers []T) {
	into.Len, into.Numbers = len(integers), rows.Sized(into.Numbers, len(integers))
	for i, n := range integers {
		into.Numbers[i] = uint64(n)
	}
	toOrdinals(into.Numbers, leaf)
}

// decodePlain undoes appendNumbers and appendText.
func decodePlain(into *rows.Vector, leaf *node, data []byte, count int) {
	if !into.Narrow {
		for range count {
			data = decodeText(into, leaf, data)
		}
		return
	}
	into.Len, into.Numbers = count, rows.Sized(into.Numbers, count)
	for i := range into.Numbers {
		switch leaf.physical {
		case physicalBoolean:
			into.Numbers[i] = uint64(data[i/8] >> (i % 8) & 1)
		case physicalInt32, physicalFloat:
			into.Numbers[i] = uint64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		default:
			into.Numbers[i] = binary.LittleEndian.Uint64(data[8*i:])
		}
	}
	toOrdinals(into.Numbers, leaf)
}

// toOrdinals converts stored bits, whose sign was extended if they were 32.
func toOrdinals(numbers []uint64, leaf *node) {
	var convert func(uint64) uint64
	switch leaf.typ.ID {
	case types.UBigInt:
		return
	case types.Double:
		convert = ordinal.FromDouble
	case types.Float:
		convert = func(n uint64) uint64 { return ordinal.FromFloat(uint32(n)) }
	case types.UInteger:
		convert = func(n uint64) uint64 { return ordinal.FromInt(int64(uint32(n))) }
	case types.TimeTZ:
		convert = func(n uint64) uint64 { return ordinal.FromInt(types.ZonedTime{Micros: int64(n)}.Packed()) }
	default:
		for i, n := range numbers {
			numbers[i] = ordinal.FromInt(int64(n))
		}
		return
	}
	for i, n := range numbers {
		numbers[i] = convert(n)
	}
}

func decodeText(into *rows.Vector, leaf *node, data []byte) (rest []byte) {
	var buffer [40]byte
	switch leaf.typ.ID {
	case types.Decimal:
		into.AppendBytes(append(append(buffer[:0], data[0]^0x80), data[1:16]...))
	case types.UUID:
		into.AppendBytes(data[:16])
	case types.Interval:
		into.AppendBytes(ordinal.AppendWide(buffer[:0], types.Interval, binary.LittleEndian.Uint64(data), 1000*uint64(binary.LittleEndian.Uint32(data[8:]))))
		return data[12:]
	default:
		end := 4 + binary.LittleEndian.Uint32(data)
		into.AppendBytes(data[4:end])
		return data[end:]
	}
	return data[16:]
}
