package textfile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
)

// shownBytes is how much of a value a message shows.
const shownBytes = 60

func badRow(hint, text string, args ...any) error {
	return format.Flawed(errs.BadFileFormat, hint, text, args...)
}

// place is a physical line of a file, counted from 1.
type place struct {
	path string
	line int64
}

func (p place) String() string { return fmt.Sprintf("file %q, line %d", p.path, p.line) }

// blame gives a format.Flaw its place.
func (p place) blame(err error) error { return format.Blame(err, "%s:", p) }

// witness is the first value that showed something. Its line is 0 if there is none.
type witness struct {
	line  int64
	value string
}

func (w *witness) note(at *chunk, value []byte) {
	if w.line == 0 {
		*w = witness{at.rowLine(), show(value)}
	}
}

func (w *witness) merge(later witness) {
	if w.line == 0 {
		*w = later
	}
}

// show quotes the start of a value.
func show(value []byte) string {
	if len(value) > shownBytes {
		return strconv.Quote(strings.ToValidUTF8(string(value[:shownBytes]), "") + "…")
	}
	return strconv.Quote(string(value))
}

func counted(n int64, noun string) string { return english.Plural(int(n), noun, "") }
