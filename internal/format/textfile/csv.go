package textfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/arrowvec"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

var totalWord = regexp.MustCompile(`(?i)^\W*(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt)\b`)

// startCSV settles the dialect and the columns, and passes over all before the first row.
func (s *Survey) startCSV(c *chunker) error {
	from, err := s.findDialect(c)
	if err != nil {
		return err
	}
	if *s.File.Text = from.dialect; len(from.rows) == 0 {
		return nil
	}
	first, isHeader, err := s.findHeader(from)
	if err != nil {
		return err
	}
	s.width, s.headless = len(first.fields), !isHeader
	if s.padded && !isHeader {
		s.width = max(s.width, from.width, len(s.names))
	}
	if s.width > mostColumns {
		return place{c.path, first.line}.blame(errTooWide)
	} else if len(s.names) > s.width {
		return errs.New(errs.InvalidParameter, "%d names are given, but %s has %s", len(s.names), place{c.path, first.line}, counted(int64(s.width), "field")).
			WithHint("Give one name for each column, or the file's separator as delim.")
	}
	fields := make([]arrow.Field, s.width)
	if isHeader {
		s.headerFields, s.named = first.fields, first.filled
		c.skip(first.end)
	} else {
		c.skip(first.start)
	}
	for i := range fields {
		switch {
		case i < len(s.names):
			fields[i].Name, s.named = s.names[i], max(s.named, i+1)
		case isHeader && first.fields[i] != "":
			fields[i].Name = strings.TrimSpace(first.fields[i])
		default:
			fields[i].Name = fmt.Sprint("column", i)
		}
	}
	for _, name := range arrowvec.Names(fields) {
		notNull := slices.ContainsFunc(s.notNull, func(other string) bool { return types.FoldName(other) == types.FoldName(name) })
		s.File.Text.Columns = append(s.File.Text.Columns, manifest.TextColumn{Name: name, NotNull: notNull})
		s.root.member(name).given = s.given(name)
	}
	return nil
}

func (s *Survey) examineCSV(c *chunk, t *tally) error {
	r, o := newCSVRows(c, s.File.Text), &observer{rules: newRules(s.File.Text), chunk: c}
	for _, column := range s.File.Text.Columns {
		p := t.root.member(column.Name)
		p.given, p.traits = s.given(column.Name), s.refuted
	}
	least, lastRow := s.width, -1
	if s.headerFields != nil {
		least = s.named
	}
	for r.next() {
		if r.isBlank() {
			if len(r.fields) > 1 || s.width == 1 {
				t.blanks++
			}
			continue
		}
		if n := len(r.fields); n < least && !s.padded || n > s.width && r.filled() > s.width {
			return badRow("Mend or remove the line, if it is a footer. The options delim, quote, skip, comment and null_padding say how to read the file.",
				"the row has %s where %d are expected: %s", counted(int64(n), "field"), max(least, 1), show([]byte(strings.TrimSpace(string(c.text[c.row:r.at])))))
		} else if n > s.width {
			t.wide++
			t.firstWide.note(c, nil)
		}
		if t.joined.line == 0 && r.joinsRows() {
			t.joined.note(c, nil)
		}
		if s.repeatsHeader(r) {
			return badRow("Remove the line, or keep the files that were joined apart.", "the header is repeated")
		}
		for i, p := range t.root.members[:min(s.width, len(r.fields))] {
			if value := r.value(i); !r.isNull(i, value) {
				if err := o.observe(p, value, plainKinds); err != nil {
					return err
				}
			}
		}
		t.rows, lastRow = t.rows+1, c.row
	}
	if r.failure == nil && lastRow >= 0 {
		r.at = lastRow
		r.next()
		if row := c.text[lastRow:r.at]; totalWord.Match(row) {
			t.footer.note(c, []byte(strings.TrimSpace(string(row))))
		}
	}
	return r.failure
}

func (s *Survey) repeatsHeader(r *csvRows) bool {
	if len(s.headerFields) < 2 || len(r.fields) < len(s.headerFields) {
		return false
	}
	for i, name := range s.headerFields {
		value := r.value(i)
		// A file that was joined on brings its byte-order mark, which hides a quote.
		if rest, marked := bytes.CutPrefix(value, []byte("\ufeff")); marked {
			value = bytes.Trim(rest, s.File.Text.Quote)
		}
		if string(trim(value)) != name {
			return false
		}
	}
	return true
}

// finishCSV looks at the file's end, and drops the columns that only trailing separators made.
func (s *Survey) finishCSV() error {
	path, members := s.File.Path, s.root.members
	for len(members) > max(1, s.named) && members[len(members)-1].values == 0 {
		members = members[:len(members)-1]
	}
	s.root.members = members
	if s.footer.line > 0 {
		for _, p := range members {
			if p.strays == 1 && p.values > 1 && p.stray.line == s.footer.line {
				return place{path, s.footer.line}.blame(badRow("Remove the line. If it is data, give that column the type text in the option types.",
					"%s looks like a footer, and has the only text in column %q", s.footer.value, p.name))
			}
		}
		s.tell("footer", "%s: %s is read as a row; remove it if it is a footer", place{path, s.footer.line}, s.footer.value)
	}
	if s.joined.line > 0 {
		s.tell("joined", "%s: a quote makes one row of several lines that each look like a row; if quotes are plain text, give quote = ''", place{path, s.joined.line})
	}
	if s.blanks > 0 {
		s.tell("blanks", "passed over %s of %q with no value in any field", counted(s.blanks, "row"), path)
	}
	if s.wide > 0 && s.wide < s.rows {
		s.tell("wide", "%s ends in more separators than other rows do; check that its values are in their columns", place{path, s.firstWide.line})
	}
	return nil
}

// readCSV adds a chunk's rows to a batch.
func (b *batcher) readCSV(c *chunk) error {
	r := newCSVRows(c, b.Text)
	for r.next() {
		if r.isBlank() {
			continue
		}
		for _, column := range b.root.members {
			if i := column.field; i < 0 || i >= len(r.fields) {
				column.AddNull()
			} else if value := r.value(i); r.isNull(i, value) {
				column.AddNull()
			} else if err := column.add(value); err != nil {
				return err
			}
		}
		if err := b.endRow(); err != nil {
			return err
		}
	}
	return r.failure
}
