package textfile

import (
	"slices"
	"strconv"

	"github.com/weftdb/weft/internal/errs"
)

const headerHint = "Give header = true if it names the columns, or header = false if it is data. Give skip = n to pass over n lines above."

// heading is how a row compares with those below it, in the columns that mostly hold numbers, dates and the like.
type heading struct {
	// names and values count its words and values there. first is the field of the first value.
	names, values, first int
}

func (h heading) isHeader() bool { return h.names > 0 && h.values == 0 }

func (s *sample) heading(at int) (h heading) {
	row := s.rows[at]
	for i, field := range row.fields {
		balance := 0
		for _, below := range s.rows[at+1:] {
			if i < len(below.fields) && below.isValue[i] {
				balance += 3
			} else if i < len(below.fields) && below.fields[i] != "" {
				balance--
			}
		}
		switch {
		case field == "":
		case row.isValue[i] && (balance > 0 || at == len(s.rows)-1):
			if h.values++; h.values == 1 {
				h.first = i
			}
		case balance > 0:
			h.names++
		}
	}
	return h
}

// firstRow passes over titles, which have other fields than the table. It goes back to one that is more like a header than what follows.
func (s *sample) firstRow() (at int) {
	filled := 0
	for _, row := range s.rows {
		if len(row.fields) == s.width {
			filled = max(filled, row.filled)
		}
	}
	at = slices.IndexFunc(s.rows, func(row sampledRow) bool { return row.filled >= filled && row.filled <= s.width })
	h := s.heading(at)
	if h.isHeader() {
		if s.width == 1 && at+1 < len(s.rows) && s.rows[at].end < s.rows[at+1].start && s.heading(at+1).isHeader() {
			return at + 1
		}
		return at
	}
	for above := at - 1; above >= 0; above-- {
		if row := s.rows[above]; row.given > 1 || h.values > 0 && s.heading(above).isHeader() || slices.Contains(row.isValue, true) {
			at = above
		}
	}
	return at
}

// looksLikeLabels reports whether a row's values are years, or count from 0 as pandas names columns.
func (row sampledRow) looksLikeLabels() bool {
	var numbers []int
	for i, field := range row.fields {
		if n, err := strconv.Atoi(field); err == nil {
			numbers = append(numbers, n)
		} else if row.isValue[i] {
			return false
		}
	}
	years, counting := len(numbers) > 1, len(numbers) > 1
	for i, n := range numbers {
		years, counting = years && n >= 1900 && n <= 2100, counting && n == i
	}
	return years || counting
}

// recurring finds a field of a row that is also in its column below, as a name would hardly be.
func (s *sample) recurring(at int) int {
	for _, below := range s.rows[at+1:] {
		for i, field := range s.rows[at].fields {
			if field != "" && i < len(below.fields) && below.fields[i] == field {
				return i
			}
		}
	}
	return -1
}

// findHeader returns the table's first row, and whether that names the columns.
func (s *Survey) findHeader(from *sample) (row sampledRow, isHeader bool, err error) {
	at := 0
	if !s.hasSkip && (s.header || !s.hasHeader) {
		at = from.firstRow()
	}
	if row = from.rows[at]; at > 0 {
		s.tell("title", "%s: the table starts here, so Weft passed over %s above, the first of which starts %s; give skip to choose",
			place{s.File.Path, row.line}, counted(int64(at), "line"), show([]byte(from.rows[0].fields[0])))
	}
	if s.hasHeader {
		return row, s.header, nil
	}
	doubt := func(column int) error {
		return errs.New(errs.BadFileFormat, "%s: there is no telling whether this is a header, since %s in column %d could be a name or a value",
			place{s.File.Path, row.line}, show([]byte(row.fields[column])), column+1).WithHint(headerHint)
	}
	switch h := from.heading(at); {
	case h.isHeader():
		if next := at + 1; !s.hasSkip && from.heading(next).isHeader() && from.recurring(next) < 0 {
			s.tell("second header", "%s is read as data, though it is like a header; if it is one, give skip = %d", place{s.File.Path, from.rows[next].line}, from.rows[next].line-1)
		}
		return row, true, nil
	case h.values > 0 && (h.names > 0 || at > 0 || row.looksLikeLabels()):
		return row, false, doubt(h.first)
	case h.values > 0:
		if s.names == nil {
			s.tell("headless", "%s is like the rows below, so it is read as data; if it names the columns, give header = true", place{s.File.Path, row.line})
		}
		return row, false, nil
	case from.recurring(at) >= 0:
		return row, false, doubt(from.recurring(at))
	case s.names != nil && !slices.Equal(s.names, row.fields):
		return row, false, doubt(0)
	}
	if s.guessedHeader = true; at+1 < len(from.rows) {
		s.tell("header", "%s is taken for the header, though all columns hold text; if it is data, give header = false", place{s.File.Path, row.line})
	}
	return row, true, nil
}
