package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// pageRows bounds memory. Columns are as wide as the pages so far need.
const pageRows = 10_000

type alignment int

const (
	left alignment = iota
	center
	right
)

// table prints results as psql's aligned format does.
type table struct {
	w io.Writer

	header     []cell
	alignments []alignment
	widths     []int
	page       [][]cell
	count      int
}

// cell is the lines of a value.
type cell []string

func (t *table) begin(fields []pgwire.Field) error {
	*t = table{w: t.w, widths: make([]int, len(fields)), alignments: make([]alignment, len(fields))}
	for i, f := range fields {
		t.header = append(t.header, t.measure(i, f.Name))
		if f.Type.IsNumber() || f.Type.ID == types.BigNum || f.Type.ID == types.Numeric {
			t.alignments[i] = right
		}
	}
	return nil
}

func (t *table) row(values [][]byte) error {
	row := make([]cell, len(values))
	for i, value := range values {
		row[i] = t.measure(i, string(value))
	}
	t.count++
	if t.page = append(t.page, row); len(t.page) < pageRows {
		return nil
	}
	return t.flush("")
}

func (t *table) end(tag string) error {
	switch {
	case len(t.widths) == 0:
		_, err := fmt.Fprintln(t.w, tag)
		return err
	case t.count == 1:
		return t.flush("(1 row)\n\n")
	}
	return t.flush(fmt.Sprintf("(%d rows)\n\n", t.count))
}

func (t *table) measure(column int, text string) cell {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
		t.widths[column] = max(t.widths[column], uniseg.StringWidth(lines[i]))
	}
	return lines
}

func (t *table) flush(footer string) error {
	var text strings.Builder
	if t.header != nil {
		t.format(&text, t.header, func(int) alignment { return center })
		rules := make([]string, len(t.widths))
		for i, width := range t.widths {
			rules[i] = strings.Repeat("-", width+2)
		}
		text.WriteString(strings.Join(rules, "+") + "\n")
	}
	for _, row := range t.page {
		t.format(&text, row, func(column int) alignment { return t.alignments[column] })
	}
	t.header, t.page = nil, t.page[:0]
	text.WriteString(footer)
	_, err := io.WriteString(t.w, text.String())
	return err
}

// format marks with + a value that goes on in the next line.
func (t *table) format(text *strings.Builder, row []cell, align func(column int) alignment) {
	parts := make([]string, len(row))
	for line, more := 0, true; more; line++ {
		more = false
		for i, lines := range row {
			value, mark := "", " "
			if line < len(lines) {
				value = lines[line]
			}
			if line+1 < len(lines) {
				mark, more = "+", true
			}
			parts[i] = " " + pad(value, t.widths[i], align(i)) + mark
		}
		text.WriteString(strings.TrimRight(strings.Join(parts, "|"), " ") + "\n")
	}
}

func pad(text string, width int, align alignment) string {
	spare, before := width-uniseg.StringWidth(text), 0
	switch align {
	case center:
		before = spare / 2
	case right:
		before = spare
	}
	return strings.Repeat(" ", before) + text + strings.Repeat(" ", spare-before)
}

// printable keeps data from moving a terminal's cursor.
func printable(line string) string {
	if !strings.ContainsFunc(line, unicode.IsControl) {
		return line
	}
	var text strings.Builder
	for _, r := range line {
		switch {
		case r == '\t':
			text.WriteString("    ")
		case unicode.IsControl(r):
			text.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}
