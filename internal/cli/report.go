package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// Report prints the error of a statement as psql does, and any other as one line with its cause and the next step.
func Report(w io.Writer, err error) {
	e := errs.From(err)
	var failed scriptError
	if !errors.As(err, &failed) {
		_, _ = fmt.Fprintln(w, "weft:", sentences(e.Message, e.Detail, e.Hint))
		return
	}
	_, _ = io.WriteString(w, formatMessage("ERROR", e.Message, failed.script.excerptAt(e.Position), e.Detail, e.Hint))
	if where := errs.Where(err); where != "" {
		_, _ = fmt.Fprintln(w, "CONTEXT: ", printable(where))
	}
}

// sentences leaves the last one as it is, since it may end in a command to be pasted.
func sentences(first string, others ...string) string {
	text := first
	for _, next := range others {
		if next != "" {
			text = strings.TrimSuffix(text, ".") + ". " + next
		}
	}
	return printable(strings.ReplaceAll(text, "\n", "; "))
}

func formatMessage(severity, message, excerpt, detail, hint string) string {
	text := fmt.Sprintf("%s:  %s\n%s", severity, message, excerpt)
	if detail != "" {
		text += "DETAIL:  " + detail + "\n"
	}
	if hint != "" {
		text += "HINT:  " + hint + "\n"
	}
	return text
}
