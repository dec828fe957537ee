package parquet

import (
	"bytes"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// These are the parts of parquet.thrift that Weft writes.
const (
	physicalBoolean, physicalInt32, physicalInt64 int32 = 0, 1, 2
	physicalFloat, physicalDouble                 int32 = 4, 5
	physicalBytes, physicalFixed                  int32 = 6, 7

	required, optional, repeated int32 = 0, 1, 2

	encodingPlain, encodingRLE, encodingDictionary          int32 = 0, 3, 8
	encodingDelta, encodingDeltaLength, encodingDeltaPrefix int32 = 5, 6, 7

	codecNone, codecZstd int32 = 0, 6

	pageData, pageDictionary int32 = 0, 2

	convertedUTF8, convertedMap, convertedList, convertedDecimal, convertedDate int32 = 0, 1, 3, 5, 6
	convertedTimeMicros, convertedTimestampMicros                               int32 = 8, 10
	convertedUint8, convertedInt8, convertedJSON, convertedInterval             int32 = 11, 15, 19, 21
)

var compact = new(thrift.CompactProtocol)

type fileMetadata struct {
	Version      int32           `thrift:"1,required"`
	Schema       []schemaElement `thrift:"2,required"`
	Rows         int64           `thrift:"3,required"`
	RowGroups    []rowGroup      `thrift:"4,required"`
	KeyValues    []keyValue      `thrift:"5,optional"`
	CreatedBy    string          `thrift:"6,optional"`
	ColumnOrders []columnOrder   `thrift:"7,optional"`
}

type marker struct{}

type columnOrder struct {
	ByType *marker `thrift:"1,optional"`
}

type schemaElement struct {
	Physical   *int32       `thrift:"1,optional"`
	Length     *int32       `thrift:"2,optional"`
	Repetition *int32       `thrift:"3,optional"`
	Name       string       `thrift:"4,required"`
	Children   *int32       `thrift:"5,optional"`
	Converted  *int32       `thrift:"6,optional"`
	Scale      *int32       `thrift:"7,optional"`
	Precision  *int32       `thrift:"8,optional"`
	Logical    *logicalType `thrift:"10,optional"`
}

type logicalType struct {
	String    *marker       `thrift:"1,optional"`
	Map       *marker       `thrift:"2,optional"`
	List      *marker       `thrift:"3,optional"`
	Decimal   *decimalType  `thrift:"5,optional"`
	Date      *marker       `thrift:"6,optional"`
	Time      *timeType     `thrift:"7,optional"`
	Timestamp *timeType     `thrift:"8,optional"`
	Null      *marker       `thrift:"11,optional"`
	JSON      *marker       `thrift:"12,optional"`
	UUID      *marker       `thrift:"14,optional"`
	Geometry  *geometryType `thrift:"17,optional"`
}

type geometryType struct {
	CRS string `thrift:"1,optional"`
}

type decimalType struct {
	Scale     int32 `thrift:"1,required"`
	Precision int32 `thrift:"2,required"`
}

type timeType struct {
	UTC  bool     `thrift:"1,required"`
	Unit timeUnit `thrift:"2,required"`
}

type timeUnit struct {
	Micros *marker `thrift:"2,optional"`
	Nanos  *marker `thrift:"3,optional"`
}

type rowGroup struct {
	Columns      []columnChunk `thrift:"1,required"`
	Uncompressed int64         `thrift:"2,required"`
	Rows         int64         `thrift:"3,required"`
	Offset       int64         `thrift:"5,optional"`
	Compressed   int64         `thrift:"6,optional"`
}

type columnChunk struct {
	Offset   int64          `thrift:"2,required"`
	Metadata columnMetadata `thrift:"3,required"`
}

type columnMetadata struct {
	Physical         int32       `thrift:"1,required"`
	Encodings        []int32     `thrift:"2,required"`
	Path             []string    `thrift:"3,required"`
	Codec            int32       `thrift:"4,required"`
	Values           int64       `thrift:"5,required"`
	Uncompressed     int64       `thrift:"6,required"`
	Compressed       int64       `thrift:"7,required"`
	DataOffset       int64       `thrift:"9,required"`
	DictionaryOffset *int64      `thrift:"11,optional"`
	Statistics       *statistics `thrift:"12,optional"`
}

type statistics struct {
	Nulls    *int64  `thrift:"3,optional"`
	Max      *string `thrift:"5,optional"`
	Min      *string `thrift:"6,optional"`
	MaxExact bool    `thrift:"7,optional"`
	MinExact bool    `thrift:"8,optional"`
}

type pageHeader struct {
	Type         int32             `thrift:"1,required"`
	Uncompressed int32             `thrift:"2,required"`
	Compressed   int32             `thrift:"3,required"`
	CRC          int32             `thrift:"4,required"`
	Data         *dataHeader       `thrift:"5,optional"`
	Dictionary   *dictionaryHeader `thrift:"7,optional"`
}

type dataHeader struct {
	Values             int32 `thrift:"1,required"`
	Encoding           int32 `thrift:"2,required"`
	DefinitionEncoding int32 `thrift:"3,required"`
	RepetitionEncoding int32 `thrift:"4,required"`
}

type dictionaryHeader struct {
	Values   int32 `thrift:"1,required"`
	Encoding int32 `thrift:"2,required"`
}

// readPageHeader returns the bytes that follow the header too.
func readPageHeader(data []byte) (header pageHeader, rest []byte, err error) {
	unread := bytes.NewReader(data)
	err = thrift.NewDecoder(compact.NewReader(unread)).Decode(&header)
	return header, data[len(data)-unread.Len():], err
}
