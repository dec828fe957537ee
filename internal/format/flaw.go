package format

import (
	"errors"
	"fmt"

	"github.com/weftdb/weft/internal/errs"
)

// Flaw is what is wrong with a file, until Blame has said where.
type Flaw struct{ code, hint, text string }

// Flawed returns a Flaw with a SQLSTATE and a next step.
func Flawed(code, hint, format string, args ...any) error {
	return &Flaw{code, hint, fmt.Sprintf(format, args...)}
}

func (f *Flaw) Error() string { return f.text }

// Blame puts some words that name the file before a Flaw. It leaves any other error as it is, since an Input's have the name already.
func Blame(err error, format string, args ...any) error {
	f, flawed := errors.AsType[*Flaw](err)
	if !flawed {
		return err
	}
	return errs.New(f.code, "%s %v", fmt.Sprintf(format, args...), err).WithHint("%s", f.hint)
}
