package acceptance

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

var avroTypes = map[types.ID]string{
	types.Boolean: `"boolean"`, types.Integer: `"int"`, types.BigInt: `"long"`, types.Float: `"float"`, types.Double: `"double"`,
	types.Varchar: `"string"`, types.Blob: `"bytes"`, types.Date: `{"type": "int", "logicalType": "date"}`,
	types.Time: `{"type": "long", "logicalType": "time-micros"}`, types.Timestamp: `{"type": "long", "logicalType": "local-timestamp-micros"}`,
	types.TimestampTZ: `{"type": "long", "logicalType": "timestamp-micros"}`,
}

// writeAvro writes the result of a query of the judge, uncompressed, with so many rows to a block.
func (l *lab) writeAvro(path, query string, blockRows int) {
	described, err := l.judge.Describe(l.Context(), query)
	must.Check(l, err)
	var fields []string
	for _, c := range described.Columns {
		fields = append(fields, fmt.Sprintf(`{"name": %q, "type": ["null", %s]}`, c.Name, avroTypes[c.Type.ID]))
	}
	const marker = "0123456789abcdef"
	file := appendAvro([]byte("Obj\x01"), int64(1), "avro.schema", `{"type": "record", "name": "r", "fields": [`+strings.Join(fields, ", ")+"]}", int64(0))
	for rows := range slices.Chunk(l.duck("%s", query), blockRows) {
		var block []byte
		for _, value := range slices.Concat(rows...) {
			if value == nil {
				block = appendAvro(block, int64(0))
			} else {
				block = appendAvro(block, int64(1), value)
			}
		}
		file = appendAvro(append(file, marker...), int64(len(rows)), block)
	}
	must.Check(l, os.WriteFile(path, append(file, marker...), 0o666))
}

func appendAvro(dst []byte, values ...any) []byte {
	for _, value := range values {
		switch x := value.(type) {
		case bool:
			dst = append(dst, map[bool]byte{true: 1}[x])
		case int64:
			dst = binary.AppendVarint(dst, x)
		case float32:
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(x))
		case float64:
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(x))
		case string:
			dst = appendAvro(dst, []byte(x))
		case []byte:
			dst = append(binary.AppendVarint(dst, int64(len(x))), x...)
		}
	}
	return dst
}
