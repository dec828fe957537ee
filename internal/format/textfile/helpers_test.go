package textfile

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
)

type memoryFile []byte

func (m memoryFile) Read(_ context.Context, ranges ...files.Range) (parts [][]byte, _ error) {
	for _, r := range ranges {
		parts = append(parts, m[r.Offset:][:r.Length])
	}
	return parts, nil
}

// load registers files in row groups of a size, and gives their columns and then their rows, one on a line.
func load(t testing.TB, isJSON bool, given map[string]string, size int, contents ...string) (table string, notices []string, err error) {
	options, err := NewOptions(isJSON, given, nil)
	if err != nil {
		return "", nil, err
	}
	options.groupBytes = size
	surveys := make([]*Survey, len(contents))
	for i, content := range contents {
		file := manifest.SourceFile{Path: fmt.Sprint("f", i), Size: int64(len(content))}
		if surveys[i], err = Examine(t.Context(), memoryFile(content), file, options, 2); err != nil {
			return "", nil, err
		}
	}
	columns, err := Settle(surveys, nil, func(text string) { notices = append(notices, text) })
	if err != nil {
		return "", nil, err
	}
	var cells []string
	for _, c := range columns {
		cells = append(cells, c.Name+" "+c.Type.String())
	}
	lines := []string{strings.Join(cells, "|")}
	for i, s := range surveys {
		before := len(lines)
		for batch, err := range (Decoder{}).Read(t.Context(), memoryFile(contents[i]), s.File, format.Selection{Columns: columns}) {
			if err != nil {
				t.Fatalf("a file that was accepted cannot be read: %v\n%q", err, contents[i])
			}
			for row := range int(batch.Record.NumRows()) {
				for j, column := range batch.Record.Columns() {
					cells[j] = column.ValueStr(row)
				}
				lines = append(lines, strings.Join(cells, "|"))
			}
		}
		if read := int64(len(lines) - before); read != s.File.Rows() {
			t.Fatalf("%d rows were counted, but %d read", s.File.Rows(), read)
		}
	}
	return strings.Join(lines, "\n"), notices, nil
}
