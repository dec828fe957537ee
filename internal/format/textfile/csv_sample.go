package textfile

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

const (
	sampleBytes = 256 << 10
	sampleRows  = 200
)

// sampledRow is one of a file's first rows that is not blank.
type sampledRow struct {
	start, end int
	line       int64
	// fields are trimmed, and empty for NULL. isValue marks numbers, dates and the like.
	fields        []string
	isValue       []bool
	filled, given int
}

// sample is the start of a file, as it is in one dialect.
type sample struct {
	dialect manifest.Text
	rows    []sampledRow
	// width is the commonest number of fields, and agreeing counts the rows that have it.
	width, agreeing int
	values, words   int
	failure         error
}

func takeSample(text []byte, line int64, dialect manifest.Text) *sample {
	s, widths := &sample{dialect: dialect}, map[int]int{}
	r := newCSVRows(&chunk{text: text, line: line}, &dialect)
	o := observer{rules: newRules(&dialect), chunk: r.chunk}
	for len(s.rows) < sampleRows && r.next() {
		if r.filled() == 0 {
			continue
		}
		row := sampledRow{start: r.row, end: r.at, line: r.rowLine(), filled: r.filled()}
		for i := range r.fields {
			value, p := r.value(i), profile{stray: witness{line: 1}}
			if r.isNull(i, value) {
				value = nil
			}
			_ = o.observe(&p, value, plainKinds)
			isValue := p.traits&plainKinds != 0 && !p.has(notFinite)
			row.fields, row.isValue, row.given = append(row.fields, string(trim(value))), append(row.isValue, isValue), row.given+int(p.values)
			s.values, s.words = s.values+int(p.values-p.strays), s.words+int(p.strays)
		}
		s.rows = append(s.rows, row)
		width := len(row.fields)
		if widths[width]++; widths[width] > s.agreeing || widths[width] == s.agreeing && width > s.width {
			s.width, s.agreeing = width, widths[width]
		}
	}
	s.failure = r.failure
	return s
}

// sampleWithEscape tries a backslash if the quotes make no sense without one.
func (s *Survey) sampleWithEscape(text []byte, line int64, dialect manifest.Text) *sample {
	plain := takeSample(text, line, dialect)
	if dialect.Escape = `\`; plain.failure != nil && !s.hasEscape {
		if escaped := takeSample(text, line, dialect); len(escaped.rows) > len(plain.rows) {
			return escaped
		}
	}
	return plain
}

// merit is higher for the dialect that more likely is the file's: first its even rows, then its share of values.
func (s *sample) merit() float64 {
	if s.width < 2 {
		return 0
	}
	rows := len(s.rows)
	if s.failure == errAfterQuote { //nolint:errorlint // It is never wrapped.
		rows *= 2
	}
	return float64(s.agreeing)/float64(rows) + float64(s.values)/float64(1+s.values+s.words)/(2*sampleRows)
}

// findDialect passes over the lines that are to be skipped and any sep= line, and chooses the delimiter.
func (s *Survey) findDialect(c *chunker) (*sample, error) {
	dialect := *s.File.Text
	for skipped := int64(0); ; skipped++ {
		if err := c.want(stepBytes); err != nil {
			return nil, err
		}
		text, err := c.peek(256, wholeLines)
		if err != nil {
			return nil, err
		}
		line := text[:firstLine(text)]
		said := bytes.Trim(line, "\"\r\n")
		if skipped == 0 && len(said) > 4 && bytes.EqualFold(said[:4], []byte("sep=")) && len(bytes.Trim(said[4:], string(said[4:5]))) == 0 {
			if dialect.Delimiter == "" {
				dialect.Delimiter = string(said[4:5])
			}
		} else if skipped >= s.skip || len(line) == 0 {
			break
		}
		c.skip(len(line))
	}
	delimiters := []string{",", "\t", ";", "|", "\x01"}
	if dialect.Delimiter != "" {
		delimiters = []string{dialect.Delimiter}
	}
	text, err := c.peek(sampleBytes, wholeLines)
	if err != nil {
		return nil, err
	}
	// A header alone, as in a file of very long rows, tells too little.
	if countLines(text) < 3 {
		if text, err = c.peek(groupBytes, wholeLines); err != nil {
			return nil, err
		}
	}
	var samples []*sample
	for i, delimiter := range delimiters {
		if dialect.Delimiter = delimiter; i == 0 || bytes.Contains(text, []byte(delimiter)) {
			samples = append(samples, s.sampleWithEscape(text, c.line, dialect))
		}
	}
	slices.SortStableFunc(samples, func(a, b *sample) int { return cmp.Compare(b.merit(), a.merit()) })
	if len(samples) > 1 && samples[0].merit() > 0 && samples[0].merit() == samples[1].merit() {
		return nil, errs.New(errs.BadFileFormat, "there is no telling whether %q or %q separates the fields of %q",
			samples[0].dialect.Delimiter, samples[1].dialect.Delimiter, c.path).WithHint("Give the separator, as in delim = ';'.")
	}
	return samples[0], nil
}
