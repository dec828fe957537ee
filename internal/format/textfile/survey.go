package textfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
)

const mostColumns = 4096

var errTooWide = format.Flawed(errs.TooManyColumns, "Check the file's separator. In JSON, put keys that are data inside one column.", "there are more than %d columns", mostColumns)

// Survey is what one pass through a file found.
type Survey struct {
	// File has its row groups. Its Text is whole once it has been settled.
	File manifest.SourceFile
	*Options
	tally
	notices []notice

	// width counts a CSV row's fields, and named those up to the last with a name.
	width, named            int
	headerFields            []string
	headless, guessedHeader bool
	// badQuotes says that it failed on a quote.
	badQuotes bool
}

// notice is told once for all the files that have its topic.
type notice struct{ topic, text string }

// tally is what some chunks hold.
type tally struct {
	root profile
	// wide counts the rows that end in more separators than the header does.
	rows, blanks, wide int64
	firstWide, footer  witness
	// joined is a row whose lines would each be a row but for its quotes.
	joined witness
}

func (t *tally) add(later *tally) {
	t.root.merge(&later.root)
	t.rows, t.blanks, t.wide = t.rows+later.rows, t.blanks+later.blanks, t.wide+later.wide
	t.joined.merge(later.joined)
	if t.firstWide.merge(later.firstWide); later.rows > 0 {
		t.footer = later.footer
	}
}

func (s *Survey) tell(topic, format string, args ...any) {
	s.notices = append(s.notices, notice{topic, fmt.Sprintf(format, args...)})
}

// Examine checks every row of a file, in some chunks at once. Its errors name the file and the line.
func Examine(ctx context.Context, in format.Input, file manifest.SourceFile, options *Options, lanes int) (*Survey, error) {
	first, text := &Survey{File: file, Options: options}, options.text
	err := first.run(ctx, in, text, lanes)
	if first.badQuotes && !options.hasEscape {
		// Spark writes \" for a quote.
		second := &Survey{File: file, Options: options}
		if text.Escape = `\`; second.run(ctx, in, text, lanes) == nil {
			return second, nil
		}
	}
	return first, err
}

func (s *Survey) run(ctx context.Context, in format.Input, text manifest.Text, lanes int) error {
	s.File.Text = &text
	from, start := &stored{ctx: ctx, in: in, end: s.File.Size}, place{s.File.Path, 1}
	if err := from.fetch(); from.failure != nil {
		return err
	}
	if name := wrapperOf(from.fetched); name == gzipped || name == zstandard {
		text.Compression = name
	}
	plain, err := openStream(from, text.Compression)
	if err != nil {
		return start.blame(err)
	}
	defer plain.close()
	head, err := plain.Peek(headBytes)
	if err = plain.explain(err); err != nil && !errors.Is(err, io.EOF) {
		return place{start.path, 1 + countLines(head)}.blame(err)
	}
	if name := wrapperOf(head); name != "" {
		return unsupportedWrapper(start.path, name)
	}
	encoding, mark := encodingOf(head)
	if mark == 0 {
		encoding = cmp.Or(text.Encoding, encoding)
	}
	// These bytes have been peeked at.
	_, _ = plain.Discard(mark)
	c := newChunker(ctx, plain, start.path, encoding, s.File.Size)
	c.offset = int64(mark)
	begin, examine := s.startCSV, s.examineCSV
	if s.isJSON {
		begin, examine = s.startJSON, s.examineJSON
	}
	if err := begin(c); err != nil {
		return err
	}
	if err := s.examineAll(c, lanes, examine); err != nil {
		return err
	}
	if text.Encoding = cmp.Or(c.encoding, utf8Name); c.guessed && c.encoding == western {
		s.tell("encoding", "%q is not UTF-8, and is read as Windows-1252 (Latin-1); for another, give encoding", start.path)
	}
	if s.isJSON {
		return nil
	}
	return s.finishCSV()
}

// examineAll takes the chunks' results in order, so that the error is that of the first bad row.
func (s *Survey) examineAll(c *chunker, lanes int, examine func(*chunk, *tally) error) error {
	type result struct {
		*chunk
		tally
		err  error
		done chan struct{}
	}
	var pending []*result
	defer func() {
		for _, r := range pending {
			<-r.done
		}
	}()
	s.File.RowGroups, s.File.GroupOffsets = []int64{}, nil
	var failure error
	for whole, more := newRules(s.File.Text).whole, true; more || len(pending) > 0; {
		if more && len(pending) <= lanes {
			r := &result{done: make(chan struct{})}
			if r.chunk, failure = c.next(s.groupBytes, whole); failure == nil {
				pending = append(pending, r)
				go func() {
					defer close(r.done)
					defer errs.Recover(&r.err, "reading "+strconv.Quote(s.File.Path))
					r.err = examine(r.chunk, &r.tally)
				}()
			}
			more = failure == nil && !r.last
			continue
		}
		r := pending[0]
		pending[0], pending = nil, pending[1:]
		if <-r.done; r.err == nil {
			if s.add(&r.tally); len(s.root.members) > mostColumns {
				r.err = errTooWide
			}
		}
		if r.err != nil {
			s.badQuotes = errors.Is(r.err, errOpenQuote) || errors.Is(r.err, errAfterQuote)
			return place{s.File.Path, r.rowLine()}.blame(r.err)
		}
		// A compressed file can be read only from its start.
		if len(s.File.RowGroups) > 0 && s.File.Text.Compression != "" {
			s.File.RowGroups[0] += r.rows
		} else if r.rows > 0 {
			s.File.RowGroups, s.File.GroupOffsets = append(s.File.RowGroups, r.rows), append(s.File.GroupOffsets, r.offset)
		}
	}
	return failure
}
