package avrofile

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

const (
	testPath = "/lake/some.avro"
	testSync = "0123456789abcdef"
)

// input is a file in memory that counts what is read of it.
type input struct {
	data          []byte
	calls, ranges int
	bytes         int64
}

func (in *input) Read(_ context.Context, ranges ...files.Range) (read [][]byte, _ error) {
	in.calls++
	for _, r := range ranges {
		in.ranges, in.bytes = in.ranges+1, in.bytes+r.Length
		read = append(read, slices.Clip(slices.Clip(in.data)[r.Offset:r.Offset+r.Length]))
	}
	return read, nil
}

// described is a file after Describe.
type described struct {
	*input
	file    manifest.SourceFile
	columns []types.Column
}

func describe(t testing.TB, path string, data []byte) (d described, err error) {
	d.input = &input{data: data}
	file := manifest.SourceFile{Path: path, Size: int64(len(data)), ETag: fmt.Sprint(xxh3.Hash(data))}
	d.columns, d.file, err = Decoder{}.Describe(t.Context(), d.input, file)
	return d, err
}

func mustDescribe(t testing.TB, data []byte) described {
	t.Helper()
	d, err := describe(t, testPath, data)
	must.Check(t, err)
	*d.input = input{data: data}
	return d
}

// row has each value as Arrow spells it.
type row struct {
	block, number int64
	values        []string
}

func (d described) read(t testing.TB, wanted format.Selection) (rows []row, _ error) {
	for batch, err := range (Decoder{}).Read(t.Context(), d.input, d.file, wanted) {
		if err != nil {
			return rows, err
		}
		for i := range int(batch.Record.NumRows()) {
			r := row{block: batch.Blocks[i], number: batch.Rows[i]}
			for _, values := range batch.Record.Columns() {
				r.values = append(r.values, strings.Clone(values.ValueStr(i)))
			}
			rows = append(rows, r)
		}
	}
	return rows, nil
}

func (d described) mustRead(t testing.TB, wanted format.Selection) []row {
	t.Helper()
	rows, err := d.read(t, wanted)
	must.Check(t, err)
	return rows
}

func picksOf(rows []row) (picks []format.Pick) {
	for _, r := range rows {
		if len(picks) == 0 || picks[len(picks)-1].Block != r.block {
			picks = append(picks, format.Pick{Block: r.block})
		}
		picks[len(picks)-1].Rows = append(picks[len(picks)-1].Rows, r.number)
	}
	return picks
}

func long(n int64) string { return string(binary.AppendVarint(nil, n)) }

func text(s string) string { return long(int64(len(s))) + s }

func blockOf(rows int64, data string) string { return long(rows) + text(data) + testSync }

func fileOf(schema, codec string, blocks ...string) []byte {
	header := magic + long(2) + text("avro.schema") + text(schema) + text("avro.codec") + text(codec) + long(0) + testSync
	return []byte(header + strings.Join(blocks, ""))
}

// fieldOf is a schema with one field, c.
func fieldOf(avroType string) string {
	return `{"type": "record", "name": "r", "fields": [{"name": "c", "type": ` + avroType + `}]}`
}
