package textfile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// shownBytes is how much of a value a message shows.
const shownBytes = 60

// flaw is what is wrong with a row, before it is given its file and line.
type flaw struct{ reason *errs.Error }

func (f flaw) Error() string { return f.reason.Message }

func flawed(code, hint, format string, args ...any) error {
	return flaw{errs.New(code, format, args...).WithHint("%s", hint)}
}

func badRow(hint, format string, args ...any) error {
	return flawed(errs.BadFileFormat, hint, format, args...)
}

// place is a physical line of a file, counted from 1.
type place struct {
	path string
	line int64
}

func (p place) String() string { return fmt.Sprintf("file %q, line %d", p.path, p.line) }

// blame gives a flaw its place, and leaves any other error as it is.
func (p place) blame(err error) error {
	var f flaw
	if !errors.As(err, &f) {
		return err
	}
	return errs.New(f.reason.Code, "%s: %v", p, err).WithHint("%s", f.reason.Hint)
}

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

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
